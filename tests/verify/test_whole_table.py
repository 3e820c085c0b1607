import json

import pytest

import cdec

SALES = "id,shop,month,sales_eur\nA1,Oxby,January,120\nA2,Marl,January,310\nA3,Oxby,February,95\n"
CLAIMS = {
    "Sales totalled €525.": None,
    "Sales totalled €545.": "120 + 310 + 95 = 525",
    "Oxby had sales of €215 in total.": None,
    "Marl had the highest sales.": None,
    "February had the highest sales.": "the greatest sales eur is 310 (A2)",
    "A3 had sales of €95.": None,
}


@pytest.fixture
def sales(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    return tmp_path / "sales.csv"


def test_each_line_is_judged_against_all_the_rows(cli, sales, tmp_path):
    (tmp_path / "summary.txt").write_text("\n\n".join(CLAIMS))
    flags = "--input", sales, "--hyp", tmp_path / "summary.txt", "--verifier", "matching"
    out = cli("audit", *flags, "--whole-table", "--output-format", "jsonl").out
    lines = list(map(json.loads, out.splitlines()))
    assert [line["id"] for line in lines] == list(range(len(CLAIMS)))
    reasons = [next((span["reason"] for span in x["unsupported_spans"]), None) for x in lines]
    assert reasons == list(CLAIMS.values())
    assert lines[-1]["tokens"][-2]["source"]["path"] == ["rows", 2, "sales_eur"]
    assert "Oxby" in cli("audit", *flags, "--whole-table", "--output-format", "html").out


def test_the_library_takes_any_number_of_texts(sales):
    results = cdec.audit(sales, list(CLAIMS)[:2], verifier="matching", whole_table=True)
    assert [bool(result.errors) for result in results] == [False, True]


def test_an_ignored_id_is_no_fact(sales):
    flags = {"verifier": "matching", "whole_table": True, "id_field": "id"}
    for ignored, is_backed in (((), True), (["id"], False)):
        (result,) = cdec.audit(sales, ["It is A3."], ignore_fields=ignored, **flags)
        assert result.tokens[2].supported == is_backed


def test_a_table_or_a_file_with_no_texts_is_refused(cli, sales, tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    flags = "audit", "--input", sales, "--whole-table", "--verifier", "matching"
    cli(*flags, fails="has no texts; give --hyp")
    cli(*flags, "--hyp", tmp_path / "empty.txt", fails="empty.txt: has no texts")
    cli(*flags, "--hyp", "a.txt", "b.txt", fails="give one --hyp")
