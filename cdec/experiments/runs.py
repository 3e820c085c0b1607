"""Train the models behind the rows. An interrupted run resumes; a finished one is skipped."""

import logging
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from cdec.errors import CdecError
from cdec.files import replacing
from cdec.versions import read_json, reading_stored, write_json

logger = logging.getLogger(__name__)


class TrainingRun(NamedTuple):
    """One call of `cdec-train`: its binarised data, its `--save-dir` and its other flags."""

    data: Path
    folder: Path
    flags: tuple[str, ...]

    @property
    def arguments(self) -> list[str]:
        return [str(self.data), *self.flags, "--save-dir", str(self.folder)]

    @property
    def command(self) -> str:
        return shlex.join(["cdec-train", *self.arguments])

    def outcome(self) -> dict[str, Any] | None:
        """The run's training figures, or None if it has not finished."""
        return load_result(self.folder / "finished.json", self.flags)


def load_result(path: Path, flags: tuple[str, ...]) -> dict[str, Any] | None:
    """Read a saved result, or return None. One that was made with other flags is an error."""
    if not path.exists():
        return None
    with reading_stored(path, "delete it to have it made again"):
        found: dict[str, Any] = read_json(path)
        if tuple(found["flags"]) != flags:
            raise CdecError(
                f"{path}: was made with {shlex.join(found['flags'])}; "
                "give the same --preset and flags, or another --save-dir"
            )
    return found


def save_result(path: Path, result: dict[str, Any]) -> None:
    with replacing(path) as draft:
        write_json(draft, result)


def train_all(runs: list[TrainingRun], jobs: int) -> None:
    waiting = [run for run in dict.fromkeys(runs) if run.outcome() is None]
    threads = max(1, (os.cpu_count() or 1) // max(1, min(jobs, len(waiting))))
    environment = {"OMP_NUM_THREADS": str(threads)} | os.environ
    pool = ThreadPoolExecutor(jobs)
    try:
        list(pool.map(lambda run: _train(run, environment), waiting))
    finally:
        pool.shutdown(cancel_futures=True)


def _train(run: TrainingRun, environment: dict[str, str]) -> None:
    """Run `cdec-train` with its output in `train.log`, and then mark the run as finished."""
    from cdec.store.checkpoint import training_figures

    run.folder.mkdir(parents=True, exist_ok=True)
    log, asked = run.folder / "train.log", run.folder / "flags.json"
    if load_result(asked, run.flags) is None:
        save_result(asked, {"flags": run.flags})
    logger.info("%s 2>>%s", run.command, log)
    with log.open("a", encoding="utf-8") as out:
        command = [sys.executable, "-m", "cdec_cli.train", *run.arguments]
        status = subprocess.run(command, stdout=out, stderr=out, env=environment).returncode
    if status:
        last = ["", *log.read_text(encoding="utf-8").splitlines()][-1]
        raise CdecError(f"{log}: training failed: {last}")
    figures = training_figures(run.folder / "checkpoint_last.pt")
    save_result(run.folder / "finished.json", {"flags": run.flags, **figures})
