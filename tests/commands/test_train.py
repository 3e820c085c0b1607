import json
import resource
import shutil
import signal
import socket
import subprocess
import time

import pytest
import torch

import cdec
from cdec.metrics import scoring
from cdec.store.folder import load_model
from tests.conftest import STORED, execute, program

RNN = ["--arch", "confident_pointer_generator"]
TINY = [*RNN, "--encoder-embed-dim", 16, "--batch-size", 8, "--valid-beam", 2, "--cpu"]


def train(data, folder, *flags, **options):
    return execute("cdec-train", data, "--save-dir", folder, *TINY, *flags, **options)


def weights(path):
    return load_model(path / "checkpoint_last.pt").model.state_dict()


def assert_identical(first, second):
    torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)


@pytest.fixture(scope="module")
def straight(small_data, tmp_path_factory):
    """Four epochs of twelve updates, with dropout and sampling on."""
    folder = tmp_path_factory.mktemp("straight")
    result = train(small_data, folder, "--max-epoch", 4)
    assert result.stdout == ""
    assert len(result.stderr.splitlines()) == 7, result.stderr  # no noise from dependencies
    return folder


def test_a_killed_run_resumes_to_the_same_weights(small_data, straight, tmp_path):
    flags = ["--max-epoch", 4, "--save-interval-updates", 5]
    command = [program("cdec-train"), small_data, "--save-dir", tmp_path, *TINY, *flags]
    last = tmp_path / "checkpoint_last.pt"
    for delay in (0, 0.3):
        before = last.exists() and last.stat().st_mtime_ns
        run = subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
        while run.poll() is None and (last.exists() and last.stat().st_mtime_ns) == before:
            time.sleep(0.005)
        time.sleep(delay)
        run.kill()
        assert run.wait() == -signal.SIGKILL
    assert "resuming" in train(small_data, tmp_path, *flags).stderr
    assert_identical(tmp_path, straight)


def test_a_run_can_be_taken_further_and_a_finished_one_stays_put(small_data, straight, tmp_path):
    for updates in (12, 48, 48):
        train(small_data, tmp_path, "--max-update", updates)
    assert_identical(tmp_path, straight)


def _reordered(lines):
    return lines[::-1]


def _with_two_texts_swapped(lines):
    first, second, *rest = map(json.loads, lines)
    first["text"], second["text"] = second["text"], first["text"]
    return list(map(json.dumps, [first, second, *rest]))


@pytest.mark.parametrize(
    ("split", "change", "message"),
    [
        ("train", _reordered, "the training set has as many records, but their values"),
        ("valid", _with_two_texts_swapped, "the validation set has as many records, but"),
        ("valid", lambda lines: lines[:-1], "the validation set has 5 records, not 6"),
    ],
)
def test_other_data_of_the_same_vocabulary_is_not_resumed_on(
    cli, small_data, straight, tmp_path, split, change, message
):
    flags = []
    for name in ("train", "valid"):
        lines = (small_data.parent / f"{name}.jsonl").read_text().splitlines()
        (tmp_path / f"{name}.jsonl").write_text(
            "\n".join(change(lines) if name == split else lines)
        )
        flags += [f"--{name}pref", tmp_path / name]
    cli("preprocess", *flags, "--destdir", tmp_path / "data", "--workers", 1)
    cli("train", tmp_path / "data", "--save-dir", straight, fails=message)


def test_a_changed_rate_and_a_short_schedule_are_logged(small_data, straight, tmp_path):
    moved = shutil.copytree(small_data, tmp_path / "moved")
    flags = ["--restore-file", straight / "checkpoint_last.pt", "--disable-validation"]
    flags += ["--lr", 0.5, "--total-num-update", 10, "--warmup-updates", 1, "--max-update", 49]
    log = train(moved, tmp_path / "on", *flags).stderr
    assert "--lr was 0.006 in the checkpoint; this run uses 0.5" in log
    assert "ends at update 10 (--total-num-update), but the run goes on to 49" in log
    assert "--batch-size was" not in log
    state = torch.load(tmp_path / "on" / "checkpoint_last.pt")["last_optimizer_state"]
    assert state["param_groups"][0]["lr"] == pytest.approx(0.5 / 20)


