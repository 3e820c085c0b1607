"""cdec-review, on files that the page of the first format exported. Never regenerate them."""

import codecs
import csv
import datetime
import json
from contextlib import suppress

import openpyxl
import pytest

from cdec.records import read_records
from cdec.verify.training.corrections import removed_spans
from tests.conftest import STORED
from tests.review.pages import table

EXPORT = STORED.with_name("review-v1") / "people-reviewed.csv"
PUBLISHED = [
    "sku,name,city,born,fee,cost,bio",
    "007,Åsa Quill,Malmö,1970-03-01,12.50,'=1+1,Åsa Quill is from Malmö.",
    "008,Bo Li,York,1971-03-02,13.50,1,'- Bo Li (李) is from York.",
    "010,Di Fox,Bath,1973-03-04,15.50,3,Di Fox is from Bath.",
    "012,Flo Tan,Łódź,1975-03-06,17.50,5,Flo Tan is from Łódź.",
    "014,Hal Ng,Ripon,1977-03-08,19.50,7,Hal Ng is from Ripon.",
    "016,Jo Yu,Truro,1979-03-01,21.50,9,Jo Yu is from Truro.",
]


@pytest.fixture
def edited(tmp_path):
    """Saves the export again, with some cells changed. A row that is given None is deleted."""

    def save(changes=None, without=(), **options):
        changed = ((row, (changes or {}).get(row["sku"], {})) for row in table(EXPORT))
        rows = [row | change for row, change in changed if change is not None]
        delimiter, path = options.pop("delimiter", ","), tmp_path / "edited.csv"
        with path.open("w", newline="", **{"encoding": "utf-8"} | options) as file:
            names = [name for name in rows[0] if name not in without]
            writer = csv.DictWriter(file, names, delimiter=delimiter, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
        return path

    return save


def bound(cli, path, *flags):
    return json.loads(cli("review", "bound", path, "--json", *flags).out)


def test_only_accepted_texts_are_published(cli):
    run = cli("review", "publish", EXPORT)
    assert run.out.splitlines() == PUBLISHED
    assert "5 approved, 1 corrected, 1 rejected, 3 undecided" in run.err
    more = cli("review", "publish", EXPORT, "--with-checked").out.splitlines()
    assert [line[:3] for line in more if line not in PUBLISHED] == ["011", "013", "015"]
    cli("review", "publish", EXPORT, "--system", "other", fails="one of 'text'")


def test_an_export_that_names_the_columns_it_lacks_opens(cli):
    run = cli("review", "publish", EXPORT.with_name("stools-reviewed.csv"))
    assert run.out.splitlines()[:2] == ["sku,name,wood,blurb", "007,Tor,oak,Tor is oak."]
    assert "for any that were ignored, give --input" in run.err


def test_a_published_workbook_holds_only_text(cli, tmp_path):
    flags = "--output-format", "xlsx"
    cli("review", "publish", EXPORT, *flags, "--output", tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [cell.value for cell in row] == PUBLISHED[1].replace("'", "").split(",")
    assert {cell.data_type for cell in row} == {"s"}
    cli("review", "publish", EXPORT, *flags, fails="give --output")


def test_a_folder_of_exports_is_published_under_one_header(cli, edited, tmp_path):
    edited(without=["name"])
    (tmp_path / "whole.csv").write_bytes(EXPORT.read_bytes())
    rows = list(csv.DictReader(cli("review", "publish", tmp_path).out.splitlines()))
    assert [(row["name"], row["city"]) for row in rows[::6]] == [
        ("", "Malmö"),
        ("Åsa Quill", "Malmö"),
    ]


def test_training_texts_have_only_the_fields_that_were_reviewed(cli):
    lines = list(map(json.loads, cli("review", "training", EXPORT).out.splitlines()))
    assert len(lines) == 6
    assert lines[1] == {
        "id": "008",
        "table": [["name", "Bo Li"], ["city", "York"], ["born", "1971-03-02"], ["fee", "13.50"]],
        "text": "- Bo Li (李) is from York.",
    }


def test_preprocess_reads_the_export_itself_and_remembers_what_was_left_out(cli, tmp_path):
    flags = "--trainpref", EXPORT, "--validpref", EXPORT, "--workers", 1
    cli("preprocess", *flags, "--destdir", tmp_path / "data")
    trained = list(read_records(tmp_path / "data" / "train.jsonl"))
    assert [record.id for record in trained] == [line[:3] for line in PUBLISHED[1:]]
    assert trained[1].references == ("- Bo Li (李) is from York.",)
    assert {name for r in trained for name, _ in r.fields} == {"name", "city", "born", "fee"}
    reader = json.loads((tmp_path / "data" / "meta.json").read_text())["reader"]
    assert (reader["text_field"], reader["ignore_fields"]) == ("bio", ["sku", "cost"])


def test_a_workbook_that_respelled_the_cells_gives_the_same_result(cli, tmp_path):
    def as_excel_reads(cell):
        for kind in (float, datetime.date.fromisoformat):
            with suppress(ValueError):
                return kind(cell)
        return cell or None

    book, rows = openpyxl.Workbook(), table(EXPORT)
    book.active.append(list(rows[0]))
    for row in rows:
        book.active.append(list(map(as_excel_reads, row.values())))
    book.save(tmp_path / "book.xlsx")
    run = cli("review", "publish", tmp_path / "book.xlsx")
    assert run.out.splitlines() == PUBLISHED
    assert "row 2: 'sku' is '7', but was '007'" in run.err
    for step in ("training", "labels", "bound"):
        assert cli("review", step, tmp_path / "book.xlsx").out == cli("review", step, EXPORT).out


def test_a_windows_code_page_that_lacks_some_letters_gives_the_same_result(cli, edited):
    path = edited(encoding="cp1252", errors="replace", delimiter=";")
    assert cli("review", "publish", path, "--encoding", "cp1252").out.splitlines() == PUBLISHED


def test_decisions_and_columns_may_be_changed_in_the_spreadsheet(cli, edited):
    changes = {
        "007": {"decision": "Reject", "remark": ""},
        "008": None,
        "010": {"final_text": "Di Fox lives in Bath."},
        "011": {"decision": " APPROVED ", "remark": "fine"},
    }
    run = cli("review", "publish", edited(changes, without=["cost", "original_status"]))
    assert run.out.splitlines()[:3] == [
        "sku,name,city,born,fee,bio,remark",
        "010,Di Fox,Bath,1973-03-04,15.50,Di Fox lives in Bath.,",
        "011,Ed Roe,Ely,1974-03-05,16.50,Ed Roe is from Ely.,fine",
    ]
    assert "has 9 of the 10 rows" in run.err
    assert bound(cli, edited(changes))["errors"] == 1  # 010 is a correction now


def test_the_input_does_not_undo_the_changes_to_the_exports_columns(cli, edited, tmp_path):
    original = [",".join([*list(row.values())[:7], "7"]) for row in table(EXPORT)]
    (tmp_path / "in.csv").write_text("\n".join([f"{PUBLISHED[0]},shelf", *original]), "utf-8")
    path = edited({"007": {"remark": "fine"}}, without=["cost"])
    assert cli("review", "publish", path, "--input", tmp_path / "in.csv").out.splitlines()[:3] == [
        "sku,name,city,born,fee,bio,shelf,remark",
        "007,Åsa Quill,Malmö,1970-03-01,12.50,Åsa Quill is from Malmö.,7,fine",
        "008,Bo Li,York,1971-03-02,13.50,'- Bo Li (李) is from York.,7,",
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"decision": "maybe"}, "'maybe' is not a decision"),
        ({"final_text": "New."}, "its final text is new but it has no decision"),
        ({"decision": "corrected"}, "it is corrected but has no final text"),
        ({"cdec_review": ""}, "has no cdec_review cell"),
        ({"cdec_review": table(EXPORT)[4]["cdec_review"][:255]}, "its cdec_review cell is damaged"),
    ],
)
def test_a_bad_row_is_named_or_skipped(cli, edited, change, message, tmp_path):
    path, output = edited({"011": change}), tmp_path / "out.csv"
    cli("review", "publish", path, "--output", output, fails=f"line 6: {message}")
    assert not output.exists()
    assert cli("review", "publish", path, "--skip-invalid").out.splitlines() == PUBLISHED


