"""Auditing a stream of texts, a window at a time, and keeping their totals."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from cdec.faithful.repair import clean
from cdec.journal import Journal
from cdec.pipeline.audit_inputs import (
    RecordTexts,
    learn_corpus,
    read_with_corpus,
    texts_about_table,
    texts_in,
    texts_to_audit,
)
from cdec.pipeline.models import refuse_unknown_columns
from cdec.records import ReadOptions, Record, RecordStream, read_records, record_to_line
from cdec.records.meanings import without_private
from cdec.scratch import Spool
from cdec.verify.auditing import audit_records
from cdec.verify.divergence import Divergence
from cdec.verify.explained import explaining
from cdec.verify.loading import MATCHING, load_verifier
from cdec.verify.statistics.cooccurrence import MOST_TEXTS
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Verifier

logger = logging.getLogger(__name__)

AuditedRow = tuple[Record, list[Verdict]]
_Judged = tuple[list[Verdict], tuple[str, ...]]  # a record's verdicts, and any cleaned texts
_WINDOW = 64  # records


class Audit:
    """One pass over records and their texts. The totals grow as `rows` is consumed.

    With `fail_under`, a text is `failing` if it scores less, or has a word that nothing judged.
    """

    def __init__(
        self,
        verifier: Verifier,
        texts: Iterable[RecordTexts],
        fail_under: float | None = None,
        journal: Journal | None = None,
    ) -> None:
        self.verifier, self._texts, self._fail_under = verifier, iter(texts), fail_under
        self._journal = journal or Journal()
        self.totals = Divergence()
        self.failing: Spool[Verdict] = Spool()
        self.caveats: Counter[str] = Counter()  # how many texts had each

    def rows(self) -> Iterator[AuditedRow]:
        """Yield each record with the verdicts on its texts."""
        return ((record, verdicts) for record, (verdicts, _) in self._judged(cleans=False))

    def rows_with_cleaned_copy(self, out: TextIO) -> Iterator[AuditedRow]:
        """Like `rows`, but also write each record to `out` with its texts repaired."""
        whole = kept = total = 0
        for record, (verdicts, cleaned) in self._judged(cleans=True):
            if cleaned:
                out.write(record_to_line(replace(record, references=cleaned, columns=())).decode())
            whole += sum(verdict.text in cleaned for verdict in verdicts)
            kept += len(cleaned)
            total += len(verdicts)
            yield record, verdicts
        counts = whole, kept - whole, total - kept
        logger.info("cleaned copy: %d texts whole, %d repaired, %d dropped", *counts)

    def _judged(self, cleans: bool) -> Iterator[tuple[Record, _Judged]]:
        while window := list(islice(self._texts, _WINDOW)):
            judge = partial(self._judge, window, cleans)
            results = self._journal.results(window, judge, list[_Judged])
            for (record, _), (verdicts, cleaned) in zip(window, results, strict=True):
                for verdict in verdicts:
                    self.totals.add(record, verdict)
                self.caveats.update(verdict.caveat for verdict in verdicts if verdict.caveat)
                if (least := self._fail_under) is not None:
                    self.failing.extend(v for v in verdicts if v.faithfulness < least or v.unjudged)
                yield record, (verdicts, cleaned)

    def _judge(self, window: Sequence[RecordTexts], cleans: bool) -> list[_Judged]:
        judged = []
        for record, verdicts in audit_records(self.verifier, window):
            cleaned = (clean(self.verifier, record, verdict) for verdict in verdicts if cleans)
            judged.append((verdicts, tuple(filter(None, cleaned))))
        return judged

    def summary(self) -> dict[str, Any]:
        """Return what `cdec-audit --summary --output-format jsonl` prints."""
        return self.totals.report() | {"evidence": list(self.verifier.evidence)}


def open_audit(
    path: str,
    reading: ReadOptions,
    hyps: Sequence[str],
    journal: Journal,
    *,
    verifier: str | Verifier | None,
    whole_table: bool,
    device: str | None,
    trainpref: str | None,
    is_training_set: bool,
    fail_under: float | None,
    wording: Path | None = None,
) -> Audit:
    """Prepare to audit the records at `path`. The arguments are `cdec-audit`'s flags.

    An input that `is_training_set` serves as its own corpus, if only values are matched.
    """
    explained = None
    if wording:
        from cdec.writers.wording.file import read_wording

        explained = read_wording(wording)
    records: Iterable[Record]
    if trainpref:
        corpus, records = read_with_corpus(path, trainpref, reading, bool(hyps), journal)
    else:
        columns = ReadOptions(private=explained.meanings.private) if explained else None
        corpus, records = None, read_records(path, reading, remembered=columns)
    if explained:
        if isinstance(records, RecordStream):
            refuse_unknown_columns(records, explained)
        records = (without_private(record, explained.meanings.private) for record in records)
    # Bad input fails before a model is downloaded.
    if whole_table:
        texts = texts_about_table(list(records), path, reading, texts_in(hyps[0]) if hyps else None)
    else:
        texts = texts_to_audit(records, path, hyps)
    strict = is_training_set and verifier == MATCHING  # so that unjudged words can be cut
    if strict and not (hyps or corpus or whole_table):
        head = list(islice(texts, MOST_TEXTS))
        name = f"the first {MOST_TEXTS:,} rows, which serve as the corpus"
        corpus = learn_corpus((record for record, _ in head), name, journal)
        texts = chain(head, texts)
    if verifier is None or isinstance(verifier, str):
        verifier = load_verifier(verifier, device, strict=strict, corpus=corpus)
    return Audit(
        explaining(verifier, explained.meanings if explained else None), texts, fail_under, journal
    )
