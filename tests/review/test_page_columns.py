"""Which of the input's columns a page holds, and how `cdec-review publish` lays them out."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from cdec.records import ReadOptions, records_from_objects
from cdec.review.columns import ReviewColumns
from cdec.review.page import write_page
from tests.conftest import STORED
from tests.report.lines import generated

from .pages import export, press_slowly

STOOLS = """sku,name,margin,wood,buyer,blurb
007,Tor,hush-31,oak,hush@example.org,Tor is oak.
008,Ulla,hush-18,ash,,Ulla is ash.
"""
SHOP = """handle,name,size,price,cost,body
tor,Tor,S,10,hush-4,Tor is old.
tor,,M,10,hush-5,
tor,,L,12,hush-6,
"""
AUDIT = "audit", "--verifier", "matching"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reviewed(cli, visit, tmp_path):
    """Audits an input, approves every text in the browser, and returns the export."""

    def review(name, content, *flags):
        Path(name).write_text(content)
        cli(*AUDIT, "--input", name, *flags, "--output-format", "html", "--output", "page.html")
        page = visit(tmp_path / "page.html")
        press_slowly(page, "j", *"a" * page.locator(".text").count())
        path = export(page, tmp_path)
        assert "hush" not in Path("page.html").read_text() + path.read_text()
        return path

    return review


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


@pytest.mark.parametrize("command", [AUDIT, ("generate", "--path", STORED / "model")])
@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("flat.csv", STOOLS, "margin buyer --text-field blurb"),
        ("grouped.csv", SHOP, "cost --group-by handle --text-field body"),
        ("e2e.csv", 'mr,ref\n"name[Tor], owner[hush]",Tor.\n', "owner"),
        ("nested.jsonl", lines({"by": {"name": "Tor", "fee": "hush"}, "text": "Tor."}), "by_fee"),
        (
            "stored.jsonl",
            lines({"table": {"name": "Tor"}, "columns": [["cost", "hush"]], "text": "Tor."}),
            "name",
        ),
    ],
)
def test_an_ignored_value_is_not_in_the_page(cli, command, name, content, flags):
    Path(name).write_text(content)
    flags = "--ignore-fields", *flags.split(), "--output-format", "html"
    assert "hush" not in cli(*command, "--input", name, *flags).out


def test_nor_is_one_that_was_ignored_by_the_name_beside_it(cli, reviewed):
    row = {"name": "Tor", "option1 name": "Cost", "option1 value": "hush", "text": "Tor."}
    row |= {"option2 name": "Wood", "option2 value": "oak"}
    path = reviewed("in.jsonl", lines(row), "--group-by", "name", "--ignore-fields", "cost")
    assert cli("review", "publish", path).out.splitlines() == ["name,text,wood", "Tor,Tor.,oak"]
    flags = "--input", "in.jsonl", "--group-by", "name", "--output-format", "jsonl"
    assert json.loads(cli("review", "publish", path, *flags).out) == row


def test_a_column_is_not_taken_for_the_id_or_the_text_by_chance():
    rows = [
        {"name": "Tor", "stock": "0", "old": "Tor.", "text": "Tor.", "spare": ""},
        {"name": "Ulla", "stock": "", "old": "Ash.", "text": "Ulla.", "spare": ""},
    ]
    columns = ReviewColumns()
    for record in records_from_objects(rows, ReadOptions(ignore_fields=("stock", "old"))):
        columns.add(record)
    table = columns.finish()
    assert table.headings == ["name", "text", "spare"]
    assert list(table.rows) == [[(0, "Tor"), (1, "Tor.")], [(0, "Ulla"), (1, "Ulla.")]]


def test_an_ignored_column_that_is_empty_or_repeats_the_ids_or_texts_leaves_no_heading():
    rows = [
        {"Hush No": str(i), "name": name, "hush_copy": name, "text": name, "hush_empty": ""}
        for i, name in enumerate(["Tor", "Ulla"])
    ]
    ignored, page = ("Hush No", "hush_copy", "hush_empty"), io.StringIO()
    records = records_from_objects(rows, ReadOptions(ignore_fields=ignored))
    shown = ((record, [generated("", [])]) for record in records)
    write_page(page, shown, ["cdec"], title="", threshold=0, ignored=ignored)
    assert "hush" not in page.getvalue().lower()
    assert '"headings":["name","text"]' in page.getvalue()


def test_ignored_columns_come_back_from_the_input_alone(cli, reviewed):
    flags = "--id-field", "sku", "--text-field", "blurb", "--ignore-fields", "margin", "buyer"
    path = reviewed("stools.csv", STOOLS, *flags)
    assert not re.search(r'"(margin|buyer)\b', Path("page.html").read_text() + path.read_text())
    run = cli("review", "publish", path)
    assert run.out.splitlines()[:2] == ["sku,name,wood,blurb", "007,Tor,oak,Tor is oak."]
    assert "for any that were ignored, give --input" in run.err

    publish = "review", "publish", path, "--input", "stools.csv"
    header, *rows = STOOLS.splitlines()
    Path("stools.csv").write_text("\n".join([header, *reversed(rows)]).replace(",", ";"))
    assert cli(*publish, "--delimiter", ";").out.splitlines() == STOOLS.splitlines()
    cli(*publish, "--output", "stools.csv", "--overwrite", fails="is an input of this run")
    Path("stools.csv").write_text(STOOLS.replace(",ash,", ",elm,"))
    cli(*publish, fails="no row has the id and the values of record '008'")
    Path("stools.csv").write_text(STOOLS + rows[0].replace("hush-31", "other"))
    cli(*publish, fails="several rows could be record '007'")

    cli("preprocess", "--trainpref", path, "--validpref", path, "--destdir", "data", "--workers", 1)
    remembered = ReadOptions.from_json(json.loads(Path("data/meta.json").read_text())["reader"])
    new = {"name": "Vik", "Margin": "hush-9", "buyer": {"city": "hush-8"}, "wood": "elm"}
    (record,) = records_from_objects([new], remembered=remembered)
    assert record.fields == (("name", "Vik"), ("wood", "elm"))
    cli("audit", "--input", path, "--ignore-fields", "margin", "--verifier", "matching")


def test_rows_with_no_ids_are_not_given_anothers_text(cli, reviewed):
    content = "width,depth,code,text\n10,20,hush-1,10 wide.\n20,10,hush-2,20 wide.\n"
    path = reviewed("sizes.csv", content, "--ignore-fields", "code")
    publish = "review", "publish", path, "--input", "sizes.csv"
    assert cli(*publish).out.splitlines() == content.splitlines()
    header, *rows = content.splitlines()
    Path("sizes.csv").write_text("\n".join([header, *reversed(rows)]))
    cli(*publish, fails="give the file that was reviewed")


def test_columns_of_the_input_can_be_kept_from_the_public(cli, reviewed):
    row = {"name": "Tor", "sku": "hush-7", "maker": {"fee": "hush"}, "text": "Tor."}
    path = reviewed("in.jsonl", lines(row), "--ignore-fields", "sku", "maker_fee")
    publish = "review", "publish", path, "--input", "in.jsonl", "--ignore-fields"
    assert cli(*publish, "maker").out.splitlines() == ["name,sku,text", "Tor,hush-7,Tor."]
    cli(*publish, "maker_fee", fails="is a part of a column")


@pytest.mark.parametrize("ignored", ["cost", "cost,handle"])
def test_a_group_is_published_as_its_own_rows(cli, reviewed, ignored):
    flags = "--group-by", "handle"
    path = reviewed("shop.csv", SHOP, *flags, "--text-field", "body", "--ignore-fields", ignored)
    publish = "review", "publish", path, "--input", "shop.csv"
    assert cli(*publish, *flags).out.splitlines() == SHOP.splitlines()
    cli(*publish, fails="--group-by")


CLUBS = [{"club": "York"}, {"club": "Hull", "goals": "5"}]
TRIPLES = [["Ada", "knows", "Bo"], ["Cy", "likes", "Di"], ["Ed", "knows", "Flo"]]
REPEATS = [["club", "York"], ["club", "Hull"], ["goals", "5"]]


@pytest.mark.parametrize(
    ("record", "name", "value"),
    [
        ({"name": "Ada", "clubs": CLUBS}, "clubs", CLUBS),
        ({"table": {"name": "Ada", "clubs": CLUBS}}, "clubs", CLUBS),
        ({"triples": TRIPLES}, "triples", TRIPLES),
        ({"table": REPEATS}, "table", REPEATS),
    ],
)
def test_a_nested_value_is_published_beside_its_own_name(cli, reviewed, record, name, value):
    path = reviewed("in.jsonl", lines(record | {"text": "Ada."}))
    for flags in ([], ["--input", "in.jsonl"]):
        [row] = csv.DictReader(cli("review", "publish", path, *flags).out.splitlines())
        line = json.loads(cli("review", "publish", path, *flags, "--output-format", "jsonl").out)
        assert json.loads(row[name]) == line[name] == value
        assert list(row) == list(line)
        assert row["text"] == "Ada."
