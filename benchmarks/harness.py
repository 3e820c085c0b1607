"""What the benchmarks share: the corpora, running a command, and recording a result."""

import json
import math
import os
import platform
import re
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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


class Server(NamedTuple):
    url: str
    process: subprocess.Popen[str]
    log: list[str]


@contextmanager
def serving(*flags: object, **options: Any) -> Iterator[Server]:
    """Run `cdec-serve` on a free port of loopback."""
    arguments = command("cdec-serve", "--port", 0, *flags)
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, **options) as process:
        assert process.stderr
        log: list[str] = []
        try:
            while not (log and log[-1].startswith("listening on ")):
                log.append(process.stderr.readline())
                assert log[-1], "".join(log)
            url = log[-1].split()[-1]
            reader = threading.Thread(target=log.extend, args=[process.stderr])
            reader.start()  # or a full pipe would stop the server
            yield Server(url, process, log)
            process.terminate()
            reader.join(60)
        finally:
            process.kill()


def difference(first: Any, second: Any) -> float:
    """The largest gap between the floats of two JSON values; infinite if anything else differs."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        return max((difference(first[key], second[key]) for key in first), default=0.0)
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        return max(map(difference, first, second), default=0.0)
    if first == second:
        return 0.0
    return abs(first - second) if {type(first), type(second)} == {float} else math.inf


def update_times(arguments: Sequence[str], pattern: str) -> dict[int, float]:
    """When a trainer reported each update; `pattern` finds the update's number."""
    return {int(m[1]): at for at, line in timed_lines(arguments) if (m := re.search(pattern, line))}


CDEC_UPDATE = r'"update": .*"num_updates": "(\d+)"'


def record(name: str, figures: dict[str, Any]) -> None:
    """Print the figures and keep them in benchmarks/results/."""
    from importlib.metadata import version

    from cdec.experiments.tables import cpu_name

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
