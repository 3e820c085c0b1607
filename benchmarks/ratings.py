"""Keep a blind rating: its figures, its labels, and how right each status of `--faithful` was.

`python -m benchmarks.ratings NAME KEY SHEET`, from the folder in which `cdec-rate write` was
run on jsonl outputs.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from benchmarks import harness
from cdec.review.rating_sheet import read_key
from cdec.review.ratings import MEASURES, read_ratings, read_sheet


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("name")
    parser.add_argument("key", type=Path)
    parser.add_argument("sheet", type=Path)
    args = parser.parse_args()
    key = read_key(args.key)
    ratings, result = read_sheet(args.sheet, key), read_ratings(key, [args.sheet])
    for n, system in enumerate(result["systems"]):
        lines = map(json.loads, Path(system["name"]).read_text("utf-8").splitlines())
        statuses = {line["id"]: line.get("status") for line in lines}
        rated = {record.id: ratings[record.items[n]] for record in key.records}
        system["name"] = Path(system["name"]).stem
        for status in filter(None, dict.fromkeys(statuses.values())):
            found = [r.measures() for id_, r in rated.items() if statuses[id_] == status]
            means = map(fmean, zip(*found, strict=True))
            system[status] = {"texts": len(found)} | dict(zip(MEASURES, means, strict=False))
        # Record id: faithful (0 or 1), fields covered, fluency (0 not, 1 mostly, 2 fluent).
        labels = (f"{id_}:{','.join(str(int(x)) for x in r)}" for id_, r in sorted(rated.items()))
        system["labels"] = " ".join(labels)
    harness.record(f"ratings-{args.name}", {"labels": "model-labelled"} | result)


if __name__ == "__main__":
    main()
