"""The tables that cdec-generate writes, and the format that a file's name chooses."""

import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

from cdec.records import read_records
from cdec.report import table_files
from tests.conftest import names_in

ROWS = "Name,Watts,Note\nOrb,40,\nArc,60,old\n"
HEADER = ["Name", "Watts", "Note", "text"]


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("w.toml").write_text('[fields]\nwatts = "It draws {value} watts."\n')
    Path("in.csv").write_text(ROWS)

    def run(flags, input="in.csv", fails=None):
        return cli("generate", "--wording", "w.toml", "--input", input, *flags.split(), fails=fails)

    return run


def parsed(result):
    return list(csv.reader(io.StringIO(result.out)))


def sheets(path="out.xlsx"):
    book = openpyxl.load_workbook(path)
    cells = [cell for sheet in book for row in sheet for cell in row if cell.value]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    return [[[value or "" for value in row] for row in sheet.values] for sheet in book]


@pytest.mark.parametrize("name", ["x.csv", "x.tsv", "X.XLSX", "x.jsonl", "x.ndjson", "x.json"])
def test_the_suffix_chooses_the_format(run, name):
    run(f"--output {name}")
    records = read_records(name)
    assert records.format == name[2:].lower().replace("ndjson", "jsonl")
    assert [r.references for r in records] == [("Orb draws 40 watts.",), ("Arc draws 60 watts.",)]


def test_a_page_and_a_json_list_by_their_suffixes(run):
    run("--output x.htm")
    assert Path("x.htm").read_text().lower().startswith("<!doctype html>")
    run("--output x.json")
    assert [line["id"] for line in json.loads(Path("x.json").read_text())] == [0, 1]
    run("--output none.json --num-shards 3 --shard-id 2")
    assert json.loads(Path("none.json").read_text()) == []


@pytest.mark.parametrize("flags", ["x.txt", "x.v2", "x.csv --output-format text"])
def test_a_plain_name_or_a_stated_format_gets_text(run, flags):
    run(f"--output {flags}")
    assert Path(flags.split()[0]).read_text() == "Orb draws 40 watts.\nArc draws 60 watts.\n"


def test_a_suffix_that_the_command_cannot_honour_is_refused(cli, run):
    run("--output x.parquet", fails="cannot be parquet; end its name in .txt or .jsonl")
    run("--output x.csv.gz", fails="cannot be gz")
    cli("wording", "--input", "in.csv", "--output", "x.json", fails="end its name in .toml")
    for step in ("translate", "align"):
        cli("phrases", step, "--path", ".", "--input", "-", "--output", "x.csv", fails=".txt")
    cli("audit", "--input", "in.csv", "--output", "x.xlsx", fails="cannot be xlsx")
    assert names_in(Path()) == ["in.csv", "w.toml"]


@pytest.mark.parametrize(
    ("encoding", "flags", "start"),
    [
        ("utf-8", "", "Name"),
        ("utf-8-sig", "", "\ufeffName"),
        ("utf-16", "", "\ufeffName"),
        ("cp1252", "--encoding cp1252", "\ufeffName"),
    ],
)
def test_a_table_from_a_spreadsheet_goes_back_with_the_mark_of_utf_8(run, encoding, flags, start):
    Path("in.csv").write_text("Name,Watts\nÖ,40\n", encoding=encoding)
    run(f"--output x.csv {flags}")
    assert Path("x.csv").read_text("utf-8") == f"{start},Watts,text\nÖ,40,Ö draws 40 watts.\n"


def test_a_column_that_is_named_is_never_guessed_to_be_the_text(run):
    Path("in.csv").write_text("id,name,target,summary,bio\n7,Orb,300,brief,An old text.\n")
    Path("w.toml").write_text(
        'name = "summary"\n[fields]\ntarget = "Its target is {value}."\n'
        'id = "Its number is {value}."\nbio = ""\n'
    )
    result = run("--output-format jsonl")
    line = json.loads(result.out)
    assert (line["id"], line["text"]) == ("7", "The number of brief is 7, and its target is 300.")
    assert "'bio' is taken for an existing text" in result.err
    Path("in.csv").write_text("summary,watts\nOrb,40\n")
    Path("w.toml").write_text('[fields]\nwatts = "It draws {value} watts."\n')
    assert run("--name-field summary").out == "Orb draws 40 watts.\n"


