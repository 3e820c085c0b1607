"""What is written in a format is what its reader gives back; damage never gives a traceback."""

import gzip
import json
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cdec.errors import CdecError
from cdec.records import normalise_name, records_from_objects
from cdec.report.spreadsheet import safe_cell

from .samples import as_csv, as_parquet, as_webnlg, as_xlsx

# Each example overwrites the same files, so sharing their folder does no harm.
examples = settings(max_examples=30, suppress_health_check=list(HealthCheck))

NAMES = ["name", "price", "höhe", "名前", "birth_date"]
PLAIN = ["a", "Zo", "é", "e\u0301", "£", "007", "1.50", "3:45", "東京", "😀", "</s>", "&", "￨"]
AWKWARD = [",", ";", "\t", "|", '"', "'", "\n", " ", "\\", "[", "{", "\u2028", "<unk>"]
words = st.lists(st.sampled_from(PLAIN), min_size=1, max_size=3).map("".join)
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
cells = st.lists(st.sampled_from(PLAIN + AWKWARD), max_size=5).map("".join)
infoboxes = st.lists(st.tuples(st.sampled_from(NAMES), phrases), min_size=1, max_size=4)
articles = st.lists(st.tuples(infoboxes, phrases), min_size=1, max_size=4)


@st.composite
def grids(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, unique=True))
    row = st.lists(cells, min_size=len(names), max_size=len(names))
    rows = draw(st.lists(row, min_size=1, max_size=5))
    return [["id", *names], *([f"r{n}", *row] for n, row in enumerate(rows))]


def nfc(text):
    return unicodedata.normalize("NFC", text).strip()


def fields(pairs):
    return tuple((name, nfc(value)) for name, value in pairs if nfc(value))


def objects(grid):
    return [dict(zip(grid[0], row, strict=True)) for row in grid[1:]]


def lines(items):
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def assert_holds(records, grid):
    assert [(r.id, r.fields, r.columns) for r in records] == [
        (row["id"], fields(list(row.items())[1:]), tuple(row.items())) for row in objects(grid)
    ]


def assert_tells(records, articles):
    assert [(r.fields, r.references) for r in records] == [
        (fields(box), (nfc(text),)) for box, text in articles
    ]


WRITERS = {
    "a.json": lambda grid: json.dumps(objects(grid), indent=1).encode(),
    "a.jsonl": lambda grid: lines(objects(grid)).encode(),
    "a.xlsx": as_xlsx,
    "a.parquet": lambda grid: as_parquet({c[0]: list(c[1:]) for c in zip(*grid, strict=True)}),
}


@settings(examples, max_examples=150)
@given(grids(), st.sampled_from(",;\t|"), st.sampled_from(["utf-8", "utf-16"]), st.booleans())
def test_delimited(read, grid, delimiter, encoding, zipped):
    guarded = [list(map(safe_cell, row)) for row in grid]  # as cdec writes a CSV
    content = as_csv(guarded, delimiter=delimiter).encode(encoding)
    assert_holds(read("a.csv", gzip.compress(content) if zipped else content), grid)


@pytest.mark.parametrize("name", WRITERS)
@examples
@given(grids())
def test_other_flat_formats(read, name, grid):
    assert_holds(read(name, WRITERS[name](grid)), grid)


@examples
@given(grids())
def test_objects(grid):
    assert_holds(records_from_objects(objects(grid)), grid)


@examples
@given(articles)
def test_own_form(read, articles):
    assert_tells(read("a.jsonl", lines({"table": b, "text": t} for b, t in articles)), articles)


@examples
@given(articles)
def test_wikibio(read, write, articles):
    write("a.sent", "".join(f"{text}\nmore .\n" for _, text in articles))
    write("a.nb", "2\n" * len(articles))
    boxes = (
        "\t".join(f"{n}_{i}:{word}" for n, value in box for i, word in enumerate(value.split(), 1))
        for box, _ in articles
    )
    assert_tells(read("a.box", "\n".join(boxes)), articles)


@examples
@given(articles)
def test_wikibio_hub(read, articles):
    rows = []
    for box, text in articles:
        table = {"column_header": [n for n, _ in box], "content": [v for _, v in box]}
        rows.append({"input_text": {"table": table}, "target_text": f"{text}\nmore .\n"})
    assert_tells(read("a.jsonl", lines(rows)), articles)


@examples
@given(articles)
def test_totto(read, articles):
    rows = (
        {
            "table": [
                [{"value": name, "is_header": True} for name, _ in box],
                [{"value": value} for _, value in box],
            ],
            "highlighted_cells": [[1, index] for index in range(len(box))],
            "sentence_annotations": [{"final_sentence": text}],
        }
        for box, text in articles
    )
    assert_tells(read("a.jsonl", lines(rows)), articles)


@examples
@given(articles)
def test_webnlg(read, articles):
    content = as_webnlg(([("S", *field) for field in box], [text]) for box, text in articles)
    assert [(r.triples, r.references) for r in read("a.xml", content)] == [
        (tuple(("S", *field) for field in fields(box)), (nfc(text),)) for box, text in articles
    ]


@examples
@given(st.lists(infoboxes, min_size=1, max_size=3), st.data())
def test_e2e(read, boxes, data):
    rows = data.draw(st.lists(st.tuples(st.sampled_from(boxes), phrases), min_size=1))
    expected = {}
    for box, text in rows:
        expected.setdefault(fields(box), []).append(nfc(text))
    written = [(", ".join(f"{n}[{v}]" for n, v in box), text) for box, text in rows]
    records = read("a.csv", as_csv([("mr", "ref"), *written]))
    assert [(r.fields, list(r.references)) for r in records] == list(expected.items())


@given(st.text())
def test_a_normalised_name_stays_as_it_is(header):
    name = normalise_name(header)
    assert normalise_name(name) == name


GRID = [["id", "name", "text"], ["1", "É, a", "x"], ["2", "B", "y"]]
WHOLE = {
    **{name: lambda name=name: WRITERS[name](GRID) for name in WRITERS},
    "a.csv": lambda: as_csv(GRID).encode(),
    "a.csv.gz": lambda: gzip.compress(as_csv(GRID).encode(), mtime=0),
    "e2e.csv": lambda: b'mr,ref\n"name[A], area[x]",one\nname[B],two\n',
    "own.jsonl": lambda: b'{"table": [["a", "b"]], "text": ["x"]}\n{"triples": [["a", "b", "c"]]}',
    "a.box": lambda: b"name_1:a\tname_2:b\timage:<none>\nname_1:c\n",
    "a.xml": lambda: as_webnlg([([("a", "b", "c")], ["x"])]).encode(),
}
junk = st.binary(max_size=3) | st.sampled_from(AWKWARD).map(str.encode)


@pytest.mark.parametrize("name", WHOLE)
@examples
@given(st.integers(0, 99), st.integers(0, 20), junk, st.booleans())
def test_damage_gives_records_or_one_line(read, name, percent, length, insert, skip):
    whole = WHOLE[name]()
    at = len(whole) * percent // 100
    try:
        records = read(name, whole[:at] + insert + whole[at + length :], skip_invalid=skip)
    except CdecError as error:
        (message,) = str(error).splitlines()
        assert name in message
    else:
        assert all(name and value.encode() for r in records for name, value in r.fields)
