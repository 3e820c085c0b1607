import json

import pytest

from cdec.records import ReadOptions, limits, read_records, record_from_line, record_to_line

from .samples import tables

ROWS = [{"name": "A", "n": 1}, {"name": "B", "n": 2}]
DOCUMENTS = {
    "list": json.dumps(ROWS),
    "indented": json.dumps(ROWS, indent=2),
    "lines": "\n\n".join(map(json.dumps, ROWS)),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped": json.dumps({"records": ROWS}),
    "wrapped with a count": json.dumps({"count": 2, "products": ROWS}, indent=2),
    "pandas columns": '{"name": {"0": "A", "1": "B"}, "n": {"0": 1, "1": 2}}',
    "pandas index": json.dumps(dict(enumerate(ROWS))),
    "pandas split": '{"columns": ["name", "n"], "index": [0, 1], "data": [["A", 1], ["B", 2]]}',
}


@pytest.mark.parametrize("name", ["a.json", "export"])
@pytest.mark.parametrize("form", DOCUMENTS)
def test_every_shape_of_document(read, caplog, name, form):
    assert tables(read(name, DOCUMENTS[form])) == [{"name": "A", "n": "1"}, {"name": "B", "n": "2"}]
    assert not caplog.text


@pytest.mark.parametrize(
    ("document", "count", "warning"),
    [
        ({"a1": ROWS[0], "a2": ROWS[1]}, 1, "read as one record"),
        ({"name": ["A", "B"], "n": [1, 2]}, 1, "read as one record"),
        ({"name": "Order", "items": ROWS}, 2, "taken from 'items', without 'name'"),
    ],
)
def test_an_ambiguous_document_is_reported(read, caplog, document, count, warning):
    assert len(read("a.json", json.dumps(document))) == count
    assert warning in caplog.text


def test_a_line_is_never_unwrapped(read):
    assert len(read("a.jsonl", json.dumps({"items": ROWS}))) == 1


def test_nested_values_lists_and_numbers(read):
    line = '{"id": 7, "Size": {"h": 1.50, "tags": ["a", "b"]}, "on": true, "x": null, "on": 1e3}'
    (record,) = read("a.jsonl", line)
    assert record.id == 7
    assert record.fields == (
        *(("size_h", "1.50"), ("size_tags", "a"), ("size_tags", "b")),
        *(("on", "true"), ("on", "1e3")),
    )
    assert record.columns[1] == ("Size", "1.50; a; b")


def test_empty_objects_are_records(read):
    assert tables(read("a.jsonl", '{}\n{"a": null}\n{"table": []}\n')) == [{}, {}, {}]


def test_our_own_form(read):
    lines = [
        {"table": [["Name", "A"], ["name", "B"]], "text": "x", "note": "not a field"},
        {"table": {"name": "A"}, "text": ["x", "y"], "id": "k"},
        {"triples": [["Aarhus_Airport", "cityServed", '"Aarhus"@en']], "references": ["z"]},
    ]
    records = read("a.jsonl", "\n".join(map(json.dumps, lines)), need_text=True)
    assert [(r.id, r.fields, r.references) for r in records] == [
        (0, (("name", "A"), ("name", "B")), ("x",)),
        ("k", (("name", "A"),), ("x", "y")),
        (2, (("subject", "Aarhus Airport"), ("city_served", "Aarhus")), ("z",)),
    ]
    assert [record_from_line(record_to_line(record)) for record in records] == records


BAD_LINES = {
    "not valid JSON": '{"a": 1,,}',
    "must be an object": "[1, 2]",
    "is not a pair": '{"table": [["a"]]}',
    "is not a triple": '{"triples": [["a", "b"]]}',
    "broken character": '{"a": "\\ud800"}',
    "longer than": json.dumps({"a": "x" * (limits.MAX_VALUE + 1)}),
    "10,000 fields": json.dumps({"a": [1] * (limits.MAX_FIELDS + 1)}),
    "levels deep": '{"a":' * 40 + "1" + "}" * 40,
    "flatten it": '{"a":' + "[" * 100_000 + "]" * 100_000 + "}",
    "not a ToTTo example": '{"table": [], "highlighted_cells": [[0, 0]]}',
    "not a wiki_bio row": '{"input_text": {"table": {"content": []}}}',
}


@pytest.mark.parametrize("cause", BAD_LINES)
def test_a_bad_line_is_refused_or_skipped(refusal, write, cause):
    content = f'{{"a": 1}}\n{BAD_LINES[cause]}\n{{"a": 3}}\n'
    message = refusal("a.jsonl", content)
    assert "line 2" in message
    assert cause in message
    stream = read_records(write("a.jsonl", content), ReadOptions(skip_invalid=True))
    assert [record.id for record in stream] == [0, 2]
    assert stream.skipped == 1


@pytest.mark.parametrize(
    "content",
    [
        '// today\n{"a": "x,}//", "b": [2,],}\n',
        '```json\n// today\n[\n {"a": "x,}//", // why\n  "b": [2, // "\n ],\n },\n]\n```\n',
    ],
)
def test_comments_last_commas_and_a_code_fence_are_passed_over(read, content):
    assert [record.fields for record in read("export", content)] == [(("a", "x,}//"), ("b", "2"))]


def test_a_damaged_document_names_its_line(refusal):
    assert "line 3" in refusal("a.json", '[\n{"a": 1},\n{"a": oops}\n]')
    assert "cut short" in refusal("a.json", '[\n{"a": 1}')
