"""Tables with no training texts: texts to be rated, and the speed of a wording file.

`sample DIR` takes a folder of tables, each a folder with `rows.csv`, `examples.csv` and perhaps an
`endpoint.toml` from `cdec-wording --endpoint`. It writes `records.jsonl` and one file of texts for
each way to word a table, for `cdec-rate write`.
"""

import argparse
import csv
import json
import os
import random
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import cdec
from benchmarks import harness
from benchmarks.harness import DATA
from cdec.records import read_records, record_to_line

ROWS_RATED = 10  # of each table
MAKER = Path(__file__).parents[1] / "docs" / "make_products.py"


def generated(*flags: object) -> list[dict]:
    printed = harness.output("cdec-generate", *flags, "--faithful", "--output-format", "jsonl")
    return list(map(json.loads, printed.splitlines()))


def write_sample(folder: Path) -> None:
    """Draw rows at random, and describe each in every way. Nothing is set for any one table."""
    records, texts = [], defaultdict(list)
    for rows in sorted(folder.glob("*/rows.csv")):
        table = list(read_records(rows))
        drawn = random.Random(1).sample(range(len(table)), min(len(table), ROWS_RATED))
        records += [replace(table[i], id=f"{rows.parent.name}-{i}") for i in drawn]
        ways = {"nothing": {}, "examples": {"examples": rows.with_name("examples.csv")}}
        if (wording := rows.with_name("endpoint.toml")).exists():
            ways["endpoint"] = {"wording": wording}
        for way, given in ways.items():
            results = cdec.load(**given).generate(rows, faithful=True)
            texts[way] += [
                {
                    "id": f"{rows.parent.name}-{i}",
                    "text": results[i].text,
                    "status": results[i].status,
                }
                for i in drawn
            ]
    (folder / "records.jsonl").write_bytes(b"".join(map(record_to_line, records)))
    for way, lines in texts.items():
        (folder / f"{way}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    checked = {w: 100 * fmean(t["status"] == "checked" for t in own) for w, own in texts.items()}
    harness.record("any-table-sample", {"rows": len(records), "checked": checked})


def timed(*flags: object) -> dict[str, float]:
    """Run cdec-generate to its end, and return its time and its peak memory."""
    started = time.perf_counter()
    run = subprocess.Popen(harness.command("cdec-generate", *flags), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(run.pid, 0)
    assert not status
    return {"seconds": time.perf_counter() - started, "peak_gb": usage.ru_maxrss / 2**20}


def speed(most: int) -> None:
    figures = {}
    with tempfile.TemporaryDirectory() as name:
        wording, rows, examples, out = (
            Path(name, f) for f in ("w.toml", "a.csv", "b.csv", "c.csv")
        )
        examples.write_text(harness.output("python", MAKER, 3, 1), encoding="utf-8")
        for count in (1, most // 10, most):
            rows.write_text(harness.output("python", MAKER, count, 2, "--bare"), encoding="utf-8")
            flags = ["--input", rows, "--output", out, "--overwrite"]
            if count == 1:
                figures["one row, nothing given"] = timed(*flags)
                figures["one row, examples"] = timed(*flags, "--examples", examples)
                continue
            if not wording.exists():
                harness.output(
                    "cdec-wording", "--input", rows, "--examples", examples, "--output", wording
                )
            own = figures[f"{count} rows"] = timed(*flags, "--wording", wording, "--faithful")
            with out.open(encoding="utf-8", newline="") as file:
                checked = sum(row["status"] == "checked" for row in csv.DictReader(file))
            own |= {"checked": checked, "checked_a_second": checked / own["seconds"]}
        rows.write_text(harness.output("python", MAKER, 1, 2, "--bare"), encoding="utf-8")
        figures["one row, a file"] = timed(*flags, "--wording", wording)
        figures["one row, a file, checked"] = timed(*flags, "--wording", wording, "--faithful")
    harness.record("any-table-speed", figures)


def awkward(flags: Sequence[str]) -> None:
    """Print each `checked` text that uses a value but does not copy it, for a person to read."""
    path = DATA.parent / "cases" / "awkward-values.csv"
    lines = generated("--input", path, *flags)
    with path.open(encoding="utf-8") as file:
        for row, line in zip(csv.DictReader(file), lines, strict=True):
            used = {token["source"]["field"] for token in line["tokens"] if token["source"]}
            broken = [name for name in used if row[name].lower() not in line["text"].lower()]
            if line["status"] == "checked" and broken:
                print(f"{broken}: {line['text']}")
    print(sum(line["status"] == "checked" for line in lines), "of", len(lines), "are checked")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(dest="step", required=True)
    steps.add_parser("sample").add_argument("folder", type=Path)
    steps.add_parser("speed").add_argument("--rows", type=int, default=1_000_000)
    steps.add_parser("awkward", help="further flags go to cdec-generate")
    args, flags = parser.parse_known_args()
    if args.step == "sample":
        write_sample(args.folder)
    elif args.step == "speed":
        speed(args.rows)
    else:
        awkward(flags)


if __name__ == "__main__":
    main()
