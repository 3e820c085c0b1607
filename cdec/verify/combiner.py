"""Running verifiers over texts, and combining what they find into verdicts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, tee

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.values.terms import is_punctuation
from cdec.verify.verdict import AuditedWord, UnsupportedSpan, Verdict
from cdec.verify.verifier import SUPPORTED, Assessment, Code, Finding, Flaw, Pair, Reason, Verifier

_BATCH = 64
_UNREMARKED = Finding(0, 0, 1.0, Reason(Code.NO_CLAIM))
# Faithfulness is exp(-penalties). Users' thresholds depend on the scale that these set.
_LEAST_SPAN_PENALTY, _MOST_SPAN_PENALTY = 0.3, 0.5  # as its support falls from 0.5 to 0
_FLAW_PENALTY = 0.1


class Auditor:
    """Any verifier can mark a word as unsupported, but only the main one can back a word.

    The others run first, and their findings reach the main one as advice. It may take a model's
    word for a paraphrase, say, and refuse it for a name.
    """

    def __init__(self, main: Verifier, *others: Verifier) -> None:
        self._main, self._others = main, others
        self._others_evidence = tuple(name for verifier in others for name in verifier.evidence)
        self.evidence = (*main.evidence, *self._others_evidence)

    def audit(self, record: Record, text: str) -> Verdict:
        return next(self.audit_all([(record, text)]))

    def audit_all(self, texts: Iterable[tuple[Record, str]]) -> Iterator[Verdict]:
        """Yield a verdict for each text, in order. The verifiers get the texts in batches."""
        pairs = (Pair(record, Document.from_text(text)) for record, text in texts)
        while batch := list(islice(pairs, _BATCH)):
            others = [verifier.verify(batch) for verifier in self._others]
            advised = [
                pair._replace(advice=[finding for one in theirs for finding in one.findings])
                for pair, *theirs in zip(batch, *others, strict=True)
            ]
            for pair, *assessments in zip(batch, self._main.verify(advised), *others, strict=True):
                yield self._combine(pair, assessments)

    def audit_records(
        self, rows: Iterable[tuple[Record, Sequence[str]]]
    ) -> Iterator[tuple[Record, list[Verdict]]]:
        """Like `audit_all`, for records with any number of texts each."""
        ahead, behind = tee(rows)
        stream = self.audit_all((record, text) for record, texts in ahead for text in texts)
        return ((record, list(islice(stream, len(texts)))) for record, texts in behind)

    def _combine(self, pair: Pair, assessments: Sequence[Assessment]) -> Verdict:
        words = _audited_words(pair.document, assessments)
        spans = tuple(unsupported_spans(pair.document, words))
        flaw = next((one.flaw for one in assessments if one.flaw), None)
        penalty = sum(one.penalty for one in assessments) + (_FLAW_PENALTY if flaw else 0)
        penalty += sum(map(_span_penalty, spans))
        if all(word.punctuation for word in words):
            flaw, penalty = Flaw.EMPTY, math.inf  # or saying nothing would pass any threshold
        return Verdict(
            id=pair.record.id,
            document=pair.document,
            faithfulness=math.exp(-penalty),
            words=words,
            spans=spans,
            fields_covered=tuple(assessments[0].fields_covered),
            flaw=flaw,
            entailment=next((a.entailment for a in assessments if a.entailment is not None), None),
            evidence=(*(assessments[0].evidence or self._main.evidence), *self._others_evidence),
            caveat=assessments[0].caveat,
        )


def _audited_words(
    document: Document, assessments: Sequence[Assessment]
) -> tuple[AuditedWord, ...]:
    """Give each word the weakest of the findings that overlap it."""
    main, *others = assessments
    marks = [finding for one in others for finding in one.findings if finding.support < SUPPORTED]
    weakest: dict[int, Finding] = {}
    for finding in (*main.findings, *marks):
        for i in document.words_in(finding.char_start, finding.char_end):
            if i not in weakest or finding.support < weakest[i].support:
                weakest[i] = finding
    scores = {i: token for one in assessments for i, token in one.model_tokens.items()}
    words = []
    for i, word in enumerate(document.words):
        _, _, support, reason, source = weakest.get(i, _UNREMARKED)
        words.append(
            AuditedWord(word, support, reason, source, is_punctuation(word), scores.get(i))
        )
    return tuple(words)


def unsupported_spans(
    document: Document, words: Sequence[AuditedWord]
) -> Iterator[UnsupportedSpan]:
    for supported, group in groupby(range(len(words)), key=lambda i: words[i].supported):
        if not supported:
            run = list(group)
            start, end = run[0], run[-1] + 1
            worst = min(words[start:end], key=lambda word: word.support)
            yield UnsupportedSpan(
                start, end, document.quote(start, end), worst.support, worst.reason
            )


def _span_penalty(span: UnsupportedSpan) -> float:
    share = span.support / SUPPORTED
    return _MOST_SPAN_PENALTY - share * (_MOST_SPAN_PENALTY - _LEAST_SPAN_PENALTY)
