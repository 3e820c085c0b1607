"""The research corpora's layouts: E2E, WebNLG, ToTTo and WikiBio."""

import json

import pytest

from .samples import as_csv, as_webnlg, tables

A, B = "name[A], eatType[pub]", "name[B], near[X, Y], food[]"
E2E = [(A, "one"), (B, "two"), (A, "three")]
FIELDS = [{"name": "A", "eat_type": "pub"}, {"name": "B", "near": "X, Y"}]


@pytest.mark.parametrize(
    "content",
    [
        as_csv([("mr", "ref"), *E2E]),
        as_csv([("MR", "output"), *E2E], delimiter="\t"),
        "\n".join(json.dumps({"meaning_representation": m, "human_reference": t}) for m, t in E2E),
    ],
)
def test_e2e_rows_group_in_first_seen_order(read, content):
    records = read("data", content, need_text=True)
    assert tables(records) == FIELDS
    assert [(r.id, r.references) for r in records] == [(0, ("one", "three")), (1, ("two",))]


@pytest.mark.parametrize("content", [f'MR\n"{A}"\n"{B}"\n', f"MR\n{A}\n{B}\n", f"{A}\n{B}\n"])
def test_e2e_without_references(read, content):
    assert tables(read("a.csv", content)) == FIELDS


def test_a_table_is_not_e2e_by_its_heading_alone(read):
    assert len(read("a.csv", "mr,ref\n5,x\n5,y\n")) == 2
    assert len(read("a.csv", as_csv([("mr", "ref"), *E2E]), format="csv")) == 3


def test_e2e_faults(refusal):
    assert "line 3: 'name[B'" in refusal("a.csv", "mr,ref\nname[A],x\nname[B,y\n")
    assert "column called mr" in refusal("a.csv", "a,b\n1,2\n", format="e2e")


def test_webnlg(read):
    content = as_webnlg([([("A_&_B", "cityServed", '"C"')], ["x", "y"]), ([], [])])
    first, second = read("a.xml", content, id_field="eid")
    assert first.triples == (("A & B", "city_served", "C"),)
    assert (first.id, first.references) == ("Id1", ("x", "y"))
    assert (second.id, second.fields) == ("Id2", ())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_webnlg([([("a", "b")], [])]), "line 2: 'a | b' is not a triple"),
        ("<benchmark>\n<entries>\n</benchmark>", "line 3: not valid XML"),
        ('<!DOCTYPE b [<!ENTITY a "aaa">]><benchmark>&a;</benchmark>', "entities"),
        ("<shop><entry/></shop>", "not WebNLG"),
        ("<a>" * 40, "levels deep"),
    ],
)
def test_webnlg_faults(refusal, content, cause):
    assert cause in refusal("a.xml", content)


def test_totto_names_a_cell_by_its_heading_across_spans(read):
    example = {
        "example_id": 9,
        "table_page_title": "Ada",
        "table": [
            [{"value": "Year", "is_header": True}, {"value": "Role", "is_header": True}],
            [{"value": "2015", "row_span": 2.0}, {"value": "Pete", "row_span": None}],
            [{"value": "Mark"}],
        ],
        "highlighted_cells": [[1, 0], [2, 0]],
        "sentence_annotations": [{"final_sentence": "x"}],
    }
    (record,) = read("a.jsonl", json.dumps(example))
    assert record.fields == (("page_title", "Ada"), ("year", "2015"), ("role", "Mark"))
    assert (record.id, record.references) == (9, ("x",))


def test_what_a_box_really_holds(read, write):
    write("a.summary", "one\ntwo\nthree\n")
    box = "len_1:3:45\timage:<none>\ta/b2_1:x\u00a0y\ta/b2_2:É\ta/b2_1:z\n\nname_1:c\n"
    records = read("a.box", box)
    assert records[0].fields == (("len", "3:45"), ("a/b2", "x\u00a0y É"), ("a/b2", "z"))
    assert [(len(r.fields), r.references) for r in records[1:]] == [(0, ("two",)), (1, ("three",))]


def test_the_official_release_gives_first_sentences(read, write):
    write("a.sent", "a1\na2\nb1\n")
    write("a.nb", "2\n1\n")
    assert [r.references for r in read("a.box", "n_1:a\nn_1:b\n")] == [("a1",), ("b1",)]


def test_wikibio_files_must_agree(refusal, write):
    assert "has no texts" in refusal("a.box", "n_1:a\n", need_text=True)
    write("a.summary", "one\ntwo\n")
    assert "has more" in refusal("a.box", "n_1:a\n")
    assert "line 3" in refusal("a.box", "n_1:a\nn_1:b\nn_1:c\n")
    assert "line 2: 'oops'" in refusal("a.box", "n_1:a\noops\n")
