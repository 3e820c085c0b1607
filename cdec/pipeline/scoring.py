"""Score systems' outputs against references, and against the records themselves."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from cdec.errors import CdecError
from cdec.metrics.hypotheses import System, read_outputs
from cdec.metrics.normaliser import Normaliser
from cdec.metrics.scoring import Scorer, compare
from cdec.records import ReadOptions, Record, read_records
from cdec.records.input_file import read_lines, without_blank_end
from cdec.report.lines import has_words
from cdec.report.sweep import sweep
from cdec.text.words import Tokeniser, looks_tokenised
from cdec.verify.auditing import audit_all
from cdec.verify.divergence import Divergence
from cdec.verify.loading import load_verifier
from cdec.verify.verifier import Verifier

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class EvaluationSet:
    """The records, with their references, that outputs are scored against."""

    name: str  # for messages
    records: list[Record]
    lang: str = "en"
    tokenised: bool = False  # True if the format says so; otherwise the references decide
    has_fields: bool = True  # False if only references were given

    @cached_property
    def referenced(self) -> list[int]:
        """The positions of the records that have a reference."""
        positions = [i for i, record in enumerate(self.records) if record.references]
        if positions and (missing := len(self.records) - len(positions)):
            logger.warning("%d records have no reference and are not scored", missing)
        return positions

    def normaliser(self, cased: bool = False) -> Normaliser:
        references = (self.records[i].references[0] for i in self.referenced)
        return Normaliser(self.tokenised or looks_tokenised(references), cased, self.lang)


def read_evaluation_set(
    path: str | None,
    options: ReadOptions,
    reference_files: Sequence[str] = (),
    *,
    lang: str = "en",
    need_text: bool = False,
) -> EvaluationSet:
    """Read the records at `path`. `reference_files`, one line a record, replace their own texts."""
    columns = [read_lines(file) for file in reference_files]
    if path:
        stream = read_records(path, options, need_text=need_text)
        data = EvaluationSet(path, list(stream), lang, tokenised=bool(stream.tokenised))
    elif columns:
        records = [Record(i, ()) for i in range(len(columns[0]))]
        data = EvaluationSet(reference_files[0], records, lang, has_fields=False)
    else:
        raise CdecError("nothing to score against; give --input or --ref")
    if not columns:
        return data

    columns = [without_blank_end(lines, len(data.records)) for lines in columns]
    for file, lines in zip(reference_files, columns, strict=True):
        if len(lines) != len(data.records):
            raise CdecError(
                f"{file}: has {len(lines)} lines, but {data.name} has {len(data.records)} records; "
                "give one line a record, blank where it has no reference"
            )
    records = [
        replace(record, references=tuple(filter(str.strip, texts)))
        for record, *texts in zip(data.records, *columns, strict=True)
    ]
    return replace(data, records=records)


def score(
    data: EvaluationSet,
    systems: Sequence[System],
    *,
    cased: bool = False,
    parent_lambda: float | None = 0.5,
    resamples: int = 1000,
    verifier: str | None = None,
    device: str | None = None,
) -> dict[str, Any]:
    """Return what `cdec-score --json` prints. Later systems are tested against the first.

    BLEU needs references, and PARENT fields too. The audit's figures need only fields; being slow,
    they are given only if a `verifier` is named or there are no references.
    """
    if data.referenced:
        result = _reference_scores(data, systems, data.normaliser(cased), parent_lambda, resamples)
    elif data.has_fields and data.records:
        logger.warning(
            "%s has no references, so no BLEU or PARENT; see --ref, --text-field", data.name
        )
        result = _lengths_only(data, systems)
    else:
        raise CdecError(
            f"{data.name}: has no references; give --ref, or name them with --text-field"
        )
    if data.has_fields and (verifier or not data.referenced):
        loaded = load_verifier(verifier, device)
        for row, system in zip(result["systems"], systems, strict=True):
            row |= audit_totals(loaded, data.records, system.texts)
        result["evidence"] = list(loaded.evidence)
    return result


def sweep_thresholds(data: EvaluationSet, path: str, thresholds: Iterable[float]) -> dict[str, Any]:
    """Return what `cdec-sweep --json` prints. `path` is the `jsonl` output for `data`."""
    lines = read_outputs(path, data.records, data.name)
    for number, line in enumerate(lines, 1):
        if not has_words(line):
            raise CdecError(
                f"{path}, line {number}: has no words with confidences; "
                "write the file with cdec-generate --output-format jsonl"
            )
    if not data.referenced:
        raise CdecError(f"{data.name}: has no references; name them with --text-field")
    rows = [(data.records[i], lines[i]) for i in data.referenced]
    scorer = Scorer(data.normaliser())
    points = sweep(rows, sorted(set(thresholds)), scorer)
    return {"thresholds": points, "records": len(rows), "signatures": scorer.signatures()}


def audit_totals(
    verifier: Verifier, records: Sequence[Record], texts: Sequence[str]
) -> dict[str, Any]:
    """One system's figures that need no reference, such as its mean faithfulness."""
    totals = Divergence()
    verdicts = audit_all(verifier, zip(records, texts, strict=True))
    for record, verdict in zip(records, verdicts, strict=True):
        totals.add(record, verdict)
    return totals.totals()


def _reference_scores(
    data: EvaluationSet,
    systems: Sequence[System],
    normaliser: Normaliser,
    parent_lambda: float | None,
    resamples: int,
) -> dict[str, Any]:
    scorers = [Scorer(normaliser, parent_lambda) for _ in systems]
    for scorer, system in zip(scorers, systems, strict=True):
        for i in data.referenced:
            scorer.add(data.records[i], system.texts[i])
    scores = compare([scorer.statistics() for scorer in scorers], resamples)
    rows: list[dict[str, Any]] = [
        {"name": system.name} | row for system, row in zip(systems, scores, strict=True)
    ]
    signatures = scorers[0].signatures()
    if not data.has_fields:  # PARENT has no meaning without them
        del signatures["parent"]
        for row in rows:
            row["parent"] = None
            row["interval"] = {"bleu": row["interval"]["bleu"]}
            row["p"] = {"bleu": row["p"]["bleu"]}
    return {"systems": rows, "records": len(data.referenced), "signatures": signatures}


def _lengths_only(data: EvaluationSet, systems: Sequence[System]) -> dict[str, Any]:
    tokeniser = Tokeniser(lang=data.lang)
    rows = []
    for name, texts in systems:
        length = fmean(len(tokeniser.split(text)) for text in texts)
        rows.append({"name": name, "bleu": None, "parent": None, "length": length})
    return {"systems": rows, "records": len(data.records), "signatures": {}}
