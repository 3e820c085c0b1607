import csv
import io

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from cdec.report.spreadsheet import safe_cell


def written(*rows):
    out = io.StringIO()
    csv.writer(out).writerows([map(safe_cell, row) for row in rows])
    return out.getvalue()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.text("'=+-@＝ \t\n4a", max_size=5))
@example("+44")
@example("+44 20 7946 0000")
@example("'+44")
@example("''=A1")
@example("'tis")
def test_any_value_survives_being_written_and_read(read, value):
    (record,) = read("out.csv", written(["name", "phone"], ["Orb", value]), delimiter=",")
    assert record.columns == (("name", "Orb"), ("phone", value))
    assert dict(record.fields).get("phone", "") == value.strip()


def test_headings_ids_and_texts_lose_their_guards_too(read):
    (record,) = read("out.csv", written(["id", "+/- mm", "text"], ["@orb", "2", "- It is small."]))
    assert (record.id, record.references) == ("@orb", ("- It is small.",))
    assert record.columns[1] == ("+/- mm", "2")


@pytest.mark.parametrize("value", ["=1+1", "+44 20", "@sum(A1)", " -2+3", "\tcmd", "＝1"])
def test_a_formula_is_guarded(value):
    assert safe_cell(value) == "'" + value


def test_other_apostrophes_are_data(read):
    assert read("a.csv", "name,era\n's-Hertogenbosch,'90s\n")[0].fields == (
        ("name", "'s-Hertogenbosch"),
        ("era", "'90s"),
    )
    assert read("a.jsonl", '{"sign": "\'=\'"}\n')[0].fields == (("sign", "'='"),)
