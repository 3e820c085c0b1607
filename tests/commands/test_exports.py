"""A shop's export, from its rows to texts in paragraphs. Never regenerate the stored files."""

import csv
import json

import pytest

import cdec
from cdec.corpus.folder import Corpus
from tests.conftest import STORED

FIFTH = STORED.with_name("v5")  # its model was trained with `--group-by Handle` on such a file
EXPORT = FIFTH / "export.csv"
FLAGS = "--path", FIFTH / "model", "--input", EXPORT
TEXTS = [
    "The Brabrafen is a mug.\n\nIt comes in white or red.\nIt costs 262.",
    "The Kakami is a mug.\n\nIt comes in blue or red.\nIt costs 562.",
    "The Bramibra is a mug.\n\nIt comes in blue or red.\nIt costs 394.",
    "The Vodelosk is a mug.\n\nIt comes in white.\nIt costs 29.",
]


def test_a_model_remembers_its_key_and_writes_paragraphs(cli):
    out = cli("generate", *FLAGS, "--output-format", "jsonl").out
    lines = list(map(json.loads, out.splitlines()))
    assert [(line["id"], line["text"]) for line in lines] == [
        (f"p-{n}", text) for n, text in enumerate(TEXTS)
    ]
    sources = {t["token"]: t["source"]["field"] for t in lines[0]["tokens"] if t["source"]}
    assert (sources["white"], sources["red"]) == ("colour", "colour")


def test_plain_text_stays_on_one_line_a_record(cli):
    assert cli("generate", *FLAGS).out.splitlines() == [" ".join(text.split()) for text in TEXTS]


def test_python_joins_objects_on_request():
    with EXPORT.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    model = cdec.load(FIFTH / "model")
    assert [result.text for result in model.generate(rows, group_by="Handle")] == TEXTS
    assert len(model.generate(rows)) == len(rows)


@pytest.mark.parametrize("stored", [False, True])
def test_binarised_data_has_joined_rows_and_no_tags(cli, tmp_path, stored):
    folder = FIFTH / "data" if stored else tmp_path / "data"
    if not stored:
        flags = "--group-by", "Handle", "--id-field", "Handle"
        cli("preprocess", "--trainpref", EXPORT, *flags, "--destdir", folder)
    corpus = Corpus(folder)
    assert sum(counts["records"] for counts in corpus.counts.values()) == 4
    assert sorted(corpus.codec.fields.symbols) == ["colour", "price", "title", "type"]
    split = corpus.split("train")
    source = corpus.codec.encode_record(split.record(0))
    words = corpus.codec.decode(split.target(0)[:-1].tolist(), source)
    assert " ".join(words[2:10]) == "is a mug . ⁋ it comes in"
