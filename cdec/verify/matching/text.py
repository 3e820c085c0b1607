"""A text cut into terms, with what each term matches in the record."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, IntEnum, auto
from itertools import groupby
from typing import NamedTuple

from cdec.records import Record
from cdec.results import Source
from cdec.text.document import Document
from cdec.verify.language import language
from cdec.verify.values.index import index_of
from cdec.verify.values.terms import Term, TokenType, terms_of

# A word of more terms than this is a code. Its numbers match as written, not as amounts or times.
LONGEST_WORD = 64
SAME_AMOUNT, SAME_DATE, SAME_TIME = "same amount", "same date", "same time"


class Kind(IntEnum):
    """How a term stands to the record, from best to worst. Adapters learn these numbers."""

    LINK = 0  # punctuation, or a function word
    WHOLE = 1  # a value, or an item of a list, word for word
    EQUAL = 2  # the same amount, date or time, written another way
    PART = 3  # some words of a value
    NEAR = 4  # a value rounded, inflected, respelled or cut to initials
    PLACE = 5  # follows from a place, as "Greek" from "Greece"
    FIELD = 6  # a word of a field's name
    UNKNOWN = 7  # an ordinary word that the record lacks
    DERIVABLE = 8  # a number that it lacks, but may imply: a count, a bound, an age
    NEW_UNIT = 9  # given to a number that has none in the record
    POLARITY = 10  # negated in the text and not in the record, or the reverse
    OTHER_ITEM = 11  # a value of one item of a list, among the values of another
    NEW_NAME = 12
    NEW_NUMBER = 13
    DIFFERS = 14  # a date, amount or name that is almost the record's, and so is wrong

    @property
    def is_value(self) -> bool:
        return Kind.WHOLE <= self <= Kind.NEAR


class Match(NamedTuple):
    kind: Kind
    message: str | None = None
    source: Source | None = None
    entries: tuple[int, ...] = ()  # all the record's entries that it may stand for
    verbatim: bool = False
    correction: str | None = None  # what the record has in the place of the term's word

    @property
    def is_date(self) -> bool:
        return self.message == SAME_DATE

    @property
    def is_time(self) -> bool:
        """Is it a part of a date or a time of day, and so no amount?"""
        return self.message in (SAME_DATE, SAME_TIME)


class Outcome(Enum):
    HOLDS = auto()
    FAILS = auto()
    OPEN = auto()  # the claim is of a kind that must be worked out, and it could not be


class Calculation(NamedTuple):
    """What arithmetic says of a claim. No model overrules it."""

    outcome: Outcome
    message: str  # shows the working
    entries: tuple[int, ...] = ()  # those that it rests on, the most telling first
    correction: str | None = None  # with `Outcome.FAILS`, what to write in place of its words


class MatchedText:
    """Each step of matching reads the matches of earlier steps, and adds its own."""

    def __init__(self, record: Record, document: Document) -> None:
        self.document, self.words = document, document.words
        self.lang = language(self.words)
        self.index = index_of(record, self.lang)
        self.terms: list[Term] = []
        self.word_of: list[int] = []  # for each term, the index of its word
        self._first_terms = [0]
        for number, word in enumerate(self.words):
            terms = terms_of(word, self.lang)
            self.terms += terms
            self.word_of += [number] * len(terms)
            self._first_terms.append(len(self.terms))
        self.keys = [term.key for term in self.terms]
        self.matches: list[Match | None] = [None] * len(self.terms)  # None: still open
        self.calculations: dict[int, Calculation] = {}  # by the index of a word, not of a term
        self.sentences = document.sentences()
        self.openers = {sentence.start for sentence in self.sentences}
        written = document.visible.text
        self.cased = written[1:] != written[1:].lower() and not written.isupper()

    def key(self, i: int) -> str:
        """Return the key of term `i`, or "" beyond either end."""
        return self.keys[i] if 0 <= i < len(self.keys) else ""

    def terms_in(self, words: range) -> range:
        return range(self._first_terms[words.start], self._first_terms[words.stop])

    def terms_at(self, char_start: int, char_end: int) -> range:
        """Return the terms of the words that overlap these characters of the visible text."""
        return self.terms_in(self.document.visible.words_in(char_start, char_end))

    def is_open(self, i: int) -> bool:
        """Is term `i` a word or a number that nothing has matched yet?"""
        return 0 <= i < len(self.terms) and self.terms[i].content and self.matches[i] is None

    def kind(self, i: int) -> Kind:
        match = self.matches[i] if 0 <= i < len(self.terms) else None
        return match.kind if match else Kind.LINK

    def is_name(self, i: int) -> bool:
        """Is term `i` capitalised, where the start of a sentence does not explain that?"""
        word = self.word_of[i]
        opens = word in self.openers or self.words[word - 1] in ('"', "“", ":", "(")
        # German gives every noun a capital.
        return self.cased and self.lang != "de" and not opens and self.words[word][0].isupper()

    def found(self, kind: Kind, message: str, places: Sequence[tuple[int, int]]) -> Match:
        """Make a match with some (entry, position) of the record, the likeliest first."""
        number, position = places[0]
        entries = tuple(dict.fromkeys(number for number, _ in places))
        return Match(kind, message, self.index.entries[number].source(position), entries)

    def differing(self, number: int, position: int = 0, kind: Kind = Kind.DIFFERS) -> Match:
        """Make the match for a term that stands where this entry has something else."""
        return self.found(kind, self.index.entries[number].description, [(number, position)])

    def mark(self, terms: Iterable[int], match: Match) -> None:
        for i in terms:
            if self.terms[i].type is not TokenType.PUNCTUATION:
                self.matches[i] = match

    def settle(self, terms: Iterable[int], calculation: Calculation) -> None:
        """Give these terms' words a calculation. One that fails is never replaced."""
        for word in (self.word_of[i] for i in terms):
            earlier = self.calculations.get(word)
            if not (earlier and earlier.outcome is Outcome.FAILS):
                self.calculations[word] = calculation

    def by_word(self) -> list[Match]:
        """Return each word's match, which is the worst among its terms."""
        worst = [Match(Kind.LINK)] * len(self.words)
        for word, match in zip(self.word_of, self.matches, strict=True):
            if match and match.kind > worst[word].kind:
                worst[word] = match
        return worst

    def own_words(self) -> list[str]:
        """Return the words that state no value."""
        return [w for w, m in zip(self.words, self.by_word(), strict=True) if not m.kind.is_value]

    def mentions(self) -> Iterator[tuple[range, tuple[int, ...]]]:
        """Yield each run of terms that states one value, with the entries that it may be."""

        def entries(i: int) -> tuple[int, ...]:
            match = self.matches[i]
            return match.entries if match and Kind.WHOLE <= match.kind <= Kind.PART else ()

        live = (i for i, term in enumerate(self.terms) if term.type is not TokenType.PUNCTUATION)
        for stated, group in groupby(live, entries):
            if stated and (run := list(group)):
                yield range(run[0], run[-1] + 1), stated
