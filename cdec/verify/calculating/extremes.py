"""The greatest and the least of a column, and the range between them."""

from collections.abc import Callable, Iterator, Sequence, Set
from statistics import fmean

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Mention, Said, Series
from cdec.verify.calculating.comparing import measures_at
from cdec.verify.calculating.cues import Measure
from cdec.verify.calculating.settling import accept, decide, leave_open, shown
from cdec.verify.calculating.tables import Figure
from cdec.verify.grammar import ORDINALS, word_set
from cdec.verify.values.amounts import Amount
from cdec.verify.values.terms import is_year

_LEVELS = {"high": 1, "low": -1}  # as in "a high of 12"
_ENDS_OF_A_PERIOD = ("from", "to", "through", "between", "since")
_EXTREMES = {*cues.SUPERLATIVES, *cues.MOST, *cues.PEAKS, *_LEVELS, "max", "min", "best", "last"}
_SUMMARIES = cues.TOTALS | {"average", "most", "least", "fewest"}
# These may leave some rows out, and do not say which.
_NARROWING = word_set(
    """highs lows generally typically usually when daytime nighttime overnight night morning
    afternoon evening"""
)
_REACH = 8  # terms from a superlative to its amount


def check_extremes(clause: Clause) -> None:
    text = clause.text
    found = list(_superlatives(clause))
    for at, (i, measures) in enumerate(found):
        # In "A is the largest and B the smallest", each has the words from the "and".
        joints = [j for j in clause.terms if text.keys[j] in ("and", "to", ",")]
        start = max(
            (j for j in joints if at and found[at - 1][0] < j < i), default=clause.terms.start
        )
        stop = min(
            (j for j in joints if at + 1 < len(found) and i < j < found[at + 1][0]),
            default=clause.terms.stop,
        )
        own = clause.part(start, stop)
        said = _amount_of(own, i)
        series = (said and _series_of(own, said, measures)) or own.series(measures=measures)
        is_one_of = "of" in text.keys[max(i - 2, 0) : i] or "among" in text.keys[max(i - 2, 0) : i]
        is_several = text.key(i + 1).isdecimal()  # "the top three"
        if text.keys[i] == "top" and series and (is_several or not own.naming(series.column.name)):
            continue
        if series and not series.table.has_peers and text.keys[i] in {*cues.PEAKS, *_LEVELS}:
            continue  # "a maximum depth" is one of several depths only by its name
        is_plain = not (is_one_of or clause.is_denied(i))
        if text.keys[i] in cues.MOST and series and text.key(i + 1) not in cues.ADJECTIVES:
            is_plain &= bool(own.naming(series.column.name))  # "most frequent" is no column's
        if series and is_plain and _check_extreme(own, i, series, said):
            continue
        # "A top speed of 155" only words a field of the record.
        is_field = said and said.entries and not _series_of(own, said, ())
        may_be_said = text.keys[i] in {*cues.PEAKS, *_LEVELS} or clause.record_has(_EXTREMES)
        if not is_field and (series or not may_be_said):
            leave_open(text, [i])


def _superlatives(clause: Clause) -> Iterator[tuple[int, Sequence[Measure]]]:
    text = clause.text
    for i in clause.exactly({*cues.SUPERLATIVES, *cues.MOST, *cues.PEAKS, *_LEVELS}):
        key, before = text.keys[i], text.key(i - 1)
        if key in cues.SUPERLATIVES or (key in cues.MOST and before in ("the", "'s", "its")):
            yield i, measures_at(clause, i, cues.MOST, cues.SUPERLATIVES)
        elif key in cues.PEAKS or (key in _LEVELS and text.key(i + 1) == "of"):
            yield i, [Measure((cues.PEAKS | _LEVELS)[key], frozenset(), frozenset())]


def _amount_of(clause: Clause, i: int) -> Said | None:
    """Return the amount that the superlative at `i` is said to have."""
    amounts = [s for s in clause.amounts if not is_year(clause.text.terms[s.numbers[0]])]
    following = (
        s
        for s in amounts
        if 0 < s.terms.start - i <= _REACH and clause.text.key(s.terms.start - 1) != "the"
    )
    return next(following, None)


