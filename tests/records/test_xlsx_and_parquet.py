import datetime
import io
import re
import sys
import zipfile
from decimal import Decimal

import pytest
import xlsxwriter

from cdec.records import read_records
from cdec.records.limits import MAX_FIELDS
from cdec.records.number_formats import format_number

from .samples import as_parquet, as_xlsx, tables

TABLE = [["name", "n"], ["A", 1], ["B", 2]]


def test_cells_read_as_the_workbook_shows_them(read):
    header = ["Born", "at", "code", "price", "ok", "error", "gap"]
    row = [
        *(datetime.date(1915, 12, 10), datetime.datetime(2020, 1, 2, 3, 45)),
        *((123, "00000"), (1200.5, "#,##0.00"), True, "#N/A"),
    ]
    (record,) = read("a.xlsx", as_xlsx([["Spring range"], [], header, row, []]))
    assert dict(record.fields) == {
        "born": "1915-12-10",
        "at": "2020-01-02 03:45:00",
        "code": "00123",
        "price": "1,200.50",
        "ok": "true",
    }
    assert [name for name, _ in record.columns] == header


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (-2.5, "0", "-3"),
        (20, "[$£-809]#,##0.00", "£20.00"),
        (1.5, '0.0#" kg"', "1.5 kg"),
        (1234.5, "0.00E+00", "1234.5"),
        (1234.5, '0.0E+00" m"', "1234.5 m"),
        (1.5, 'General" kg"', "1.5 kg"),
        (2, r"#,##0\ \k\g", "2 kg"),
        (21, "0°C", "21°C"),
        (12, '0"%"', "12%"),
        (1.5, '# ?/?" in"', "1.5 in"),
        (1.0625, '# ??/16" in"', "1.0625 in"),
        (12500, '0.0,"k"', "12.5k"),
        (123456, "000-0000", "012-3456"),
        (612345678, '0#" "##" "##" "##" "##', "06 12 34 56 78"),
        (12, "00/0000", "00/0012"),
        (12, "# ##0", "12"),
        (5551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "555-1234"),
        (2125551234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "(212) 555-1234"),
        (-2, '0" kg";[Red](0" kg")', "-2 kg"),
        (-5, '0" above";0" below"', "5 below"),
        (0, '"£"0;-"£"0;"Free"', "Free"),
        (0, '"£"0;-"£"0;"-"', "£0"),
        (5, ";;;", "5"),
    ],
)
def test_number_formats(value, code, shown):
    assert format_number(value, code) == shown


def test_a_cell_gains_and_loses_nothing_by_its_format(read):
    day = datetime.datetime(2020, 5, 1, 14, 30)
    expected = [
        (day, "mmm-yy", "May 2020"),
        (day, "yyyy", "2020"),
        (day, "d-mmm", "1 May"),
        (day, "dddd", "Friday"),
        (day, "dd/mm/yyyy", "2020-05-01"),
        (day, "dd/mm/yyyy hh:mm", "2020-05-01 14:30"),
        (day, "h:mm AM/PM", "2:30 PM"),
        (26.5 / 24, "[h]:mm", "26:30"),
        (26.5 / 24, "h:mm", "2:30"),
        (26.5 / 24, 'd" day "h" h"', "1 day 2 h"),
        (225.5 / 86_400, "mm:ss.0", "03:45.5"),
        (1.5 / 24, '[mm]" min"', "90 min"),
        (12, "0 cm", "12 cm"),
        ("12", '@" kg"', "12 kg"),
        (3, pytest.importorskip("openpyxl.styles.numbers").BUILTIN_FORMATS[44], "$3.00"),
    ]
    rows = [["name", "value"], *(["A", (value, code)] for value, code, _ in expected)]
    found = [table["value"] for table in tables(read("a.xlsx", as_xlsx(rows)))]
    assert found == [shown for _, _, shown in expected]


