"""Running a verifier over texts, and turning what it finds into verdicts."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, tee

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.verdict import AuditedToken, Verdict
from cdec.verify.verifier import SUPPORTED, Assessment, Code, Finding, Flaw, Pair, Reason, Verifier

_BATCH = 64
_UNREMARKED = Finding(0, 0, 1.0, Reason(Code.NO_CLAIM))
# Faithfulness is exp(-penalties). Users' thresholds depend on the scale that these set.
_SPAN_PENALTY, _CONFLICT_PENALTY, _FLAW_PENALTY = 0.3, 0.5, 0.1
_CONFLICTS = (Code.CONTRADICTED, Code.WRONG_ROLE)


def audit(verifier: Verifier, record: Record, text: str) -> Verdict:
    return audit_pairs(verifier, [Pair.of(record, text)])[0]


def audit_all(verifier: Verifier, texts: Iterable[tuple[Record, str]]) -> Iterator[Verdict]:
    """Yield a verdict for each text, in order. The verifier gets the texts in batches."""
    pairs = (Pair.of(record, text) for record, text in texts)
    while batch := list(islice(pairs, _BATCH)):
        yield from audit_pairs(verifier, batch)


def audit_records(
    verifier: Verifier, rows: Iterable[tuple[Record, Sequence[str]]]
) -> Iterator[tuple[Record, list[Verdict]]]:
    """Like `audit_all`, for records with any number of texts each."""
    ahead, behind = tee(rows)
    stream = audit_all(verifier, ((record, text) for record, texts in ahead for text in texts))
    return ((record, list(islice(stream, len(texts)))) for record, texts in behind)


def audit_pairs(verifier: Verifier, pairs: Sequence[Pair]) -> list[Verdict]:
    """Audit one batch of texts that are matched already."""
    found = zip(pairs, verifier.verify(pairs) if pairs else (), strict=True)
    return [_verdict(pair, assessment, verifier.evidence) for pair, assessment in found]


def _verdict(pair: Pair, assessment: Assessment, evidence: Sequence[str]) -> Verdict:
    tokens = _tokens(pair.document, assessment.findings)
    is_empty = all(token.punctuation for token in tokens)
    verdict = Verdict(
        id=pair.record.id,
        text=pair.document.text,
        faithfulness=0.0,
        fields_covered=tuple(assessment.fields_covered),
        ill_formed=Flaw.EMPTY if is_empty else assessment.flaw,
        evidence=tuple(assessment.evidence or evidence),
        caveat=assessment.caveat,
    ).with_tokens(tokens)
    if is_empty:  # it keeps a score of 0, or saying nothing would pass any threshold
        return verdict
    penalty = assessment.penalty + (_FLAW_PENALTY if assessment.flaw else 0)
    # Unverified spans are no errors, so they cost as one, and only in a text that has no error.
    for span in verdict.errors or verdict.unsupported_spans[:1]:
        penalty += _CONFLICT_PENALTY if span.code in _CONFLICTS else _SPAN_PENALTY
    return replace(verdict, faithfulness=round(math.exp(-penalty), 4))


def _tokens(document: Document, findings: Sequence[Finding]) -> list[AuditedToken]:
    """Give each word the weakest of the findings that overlap it."""
    weakest: dict[int, Finding] = {}
    for finding in findings:
        for i in document.words_in(finding.char_start, finding.char_end):
            if i not in weakest or finding.support < weakest[i].support:
                weakest[i] = finding
    tokens = []
    for i, word in enumerate(document.words):
        _, _, support, reason, source = weakest.get(i, _UNREMARKED)
        token = AuditedToken(
            token=word,
            char_start=document.starts[i],
            char_end=document.ends[i],
            support=support,
            supported=support >= SUPPORTED,
            source=source,
            code=reason.code,
            evidence=reason.message,
            field=reason.field,
            verbatim=reason.verbatim,
            correction=reason.correction,
        )
        tokens.append(token)
    return tokens
