"""A record's facts, cut into terms and indexed for matching."""

import re
from collections.abc import Sequence, Set
from functools import cached_property, lru_cache
from typing import NamedTuple

from cdec.records import Record
from cdec.records.record import KeyPath
from cdec.results import Source
from cdec.verify.grammar import NO, YES
from cdec.verify.rules.field_names import UNITS, Meaning, meaning_of
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.values.dates import Date, find_dates
from cdec.verify.values.places import Name, find_places
from cdec.verify.values.terms import Term, TokenType, is_year, terms_of

ROOT = 6  # letters that "produces" and "product" share
_GUARDED = ("'=", "'+", "'-", "'@")  # CSV output puts an apostrophe before a would-be formula
_CLOCK = re.compile(r"\d\d?(?::\d\d){1,2}|\d\d?(?::\d\d)? ?[ap]\.?m\.?", re.IGNORECASE)
_TRUTHS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
_BREAKS = tuple(",;()[]")


class Value(NamedTuple):
    terms: Sequence[Term]  # without punctuation
    indices: Sequence[int]  # of each term's word in `value.split()`
    breaks: Set[int]  # where an item begins or ends: "Leeds, England" has 0, 1 and 2
    aside: int  # where a bracket opens: "Mercury (planet)" has 1
    dates: Sequence[Date]
    dated: Sequence[int]  # positions of days and months
    kind: Kind


class IndexedFact(NamedTuple):
    name: str
    text: str
    value: Value
    meaning: Meaning
    kind: Kind
    position: int
    path: KeyPath

    def source(self, position: int = 0) -> Source:
        """Return the source of the value's term at `position`."""
        return self.source_of_word(self.value.indices[position] if self.value.indices else 0)

    def source_of_word(self, index: int) -> Source:
        return Source(field=self.name, index=index, position=self.position, path=self.path)

    @property
    def truth(self) -> bool | None:
        """What a yes-or-no field says; None for any other field."""
        return _TRUTHS.get(self.text.lower())


class FactIndex:
    def __init__(self, record: Record, lang: str) -> None:
        self.record = record
        self.all: list[IndexedFact] = []
        self._by_kinds: dict[tuple[Kind, ...], frozenset[int]] = {}
        self.places: dict[str, list[tuple[int, int]]] = {}  # a term's key -> (fact, term) indices
        for number, (name, text, position, path) in enumerate(record.facts):
            value, meaning = _value(text, lang), meaning_of(name, lang)
            by_name = value.kind is Kind.UNKNOWN or meaning.kind in (Kind.TIME, Kind.NAME)
            kind = meaning.kind if by_name else value.kind
            self.all.append(IndexedFact(name, text, value, meaning, kind, position, path))
            for i, term in enumerate(value.terms):
                self.places.setdefault(term.key, []).append((number, i))
        if all(fact.kind is not Kind.NAME for fact in self.all):
            self._promote_name()

    def _promote_name(self) -> None:
        """Take the first field such as `title` or `hotel_name` for the subject's name."""
        for number, fact in enumerate(self.all):
            if fact.name.endswith(("name", "title")) or fact.name in ("product", "model", "item"):
                self.all[number] = fact._replace(kind=Kind.NAME)
                return

    @cached_property
    def stems(self) -> dict[str, tuple[int, int]]:
        return {
            term.stem: (number, position)
            for number, fact in reversed(list(enumerate(self.all)))
            for position, term in enumerate(fact.value.terms)
            if term.type is TokenType.WORD
        }

    @cached_property
    def by_initial(self) -> dict[str, list[tuple[int, int]]]:
        table: dict[str, list[tuple[int, int]]] = {}
        for key, places in self.places.items():
            if key[0].isalpha():
                table.setdefault(key[0], []).extend(places[:4])
        return table

    @cached_property
    def countries(self) -> dict[Name, tuple[int, int]]:
        return {
            country: (number, span.start)
            for number, fact in reversed(list(enumerate(self.all)))
            if fact.kind not in (Kind.NAME, Kind.PERSON) or self.record.triples
            for span, place in find_places(fact.value.terms)
            for country in place.within
        }

    @cached_property
    def companions(self) -> frozenset[str]:
        return frozenset().union(*(fact.meaning.companions for fact in self.all))

    @cached_property
    def name_stems(self) -> frozenset[str]:
        return frozenset().union(*(fact.meaning.own for fact in self.all))

    @cached_property
    def name_roots(self) -> dict[str, int]:
        return {stem[:ROOT]: i for i, fact in enumerate(self.all) for stem in fact.meaning.own}

    def of_kind(self, *kinds: Kind) -> frozenset[int]:
        if kinds not in self._by_kinds:
            self._by_kinds[kinds] = frozenset(i for i, f in enumerate(self.all) if f.kind in kinds)
        return self._by_kinds[kinds]

    def topics(self, facts: frozenset[int]) -> frozenset[int]:
        """Return the facts that name the subjects of these facts."""
        if self.record.triples:
            return frozenset(number - 1 for number in facts)
        return self.of_kind(Kind.NAME)

    def worded_by(self, stem: str) -> frozenset[int]:
        """Return the facts whose field this stem goes with, as "played" with `club`."""
        if stem not in self.companions:
            return frozenset()
        return frozenset(i for i, fact in enumerate(self.all) if stem in fact.meaning.companions)

    def announced_by(self, stem: str) -> frozenset[int]:
        """Return the facts whose field this stem names, as "born" does `birth_date`."""
        if stem not in self.companions:
            return frozenset()
        return frozenset(
            i
            for i, fact in enumerate(self.all)
            if stem in fact.meaning.cues and fact.kind is not Kind.NAME and fact.truth is None
        )


