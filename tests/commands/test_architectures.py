"""Every architecture through fairseq's trainer, and the command that trains them all."""

import json
import shutil

import pytest
import torch

from cdec.store.folder import load_model
from tests.conftest import execute

QUICK = ["--batch-size", 8, "--max-update", 2, "--valid-beam", 1, "--valid-records", 2, "--cpu"]


def weights(folder):
    return load_model(folder / "checkpoint_last.pt").model.state_dict()


@pytest.mark.parametrize(
    ("arch", "kind", "flags"),
    [
        ("structure_aware_seq2seq", None, ["--encoder-embed-dim", 8]),
        ("confident_bert_to_rnn", "bert", ["--encoder-embed-dim", 8, "--encoder-layers", 1]),
        ("bert_to_bert", "bert", ["--decoder-layers", 1]),
        ("seq2seq", "bart", ["--faithful"]),
    ],
)
def test_training_and_generating(cli, small_data, checkpoints, tmp_path, arch, kind, flags):
    flags = flags + (["--pretrained", checkpoints / kind] if kind else [])
    log = execute("cdec-train", small_data, "--arch", arch, "--save-dir", tmp_path, *QUICK, *flags)
    advice = "--threshold 0.125" if arch.startswith("confident_") else "--faithful"
    assert log.stderr.splitlines()[-1].endswith(advice)
    assert "Warning" not in log.stderr
    short = ["--max-len-b", 12, "--beam", 2, "--output-format", "jsonl"]
    folder, checkpoint = (
        cli("generate", small_data, "--path", tmp_path / name, *short).out
        for name in ("model", "checkpoint_best.pt")
    )
    assert folder == checkpoint
    assert len(folder.splitlines()) == 9
    assert json.loads((tmp_path / "model" / "config.json").read_text())["arch"] == arch


@pytest.mark.slow
def test_a_pretrained_run_freezes_layers_and_resumes_without_its_source(
    small_data, checkpoints, tmp_path
):
    source = shutil.copytree(checkpoints / "t5", tmp_path / "t5")
    flags = ["--arch", "confident_seq2seq", "--pretrained", source, "--freeze-layers", 1, *QUICK]
    flags += ["--update-freq", 2, "--variational-after", 1, "--dropout", 0.1]

    def train(name, updates):
        save = ["--save-dir", tmp_path / name, "--max-update", updates]
        return execute("cdec-train", small_data, *flags, *save).stderr

    assert "kept" in train("straight", 3)
    train("resumed", 2)
    early = weights(tmp_path / "resumed")
    shutil.rmtree(source)
    again = [small_data, "--save-dir", tmp_path / "resumed", *flags[6:], "--max-update", 3]
    refused = execute("cdec-train", *again, "--faithful", "--arch", "confident_seq2seq", status=2)
    assert "has --faithful False" in refused.stderr
    execute("cdec-train", *again)  # the architecture and what is frozen are remembered
    late = weights(tmp_path / "resumed")
    torch.testing.assert_close(late, weights(tmp_path / "straight"), rtol=0, atol=0)
    moved = {name for name in late if not torch.equal(early[name], late[name])}
    assert any("encoder.block.1" in name for name in moved)
    assert not any("encoder.block.0" in name or "shared" in name for name in moved)


def test_the_recipe_trains_only_the_decoder_of_t5_and_resumes_exactly(
    cli, small_data, checkpoints, tmp_path
):
    def train(name, updates, *flags, **expected):
        flags += ("--arch", "seq2seq", "--faithful", "--pretrained", checkpoints / "t5", *QUICK)
        save = ["--save-dir", tmp_path / name, "--max-update", updates, "--disable-validation"]
        cli("train", small_data, *flags, *save, **expected)
        return weights(tmp_path / name)

    early, late = train("resumed", 2), train("resumed", 3)
    torch.testing.assert_close(late, train("straight", 3), rtol=0, atol=0)
    moved = {name for name in late if not torch.equal(early[name], late[name])}
    assert {name.split(".")[1] for name in moved} == {"decoder"}
    # A step of Adam moves a weight by about its rate, which is a share of the weight's size.
    shares = [(late[n] - early[n]).abs().max() / early[n].square().mean().sqrt() for n in moved]
    assert max(shares) < 1.5 * min(shares)
    config = load_model(tmp_path / "resumed").model.config
    assert (config.precision, config.first_beam) == ("int8", 2)
    train("resumed", 4, "--tune", "all", fails="has --tune decoder")


