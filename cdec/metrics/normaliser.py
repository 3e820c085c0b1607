"""Normalise outputs, references and values, so that case and tokenisation change no score."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from cdec.records import Record
from cdec.text.markup import without_markup
from cdec.text.words import CLITIC, HAS_UNSPACED, Tokeniser, looks_tokenised, plain

_OPENERS = frozenset("([{\"'`“‘$£€¥¿¡#")
_CLOSING = re.compile(r"(?:n't|'(?:s|d|m|re|ve|ll)|\.\.\.|[^\w\s])$", re.IGNORECASE)


@dataclass(frozen=True)
class Normaliser:
    """Splits a tokenised corpus at its spaces, and a raw corpus by the Moses rules for `lang`."""

    tokenised: bool
    cased: bool = False
    lang: str = "en"

    @classmethod
    def like(cls, tokeniser: Tokeniser) -> "Normaliser":
        """The normaliser for the corpus or model that has this tokeniser."""
        return cls(tokeniser.tokenised, lang=tokeniser.lang)

    def normalise(self, text: str) -> str:
        """Unify quotes, Treebank escapes and, unless `cased`, letter case; drop any HTML."""
        text = text if self.tokenised else without_markup(text)
        text = " ".join(map(plain, unicodedata.normalize("NFC", text).split()))
        text = text.replace("’", "'").replace("``", '"').replace("''", '"')
        return text if self.cased else text.lower()

    def words(self, text: str) -> list[str]:
        """Tokenise a reference or a field's value."""
        if self.tokenised:
            return self.normalise(text).split()
        # Moses tells a full stop from an abbreviation's by capitals, which must not matter here.
        words = Tokeniser(lang=self.lang).split(self.normalise(text))
        return [part for word in words for part in _split_full_stop(word)]

    def value_words(self, record: Record) -> list[list[str]]:
        """The words of each value, as PARENT takes them: a triple gives subject and object."""
        if record.triples:
            return [self.words(s) + self.words(o) for s, _, o in record.triples]
        return [self.words(value) for _, value in record.fields]

    def detokenise(self, text: str) -> str:
        """Detokenise the text if it looks tokenised."""
        if not looks_tokenised([text]):
            return text
        return Tokeniser(lang=self.lang).join([plain(word) for word in text.split()])

    def output_words(self, text: str, known: Collection[str]) -> list[str]:
        """Tokenise a system's output. `known` holds the words of its record and references."""
        if not self.tokenised:
            return self.words(self.detokenise(text))
        return [
            word
            for chunk in self.normalise(text).split()
            for word in _split_punctuation(chunk, known)
        ]


def _split_full_stop(word: str) -> list[str]:
    return [word[:-1], "."] if len(word) > 1 and word.find(".") == len(word) - 1 else [word]


def _split_punctuation(chunk: str, known: Collection[str]) -> list[str]:
    """Undo a detokeniser: take punctuation off both ends until a known word is left."""
    before: list[str] = []
    after: list[str] = []
    while len(chunk) > 1 and chunk not in known:
        closing = _CLOSING.search(chunk, max(0, len(chunk) - 3))
        if (closing and closing.start() == 0) or CLITIC.fullmatch(chunk):
            break
        if chunk[0] in _OPENERS:
            before.append(chunk[0])
            chunk = chunk[1:]
        elif closing and closing[0] not in "-+*" and not _is_abbreviation(chunk, known):
            after.append(closing[0])
            chunk = chunk[: closing.start()]
        else:
            break
    middle = _segment(chunk, known) if HAS_UNSPACED.search(chunk) else [chunk]
    return [*before, *middle, *reversed(after)]


def _is_abbreviation(chunk: str, known: Collection[str]) -> bool:
    """Is it an abbreviation such as `u.s.`, whose last dot is its own?"""
    return chunk[:-1] not in known and re.fullmatch(r"(?:[^\W\d]{1,2}\.){2,}", chunk) is not None


def _segment(chunk: str, known: Collection[str]) -> list[str]:
    """Split text written without spaces, taking the longest known word at each step."""
    words = []
    while chunk:
        size = next((n for n in range(min(len(chunk), 32), 1, -1) if chunk[:n] in known), 1)
        words.append(chunk[:size])
        chunk = chunk[size:]
    return words
