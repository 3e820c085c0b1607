"""Finding the two numbers that a comparison or a change is between."""

from collections.abc import Sequence
from typing import NamedTuple

from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.cues import RANGES, Measure
from cdec.verify.calculating.tables import Figure
from cdec.verify.values.terms import is_year
from cdec.verify.values.units import Unit


class Operands(NamedTuple):
    """What the text speaks of, and what it measures that against, in one unit."""

    subject: Figure
    base: Figure
    sign: int = 1  # as in `Series`

    @property
    def gap(self) -> float:
        return round(self.subject.value - self.base.value, 9)

    @property
    def entries(self) -> list[int]:
        return [self.subject.entry, self.base.entry]


def operands(subject: Figure | None, base: Figure | None, sign: int = 1) -> Operands | None:
    base = base.in_units_of(subject) if subject and base else None
    return Operands(subject, base, sign) if subject and base and subject != base else None


def compared(
    clause: Clause,
    cue: int,
    pivot: int,
    measures: Sequence[Measure] = (),
    units: frozenset[Unit] = frozenset(),
) -> Operands | None:
    """Find what stands on the two sides of `pivot`, which is "than" or its like."""
    left = clause.part(clause.sentence.terms.start, pivot)
    right = clause.part(pivot + 1, clause.terms.stop)
    if series := clause.series(units, measures):
        table, column = series.table, series.column
        ours = clause.part(clause.terms.start, pivot).rows(table, column) or left.rows(
            table, column
        )
        theirs = right.rows(table, column)
        if not ours and theirs and len(table.rows) == 2:
            ours = set(table.rows) - theirs
        if ours and theirs and len(ours) == len(theirs) == 1:
            one, other = (next(iter(series.figures(rows)), None) for rows in (ours, theirs))
            return operands(one, other, series.sign)
    if all(measure.names for measure in measures) and measures:
        return None
    subject = clause.part(cue, pivot).named_figure() or left.named_figure()
    return operands(subject, right.named_figure(), measures[0].sign if measures else 1)


def changed(clause: Clause, besides: Said | None = None) -> Operands | None:
    """Find the later and the earlier number of a rise or a fall."""
    ends = {word: stated_after(clause, word, besides) for word in ("from", "to")}
    if clause.cues(RANGES):
        return None  # its "from" and "to" are the least and the greatest
    if ends["from"] and ends["to"]:
        return operands(ends["to"], ends["from"])
    series = clause.series(besides.amount.units if besides else frozenset())
    if not series or not (timeline := series.table.timeline):
        return None
    rows = clause.rows(series.table, series.column)
    rows = clause.sentence.rows(series.table, series.column) if rows is None else rows
    if rows is None and ends["to"] and ends["to"].entry in series.table.places:
        rows = {series.table.places[ends["to"].entry][1]}
    places = sorted(map(timeline.index, timeline if rows is None else rows))
    if len(places) == 1:
        is_start = not places[0] or clause.keys & {"since", "after"}
        places = [places[0], len(timeline) - 1] if is_start else [places[0] - 1, places[0]]
    elif rows is not None and len(places) > 2:
        return None
    figures = series.column.figures
    return (
        operands(figures.get(timeline[places[-1]]), figures.get(timeline[places[0]]))
        if places
        else None
    )


def stated_after(clause: Clause, word: str, besides: Said | None = None) -> Figure | None:
    """Return the record's number that follows "from" or "to", unless it is a year."""
    text = clause.text
    for said in clause.amounts:
        follows = word in text.keys[max(said.terms.start - 2, 0) : said.terms.start]
        if follows and said is not besides and not is_year(text.terms[said.numbers[0]]):
            return next(iter(clause.stated(said)), None)
    return None
