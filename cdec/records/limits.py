"""Sizes past which an input is refused, and the error for a single bad row."""

from collections.abc import Iterable
from itertools import islice

MAX_VALUE = 100_000  # characters; below the csv module's own limit, which is global state
MAX_NAME = 1_000  # characters
MAX_FIELDS = 10_000
MAX_DEPTH = 32
MAX_LINE = 16_000_000  # characters
MAX_WORKBOOK = 2_000_000_000  # bytes, unpacked

TOO_LONG = f"a value is longer than {MAX_VALUE:,} characters; shorten it"
TOO_MANY = f"the record has more than {MAX_FIELDS:,} fields; keep only those to be described"
TOO_DEEP = f"the record is nested more than {MAX_DEPTH} levels deep; flatten it"


class BadRow(Exception):
    """A malformed row. The message is its cause and cure; the reader adds the place or skips it."""


def quote(value: object) -> str:
    """Quote a piece of the input for a message, short and on one line."""
    text = str(value)
    return repr(text if len(text) <= 40 else text[:40] + "…")


def listing(values: Iterable[object]) -> str:
    """Quote the first few of some names, for a message."""
    shown = [quote(value) for value in islice(values, 21)]
    return ", ".join(shown[:20]) + (", …" if len(shown) > 20 else "") or "none"
