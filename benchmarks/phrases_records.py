"""The record tables of E2E and WikiBio, and the precision of a random sample of their entries.

The labels are a model's, keyed by a hash of the entry. Entries without one are printed.
"""

import hashlib
import json
import time
from pathlib import Path
from typing import Any

from msgspec.structs import astuple
from scipy.stats import binomtest

from benchmarks import harness
from cdec.phrases.record_learning import learn_record_table
from cdec.phrases.record_table import RecordPhrase
from cdec.records import read_records

CORPORA = {"e2e": "e2e/trainset.csv", "wikibio": "wikibio/train"}
LABELS = Path(__file__).with_name("results") / "phrases-labels.json"
SAMPLE = 100


def key(entry: RecordPhrase) -> str:
    return hashlib.sha256("\t".join(astuple(entry)[:3]).encode()).hexdigest()[:8]


def measure(corpus: str, labels: dict[str, str]) -> dict[str, Any]:
    records = list(read_records(harness.DATA / corpus))
    learn_record_table(records[:20])  # so that nothing is compiled on the clock
    started = time.process_time()
    entries = learn_record_table(records).entries
    figures = {"entries": len(entries), "cpu seconds": time.process_time() - started}
    sample = sorted(entries, key=key)[:SAMPLE]  # as good as random, and stable as a table changes
    if unlabelled := [entry for entry in sample if key(entry) not in labels]:
        for entry in sorted(unlabelled, key=astuple):
            print(key(entry), *astuple(entry)[:3], sep="\t")
        return figures
    found = [labels[key(entry)] for entry in sample]
    interval = binomtest(found.count("backs"), len(found)).proportion_ci(method="wilson")
    counts = {label: found.count(label) for label in ("backs", "likely", "wrong")}
    return figures | counts | {"interval": [float(end) for end in interval]}


def main() -> None:
    labels = json.loads(LABELS.read_text(encoding="utf-8"))["labels"]
    harness.record("phrases-records", {name: measure(c, labels) for name, c in CORPORA.items()})


if __name__ == "__main__":
    main()
