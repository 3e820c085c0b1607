"""Does confidence mean what it says, and does the threshold help?

`python -m benchmarks.confidence KEY SHEET`, from the folder of `benchmarks.sentences` in which
`cdec-rate write` was run. In the sheet, the notes of an unfaithful text list its faults as
`KIND: WORDS; KIND: WORDS`, where the kind of a wrong tense is `tense`.
"""

import argparse
import csv
import json
from bisect import bisect_right
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from benchmarks import harness
from cdec.report.plot import ACCENT, to_svg
from cdec.review.rating_sheet import read_key
from cdec.review.ratings import read_sheet

_EDGES = (0.125, 0.5, 0.7, 0.8, 0.9, 0.97)  # between the plot's bins
_PLOT = Path(__file__).parents[1] / "docs" / "confidence.svg"


class Rated(NamedTuple):
    line: dict[str, Any]  # of cdec-generate's jsonl
    faithful: bool
    publishable: bool
    faults: dict[str, list[str]]  # the words at fault, by kind

    @property
    def weakest(self) -> float:
        return float(min((token["confidence"] for token in self.line["tokens"]), default=1))


def read_study(key_path: Path, sheet: Path) -> dict[str, list[Rated]]:
    """Return each system's rated texts, all in one order of records."""
    key = read_key(key_path)
    ratings, systems = read_sheet(sheet, key), {}
    with sheet.open(encoding="utf-8-sig", newline="") as rows:
        notes = {row["item"]: row["notes"].lower() for row in csv.DictReader(rows)}

    def rated(line: dict[str, Any], item: str) -> Rated:
        faults: dict[str, list[str]] = {}
        for kind, _, words in (fault.partition(":") for fault in notes[item].split(";") if fault):
            faults.setdefault(kind.strip(), []).extend(words.split())
        rating = ratings[item]
        return Rated(line, bool(rating.faithful), bool(rating.measures()[-1]), faults)

    for n, path in enumerate(map(Path, key.systems)):
        lines = {line["id"]: line for line in map(json.loads, path.read_text("utf-8").splitlines())}
        systems[path.stem] = [rated(lines[record.id], record.items[n]) for record in key.records]
    return systems


def auc(texts: list[Rated]) -> float:
    """The chance that a faithful text's weakest word is surer than an unfaithful one's."""
    good, bad = ([t.weakest for t in texts if t.faithful is wanted] for wanted in (True, False))
    return fmean((a > b) + (a == b) / 2 for a in good for b in bad)


def changes(before: list[Rated], after: list[Rated]) -> dict[str, int]:
    pairs = [(a, b) for a, b in zip(before, after, strict=True) if a.line["text"] != b.line["text"]]
    return {
        "changed": len(pairs),
        "mended": sum(b.publishable > a.publishable for a, b in pairs),
        "spoiled": sum(b.publishable < a.publishable for a, b in pairs),
        "empty": sum(not text.line["text"] for text in after),
    }


def calibration(texts: list[Rated]) -> list[dict[str, float]]:
    """Bin the words that make a claim, which are those with a confidence under 1."""
    bins: list[list[tuple[float, bool]]] = [[] for _ in range(len(_EDGES) + 1)]
    for text in texts:
        at_fault = {word for words in text.faults.values() for word in words}
        for token in text.line["tokens"]:
            if (confidence := token["confidence"]) < 1:
                supported = text.faithful or token["token"].lower() not in at_fault
                bins[bisect_right(_EDGES, confidence)].append((confidence, supported))
    means = ((len(words), *map(fmean, zip(*words, strict=True))) for words in bins if words)
    return [dict(zip(("words", "confidence", "supported"), row, strict=True)) for row in means]


def plot(bins: list[dict[str, float]]) -> Figure:
    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.add_subplot(xlabel="mean confidence", ylabel="share that is supported")
    axes.set_title("Words that make a claim, with the count of each bin", loc="left")
    axes.grid(alpha=0.3)
    axes.plot([0, 1], [0, 1], ":", color="grey")
    points = [(found["confidence"], found["supported"]) for found in bins]
    axes.plot(*zip(*points, strict=True), "o-", color=ACCENT)
    for i, (point, found) in enumerate(zip(points, bins, strict=True)):
        label, shift = f"{found['words']:,}", (0, -15 if i % 2 else 7)  # the last bins are close
        axes.annotate(label, point, xytext=shift, textcoords="offset points", ha="center")
    axes.margins(0.07)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("key", type=Path)
    parser.add_argument("sheet", type=Path)
    args = parser.parse_args()
    systems, figures = read_study(args.key, args.sheet), {}
    for name, texts in systems.items():
        faults = Counter(kind for text in texts if not text.faithful for kind in text.faults)
        own: dict[str, Any] = {"texts": len(texts), "faults": dict(faults.most_common())}
        stem, _, threshold = name.rpartition("-")
        if threshold == "0" and all("tokens" in text.line for text in texts):
            own["auc"] = auc(texts)
        elif threshold != "0" and f"{stem}-0" in systems:
            own |= changes(systems[f"{stem}-0"], texts)
        figures[name] = own
    bins = calibration(systems["default-0"])
    _PLOT.write_text(to_svg(plot(bins)), encoding="utf-8")
    harness.record("confidence", {"labels": "model-labelled", "systems": figures, "bins": bins})


if __name__ == "__main__":
    main()
