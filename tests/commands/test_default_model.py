"""Choosing the default architecture, and its plugins. One test downloads Flan-T5-small."""

import json
import os
import re

import pytest

from cdec.store.folder import load_model
from tests.confident.ferries import WRITTEN, rows
from tests.conftest import execute

RNN = ["--arch", "confident_pointer_generator"]
QUICK = ["--max-update", 3, "--valid-records", 2, "--cpu"]
SHORT = ["--max-len-b", 48, "--beam", 2, "--cpu"]
PLUGINS = """
from dataclasses import replace

import cdec
from cdec.plugins import ConfidentGenerator, register_generator


@cdec.register_confidence("geometric")
def geometric(attention, model, base):
    return (attention * model).sqrt()


@register_generator("shouting")
class Shouting(ConfidentGenerator):
    def write(self, requests):
        found = super().write(requests)
        return [[replace(text, text="HEY") for text in texts] for texts in found]
"""


@pytest.fixture
def binarise(cli, tmp_path):
    def run(corpus, *flags):
        (tmp_path / "rows.json").write_text(json.dumps(corpus))
        flags += ("--destdir", tmp_path / "data", "--workers", 1)
        cli("preprocess", "--trainpref", tmp_path / "rows.json", *flags)
        return tmp_path / "data"

    return run


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    (folder / "__init__.py").write_text(PLUGINS)
    return ["--user-dir", folder]


def lines(out, kind):
    return sorted(re.findall(rf"(?m)^{kind}-(\d+)\t(?:[^\t\n]+\t)?(.*)$", out))


def test_stock_fairseq_prints_the_same_texts_and_builds_the_same_network(
    cli, binarise, checkpoints, tmp_path
):
    data, t5 = binarise(rows(160)), ["--pretrained", checkpoints / "t5"]
    log = execute("cdec-train", data, "--save-dir", tmp_path / "ours", *t5, *QUICK).stderr
    assert "training confident_seq2seq" in log
    assert f"as of {WRITTEN}" in log
    assert log.splitlines()[-1].endswith("--threshold 0.125")

    plugins = ["--user-dir", cli("train", "--print-user-dir").out.strip(), "--task", "cdec"]
    flags = ["--path", tmp_path / "ours" / "checkpoint_best.pt", "--threshold", 0.125, "--cpu"]
    stock = execute("fairseq-generate", data, *plugins, *flags).stdout
    ours = lines(cli("generate", data, *flags).out, "H")
    assert lines(stock, "H") == ours
    assert ours
    assert all(text for _, text in ours)

    flags = ["--arch", "confident_seq2seq", "--criterion", "cdec_variational", *t5, *QUICK]
    flags += ["--optimizer", "adam", "--batch-size", 8, "--save-dir", tmp_path / "stock"]
    execute("fairseq-train", data, *plugins, *flags, "--disable-validation")
    first, second = (load_model(tmp_path / name / "model") for name in ("ours", "stock"))
    assert (first.model.config, first.tenses) == (second.model.config, second.tenses)


@pytest.mark.parametrize(
    "flags",
    [
        pytest.param([], id="default", marks=pytest.mark.slow),
        pytest.param([*RNN, "--form", "paper", "--encoder-embed-dim", 8], id="paper"),
    ],
)
def test_a_users_formula_changes_training_and_the_confidences(
    cli, small_data, mine, tmp_path, flags
):
    def run(name, *formula):
        saving = ["--save-dir", tmp_path / name, "--disable-validation", "--batch-size", 2]
        saving.append("--no-save-optimizer-state")
        execute("cdec-train", small_data, *mine, *flags, *formula, *saving, *QUICK)
        path = ["--path", tmp_path / name / "model", "--gen-subset", "valid"]
        out = cli("generate", small_data, *path, *mine, *SHORT).out
        return load_model(tmp_path / name / "model").model.kappa.item(), lines(out, "C")

    (kappa, confidences), (own_kappa, own) = run("paper"), run("own", "--confidence", "geometric")
    assert kappa != own_kappa
    assert len(confidences) == len(own) == 6
    assert confidences != own
    forgotten = execute("cdec-generate", small_data, "--path", tmp_path / "own" / "model", status=2)
    assert "give the --user-dir" in forgotten.stderr


def test_generating_and_validation_go_through_the_registered_generator(small_data, mine, tmp_path):
    own = [*mine, "--generator", "shouting"]
    flags = [*RNN, "--encoder-embed-dim", 8, "--save-dir", tmp_path, "--log-format", "json", *QUICK]
    assert '"valid_length": "1"' in execute("cdec-train", small_data, *flags, *own).stderr
    out = execute("cdec-generate", small_data, "--path", tmp_path / "model", *own).stdout
    assert {text for _, text in lines(out, "D")} == {"HEY"}


@pytest.mark.parametrize(("flags", "cause"), [(["--lang", "de"], "has --lang de"), ([], "another")])
def test_a_corpus_in_another_language_gets_the_rnn(binarise, tmp_path, flags, cause):
    text = "{name} ist ein Schiff, das von der Stadt {port} aus auf dem Meer fährt."
    data = binarise([row | {"text": text.format_map(row["table"])} for row in rows(40)], *flags)
    log = execute("cdec-train", data, "--save-dir", tmp_path, *QUICK, "--disable-validation").stderr
    assert cause in log
    assert load_model(tmp_path / "model").model.config.arch == RNN[1]


def test_weights_that_cannot_be_had_stop_the_run(small_data, tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    log = execute("cdec-train", small_data, "--save-dir", tmp_path, env=offline, status=2).stderr
    assert " ".join(RNN) in log.splitlines()[-1]
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--form", "paper"], "--form is no flag of confident_seq2seq"),
        (["--encoder-embed-dim", 8], "give --arch confident_pointer_generator"),
        (["--num-samples", 2], "--num-samples has no effect with --arch confident_seq2seq"),
        (["--confidence", "luck"], "no confidence formula 'luck'"),
    ],
)
def test_a_flag_never_chooses_another_network(
    cli, small_data, checkpoints, tmp_path, flags, message
):
    t5 = ["--pretrained", checkpoints / "t5", "--save-dir", tmp_path]
    cli("train", small_data, *t5, *flags, fails=message)
