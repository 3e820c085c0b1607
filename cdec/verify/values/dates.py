"""Finding dates among terms, in any order of day, month and year."""

import datetime
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from cdec.verify.values.terms import Term, TokenType, either_order, is_year

_FILLERS = frozenset((",", ".", "of", "the", "-", "de"))
DATE_SIGNS = frozenset("年月日")
_YMD = ("year", "month", "day")
_DATE_LABEL = re.compile(r"date|time|unix|epoch|\b(?:day|dt|dob|\w+ed (?:at|on))\b")
_SERIAL_ZERO, _UNIX_ZERO = datetime.date(1899, 12, 30), datetime.date(1970, 1, 1)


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

    @property
    def day(self) -> datetime.date | None:
        """The day of the calendar, if the date has all its parts and can be read in one way."""
        numbers = [self.parts[name].value for name in _YMD if name in self.parts]
        if len(numbers) == 3 and not self.is_ambiguous:
            with suppress(ValueError):  # 31 February
                return datetime.date(*numbers)
        return None

    @property
    def is_ambiguous(self) -> bool:
        """Could its day and its month change places, as in 07/10/2024?"""
        return self.either_order and self.parts["month"].value != self.parts["day"].value <= 12

    def read_with(self, day_first: bool) -> "Date":
        """Settle an ambiguous date, whose first number has been taken for the day."""
        if not self.is_ambiguous:
            return self
        crossed = {"day": self.parts["month"], "month": self.parts["day"]}
        return Date(self.parts | ({} if day_first else crossed), False)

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
        if self.is_crossed(other) and (self.either_order or other.either_order):
            same |= {"day", "month"}
        return same

    def is_crossed(self, other: "Date") -> bool:
        """Is each date's day the other's month?"""
        mine, theirs = self.parts, other.parts
        return (
            "day" in mine
            and "day" in theirs
            and (mine["day"].value, mine["month"].value)
            == (theirs["month"].value, theirs["day"].value)
        )


def day_first(terms: Sequence[Term], date: Date) -> bool | None:
    """Say whether a date in numbers begins with its day, if it shows. One with dots does."""
    written = terms[date.parts["month"].position].spelling if date.either_order else ""
    if "." in written or (written and date.parts["day"].value > 12):
        return int(re.split("[./-]", written)[1]) <= 12
    return None


def machine_date(label: str, value: str) -> Date | None:
    """Read 45292 from a spreadsheet, a Unix time or 20240101, if the label calls for a date."""
    if not (value.isascii() and value.isdecimal() and _DATE_LABEL.search(label)):
        return None
    try:
        if len(value) == 5 and "20000" <= value < "60000" and "date" in label:
            day = _SERIAL_ZERO + datetime.timedelta(int(value))
        elif len(value) in (10, 13) and value < "3":  # seconds or milliseconds, taken as UTC
            day = _UNIX_ZERO + datetime.timedelta(seconds=int(value[:10]))
        elif len(value) == 8 and "1800" <= value < "2200":
            day = datetime.date.fromisoformat(value)
        else:
            return None
    except ValueError:
        return None
    return Date({name: Part(0, getattr(day, name)) for name in _YMD}, False)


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
            dates.append(Date(parts, either_order(term) and "day" in parts))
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
