"""The phrase table: what a heading means, and the sentence that it calls for."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from cdec.text import inflection
from cdec.verify.grammar import FUNCTION_WORDS, article_before
from cdec.writers.wording.phrasing.headings import (
    FLAG,
    MONEY,
    dimension_of,
    in_words,
    is_currency,
    outline,
)
from cdec.writers.wording.shapes import Shape

SHIPPED = Path(__file__).with_name("phrases.json")
VALUE, REST, RESTS = "{value}", "{rest}", "{rests}"  # the last two in a pattern for many headings
KIND = "KIND"  # a role; in an opening, the place of the noun
NAME, FIRST, LAST, SKIP = "NAME", "FIRST", "LAST", "SKIP"
PERSON, THE, BARE = CLASSES = ("person", "the", "bare")  # THE: things named with an article
ANY_THING, LITERAL = "thing", "literal"  # phrases for either class of thing; for any class
_SURE = 0.9  # the probability at which a table's class is taken as known


class Phrase(msgspec.Struct, frozen=True, omit_defaults=True):
    sentence: str  # starts with "It" or "Its"
    denial: str = ""  # for a no
    opening: str = ""  # its place in "X is a KIND", if it has one
    lower: bool = False  # the values are common words
    ends: bool = False  # a row that has this field is no more
    count: int = 0  # the tables that have the heading


class Heading(NamedTuple):
    meaning: str
    unit: str = ""


class PhraseTable(msgspec.Struct, dict=True, eq=False):
    """The content of `phrases.json`."""

    spellings: dict[str, str]  # of abbreviations and acronyms
    units: dict[str, str]  # by the words that end a heading
    measured: dict[str, list[str]]  # for a unit that has other senses, the nouns that it measures
    words: set[str]  # of headings, which the dictionary lacks
    kinds: set[str]  # nouns that say what a thing is
    roles: dict[str, tuple[str, float]]  # with the share of the tables that agree
    classes: dict[str, tuple[int, int, int]]  # for each word, its tables of each class
    phrases: dict[str, Phrase]  # by `key`

    @lru_cache(maxsize=1 << 12)  # noqa: B019 (there is one table)
    def read(self, header: str, is_number: bool = False) -> Heading:
        """Write out a heading's abbreviations, and take out the unit of a column of numbers."""
        words, unit = in_words(header).split(), ""
        if is_number:
            words, unit = self._without_unit(words)
        words = [self.spellings.get(part, part) for word in words for part in self._parted(word)]
        if len(words) == 2 and words[0] in ("year", "date") and inflection.is_participle(words[1]):
            del words[0]
        if len(words) > 1 and re.fullmatch(r"(?:19|20)\d\d", words[-1]) and words[-2] != "in":
            words.insert(0, words.pop())
        if is_number and len(words) > 1 and words[0] == "no":
            words[0] = "number"
        if len(words) > 1 and words[0] == "number" and inflection.is_plural(words[-1]):
            words[1:1] = ["of"] * (words[1] != "of")
        return Heading(" ".join(words), unit)

    def _parted(self, word: str) -> list[str]:
        """Part two words that run together, as in `lotsize`."""

        def is_word(part: str) -> bool:
            return part in ("of", "per") or (len(part) > 2 and bool(inflection.lemmas(part)))

        if word.isalpha() and word.islower() and not (is_word(word) or word in self.words):
            for at in sorted(range(3, len(word) - 1), key=lambda at: abs(len(word) - 2 * at)):
                if is_word(word[:at]) and is_word(word[at:]) and word[:at] not in self.spellings:
                    return [word[:at], word[at:]]
        return [word]

    def _without_unit(self, words: list[str]) -> tuple[list[str], str]:
        for at in range(max(1, len(words) - 3), len(words)):
            written = " ".join(words[at:])
            ending = written.strip("()").removeprefix("in ")
            is_bracketed = written.startswith("(")
            unit = self.units.get(ending.lower(), ending if is_currency(ending) else "")
            if not unit and is_bracketed and dimension_of(ending) != ending.lower():
                unit = ending
            noun = self.spellings.get(words[at - 1], words[at - 1])
            is_plain = is_bracketed or noun in self.measured.get(ending, [noun])
            if unit and is_plain and noun not in FUNCTION_WORDS["en"]:
                return words[:at], unit
        return words, ""

    def role(self, meaning: str) -> tuple[str, float]:
        """Return NAME, FIRST, LAST, KIND, SKIP or nothing, and how far tables agree on it."""
        *start, last = meaning.lower().split() or [""]
        by_ending = self.roles.get(f"* {last}", ("", 0.0)) if start else ("", 0.0)
        return self.roles.get(meaning.lower(), by_ending)

    def is_cryptic(self, meaning: str) -> bool:
        def is_clear(word: str) -> bool:
            is_known = inflection.lemmas(word) or word.lower() in self.words
            is_likely = len(word) > 5 and re.fullmatch(
                r"(?:[^aeiouy\d]{0,3}[aeiouy]+)+\D{0,3}", word
            )
            is_plain = word in FUNCTION_WORDS["en"] or word.isdecimal() or not word.isascii()
            return bool(is_plain or (len(word) > 1 and (is_known or is_likely)))

        words = re.findall(r"\w+", meaning)
        return not (any(len(word) > 1 for word in words) and all(map(is_clear, words)))

    def class_of(self, headers: Iterable[str]) -> str:
        """Tell by naive Bayes whether rows are people, things with "the", or neither; or ""."""
        tables = self.classes[""]
        scores = list(map(math.log, tables))
        for word in {word for header in headers for word in self.read(header).meaning.split()}:
            if counts := self.classes.get(word):
                share = sum(counts) / sum(tables)  # smoothing leans on all the tables
                for i, (count, total) in enumerate(zip(counts, tables, strict=True)):
                    scores[i] += math.log((count + 20 * share) / (total + 20))
        odds = [math.exp(score - max(scores)) for score in scores]
        if max(odds) >= _SURE * sum(odds):
            return CLASSES[odds.index(max(odds))]
        return ANY_THING if odds[0] < 0.2 * sum(odds) else ""

    @lru_cache(maxsize=1 << 12)  # noqa: B019
    def phrase(self, meaning: str, kind: str, of: str = "") -> Phrase:
        """Find the sentence for a heading, a `kind_of` value and a class of rows."""
        classes = {PERSON: [PERSON], "": [], LITERAL: []}.get(of, [of, ANY_THING])
        for own in (*classes, LITERAL):
            for other in _stand_ins(kind):
                found = self.phrases.get(key(meaning.lower(), other, own))
                if found and (fitted := _fitted(found, other, kind)):
                    return fitted
        # A lone noun with a yes may be had, as a garage is, or been, as a comedy is.
        is_open = (
            kind == FLAG and " " not in meaning and outline(meaning or "-") in ("NOUN", "MASS")
        )
        for words, rest in () if kind == Shape.PROSE or is_open else generalisations(meaning):
            # Nothing has 14 incubate, or is business associate present.
            is_guess = words == "<VERB>" or (
                kind == FLAG and rest.count(" ") > 1 and rest == meaning
            )
            if not is_guess and (found := self.phrases.get(key(words, kind.split()[0]))):
                texts = (_filled(found.sentence, rest), _filled(found.denial, rest))
                return Phrase(*texts, lower=found.lower)
        return plain_phrase(meaning, kind)


