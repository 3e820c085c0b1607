"""The labelled sets on which the verifier is measured, and its figures on each.

`CDEC_FRESH` may name one more: JSON Lines with a `table`, a `text` and whether it is `faithful`.
"""

import os
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from scipy.stats import mannwhitneyu

from benchmarks.harness import DATA
from cdec.records import Record
from cdec.results import CHECKED
from cdec.verify.auditing import audit_all
from cdec.verify.training.datasets import read_rows
from cdec.verify.verifier import Verifier

TRAINED_ON = ("phones", "football", "weather", "wikidata")
SUBJECTS = ("ragtruth", *TRAINED_ON)
FOLDS = 2
CASES = DATA.parent / "cases"
_TWINS = {"twins": "claims.jsonl", "calculated_twins": "checking/claims.jsonl"}
Marks = Sequence[tuple[int, int]]


class Item(NamedTuple):
    record: Record
    text: str
    row: dict[str, Any]


class Result(NamedTuple):
    marks: Marks  # the errors
    faithfulness: float
    is_checked: bool = False


def labelled_path(subject: str) -> Path:
    return DATA / "labelled" / f"{subject}.jsonl.gz"


def read_items(name: str) -> list[Item]:
    if name in _TWINS:
        rows = read_rows(CASES / _TWINS[name])
        return [Item(record, row[side], row) for row, record in rows for side in ("true", "false")]
    path = {
        "infotabs": DATA / "infotabs" / "valid.jsonl.gz",
        "viggo-valid": DATA / "viggo" / "valid.jsonl.gz",
        "viggo": DATA / "viggo" / "test.jsonl.gz",
        "natural": CASES / "checking" / "natural.jsonl",
        "fresh": Path(os.environ.get("CDEC_FRESH", "fresh.jsonl")),
        "webnlg": DATA / "ratings" / "webnlg2020.jsonl",
    }.get(name) or labelled_path(name)
    return [Item(record, row.get("output") or row["text"], row) for row, record in read_rows(path)]


def folds_of(items: Sequence[Item]) -> list[int]:
    """Return each text's fold. The texts about one record share theirs."""
    records = sorted({str(item.row["record"]) for item in items})
    Random(0).shuffle(records)
    return [records.index(str(item.row["record"])) % FOLDS for item in items]


def marks_of(spans: Sequence[dict[str, int]]) -> Marks:
    return [(span["start"], span["end"]) for span in spans]


def span_figures(items: Sequence[Item], results: Sequence[Result]) -> dict[str, float]:
    """Precision, recall and F1 over all characters, and the share of clean texts with a mark."""
    both = marked = wanted = 0
    for item, result in zip(items, results, strict=True):
        ours, theirs = (
            {i for start, end in marks for i in range(start, end)}
            for marks in (result.marks, marks_of(item.row["spans"]))
        )
        both, marked, wanted = both + len(ours & theirs), marked + len(ours), wanted + len(theirs)
    clean = [bool(r.marks) for item, r in zip(items, results, strict=True) if not item.row["spans"]]
    return {
        "precision": 100 * both / max(marked, 1),
        "recall": 100 * both / max(wanted, 1),
        "f1": 200 * both / max(marked + wanted, 1),
        "clean_marked": 100 * sum(clean) / max(len(clean), 1),
        "clean_texts": len(clean),
    }


def _infotabs(items: Sequence[Item], results: Sequence[Result]) -> dict[str, float]:
    scores: dict[bool, list[float]] = {True: [], False: []}
    for item, result in zip(items, results, strict=True):
        scores[item.row["label"] == "entailed"].append(result.faithfulness)
    wins = mannwhitneyu(scores[True], scores[False]).statistic
    return {"auc": float(wins) / len(scores[True]) / len(scores[False])}


def _webnlg(items: Sequence[Item], results: Sequence[Result]) -> dict[str, float]:
    ratings = [item.row["correctness"] for item in items]
    return {"pearson": statistics.correlation(ratings, [r.faithfulness for r in results])}


def _viggo(_: Sequence[Item], results: Sequence[Result]) -> dict[str, float]:
    return {
        "marked": 100 * statistics.fmean(bool(result.marks) for result in results),
        "checked": 100 * statistics.fmean(result.is_checked for result in results),
    }


def _twins(_: Sequence[Item], results: Sequence[Result]) -> dict[str, float]:
    pairs = list(zip(results[::2], results[1::2], strict=True))
    return {
        "pairs": len(pairs),
        "told_apart": sum(true.is_checked and not false.is_checked for true, false in pairs),
        "false_checked": sum(false.is_checked for _, false in pairs),
    }


def _verdicts(items: Sequence[Item], results: Sequence[Result]) -> dict[str, float]:
    """For texts that are labelled `faithful` or not, count those that are `checked`."""
    counts = Counter((i.row["faithful"], r.is_checked) for i, r in zip(items, results, strict=True))
    return {
        "true": counts[True, True] + counts[True, False],
        "true_checked": counts[True, True],
        "wrong": counts[False, True] + counts[False, False],
        "wrong_checked": counts[False, True],
    }


FIGURES: dict[str, Callable[[Sequence[Item], Sequence[Result]], dict[str, float]]] = {
    **dict.fromkeys(SUBJECTS, span_figures),
    "infotabs": _infotabs,
    "webnlg": _webnlg,
    "viggo-valid": _viggo,
    "viggo": _viggo,
    **dict.fromkeys(_TWINS, _twins),
    "natural": _verdicts,
    **({"fresh": _verdicts} if "CDEC_FRESH" in os.environ else {}),
}


def figures(verifier: Verifier, name: str) -> dict[str, float]:
    items, results = read_items(name), []
    for verdict in audit_all(verifier, ((item.record, item.text) for item in items)):
        marks = [(span.char_start, span.char_end) for span in verdict.errors]
        results.append(Result(marks, verdict.faithfulness, verdict.status == CHECKED))
    return FIGURES[name](items, results)
