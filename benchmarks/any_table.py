"""Tables with no training texts: texts to be rated, and the command's speed.

`sample DIR` writes records and texts for `cdec-rate write --input DIR/open.jsonl --hyp
DIR/open.hyp.jsonl`, and likewise `clothes`. Nothing is set for any one table.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks import harness
from benchmarks.harness import DATA
from cdec.records import ReadOptions, Record, read_records, record_to_line
from cdec.records.blanks import is_blank

SOURCES = {
    "penguins": "tables/penguins.csv",
    "cars": "tables/cars.json",
    "phones": "tables/phones.json.gz",
    "dart": "dart/valid.jsonl.gz",
    "infotabs": "infotabs/train.jsonl.gz",
    "wikidata": "labelled/wikidata.jsonl.gz",
}
CLOTHES = DATA / "tables/clothes.csv.gz"
EACH, CLOTHES_RATED, SHORT = 26, 40, 8


def sample(name: str, count: int) -> list[Record]:
    """Draw from the distinct records at odd places. Those at even places served development."""
    path, encoding = (CLOTHES, "cp1252") if name == "clothes" else (DATA / SOURCES[name], None)
    stream = read_records(path, ReadOptions(encoding=encoding))
    records = list({record.fields: record for record in stream}.values())[1::2]
    random.Random(3).shuffle(records)
    return [replace(record, id=f"{name}-{i}") for i, record in enumerate(records[:count])]


def facts_stated(record: Record, line: dict) -> tuple[int, int]:
    """Count the facts whose value a text holds, and all the facts. Yes and no are not seen."""
    facts = record.facts[1::2] if record.triples else record.facts
    values = [fact.value for fact in facts if not is_blank(fact.value)]
    letters = "".join(filter(str.isalnum, line["text"].lower()))
    return sum("".join(filter(str.isalnum, v.lower())) in letters for v in values), len(values)


def summary(records: Sequence[Record], lines: Sequence[dict]) -> dict[str, float | None]:
    counts = list(map(facts_stated, records, lines))
    short = [count for count in counts if count[1] <= SHORT]
    return {
        "records": len(lines),
        "checked": 100 * fmean(line["status"] == "checked" for line in lines),
        "rewritten_or_composed": 100
        * fmean(bool(line["reason"]) for line in lines if line["status"] == "checked"),
        "facts_a_text": fmean(stated for stated, _ in counts),
        "facts_stated_in_short_records": 100 * sum(n for n, _ in short) / sum(n for _, n in short)
        if short
        else None,
    }


def write_sample(folder: Path, examples: bool) -> None:
    from cdec.options import Options
    from cdec.pipeline.generating import generate
    from cdec.pipeline.models import Models
    from cdec.report.outputs import as_line

    folder.mkdir(parents=True, exist_ok=True)
    clothes = sample("clothes", CLOTHES_RATED + 8)
    tables = {"open": {name: sample(name, EACH) for name in SOURCES}}
    tables["clothes"] = {"clothes": clothes[:CLOTHES_RATED]}
    if examples:
        tables["clothes-examples"] = {"clothes-examples": clothes[:CLOTHES_RATED]}
    figures = {}
    for stem, own in tables.items():
        all_records, all_lines = [], []
        for name, records in own.items():
            shown = tuple(clothes[-8:]) if name == "clothes-examples" else ()
            options = Options(faithful=True, examples=shown)
            results = generate(records, options, Models(options))
            lines = [as_line(generation) for _, generation in results]
            figures[name] = summary(records, lines)
            all_records, all_lines = all_records + records, all_lines + lines
        figures[stem] = summary(all_records, all_lines)
        # The rater must judge by the record alone.
        bare = (record_to_line(replace(record, references=())) for record in all_records)
        (folder / f"{stem}.jsonl").write_bytes(b"".join(bare))
        hypotheses = "".join(json.dumps(line) + "\n" for line in all_lines)
        (folder / f"{stem}.hyp.jsonl").write_text(hypotheses)
    harness.record("any-table-sample", figures)


def timed(*arguments: object) -> dict[str, float]:
    """Run cdec-generate, and return when its first and its last text came."""
    command = harness.command("cdec-generate", *arguments, "--output-format", "jsonl")
    lines = [(at, json.loads(line)) for at, line in harness.timed_lines(command) if line[0] == "{"]
    return {
        "rows": len(lines),
        "seconds_to_first_text": lines[0][0],
        "seconds": lines[-1][0],
        "checked": 100 * fmean(line["status"] == "checked" for _, line in lines),
        # The most that any run so far has taken.
        "peak_gb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20,
    }


def speed() -> None:
    figures = {"penguins": timed("--input", DATA / SOURCES["penguins"], "--faithful")}
    figures["clothes"] = timed("--input", CLOTHES, "--encoding", "cp1252", "--faithful")
    with tempfile.TemporaryDirectory() as name:
        wording, rows = Path(name, "wording.toml"), Path(name, "rows.csv")
        maker = Path(__file__).parents[1] / "docs" / "make_products.py"
        rows.write_text(harness.output("python", maker, 20_000, 1, "--bare"), encoding="utf-8")
        started = time.perf_counter()
        harness.output("cdec-wording", "--input", rows, "--output", wording)
        figures["cdec-wording"] = {"seconds": time.perf_counter() - started}
        started = time.perf_counter()
        command = harness.command("cdec-generate", "--wording", wording, "--input", rows)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        figures["wording file"] = {"records_a_second": 20_000 / (time.perf_counter() - started)}
    harness.record("any-table-speed", figures)


def awkward(flags: Sequence[str]) -> None:
    """Print each `checked` text that uses a value but does not copy it, for a person to read."""
    path = DATA.parent / "cases" / "awkward-values.csv"
    arguments = ["--input", path, "--faithful", "--output-format", "jsonl", *flags]
    lines = list(map(json.loads, harness.output("cdec-generate", *arguments).splitlines()))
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
    step = steps.add_parser("sample")
    step.add_argument("folder", type=Path)
    step.add_argument("--examples", action="store_true", help="also the clothes with --examples")
    steps.add_parser("speed")
    steps.add_parser("awkward", help="further flags go to cdec-generate")
    args, flags = parser.parse_known_args()
    if args.step == "sample":
        write_sample(args.folder, args.examples)
    elif args.step == "speed":
        speed()
    else:
        awkward(flags)


if __name__ == "__main__":
    main()
