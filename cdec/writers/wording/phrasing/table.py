"""The phrase table: what a heading means, and the sentence that it calls for."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec

from cdec.text import inflection
from cdec.verify.grammar import FUNCTION_WORDS, PREPOSITIONS, article_before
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
VALUE, REST = "{value}", "{rest}"  # the last in a pattern for many headings
KIND = "KIND"  # a role; in an opening, the place of the noun
NAME, FIRST, LAST, SKIP = "NAME", "FIRST", "LAST", "SKIP"
PERSON, THE, BARE = CLASSES = ("person", "the", "bare")  # THE: things named with an article
ANY_THING, LITERAL = "thing", "literal"  # phrases for either class of thing; for any class
WIDE_CLASSES = {
    PERSON: (),
    THE: (),
    ANY_THING: (THE, BARE),
    LITERAL: (*CLASSES, ANY_THING),
}  # and within
DATED_ROW = "dated row"  # the theme for the date and the age in a table of no other theme
LOWER, PLACE, WHO = "lower", "place", "who"  # values: common words, or names
_STATISTICS = ("minimum", "maximum", "mean", "median", "average", "total")  # these stand first
_RANGES = (f"{Shape.AMOUNT} ", f"{Shape.AMOUNT} +")  # the kinds of 2-5 and 10+, which have no unit
_KNOWN = 0.4  # the share of a table's headings that its theme must have
_SURE = 0.9  # the probability at which a table's class is taken as known


class Phrase(msgspec.Struct, frozen=True, omit_defaults=True, array_like=True):
    sentence: str  # starts with "It" or "Its"
    count: int = 0  # the tables that have the heading
    rank: int = 0  # its place in the glossary, whose order a text follows
    values: str = ""  # LOWER, PLACE or WHO, if that is known
    opening: str = ""  # its place in "X is a KIND", or before a comma that starts a sentence
    denial: str = ""  # for a no
    ends: bool = False  # a row that has this field is no more


class Theme(msgspec.Struct, frozen=True):
    """A sort of table, such as one of flights, in which headings have senses of their own."""

    of: str  # the class of its rows
    tense: str  # present, past, dated or observed, as the README of the corpus explains
    row: str = ""  # what a row is, if that is certain
    signs: dict[str, int] = {}  # its headings; each that gives it away has a number, not 0
    against: set[str] = set()  # headings that rule it out

    def sign(self, meaning: str) -> int | None:
        """Look up a heading in `signs`. A `hotel name` stands for a `hotel`."""
        return self.signs.get(meaning.lower(), self.signs.get(meaning.removesuffix(" name")))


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
    roles: dict[str, tuple[str, float]] = {}  # with the share of the tables that agree
    classes: dict[str, tuple[int, int, int]] = {}  # for each word, its tables of each class
    phrases: dict[str, Phrase] = {}  # by `key`
    codes: dict[str, dict[str, str]] = {}  # by heading, the words for values such as "Mar"
    themes: dict[str, Theme] = {}

    @lru_cache(maxsize=1 << 12)  # noqa: B019 (there is one table)
    def read(self, header: str, is_number: bool = False) -> Heading:
        """Write out a heading's abbreviations, and take out the unit of a column of numbers."""
        words, unit = in_words(header).split(), ""
        words = [part for word in words for part in self._parted(word)]
        if is_number and words[1:] and self.units.get(words[0]) == "%":
            words = [*words[1 + (words[1] == "of") :], "%"]
        if is_number:
            words, unit = self._without_unit(words)
        words = " ".join(self.spellings.get(word, word) for word in words).split()
        if len(words) > 1 and words[-1] in _STATISTICS and words[-2] not in FUNCTION_WORDS["en"]:
            words.insert(0, words.pop())
        if len(words) == 3 and words[0] in ("year", "date") and words[1] == "of":
            words = [words[2], words[0]]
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
            is_short = part in ("of", "per") or part in self.spellings
            return is_short or (len(part) > 2 and bool(inflection.lemmas(part)))

        is_known = is_word(word) or word in self.words or word in self.units
        if word.isalpha() and word.islower() and not is_known:
            for at in sorted(range(3, len(word) - 1), key=lambda at: abs(len(word) - 2 * at)):
                if is_word(word[:at]) and is_word(word[at:]):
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
            # The unit may belong to the word before it: `square feet`, `pop within 30 km`.
            is_bound = noun in FUNCTION_WORDS["en"] or noun in ("square", "sq", "cubic")
            if (
                unit
                and is_plain
                and not (is_bound or (noun.isdecimal() and len(noun) < 4 and not is_bracketed))
            ):
                return words[:at], unit
        return words, ""

    def role(self, meaning: str, theme: str = "") -> tuple[str, float]:
        """Return NAME, FIRST, LAST, KIND, SKIP or nothing, and how far tables agree on it."""
        if own := self.themes.get(theme):
            for words in (meaning.lower(), meaning.lower().removesuffix(" name")):
                if words in own.signs:
                    return self.roles.get(key(words, theme), ("", 1.0))
        *start, last = meaning.lower().split() or [""]
        by_ending = self.roles.get(f"* {last}", ("", 0.0)) if start else ("", 0.0)
        if by_ending[0] == NAME and self.is_cryptic(meaning):  # an `emp title` may be anyone's
            by_ending = "", 0.0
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

    def theme_of(self, meanings: Collection[str], first: str = "") -> str:
        """Return the theme that has two signs among some headings, and knows many, or "".

        `first` is the heading of a column that may name the rows. If it is a sign, it counts twice.
        """

        def fit(title: str) -> int:
            theme = self.themes[title]
            known = {own: n for own in meanings if (n := theme.sign(own)) is not None}
            has_names = any(self.roles.get(key(own, title)) == (NAME, 1) for own in theme.signs)
            is_named = bool(known.get(first)) and self.role(first, title)[0] == NAME
            signs = len(set(known.values()) - {0}) + is_named
            if signs < 2 or len(known) < max(2, _KNOWN * len(meanings)):
                return 0
            is_misfit = first in ("name", "title") and not (has_names or first in known)
            return (signs + len(known)) * (theme.against.isdisjoint(meanings) and not is_misfit)

        return max(["", *self.themes], key=lambda title: fit(title) if title else 0)

    @lru_cache(maxsize=1 << 12)  # noqa: B019
    def phrase(self, meaning: str, kind: str, of: str = "") -> Phrase:
        """Find the sentence for a heading, a `kind_of` value, and a theme or a class of rows."""
        theme, of = (of, self.themes[of].of) if of in self.themes else ("", of)
        tiers = [[theme], [of, *[ANY_THING] * (of in (THE, BARE))], [LITERAL]]
        for (words, rest), tier, other in product(_forms(meaning), tiers, _stand_ins(kind)):
            for found in (self.phrases.get(key(words, other, own)) for own in tier):
                if found and (fitted := _fitted(found, other, kind)):
                    sentence, denial = filled(fitted.sentence, rest), filled(fitted.denial, rest)
                    return Phrase(sentence, values=found.values, denial=denial) if rest else fitted
        return plain_phrase(meaning, kind)