def subject_names(record: Record) -> list[IndexedFact]:
    """Return the facts that name what the record is about."""
    return [fact for fact in FactIndex(record, "en").all if fact.kind is Kind.NAME]


@lru_cache(maxsize=1 << 15)
def _value(text: str, lang: str) -> Value:
    terms: list[Term] = []
    indices: list[int] = []
    breaks = {0}
    aside = 0
    for index, word in enumerate((text[1:] if text[:2] in _GUARDED else text).split()):
        own, breaks_before, breaks_after, opens = _word(word, lang)
        if breaks_before:
            breaks.add(len(terms))
            aside = aside or len(terms) * opens
        terms += own
        indices += [index] * len(own)
        if breaks_after:
            breaks.add(len(terms))
    breaks.add(len(terms))
    aside = aside or len(terms)
    dates = find_dates(terms) if len(terms) > 1 else ()
    if not dates:
        clock = text[:1].isdecimal() and _CLOCK.fullmatch(text)
        kind = Kind.TIME if clock else _numeric_kind(terms[:aside])
        return Value(terms, indices, breaks, aside, (), (), kind)
    dated = [p.position for d in dates for name, p in d.parts.items() if name != "year"]
    kind = Kind.TIME if len(terms) <= 6 else Kind.UNKNOWN
    return Value(terms, indices, breaks, aside, dates, dated, kind)


@lru_cache(maxsize=1 << 16)
def _word(word: str, lang: str) -> tuple[tuple[Term, ...], bool, bool, bool]:
    """Return the terms; whether an item ends before, and after; whether a bracket opens."""
    terms = terms_of(word, lang)
    opens = word.startswith(("(", "-lrb-"))
    if terms[0].type is TokenType.PUNCTUATION:
        return (), True, False, opens
    return terms, opens or word.startswith(_BREAKS), word.endswith(_BREAKS), opens


def _numeric_kind(terms: list[Term]) -> Kind:
    for term in terms:
        if term.type is not TokenType.NUMBER and term.stem not in UNITS:
            return Kind.UNKNOWN
    return Kind.UNKNOWN if not terms else Kind.TIME if all(map(is_year, terms)) else Kind.AMOUNT
