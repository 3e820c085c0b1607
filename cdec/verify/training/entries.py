"""Reading the verifier's corpus. corpus/README.md describes the format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.verify.learned.network import Label

CORPUS = Path(__file__).with_name("corpus")

_PART = re.compile(
    r"\{(?P<sign>[!~?]?)(?P<claim>[^{}]+)\}|\[(?P<words>[^\[\]@]+)@(?P<fields>[^\[\]]+)\]"
)
_CHOICE = re.compile(r"<<(.*?\|\|.*?)>>")
CLAIMS = {"": Label.NOT_IN_RECORD, "!": Label.CONTRADICTED, "~": Label.PRAISE, "?": Label.GUESSED}


class Field(NamedTuple):
    name: str  # with dots where it is nested; a triple's predicate
    value: str
    others: tuple[str, ...] = ()  # values that make its phrases false
    subject: str = ""  # a triple's


class Variants(NamedTuple):
    options: tuple[str, ...]  # the first is true, and any others are false
    core: bool  # they turn false when the value changes


class MarkedPhrase(NamedTuple):
    words: tuple[Variants, ...]
    fields: tuple[int, ...] = ()  # the indices of those that it states
    claim: Label | None = None  # if it is an optional part that the record does not back


class MadeText(NamedTuple):
    fields: list[Field]
    texts: list[list[MarkedPhrase]]


def read_corpus(path: Path) -> Iterator[MadeText]:
    for block in re.split(r"^# .*\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        lines = [line for line in block.splitlines() if line.strip()]
        try:
            fields = [_field(line) for line in lines if not line.startswith("- ")]
            names = [str(i) if f.subject else f.name for i, f in enumerate(fields, 1)]
            texts = [parse_text(line[2:], names) for line in lines if line.startswith("- ")]
        except ValueError as error:
            raise CdecError(
                f"{path}: the entry with “{lines[0]}” is malformed ({error})"
            ) from error
        yield MadeText(fields, texts)


def _field(line: str) -> Field:
    name, values = line.split(" = ", 1)
    subject, _, name = name.strip().rpartition(" > ")
    value, *others = (value.strip() for value in values.split(" | "))
    return Field(name, value, tuple(others), subject)


def parse_text(line: str, names: list[str]) -> list[MarkedPhrase]:
    """Cut a marked-up text into phrases. `names` are how it refers to the fields."""
    phrases, done = [], 0
    for part in _PART.finditer(line):
        phrases.append(MarkedPhrase(tuple(_words(line[done : part.start()], False))))
        done = part.end()
        if part["claim"]:
            phrases.append(
                MarkedPhrase((Variants((part["claim"],), False),), claim=CLAIMS[part["sign"]])
            )
            continue
        pieces = part["words"].split("*")
        cores = [len(pieces) == 1 or i % 2 == 1 for i in range(len(pieces))]
        words = (w for piece, core in zip(pieces, cores, strict=True) for w in _words(piece, core))
        fields = (names.index(name.strip()) for name in part["fields"].split(","))
        phrases.append(MarkedPhrase(tuple(words), tuple(fields)))
    return [*phrases, MarkedPhrase(tuple(_words(line[done:], False)))]


def _words(text: str, core: bool) -> Iterator[Variants]:
    for i, piece in enumerate(_CHOICE.split(text)):
        if piece:
            yield Variants(tuple(piece.split("||")) if i % 2 else (piece,), core)
