import csv
import io
import json
import shutil

import pytest

import cdec
from cdec.experiments.synthetic import unsupported_claims, write_biographies
from tests.conftest import STORED, execute


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faithful")
    write_biographies(folder / "train.jsonl", 400, 1)
    execute("cdec-preprocess", "--trainpref", folder / "train.jsonl", "--destdir", folder / "data")
    flags = ["--arch", "pointer_generator", "--encoder-embed-dim", 32, "--lr", 0.015]
    flags += ["--max-update", 200, "--total-num-update", 200, "--disable-validation"]
    run = execute("cdec-train", folder / "data", "--faithful", "--save-dir", folder, *flags)
    assert run.stderr.count("checking the training texts") == 1  # it is the slow part
    shutil.rmtree(folder / "data")  # what was learned must be in the model folder
    return folder


def test_planted_claims_are_gone_and_the_facts_remain(cli, folder):
    rows = write_biographies(folder / "new.jsonl", 40, 9)
    arguments = ["--path", folder / "model", "--input", folder / "new.jsonl", "--faithful"]
    run = cli("generate", *arguments, "--output-format", "jsonl")
    lines = list(map(json.loads, run.out.splitlines()))
    assert "40 of 40 texts are checked" in run.err
    for row, line in zip(rows, lines, strict=True):
        assert not unsupported_claims(row["table"], (t["token"] for t in line["tokens"]))
        assert all(row["table"][name] in line["text"] for name in ("name", "birth_date"))
        assert all(token["evidence"] for token in line["tokens"] if token["source"])
    results = cdec.load(folder / "model").generate(rows, faithful=True, batch_size=3)
    assert [(r.text, r.status) for r in results] == [(x["text"], x["status"]) for x in lines]


def test_the_threshold_is_met_without_deleting(folder):
    rows = write_biographies(folder / "new.jsonl", 20, 9)
    model = cdec.load(folder / "model")
    lowest = [min(t.confidence for t in r.tokens) for r in model.generate(rows, faithful=True)]
    threshold = sorted(lowest)[10]
    for result in model.generate(rows, faithful=True, threshold=threshold):
        assert result.text.endswith(".")
        assert all(t.confidence >= threshold and not t.deleted for t in result.tokens)


def test_every_form_of_output_carries_the_status(cli, folder, tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text('{"name": "Ada Quill", "birth_date": "3 July 1966"}\n{"name": "Bo"}\n{}\n')

    def run(form):
        flags = ["--input", path, "--faithful", "--output-format", form]
        return cli("generate", "--path", folder / "model", *flags)

    rows = list(csv.DictReader(io.StringIO(run("csv").out)))
    assert [row["status"] for row in rows] == ["checked", "needs_review", "needs_review"]
    assert rows[0]["text"] == "Ada Quill was born on 3 July 1966."
    assert rows[2]["reason"] == "the record is empty"
    assert "line 2 (id 1) needs review: " in run("text").err
    assert "V-2\tneeds_review\tthe record is empty" in run("fairseq").out
    assert '["Reason","the record is empty"]' in run("html").out


def test_a_model_of_the_first_format_works_with_a_warning(cli):
    run = cli("generate", STORED / "data", "--path", STORED / "model", "--faithful")
    assert "stores no statistics" in run.err
    assert run.out.count("\nV-") == 8
    assert "Doraric Jorostead (born 24 February 1999) is a Yarvish novelist" in run.out


def test_damaged_evidence_is_an_error(cli, folder, tmp_path):
    model = shutil.copytree(folder / "model", tmp_path / "model")
    (model / "evidence.json").write_text("{}")
    cli("generate", "--path", model, "--input", "-", fails="evidence.json: is damaged")
