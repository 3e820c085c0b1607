import datetime
import sys
from decimal import Decimal

import pytest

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
    ],
)
def test_number_formats(value, code, shown):
    assert format_number(value, code) == shown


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


def test_a_file_cut_short(refusal):
    assert "cut short" in refusal("a.xlsx", as_xlsx(TABLE)[:-200])
    assert "cut short" in refusal("a.parquet", as_parquet({"a": [1]})[:-20])


@pytest.mark.parametrize(("name", "library"), [("a.xlsx", "openpyxl"), ("a.parquet", "pyarrow")])
def test_a_missing_extra_says_what_to_install(refusal, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert f"install {library}" in refusal(name, b"anything")
