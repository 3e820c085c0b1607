"""A command that is killed at any point, and resumed, writes what it would have written."""

import importlib
import multiprocessing
import os
import random
import signal
import sys
from pathlib import Path

import pytest
import torch

from cdec.experiments.synthetic import write_biographies
from cdec.pipeline import auditing
from tests.conftest import STORED, names_in

# Most lines are the model's or the verifier's, and one is as good a place to die as the next.
# Counting only these sends many kills into the middle of writing, renaming and locking.
PLUMBING = ("journal.py", "files.py", "resuming.py", "outputs.py", "report/audit.py")
SETTING_UP = ("require", "_require_settings")  # hundreds of lines that touch no file
MODEL = "--path", STORED / "model", "--cpu", "--beam", 1, "--buffer-size", 3
FORK = multiprocessing.get_context("fork")  # so that nothing is imported again


def run_until(step, steps, command, *arguments):
    """Run a command, counting its lines in `steps`. At `step`, the process kills itself."""

    def on_call(frame, *_):
        code = frame.f_code
        if code.co_filename.endswith(PLUMBING) and code.co_name not in SETTING_UP:
            return on_line
        return None

    def on_line(*_):
        steps.value += 1
        if steps.value == step:
            os.kill(os.getpid(), signal.SIGKILL)
        return on_line

    torch.set_num_threads(1)  # the parent's threads are gone
    main = importlib.import_module(f"cdec_cli.{command}").main
    sys.settrace(on_call)
    sys.exit(main(list(map(str, arguments))))


@pytest.mark.parametrize(
    ("command", "flags", "form"),
    [
        ("generate", MODEL, "jsonl"),
        ("generate", MODEL, "xlsx"),
        ("audit", ["--verifier", "matching"], "text"),
    ],
)
def test_after_kills_at_random_points_the_file_is_the_same(
    cli, tmp_path, monkeypatch, command, flags, form
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(auditing, "_WINDOW", 3)
    write_biographies(Path("in.jsonl"), 12, seed=1)
    line = command, *flags, "--output-format", form, "--input", "in.jsonl"
    cli(*line, "--output", "whole")
    whole, output, journal = Path("whole").read_bytes(), Path("out"), Path("out.cdec-journal")

    def run(step):
        steps = FORK.RawValue("l", 0)
        arguments = step, steps, *line, "--output", output, "--resume"
        process = FORK.Process(target=run_until, args=arguments)
        process.start()
        process.join()
        assert process.exitcode == (-signal.SIGKILL if steps.value == step else 0)
        assert not output.exists() or output.read_bytes() == whole
        return steps.value

    steps, rng, resumed = run(None), random.Random(form), 0
    for _ in range(int(os.environ.get("CDEC_KILL_TRIALS", "3"))):
        output.unlink()
        for step in (rng.randint(1, steps), rng.randint(1, steps), None):
            if journal.exists() or not output.exists():
                resumed += journal.exists()
                run(step)
        assert output.read_bytes() == whole
    assert resumed
    assert set(names_in(tmp_path)) - {".out.lock"} == {"in.jsonl", "out", "whole"}
