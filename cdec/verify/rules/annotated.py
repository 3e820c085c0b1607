"""One text under audit: its terms, and what the evidence has said about each so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple, Protocol

from cdec.records import Record
from cdec.results import Source, Token
from cdec.text.words import Tokeniser, looks_tokenised
from cdec.verify.grammar import FUNCTION_WORDS
from cdec.verify.rules.facts import Fact, Facts
from cdec.verify.values.terms import Sort, Term, terms_of

SUPPORTED = 0.5  # the least support with which a word counts as supported
SENTENCE_ENDS = frozenset(".!?。")
# A firm expectation, once broken, marks a word by itself; weaker ones must add up.
FIRM, FAIR, FAINT = 2.0, 1.0, 0.5


class Basis(Enum):
    """Why a term has its support."""

    VALUE = "value"  # it states a value of the record
    INFERRED = "inferred"  # it follows from a value, as "Greek" from "Greece"
    FIELD = "field"  # it words a field's name
    WORDING = "wording"  # it claims nothing
    UNSURE = "unsure"  # not in the record, but more likely a paraphrase than a claim
    ABSENT = "absent"  # a claim that the record does not make
    WRONG = "wrong"  # a claim that the record makes differently
    MISPLACED = "misplaced"  # a value of the record, in another's role


class Finding(NamedTuple):
    support: float
    basis: Basis
    reason: str | None = None
    source: Source | None = None


class Expectation(NamedTuple):
    """What should stand in one place of a text. Facts are given by their number."""

    fits: frozenset[int]
    offends: frozenset[int]
    reward: float
    penalty: float
    reason: str
    of_field: bool = False  # from a field's name; a mere part of another value offends it less

    def weigh(self, filler: "Mention") -> float:
        if not self.fits.isdisjoint(filler.facts):
            return self.reward
        if filler.facts <= self.offends:
            return -self.penalty / (2 if self.of_field and not filler.whole else 1)
        return 0


@dataclass(slots=True)
class Mention:
    """Terms `start` to `end` of the text, which repeat a value or a part of one."""

    start: int
    end: int
    facts: frozenset[int]  # all that it could be
    whole: bool  # at least one whole item of the value
    expects: list[Expectation] = field(default_factory=list)


class Case:
    def __init__(self, record: Record, text: str) -> None:
        self.record, self.text = record, text
        self.words = Tokeniser("-lrb-" in text or looks_tokenised([text])).split(text)
        self.lang = language(self.words)
        self.facts = Facts(record, self.lang)
        self.terms: list[Term] = []
        self.owners: list[int] = []  # for each term, the index of its word
        for index, word in enumerate(self.words):
            terms = terms_of(word, self.lang)
            self.terms += terms
            self.owners += [index] * len(terms)
        self.keys = [term.key for term in self.terms]
        self.cased = text[1:] != text[1:].lower() and not text.isupper()
        self.findings: list[Finding | None] = [None] * len(self.terms)  # None: still open
        self.mentions: list[Mention] = []
        self.countries: set[int] = set()  # terms that name a country, a region or a people
        self.peoples: set[int] = set()  # those of them that are adjectives
        # Backing from sources that cannot judge names and numbers: heard only on ordinary words.
        self.opinions: dict[int, Finding] = {}
        self.scored: dict[int, Token] = {}  # by word, from a trained model
        self.entailment: float | None = None

    def key(self, i: int) -> str:
        """The key of term `i`, or "" beyond either end."""
        return self.keys[i] if 0 <= i < len(self.keys) else ""

    def is_content(self, i: int) -> bool:
        return 0 <= i < len(self.terms) and self.terms[i].content

    def is_open(self, i: int) -> bool:
        return self.is_content(i) and self.findings[i] is None

    def starts_sentence(self, i: int) -> bool:
        return i == 0 or self.key(i - 1) in SENTENCE_ENDS or self.key(i - 1) in ('"', "“", ":")

    def is_capitalised(self, i: int) -> bool:
        return self.cased and self.words[self.owners[i]][0].isupper()

    def mark(self, start: int, end: int, finding: Finding) -> None:
        for i in range(start, end):
            if self.terms[i].sort is not Sort.MARK:
                self.findings[i] = finding


class Evidence(Protocol):
    """A source of evidence. It sees what earlier sources found, and writes its own findings."""

    name: str

    def weigh(self, cases: Sequence[Case]) -> None: ...


def language(words: Sequence[str]) -> str:
    """The known language with most function words here; English on a tie."""
    lower = {word.lower() for word in words}
    return max(FUNCTION_WORDS, key=lambda lang: len(lower & FUNCTION_WORDS[lang]))


def differs(fact: Fact, position: int = 0) -> Finding:
    """For a term that stands where the record has something else."""
    text = fact.text if len(fact.text) <= 40 else fact.text[:39] + "…"
    return Finding(0.02, Basis.WRONG, f"{fact.name} is {text}", fact.source(position))
