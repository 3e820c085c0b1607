"""What the benchmarks share: the corpora, running a command, and recording a result."""

import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("CDEC_DATA", Path(__file__).parents[2] / "shared" / "data"))


class Size(NamedTuple):
    corpus: str
    words: int
    width: int
    batch: int


SIZES = {"small": Size("wikibio", 700, 128, 16), "large": Size("wikibio-de", 20_000, 200, 32)}


def command(name: str, *arguments: object) -> list[str]:
    """A program of this environment."""
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def output(name: str, *arguments: object) -> str:
    return subprocess.run(
        command(name, *arguments), stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def binarise(size: Size, folder: Path) -> Path:
    flags = ["--nwordstgt", size.words, "--thresholdtgt", 0, "--destdir", folder / size.corpus]
    for split in ("train", "valid", "test"):
        flags += [f"--{split}pref", DATA / size.corpus / split]
    output("cdec-preprocess", *flags)
    return folder / size.corpus


def timed_lines(arguments: Sequence[str]) -> Iterator[tuple[float, str]]:
    """What a command prints, each line with the second at which it came."""
    started, lines = time.perf_counter(), []
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        assert run.stdout
        for line in run.stdout:
            lines.append(line)
            yield time.perf_counter() - started, line
    if run.returncode:
        raise SystemExit("".join(lines[-30:]))


def update_times(arguments: Sequence[str], pattern: str) -> dict[int, float]:
    """When a trainer reported each update; `pattern` finds the update's number."""
    return {int(m[1]): at for at, line in timed_lines(arguments) if (m := re.search(pattern, line))}


def cdec_training(data: Path, folder: Path, updates: int, every: int, *flags: object) -> list[str]:
    limits = ["--max-update", updates, "--log-interval", every, "--log-format", "json"]
    quiet = ["--save-dir", folder / "unused", "--no-save", "--disable-validation"]
    return command("cdec-train", data, *limits, *quiet, *flags)


CDEC_UPDATE = r'"update": .*"num_updates": "(\d+)"'


def record(name: str, figures: dict[str, Any]) -> None:
    """Print the figures and keep them in benchmarks/results/."""
    from importlib.metadata import version

    from cdec.api.reproducing.tables import cpu_name

    machine = {
        "cpu": cpu_name(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "torch": version("torch"),
    }
    called = " ".join(["python -m", f"benchmarks.{Path(sys.argv[0]).stem}"])
    text = json.dumps({"command": called, "machine": machine} | _rounded(figures), indent=1)
    (Path(__file__).with_name("results") / f"{name}.json").write_text(text + "\n")
    print(text)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_rounded, value))
    return float(f"{value:.4g}") if isinstance(value, float) else value
