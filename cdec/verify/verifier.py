"""The `Verifier` protocol: a batch of texts in, scored character spans with typed reasons out."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple, Protocol

from cdec.records import Record
from cdec.results import Source
from cdec.text.document import Document
from cdec.verify.matching.steps import match
from cdec.verify.matching.text import MatchedText

SUPPORTED = 0.5  # the least support with which a word counts as supported


class Code(StrEnum):
    """Why a span has its support. The values appear in output, so they must never change."""

    VALUE = auto()  # it states a value of the record
    INFERRED = auto()  # it follows from a value, as "Greek" from "Greece"
    FIELD = auto()  # it refers to a field, as "born" for `birth_date`
    NO_CLAIM = auto()  # it only links other words
    UNSURE = auto()  # it is not in the record, and no model was asked whether it is a paraphrase
    UNVERIFIED = auto()  # it may be true, but nothing settled that
    NOT_IN_RECORD = auto()
    CONTRADICTED = auto()  # the record says otherwise
    WRONG_ROLE = auto()  # it is a value of the record, in another value's place


class Flaw(StrEnum):
    """How a text is ill-formed, whatever it claims. The values appear in output."""

    EMPTY = "empty"
    UNPAIRED_BRACKET = "unpaired bracket"
    BREAKS_OFF = "breaks off"
    REPEATS = "repeats itself"
    NO_FULL_STOP = "no full stop"


class Reason(NamedTuple):
    code: Code
    message: str | None = None  # for people only: no code may depend on its wording
    field: str | None = None  # with Code.FIELD, the field that the span refers to
    verbatim: bool = False  # the span repeats words of a value as they stand there
    correction: str | None = None  # what the record has in place of a wrong span


class Finding(NamedTuple):
    """How well the record supports `text[char_start:char_end]`, from 0 to 1."""

    char_start: int
    char_end: int
    support: float
    reason: Reason
    source: Source | None = None  # what backs the span, or what it contradicts


# A verdict holds only its text, and asks for the words again.
tokenised = lru_cache(maxsize=256)(Document.from_text)


class Pair(NamedTuple):
    """A text to verify, with its record."""

    record: Record
    document: Document
    match: MatchedText  # where the record's values stand in the text

    @classmethod
    def of(cls, record: Record, text: str) -> "Pair":
        document = tokenised(text)
        return cls(record, document, match(record, document))


@dataclass(frozen=True, slots=True)
class Assessment:
    """What one verifier says about one text. A word that no finding covers is supported."""

    findings: Sequence[Finding] = ()
    penalty: float = 0.0  # for doubts that no span carries; faithfulness falls by exp(-penalty)
    flaw: Flaw | None = None
    fields_covered: Sequence[str] = ()  # the fields that the text states
    caveat: str | None = None  # why the check is weaker than usual
    evidence: Sequence[str] | None = None  # if it is not the verifier's usual


class Verifier(Protocol):
    @property
    def evidence(self) -> Sequence[str]:
        """The names by which results credit this verifier."""

    def verify(self, pairs: Sequence[Pair]) -> Sequence[Assessment]:
        """Return one assessment for each pair, in order."""