def _series_of(clause: Clause, said: Said, measures: Sequence[Measure]) -> Series | None:
    """Return the column that an amount is in: the one that the words name, if it is in that."""
    named = clause.series(said.amount.units, measures)
    holding = [
        Series(table, table.places[number][0], measures[0].sign if measures else 1)
        for number in said.entries
        for table in clause.tables
        if table.has_peers and number in table.places and table.places[number][0] in table.measures
    ]
    if named and (not said.entries or any(named.column is series.column for series in holding)):
        return named
    if named and holding and clause.sentence.naming(named.column.name):
        return named  # the 8 of "temperatures from 8" is in another column by chance
    is_plain = not any(measure.names for measure in measures)
    is_plain &= not said.amount.units or all(_fits(clause, series, said) for series in holding)
    return holding[0] if is_plain and len({series.column for series in holding}) == 1 else None


def _fits(clause: Clause, series: Series, said: Said) -> bool:
    """Does the sentence name the column, or give the amount its kind of unit?"""
    own = {unit.dimension for unit in next(iter(series.column.figures.values())).units}
    return bool(clause.sentence.naming(series.column.name) or own & said.amount.dimensions)


def _check_extreme(clause: Clause, i: int, series: Series, said: Said | None) -> bool:
    """Check the row or the amount that is called the extreme. Return whether either was."""
    text, table = clause.text, series.table
    if said and said.entries and not any(_states(said, f) for f in series.column.figures.values()):
        return False  # in "the latest figure, 73", the amount is of another column
    rank = ORDINALS.get(text.terms[i - 1].spelling, 1) if i else 1
    mentions = [m for m in clause.mentions(table) if m.columns.isdisjoint(table.measures)]
    if table.timeline:
        mentions = [m for m in mentions if text.key(m.terms.start - 1) not in _ENDS_OF_A_PERIOD]
        mentions = [m for m in mentions if text.key(m.terms.stop) not in ("to", "through")]
    single = [m.rows for m in mentions if len(m.rows) == 1]
    groups = [m.rows for m in mentions if len(m.rows) > 1]
    if len({min(rows) for rows in single}) > 1:
        return False
    scopes = [set(table.rows).intersection(*groups)] if single else _scopes(clause, series)
    tops = [ranked[rank - 1] for scope in scopes if len(ranked := _ranked(series, scope)) >= rank]
    if not tops:
        return False
    if groups and not single and clause.keys & _SUMMARIES:
        return len(groups) == 1 and _check_group(clause, i, series, mentions[0])
    right = tops
    if single:
        right = [top for top in tops if top.value in (f.value for f in series.figures(single[0]))]
    elif said is None:
        return len(groups) == 1 and _check_group(clause, i, series, mentions[0])
    if said and not (single and right and said.entries):
        right = [top for top in right if _states(said, top)]
    if not right and not single and clause.exactly(_NARROWING):
        return False
    top = (right or tops)[0]
    extreme = "greatest" if series.sign > 0 else "least"
    row = table.row_name(next(r for r, figure in series.column.figures.items() if figure == top))
    which = f"{text.terms[i - 1].spelling} " * (rank > 1)
    working = f"the {which}{extreme} {series.column.name or 'value'} is {shown(top.value)} ({row})"
    decide(text, range(i - (rank > 1), i + 1), bool(right), working, [top.entry])
    if said and right and not said.entries:
        accept(text, said, working, [top.entry])
    elif said and not right and not single:
        decide(text, said.numbers, False, working, [top.entry])
    return True


def _scopes(clause: Clause, series: Series) -> list[Set[int]]:
    """Return the sets of rows that a claim may be about, from the narrowest to all of them."""
    table, column = series.table, series.column
    named = [clause.rows(table, column), clause.sentence.rows(table, column)]
    mentions = [m for m in clause.sentence.mentions(table) if m.columns.isdisjoint(table.measures)]
    return [*filter(None, named), *(m.rows for m in mentions), set(table.rows)]


def _ranked(series: Series, rows: Set[int]) -> list[Figure]:
    return sorted(series.figures(rows), key=lambda figure: -series.sign * figure.value)