def workbook(rows, merged=(), formulas=()):
    """Write with XlsxWriter, which stores 0 for a formula whose result it is not given."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(cells, "")
        for y, row in enumerate(rows):
            sheet.write_row(y, 0, row)
        for cell, formula, result in formulas:
            sheet.write_formula(cell, formula, None, result)
    return file.getvalue()


def test_the_zero_that_stands_in_for_a_formulas_result_is_no_value(read, refusal):
    content = workbook([*TABLE, ["C", 0], ["D", "=1+2"]])
    assert "row 5: a formula has no stored result" in refusal("a.xlsx", content)
    assert tables(read("a.xlsx", content, skip_invalid=True))[2:] == [{"name": "C", "n": "0"}]
    assert len(read("a.xlsx", content, ignore_fields=("n",))) == 4
    given = workbook([*TABLE, ["C"]], formulas=[("B4", "=1+2", 3)])
    assert tables(read("a.xlsx", given))[2]["n"] == "3"


def edited(content, pattern):
    """The workbook without what the pattern matches in its XML."""
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as written, zipfile.ZipFile(saved, "w") as copy:
        for name in written.namelist():
            copy.writestr(name, re.sub(pattern, b"", written.read(name)))
    return saved.getvalue()


def test_a_zero_that_was_calculated_is_a_value(read):
    # A spreadsheet saves it without this flag.
    content = edited(workbook([*TABLE, ["C", "=1-1"]]), b' fullCalcOnLoad="1"')
    assert tables(read("a.xlsx", content))[2]["n"] == "0"


def test_a_formula_is_found_where_cells_do_not_say_their_places(refusal):
    content = edited(workbook([*TABLE, ["C", "=1+2"]]), rb' r="\w+"')
    assert "row 4: a formula" in refusal("a.xlsx", content)


def test_a_merged_cell_reaches_all_its_rows_and_columns(read):
    rows = [
        ["Spring range"],
        ["name", "brand", "frame", "shade"],
        ["Orb", "Lumo", "oak"],
        ["Arc", None, "ash", "silk"],
        ["Hex", None, "elm", "wool"],
        ["Prices exclude tax"],
    ]
    assert tables(read("a.xlsx", workbook(rows, ["A1:D1", "B3:B4", "C3:D3", "A6:D6"]))) == [
        {"name": "Orb", "brand": "Lumo", "frame": "oak", "shade": "oak"},
        {"name": "Arc", "brand": "Lumo", "frame": "ash", "shade": "silk"},
        {"name": "Hex", "frame": "elm", "shade": "wool"},
        {"name": "Prices exclude tax"},
    ]


def test_a_header_of_two_rows_and_a_column_that_is_two_wide(read):
    rows = [["Name", None, "Size"], [None, None, "Width", "Height"], ["Orb", None, 20, 35]]
    assert tables(read("a.xlsx", workbook(rows, ["A1:B2", "C1:D1", "A3:B3"]))) == [
        {"name": "Orb", "size_width": "20", "size_height": "35"}
    ]


def test_choosing_a_sheet(read, refusal):
    assert len(read("a.xlsx", as_xlsx([["Notes"], ["Read me"]], TABLE))) == 2
    two = as_xlsx(TABLE, TABLE[:2])
    assert "--sheet" in refusal("a.xlsx", two)
    assert len(read("a.xlsx", two, sheet="s2")) == 1
    assert "'S1', 'S2'" in refusal("a.xlsx", two, sheet="S3")


def test_a_formula_without_a_result_is_not_a_blank(refusal):
    assert "row 4: a formula" in refusal("a.xlsx", as_xlsx([*TABLE, ["C", "=1+2"]]))


def test_parquet_types(read):
    arrow = pytest.importorskip("pyarrow")
    columns = {
        "count": [1.0, None],
        "kg": arrow.array([4.0, 0.1], arrow.float32()),
        "price": [Decimal("1.50"), None],
        "day": arrow.array([datetime.datetime(2020, 1, 2), None], arrow.timestamp("ns")),
        "size": [{"tags": ["a"]}, None],
        "more": arrow.array([[("k", "v")], None], arrow.map_(arrow.string(), arrow.string())),
    }
    assert tables(read("a.parquet", as_parquet(columns))) == [
        {"count": "1", "kg": "4.0", "price": "1.50", "day": "2020-01-02"}
        | {"size_tags": "a", "more_k": "v"},
        {"kg": "0.1"},
    ]


def test_parquet_numbers_are_written_as_people_write_them(read):
    arrow = pytest.importorskip("pyarrow")
    narrow = arrow.float32()
    columns = {
        "tax": arrow.array([Decimal(0), Decimal("19.99"), Decimal(100)], arrow.decimal128(38, 9)),
        "size": arrow.array([{"kg": [19.99]}] * 3, arrow.struct({"kg": arrow.list_(narrow)})),
        "by": arrow.array([[("eu", 0.1), ("eu", 0.7)]] * 3, arrow.map_(arrow.string(), narrow)),
    }
    records = read("a.parquet", as_parquet(columns))
    assert [table["tax"] for table in tables(records)] == ["0", "19.99", "100"]
    assert records[0].fields[1:] == (("size_kg", "19.99"), ("by_eu", "0.1"), ("by_eu", "0.7"))


@pytest.mark.parametrize(
    "cell", [b"\x89PNG", {"bytes": b"\x89PNG", "path": "a.png"}, [0.5] * (MAX_FIELDS + 1)]
)
def test_a_column_that_is_no_text_can_be_ignored(read, refusal, cell):
    content = as_parquet({"name": ["Orb"], "Image": [cell]})
    assert "row 1: in 'Image', " in refusal("a.parquet", content)
    (record,) = read("a.parquet", content, ignore_fields=("image",))
    assert (record.fields, record.columns) == ((("name", "Orb"),), (("name", "Orb"), ("Image", "")))


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_the_columns_that_a_partitioned_folder_keeps_in_its_names(tmp_path, format):
    table = pytest.importorskip("pyarrow").table(
        {"name": ["Orb", "Arc"], "year": [2023, 2024], "finish": ["red/matt gold", None]}
    )
    folder = tmp_path / "run=7"
    pytest.importorskip("pyarrow.dataset").write_dataset(
        table, folder, format=format, partitioning=["year", "finish"], partitioning_flavor="hive"
    )
    records = list(read_records(folder))
    assert tables(records) == [
        {"name": "Orb", "year": "2023", "finish": "red/matt gold"},
        {"name": "Arc", "year": "2024"},
    ]
    assert records[1].columns == (("name", "Arc"), ("year", "2024"), ("finish", ""))


def test_a_file_cut_short(refusal):
    assert "cut short" in refusal("a.xlsx", as_xlsx(TABLE)[:-200])
    assert "cut short" in refusal("a.parquet", as_parquet({"a": [1]})[:-20])


@pytest.mark.parametrize(("name", "library"), [("a.xlsx", "openpyxl"), ("a.parquet", "pyarrow")])
def test_a_missing_extra_says_what_to_install(refusal, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert f"install {library}" in refusal(name, b"anything")
