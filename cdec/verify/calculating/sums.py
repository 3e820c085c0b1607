"""Totals, averages and shares."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Said, Series
from cdec.verify.calculating.results import PERCENT, Result
from cdec.verify.calculating.settling import shown, shown_sum
from cdec.verify.calculating.tables import Figure
from cdec.verify.values.amounts import Bound
from cdec.verify.values.terms import is_year

_OWN = {"its", "their", "his", "her"}
_BY_CHANCE = 30  # a smaller number may well be some sum without meaning it


def totals(clause: Clause, said: Said) -> Iterator[Result]:
    """Yield the sums, or the averages, that the amount may state."""
    is_average = _is_nearest(clause, said, clause.cues(cues.AVERAGES))
    is_total = _is_nearest(clause, said, _total_cues(clause))
    is_announced = is_average or is_total
    is_count = clause.text.key(said.terms.start - 1) in ("other", "the", "these", "all")
    is_bound = said.amount.bound in (Bound.ABOVE, Bound.BELOW)
    if (
        is_count
        or (is_bound and not is_announced)
        or ("share" in said.amount.dimensions and not is_announced)
    ):
        return
    for figures, is_plain in _addends(clause, said, is_announced):
        total, working = sum(figure.value for figure in figures), shown_sum(figures)
        if is_average:
            total, working = total / len(figures), f"({working}) / {len(figures)}"
        entries = [figure.entry for figure in figures]
        working = f"{working} = {shown(total)}"
        yield Result(total, figures[0].units, working, entries, is_announced and is_plain)
    if "per" in clause.keys or is_average:
        for a, b in permutations(clause.plain_figures(), 2):
            if b.value and clause.naming(clause.text.index.entries[b.entry].name):
                working = f"{shown(a.value)} / {shown(b.value)} = {shown(a.value / b.value)}"
                yield Result(a.value / b.value, a.units, working, [a.entry, b.entry], False)


def _total_cues(clause: Clause) -> list[int]:
    key = clause.text.key
    in_all = [i for i in clause.cues({"all"}) if key(i - 1) == "in" and not key(i + 1).isalpha()]
    return [
        *clause.cues(cues.TOTALS),
        *in_all,
        *(i for i in clause.cues({"add"}) if key(i + 1) == "up"),
    ]


def _is_nearest(clause: Clause, said: Said, cue_terms: Sequence[int]) -> bool:
    """Is this the amount that one of the cues belongs to?"""

    def distance(cue: int, other: Said) -> float:
        is_date = is_year(clause.text.terms[other.numbers[0]])
        gap = min(abs(cue - other.terms[0]), abs(cue - other.terms[-1]))
        return gap + 100 * is_date + 10 * (clause.text.key(other.terms[0] - 1) == "the")

    return any(
        min(clause.amounts, key=lambda other: distance(cue, other)) is said for cue in cue_terms
    )


def _counts_things(clause: Clause, said: Said) -> bool:
    following = clause.text.terms[said.terms.stop : min(said.terms.stop + 2, clause.terms.stop)]
    return not said.amount.units and any(t.content and t.key.endswith("s") for t in following)


def _addends(clause: Clause, said: Said, is_announced: bool) -> Iterator[tuple[list[Figure], bool]]:
    """Yield figures that may be meant to be added, and whether they plainly are."""
    others = [other for other in clause.sentence.amounts if other is not said]
    others = [other for other in others if not is_year(clause.text.terms[other.numbers[0]])]
    stated = [figures[0] for other in others if (figures := clause.stated(other))]
    # In "36 goals in 90 games", the words after each number name its column.
    beside = clause.part(said.terms.start, min(said.terms.stop + 1, clause.terms.stop))
    series = beside.series(said.amount.units) if not is_announced else None
    series = series or clause.series(said.amount.units)
    if series and not said.amount.partner and (is_announced or series.table.has_peers):
        table = series.table
        rows = clause.rows(table, series.column)
        rows = clause.sentence.rows(table, series.column) if rows is None else rows
        if rows and len(rows) > 1 and table.timeline and clause.keys & {"from", "between", "to"}:
            places = [table.timeline.index(row) for row in rows]
            rows = set(table.timeline[min(places) : max(places) + 1])
        figures = series.figures(table.rows if rows is None else rows)
        if len(figures) > 1 or (figures and is_announced):
            is_named = clause.sentence.naming(series.column.name) or table.measures == [
                series.column
            ]
            # "A total of four cards" counts rows, and adds up no column.
            is_named = is_named and not (
                _counts_things(clause, said) and not beside.naming(series.column.name)
            )
            is_sum = len(figures) > 1 and (table.has_peers or len(stated) != 1)
            yield figures, bool(is_named) and (is_sum or (table.is_list and not table.timeline))
        if rows is not None and is_announced:  # "the total, led by Leeds"
            yield series.figures(table.rows), False
    if not series and (is_announced or said.amount.readings[0] > _BY_CHANCE):
        for table in (table for table in clause.tables if table.is_list):
            rows = clause.rows(table)
            for column in table.measures:  # "lamps brought in 1,400" names none
                figures = Series(table, column).figures(table.rows if rows is None else rows)
                yield from [(figures, False)] if len(figures) > 1 else ()
    if is_announced:
        for figures in (stated, clause.plain_figures()):
            alike = [converted for f in figures if (converted := f.in_units_of(figures[0]))]
            if len(figures) > 1 and len(alike) == len(figures):
                yield alike, not series and figures is stated
    elif not series and len(figures := clause.plain_figures()) > 2:  # gold, silver and bronze
        yield from [(figures, False)] if len({figure.units for figure in figures}) == 1 else ()


def shares(clause: Clause, said: Said) -> Iterator[Result]:
    """Yield the percentages that a part may be of its whole."""
    is_part = clause.text.key(said.terms.stop) == "of" or "share" in clause.keys
    if "share" not in said.amount.dimensions or not is_part:
        return
    series, wholes = clause.series(), []
    if series and series.table.has_peers and (rows := clause.rows(series.table, series.column)):
        whole = series.figures(series.table.rows)
        after = clause.part(said.terms.stop, min(said.terms.stop + 4, clause.terms.stop))
        wholes.append(
            (
                series.figures(rows),
                whole,
                bool(after.naming(series.column.name)) and not after.keys & _OWN,
            )
        )
        for base in (c for c in series.table.measures if c is not series.column):  # won, of played
            wholes.append((series.figures(rows), Series(series.table, base).figures(rows), False))
    for part, other in permutations(clause.plain_figures(), 2):
        names = (clause.text.index.entries[figure.entry].name for figure in (part, other))
        if (
            part.value < other.value
            and part.units == other.units
            and any(map(clause.naming, names))
        ):
            wholes.append(([part], [other], False))
    for parts, whole, is_sure in wholes:
        top, bottom = (sum(figure.value for figure in figures) for figures in (parts, whole))
        if parts and bottom:
            working = f"{shown(top)} / {shown(bottom)} = {shown(100 * top / bottom)}%"
            yield Result(100 * top / bottom, PERCENT, working, [f.entry for f in parts], is_sure)