@cache
def phrase_table() -> PhraseTable:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=PhraseTable)


def plain_phrase(meaning: str, kind: str) -> Phrase:
    """Return a sentence that is true of any heading, if not always good English."""
    if kind == Shape.PROSE:
        return Phrase(f"Its {meaning} entry reads “{VALUE}”.")
    last = outline(meaning).split()[-1] if meaning else "UNKNOWN"
    verb, _, rest = meaning.partition(" ")
    if kind == FLAG and rest and verb in ("is", "has"):
        return Phrase(f"It {meaning}.", f"It {verb} {'not' if verb == 'is' else 'no'} {rest}.")
    if kind == FLAG:
        return Phrase(f"Its “{meaning}” entry is yes.", f"Its “{meaning}” entry is no.")
    if last.islower() or last in ("PARTICIPLE", "ADJECTIVE", "VERB"):
        return Phrase(f"Its “{meaning}” entry is {VALUE}.")
    if kind == Shape.LIST:
        meaning = inflection.plural(meaning)
    elif kind == Shape.TEXT and inflection.is_plural(meaning):
        return Phrase(f"Its {meaning} include {VALUE}.")
    return Phrase(f"Its {meaning} {'are' if inflection.is_plural(meaning) else 'is'} {VALUE}.")


def key(*parts: str) -> str:
    return " | ".join(parts)


def generalisations(meaning: str) -> Iterator[tuple[str, str]]:
    """Yield ever vaguer forms of a heading, each with the words that its outline stands for."""
    words = meaning.split()
    for at in (2, 1):
        if rest := " ".join(words[at:]):
            yield f"{' '.join(words[:at]).lower()} <{outline(rest)}>", rest
    if rest := " ".join(words[:-1]):
        yield f"<{outline(rest)}> {words[-1].lower()}", rest
    if words:
        yield f"<{outline(meaning)}>", meaning


def _stand_ins(kind: str) -> list[str]:
    """List a kind of value, and then those whose phrases may suit it too."""
    others: dict[str, list[str]] = {
        Shape.NUMBER: [MONEY],
        Shape.TEXT: [Shape.LIST],
        Shape.LIST: [Shape.TEXT],
        Shape.DATE: [Shape.YEAR],
        Shape.YEAR: [Shape.DATE],
    }
    return [kind, *others.get(kind, [Shape.NUMBER] if kind.startswith(Shape.AMOUNT) else [])]


def _fitted(phrase: Phrase, made_for: str, kind: str) -> Phrase | None:
    if made_for == kind:
        return phrase
    sentence = phrase.sentence
    if kind in (Shape.DATE, Shape.YEAR):
        old, new = (" in ", " on ") if kind == Shape.DATE else (" on ", " in ")
        sentence = sentence.replace(old + VALUE, new + VALUE)
    elif kind in (Shape.TEXT, Shape.LIST):
        if sentence.startswith("Its") or re.search(r"\b(?:an?|the) \{", sentence):
            return None
    elif not sentence.endswith(f"{VALUE}."):  # the noun after it would be a second unit
        return None
    return msgspec.structs.replace(phrase, sentence=sentence, opening="")


def _filled(pattern: str, rest: str) -> str:
    pattern = pattern.replace(f" a {REST}", f" {article_before(rest)} {REST}")
    return pattern.replace(RESTS, inflection.plural(rest)).replace(REST, rest)
