"""The state that the rules share: a text's terms, their labels, and the values it mentions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cdec.records import Record
from cdec.results import Source
from cdec.text.document import Document
from cdec.verify.grammar import FUNCTION_WORDS, SENTENCE_ENDS
from cdec.verify.rules.facts import FactIndex, IndexedFact
from cdec.verify.values.terms import Term, TokenType, terms_of
from cdec.verify.verifier import Code

# A firm expectation, once broken, marks a word by itself; weaker ones must add up.
FIRM, FAIR, FAINT = 2.0, 1.0, 0.5


class Label(NamedTuple):
    """What a rule says about one term. `Finding` and `Reason` explain the fields."""

    support: float
    code: Code
    message: str | None = None
    source: Source | None = None
    field: str | None = None
    verbatim: bool = False


class Expectation(NamedTuple):
    """Which facts fit one place of a text and which offend there, by index in the record."""

    fits: frozenset[int]
    offends: frozenset[int]
    reward: float
    penalty: float
    message: str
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


class AnnotatedText:
    """A text cut into terms. Each rule reads the labels of earlier rules and adds its own."""

    def __init__(self, record: Record, document: Document) -> None:
        self.record, self.document, self.words = record, document, document.words
        self.lang = language(self.words)
        self.facts = FactIndex(record, self.lang)
        self.terms: list[Term] = []
        self.word_of: list[int] = []  # for each term, the index of its word
        for index, word in enumerate(self.words):
            terms = terms_of(word, self.lang)
            self.terms += terms
            self.word_of += [index] * len(terms)
        self.keys = [term.key for term in self.terms]
        written = document.text
        self.cased = written[1:] != written[1:].lower() and not written.isupper()
        self.labels: list[Label | None] = [None] * len(self.terms)  # None: still open
        self.mentions: list[Mention] = []
        self.countries: set[int] = set()  # terms that name a country, a region or a people
        self.peoples: set[int] = set()  # those of them that are adjectives

    def key(self, i: int) -> str:
        """Return the key of term `i`, or "" beyond either end."""
        return self.keys[i] if 0 <= i < len(self.keys) else ""

    def is_content(self, i: int) -> bool:
        return 0 <= i < len(self.terms) and self.terms[i].content

    def is_open(self, i: int) -> bool:
        """Is term `i` a word or a number that no rule has labelled yet?"""
        return self.is_content(i) and self.labels[i] is None

    def starts_sentence(self, i: int) -> bool:
        return i == 0 or self.key(i - 1) in SENTENCE_ENDS or self.key(i - 1) in ('"', "“", ":")

    def is_capitalised(self, i: int) -> bool:
        return self.cased and self.words[self.word_of[i]][0].isupper()

    def mark(self, start: int, end: int, label: Label) -> None:
        for i in range(start, end):
            if self.terms[i].type is not TokenType.PUNCTUATION:
                self.labels[i] = label


def language(words: Sequence[str]) -> str:
    """Return the known language with the most function words here; English on a tie."""
    lower = {word.lower() for word in words}
    return max(FUNCTION_WORDS, key=lambda lang: len(lower & FUNCTION_WORDS[lang]))


def contradicts(fact: IndexedFact, position: int = 0) -> Label:
    """Make the label for a term that stands where this fact has something else."""
    text = fact.text if len(fact.text) <= 40 else fact.text[:39] + "…"
    return Label(0.02, Code.CONTRADICTED, f"{fact.name} is {text}", fact.source(position))