def test_an_empty_shard_has_the_header_of_the_others(run):
    flags = "--output-format csv --num-shards 3 --shard-id"
    assert parsed(run(f"{flags} 2")) == [HEADER]
    checked = parsed(run(f"{flags} 2 --faithful --verifier matching"))
    assert checked == [[*HEADER, "status", "reason"]]
    Path("in.csv").write_text(ROWS.splitlines()[0])
    assert parsed(run("--output-format csv")) == [HEADER]
    Path("in.jsonl").write_text('{"name": "Orb"}\n{"name": "Arc", "watts": 60}\n')
    headers = [parsed(run(f"{flags} {shard}", "in.jsonl"))[0] for shard in range(3)]
    assert headers == [["name", "watts", "text"]] * 3


def test_rows_under_one_header_are_written_as_they_come(run):
    Path("in.csv").write_text(f"{ROWS}too,few\n")
    rows = parsed(run("--output-format csv --buffer-size 1", fails="line 4"))
    assert [row[-1] for row in rows] == ["text", "Orb draws 40 watts.", "Arc draws 60 watts."]


def test_a_column_of_a_later_file_is_not_lost(run):
    Path("many").mkdir()
    Path("many/1.csv").write_text("Name,Note\nOrb,new\n")
    Path("many/2.csv").write_text("Name,Watts\nArc,60\n")
    header, _, arc = parsed(run("--output-format csv --buffer-size 1", "many"))
    assert (header, arc[:3]) == (["Name", "Note", "Watts", "text"], ["Arc", "", "60"])


def test_a_workbook_holds_every_cell_as_the_text_that_it_was(run):
    notes = ["=1+1", "+44", "007", "1e5", "http://a.test", "<r><t>x</t></r>", "a\nb", "東京 🙂"]
    rows = [{"name": "Orb", "watts": "40", "note": note} for note in notes]
    Path("in.json").write_text(json.dumps(rows))
    run("--output-format xlsx --output out.xlsx", "in.json")
    [[header, *body]] = sheets()
    assert header == ["name", "watts", "note", "text"]
    assert body == [["Orb", "40", note, "Orb draws 40 watts."] for note in notes]
    before, after = (list(read_records(name)) for name in ("in.json", "out.xlsx"))
    assert [record.fields for record in after] == [record.fields for record in before]


def test_a_control_character_comes_back_from_a_workbook(run):
    Path("in.csv").write_text("name,note\nOrb,a\x1b[2Jb\nArc,_x000D_\n")
    run("--output-format xlsx --output out.xlsx")
    notes = [dict(record.columns)["note"] for record in read_records("out.xlsx")]
    assert notes == ["a\x1b[2Jb", "_x000D_"]


def test_what_excel_cannot_hold_goes_on_in_another_sheet_or_column(run, monkeypatch):
    monkeypatch.setattr(table_files, "_MOST_ROWS", 2)
    long = "ab" + "🙂" * 20_000  # two units each, and the limit falls inside one
    Path("in.csv").write_text(ROWS.replace("old", long))
    log = run("--output-format xlsx --output out.xlsx").err
    (first_header, orb), (second_header, arc) = sheets()
    assert first_header == second_header == [*HEADER[:3], "Note (part 2)", "text"]
    assert (orb[2:], arc[2] + arc[3]) == (["", "", "Orb draws 40 watts."], long)
    assert len(arc[2].encode("utf-16-le")) == 2 * 32_766
    assert "so there are 2" in log
    assert "goes on in 'Note (part 2)'" in log


def test_a_table_too_wide_for_excel_is_refused(run, monkeypatch):
    monkeypatch.setattr(table_files, "_MOST_COLUMNS", 3)
    run("--output-format xlsx --output out.xlsx", fails="give --output-format csv")
    assert not Path("out.xlsx").exists()