def test_a_resumed_run_cannot_lose_its_copy_mechanism(cli, small_data, checkpoints, tmp_path):
    flags = [small_data, "--save-dir", tmp_path, "--disable-validation", *QUICK]
    cli("train", *flags, "--arch", "bert_to_bert", "--pretrained", checkpoints / "bert")
    cli("train", *flags, "--no-copy", fails="has --no-copy False, not True")


@pytest.mark.parametrize(
    ("arch", "kind", "flags", "message"),
    [
        ("seq2seq", "bert", [], "needs an encoder-decoder"),
        ("bert_to_bert", "t5", [], "needs a BERT"),
        ("seq2seq", "absent", [], "no such folder"),
        ("seq2seq", "t5", ["--encoder-layers", 3], "has 2"),
        ("seq2seq", "t5", ["--tune", "some"], "all or decoder"),
        ("seq2seq", "t5", ["--freeze-layers", 3], "from 0 to 2"),
        ("confident_bert_to_rnn", "bert", ["--no-copy"], "--bpe sentencepiece"),
    ],
)
def test_bad_settings(cli, small_data, checkpoints, tmp_path, arch, kind, flags, message):
    arguments = ["--arch", arch, "--pretrained", checkpoints / kind, "--save-dir", tmp_path, *flags]
    cli("train", small_data, *arguments, fails=message)


def test_reproducing_makes_each_row_once(cli, small_data, tmp_path):
    quick = "--encoder-embed-dim 8 --max-update 3 --valid-beam 1 --valid-records 2"
    arguments = [small_data, "--save-dir", tmp_path, "--seeds", 1, "--train-flags", quick]
    table = cli("reproduce", *arguments, "--rows", "truncated", "threshold").out
    assert "| Pointer-Generator |" in table
    assert "| 36.62, 80.15 / 39.59 / 50.50, 16.4 |" in table
    assert (tmp_path / "tables.md").read_text("utf-8") == table
    row = json.loads((tmp_path / "tables.json").read_text())["rows"]["pointer_generator"]
    model = tmp_path / "runs" / "pointer_generator-1" / "model"
    scores = cli("generate", small_data, "--path", model, "--quiet").out
    assert f"precision {row['parent']['precision']:.2f}" in scores
    low, high = row["interval"]["precision"]
    assert low <= row["parent"]["precision"] <= high

    shutil.rmtree(tmp_path / "runs")
    assert cli("reproduce", *arguments, "--rows", "truncated", "threshold").out == table
    assert not (tmp_path / "runs").exists()
    assert cli("reproduce", *arguments, "--rows", "threshold", "--verifier", "matching").out
    assert (
        json.loads((tmp_path / "rows" / "threshold-1.json").read_text())["verifier"] == "matching"
    )
    cli("reproduce", *arguments[:-2], "--rows", "threshold", fails="was made with")


def test_the_paper_preset(cli, small_data, checkpoints, tmp_path):
    arguments = [small_data, "--save-dir", tmp_path / "out", "--preset", "paper"]
    cli("reproduce", *arguments, fails="--glove")
    (tmp_path / "glove.txt").write_text("born " + "0.5 " * 200)
    arguments += ["--glove", tmp_path / "glove.txt", "--seeds", 1]
    plan = cli("reproduce", *arguments, "--rows", "no_base_lm", "--dry-run").out.splitlines()
    assert len(set(plan)) == 4 * 3 * 4
    assert "--rho 0.5 --gamma 0.0625 --score-lambda 0.25" in "\n".join(plan)

    quick = f"--max-update 1 --disable-validation --pretrained {checkpoints / 'bert'}"
    arguments += ["--no-search", "--train-flags", f"{quick} --encoder-embed-dim 8"]
    assert "BERT-to-RNN" in cli("reproduce", *arguments, "--rows", "confident_bert_to_rnn").out
    trained = load_model(tmp_path / "out" / "runs" / "confident_bert_to_rnn-1")
    assert (trained.model.gate, type(trained.model.decoder)) == (None, torch.nn.GRU)
