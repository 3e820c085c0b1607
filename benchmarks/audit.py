"""Measure cdec-audit: agreement with people, planted errors, and speed.

python benchmarks/audit.py ratings|planted|speed [--split valid] [--entailment] [--phrases]
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from audit_planting import Planted, Planter, correct_texts

from cdec.api.auditing import load_auditor
from cdec.phrases.record_learning import learn_record_table
from cdec.records import read_records, record_to_line, records_from_objects
from cdec.verify.combiner import Auditor
from cdec.verify.entailment import DEFAULT_MODEL
from cdec.verify.rules.cooccurrence import CooccurrenceModel
from cdec.verify.verdict import ENTAILED

DATA = Path(os.environ.get("CDEC_DATA", Path(__file__).parents[2] / "shared" / "data"))
TRAINING = {"webnlg": "webnlg/train", "wikibio": "wikibio/train", "e2e": "e2e/trainset.csv"}
TEXTS = 500  # at most, from each corpus


def trained_auditors(corpus: str, phrases: bool) -> dict[str, Auditor]:
    """With the evidence that a training set gives."""
    records = list(read_records(DATA / TRAINING[corpus]))
    counts = CooccurrenceModel(records)
    auditors = {"matching and corpus": load_auditor(corpus=counts)}
    if phrases:
        table = learn_record_table(records)
        auditors["matching and phrases"] = load_auditor(table=table)
        auditors["matching, corpus and phrases"] = load_auditor(corpus=counts, table=table)
    return auditors


def ratings(args: argparse.Namespace) -> dict[str, Any]:
    """Rules and weights were set on three records in four; the fourth's outputs are unread."""
    lines = (DATA / "ratings/webnlg2020.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    records = list(records_from_objects({"triples": row["triples"]} for row in rows))
    numbers: dict[object, int] = {}
    groups = np.array([numbers.setdefault(record.triples, len(numbers)) for record in records])
    people = np.array([row["correctness"] for row in rows])
    pairs = [(record, row["output"]) for record, row in zip(records, rows, strict=True)]
    auditors = {"matching": load_auditor()}
    if args.phrases:
        auditors |= trained_auditors("webnlg", phrases=True)
    scores = {name: [v.faithfulness for v in a.audit_all(pairs)] for name, a in auditors.items()}
    if args.entailment:
        verdicts = list(load_auditor(DEFAULT_MODEL).audit_all(pairs))
        scores["matching and entailment"] = [verdict.faithfulness for verdict in verdicts]
        scores["entailment alone"] = [verdict.entailment or 0 for verdict in verdicts]
    parts = {"tuned on": groups % 4 < 3, "held out": groups % 4 == 3, "all": groups >= 0}
    return {
        name: {
            part: _correlation(np.array(values)[chosen], people[chosen], groups[chosen])
            for part, chosen in parts.items()
        }
        for name, values in scores.items()
    }


def _correlation(ours: np.ndarray, people: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
    """Pearson's r, with a 95% interval from resampling whole records."""
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    rng = np.random.default_rng(0)
    samples = []
    for _ in range(1000):
        drawn = np.concatenate([members[i] for i in rng.integers(len(members), size=len(members))])
        samples.append(np.corrcoef(ours[drawn], people[drawn])[0, 1])
    return {
        "outputs": len(ours),
        "pearson": round(float(np.corrcoef(ours, people)[0, 1]), 3),
        "interval": np.percentile(samples, [2.5, 97.5]).round(3).tolist(),
    }


def planted(args: argparse.Namespace) -> dict[str, Any]:
    counts: defaultdict[str, defaultdict[str, defaultdict[str, Counter[str]]]]
    counts = defaultdict(lambda: defaultdict(lambda: defaultdict(Counter)))
    misplaced: list[Planted] = []
    for corpus, texts in correct_texts(DATA, args.split).items():
        texts = random.Random(0).sample(texts, min(TEXTS, len(texts)))
        planter = Planter(texts, seed=0)
        kinds = {k: [p for t in texts if (p := planter.plant(k, t))] for k in planter.kinds}
        misplaced += kinds["role"]
        auditors = {"matching": load_auditor()}
        if corpus in TRAINING:
            auditors |= trained_auditors(corpus, args.phrases)
        for evidence, auditor in auditors.items():
            for kind, examples in {"untouched": texts, **kinds}.items():
                for example in examples:
                    found = _count(auditor, example)
                    for row in (corpus, "all"):
                        for column in (kind,) if kind == "untouched" else (kind, "all"):
                            counts[evidence][row][column] += found
    result: dict[str, Any] = {
        evidence: {row: {k: _figures(c) for k, c in kinds.items()} for row, kinds in rows.items()}
        for evidence, rows in counts.items()
    }
    if args.entailment:
        result["wrong roles caught"] = _roles_caught(random.Random(0).sample(misplaced, 150))
    return result


def _count(auditor: Auditor, example: Planted) -> Counter[str]:
    """Every word of the text counts, punctuation aside."""
    verdict = auditor.audit(example.record, example.text)
    counts = Counter(texts=1, flagged=int(bool(verdict.spans)))
    document = verdict.document
    for word, start, end in zip(verdict.words, document.starts, document.ends, strict=True):
        wrong = any(start < right and left < end for left, right in example.wrong)
        if not word.punctuation and (wrong or not word.supported):
            counts["missed" if word.supported else "found" if wrong else "false"] += 1
    return counts


def _figures(counts: Counter[str]) -> dict[str, float]:
    found, false, missed = counts["found"], counts["false"], counts["missed"]
    figures = {"texts": counts["texts"], "flagged": counts["flagged"] / counts["texts"]}
    if found + missed:
        figures["precision"] = found / max(found + false, 1)
        figures["recall"] = found / (found + missed)
        figures["f1"] = 2 * found / (2 * found + false + missed)
    return {name: round(value, 3) for name, value in figures.items()}


def _roles_caught(examples: list[Planted]) -> dict[str, float]:
    pairs = [(example.record, example.text) for example in examples]
    judged = load_auditor(DEFAULT_MODEL).audit_all(pairs)
    doubted = sum((verdict.entailment or 0) < ENTAILED for verdict in judged)
    caught = sum(_count(load_auditor(), example)["found"] > 0 for example in examples)
    shares = {"matching": caught / len(pairs), "entailment alone": doubted / len(pairs)}
    return {"texts": len(pairs)} | {name: round(share, 3) for name, share in shares.items()}


def speed(_: argparse.Namespace) -> dict[str, Any]:
    """The whole command, on one text for each record, in CPU time: the best of three runs."""
    result = {}
    for corpus, name in (TRAINING | {"wikibio-de": "wikibio-de/train.jsonl"}).items():
        records = [record for record in read_records(DATA / name) if record.references]
        with tempfile.TemporaryDirectory() as folder:
            lines = [json.loads(record_to_line(record)) for record in records]
            for file, chosen in (("all.jsonl", lines), ("one.jsonl", lines[:1])):
                text = "".join(json.dumps(x | {"text": x["text"][:1]}) + "\n" for x in chosen)
                Path(folder, file).write_text(text, encoding="utf-8")
            whole, start = (
                min(_seconds(Path(folder, file)) for _ in range(3))
                for file in ("all.jsonl", "one.jsonl")
            )
        result[corpus] = {
            "records": len(records),
            "seconds to start": round(start, 2),
            "records a second": round(len(records) / whole),
            "records a second once started": round(len(records) / (whole - start)),
        }
    return result


def _seconds(file: Path) -> float:
    command = Path(sys.executable).with_name("cdec-audit")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    arguments = [str(command), "--input", str(file), "--output-format", "jsonl"]
    subprocess.run(arguments, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    measures = {"ratings": ratings, "planted": planted, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--split", choices=("valid", "test"), default="test")
    parser.add_argument("--entailment", action="store_true", help="also run the entailment model")
    parser.add_argument("--phrases", action="store_true", help="also try a record table")
    args = parser.parse_args()
    print(json.dumps(measures[args.measure](args), indent=2))


if __name__ == "__main__":
    main()
