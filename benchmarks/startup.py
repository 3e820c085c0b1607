"""Whole-process times: the first sentence from a model folder, and `--help`."""

import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks import harness
from benchmarks.harness import SIZES, command

ROUNDS = 7
RECORD = b'{"name": "Ada Lovelace", "birth_date": "1815-12-10", "birth_place": "London, UK"}\n'
COMMANDS = [
    "phrases",
    "reproduce",
    "audit",
    "demo",
    "generate",
    "preprocess",
    "rate",
    "score",
    "sweep",
    "train",
    "wording",
]


def seconds(arguments: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(arguments, input=RECORD, capture_output=True, check=True)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, size = Path(name), SIZES["small"]
        data = harness.binarise(size, folder)
        rnn = ["--arch=confident_pointer_generator", "--form=paper"]
        harness.output("cdec-train", data, "--save-dir", folder, "--max-epoch", 2, *rnn)
        runs = {
            "import torch": command("python", "-c", "import torch"),
            "first sentence": command("cdec-generate", "--path", folder / "model", "--input", "-"),
            **{f"cdec-{name} --help": command(f"cdec-{name}", "--help") for name in COMMANDS},
        }
        rounds = [{name: seconds(run) for name, run in runs.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(found[name] for found in rounds) for name in runs}
    harness.record("startup", {"seconds": medians})


if __name__ == "__main__":
    main()
