"""Finding values that a text gives only in part, and placeholders that it gives as values."""

import re
from collections.abc import Callable, Iterator, Sequence

from cdec.verify.grammar import QUALIFIERS
from cdec.verify.matching.text import Kind, MatchedText
from cdec.verify.names import subject_names
from cdec.verify.statistics.slots import Problem
from cdec.verify.values.amounts import find_amounts
from cdec.verify.values.index import Entry
from cdec.verify.values.terms import Term, TokenType, is_year
from cdec.verify.values.units import spellings
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Code

_LONGEST_ITEM = 6  # terms; from a longer one, a text may quote
_PLACEHOLDER = re.compile(
    r"""\b\d{4}-(?:00|\d\d-00)\b | \b0000-\d\d | \b00[./]\d\d[./]\d{4}  # a date's unknown parts
      | </?(?:unk|none|null|s|pad)> | \{\w*\} | \b(?:N/A|NaN|NULL)\b | \ufffd
      | (?<!\d)(?<!\d[ ])[£$€¥₹](?![ ]?[-−]?\.?\d)  # a currency that has lost its number""",
    re.VERBOSE,
)


def placeholders(verdict: Verdict) -> Iterator[Problem]:
    for found in _PLACEHOLDER.finditer(verdict.text):
        if words := verdict.document.words_in(*found.span()):
            yield Problem(f"“{found[0]}” stands in for a value", words.start, words.stop)


def partial_values(
    text: MatchedText, verdict: Verdict, is_given_whole: Callable[[str], bool]
) -> Iterator[Problem]:
    """Yield each value that lacks a part: "£40" of `£40 per month`, "oak" of `oak veneer`.

    Amounts must be whole, and qualifiers kept. Other words must be, in a field that
    `is_given_whole`. One item of a list may stand alone, unless the items are shares.
    """
    said = {term.stem for term in text.terms}
    has_unit = {n for m in text.matches if m and m.kind is Kind.EQUAL for n in m.entries}
    names = subject_names(text.index.record)
    for terms, numbers in text.mentions():
        first, last = text.word_of[terms[0]], text.word_of[terms[-1]]
        if verdict.tokens[first].code is not Code.VALUE:
            continue
        if all(text.terms[i].stem in text.index.labels for i in terms):
            continue  # it may word a field's name, and meet a value by chance
        lacks = []
        for number in numbers:
            entry = text.index.entries[number]
            whole = entry.fact not in names and is_given_whole(entry.fact.name)
            missing = [t for t in _needed(text, terms, entry, whole) if t.stem not in said]
            units = spellings() if number in has_unit else ()
            lacks.append(_lost_bound(text, entry) or any(t.key not in units for t in missing))
        if all(lacks):
            quoted, name = (
                verdict.document.quote(first, last + 1),
                text.index.entries[numbers[0]].name,
            )
            yield Problem(f"“{quoted}” is only a part of {name}", first, last + 1)


def _needed(text: MatchedText, terms: range, entry: Entry, whole: bool) -> list[Term]:
    """Return the terms of the value that must be stated along with these."""
    value, match = entry.value, text.matches[terms[0]]
    keys = [term.key for term in value.terms]
    if value.dates:
        return _qualifier(text, terms, value.terms[: value.dates[0].start])
    if not (match and match.verbatim) or text.keys[terms[0]] not in keys:
        return []
    at = keys.index(text.keys[terms[0]])
    start, end = max(i for i in value.breaks if i <= at), min(i for i in value.breaks if i > at)
    if value.text.count("%") > 1:
        start, end = 0, len(keys)
    item = value.terms[start:end]
    counts = any(
        t.type is TokenType.NUMBER and not is_year(t) for t in (text.terms[i] for i in terms)
    )
    if len(item) <= _LONGEST_ITEM and (whole or (counts and _starts_with_amount(entry))):
        return [term for term in item if term.content and not _is_bound(term, entry)]
    return _qualifier(text, terms, value.terms[start:at])


def _qualifier(text: MatchedText, terms: range, earlier: Sequence[Term]) -> list[Term]:
    """Return a word such as "former" from the end of `earlier`, if the text has none like it."""
    before = [term for term in earlier[-2:] if term.key not in ("than", "to")][-1:]
    kept = not QUALIFIERS.isdisjoint(text.keys[max(terms[0] - 4, 0) : terms[0]])
    return [term for term in before if term.key in QUALIFIERS and not kept]


def _starts_with_amount(entry: Entry) -> bool:
    amounts = find_amounts(entry.value.text)
    return bool(amounts) and amounts[0].bound_start <= 1


def _is_bound(term: Term, entry: Entry) -> bool:
    """A bound may be put in other words, so `_lost_bound` judges it."""
    text = entry.value.text.lower()
    return any(
        term.spelling in text[a.bound_start : a.start] for a in find_amounts(entry.value.text)
    )


def _lost_bound(text: MatchedText, entry: Entry) -> bool:
    """Does the text give "2 kg" for `~2 kg`?"""
    said = find_amounts(text.document.visible.text)
    for known in find_amounts(entry.value.text)[:1]:
        same = [amount for amount in said if amount.error(known) == 0]
        if known.bound and not known.bound_start and same:
            return all(amount.bound is not known.bound for amount in same)
    return False
