"""Finding dates among terms, in any order of day, month and year."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from cdec.verify.values.terms import Term, TokenType, either_order, is_year

_FILLERS = frozenset((",", ".", "of", "the", "-"))
DATE_SIGNS = frozenset("年月日")
_YMD = ("year", "month", "day")


class Part(NamedTuple):
    position: int
    value: int


class Date(NamedTuple):
    """A month with a day, a year or both. A year alone is just a number."""

    parts: dict[str, Part]  # by "day", "month" and "year"
    either_order: bool

    @property
    def start(self) -> int:
        return min(part.position for part in self.parts.values())

    @property
    def end(self) -> int:
        return max(part.position for part in self.parts.values()) + 1

    def lookups(self) -> Iterator[tuple[int, ...]]:
        """Yield a key for each choice of parts. Dates that agree on some parts share its key.

        Keys are sorted numbers, so that the day and the month may have changed places.
        """
        values = sorted(part.value for part in self.parts.values())
        for size in range(1, len(values) + 1):
            yield from combinations(values, size)

    def agreement(self, other: "Date") -> set[str]:
        """Return the names of the parts on which this date and `other` agree."""
        mine = {name: part.value for name, part in self.parts.items()}
        theirs = {name: part.value for name, part in other.parts.items()}
        same = {name for name in mine if mine[name] == theirs.get(name)}
        crossed = (mine.get("day"), mine["month"]) == (theirs["month"], theirs.get("day"))
        if crossed and (self.either_order or other.either_order):
            same |= {"day", "month"}
        return same


def find_dates(terms: Sequence[Term]) -> list[Date]:
    if len(terms) == 3 and _is_spaced_date(terms):
        return [Date({name: Part(i, int(terms[i].key)) for i, name in enumerate(_YMD)}, False)]
    dates = []
    taken = -1
    for i, term in enumerate(terms):
        if not term.month:
            if term.key == "月" and (date := _signed_date(terms, i)):
                dates.append(date)
            continue
        parts = {"month": Part(i, term.month)}
        before, after = _neighbour(terms, i, -1), _neighbour(terms, i, 1)
        if before > taken and _is_day(terms[before]) and terms[i - 1].key != ",":
            parts["day"] = Part(before, int(terms[before].key))
        elif after >= 0 and _is_day(terms[after]):
            parts["day"] = Part(after, int(terms[after].key))
            after = _neighbour(terms, after, 1)
        if after >= 0 and is_year(terms[after]):
            parts["year"] = Part(after, int(terms[after].key))
        elif "day" in parts:  # 1815 December 10, and WikiBio's "1815 , 10 december"
            first = _neighbour(terms, min(i, parts["day"].position), -1)
            if first > taken and is_year(terms[first]):
                parts["year"] = Part(first, int(terms[first].key))
        if len(parts) > 1:
            dates.append(Date(parts, either_order(term)))
            taken = dates[-1].end - 1
    return dates


def _signed_date(terms: Sequence[Term], i: int) -> Date | None:
    """Read 1815年12月10日, as Chinese and Japanese write it. Term `i` is 月."""
    if not (i and _is_day(terms[i - 1]) and int(terms[i - 1].key) <= 12):
        return None
    parts = {"month": Part(i - 1, int(terms[i - 1].key))}
    if i >= 3 and terms[i - 2].key == "年" and is_year(terms[i - 3]):
        parts["year"] = Part(i - 3, int(terms[i - 3].key))
    if i + 2 < len(terms) and terms[i + 2].key == "日" and _is_day(terms[i + 1]):
        parts["day"] = Part(i + 1, int(terms[i + 1].key))
    return Date(parts, False) if len(parts) > 1 else None


def _neighbour(terms: Sequence[Term], i: int, step: int) -> int:
    """Return the index of the next term in that direction, past fillers; -1 if none."""
    for j in range(i + step, i + 4 * step, step):
        if not 0 <= j < len(terms):
            break
        if terms[j].key not in _FILLERS:
            return j
    return -1


def _is_spaced_date(terms: Sequence[Term]) -> bool:
    """Are these three terms a date such as 1815 12 10?"""
    year, month, day = terms
    return _is_day(month) and int(month.key) <= 12 and is_year(year) and _is_day(day)


def _is_day(term: Term) -> bool:
    key = term.key
    return (
        term.type is TokenType.NUMBER and len(key) <= 2 and key.isdecimal() and 1 <= int(key) <= 31
    )
