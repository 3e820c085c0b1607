import csv
import json
from pathlib import Path

import numpy as np
import pytest

from cdec.corpus import binarising
from cdec.corpus.folder import Corpus
from cdec.records import read_records


@pytest.fixture
def shop(tmp_path):
    """100 products, each on two rows, and a row with no text."""
    rows = [
        [f"A{i}-{n}", f"Lamp {i}", f"Lamp {i} is nice{'!' * n}"] for n in (1, 2) for i in range(100)
    ]
    with (tmp_path / "shop.csv").open("w", newline="") as out:
        csv.writer(out).writerows([["sku", "Name", "Blurb"], *rows, ["B", "Rug", ""]])
    return ["--trainpref", tmp_path / "shop.csv", "--text-field", "blurb", "--id-field", "sku"]


def content(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def test_one_file_is_split_by_record(cli, shop, tmp_path):
    out = cli("preprocess", *shop, "--destdir", tmp_path / "a").out
    corpus = Corpus(tmp_path / "a")
    names = {split: [r.fields for r in corpus.split(split)] for split in corpus.counts}
    assert [len(fields) for fields in names.values()] == [181, 10, 10]
    assert sum(len(set(fields)) for fields in names.values()) == 101
    assert corpus.codec.fields.symbols == ["name"]
    assert (corpus.counts["train"]["pairs"], corpus.counts["train"]["without_text"]) == (180, 1)
    assert "50.0%" in out  # "is" and "nice"

    cli("preprocess", *shop, "--destdir", tmp_path / "b")
    cli("preprocess", *shop, "--destdir", tmp_path / "c", "--seed", 2)
    assert content(tmp_path / "a") == content(tmp_path / "b") != content(tmp_path / "c")


def test_records_are_kept_verbatim_even_when_cut(cli, shop, tmp_path):
    limits = "--max-source-positions", 1, "--max-target-positions", 2
    cli("preprocess", *shop, "--validpref", shop[1], "--destdir", tmp_path / "a", *limits)
    corpus = Corpus(tmp_path / "a")
    split, originals = corpus.split("train"), list(read_records(shop[1], corpus.reader))
    assert list(split) == originals
    assert split.record(7) == originals[7]
    assert (corpus.counts["train"]["cut_records"], corpus.counts["train"]["cut_texts"]) == (
        200,
        200,
    )
    assert isinstance(split.source(0).base.base, np.memmap)


def test_a_split_can_be_given_to_the_other_commands(cli, shop, tmp_path):
    cli("preprocess", *shop, "--destdir", tmp_path / "a")
    stored, read = Corpus(tmp_path / "a").split("test"), read_records(tmp_path / "a" / "test")
    assert [(r.id, r.fields, r.references) for r in read] == [
        (r.id, r.fields, r.references) for r in stored
    ]


def test_workers_change_nothing(cli, shop, tmp_path, monkeypatch):
    flags = [*shop, "--bpe", "sentencepiece"]
    cli("preprocess", *flags, "--destdir", tmp_path / "a", "--workers", 1)
    monkeypatch.setattr(binarising, "_CHUNK_BYTES", 500)
    cli("preprocess", *flags, "--destdir", tmp_path / "b", "--workers", 2)
    assert content(tmp_path / "a") == content(tmp_path / "b")


def test_a_damaged_subword_model_is_named(cli, shop, tmp_path):
    cli("preprocess", *shop, "--bpe", "sentencepiece", "--destdir", tmp_path / "a")
    (tmp_path / "a" / "sentencepiece.model").write_bytes(b"")
    cli("train", tmp_path / "a", fails="sentencepiece.model: is damaged")


def test_a_test_set_needs_no_text(cli, shop, tmp_path):
    (tmp_path / "new.csv").write_text("sku,name\nC1,Sofa\n")
    cli("preprocess", *shop, "--testpref", tmp_path / "new.csv", "--destdir", tmp_path / "a")
    assert [r.id for r in Corpus(tmp_path / "a").split("test")] == ["C1"]


def test_nothing_is_overwritten_unasked(cli, shop, tmp_path):
    flags = [*shop, "--destdir", tmp_path / "a"]
    cli("preprocess", *flags)
    cli("preprocess", *flags, fails="--overwrite")
    cli("preprocess", *flags, "--overwrite")
    (tmp_path / "a" / "notes.txt").write_text("mine")
    cli("preprocess", *flags, "--overwrite", fails="other files")
    assert (tmp_path / "a" / "notes.txt").exists()


def test_a_malformed_row_stops_the_run_or_is_counted(cli, tmp_path):
    lines = [json.dumps({"name": f"n{i}", "text": f"It is n{i}."}) for i in range(9)]
    (tmp_path / "in.jsonl").write_text("\n".join([*lines[:4], "{oops", *lines[4:]]))
    flags = "--trainpref", tmp_path / "in.jsonl", "--destdir", tmp_path / "out"
    cli("preprocess", *flags, fails="in.jsonl, line 5")
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]
    cli("preprocess", *flags, "--skip-invalid")
    assert Corpus(tmp_path / "out").counts["train"]["skipped"] == 1


def test_mistakes(cli, shop, tmp_path):
    destination = "--destdir", tmp_path / "a"
    cli("preprocess", "--trainpref", tmp_path / "absent", *destination, fails="absent")
    cli("preprocess", *shop[:2], "--text-field", "story", *destination, fails="story")
    (tmp_path / "one.csv").write_text("name,text\nBo,It is Bo.\n")
    cli("preprocess", "--trainpref", tmp_path / "one.csv", *destination, fails="too few to split")


@pytest.mark.parametrize("held_out", [False, True])
def test_nothing_of_an_ignored_column_is_stored(cli, tmp_path, held_out):
    rows = [
        {
            "Name": f"Lamp {i}",
            "Buyer": f"hush{i}@example.org",
            "Maker": {"town": "Ely", "margin": "hush"},
            "Specs": [{"name": "Shade", "value": "silk"}, {"name": "Cost", "value": "hush"}],
            "Option1 Name": "Rebate",
            "Option1 Value": "hush",
            "Note": "",
            "Text": f"Lamp {i} is from Ely.",
        }
        for i in range(6)
    ]
    path = tmp_path / "rows.json"
    path.write_text(json.dumps(rows))
    flags = ["--validpref", path, "--testpref", path] * held_out + ["--group-by", "buyer"]
    flags += ["--ignore-fields", "buyer", "maker_margin", "cost", "rebate"]
    cli("preprocess", "--trainpref", path, *flags, "--destdir", tmp_path / "a")
    assert [name for name, data in content(tmp_path / "a").items() if b"hush" in data] == []
    record = next(iter(Corpus(tmp_path / "a").split("test")))
    assert [heading for heading, _ in record.columns] == [
        "Name",
        "Note",
        "Text",
        "maker_town",
        "shade",
    ]
