"""Reading when a value's dates end, and whether its period is still open."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from cdec.verify.values.terms import is_year, terms_of

_YEAR, _DASH = r"(?<!\d)\d{4}", r"(?:--?|[–—]|to|until)"
_OPEN = re.compile(
    rf"{_YEAR} ?{_DASH} ?(?:present|current|now|today|date)\b"
    rf"|{_YEAR} ?(?:--?|[–—]) ?(?:$|\)|-rrb-)"
    rf"|\bsince (?:\w+ ){{0,2}}{_YEAR}"
)
_SPACED_ENTITY = re.compile(r"& (\w+) ;")  # as a tokeniser leaves `&ndash;`


class Period(NamedTuple):
    last_year: int
    is_open: bool  # "2009–", "2009 to present", "since 2009"


@lru_cache(maxsize=1 << 14)
def period_of(value: str) -> Period | None:
    """Return the period that a value spans, or None if it holds no year."""
    value = html.unescape(_SPACED_ENTITY.sub(r"&\1;", value)).lower()
    terms = (term for word in value.split() for term in terms_of(word, "en"))
    years = [int(term.key) for term in terms if is_year(term)]
    return Period(max(years), bool(_OPEN.search(value))) if years else None
