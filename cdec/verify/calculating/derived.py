"""Checking the numbers that follow from a record: counts, totals, differences and spans of time."""

from collections.abc import Iterator
from itertools import chain

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.counts import counts
from cdec.verify.calculating.differences import differences
from cdec.verify.calculating.results import Result
from cdec.verify.calculating.settling import accept, decide, leave_open, shown
from cdec.verify.calculating.spans import spans
from cdec.verify.calculating.sums import shares, totals
from cdec.verify.grammar import CARDINALS, ORDINALS
from cdec.verify.matching.text import Kind
from cdec.verify.values.amounts import Amount, Bound
from cdec.verify.values.index import label_stems
from cdec.verify.values.terms import TokenType, is_year

_IN_WORDS = {number: word for word, number in CARDINALS.items()}


def check_numbers(clause: Clause) -> None:
    text = clause.text
    for said in clause.amounts:
        first = text.terms[said.numbers[0]]
        is_ordinal = first.spelling in ORDINALS or first.spelling.endswith(("st", "nd", "rd", "th"))
        is_label = first.stem in text.index.labels and not said.entries
        if is_ordinal or is_label or text.word_of[said.numbers[0]] in text.calculations:
            continue
        if said.entries and (is_year(first) or _is_own_field(clause, said)):
            continue
        if said.amount.strict and not said.entries and clause.is_denied(said.terms.start - 2):
            leave_open(text, said.numbers)  # "nothing costs more than 10"
            continue
        derivations = (counts, spans, differences, totals, shares, _bounded)
        results = list(chain.from_iterable(derive(clause, said) for derive in derivations))
        if said.entries or text.kind(said.numbers[0]) is Kind.DIFFERS:
            results = [result for result in results if result.is_sure]  # it is in the record too
        sure = next((result for result in results if result.is_sure), None)
        if right := next((r for r in results if _agrees(clause, said, r)), None):
            # Where the words plainly call for another result, this one may agree by chance.
            if right.is_sure or not sure:
                _accept(clause, said, right)
            else:
                leave_open(text, said.numbers)
        elif sure:
            decide(
                text,
                said.numbers,
                False,
                sure.working,
                sure.entries,
                _written(said, sure, first.spelling),
            )


def _is_own_field(clause: Clause, said: Said) -> bool:
    """Is the amount a part of a value's words, or a field's value that needs no arithmetic?"""
    entries, figures = clause.text.index.entries, clause.stated(said)
    is_summary = clause.keys & cues.TOTALS or clause.stems & cues.AVERAGES
    for figure in figures:
        tables = [t for t in clause.tables if figure.entry in t.places and t.has_peers]
        if (
            clause.stems & cues.AVERAGES
            and label_stems(entries[figure.entry].label) & cues.AVERAGES
        ):
            return True
        parts = [t for t in clause.tables if figure.entry in t.places and figure.units]
        if parts and not tables and clause.keys & cues.TOTALS:  # `cook_minutes` is no total
            return not cues.TOTALS.isdisjoint(entries[figure.entry].name.replace("_", " ").split())
        if not tables and (is_summary or clause.sentence.naming(entries[figure.entry].name)):
            return True
        if not is_summary and any(clause.naming(t.places[figure.entry][0].name) for t in tables):
            return not (clause.keys & {"by", "than"} or clause.stems & cues.GAPS)
    kinds = {clause.text.kind(i) for i in (said.numbers[-1], said.numbers[-1] + 1)}
    match = clause.text.matches[said.numbers[-1] + 1] if len(kinds) == 1 and not figures else None
    return match is not None and match.entries == said.entries


def _bound(clause: Clause, said: Said) -> tuple[Bound | None, bool]:
    """Return the amount's bound, and whether the text says that it is reached, as "up to" does."""
    amount = said.amount
    word = clause.text.document.visible.text[amount.bound_start : amount.start].strip().lower()
    is_reached = word.startswith(("from", "up to", "as ", "start", "max", "min"))
    return None if amount.bound is Bound.ABOUT else amount.bound, is_reached


def _agrees(clause: Clause, said: Said, result: Result) -> bool:
    known, amount = Amount(0, 0, (result.value,), 1, result.units), said.amount
    bound, is_reached = _bound(clause, said)
    if bound is None or is_reached:
        return amount.error(known) is not None
    sign = 1 if bound is Bound.ABOVE else -1
    gaps = (sign * (value - amount.readings[0]) for value in known.values_in(amount.units))
    return any(gap > 0 or (gap == 0 and not amount.strict) for gap in gaps)


def _bounded(clause: Clause, said: Said) -> Iterator[Result]:
    """Yield the number that a bound is on: for a column, the row that is likeliest to break it."""
    bound, is_reached = _bound(clause, said)
    if said.entries or bound is None or clause.is_denied(said.terms.start - 2):
        return
    figures, is_sure = clause.figures_for(said)
    if figures and not clause.keys & cues.TOTALS:
        # A bare number may be in thousands or millions.
        is_sure &= said.amount.step <= 1 or figures[0].value >= said.amount.step / 1000
        worst = (min if bound is Bound.ABOVE else max)(figures, key=lambda figure: figure.value)
        working = clause.text.index.entries[worst.entry].description
        yield Result(worst.value, worst.units, working, [worst.entry], is_sure and not is_reached)


def _accept(clause: Clause, said: Said, result: Result) -> None:
    text, units = clause.text, said.amount.units
    accept(text, said, result.working, result.entries, result.is_sure)
    # A unit that is given with a result is as much a claim as one given with a value.
    unit = [i for i in said.terms if text.terms[i].type is TokenType.WORD and units]
    unit = [i for i in unit if text.kind(i) >= Kind.UNKNOWN]
    if result.units or units & text.index.units or "share" in said.amount.dimensions:
        decide(text, unit, True, result.working, result.entries)
    else:
        leave_open(text, unit)


def _written(said: Said, result: Result, spelling: str) -> str | None:
    """Write the right number in the form of the wrong one, if that is a plain number."""
    amount = said.amount
    values = Amount(0, 0, (result.value,), 1, result.units).values_in(amount.units)
    if amount.bound or amount.step > 1 or len(said.numbers) > 1 or not values:
        return None
    in_words = _IN_WORDS.get(values[0]) if spelling.isalpha() else None  # type: ignore[call-overload]
    decimals = len(spelling.partition(".")[2])
    value = round(values[0], decimals) if "share" in amount.dimensions else values[0]
    return in_words or (f"{value:,.{decimals}f}" if "," in spelling else shown(value))
