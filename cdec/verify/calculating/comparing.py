"""Comparisons between two numbers: "more cats than dogs", "taller than", "twice as many as"."""

from collections.abc import Sequence
from itertools import pairwise

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause
from cdec.verify.calculating.cues import Measure
from cdec.verify.calculating.operands import Operands, compared, operands
from cdec.verify.calculating.settling import decide, leave_open, shown

_ROUGHLY = 0.05  # how far from twice "twice as many" may be
_OPPOSITES = {
    "more": "fewer",
    "fewer": "more",
    "less": "more",
    "higher": "lower",
    "lower": "higher",
}


def measures_at(
    clause: Clause, i: int, degrees: dict[str, int], graded: dict[str, str]
) -> Sequence[Measure]:
    """Return what "taller" or "less expensive" measures. `degrees` has "more" or "most"."""
    key, following = clause.text.keys[i], clause.text.key(i + 1)
    if key not in degrees:
        return cues.ADJECTIVES[graded[key]]
    plain = [Measure(1, frozenset(), frozenset())]
    return [m._replace(sign=m.sign * degrees[key]) for m in cues.ADJECTIVES.get(following, plain)]


def check_comparisons(clause: Clause) -> None:
    text = clause.text
    bounds = {
        i
        for s in clause.amounts
        if s.amount.bound
        for i in text.terms_at(s.amount.bound_start, s.amount.start)
    }
    pivots = [i for i in clause.exactly({"than"}) if i not in bounds]
    for i in clause.exactly({*cues.MORE, *cues.COMPARATIVES}) if pivots else ():
        if (pivot := next((p for p in pivots if p > i), None)) and i not in bounds:
            measures = measures_at(clause, i, cues.MORE, cues.COMPARATIVES)
            _check_order(clause, i, compared(clause, i, pivot, measures))
    for i in clause.exactly({*cues.MORE, *cues.COMPARATIVES}) if not pivots else ():
        if i not in bounds and text.key(i + 1) != "than":
            _check_bare(clause, i)
    for i in clause.cues(cues.EXCEEDS):
        if not any(0 < said.terms.start - i <= 2 for said in clause.amounts):  # that is a bound
            _check_order(clause, i, compared(clause, clause.terms.start, i))
    places = clause.exactly({"as"})
    for i, pivot in pairwise(places):
        is_degree = text.key(i + 1) in ("many", "much") or text.key(i + 1) in cues.ADJECTIVES
        is_idiom = text.keys[i + 1 : i + 3] == ["long", "as"]
        if is_degree and not is_idiom and i not in bounds:
            _check_ratio(clause, i, pivot)


def _check_bare(clause: Clause, i: int) -> None:
    """Check a comparative with no "than", where a table has just the two things to compare."""
    measures = measures_at(clause, i, cues.MORE, cues.COMPARATIVES)
    series = clause.series(measures=measures)
    if not series or not series.table.has_peers or len(series.table.rows) != 2:
        return
    if not (
        clause.naming(series.column.name) or any(m.names & series.column.stems for m in measures)
    ):
        return
    table = series.table
    mentions = [m for m in clause.sentence.mentions(table) if m.columns.isdisjoint(table.measures)]
    named = [min(m.rows) for m in mentions if len(m.rows) == 1 and m.terms.start < i]
    row = next(iter(named[:1] or table.timeline[1:]), None)  # "closed higher" is of the later one
    if row is not None:
        figures = series.column.figures
        _check_order(clause, i, operands(figures.get(row), figures.get(1 - row), series.sign))


def _check_order(clause: Clause, i: int, pair: Operands | None) -> None:
    text = clause.text
    if pair is None or clause.is_denied(i):
        leave_open(text, [i] if pair or not clause.record_has({"than"}) else [])
        return
    correction = _OPPOSITES.get(text.keys[i]) if pair.gap else None
    if correction == "fewer" and not text.key(i + 1).endswith("s"):
        correction = "less"
    is_graded = text.keys[i] in cues.MORE and text.key(i + 1) in cues.ADJECTIVES
    own = [i, i + 1] if is_graded else [i]
    decide(
        text,
        own,
        pair.gap * pair.sign > 0,
        _working(pair),
        pair.entries,
        None if is_graded else correction,
    )


def _check_ratio(clause: Clause, i: int, pivot: int) -> None:
    """Check "as many as", with any "twice" or "three times" before it."""
    text, factor, start = clause.text, 1.0, i
    if text.key(i - 1) in cues.FACTORS:
        factor, start = cues.FACTORS[text.keys[i - 1]], i - 1
    elif text.key(i - 1) == "times" and (times := text.terms[i - 2].amount):
        factor, start = times, i - 2
    pair = compared(clause, i, pivot, cues.ADJECTIVES.get(text.keys[i + 1], ()))
    is_hedged = text.key(start - 1) in ("than", "least", "over", "nearly", "almost", "about")
    if pair is None or clause.is_denied(i) or is_hedged or (pair.sign < 0 and factor != 1):
        leave_open(text, range(start, i + 2))
        return
    expected = factor * pair.base.value
    holds = abs(pair.subject.value - expected) <= _ROUGHLY * abs(expected) * (factor != 1)
    decide(text, range(start, i + 2), holds, _working(pair), pair.entries)


def _working(pair: Operands) -> str:
    relation = ">" if pair.gap > 0 else "<" if pair.gap else "="
    return f"{shown(pair.subject.value)} {relation} {shown(pair.base.value)}"
