"""Months, weekdays and times of day, as running text has them."""

import re
from contextlib import suppress
from datetime import date, datetime

from babel.dates import get_day_names, get_month_names

from cdec.records.meanings import full_year
from cdec.writers.wording.template.printing import locale_of

_YEAR_AND_MONTH = re.compile(r"(?P<year>\d{4})-(?P<month>\d\d)")
_MONTH_AND_YEAR = re.compile(r"(?P<month>\d\d?|[^\W\d]{3,})\.?(?:[ /-](?P<year>\d{4}))?")
_DAY = re.compile(
    r"(?:(?P<day>\d\d?)\w{0,2}[ -])?(?P<month>[^\W\d]{3,})\.?(?(day)|(?: (?P<later>\d\d?)\w{0,2}))"
    r",?[ -](?P<year>\d{4}|(?<=-)\d\d)"
)
_TIME = re.compile(r"(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)(?::[0-5]\d)?(?![\d:]| ?[AaPp]\.?[Mm]\b)")
_NUMBERED_TIME = re.compile(r"([01]?\d|2[0-4])([0-5]\d)?")  # 13, or 1305
_SAMPLE = re.compile(r"\d\d?([:.])(\d\d)(?:(\s?)([AaPp])(\.?[Mm]\.?))?")


def with_month(text: str, lang: str) -> str:
    """Spell out the month of 3, Mar, Mar-2018 or 2018-03, or in English those of May-Sep."""
    names = get_month_names("wide", locale=locale_of(lang))
    found = _YEAR_AND_MONTH.fullmatch(text) or _MONTH_AND_YEAR.fullmatch(text)
    if found and (month := _month(found["month"], lang)):
        return f"{names[month]} {found['year'] or ''}".strip()
    ends = [_month(end, lang) * end.isalpha() for end in re.split(r" ?[-–] ?", text)]
    is_range = len(ends) == 2 and all(ends) and lang.startswith("en")
    return " to ".join(names[end] for end in ends) if is_range else text


def _month(text: str, lang: str) -> int:
    """Return the number of a month, or 0."""
    names = get_month_names("wide", locale=locale_of(lang)).items()
    return next((n for n, name in names if text.lstrip("0") == str(n) or _starts(name, text)), 0)


def day_in(text: str, lang: str) -> date | None:
    """Read a date whose month is in words: June 9th, 2014, or 9-Jun-2014."""
    if found := _DAY.fullmatch(text):
        with suppress(ValueError):
            day = int(found["day"] or found["later"])
            return date(full_year(int(found["year"])), _month(found["month"], lang), day)
    return None


def with_weekday(text: str, lang: str) -> str:
    """Spell out Mon or Tues."""
    names = get_day_names("wide", locale=locale_of(lang)).values()
    return next((name for name in names if _starts(name, text.rstrip("."))), text)


def _starts(name: str, short: str) -> bool:
    return len(short) > 2 and name.lower().startswith(short.lower())


def on_clock(moment: date | str, like: str) -> str:
    """Write a moment, an hour, 1305, or each time in a text as `like` is written.

    That may be "14:30", "2:30 pm" or "2.30PM", whose whole hours are "2 pm" unless it is "2:00 pm".
    Return nothing if there is no time.
    """
    sample = _SAMPLE.fullmatch(like)
    if not sample:
        raise ValueError('time takes a sample, such as "2:30 pm" or "14:30"')
    point, shown, space, letter, ending = sample.groups()

    def written(found: re.Match[str]) -> str:
        hour, minutes = int(found[1]) % 24, found[2] or "00"
        if not letter:
            return f"{hour:02}{point}{minutes}"
        half = ("AP" if letter.isupper() else "ap")[hour >= 12]
        minutes = point + minutes if minutes != "00" or shown == "00" else ""
        return f"{(hour - 1) % 12 + 1}{minutes}{space}{half}{ending}"

    if isinstance(moment, date):
        moment = f"{moment:%H:%M}" if isinstance(moment, datetime) else ""
    if numbered := _NUMBERED_TIME.fullmatch(moment.replace(",", "")):
        return written(numbered)
    return _TIME.sub(written, moment) if _TIME.search(moment) else ""
