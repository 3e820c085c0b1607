"""Marks that travel in a template's output, and tell its values from its own words.

Each is half a surrogate pair, which neither a record nor a TOML file can hold, and which no
change of case disturbs.
"""

import re
from collections.abc import Iterable

OPEN, MIDDLE, CLOSE = "\ud800", "\ud801", "\ud802"  # around a value's positions, and its text
HOLE = "\ud803"  # on both sides of the name of an empty cell that was printed
ARTICLE = "\ud804"  # on both sides of a phrase that follows an "a" which has yet to be fitted
CAPITAL = "\ud805"  # the next word starts a sentence
PARAGRAPH = "\ud806"  # a blank line that the author wrote, unlike one that a condition leaves
OR = "\ud807"  # between alternatives
CALCULATED = "="

VALUE = re.compile(f"{OPEN}({CALCULATED}?[0-9,]+){MIDDLE}([^{OPEN}{CLOSE}]*){CLOSE}")
HOLES = re.compile(f"{HOLE}([^{HOLE}]*){HOLE}")
_ANY = re.compile(f"{OPEN}[^{MIDDLE}]*{MIDDLE}|{HOLES.pattern}|[\ud800-\udfff]")


def marked(text: str, positions: Iterable[int], calculated: bool = False) -> str:
    """Mark a text as the value of the record's fields at these positions."""
    return f"{OPEN}{CALCULATED * calculated}{','.join(map(str, positions))}{MIDDLE}{text}{CLOSE}"


def unmarked(text: object) -> str:
    """Return what a reader would see."""
    return _ANY.sub("", str(text))
