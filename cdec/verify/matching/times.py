"""Matching dates and times of day, each as a whole."""

import re
from functools import lru_cache

from cdec.records.date_formats import MONTHS
from cdec.verify.matching.text import (
    LONGEST_WORD,
    SAME_DATE,
    SAME_TIME,
    Calculation,
    Kind,
    Match,
    MatchedText,
    Outcome,
)
from cdec.verify.values.dates import DATE_SIGNS, Date, find_dates

_CLOCK = re.compile(
    r"(?:(?<![\d:.])(\d\d?)(?:(?:[:.](\d\d))? ?([ap])\.?m\b|:(\d\d?)(?::00)?(?![\d:])))",
    re.IGNORECASE,
)
_DAY = 24 * 60


def match_dates(text: MatchedText) -> None:
    for date in find_dates(text.terms):
        _match_date(text, date)


def _match_date(text: MatchedText, date: Date) -> None:
    """Compare the parts together, so that one date's day cannot back another's."""
    known = [(date.agreement(other), n, other) for n, other in text.index.dates_near(date)]
    same, number, other = max(known, key=lambda k: len(k[0]), default=(set(), 0, date))
    crossed = [k for k in known if date.is_crossed(k[2]) and len(k[0]) == len(date.parts) - 2]
    if is_crossed := bool(crossed) and len(same) < 2:  # 3 July for 1908-03-07
        same, number, other = crossed[0]
    elif len(same) < min(2, len(date.parts) - 1):
        return  # its parts may yet stand in separate fields
    equal = [n for agreed, n, _ in known if agreed == same]
    for name, part in date.parts.items():
        if name in same:
            places = [(number, other.parts[name].position), *((n, 0) for n in equal)]
            text.matches[part.position] = text.found(Kind.EQUAL, SAME_DATE, places)
        elif name in other.parts:
            # Among many dates, one that shares only a month is no more than a neighbour.
            sure = is_crossed or len(same) > 1 or len(text.index.dates) == 1
            kind = Kind.DIFFERS if sure else Kind.NEW_NUMBER
            wrong = text.differing(number, other.parts[name].position, kind)
            right = other.parts[name].value
            correction = MONTHS[right - 1] if name == "month" else str(right)
            # Where two dates each share a part with it, either may be the one that is meant.
            is_plain = sum(bool(agreed) for agreed, _, _ in known) <= 1
            text.matches[part.position] = wrong._replace(
                correction=correction if is_plain else None
            )
        if text.key(part.position + 1) in DATE_SIGNS:
            text.matches[part.position + 1] = Match(Kind.LINK)
    if other.is_ambiguous and not date.either_order and "month" in same:
        message = f"{text.index.entries[number].description}, which may begin with its day or month"
        text.settle([date.parts["month"].position], Calculation(Outcome.OPEN, message))


def match_clocks(text: MatchedText) -> None:
    """Match "5:30 pm" with 17:30."""
    said = list(_CLOCK.finditer(text.document.visible.text))
    entries = enumerate(text.index.entries) if said else ()
    known = [(number, minutes) for number, entry in entries for minutes in _times(entry.value.text)]
    for time in said if known else ():
        if len(text.terms_at(*time.span())) > LONGEST_WORD:
            continue
        terms = [i for i in text.terms_at(*time.span()) if text.kind(i) is not Kind.NEW_NUMBER]
        # A bare 5:30 may be in either half of the day.
        either = {_minutes(time), (_minutes(time) + _DAY // 2 * (not time[3])) % _DAY}
        if same := [(number, 0) for number, minutes in known if minutes in either]:
            text.mark(terms, text.found(Kind.EQUAL, SAME_TIME, same))
        elif time[3]:
            nearest = min(known, key=lambda k: abs(k[1] - _minutes(time)) % (_DAY // 2))[0]
            text.mark(terms, text.differing(nearest, kind=Kind.NEW_NUMBER))


@lru_cache(maxsize=1 << 14)
def _times(value: str) -> list[int]:
    return list(dict.fromkeys(map(_minutes, _CLOCK.finditer(value))))


def _minutes(time: re.Match[str]) -> int:
    hour = int(time[1])
    if time[3]:
        hour = hour % 12 + 12 * (time[3].lower() == "p")
    return (60 * hour + int(time[2] or time[4] or 0)) % _DAY
