"""The order in which the steps of matching run."""

from cdec.records import Record
from cdec.text.document import Document
from cdec.verify.calculating.steps import calculate
from cdec.verify.matching.polarity import check_polarity
from cdec.verify.matching.quantities import match_amounts
from cdec.verify.matching.runs import check_edges, match_runs
from cdec.verify.matching.text import Kind, Match, MatchedText
from cdec.verify.matching.times import match_clocks, match_dates
from cdec.verify.matching.variants import match_places, other_form
from cdec.verify.values.terms import TokenType


def match(record: Record, document: Document) -> MatchedText:
    """Give every word and number of the text its match, if only as one that the record lacks."""
    text = MatchedText(record, document)
    match_dates(text)
    match_clocks(text)
    runs = match_runs(text)
    match_amounts(text)
    match_places(text)
    for i in filter(text.is_open, range(len(text.terms))):
        text.matches[i] = _remaining(text, i)
    for i, term in enumerate(text.terms):
        if term.month and text.matches[i] is None and text.is_name(i):  # "May" is no verb here
            named = tuple(n for n, e in enumerate(text.index.entries) if e.label == term.key)
            text.matches[i] = (
                Match(Kind.FIELD, None, None, named) if named else Match(Kind.NEW_NAME)
            )
    for run in runs:
        check_edges(text, run)
    check_polarity(text, runs)
    calculate(text)
    return text


def _remaining(text: MatchedText, i: int) -> Match:
    if text.terms[i].type is TokenType.NUMBER:
        if found := text.index.labels.get(text.terms[i].stem):
            return Match(Kind.FIELD, "in a field's name", None, tuple(found))
        return Match(Kind.NEW_NUMBER if text.terms[i].spelling[0].isdecimal() else Kind.DERIVABLE)
    return other_form(text, i) or Match(Kind.NEW_NAME if text.is_name(i) else Kind.UNKNOWN)
