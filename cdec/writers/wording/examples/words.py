"""An example's text as words, of which some stand for its row's values."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from cdec.records import Record
from cdec.text import inflection
from cdec.verify.grammar import FUNCTION_WORDS, NEGATIONS
from cdec.verify.values.stemming import stem
from cdec.verify.values.units import spellings
from cdec.writers.wording.phrasing.headings import in_words
from cdec.writers.wording.phrasing.table import phrase_table
from cdec.writers.wording.template.finishing import TAG

_ALIKE = 0.6  # of their words and fields, which two examples of one pattern share
POSSESSIVES = frozenset(("'s", "’s", "'", "’"))
_WORD = re.compile(
    r"""</?[A-Za-z][^<>]*> | &\w+; | \d+(?:[.,]\d+)* | ['’]s\b | [ap]\.m(?:\.(?=[ ,;][^A-Z]))?
      | [^\W\d]+(?:['’](?!s\b)\w+)? | \S""",
    re.VERBOSE,
)

Claim = tuple[str, str]  # a field; and for a phrase that does not print it, the test that it passes


class Tag(Enum):
    NOMINAL = auto()  # a noun, an adjective or a value
    DETERMINER = auto()
    PRONOUN = auto()
    PREPOSITION = auto()
    RELATIVE = auto()  # or another word that opens a subordinate clause
    CONJUNCTION = auto()
    VERB = auto()  # a finite one
    PARTICIPLE = auto()  # or an infinitive
    ADVERB = auto()
    MARK = auto()


class Condition(NamedTuple):
    test: str  # in Jinja, with {0}, {1} and so on for the variables of the fields
    fields: tuple[str, ...]
    states: bool = True  # the first field; unlike "rose", which only says which way numbers go

    def in_jinja(self, variables: Mapping[str, str]) -> str:
        return re.sub(
            r"\{(\d+)\}(?=[ )]|$)", lambda at: variables[self.fields[int(at[1])]], self.test
        )


@dataclass(eq=False)
class Word:
    """A word of the user's own, or a whole value."""

    text: str
    space: str  # before it
    field: str = ""  # whose value it is
    formats: Sequence[str] = ()  # each expression that prints it so, with {} for the variable
    is_number: bool = False
    is_reworded: bool = False  # no format prints the value as it stands here
    is_name: bool = False  # the value names the row
    is_row: bool = False  # the noun says what a row is
    condition: Condition | None = None  # on the rows of which it may be said
    tag: Tag = Tag.NOMINAL
    is_unclear: bool = False  # it may be a verb, though it is not tagged as one
    is_unbacked: bool = False  # no column backs it, so it must not be copied to other rows
    is_spare: bool = False  # the sentence is whole without it

    @property
    def claim(self) -> Claim | None:
        """What it states of its row."""
        if self.field:
            return self.field, ""
        own = self.condition
        return (own.fields[0], own.test) if own and own.states else None

    @property
    def key(self) -> str:
        """The word in lower case, or nothing for a value."""
        return "" if self.field else self.text.lower()

    @property
    def is_content(self) -> bool:
        """Whether it is an own word that says something."""
        return self.key[:1].isalnum() and re.sub("['’].*", "", self.key) not in FUNCTION_WORDS["en"]

    def may_be(self, word_class: str) -> bool:
        return self.is_content and word_class in inflection.lemmas(self.key)


@dataclass(eq=False)
class Example:
    record: Record
    words: list[Word] = field(default_factory=list)

    def places(self, name: str) -> list[int]:
        return [i for i, word in enumerate(self.words) if word.field == name]

    def cell(self, name: str) -> str:
        return dict(self.record.fields).get(name, "")

    def stems(self) -> set[str]:
        return {stem(word.key) for word in self.words}

    def is_like(self, other: "Example") -> bool:
        """Whether the two follow one pattern, so that each difference between them has a cause."""
        own, theirs = (
            {w.field or w.key for w in e.words if w.field or w.is_content} for e in (self, other)
        )
        return len(own & theirs) >= _ALIKE * len(own | theirs)

    def stated(self) -> set[str]:
        return {word.claim[0] for word in self.words if word.claim}

    def unstated(self, cells: Mapping[str, Counter[str]]) -> list[str]:
        """Return its row's fields that no word was found to state, of those that vary."""
        stated = self.stated()
        return [f for f in dict(self.record.fields) if f not in stated and len(cells[f]) > 1]

    def join_compounds(self) -> None:
        """Make one word of own words that hyphens join."""
        for i in range(len(self.words) - 3, -1, -1):
            own = self.words[i : i + 3]
            is_tight = len(own) == 3 and own[1].key == "-" and not (own[1].space or own[2].space)
            if is_tight and own[0].key[:1].isalpha() and own[2].key[:1].isalpha():
                self.merge(i, i + 3)

    def merge(self, start: int, end: int, **value: object) -> Word:
        """Make one word of several."""
        words = self.words[start:end]
        self.words[start:end] = [Word(text_of(words), words[0].space, **value)]  # type: ignore[arg-type]
        return self.words[start]


def split(text: str) -> list[Word]:
    words, end = [], 0
    for found in _WORD.finditer(text):
        words.append(Word(found[0], text[end : found.start()]))
        if found[0] in ("'s", "’s") and words[1:] and words[-2].key in ("it", "he", "she"):
            words[-1] = Word(
                "has" if text[found.end() :].startswith((" been", " got")) else "is", " "
            )
        end = found.end()
    return words


def sentences_of(words: Sequence[Word]) -> Iterator[tuple[str, list[Word], str]]:
    """Yield each sentence's layout (the tags, break or bullet before it), words and full stop."""
    layout, own = "", list[Word]()
    for word, after in zip(words, [*words[1:], None], strict=False):
        is_tag = TAG.fullmatch(word.key) is not None
        if own and (is_tag or "\n" in word.space):
            yield layout, own, ""
            layout, own = "", []
        is_bullet = not own and word.key in ("-", "*", "•") and after and after.space
        layout += "" if own else word.space
        if is_tag or is_bullet:
            layout += word.text
        elif word.key in (".", "!", "?", "。") and _ends_sentence(own, after):
            yield layout, own, word.text
            layout, own = "", []
        elif word.field and word.text.endswith(".") and (after is None or _opens_sentence(after)):
            yield layout, [*own, word], "."  # which the value and the sentence share
            layout, own = "", []
        else:
            own.append(word)
    yield layout, own, ""


def _opens_sentence(word: Word) -> bool:
    return bool(word.space) and word.text.istitle() and word.key in FUNCTION_WORDS["en"]


def _ends_sentence(words: Sequence[Word], after: Word | None) -> bool:
    if after is None or TAG.fullmatch(after.key):
        return True
    is_short = bool(words) and words[-1].key in ("rs", "no", "approx", "vol", "c", "ca")
    is_abbreviation = (is_short and after.is_number) or text_of(words[-1:]) in ("St", "Dr")
    return (
        bool(after.space)
        and not (after.text[0].islower() and not after.field)
        and not is_abbreviation
    )


def depths(words: Sequence[Word]) -> Iterator[int]:
    """Yield how many brackets are open at each word, counting its own."""
    opened = accumulate((word.key == "(") - (word.key == ")") for word in words)
    return (depth + (word.key == ")") for word, depth in zip(words, opened, strict=True))


def text_of(words: Sequence[Word]) -> str:
    return "".join(word.space + word.text for word in words).strip()


def around(words: Sequence[Word], start: int, end: int) -> Iterator[tuple[Word, int]]:
    """Yield the own words in the phrase of `words[start:end]`, each with its distance from them."""
    for places in (range(end, min(end + 5, len(words))), range(start - 1, max(start - 6, -1), -1)):
        distance = 0
        for word in (words[i] for i in places):
            if word.key in (",", ".", ";", "and", "with", "(", ")") or word.text[0].isdigit():
                break
            if word.is_content:
                yield word, distance
                distance += 1


@lru_cache(maxsize=1 << 12)
def refers_to(word: str, heading: str) -> bool:
    """Whether a word in lower case is one of a heading's, or a longer or shorter form of one."""
    parts = re.findall(
        r"[^\W\d]{2,}", f"{in_words(heading)} {phrase_table().read(heading).meaning}".lower()
    )
    if "-" in word.strip("-"):
        return any(
            refers_to(own, heading)
            for own in word.split("-")
            if len(own) > 3 or own == heading.lower()
        )
    for part in (part for part in parts if part not in FUNCTION_WORDS["en"]):
        short, long = sorted((stem(word), stem(part)), key=len)
        is_run_together = len(short) > 3 and short in long and not inflection.lemmas(part)
        is_start = (
            len(short) > 2
            and long.startswith(short)
            and (len(short) > 3 or not inflection.lemmas(part) or short == word[:3] != word)
        )
        if short == long or is_run_together or is_start or word in (f"un{part}", f"non{part}"):
            return True
    return False


def echoes(word: str, cell: str) -> bool:
    """Whether a word in lower case is one of a cell's, or a longer or a shorter form of one."""
    parts = re.findall(r"[^\W\d_]{3,}|\d{2,}", cell.lower())
    return any(
        stem(own) == stem(part)
        or (own.isalpha() and len(own) > 4 and (own.startswith(part) or part.startswith(own)))
        for part in parts
        for own in re.findall(r"[^\W\d_]{3,}|\d{2,}", word.removeprefix("un"))
    )


def abbreviates(code: str, words: str) -> bool:
    letters = iter(words.lower())
    code = re.sub(r"[\W_]", "", code.lower())
    return bool(code) and code[0] == words[0].lower() and all(c in letters for c in code)


def denies(word: Word) -> bool:
    key = word.key
    return key in NEGATIONS or key == "lacks" or key.endswith(("n't", "n’t")) or key[:4] == "non-"


def is_year(word: Word) -> bool:
    return word.is_number and re.fullmatch(r"(?:1\d|20)\d\d", word.text) is not None


def is_unit(word: Word) -> bool:
    known = word.key in spellings() or word.key in phrase_table().units or word.key in ("°", "%")
    return known and word.key not in FUNCTION_WORDS["en"]
