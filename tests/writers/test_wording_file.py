"""The keys of a wording file, its errors, and what it tells the other commands."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import cdec
from cdec import CdecError
from cdec.records.meanings import Column, Meanings
from cdec.writers.wording.file import Wording, parse_wording, to_toml
from tests.library.endpoint import local_endpoint

DOC = Path(__file__).parents[2] / "docs" / "wording.md"
SECRET = "Zanzibar"
PRIVATE = "[columns]\ndealer_note = { private = true }"
TEMPLATE = 'text = "{{ name }} is {{ colour }}."\n'
ORB = {"name": "Orb", "colour": "red", "description": "Orb is red."}
TABLES = {
    "flat.csv": f"name,colour,Dealer Note,description\nOrb,red,{SECRET},Orb is red.\n",
    "within.jsonl": json.dumps(ORB | {"more": {"dealer_note": SECRET, "rim": "oak"}}),
    "above.jsonl": json.dumps(ORB | {"DealerNote": {"towns": [SECRET]}}),
    "pairs.jsonl": json.dumps(ORB | {"specs": [{"name": "Dealer Note", "value": SECRET}]}),
}
CAR = {"name": "Alto", "dst": 145500, "prc": 450000, "own": 1}
EXPLAINED = """row = "Used Car"
[columns]
dst = { means = "distance driven", unit = "km" }
prc = { currency = "INR" }
own = { values = { 1 = "Grade Gold", 2 = "Grade Tin" } }
"""
MATCHING = "--verifier", "matching"


@pytest.fixture
def files(tmp_path):
    """Writes `w.toml` and a table, and returns the flags that name them."""

    def write(wording, table=TABLES["flat.csv"], name="flat.csv"):
        (tmp_path / "w.toml").write_text(wording, "utf-8")
        (tmp_path / name).write_text(table, "utf-8")
        return "--input", tmp_path / name, "--wording", tmp_path / "w.toml"

    return write


def test_the_first_example_of_the_docs_gives_the_text_that_they_show(cli, files):
    doc = DOC.read_text("utf-8")
    table = "name,year,fuel,km_driven,seats,price,owner,dealer_margin\n"
    table += "Alto,2014,Diesel,145500,5.0,450000,1,9\n"
    flags = files(re.search(r"(?s)```toml\n(.*?)```", doc)[1], table)
    assert cli("generate", *flags).out == re.search(r"(?m)^> (.*\n)", doc)[1]


def test_every_example_of_the_docs_is_a_wording():
    for example in re.findall(r"(?s)```toml\n(.*?)```", DOC.read_text("utf-8")):
        assert parse_wording(TEMPLATE * example.startswith("approved") + example, "w").has_words


@pytest.mark.parametrize(
    ("wording", "message"),
    [
        ("", "has no sentence"),
        ('text = "a', "is not valid TOML"),
        ("text = 5", "text is 5"),
        ('txet = "a"', "'txet' is not one of"),
        ('text = "a\\n{{ name"', "text, line 2"),
        ('text = "{{ name | shout }}"', "shout"),
        ('text = "{{ color }}"', "there is no column 'color'"),
        ("text = \"{{ cells['Colour %s'] }}\"", "there is no column"),
        (TEMPLATE + 'approved = "free"', "approved is 'free'"),
        (TEMPLATE + 'yes_or_no = "pool"', "yes_or_no is 'pool'"),
        (TEMPLATE + 'lang = "xx"', "'xx' is no language"),
        (TEMPLATE + '[fields]\ncolour = "It is {value}."', "both text and [fields]"),
        ("columns = 5", "columns is 5"),
        ("[columns]\n" + TEMPLATE, "move it above"),
        ('[columns]\ncolour = "hue"', "colour is 'hue'"),
        ("[columns]\ncolour = { privat = true }", "colour.privat"),
        ('[columns]\ncolour = { private = "true" }', "colour.private"),
        ('[columns]\ncolour = { currency = "$" }', "colour.currency"),
        ('[columns]\ncolour = { format = "money" }', "colour.format"),
        ('[columns]\ncolour = { values = { 1.5 = "a" } }', "colour.values"),
        ("[columns]\ndealer_not = { private = true }", "there is no column 'dealer_not'"),
        ('[fields]\ncolour = "It is {colour}."', "holds {colour}"),
        ('[fields]\ncolour = "It is red."', "lacks {value}"),
    ],
)
def test_a_mistake_exits_2_and_is_named(cli, files, wording, message):
    assert cli("generate", *files(wording), fails=message).out == ""


@pytest.mark.parametrize(
    "wording", ['text = "{{ color }}"', "[columns]\ndealer_not = { private = true }"]
)
def test_the_library_too_refuses_a_name_that_no_column_of_a_csv_file_has(files, wording):
    _, table, _, path = files(wording)
    with pytest.raises(CdecError, match="there is no column"):
        cdec.load(wording=path).generate(table)


def test_a_name_that_objects_lack_is_only_warned_of(files, caplog):
    writer = cdec.load(wording=files('text = "{{ name }}. {{ color }}."')[-1])
    assert [result.text for result in writer.generate([ORB, ORB])] == ["Orb."] * 2
    assert "'color', which the first records lack" in caplog.text


def test_the_flag_overrides_the_files_language(cli, files):
    flags = files('lang = "de"\ntext = "{{ day }}"', "name,day\nOrb,2019-05-04\n")
    assert cli("generate", *flags).out == "4. Mai 2019\n"
    assert cli("generate", *flags, "--lang", "en-GB").out == "4 May 2019\n"


def test_a_file_from_windows_is_read_and_only_plain_output_loses_its_breaks(cli, files):
    flags = files('\ufefftext = """\r\n{{ name }} \\\r\n  is new.\r\n\r\nBuy it.\r\n"""\r\n')
    assert cli("generate", *flags).out.split() == ["Orb", "is", "new.", "Buy", "it."]
    assert cli("generate", *flags).out.count("\n") == 1
    line = cli("generate", *flags, "--output-format", "jsonl").out
    assert json.loads(line)["text"] == "Orb is new.\n\nBuy it."


WORDS = st.text("ab \"'\\\n\t\r\x00\x7f#=[]é灯", max_size=10)
COLUMNS = st.builds(
    Column,
    means=WORDS,
    unit=WORDS,
    currency=st.sampled_from(["", "EUR"]),
    values=st.dictionaries(WORDS, WORDS, max_size=2).map(lambda codes: tuple(codes.items())),
    format=st.sampled_from(["", "dmy"]),
    separator=WORDS,
    private=st.booleans(),
)


@given(
    WORDS,
    st.dictionaries(WORDS, COLUMNS, max_size=2),
    st.just(True) | st.lists(WORDS, max_size=2).map(tuple),
    st.sampled_from(["en", "en-GB"]),
)
def test_a_wording_that_is_written_reads_back_the_same(words, columns, approved, lang):
    wording = Wording(
        text=f"{{% sentence %}}{{{{ name }}}}{words}{{% endsentence %}} A{words}".strip(),
        meanings=Meanings(" ".join(words.split()), columns),
        approved=approved,
        lang=lang,
        yes_or_no=["pool"],
    )
    assert parse_wording(to_toml(wording), "w.toml") == wording


@pytest.mark.parametrize(
    "use",
    [
        'text = "{{ dealer_note }}"',
        'text = "{% if dealer_note %}A.{% endif %}"',
        "text = \"{{ cells['Dealer Note'] }}\"",
        '[fields]\n"Dealer Note" = "It is {value}."',
        'text = "{{ more.dealer_note }}"',
    ],
)
def test_a_wording_that_uses_a_private_column_is_an_error(use):
    with pytest.raises(CdecError, match="is private"):
        parse_wording(f"{use}\n{PRIVATE}", "w.toml")


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "command",
    [
        "generate --faithful --output-format jsonl",
        "generate --faithful --output-format html",
        "audit --output-format jsonl",
        "audit --output-format html",
        "wording",
    ],
)
def test_a_private_column_reaches_no_text_token_or_page(cli, files, caplog, name, command):
    result = cli(*command.split(), *files(PRIVATE, TABLES[name], name), *MATCHING)
    assert "Orb" in result.out + result.err
    assert SECRET not in result.out + result.err + caplog.text


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    ("command", "answer"), [("generate", "Orb is red."), ("wording", TEMPLATE)]
)
def test_a_private_column_reaches_no_prompt_even_in_an_example(cli, files, name, command, answer):
    flags = files(PRIVATE, TABLES[name], name)
    checks = MATCHING if command == "wording" else ()
    with local_endpoint(answer) as server:
        cli(command, *flags, *checks, "--endpoint", server.url, "--examples", flags[1])
    assert "Orb" in json.dumps(server.bodies)
    assert SECRET not in json.dumps(server.bodies)


@pytest.mark.parametrize(
    "heading",
    [
        "Vendor",
        "id",
        "description",
        "Option1 Value",
    ],
)
def test_a_private_column_is_off_the_page_whatever_its_role(cli, files, heading):
    table = f"name,Option1 Name,{heading}\nOrb,Town,{SECRET}\n"
    flags = files(f'[columns]\n"{heading}" = {{ private = true }}', table)
    assert SECRET not in cli("generate", *flags, "--output-format", "html").out


def test_csv_output_still_copies_a_private_column(cli, files):
    out = cli("generate", *files(TEMPLATE + PRIVATE), "--output-format", "csv").out
    assert out.splitlines()[1] == f"Orb,red,{SECRET},Orb is red.,Orb is red."


@pytest.fixture(params=["command", "library"])
def doubted(request, cli, files, tmp_path):
    """Audits a text with a wording file, and returns the words that its row does not support."""

    def audit(wording, row, text):
        flags = files(wording, json.dumps(row), "row.jsonl")
        if request.param == "library":
            line = cdec.audit([row], [text], wording=flags[-1], verifier="matching")[0].to_json()
        else:
            (tmp_path / "text.txt").write_text(text, "utf-8")
            flags += "--hyp", tmp_path / "text.txt", "--output-format", "jsonl"
            line = json.loads(cli("audit", *flags, *MATCHING).out)
        return " ".join(span["text"] for span in line["unsupported_spans"])

    return audit


@pytest.mark.parametrize(
    ("true", "false", "words"),
    [
        ("Alto has 145,500 km.", "Alto has 145,500 miles.", "miles"),
        ("Alto costs ₹450,000.", "Alto costs $450,000.", "$"),
        ("Alto is Grade Gold.", "Alto is Grade Tin.", "Tin"),
        ("Alto is a Used Car.", "Alto is a Used Van.", "Van"),
    ],
)
def test_an_audit_believes_what_the_file_says_of_the_table(doubted, true, false, words):
    assert doubted(EXPLAINED, CAR, true) == ""
    assert words in doubted(EXPLAINED, CAR, false)


def test_an_audit_reads_a_date_in_the_order_that_the_file_gives(doubted):
    wording, row = '[columns]\nsold = { format = "dmy" }', CAR | {"sold": "04/05/2019"}
    assert doubted(wording, row, "Alto was sold on May 4, 2019.") == ""


def test_a_private_column_backs_nothing_in_an_audit(doubted):
    row, text = CAR | {"dealer_note": SECRET}, f"Alto is from {SECRET}."
    assert (doubted(EXPLAINED, row, text), doubted(PRIVATE, row, text)) == ("", SECRET)


def test_an_audit_names_the_tables_own_columns(files):
    path = files(EXPLAINED)[-1]
    (result,) = cdec.audit([CAR], ["Alto has 145,500 km."], wording=path, verifier="matching")
    assert {token.source.field for token in result.tokens if token.source} == {"name", "dst"}
    assert set(result.fields_covered) == {"name", "dst"}
