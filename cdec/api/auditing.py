"""Audit texts against their records: choose the verifiers, run them, and keep totals."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from cdec.api.audit_inputs import Texts, learn_corpus, read_with_corpus, texts_to_audit
from cdec.api.journal_entries import verdict_from_json, verdict_to_json
from cdec.faithful.cleaning import cleaned_record
from cdec.journal import Journal
from cdec.phrases.folder import load_record_table
from cdec.phrases.record_table import RecordTable
from cdec.records import ReadOptions, Record, read_records, record_to_line
from cdec.scratch import Spool
from cdec.verify.combiner import Auditor
from cdec.verify.confidence import ConfidenceVerifier
from cdec.verify.divergence import Divergence
from cdec.verify.entailment import DEFAULT_MODEL, EntailmentVerifier, load_judge
from cdec.verify.loading import load_verifier
from cdec.verify.matching.verifier import MatchingVerifier
from cdec.verify.statistics.cooccurrence import MOST_TEXTS, CooccurrenceModel
from cdec.verify.statistics.phrases import PhraseVerifier
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Verifier

if TYPE_CHECKING:
    from cdec.api.generation import TrainedGenerator

logger = logging.getLogger(__name__)

Row = tuple[Record, list[Verdict]]
_Judged = tuple[list[Verdict], tuple[str, ...]]  # a record's verdicts, and any cleaned texts
_WINDOW = 64  # records


class Audit:
    """One pass over records and their texts. The totals grow as `rows` is consumed.

    With `fail_under`, a text is `failing` if it scores less, or has a word that nothing judged.
    """

    def __init__(
        self,
        auditor: Auditor,
        texts: Iterable[Texts],
        fail_under: float | None = None,
        journal: Journal | None = None,
    ) -> None:
        self.auditor, self._texts, self._fail_under = auditor, iter(texts), fail_under
        self._journal = journal or Journal()
        self.totals = Divergence()
        self.failing: Spool[Verdict] = Spool()
        self.caveats: Counter[str] = Counter()  # how many texts had each

    def rows(self) -> Iterator[Row]:
        """Yield each record with the verdicts on its texts."""
        return ((record, verdicts) for record, (verdicts, _) in self._judged(clean=False))

    def rows_with_cleaned_copy(self, out: TextIO) -> Iterator[Row]:
        """Like `rows`, but also write each record to `out` without its unsupported phrases."""
        whole = kept = total = 0
        for record, (verdicts, cleaned) in self._judged(clean=True):
            if cleaned:
                out.write(record_to_line(replace(record, references=cleaned, columns=())).decode())
            whole += sum(verdict.text in cleaned for verdict in verdicts)
            kept += len(cleaned)
            total += len(verdicts)
            yield record, verdicts
        counts = whole, kept - whole, total - kept
        logger.info("cleaned copy: %d texts whole, %d shortened, %d dropped", *counts)

    def _judged(self, clean: bool) -> Iterator[tuple[Record, _Judged]]:
        while window := list(islice(self._texts, _WINDOW)):
            judge = partial(self._judge, window, clean)
            results = self._journal.results(window, judge, _to_json, _from_json)
            for (record, _), (verdicts, cleaned) in zip(window, results, strict=True):
                for verdict in verdicts:
                    self.totals.add(record, verdict)
                self.caveats.update(verdict.caveat for verdict in verdicts if verdict.caveat)
                if (least := self._fail_under) is not None:
                    self.failing.extend(v for v in verdicts if v.faithfulness < least or v.unjudged)
                yield record, (verdicts, cleaned)

    def _judge(self, window: Sequence[Texts], clean: bool) -> list[_Judged]:
        return [
            (verdicts, cleaned_record(self.auditor, record, verdicts).references if clean else ())
            for record, verdicts in self.auditor.audit_records(window)
        ]

    def summary(self) -> dict[str, Any]:
        """Return what `cdec-audit --summary --output-format jsonl` prints."""
        return self.totals.report() | {"evidence": list(self.auditor.evidence)}


def _to_json(results: list[_Judged]) -> object:
    return [(list(map(verdict_to_json, verdicts)), cleaned) for verdicts, cleaned in results]


def _from_json(entry: Any) -> list[_Judged]:
    return [(list(map(verdict_from_json, verdicts)), tuple(cleaned)) for verdicts, cleaned in entry]


def open_audit(
    path: str,
    options: ReadOptions,
    hyps: Sequence[str] = (),
    *,
    verifier: str | None = None,
    trainpref: str | None = None,
    is_training_set: bool = False,
    phrases: Path | None = None,
    model: str | None = None,
    entailment: str | None = None,
    device: str | None = None,
    fail_under: float | None = None,
    journal: Journal | None = None,
) -> Audit:
    """Prepare to audit the records at `path`. The arguments are `cdec-audit`'s flags.

    An input that `is_training_set` serves as its own corpus, if only values are matched.
    """
    table = load_record_table(phrases) if phrases else None
    generator, remembered = None, ReadOptions()
    if model:
        from cdec.api.generation import load  # imports torch

        generator = load(model, device=device)
        remembered = generator._trained.reader

    records: Iterable[Record]
    if trainpref:
        corpus, records = read_with_corpus(
            path, trainpref, options, remembered, bool(hyps), journal
        )
    else:
        corpus, records = None, read_records(path, options, remembered=remembered)
    texts = texts_to_audit(records, path, hyps)  # bad input fails before a model is downloaded
    main = load_verifier(verifier, device=device)
    if is_training_set and isinstance(main, MatchingVerifier):
        main = MatchingVerifier(strict=True)  # or a cleaned copy would keep unjudged words
        if not (hyps or corpus):
            head = list(islice(texts, MOST_TEXTS))
            name = f"the first {MOST_TEXTS:,} rows, which serve as the corpus"
            corpus = learn_corpus((record for record, _ in head), name, journal)
            texts = chain(head, texts)
    auditor = load_auditor(entailment, corpus, table, generator, main, device)
    return Audit(auditor, texts, fail_under, journal)


def load_auditor(
    entailment: str | None = None,
    corpus: CooccurrenceModel | None = None,
    table: RecordTable | None = None,
    generator: "TrainedGenerator | None" = None,
    main: Verifier | None = None,
    device: str | None = None,
) -> Auditor:
    """Combine a verifier with the other evidence. `entailment` is as in `entailment_model`."""
    others: list[Verifier] = [corpus] if corpus else []
    if table:
        others.append(PhraseVerifier(table))
    if generator:
        others.append(ConfidenceVerifier(generator._force))
    if name := entailment_model(entailment):
        others.append(EntailmentVerifier(load_judge(name, device)))
    return Auditor(main or load_verifier(device=device), *others)


def entailment_model(name: str | None) -> str | None:
    """Resolve the value of `--entailment`: None is no model, and "" is the default one."""
    return DEFAULT_MODEL if name == "" else name
