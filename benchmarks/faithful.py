"""What `--faithful` does, by measures that need no reader.

`python -m benchmarks.faithful TASK DATA PLAIN FAITHFUL FOLDER`, where DATA is binarised and the
two models were trained on it without and with `--faithful`. The outputs go to FOLDER.
"""

import argparse
import json
import re
import runpy
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest import mock

import cdec
from benchmarks import e2e_slots, harness
from cdec.corpus.folder import Corpus
from cdec.faithful import loop, problems
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer, summary
from cdec.options import Options
from cdec.pipeline.generating import generate
from cdec.pipeline.models import Models
from cdec.process import tune_process
from cdec.records import Record
from cdec.report.outputs import as_line
from cdec.search.constraints import ConstraintProcessor
from cdec.verify.auditing import audit_all
from cdec.verify.loading import load_verifier
from cdec.verify.statistics.cooccurrence import CooccurrenceModel
from cdec.verify.statistics.slots import SlotStatistics
from cdec.writers.allowed_words import AllowedWords
from cdec.writers.writer import Request

Outputs = Sequence[cdec.Generation]
_MONTHS = (
    "januar jänner februar märz april mai juni juli august september oktober november dezember"
)
_DATE_PART = re.compile(rf"\b(?:{_MONTHS.replace(' ', '|')}|\d{{4}})\b|(?<=[*†] )\d\d?\b")


def write(model: Path, records: list[Record], checked: bool) -> Outputs:
    options = Options(path=model, faithful=checked)
    return [output for _, output in generate(records, options, Models(options))]


def scores(corpus: Corpus, records: list[Record], outputs: Outputs) -> dict[str, Any]:
    scorer = Scorer(Normaliser.like(corpus.codec.tokeniser))
    for record, output in zip(records, outputs, strict=True):
        scorer.add(record, output.text)
    verdicts = audit_all(load_verifier(), zip(records, (g.text for g in outputs), strict=True))
    found = summary(scorer.statistics()) | {
        "fields": fmean(len(v.fields_covered) for v in verdicts)
    }
    if outputs[0].status:
        found["checked"] = 100 * fmean(g.status == "checked" for g in outputs)
        for name in ("shortened", "composed"):
            found[name] = 100 * fmean((g.reason or "").startswith(name) for g in outputs)
    return found


def _attributes(records: list[Record], outputs: Outputs) -> dict[str, float]:
    return e2e_slots.shares([dict(r.fields) for r in records], (g.text for g in outputs))


def _dates(records: list[Record], outputs: Outputs) -> dict[str, float]:
    def holds(record: Record, text: str) -> bool:
        known = set(re.findall(r"\w+", " ".join(value for _, value in record.fields).lower()))
        return known.issuperset(_DATE_PART.findall(text.lower()))

    texts = [output.text for output in outputs]
    covered = [
        v.fields_covered for v in audit_all(load_verifier(), zip(records, texts, strict=True))
    ]
    return {
        "no_invented_date": 100 * fmean(map(holds, records, texts)),
        # These hold only a day, which a text can hardly state without inventing the month.
        "fields_but_days": fmean(
            len(set(f) - {"geburtstag", "sterbetag", "todestag"}) for f in covered
        ),
    }


def _claims(records: list[Record], outputs: Outputs) -> dict[str, float]:
    made = runpy.run_path(str(Path(__file__).parents[1] / "docs" / "make_products.py"))
    claims, pairs = made["PRAISE"] + made["SLOGANS"], list(zip(records, outputs, strict=True))
    return {
        "with_a_claim": 100 * fmean(any(c in g.text for c in claims) for g in outputs),
        "sentences": fmean(len(re.findall(r"\.(?: [A-Z]|$)", g.text)) for g in outputs),
        "every_value": 100 * fmean(all(v in g.text for _, v in r.fields) for r, g in pairs),
    }


MEASURES: dict[str, Callable[[list[Record], Outputs], dict[str, float]]] = {
    "wikibio": lambda *_: {},
    "e2e": _attributes,
    "wikibio-de": _dates,
    "products": _claims,
}


def _unchecked(writer: loop.FaithfulWriter, requests: Sequence[Request]) -> list[Outputs]:
    records = [
        writer._main.checker.statistics.without_blanks(request.record) for request in requests
    ]
    return [list(own)[:1] for own in writer._main.writer.write(list(map(Request, records)))]


# Each takes one part out of `--faithful`.
ABLATIONS: dict[str, list[tuple[Any, str, Any]]] = {
    "no-reward": [(AllowedWords, "coverage_targets", lambda *_: [])],
    "no-permitting": [(ConstraintProcessor, "_restrict", lambda *_: None)],
    "no-cooccurrence": [
        (CooccurrenceModel, "backed_words", lambda *_: {}),
        (AllowedWords, "backed_by", lambda allowed, _: list(allowed._needs)),
    ],
    "no-phrasing": [
        (SlotStatistics, "unusual_wording", lambda *_: ()),
        (SlotStatistics, "fragments", lambda *_: ()),
    ],
    "no-guesses": [(problems, "guesses", lambda *_: ())],
    "no-back-off": [
        (loop, "_MOST_SHORTENED", 0),
        (loop.FaithfulWriter, "_fall_back", lambda *_: {}),
    ],
    "no-check": [(loop.FaithfulWriter, "write", _unchecked)],
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("task", choices=[*MEASURES, "ablation"])
    for name in ("data", "plain", "faithful", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--name", help="of the result file; by default the task")
    parser.add_argument("--records", type=int, help="only the first N")
    args = parser.parse_args()
    tune_process()
    corpus, name = Corpus(args.data), f"faithful-{args.name or args.task}"
    records = list(corpus.split("test" if args.task in MEASURES else "valid"))[: args.records]
    systems = {"plain": (args.plain, False), "faithful": (args.faithful, True)}
    if args.task == "ablation":
        systems |= {"no-repair": (args.plain, True), "repair-alone": (args.faithful, False)}
        systems |= dict.fromkeys(ABLATIONS, (args.faithful, True))
    args.folder.mkdir(parents=True, exist_ok=True)
    figures: dict[str, Any] = {"records": len(records)}
    for system, (model, checked) in systems.items():
        with ExitStack() as patches:
            for patch in ABLATIONS.get(system, ()):
                patches.enter_context(mock.patch.object(*patch))
            outputs = write(model, records, checked)
        lines = "".join(json.dumps(as_line(output)) + "\n" for output in outputs)
        (args.folder / f"{system}.jsonl").write_text(lines, encoding="utf-8")
        own = MEASURES.get(args.task, MEASURES["wikibio"])(records, outputs)
        figures[system] = scores(corpus, records, outputs) | own
    if args.task == "e2e":
        figures["challenge_baseline"] = e2e_slots.challenge_baseline()
    harness.record(name, figures)


if __name__ == "__main__":
    main()