def test_a_file_that_is_no_whole_review_is_refused(cli, edited):
    cli("review", "labels", STORED / "data" / "test.jsonl", fails="holds no review")
    for column in ("final_text", "decision", "cdec_review"):
        cli("review", "publish", edited(without=[column]), fails=f"without its column '{column}'")
    newer = table(EXPORT)[0]["cdec_review"].replace('"format_version":1', '"format_version":99')
    cli("review", "publish", edited({"007": {"cdec_review": newer}}), fails="upgrade cdec")
    rejected = edited({row["sku"]: {"decision": "rejected"} for row in table(EXPORT)})
    for step in ("publish", "labels"):
        cli("review", step, rejected, fails="no text is approved or corrected")


def test_the_bound_counts_only_the_sample(cli, edited):
    assert "With 95% confidence, the error rate among checked texts is at most 52.72%" in (
        cli("review", "bound", EXPORT).out
    )
    found = bound(cli, edited({"007": {"decision": "rejected"}}), "--confidence", 0.9)
    assert found == {
        "checked": 8,
        "sample": 4,
        "seed": "6e428f54ff3163df",
        "errors": 0,
        "other_errors": 1,
        "confidence": 0.9,
        "error_rate_at_most": pytest.approx(1 - 0.1**0.25),
        "errors_at_most": 2,
    }
    cli("review", "bound", EXPORT, "--confidence", 1, fails="under 1")


