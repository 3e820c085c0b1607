"""Time and memory as the corpus grows to the size of all WikiBio, and as records grow tenfold.

The corpora are the real records with their rare words varied, so the vocabulary grows too.
Memory is read from /proc, so this needs Linux.
"""

import json
import os
import random
import re
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any, TypeVar

from benchmarks import harness
from benchmarks.harness import DATA, command
from cdec.records import read_records
from cdec.text.words import Tokeniser, plain

T = TypeVar("T")
BATCH, UPDATES = 32, 70


def write_corpus(path: Path, count: int, *, raw: bool = False, times: int = 1) -> Path:
    """`times` joins that many real records, and their texts, into each one."""
    records = list(read_records(DATA / "wikibio" / "train"))
    counts = Counter(word for r in records for word in r.references[0].split())
    tokeniser, rng, templates = Tokeniser(), random.Random(1), []

    def form(text: str) -> str:
        words = [w + "QQ" if w.isalpha() and counts[w] < 3 else w for w in text.split()]
        return tokeniser.join([plain(w) for w in words]) if raw else " ".join(words)

    for start in range(len(records)):
        joined = [records[(start + i) % len(records)] for i in range(times)]
        table = [[name, form(value)] for record in joined for name, value in record.fields]
        text = " ".join(form(record.references[0]) for record in joined)
        templates.append(json.dumps({"table": table, "text": text}) + "\n")
    with path.open("w", encoding="utf-8") as out:
        for template in islice(cycle(templates), count):
            out.write(template.replace("QQ", "".join(rng.choices("abcdefgh", k=2))))
    return path


def _megabytes(pid: str, own: bool = True) -> float:
    """Resident memory of the processes under `pid`, less mapped files, which can be dropped."""
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:  # it has just ended
        return 0.0
    return (int(found[1]) / 1024 if found and own else 0) + sum(map(_megabytes, children))


def watched(work: Callable[[], T]) -> tuple[T, dict[str, float]]:
    """What `work` returns, with its time and the peak memory of the processes that it starts."""
    done, peak, started = threading.Event(), [0.0], time.perf_counter()

    def watch() -> None:
        while not done.wait(0.2):
            peak[0] = max(peak[0], _megabytes(str(os.getpid()), own=False))

    threading.Thread(target=watch, daemon=True).start()
    result = work()
    done.set()
    return result, {"seconds": time.perf_counter() - started, "peak_mb": peak[0]}


def preprocess(source: Path, count: int, *flags: object) -> dict[str, float]:
    arguments = ["--trainpref", source, "--destdir", source.with_name("data"), *flags]
    _, cost = watched(lambda: harness.output("cdec-preprocess", *arguments))
    return cost | {"records_a_second": count / cost["seconds"]}


def train(folder: Path, updates: int) -> dict[str, float]:
    flags = ["--encoder-embed-dim", 128, "--batch-size", BATCH, "--max-update", updates, "--cpu"]
    flags += [
        "--log-interval",
        1,
        "--log-format",
        "json",
        "--disable-validation",
        "--warmup-updates",
        10,
    ]
    rnn = ["--arch=confident_pointer_generator", "--form=paper"]
    arguments = command("cdec-train", folder / "data", *rnn, "--save-dir", folder, *flags)
    times, cost = watched(lambda: harness.update_times(arguments, harness.CDEC_UPDATE))
    rate = (updates - 1) * BATCH / (times[updates] - times[1])
    return {"start_seconds": times[1], "pairs_a_second": rate, "peak_mb": cost["peak_mb"]}


def generate(folder: Path, source: Path, count: int, length: int) -> dict[str, float]:
    """Reads the whole corpus's file, and stops after `count` outputs."""
    flags = ["--input", source, "--min-len", length, "--max-len-b", length, "--cpu"]
    arguments = command("cdec-generate", "--path", folder / "model", *flags, "--buffer-size", 128)

    def work() -> list[float]:
        return [at for at, _ in islice(harness.timed_lines(arguments), count)]

    times, cost = watched(work)
    rate = (count - 128) / (times[-1] - times[127])
    return {"first_output_seconds": times[0], "records_a_second": rate, "peak_mb": cost["peak_mb"]}


def measure(
    count: int, *, raw: bool = False, times: int = 1, models: bool = True
) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = write_corpus(folder / "corpus.jsonl", count, raw=raw, times=times)
        limits = ["--max-source-positions", 512 * times, "--max-target-positions", 256 * times]
        # One vocabulary size throughout, so that only the corpus differs.
        figures = {"preprocess": preprocess(source, count, *limits, "--nwordstgt", 700)}
        if models:
            figures["train"] = train(folder, UPDATES // times)
            figures["generate"] = generate(folder, source, 2048 if times == 1 else 256, 20 * times)
    return figures


def main() -> None:
    figures = {
        "73,000 records": measure(73_000),
        "728,000 records": measure(728_000),
        "73,000 raw records": measure(73_000, raw=True, models=False),
        "7,300 records ten times as long": measure(7_300, times=10),
    }
    harness.record("scale", figures)


if __name__ == "__main__":
    main()
