"""Leaving doubted words out of a text together with their phrases, so that a sentence remains."""

from collections.abc import Container
from dataclasses import replace

from cdec.faithful.cleaning import without_spans
from cdec.records import Record
from cdec.verify.combiner import unsupported_spans
from cdec.verify.verdict import AuditedWord, Verdict
from cdec.verify.verifier import SUPPORTED, Code, Reason


def without_doubted(
    record: Record, verdict: Verdict, doubted: Container[int], keep_fields: bool = False
) -> Verdict:
    """Cut the phrases of the words at these indices. One that the sentence needs stays, marked."""
    words = tuple(_marked(word, i in doubted) for i, word in enumerate(verdict.words))
    spans = tuple(unsupported_spans(verdict.document, words))
    marked = replace(verdict, words=words, spans=spans)
    return without_spans(record, marked, recast=True, keep_fields=keep_fields)


def _marked(word: AuditedWord, doubted: bool) -> AuditedWord:
    """Let the model's confidence overrule what matching made of a word."""
    if doubted != word.supported:
        return word
    if doubted:
        return word._replace(support=0.0, reason=Reason(Code.NOT_IN_RECORD))
    return word._replace(support=SUPPORTED, reason=Reason(Code.INFERRED))
