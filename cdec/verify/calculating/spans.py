"""Ages, the time between two dates, and the day of the week."""

import datetime
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from cdec.records.date_formats import WEEKDAYS
from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.results import Result
from cdec.verify.calculating.settling import decide, leave_open
from cdec.verify.calculating.tables import DAYS
from cdec.verify.grammar import word_set
from cdec.verify.matching.text import Kind
from cdec.verify.values.index import label_stems
from cdec.verify.values.terms import is_year
from cdec.verify.values.units import Unit

_MOST_DATES = 12  # among more, some pair is nearly any time apart
_BOUNDS = word_set("over under than before past")  # "over the age of 80"
_BESIDE = 4  # terms between a weekday and its date


class _Moment(NamedTuple):
    year: int
    day: datetime.date | None
    entry: int

    def __str__(self) -> str:
        return str(self.day or self.year)


def spans(clause: Clause, said: Said) -> Iterator[Result]:
    text, units = clause.text, {unit.name for unit in said.amount.units}
    nearby = text.terms[max(said.terms.start - 3, 0) : said.terms.stop + 1]
    is_age = any(term.stem in cues.stems("age old") for term in nearby)
    is_age |= text.key(said.terms.stop) == "when" and not units
    units |= {"day", "night"} if text.key(said.terms.stop) in ("night", "nights") else set()
    if not (is_age or units & {"year", "month", "week", "day"}) or said.entries:
        return
    if text.key(said.terms.stop) == "ago":
        return  # the record does not say when it was written
    pairs = _pairs(clause, is_age)
    # The time from a birth is meant only as an age, or where the sentence gives that date.
    entries, stated = text.index.entries, _stated(clause)
    starts = [first.entry for first, _ in pairs if first.entry not in stated]
    is_life = any(label_stems(entries[number].name) & cues.BIRTHS for number in starts)
    is_sure = len(pairs) == 1 and (is_age or bool(clause.stems & cues.SPANS and not is_life))
    is_sure &= _BOUNDS.isdisjoint(text.keys[max(said.terms.start - 4, 0) : said.terms.start])
    for first, last in pairs:
        for unit, value in _lengths(first, last, units or {"year"}, is_age):
            working = f"from {first} to {last} is {value:g} {unit}s"
            own = frozenset({Unit("duration", unit)})
            yield Result(value, own, working, [last.entry, first.entry], is_sure)


def _stated(clause: Clause) -> set[int]:
    matches = (clause.text.matches[i] for i in clause.sentence.terms)
    return {number for match in matches if match for number in match.entries}


def check_centuries(clause: Clause) -> None:
    text, years = clause.text, sorted(clause.text.index.years)
    for i in clause.terms if years and "century" in clause.keys else ():
        century = text.terms[i].amount
        if century and text.key(i + 1) == "century" and not text.kind(i).is_value:
            # 1900 is commonly put in either.
            year = next((y for y in years if 0 <= y - 100 * (century - 1) <= 100), None)
            if year is None:
                leave_open(text, [i])
            else:
                number = text.index.places[str(year)][0][0]
                decide(text, [i], True, f"{year} is in that century", [number])


def _pairs(clause: Clause, is_age: bool) -> list[tuple[_Moment, _Moment]]:
    """Return the pairs of dates that the clause may measure from and to."""
    entries, sentence = clause.text.index.entries, clause.sentence
    moments = _moments(clause)
    stated = _stated(clause)
    says_death = bool(sentence.stems & cues.DEATHS)
    named = [
        moment
        for moment in moments
        if moment.entry in stated
        or (says_death and label_stems(entries[moment.entry].name) & cues.DEATHS)
    ]
    if is_age:
        births = [m for m in moments if label_stems(entries[m.entry].name) & cues.BIRTHS]
        return [(birth, m) for birth in births[:1] for m in named if m.year > birth.year]
    if len(moments) == 2 or len(named) == 2:
        return list(combinations(named if len(named) == 2 else moments, 2))
    return [
        (first, last)
        for first, last in combinations(moments, 2)
        if first in named or last in named or first.entry == last.entry
    ]


def _moments(clause: Clause) -> list[_Moment]:
    """Return the record's dates and lone years in order. A date stands for its year too."""
    index = clause.text.index
    if len(index.dates) > _MOST_DATES:
        return []
    days = {day: _Moment(day.year, day, n) for n, date in index.dates if (day := date.day)}
    years = {
        year: _Moment(year, None, number)
        for year in index.years - {day.year for day in days}
        for number, position in index.places[str(year)][:1]
        if is_year(index.entries[number].value.terms[position])
    }
    moments = sorted([*days.values(), *years.values()], key=lambda m: (m.year, str(m)))
    return moments if len(moments) <= _MOST_DATES else []


def _lengths(
    first: _Moment, last: _Moment, units: set[str], is_age: bool
) -> Iterator[tuple[str, float]]:
    if not (first.day and last.day):
        if "year" in units:
            yield "year", last.year - first.year
            if is_age:  # before the birthday
                yield "year", last.year - first.year - 1
        return
    months = 12 * (last.year - first.year) + last.day.month - first.day.month
    months -= last.day.day < first.day.day
    days = (last.day - first.day).days
    if "year" in units:
        yield "year", months // 12
        if not is_age:
            yield "year", round(days / 365.25)
    if "month" in units:
        yield "month", months
        if not is_age:
            yield "month", round(days / 30.44)
    if units & {"week", "day"}:
        yield "day", days
        if "day" in units and "night" not in units:  # a three-day fair counts both its ends
            yield "day", days + 1


def check_weekdays(clause: Clause) -> None:
    """Work out a weekday from the date beside it, or else from the record's dates."""
    text = clause.text
    if clause.keys.isdisjoint(DAYS):
        return
    days = {number: day for number, date in text.index.dates if (day := date.day)}
    for i in (i for i in clause.terms if text.keys[i] in DAYS):
        matches = (text.matches[j] for j in clause.terms if 0 < abs(j - i) <= _BESIDE)
        dated = [match.entries for match in matches if match and match.is_date]
        beside = [number for number in (dated[-1] if dated else ()) if number in days]
        if not beside and (text.kind(i) < Kind.UNKNOWN or not text.keys[i].endswith("day")):
            continue  # the record names the day itself, or it is "sun" or "sat"
        neighbours = (text.key(i + step) for step in (-2, 2))
        in_name = text.kind(i).is_value and text.kind(i + 1).is_value and text.is_name(i + 1)
        if not DAYS.keys().isdisjoint(neighbours) or (in_name and not text.terms[i + 1].month):
            continue  # "Monday to Friday", "the Sunday Post"
        if not (meant := beside or list(days)):
            continue
        right = [number for number in meant if days[number].weekday() == DAYS[text.keys[i]]]
        if len({days[number] for number in meant}) == 1 or (right and len(meant) == 2):
            number = (right or meant)[0]
            name = WEEKDAYS[days[number].weekday()]
            decide(text, [i], bool(right), f"{days[number]} is a {name}", [number], name)
        else:
            leave_open(text, [i])
