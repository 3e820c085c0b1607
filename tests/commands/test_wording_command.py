"""cdec-wording: what it shows, the file that it writes, and what passes to and from an endpoint."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from tests.commands.test_any_table import completion, server
from tests.commands.test_shops import SHOPIFY

__all__ = ["server"]

ROWS = (
    "name,colour,weight,price,margin,grade\n"
    "Orb,red,2,12,7771,A\nArc,blue,3,15,7772,B\nBox,red,,19,7773,A\nCue,blue,5,21,7774,B\n"
)
FULL_ROWS = ROWS.replace(",,", ",4,")
OURS = "name,colour,weight,margin,text\nOrb,red,2,7771,The Orb is a red lamp. It weighs 2 kg.\n"
PRIVATE = "[columns]\nmargin = { private = true }\n"
GOOD = 'text = "{{ name }}{% optional %} is {{ colour }}{% endoptional %}."\n'
FALSE = 'text = "{{ name }} has 99 bulbs."\n'
PRICED = 'text = "{{ name }}{%% optional %%} costs %s{%% endoptional %%}."\n'


@pytest.fixture
def word(cli, tmp_path, monkeypatch):
    """Write `new.toml` for a table. `file` is what it holds."""
    monkeypatch.chdir(tmp_path)
    Path("ours.csv").write_text(OURS)

    def run(*flags, table=ROWS, given=None, fails=None):
        Path("rows.csv").write_text(table, "utf-8")
        if given:
            Path("given.toml").write_text(given, "utf-8")
            flags = *flags, "--wording", "given.toml"
        paths = "--input", "rows.csv", "--output", "new.toml"
        result = cli("wording", *paths, "--verifier", "matching", *flags, fails=fails)
        result.file = None if fails else tomllib.loads(Path("new.toml").read_text("utf-8"))
        return result

    return run


@pytest.fixture
def texts(cli):
    def generate(*flags, path="rows.csv"):
        out = cli("generate", "--input", path, "--output-format", "jsonl", *flags).out
        return [json.loads(line)["text"] for line in out.splitlines()]

    return generate


def test_it_shows_the_template_its_branches_the_columns_left_out_and_the_faults(word):
    given = f'text = "{{{{ name }}}} has 99 bulbs. It weighs {{{{ weight }}}} kg."\n{PRIVATE}'
    out = word(given=given).out
    assert out.startswith(given)
    assert Path("new.toml").read_text() == given
    for line in (
        "0: Orb has 99 bulbs. It weighs 2 kg.\n",
        "2: Box has 99 bulbs.\n",
        "colour, price, grade: the wording does not use it",
        "margin: it is private",
        "no column backs “99”",
        "weight is printed where it is empty",
    ):
        assert out.count(line) == 1
    assert not re.search("Arc|7,?77", out)


def test_examples_give_the_row_its_noun_and_a_column_its_unit(word):
    result = word("--examples", "ours.csv")
    assert (result.file["row"], result.file["columns"]) == ("lamp", {"weight": {"unit": "kg"}})
    assert re.search("margin.*: no example states it", result.out)
    assert "Faults" not in result.out


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ((), "cost_per_item.*: it is the shop's bookkeeping"),
        (("--ignore-fields", "Vendor"), "vendor.*ignored"),
    ],
)
def test_a_shops_columns_are_left_out_with_the_true_reason(word, flags, line):
    assert re.search(line, word(*flags, table=SHOPIFY).out)


def test_with_no_output_only_the_file_goes_to_standard_output(word, cli):
    word()
    result = cli("wording", "--input", "rows.csv", "--verifier", "matching")
    assert result.out == Path("new.toml").read_text("utf-8")
    assert "Rows that cover its branches" in result.err


def test_only_the_sample_is_read(word):
    assert "Box" not in word("--sample", 2).out


def test_a_file_is_replaced_only_when_asked(word):
    word(given=GOOD)
    word(fails="--overwrite")
    assert Path("new.toml").read_text() == GOOD
    assert word("--overwrite").file != tomllib.loads(GOOD)


@pytest.mark.parametrize(
    ("flags", "options", "message"),
    [
        ((), {"table": "name,colour\n"}, "has no records"),
        ((), {"given": 'text = "{{ color }}"'}, "color"),
        ((), {"given": 'text = "{% if %}"'}, "line 1"),
        ((), {"given": f'text = "{{{{ margin }}}}"\n{PRIVATE}'}, "is private"),
        (("--instruction", "Be brief."), {}, "is for --endpoint"),
        (("--examples", "rows.csv"), {}, "no text column"),
        (("--require-fields", "wieght"), {}, "there is no field 'wieght'"),
        (("--lang", "de"), {}, "give --examples"),
    ],
)
def test_bad_usage_is_one_line_and_leaves_no_file(word, flags, options, message):
    word(*flags, **options, fails=message)
    assert not Path("new.toml").exists()


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        (FULL_ROWS, ()),
        (ROWS, ("--examples", "ours.csv")),
        (FULL_ROWS, ("--name-field", "colour")),
        (FULL_ROWS, ("--ignore-fields", "margin")),
        (FULL_ROWS, ("--lang", "en-GB")),
        (SHOPIFY, ()),
        ("price,beds\n42000,3\n", ()),
        ("name,sex,born\nAda Moss,F,1950\nTeo Falk,M,1960\n", ()),
        ('name,Price (INR),Discount %,Größe,if,it,"a ""b"" \\c"\nOrb,1450,5,L,x,big,red\n', ()),
    ],
)
def test_its_file_gives_the_texts_of_the_direct_run(word, texts, table, flags):
    word(*flags, table=table)
    assert texts("--wording", "new.toml") == texts(*flags)


def test_its_file_names_a_row_whose_first_sentence_is_left_out(word, texts):
    word(table="name,finish code,rooms\nOrb,AB1,3\nArc,CD2,ask the agent\nBox,EF3,2\n")
    assert texts("--wording", "new.toml")[1] == "Arc's finish code is CD2."


def test_its_file_keeps_what_was_explained(word, texts):
    given = f'row = "lamp"\n{PRIVATE}price = {{ currency = "EUR" }}\n'
    assert word(table=FULL_ROWS, given=given).file["columns"] == tomllib.loads(given)["columns"]
    orb, *_ = found = texts("--wording", "new.toml")
    assert found == texts("--wording", "given.toml")
    assert ("lamp" in orb, "€12" in orb, "771" in orb) == (True, True, False)


def test_its_file_gives_the_texts_that_it_showed_in_another_language(word, texts):
    assert "Orb: 7.771" in word("--lang", "de", given='text = "{{ name }}: {{ margin }}"').out
    assert texts("--wording", "new.toml")[0] == "Orb: 7.771"


@pytest.fixture
def ask(word, server):
    """An endpoint gives these answers, and repeats the last. `sent` ends each request."""

    def run(*answers, flags=(), **options):
        server.answers = [completion(own) if isinstance(own, str) else own for own in answers]
        result = word(*server.flags, *flags, **options)
        result.sent = [body["messages"][-1]["content"] for _, _, body in server.asked]
        return result

    return run


def test_an_endpoint_gets_the_headings_five_rows_the_codes_and_the_users_wishes(ask, texts):
    rows = "".join(f"Lamp{i},{'red' if i < 39 else 'teal'},2,12,7,{i % 12}x\n" for i in range(40))
    flags = "--examples", "ours.csv", "--instruction", "Be brief.", "--ban-words", "cheap"
    brief, proofs = ask(GOOD, flags=flags, table=ROWS.partition("Orb")[0] + rows).sent
    assert len(re.findall(r"Lamp\d", brief)) == 5
    assert re.findall(r"Lamp\d+", proofs) == re.findall(r"Lamp\d+", brief)
    wanted = "weight", "margin", "teal", "The Orb is a red lamp.", "Be brief.", "cheap"
    assert all(words in brief for words in (*wanted, *(f'"{i}x"' for i in range(12))))
    assert texts("--wording", "new.toml")[-1] == "Lamp39 is teal."


@pytest.mark.parametrize(
    ("flags", "given"),
    [
        ((), PRIVATE),
        ((), '[columns]\nMargin = { private = true, means = "profit" }'),
        (("--ignore-fields", "margin"), None),
        (
            ("--ignore-fields", "margin"),
            '[columns]\nmargin = { means = "profit", values = { 7771 = "low" } }',
        ),
    ],
)
def test_a_private_or_ignored_column_is_never_sent(ask, server, flags, given):
    result = ask(FALSE, GOOD, flags=("--examples", "ours.csv", *flags), given=given)
    assert len(result.sent) == 3
    assert not re.search("7,?77|margin|profit", json.dumps(server.asked), re.IGNORECASE)


@pytest.mark.parametrize(
    "answer",
    [
        f"Here it is:\n```toml\n{GOOD}```\nEnjoy!",
        f"<think>Is it red?</think>```\n{GOOD}```",
        f"```TOML\n{GOOD}```",
        f"```toml\n{GOOD}```".replace("\n", "\r\n"),
    ],
)
def test_an_answer_is_read_from_its_code_block(ask, answer):
    assert ask(answer).file["text"].strip() == tomllib.loads(GOOD)["text"]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (FALSE, "“99”"),
        ('text = "{{ name }} weighs {{ weight }}."', "weight is printed where it is empty"),
        ('text = "{{ name }} costs {{ price }}."', "price is printed where it is empty"),
        (
            'text = "{% optional %}{{ name }} weighs {{ weight }}.{% endoptional %}"',
            "lacks 'weight'",
        ),
        ('text = "{{ name }} is {{ color }}."', "color"),
        ('text = "{{ name | shout }}"', "shout"),
        ('text = "{% if %}"', "line 1"),
        ("Sorry, I cannot.", "not valid TOML"),
        (PRICED % "${{ price }}", "“$”"),
        (PRICED % "{{ price }}" + "[columns]\nprice.currency = 'USD'", "USD"),
    ],
)
def test_a_fault_is_sent_back_and_the_mended_answer_is_kept(ask, answer, complaint):
    result = ask(answer, GOOD)
    assert complaint in result.sent[1]
    assert len(result.sent) == 3
    assert "Orb is red." in result.out
    assert "Faults" not in result.out


def test_a_model_proofreads_the_texts_of_its_template_until_it_changes_nothing(ask, texts):
    _, first, second = ask(GOOD, GOOD.replace(" is ", " looks "), "OK, the texts do.", FALSE).sent
    assert "> Orb is red." in first
    assert "> Orb looks red." in second
    assert texts("--wording", "new.toml")[0] == "Orb looks red."


def test_a_count_that_looks_like_a_year_gets_its_mark_whatever_the_model_says(ask, texts):
    ask(PRICED % "{{ price }}", table=ROWS.replace(",12,", ",1750,"))
    assert texts("--wording", "new.toml")[0] == "Orb costs 1,750."


def test_a_proofreading_that_spoils_the_template_is_not_kept(ask):
    assert ask(GOOD, FALSE).file["text"].strip() == tomllib.loads(GOOD)["text"]


def test_faults_are_sent_back_three_times_and_the_answer_with_fewest_is_kept(ask):
    worse = 'text = "{{ name }} has 98 bulbs. It weighs {{ weight }}."'
    result = ask(worse, FALSE, worse, "No.", GOOD)
    assert len(result.sent) == 4
    assert "99 bulbs" in result.file["text"]
    assert "no column backs “99”" in result.out


@pytest.mark.parametrize(
    ("answer", "given"),
    [
        (f"approved = true\n{FALSE}", None),
        (f'approved = ["99 bulbs"]\n{FALSE}', None),
        (FALSE, f"approved = true\n{GOOD}"),
    ],
)
def test_a_models_words_are_never_approved(ask, answer, given):
    result = ask(answer, given=given)
    assert "approved" not in result.file
    assert "no column backs “99”" in result.out


@pytest.mark.parametrize("text", [GOOD, PRICED % "{{ margin }}", PRICED % "{{ cells['Margin'] }}"])
def test_a_model_cannot_reveal_a_private_column(ask, texts, text):
    result = ask(text + PRIVATE.replace("true", "false"), GOOD, given=PRIVATE)
    assert result.file["columns"] == {"margin": {"private": True}}
    assert not re.search("7,?77", str([result.out, result.sent, texts("--wording", "new.toml")]))


@pytest.mark.parametrize(
    ("answer", "line"),
    [
        (f"{GOOD}[columns]\nweight.unit = 'kg'", 'weight = { unit = "kg" }'),
        (f"{GOOD}[columns]\ngrade.values.A = 'new'", 'grade = { values = { A = "new" } }'),
        (f"row = 'prize lamp'\n{GOOD}", "prize lamp"),
    ],
)
def test_what_the_model_assumed_is_listed(ask, answer, line):
    assert line in ask(answer).out.partition("The model assumed")[2]


def test_what_the_user_explained_wins_over_the_model(ask):
    result = ask(f"{GOOD}[columns]\nweight.unit = 'lb'", given="[columns]\nweight.unit = 'kg'")
    assert result.file["columns"] == {"weight": {"unit": "kg"}}
    assert "The model assumed" not in result.out


@pytest.mark.parametrize(
    "answer",
    [
        PRICED % "{{ price }}" + "[columns]\nprice.currency = 'EUR'",
        PRICED % "{{ price }}" + "[columns]\nprice.unit = 'EUR'",
        PRICED % "{{ price | currency('EUR') }}",
    ],
)
def test_a_currency_that_the_table_does_not_show_is_refused(ask, texts, answer):
    ask(answer, answer, answer, GOOD)
    assert not re.search("€|EUR", texts("--wording", "new.toml")[0])


def test_a_currency_in_a_heading_is_accepted(ask):
    answer = PRICED % "{{ price_eur }}" + "[columns]\nprice_eur.currency = 'EUR'"
    result = ask(answer, table=ROWS.replace("price", "Price (EUR)"))
    assert "Orb costs €12." in result.out
    assert "faults" not in result.sent[1]


@pytest.mark.parametrize(
    "answer",
    [
        "Sorry, I cannot.",
        'row = "lamp"',
        completion(None),
        completion(GOOD, "length"),
        completion(None, refusal="I will not."),
        'text = "{% if false %}{{ name }}{% endif %}"',
    ],
)
def test_no_usable_answer_is_an_error_and_leaves_no_file(ask, answer):
    assert len(ask(answer, fails="the endpoint gave no template that works").sent) <= 4
    assert not Path("new.toml").exists()


def test_at_the_cap_on_requests_the_best_answer_so_far_is_kept(ask):
    result = ask(FALSE, "No.", GOOD, flags=("--max-requests", 2))
    assert len(result.sent) == 2
    assert "no column backs “99”" in result.out


def test_the_cap_is_named_if_it_leaves_no_answer(ask):
    assert len(ask("No.", flags=("--max-requests", 1), fails="--max-requests").sent) == 1


@pytest.fixture
def cases(corpora):
    if not (folder := corpora.parent / "cases/writing").is_dir():
        pytest.skip("the shared cases are absent")
    return folder


@pytest.mark.parametrize("way", ["values", "values by a file", "articles"])
def test_the_shared_rows_say_all_that_they_must_and_nothing_that_they_must_not(
    cases, cli, texts, tmp_path, way
):
    row, file, wrong = tmp_path / "row.jsonl", tmp_path / "new.toml", []
    given = {"articles": cases / "articles.toml", "values by a file": file}.get(way)
    flags = "--verifier", "matching"
    for line in (cases / f"{way.split()[0]}.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        row.write_text(json.dumps(case["table"]))
        if given == file:
            cli("wording", "--input", row, "--output", file, "--overwrite", *flags)
        (text,) = texts("--faithful", *flags, *["--wording", given] * bool(given), path=row)
        wrong += [(text, pattern) for pattern in case["must"] if not re.search(pattern, text)]
        wrong += [(text, pattern) for pattern in case["never"] if re.search(pattern, text)]
    assert wrong == []


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("joining", r"covered 80,?000 km(\. It| and) has a [Mm]anual gearbox\.$"),
        ("subject", r"^This house .*42,?000"),
    ],
)
def test_the_shared_sentences_are_joined_grammatically(cases, texts, name, pattern):
    (text,) = texts("--wording", cases / f"{name}.toml", path=cases / f"{name}.csv")
    assert re.search(pattern, text)
