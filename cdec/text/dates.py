"""ISO dates as the words that a sentence would use."""

import datetime
import re

from cdec.records.date_formats import MONTHS

ISO_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)(?:T[\d:.+Z-]+)?", re.ASCII)
TIME = re.compile(r"\d\d:\d\d[\d:.+Z-]*", re.ASCII)


def date_words(word: str, lang: str) -> tuple[str, ...]:
    """`1815-12-10` gives 10, December, 1815; any other word gives nothing."""
    match = ISO_DATE.fullmatch(word)
    if not match:
        return ()
    try:
        date = datetime.date(*map(int, match.groups()))
    except ValueError:
        return ()
    # In other languages the model copies the month's number, or learns its name from that.
    return (
        str(date.day),
        MONTHS[date.month - 1] if lang == "en" else str(date.month),
        str(date.year),
    )
