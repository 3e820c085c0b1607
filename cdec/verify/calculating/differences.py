"""Differences: "3 more than", "by 12 points", "up 15%", "a margin of 422"."""

from collections.abc import Iterator
from itertools import permutations

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.operands import Operands, changed, compared, operands
from cdec.verify.calculating.results import PERCENT, Result
from cdec.verify.calculating.settling import shown
from cdec.verify.grammar import word_set
from cdec.verify.values.terms import is_year

_LINKS = word_set("by of about around nearly almost roughly approximately some over just a")
_NEARBY = 4  # terms


def differences(clause: Clause, said: Said) -> Iterator[Result]:
    if is_year(clause.text.terms[said.numbers[0]]):
        return
    if not (pair := _operands(clause, said)):
        yield from _any_gap(clause, said)
        return
    subject, base, _ = pair
    high, low = max(subject.value, base.value), min(subject.value, base.value)
    working = f"{shown(high)} − {shown(low)} = {shown(high - low)}"
    is_share = "share" in said.amount.dimensions
    # A number of the record is a level, unless the words plainly make it a gap.
    is_sure = (
        not said.entries or clause.text.key(said.terms.start - 1) == "by" or "than" in clause.keys
    )
    is_sure &= is_share or bool(subject.units) or not said.amount.dimensions - {"money"}
    if not is_share or subject.units == PERCENT:
        yield Result(abs(pair.gap), subject.units, working, pair.entries, is_sure)
    if is_share and base.value:
        share = 100 * abs(pair.gap / base.value)
        working = f"{working}, which is {shown(share)}% of {shown(base.value)}"
        yield Result(share, PERCENT, working, pair.entries, is_sure)


def _any_gap(clause: Clause, said: Said) -> Iterator[Result]:
    """Yield the gaps between a small record's numbers, for words such as "$25 off"."""
    nearby = range(
        max(said.terms.start - 2, clause.terms.start), min(said.terms.stop + 3, clause.terms.stop)
    )
    if any(clause.text.terms[i].stem in cues.GAPS | cues.REMAINDERS for i in nearby):
        for one, other in permutations(clause.plain_figures(), 2):
            if (pair := operands(one, other)) and pair.gap > 0:
                working = f"{shown(one.value)} − {shown(pair.base.value)} = {shown(pair.gap)}"
                yield Result(pair.gap, one.units, working, pair.entries, False)


def _operands(clause: Clause, said: Said) -> Operands | None:
    text, units = clause.text, said.amount.units
    following = range(said.terms.stop, min(said.terms.stop + _NEARBY, clause.terms.stop))
    than = next((i for i in clause.terms if i > said.terms.start and text.keys[i] == "than"), None)
    for i in following if than else ():
        if than and (text.keys[i] in cues.MORE or text.keys[i] in cues.COMPARATIVES):
            measures = cues.ADJECTIVES.get(cues.COMPARATIVES.get(text.keys[i], ""), ())
            return compared(clause, i, than, measures, units)
    verb = verb_before(clause, said)
    stems = {text.terms[i].stem for i in (verb, *following[:2]) if i in clause.terms}
    if stems & (cues.RISES | cues.FALLS) or (
        text.key(verb + 1) == "by" and clause.cues(cues.RISES | cues.FALLS)
    ):
        return changed(clause, said)
    is_margin = text.key(verb + 1) == "by" and clause.stems & (
        cues.WINS | cues.LOSSES | cues.EXCEEDS | cues.GAPS
    )
    if (is_margin or stems & cues.GAPS) and (series := clause.series(units)):
        rows = clause.sentence.rows(series.table, series.column)
        figures = series.figures(series.table.rows if len(series.table.rows) == 2 else rows or ())
        return operands(figures[0], figures[1]) if len(figures) == 2 else None
    return None


def verb_before(clause: Clause, said: Said) -> int:
    """Return the term that an amount completes: "rose" in "rose by about 5%"."""
    at = said.terms.start - 1
    while at > clause.terms.start and clause.text.keys[at] in _LINKS:
        at -= 1
    return at
