"""What a released cdec stored must keep opening, whole. Never regenerate these files."""

import json
import shutil
from dataclasses import fields
from pathlib import Path

import pytest
import torch

import cdec
from benchmarks.forced import force
from cdec.corpus.folder import Corpus
from cdec.models import confidence
from cdec.models.config import ModelConfig
from cdec.records import Record
from cdec.store.folder import load_model
from cdec.store.migrations import VERSION, upgrade_header
from cdec.text.document import Document
from cdec.text.paragraphs import running_text
from cdec.verify.matching.steps import match
from cdec.verify.statistics.corpus import load_statistics
from cdec.writers.briefing import load_tenses
from tests.conftest import STORED, execute

EXPECTED = [
    json.loads(line) for line in (STORED / "expected.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("model", ["model", "checkpoint.pt"])
def test_the_output_is_unchanged(cli, model):
    out = cli("generate", STORED / "data", "--path", STORED / model, "--output-format", "jsonl").out
    for line, expected in zip(map(json.loads, out.splitlines()), EXPECTED, strict=True):
        assert (line["id"], line["text"]) == (expected["id"], expected["text"])
        for token, wanted in zip(line["tokens"], expected["tokens"], strict=True):
            if token["source"]:  # later releases add keys
                token["source"] = {key: token["source"][key] for key in ("field", "index")}
            for name, value in wanted.items():
                assert token[name] == (
                    pytest.approx(value, abs=1e-4) if isinstance(value, float) else value
                )


FOLDERS = sorted(path.parent for path in STORED.parent.glob("v[0-9]*/*/config.json"))


def sample_name(path):
    return path.relative_to(STORED.parent).as_posix()


@pytest.mark.parametrize(
    "path", [*FOLDERS, *sorted(STORED.parent.glob("v[0-9]*/*.pt"))], ids=sample_name
)
def test_every_stored_model_writes(path):
    table = dict(next(iter(Corpus(STORED / "data").split("test"))).fields)
    (result,) = cdec.load(path, precision="fp32").generate([table], beam=2, max_len=10)
    assert result.text


def test_the_migrations_leave_nothing_to_a_default():
    versions = set()
    for folder in FOLDERS:
        header = json.loads((folder / "config.json").read_text("utf-8"))
        versions.add(header["format_version"])
        upgrade_header(header, folder)
        assert header["model"].keys() == {field.name for field in fields(ModelConfig)}
    assert versions == set(range(1, VERSION + 1))


@pytest.mark.parametrize("name", ["evidence.json", "tokenizer.json"])
def test_a_folder_from_before_the_checksums_is_still_checked(tmp_path, name):
    folder = shutil.copytree(STORED.with_name("v2") / "confident_seq2seq", tmp_path / "model")
    (folder / name).write_text("{}")
    with pytest.raises(cdec.CdecError, match=f"{name}: is damaged"):
        load_model(folder)
    (folder / name).unlink()
    with pytest.raises(cdec.CdecError, match=f"{name}: is missing"):
        load_model(folder)


@pytest.mark.parametrize("name", ["v1/data", "v5/data", "data-v3"])
def test_the_stored_ids_still_mean_what_the_codec_makes(name):
    corpus = Corpus(STORED.parent / name)
    codec, split = corpus.codec, corpus.split("train")
    assert len(split.owners) == corpus.counts["train"]["pairs"] > 0
    for pair, number in enumerate(split.owners):
        source = codec.encode_record(split.record(number))
        words = codec.text_words(running_text(source.record.references[0]), codec.present(source))
        assert split.source(number).tolist() == source.ids.tolist()
        assert split.target(pair).tolist() == codec.encode_text(codec.units(words), source).tolist()


def test_training_resumes_from_the_checkpoint(tmp_path):
    updates = torch.load(STORED / "checkpoint.pt")["optimizer_history"][-1]["num_updates"]
    flags = ["--restore-file", STORED / "checkpoint.pt", "--max-update", updates + 1]
    assert (
        f"update {updates + 1} "
        in execute("cdec-train", STORED / "data", "--save-dir", tmp_path, *flags).stderr
    )
    before, after = (load_model(path).model.keys.weight for path in (STORED / "model", tmp_path))
    assert 0 < (before - after).abs().max() < 0.05


def test_the_public_names():
    assert {"CdecError", "Generation", "Generator", "Source", "Token", "load"} <= {*cdec.__all__}
    assert isinstance(cdec.load(STORED / "model"), cdec.Generator)


SECOND = STORED.with_name("v2")


@pytest.mark.parametrize(
    "name",
    [*json.loads((SECOND / "expected.json").read_text()), "confident_seq2seq.pt"],
)
def test_models_of_the_second_format_give_the_same_confidences(name):
    expected = json.loads((SECOND / "expected.json").read_text())[name.removesuffix(".pt")]
    model, record = cdec.load(SECOND / name), next(iter(Corpus(STORED / "data").split("test")))
    (tokens,) = force(model._loaded.trained, [record], record.references[:1])
    assert [token.confidence for token in tokens] == pytest.approx(expected, rel=1e-3, abs=0)
    assert load_statistics(model._loaded.trained.statistics).slots.rate("birth_date") > 0.9


def test_stock_fairseq_builds_a_stored_model_as_it_was(cli):
    def texts(out):
        return sorted(line.split("\t")[::2] for line in out.splitlines() if line.startswith("H-"))

    plugins = ["--user-dir", cli("train", "--print-user-dir").out.strip(), "--task", "cdec"]
    # Its flags would now build the sentence form.
    flags = [STORED / "data", "--path", SECOND / "confident_seq2seq.pt", "--max-len-b", 8, "--cpu"]
    ours = texts(cli("generate", *flags).out)
    assert texts(execute("fairseq-generate", *flags, *plugins).stdout) == ours != []


THIRD = STORED.with_name("v3")


@pytest.mark.parametrize("name", ["sentences", "sentences.pt", "bert_to_bert"])
def test_models_of_the_third_format_write_the_same(name, monkeypatch):
    # The stored confidences have the model's probability in Eq. S3, where Eq. 5 now stands.
    monkeypatch.setitem(confidence._FORMULAS, "paper", lambda attention, model, base: model)
    expected = json.loads((THIRD / "expected.json").read_text())[name.removesuffix(".pt")]
    model, records = cdec.load(THIRD / name), list(Corpus(STORED / "data").split("test"))
    (tokens,) = force(model._loaded.trained, records[:1], records[0].references[:1])
    assert [t.confidence for t in tokens] == pytest.approx(expected["confidences"], rel=1e-3, abs=0)
    tables = [dict(record.fields) for record in records]
    for threshold, texts in expected["texts"].items():
        assert [r.text for r in model.generate(tables, threshold=float(threshold))] == texts


def test_training_resumes_from_a_checkpoint_of_the_third_format(tmp_path):
    flags = ["--restore-file", THIRD / "sentences.pt", "--max-update", 401]
    execute("cdec-train", STORED / "data", *flags, "--save-dir", tmp_path, "--disable-validation")
    before, after = (load_model(path).model.keys.weight for path in (THIRD / "sentences", tmp_path))
    assert 0 < (before - after).abs().max() < 0.05


def test_training_resumes_from_a_checkpoint_of_the_second_format(tmp_path):
    flags = ["--restore-file", SECOND / "confident_seq2seq.pt", "--max-update", 9]
    flags += ["--save-dir", tmp_path, "--disable-validation"]
    assert "resuming confident_seq2seq" in execute("cdec-train", STORED / "data", *flags).stderr
    before, after = (
        load_model(path).model.kappa for path in (SECOND / "confident_seq2seq", tmp_path)
    )
    assert 0 < (before - after).abs() < 0.05


def test_a_model_of_the_fourth_format_keeps_its_defaults_and_its_confidences():
    path = STORED.with_name("v4") / "confident_seq2seq"
    config = load_model(path).model.config
    assert (config.precision, config.first_beam) == ("int8", 2)
    # It has the weights of the second format's sample.
    expected = json.loads((SECOND / "expected.json").read_text())["confident_seq2seq"]
    record = next(iter(Corpus(STORED / "data").split("test")))
    (tokens,) = force(
        cdec.load(path, precision="fp32")._loaded.trained, [record], record.references[:1]
    )
    assert [token.confidence for token in tokens] == pytest.approx(expected, rel=1e-3, abs=0)


SIXTH = STORED.with_name("v6")


@pytest.mark.parametrize("name", ["model", "checkpoint.pt"])
def test_a_model_of_the_sixth_format_keeps_its_tenses_and_its_confidences(name):
    model = cdec.load(SIXTH / name, precision="fp32")
    tenses = load_tenses(model._loaded.trained.tenses)
    for expected in json.loads((SIXTH / "expected.json").read_text("utf-8")):
        record = Record(0, tuple(expected["table"].items()))
        assert tenses.truth(record) == pytest.approx(expected["tenses"])
        (tokens,) = force(model._loaded.trained, [record], [expected["text"]])
        found = [token.confidence for token in tokens]
        assert found == pytest.approx(expected["confidences"], rel=1e-3, abs=0)


def stored_verifiers_labels():
    from cdec.verify.learned import folder
    from cdec.verify.learned.verifier import LearnedVerifier

    record = Record(0, (("name", "Orb"), ("colour", "red")))
    text = match(record, Document.from_text("Orb is glossy. Its colour is red, like 3 Suns."))
    (words,) = LearnedVerifier(folder.load_model(Path("verifier"))).predict([text])
    return [word.labels.tolist() for word in words]


@pytest.mark.parametrize(("version", "limit"), [(1, 0.47), (2, 0.6), (3, 0.55)])
def test_a_stored_verifier_predicts_the_same_and_keeps_its_limit(monkeypatch, version, limit):
    from cdec.verify.learned import folder

    monkeypatch.chdir(STORED.with_name(f"verifier-v{version}"))
    assert folder.load_model(Path("verifier")).calibration.limit == limit
    expected = json.loads(Path("expected.json").read_text())
    never_guessed = [0] * (version < 3)
    assert stored_verifiers_labels() == [
        pytest.approx(row + never_guessed, abs=1e-3) for row in expected
    ]


def test_a_wording_file_of_one_sentence_a_field_states_them_all(cli):
    folder = STORED.with_name("wording-v1")
    result = cli("generate", "--input", folder / "lamps.csv", "--wording", folder / "lamps.toml")
    assert result.out.splitlines()[0] == (
        "Orb is dimmable and was released on May 4, 2019. It has a weight of 2.5 kg and a price of"
        " £40. Its colour is red, and its finishes are oak and brass."
    )