def _states(said: Said, figure: Figure) -> bool:
    known, amount = Amount(0, 0, (figure.value,), 1, figure.units), said.amount
    # An extreme near zero is rounded by more than a value may be: 0 for 0.3.
    gaps = (abs(value - amount.readings[0]) for value in known.values_in(amount.units))
    return amount.error(known) is not None or any(gap < amount.step / 2 <= 0.5 for gap in gaps)


def _check_group(clause: Clause, i: int, series: Series, group: Mention) -> bool:
    """Check that rows with one value lead those with each other value. Return whether it could.

    Unless the clause says which, their sum, their mean and their best row must all agree.
    """
    table, column = series.table, min(group.columns, key=series.table.columns.index, default=None)
    values: dict[str, list[float]] = {}
    for row, number in column.cells.items() if column else ():
        name = table.entries[number].value.text
        values.setdefault(name, []).extend(series.sign * f.value for f in series.figures([row]))
    ways: dict[str, Callable[[list[float]], float]] = {"total": sum, "average": fmean, "row": max}
    if clause.stems & cues.AVERAGES or clause.keys & cues.TOTALS:
        way = "average" if clause.stems & cues.AVERAGES else "total"
        ways = {way: ways[way]}
    if not column or len(values) < 2 or not all(values.values()):
        return False
    number = column.cells[min(group.rows)]
    own = values[table.entries[number].value.text]
    verdicts = {summary(own) >= max(map(summary, values.values())) for summary in ways.values()}
    if len(verdicts) > 1:
        return False
    way, summary = next(iter(ways.items()))
    best = max(values, key=lambda name: summary(values[name]))
    working = f"the {way} for {best} is {shown(series.sign * summary(values[best]))}"
    decide(clause.text, [i], verdicts.pop(), working, [number])
    return True


def check_ranges(clause: Clause) -> None:
    """Check "ranged from 3 to 9" against the least and the greatest of a column."""
    text = clause.text
    is_change = clause.cues(cues.RISES | cues.FALLS)
    if not (verbs := clause.cues(cues.RANGES) or ([] if is_change else clause.exactly({"from"}))):
        return
    ends = [said for said in clause.amounts if said.terms.start > verbs[0]][:2]
    if len(ends) < 2 or ends[1].terms.start - ends[0].terms.stop > _REACH:
        return
    ends.sort(key=lambda said: said.amount.readings[0])
    units = ends[0].amount.units or ends[1].amount.units
    series = clause.series(units) if units else None
    series = series or _series_of(clause, ends[0], ()) or _series_of(clause, ends[1], ())
    series = series or clause.series(units)
    if not series or not series.table.has_peers:
        return
    if units and not any(_fits(clause, series, said) for said in ends):
        return
    if text.keys[verbs[0]] == "from":  # in a series, that may be where it began
        is_joined = text.key(min(said.terms.stop for said in ends)) == "to"
        if not (is_joined and ends[0].entries and ends[1].entries) or series.table.timeline:
            return
        if any(
            len(m.rows) == 1 and not m.columns & {series.column}
            for m in clause.mentions(series.table)
        ):
            return
    series = series._replace(sign=-1)
    spans = [
        ranked for scope in _scopes(clause, series) if len(ranked := _ranked(series, scope)) > 1
    ]
    if not spans:
        return
    fits = [[_states(ends[0], ranked[0]), _states(ends[1], ranked[-1])] for ranked in spans]
    ranked, fit = max(zip(spans, fits, strict=True), key=lambda option: sum(option[1]))
    working = (
        f"{series.column.name} runs from {shown(ranked[0].value)} to {shown(ranked[-1].value)}"
    )
    # Only a part of a column's name, such as "review" of `review_stars`, may be there by chance.
    is_named = clause.sentence.naming(series.column.name.rpartition(" ")[2])
    is_sure = (is_named or any(fit) or ranked[0].units) and not clause.exactly(_NARROWING)
    for said, end, holds, sign in zip(ends, (ranked[0], ranked[-1]), fit, (1, -1), strict=True):
        if holds:
            accept(text, said, working, [end.entry])
        elif not is_sure or sign * (said.amount.readings[0] - end.value) < said.amount.step:
            leave_open(text, said.numbers)  # too wide or cut short, which is loose but not false
        else:
            decide(text, said.numbers, False, working, [end.entry], shown(end.value))
