"""Normalise field names, so that each has one spelling."""

import hashlib
import re
import unicodedata
from functools import lru_cache

from cdec.records.limits import MAX_NAME, BadRow

# Capitals cannot mark word breaks: `birthDate` and `BIRTHDATE` must be the same field.
# The usual run-together names are listed instead, so that they meet their spaced forms.
_COMPOUNDS = {
    name.replace("_", ""): name
    for name in (
        *("birth_date", "birth_place", "birth_name", "birth_year", "death_date", "death_place"),
        *("date_of_birth", "place_of_birth", "first_name", "last_name", "full_name"),
        *("product_name", "product_id", "release_date", "start_date", "end_date"),
        *("eat_type", "price_range", "customer_rating", "family_friendly"),
        *("input_text", "target_text"),
    )
}
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# A hyphen or dot parts words only between them, so `-rrb-` and `no.` keep theirs.
_BREAK = re.compile(r"(?<=[^\s_.\-–—])[\s_.\-–—]+(?=[^\s_.\-–—])|[\s_]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@lru_cache(maxsize=1 << 15)
def normalise_name(header: str) -> str:
    """Lower-case words joined by `_`. The header's case never changes the result."""
    name = unicodedata.normalize("NFD", _INVISIBLE.sub("", header).translate(_FULL_WIDTH))
    name = unicodedata.normalize("NFC", name.upper().casefold())
    name = _BREAK.sub("_", name).strip("_")
    return "_".join(_COMPOUNDS.get(word, word) for word in name.split("_"))


def field_name(header: object) -> str:
    """`normalise_name` for a name that comes from an input."""
    text = str(header)
    if len(text) > MAX_NAME:
        raise BadRow(f"a field name is longer than {MAX_NAME:,} characters; shorten it")
    return normalise_name(text)


def predicate_name(predicate: str) -> str:
    """Normalise an RDF predicate. Unlike a header, it is split into words at its capitals."""
    return field_name(_CAMEL_CASE.sub("_", predicate))


@lru_cache(maxsize=1 << 15)
def loose_name(header: str) -> str:
    """Keep only a name's letters and digits, so that `price_inr` meets `Price (INR)`."""
    return re.sub(r"[\W_]", "", normalise_name(header))


def disguised(name: str) -> str:
    """Return a name by which a column can be known again, and which does not show its heading."""
    return f"ignored_{hashlib.sha256(normalise_name(name).encode()).hexdigest()[:16]}"
