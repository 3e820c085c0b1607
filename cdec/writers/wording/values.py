"""Values as a sentence needs them: their shape, and their words with the source of each."""

import re
from collections.abc import Sequence
from enum import StrEnum, auto
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from cdec.records import Fact
from cdec.results import Source, Token
from cdec.text.words import Tokeniser, plain
from cdec.verify.grammar import MONTHS, NO, YES
from cdec.writers.writer import certain_token


class Shape(StrEnum):
    """The kinds of value that need different words around them. Wording files use the names."""

    TEXT = auto()
    LIST = auto()  # several values of one field
    NUMBER = auto()  # 307
    AMOUNT = auto()  # 1.5 kg, £40
    YEAR = auto()  # or any other period: May 1990, 1936-2009
    DATE = auto()
    YES = auto()
    NO = auto()
    PROSE = auto()  # a sentence, which is quoted


_MONTH = f"(?:{'|'.join(MONTHS)})\\.?"
_YEAR = r"(?:1\d|20)\d\d"
_DIGIT_DATE = r"\d{4}-\d\d-\d\d|\d\d?([-/.])\d\d?\1\d{4}"
_SHAPES = {
    Shape.DATE: rf"(?:\d\d?\w{{0,2}} {_MONTH},? \d|{_MONTH} \d\d?\b|{_DIGIT_DATE}).*",
    Shape.YEAR: rf"(?:{_MONTH}\W+)*{_YEAR}(?:\s*[-–;(,]\s*\D.*|\s*[-–(]\s*\d.*)?",
    Shape.NUMBER: r"[-+]?[\d,]*\.?\d+",
    Shape.AMOUNT: r"[^\w\s]{0,3}\s?\d.*",
    Shape.PROSE: r"(?:\S+\s+){3,}[a-z]{4,}[.!?]|.*\s[a-z]{4,}[.!?] .*|(?:\S+\s+){20,}\S+",
}
_ADDRESS = re.compile(r"://|^www\b|\.(?:jpe?g|png|gif|svg)$", re.I)
_MARKUP = re.compile(r"</\w+>|<\w+\s*/?>|&\w+;|\{\{")
_MOST_WORDS = 40
_LOOSE = re.compile(r" (?=[,;.)\]]+(?: |$))|(?<=[(\[]) |(?<=\d) (?=: \d)|(?<=\d :) (?=\d)")
_GAP = re.compile(r"(?<=[\w)])(?:\s{2,}|\n)(?=\w)")  # where a cell had a line break
_split = Tokeniser(tokenised=True).split


class Phrase(NamedTuple):
    text: str
    tokens: tuple[Token, ...]
    owners: tuple[Fact | None, ...]  # for each token, the first fact of the clause that holds it

    def __or__(self, other: "Phrase") -> "Phrase":
        """Put two phrases together, with no space between them."""
        return Phrase(
            self.text + other.text, self.tokens + other.tokens, self.owners + other.owners
        )

    def owned_by(self, fact: Fact | None) -> "Phrase":
        return Phrase(self.text, self.tokens, (fact,) * len(self.tokens))


@lru_cache(maxsize=1 << 12)
def literal(text: str) -> Phrase:
    """Make a phrase of words that come from no value."""
    words = re.findall(r"\w+(?:['’.-]\w+)*|'s\b|\S", text)
    return Phrase(text, tuple(map(certain_token, words)), (None,) * len(words))


def copied(fact: Fact) -> Phrase:
    """Make a phrase of a whole value. Only its spacing changes."""
    chunks = [plain(chunk) for chunk in _GAP.sub(", ", fact.value).split()]
    tokens = tuple(
        certain_token(
            word, Source(field=fact.name, index=i, position=fact.position, path=fact.path)
        )
        for i, chunk in enumerate(chunks)
        for word in _split(chunk)
    )
    return Phrase(_LOOSE.sub("", " ".join(chunks)), tokens, (None,) * len(tokens))


def joined(parts: Sequence[Phrase]) -> Phrase:
    texts, tokens, owners = zip(*parts, strict=True)
    return Phrase("".join(texts), tuple(chain(*tokens)), tuple(chain(*owners)))


def listed(items: Sequence[Phrase], comma: str = ", ", last: str = " and ") -> Phrase:
    parts = [items[0]]
    for number, item in enumerate(items[1:], 2):
        parts += literal(comma if number < len(items) else last), item
    return joined(parts)


def shape_of(value: str) -> Shape:
    lower = " ".join(value.lower().split())
    if lower in YES or lower in NO:
        return Shape.YES if lower in YES else Shape.NO
    return next((shape for shape, form in _SHAPES.items() if re.fullmatch(form, lower)), Shape.TEXT)


@lru_cache(maxsize=1 << 14)
def objection_to(value: str, is_asked_for: bool = False) -> str:
    """Say why a value cannot stand in a sentence, or nothing if it can.

    An address or a long passage can, if someone has asked for its field.
    """
    if _MARKUP.search(value):
        return "it holds markup, which must first be taken out"
    if is_asked_for:
        return ""
    if _ADDRESS.search(value):
        return "it is an address"
    return f"it has over {_MOST_WORDS} words" if len(value.split()) > _MOST_WORDS else ""
