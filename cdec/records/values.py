"""Convert a cell or a Python value to the string that a record holds."""

import datetime
import math
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from cdec.records.limits import MAX_VALUE, TOO_LONG, BadRow, quote

_MISSING_TYPES = ("NoneType", "NaTType", "NAType")  # by name, so that pandas is not imported


class JsonNumber(str):
    """A JSON number, kept as the file spells it."""

    __slots__ = ()


class _MultiDict(dict[str, Any]):
    """An object with a repeated key. `items` gives every pair, so that no value is lost."""

    def __init__(self, pairs: list[tuple[str, Any]]):
        super().__init__(pairs)
        self._pairs = pairs

    def items(self) -> Any:
        return self._pairs


def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    return data if len(data) == len(pairs) else _MultiDict(pairs)


def check_characters(text: str) -> None:
    """Refuse lone surrogates, which JSON and Python strings can hold."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        near = quote(text[max(0, error.start - 20) : error.end + 10])
        raise BadRow(f"{near} holds a broken character; correct it") from None


def clean(text: str) -> str:
    """Check a value's length and characters, compose its accents (NFC), and strip it."""
    if len(text) > MAX_VALUE:
        raise BadRow(TOO_LONG)
    if not text.isascii():
        check_characters(text)
        text = unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b")
    return text.rstrip("\0").strip()


def is_nested(value: object) -> bool:
    """True for a mapping or any kind of list."""
    if isinstance(value, str | bytes | bytearray):
        return False
    return isinstance(value, Iterable) and getattr(value, "ndim", 1) != 0


def to_text(value: Any) -> str:
    """Write a single value as a person would; a missing one becomes ""."""
    if isinstance(value, str):
        return str(value)
    kind = type(value).__name__
    if kind in _MISSING_TYPES:
        return ""
    if isinstance(value, bool) or kind in ("bool", "bool_"):
        return "true" if value else "false"
    if isinstance(value, float) or kind in ("float16", "float32"):
        # A column of whole numbers turns into floats as soon as one is missing.
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    if kind == "datetime64":
        return to_text(value.astype("datetime64[us]").item())
    if isinstance(value, datetime.datetime):
        at_midnight = value.time() == datetime.time()
        return value.date().isoformat() if at_midnight else value.isoformat(" ")
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise BadRow("a value is binary data; name its column in --ignore-fields") from None
    if kind == "Decimal":
        return "" if value.is_nan() else _decimal_text(value)
    if is_nested(value):
        raise BadRow("a list or an object stands where one value belongs; write a string")
    try:
        return str(value)
    except ValueError:  # Python refuses to print a huge integer
        raise BadRow(TOO_LONG) from None


def _decimal_text(value: Any) -> str:
    """Write a decimal in full. Zeros that run past three places are its column's padding."""
    if not value.is_finite() or abs(value.adjusted()) > 100:
        return str(value)
    text = f"{value:f}"
    return text.rstrip("0").removesuffix(".") if value.as_tuple().exponent < -3 else text


def float_to_text(value: Any) -> str:
    """Write a float from a column that has fractions, where 4.0 keeps its point."""
    return "" if math.isnan(value) else str(value)


def has_fractions(floats: Any) -> bool:
    """Whether a numpy array of floats holds anything but whole numbers and gaps."""
    known = floats[floats == floats]
    return bool((known != known.round()).any())


def texts(value: Any) -> tuple[str, ...]:
    """Return the clean, non-blank strings of one value or of a list of values."""
    if isinstance(value, Mapping):
        raise BadRow("an object stands where a text belongs; write a string or a list of them")
    items = value if is_nested(value) else (value,)
    return tuple(text for item in items if (text := clean(to_text(item))))
