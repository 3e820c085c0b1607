"""The kinds of value that need different words around them, and values that no sentence suits."""

import re
from enum import StrEnum, auto
from functools import lru_cache

from cdec.text.inflection import is_plural
from cdec.verify.grammar import MONTHS, NO, YES


class Shape(StrEnum):
    """Wording files use the names."""

    TEXT = auto()
    LIST = auto()  # several values of one field
    NUMBER = auto()  # 307
    AMOUNT = auto()  # 1.5 kg, £40
    YEAR = auto()  # or any other period: May 1990, 1936-2009
    DATE = auto()
    YES = auto()
    NO = auto()
    PROSE = auto()  # a sentence, which is quoted


FLAGS = dict.fromkeys("1yt", Shape.YES) | dict.fromkeys("0nf", Shape.NO)
NUMBERS = (Shape.NUMBER, Shape.YEAR, Shape.AMOUNT)
ALIKE = {Shape.YEAR: Shape.NUMBER, Shape.NUMBER: Shape.YEAR}  # 1999 can be either

_MONTH = f"(?:{'|'.join(MONTHS)})\\.?"
_YEAR = r"(?:1\d|20)\d\d"
_DIGIT_DATE = r"\d{4}-\d\d-\d\d|\d\d?([-/.])\d\d?\1\d{4}"
_SHAPES = {
    Shape.DATE: rf"(?:\d\d?\w{{0,2}} {_MONTH},? \d|{_MONTH} \d\d?(?!\d)|{_DIGIT_DATE}).*",
    Shape.YEAR: rf"(?:{_MONTH}\W+)*{_YEAR}(?:\.0|\s*[-–;(,]\s*\D.*|\s*[-–(]\s*\d.*)?",
    Shape.NUMBER: r"[-+]?[\d,]*\.?\d+(?:e[-+]\d\d)?",
    Shape.AMOUNT: r"(?:[^\w\s]{0,3}|(?:usd|eur|gbp|chf|inr|rs\.?))\s?\d.*",
    Shape.PROSE: r"(?:\S+\s+){3,}[a-z]{4,}[.!?]|.*\s[a-z]{4,}[.!?] .*|(?:\S+\s+){20,}\S+",
}
_PATTERNS = {shape: re.compile(form) for shape, form in _SHAPES.items()}
_ADDRESS = re.compile(r"://|^www\b|\.(?:jpe?g|png|gif|svg)$", re.I)
_MARKUP = re.compile(r"</\w+>|<\w+\s*/?>|&\w+;|\{\{")
_DAMAGE = re.compile(r"\b\d{4}-(?:00|\d\d-00)\b|\b0000-\d\d|\b00[./]\d\d[./]\d{4}|\ufffd|<unk>")
_MOST_WORDS = 40


@lru_cache(maxsize=1 << 14)
def shape_of(value: str, heading: str = "") -> Shape:
    """A text with commas is a list if its heading is a plural."""
    lower = " ".join(value.lower().split())
    if lower in YES or lower in NO:
        return Shape.YES if lower in YES else Shape.NO
    shape = next((shape for shape, form in _PATTERNS.items() if form.fullmatch(lower)), Shape.TEXT)
    if value.startswith(("['", '["')):
        return Shape.LIST
    has_items = re.search(r"[^\d\s] ?[;|,] ?\w| and | / ", value)
    if (
        shape is Shape.TEXT
        and has_items
        and (re.search(r"\||\w; ?\w", value) or is_plural(heading))
    ):
        return Shape.LIST
    return shape


@lru_cache(maxsize=1 << 14)
def objection_to(value: str, is_asked_for: bool = False) -> str:
    """Say why a value cannot stand in a sentence, or nothing if it can.

    An address or a long passage can, if someone has asked for its field.
    """
    if _MARKUP.search(value):
        return "it holds markup, which must first be taken out"
    if is_asked_for:
        return ""
    if _DAMAGE.search(value):
        return "a part of it is missing"
    if _ADDRESS.search(value):
        return "it is an address"
    return f"it has over {_MOST_WORDS} words" if len(value.split()) > _MOST_WORDS else ""