@pytest.mark.parametrize(
    ("flags", "warned"),
    [
        (["--total-num-update", 10], True),
        (["--total-num-update", 9000], True),
        (["--total-num-update", 10, "--max-update", 10], False),
        (["--max-update", 10], False),
        ([], False),
    ],
)
def test_a_schedule_that_does_not_end_with_the_run_names_max_update(
    cli, small_data, tmp_path, monkeypatch, flags, warned
):
    monkeypatch.setattr("fairseq.distributed.utils.call_main", lambda *_: None)
    log = cli("train", small_data, *RNN, "--save-dir", tmp_path, "--warmup-updates", 1, *flags).err
    assert ("warning: " in log and "--max-update" in log) == warned


def test_the_model_folder_is_the_best_checkpoint(straight):
    folder, best = (load_model(straight / name).model for name in ("model", "checkpoint_best.pt"))
    torch.testing.assert_close(folder.state_dict(), best.state_dict(), rtol=0, atol=0)
    saved = torch.load(straight / "checkpoint_best.pt")["cfg"]["checkpoint"]
    assert (saved["best_checkpoint_metric"], saved["maximize_best_checkpoint_metric"]) == (
        "parent_f1",
        True,
    )


@pytest.mark.slow
def test_two_processes_learn_what_one_does_and_resume(small_data, tmp_path):
    schedule = ["--total-num-update", 20, "--warmup-updates", 2]
    train(small_data, tmp_path / "one", *schedule, "--update-freq", 2, "--max-update", 9)
    for updates in (4, 9):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        launch = ["--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port]
        flags = [
            small_data,
            "--save-dir",
            tmp_path / "two",
            *TINY,
            *schedule,
            "--max-update",
            updates,
        ]
        execute("torchrun", *launch, "--no-python", program("cdec-train"), *flags)
    torch.testing.assert_close(
        weights(tmp_path / "two"), weights(tmp_path / "one"), rtol=0, atol=1e-5
    )


def test_stock_fairseq_trains_and_prints_copied_words(cli, small_data, tmp_path):
    plugins = ["--user-dir", cli("train", "--print-user-dir").out.strip(), "--task", "cdec"]
    flags = ["--criterion", "cdec_joint", "--form", "paper", *TINY]
    flags += ["--optimizer", "adam", "--lr", 0.02, "--max-epoch", 3, "--save-dir", tmp_path]
    execute("fairseq-train", small_data, *plugins, *flags)
    decoding = ["--path", tmp_path / "checkpoint_best.pt", "--beam", 4, "--max-len-b", 20, "--cpu"]
    stock = execute("fairseq-generate", small_data, *plugins, *decoding).stdout
    ours = cli("generate", small_data, *decoding).out

    def hypotheses(out):
        return sorted(line.split("\t")[::2] for line in out.splitlines() if line.startswith("H-"))

    assert hypotheses(stock) == hypotheses(ours)
    known = load_model(tmp_path / "model").codec.words.ids
    assert any(word.lower() not in known for _, text in hypotheses(stock) for word in text.split())
    assert "<unk>" not in stock.partition("\nS-")[2]


def test_fine_tuning_keeps_what_the_corpora_share(cli, straight, tmp_path):
    rows = [
        {"name": f"Rex{i}", "breed": "pug", "text": f"Rex{i} is a happy pug."} for i in range(30)
    ]
    (tmp_path / "dogs.json").write_text(json.dumps(rows))
    cli("preprocess", "--trainpref", tmp_path / "dogs.json", "--destdir", tmp_path / "data")
    flags = ["--finetune-from-model", straight / "model", "--lr", 1e-9, "--max-update", 1]
    execute("cdec-train", tmp_path / "data", "--save-dir", tmp_path / "new", *flags)
    old, new = load_model(straight / "model"), load_model(tmp_path / "new")

    def shared(trained):
        model, codec = trained.model, trained.codec
        word, field = codec.words.ids["is"], codec.fields.ids["name"]
        return model.embedding.weight[word], model.encoder.fields.weight[field], model.keys.weight

    torch.testing.assert_close(shared(new), shared(old))
    assert "happy" in new.codec.words.ids.keys() - old.codec.words.ids.keys()
    train(tmp_path / "data", straight, status=2)  # it may not resume on other data


def test_the_baseline_keeps_the_length_penalty_that_validation_prefers(cli, small_data, tmp_path):
    train(small_data, tmp_path, "--arch", "pointer_generator", "--max-epoch", 3, "--lr", 0.02)

    def bleu(model, *flags):
        decoding = ["--gen-subset", "valid", "--beam", 2, "--quiet", *flags]
        return float(
            cli("generate", small_data, "--path", tmp_path / model, *decoding).out.split()[5]
        )

    tried = [bleu("model", "--lenpen", lenpen) for lenpen in (0, 0.5, 1, 1.5, 2)]
    assert bleu("model") == bleu("checkpoint_best.pt") == max(tried) > tried[2]


def test_a_confident_model_buys_precision_with_little_f1(monkeypatch):
    from cdec.plugins import ConfidentGenerator, validation

    scores = {(1, 1): (77, 45), (1, 8): (76, 46), (0.5, 8): (79, 44.6), (0, 8): (90, 44.4)}

    def statistics(generator, records):
        precision, f1 = scores[trained.model.config.lenpen, trained.model.config.min_len]
        return {scoring.PRECISION: precision * len(records), scoring.F1: f1 * len(records)}

    monkeypatch.setattr(validation, "statistics", statistics)
    trained = load_model(STORED / "model")
    validation.tune_length(ConfidentGenerator, trained, [None] * 3, beam=8, mean_length=20)
    assert (trained.model.config.lenpen, trained.model.config.min_len) == (0.5, 8)


def test_vectors_ablations_and_bf16(small_data, tmp_path):
    (tmp_path / "glove.txt").write_text("zzz 1 1 1 1\nborn 0.5 -0.25 0 2\n")
    flags = ["--encoder-embed-path", tmp_path / "glove.txt", "--lr", 1e-9, "--max-update", 2]
    flags += [*RNN, "--form", "paper"]
    flags += ["--no-base-lm", "--no-calibration", "--no-variational", "--linearise", "--bf16"]
    log = execute("cdec-train", small_data, "--save-dir", tmp_path, *flags).stderr
    trained = load_model(tmp_path / "model")
    vector = trained.model.embedding.weight[trained.codec.words.ids["born"]]
    assert vector.tolist() == pytest.approx([0.5, -0.25, 0, 2], abs=1e-6)
    assert (trained.model.base_lm, trained.model.kappa, "kept" in log) == (None, None, False)
    assert cdec.load(tmp_path).generate([{"name": "Bo"}])[0].tokens[0].base_probability is None


def test_a_resumed_run_remembers_its_ablations(cli, small_data, tmp_path):
    flags = [small_data, "--save-dir", tmp_path, "--disable-validation"]
    cli("train", *flags, *TINY, "--form", "paper", "--no-base-lm", "--max-update", 1)
    assert "resuming" in cli("train", *flags, "--cpu", "--batch-size", 8, "--max-update", 2).err
    assert load_model(tmp_path).model.base_lm is None
    cli("train", *flags, "--no-calibration", fails="has --no-calibration False, not True")


def test_a_full_disk_or_a_nan_leaves_the_last_checkpoint(small_data, tmp_path):
    train(small_data, tmp_path, "--max-update", 2)
    good = (tmp_path / "checkpoint_last.pt").read_bytes()

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(good) // 2,) * 2)

    full = train(small_data, tmp_path, "--max-update", 4, status=2, preexec_fn=fill_disk)
    assert "cannot be written" in full.stderr.splitlines()[-1]
    wild = ["--max-update", 11, "--lr", 1e38, "--warmup-updates", 0]
    assert "not finite" in train(small_data, tmp_path, *wild, status=2).stderr.splitlines()[-1]
    assert (tmp_path / "checkpoint_last.pt").read_bytes() == good
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "checkpoint_best.pt",
        "checkpoint_last.pt",
        "model",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--arch", "pointer_generator"], "has --arch confident_pointer_generator"),
        (["--no-such-flag"], "unrecognized arguments"),
        (["--fp16", "--cpu"], "needs a GPU"),
        (["--total-num-update", "many"], "must be a number"),
        (["--skip-below", 0], "--skip-below must be above 0"),
        (["--gamma", 0.1], "--gamma has no effect with --form sentences"),
        (["--best-checkpoint-metric", "joy"], "joy"),
    ],
)
def test_mistakes(cli, small_data, straight, flags, message):
    cli("train", small_data, "--save-dir", straight, *flags, fails=message)


def test_a_mistake_in_a_flag_of_the_papers_form(cli, small_data, tmp_path):
    flags = [*RNN, "--form", "paper", "--save-dir", tmp_path, "--gamma", 0]
    cli("train", small_data, *flags, fails="--gamma must be above 0")


def test_help_lists_our_flags_and_help_all_adds_fairseqs(cli):
    short, whole = cli("train", "--help").out, cli("train", "--help-all").out
    assert all(text in short and text in whole for text in ("pointer_generator", "--rho"))
    assert "--pretrained" in short
    assert set(short.split()) <= set(whole.split())
    assert "--update-freq" in whole
    assert "--update-freq" not in short