@cache
def phrase_table() -> PhraseTable:
    return msgspec.json.decode(SHIPPED.read_bytes(), type=PhraseTable)


def role_of(header: str, theme: str = "") -> tuple[str, float]:
    """Return the role of a column, as `PhraseTable.role` does for its meaning."""
    return phrase_table().role(phrase_table().read(header).meaning, theme)


def plain_phrase(meaning: str, kind: str) -> Phrase:
    """Return a sentence that is true of any heading, if not always good English."""
    if kind == Shape.PROSE:
        return Phrase(f"Its {meaning} entry reads “{VALUE}”.")
    last = outline(meaning).split()[-1] if meaning else "UNKNOWN"
    verb, _, rest = meaning.partition(" ")
    if kind == FLAG and rest and verb in ("is", "has"):
        return Phrase(
            f"It {meaning}.", denial=f"It {verb} {'not' if verb == 'is' else 'no'} {rest}."
        )
    if kind == FLAG:
        return Phrase(f"Its “{meaning}” entry is yes.", denial=f"Its “{meaning}” entry is no.")
    if last.islower() or last in ("PARTICIPLE", "ADJECTIVE", "VERB"):
        return Phrase(f"Its “{meaning}” entry is {VALUE}.")
    if kind == Shape.LIST:
        meaning = inflection.plural(meaning)
    elif kind == Shape.TEXT and inflection.is_plural(meaning):
        return Phrase(f"Its {meaning} include {VALUE}.")
    return Phrase(f"Its {meaning} {'are' if inflection.is_plural(meaning) else 'is'} {VALUE}.")


def key(*parts: str) -> str:
    return "|".join(parts)


def _forms(meaning: str) -> Iterator[tuple[str, str]]:
    """Yield a heading and ever vaguer forms of it, with the words that `*` or an outline hides."""
    words = meaning.split()
    yield meaning.lower(), ""
    if words[1:] and words[-1] == "name":  # a director name is worded as a director is
        yield " ".join(words[:-1]).lower(), ""
    for at in range(len(words) - 1, 0, -1):
        start, rest = " ".join(words[:at]).lower(), " ".join(words[at:])
        yield from ((f"{start} {hidden}", rest) for hidden in (f"<{outline(rest)}>", "*"))
    for at in range(1, len(words)) if PREPOSITIONS.isdisjoint(words[:-1]) else ():
        rest, end = " ".join(words[:at]), " ".join(words[at:]).lower()
        yield from ((f"{hidden} {end}", rest) for hidden in (f"<{outline(rest)}>", "*"))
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
    is_amount = kind.startswith(Shape.AMOUNT)
    return [kind, *others.get(kind, [Shape.AMOUNT, Shape.NUMBER] if is_amount else [])]


def _fitted(phrase: Phrase, made_for: str, kind: str) -> Phrase | None:
    """Adapt a phrase to another kind of value than it was made for, if that can be done."""
    sentence, opening = phrase.sentence, phrase.opening
    if made_for in (kind, Shape.AMOUNT):
        return phrase
    if kind in (Shape.DATE, Shape.YEAR):
        old, new = ("in ", "on ") if kind == Shape.DATE else ("on ", "in ")
        sentence, opening = (text.replace(old + VALUE, new + VALUE) for text in (sentence, opening))
        opening = opening if new + VALUE in opening else ""
    elif kind in (Shape.TEXT, Shape.LIST):
        if sentence.startswith("Its") or re.search(r"\b(?:an?|the) \{", sentence):
            return None
    elif not (sentence.endswith(f"{VALUE}.") or kind in _RANGES):
        return None  # the noun after it would be a second unit
    return msgspec.structs.replace(phrase, sentence=sentence, opening=opening)


def filled(pattern: str, words: str, slot: str = REST) -> str:
    """Put a heading's words in a pattern, with the article that they need."""
    return pattern.replace(f" a {slot}", f" {article_before(words or 'x')} {slot}").replace(
        slot, words
    )
