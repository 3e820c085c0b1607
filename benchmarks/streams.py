"""Time and memory of the streams, of xlsx output and of resuming, at one size and at ten times it.

The writer is a wording and the verifier only matches values, so that the cost of a model does not
hide that of the plumbing. The rows draw their names from 1,000 words. Time is the process's CPU
time, and memory its peak resident size, as Linux reports them.
"""

import csv
import json
import os
import random
import shutil
import string
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from benchmarks import harness

WORDING = '[fields]\nwatts = "It draws {value} watts."\nmaker = "It is made by {value}."\n'
GENERATE = "cdec-generate --wording w.toml --output out"
AUDIT = "cdec-audit --verifier matching --output out"
# The name of each run, its command and its exit status. bad.csv ends in a malformed row.
RUNS = {
    "csv": (f"{GENERATE} --input in.csv --output-format csv", 0),
    "csv from jsonl": (f"{GENERATE} --input in.jsonl --output-format csv", 0),
    "xlsx, stopped by its last row": (f"{GENERATE} --input bad.csv --output-format xlsx", 2),
    "xlsx, resumed": (f"{GENERATE} --input in.csv --output-format xlsx --resume", 0),
    "audit, stopped by its last row": (f"{AUDIT} --input bad.csv --output-format jsonl", 2),
    "audit, resumed": (f"{AUDIT} --input in.csv --output-format jsonl --resume", 0),
    "audit --hyp --fail-under": (f"{AUDIT} --input in.csv --hyp in.jsonl --fail-under 0.9", 1),
}


def lamps(count: int) -> Iterator[dict[str, str]]:
    rng = random.Random(1)
    words = ["".join(rng.choices(string.ascii_lowercase, k=7)).title() for _ in range(1000)]
    for i in range(count):
        (name, maker, place), watts = rng.sample(words, 3), str(rng.randrange(5, 200))
        text = f"{name} draws {watts} watts, and is made by {maker} in {place}."
        yield {"id": f"L{i}", "name": name, "watts": watts, "maker": maker, "text": text}


@contextmanager
def inputs(count: int) -> Iterator[None]:
    """Enter a folder of inputs. No list holds them: a child's peak starts from its parent's."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with Path("in.csv").open("w", newline="") as table, Path("in.jsonl").open("w") as lines:
            writer = csv.DictWriter(table, ["id", "name", "watts", "maker", "text"])
            writer.writeheader()
            for row in lamps(count):
                writer.writerow(row)
                print(json.dumps(row), file=lines)
        with Path(shutil.copy("in.csv", "bad.csv")).open("a") as bad:
            print("too,few", file=bad)
        Path("w.toml").write_text(WORDING)
        yield


def cost(line: str, status: int) -> dict[str, float]:
    Path("out").unlink(missing_ok=True)
    with Path("log").open("w") as log:
        process = subprocess.Popen(harness.command(*line.split()), stderr=log)
        _, ended, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ended)
    if process.returncode != status:
        raise SystemExit(f"{line}: {Path('log').read_text()[-2000:]}")
    figures = {"seconds": usage.ru_utime + usage.ru_stime, "peak_mb": usage.ru_maxrss / 1024}
    if (journal := Path("out.cdec-journal")).exists():
        figures["journal_mb"] = journal.stat().st_size / 2**20
    return figures


def main() -> None:
    figures: dict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for count in (3_000, 30_000):
        with inputs(count):
            for name, (line, status) in RUNS.items():
                figures[name][f"{count:,} rows"] = cost(line, status)
    harness.record("streams", figures)


if __name__ == "__main__":
    main()