def test_the_bound_is_never_under_the_errors_that_were_found(cli, edited):
    path = edited({sku: {"decision": "rejected"} for sku in ("007", "011", "013")})
    found = bound(cli, path, "--confidence", 0.5)  # the sample alone allows 0 of 8, or 16%
    assert (found["errors"], found["errors_at_most"], found["error_rate_at_most"]) == (0, 3, 3 / 8)
    assert "Outside it there are 3 more." in cli("review", "bound", path).out


def test_the_suffix_chooses_the_format_and_each_has_every_column(cli, tmp_path):
    for suffix in ("csv", "tsv", "xlsx", "jsonl", "json"):
        cli("review", "publish", EXPORT, "--output", tmp_path / f"out.{suffix}")
        first, *_ = records = read_records(tmp_path / f"out.{suffix}")
        assert records.format == suffix
        assert [",".join(row) for row in zip(*first.columns, strict=True)] == [
            line.replace("'", "") for line in PUBLISHED[:2]
        ]
    assert (tmp_path / "out.csv").read_bytes().startswith(codecs.BOM_UTF8 + b"sku,")
    cli("review", "bound", EXPORT, "--output", tmp_path / "bound.json")
    assert json.loads((tmp_path / "bound.json").read_text()) == bound(cli, EXPORT)
    for step in ("training", "labels", "bound"):
        cli("review", step, EXPORT, "--output", tmp_path / "a.xlsx", fails="cannot be xlsx")


def test_a_review_of_every_checked_text_needs_no_sample(cli, edited):
    rest = {"011": "approved", "013": "approved", "015": "rejected"}
    found = bound(cli, edited({sku: {"decision": decision} for sku, decision in rest.items()}))
    assert (found["sample"], found["errors"], found["errors_at_most"]) == (8, 1, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"007": {"in_sample": "yes"}}, "line 2: is marked as sampled but was not drawn"),
        ({"010": None}, "lacks 1 of the 4 sampled texts"),
        ({"010": {"decision": "", "in_sample": ""}}, "1 of the 4 sampled texts have no decision"),
        ({"011": table(EXPORT)[3] | {"decision": "rejected"}}, "line 6: disagrees with"),
        (
            {"011": {"cdec_review": table(EXPORT)[4]["cdec_review"].replace("6e42", "0000")}},
            "mixes several exports",
        ),
    ],
)
def test_a_sample_that_was_changed_gives_no_bound(cli, edited, changes, message):
    cli("review", "bound", edited(changes), fails=message)


@pytest.mark.parametrize(
    ("text", "correction", "removed"),
    [
        ("Bo is a famous potter.", "Bo is a potter.", ["famous"]),
        ("😀 It costs £40 in Leeds.", "😀 It costs £45 in York.", ["40", "Leeds"]),
        ("bo is a potter , from york", "Bo is a potter from York.", []),
        ("In 1990 Bo moved to York.", "Bo moved to York in 1990.", []),
        ("Bo is a potter.", "Bo is a potter from York.", []),
        ("Bo is a famous potter.", "York saw the birth of Li.", []),
    ],
)
def test_a_label_marks_what_a_correction_took_out(text, correction, removed):
    assert [text[start:end] for start, end in removed_spans(text, correction)] == removed
