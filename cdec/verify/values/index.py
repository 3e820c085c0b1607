"""A record's facts, labelled in plain words, cut into terms and indexed for matching."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from cdec.records import Record
from cdec.records.names import predicate_name
from cdec.records.record import Fact, KeyPath
from cdec.results import Source
from cdec.text.markup import visible
from cdec.verify.grammar import NO, SCALES, YES, word_set
from cdec.verify.names import subject_names
from cdec.verify.values.amounts import Amount, find_amounts, is_only_amount
from cdec.verify.values.dates import Date, day_first, find_dates, machine_date
from cdec.verify.values.places import Name, find_places
from cdec.verify.values.terms import Term, TokenType, terms_of
from cdec.verify.values.units import Unit, spellings

_GUARDED = ("'=", "'+", "'-", "'@")  # CSV output puts an apostrophe before a would-be formula
_TRUTHS = dict.fromkeys(YES, True) | dict.fromkeys(NO, False)
_MOST_NEAR = 200  # amounts or dates tried at each place, so that time stays linear in a huge record
_LONGEST_AMOUNT = 40  # characters
_NO_UNIT_ALONE = word_set("day week month year hour minute min g h l m v w in")
_SCALES = {"k": 1e3, "mn": 1e6, "bn": 1e9} | {
    w + s: n for w, n in SCALES.items() for s in ("", "s")
}
_SHORT_UNITS = {"c": "°c", "f": "°f", "s": "seconds"}  # at the end of a label, as in temp_c
_MILLIONS = re.compile(r"(?:(?<=[$£€])|(?<=usd|gbp|eur)) ?m\b")  # and not metres
_GLUED = re.compile(r"(?<=[a-z]{3})(?=(?:usd|gbp|kg|cm|pct|(?<=price)eur)$)")  # once priceUsd
_BREAKS = tuple(",;()[]")
_ADDRESS = re.compile(r"\w{2,8}://\S+|\S+\.(?:jpe?g|png|gif|webp|svg|pdf)", re.IGNORECASE)


class Value(NamedTuple):
    text: str  # without markup
    terms: Sequence[Term]  # without punctuation
    indices: Sequence[int]  # of each term's word in the value as it is written
    breaks: Set[int]  # where an item begins or ends: "Leeds, England" has 0, 1 and 2
    dates: Sequence[Date]
    dated: Set[int]  # positions of days and months
    is_address: bool  # a web address or a file's name, whose words back nothing by themselves

    @property
    def has_loose_numbers(self) -> bool:
        """Whether a text may reword its numbers. Those of an address or a date only go with it."""
        return not self.is_address and not (self.dates and len(self.terms) < 4)


class Entry(NamedTuple):
    """One fact, as a reader would meet it: under a heading, after a label."""

    fact: Fact
    group: KeyPath  # the list item or the object that holds it
    heading: str  # the group's name, such as "opening hours"
    label: str  # the fact's own, such as "Monday"
    value: Value

    def source(self, position: int = 0) -> Source:
        """Return the source of the value's term at `position`."""
        name, _, place, path = self.fact
        index = self.value.indices[position] if self.value.indices else 0
        return Source(field=name, index=index, position=place, path=path)

    def with_units(self, own: Amount, said: Amount) -> Amount:
        """Give a number the scale in its field's name, and the unit, if that is like `said`'s."""
        if scale := next((_SCALES[w] for w in _label_words(self.label)[1:] if w in _SCALES), None):
            own = own._replace(readings=(*own.readings, *(scale * v for v in own.readings)))
        if own.units or not said.units:
            return own
        units = self.units
        measures = any(unit.dimension in said.dimensions for unit in units)
        return own._replace(units=units) if measures else own

    @property
    def units(self) -> frozenset[Unit]:
        """The unit that the label gives, or else the heading, as `rainfall_mm` over its months."""
        is_unit_alone = " " not in self.heading  # a list of `days` is not measured in them
        return implied_units(self.label) or implied_units("" if is_unit_alone else self.heading)

    @property
    def amount(self) -> Amount | None:
        """The value as a number, if it is one exact amount and nothing else."""
        text = self.value.text
        if self.value.dates or len(text) > _LONGEST_AMOUNT or not is_only_amount(text):
            return None
        *parts, whole = find_amounts(text)  # "2 lb 4 oz" ends with its sum
        is_exact = whole.readings and not (whole.bound or whole.partner)
        return whole if is_exact and len(parts) != 1 else None

    @property
    def truth(self) -> bool | None:
        """What a yes-or-no field says; None for any other field."""
        return _TRUTHS.get(self.value.text.lower())

    @property
    def name(self) -> str:
        """What a message calls it. A nested field's own name may be long and say little."""
        return f"{self.heading} {self.label}".strip() if self.fact.path else self.fact.name

    @property
    def description(self) -> str:
        text = self.value.text if len(self.value.text) <= 40 else self.value.text[:39] + "…"
        return f"{self.name} is {text}"


class RecordIndex:
    """The tables map to an entry's number, or to that and the position of a term in its value."""

    def __init__(self, record: Record, lang: str) -> None:
        self.record = record
        self.entries = _in_one_date_order(list(_entries(record, lang)))
        self.places: dict[str, list[tuple[int, int]]] = {}  # by a term's key
        self.stems: dict[str, list[tuple[int, int]]] = {}
        self.labels: dict[str, list[int]] = {}  # by the stem of a word in a label or a heading
        self._by_value: dict[frozenset[Unit], list[tuple[float, int]]] = {}  # by a text's units
        for number, entry in enumerate(self.entries):
            for i, term in enumerate(entry.value.terms):
                self.places.setdefault(term.key, []).append((number, i))
                if term.type is TokenType.WORD and not entry.value.is_address:
                    self.stems.setdefault(term.stem, []).append((number, i))
            for stem in label_stems(f"{entry.heading} {entry.label}"):
                self.labels.setdefault(stem, []).append(number)

    def amounts_near(self, said: Amount) -> list[tuple[int, Amount]]:
        """Return, in the record's order, the amounts that `said` may state, with their entries."""
        if said.units not in self._by_value:
            self._by_value[said.units] = sorted(
                (value, i)
                for i, (number, amount) in enumerate(self._amounts)
                for value in self.entries[number].with_units(amount, said).values_in(said.units)
            )
        ordered, found = self._by_value[said.units], set[int]()
        for value in said.readings:
            low, at, high = (bisect_left(ordered, (value + k * said.reach,)) for k in (-1, 0, 1))
            near = ordered[max(low, at - _MOST_NEAR) : min(high + 1, at + _MOST_NEAR)]
            found.update(i for _, i in near)
        return [self._amounts[i] for i in sorted(found)]

    @cached_property
    def _amounts(self) -> list[tuple[int, Amount]]:
        """Each entry's amounts, without repeats."""
        first: dict[object, tuple[int, Amount]] = {}
        for number, entry in enumerate(self.entries):
            for a in find_amounts(entry.value.text):
                key = number, a.readings, a.units, a.bound, a.partner and a.partner.readings
                first.setdefault(key, (number, a))
        return list(first.values())

    @cached_property
    def units(self) -> set[Unit]:
        """The units that labels name, and those that are values, as in `currency: EUR`."""
        words = {word for e in self.entries for word in _label_words(f"{e.heading} {e.label}")}
        words = (words - _NO_UNIT_ALONE) | {entry.value.text.lower() for entry in self.entries}
        return {unit for word in words for unit in spellings().get(word, ())}

    @cached_property
    def names(self) -> set[int]:
        """The entries that name the subject."""
        positions = {fact.position for fact in subject_names(self.record)}
        return {n for n, entry in enumerate(self.entries) if entry.fact.position in positions}

    @cached_property
    def years(self) -> Set[int]:
        keys = (key for key in self.places if len(key) == 4 and key.isdecimal())
        return {int(key) for key in keys if "1000" <= key < "2200"}

    @cached_property
    def dates(self) -> list[tuple[int, Date]]:
        return [(n, date) for n, entry in enumerate(self.entries) for date in entry.value.dates]

    def dates_near(self, said: Date) -> list[tuple[int, Date]]:
        """Return, in the record's order, the dates that may share a part with `said`."""
        found = {i for key in said.lookups() for i in self._date_keys.get(key, ())[:_MOST_NEAR]}
        return [self.dates[i] for i in sorted(found)]

    @cached_property
    def _date_keys(self) -> dict[tuple[int, ...], list[int]]:
        table: dict[tuple[int, ...], list[int]] = {}
        for i, (_, date) in enumerate(self.dates):
            for key in date.lookups():
                table.setdefault(key, []).append(i)
        return table

    @cached_property
    def countries(self) -> dict[Name, tuple[int, int]]:
        return {
            country: (number, span.start)
            for number, entry in reversed(list(enumerate(self.entries)))
            if not entry.value.is_address
            for span, place in find_places(entry.value.terms)
            for country in place.within
        }

    @cached_property
    def by_prefix(self) -> dict[str, list[tuple[int, int]]]:
        """The values' words by their first letter, and by their first four."""
        table: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
        for places in self.stems.values():
            number, position = places[0]
            key = self.entries[number].value.terms[position].key
            for prefix in {key[0], key[:4]}:
                table[prefix] += places[:2]
        return dict(table)


def index_of(record: Record, lang: str = "en") -> RecordIndex:
    """Index a record. Several texts about one record share the work."""
    return _cached_index(replace(record, id=0), record.paths, record.positions, lang)


@lru_cache(maxsize=128)
def _cached_index(record: Record, _paths: object, _positions: object, lang: str) -> RecordIndex:
    return RecordIndex(record, lang)


@lru_cache(maxsize=1 << 14)
def label_stems(label: str) -> frozenset[str]:
    terms = (term for word in label.split() for term in terms_of(word, "en"))
    return frozenset(term.stem for term in terms if term.content)


@lru_cache(maxsize=1 << 14)
def implied_units(label: str) -> frozenset[Unit]:
    """Return the unit in a label such as "price usd", "Weight (kg)" or "sales eur 2024"."""
    *others, last = [
        word for word in _label_words(label) if not (word.isdecimal() or word in _SCALES)
    ] or [""]
    last = _SHORT_UNITS.get(last, last) if others else last
    if last == "age":
        return spellings()["year"]
    is_unit = "per" not in others and (others or last not in _NO_UNIT_ALONE)
    return spellings().get(last, frozenset()) if is_unit else frozenset()


def _label_words(label: str) -> list[str]:
    return re.findall(r"[^\s()\[\]]+", _MILLIONS.sub(" mn", _GLUED.sub(" ", label.lower())))


def _entries(record: Record, lang: str) -> Iterator[Entry]:
    for fact in record.facts:
        if label := fact.pair_name:
            group, heading = fact.path[:-1], ""
        else:
            group, heading, label = _placed(fact.path or (fact.name,))
        text = fact.value.replace("_", " ") if record.triples else fact.value
        value = value_of(text, lang)
        if text != fact.value:  # a source counts the words of the value as it is written
            written = [i for i, word in enumerate(fact.value.split()) for _ in _spaced(word)]
            value = value._replace(indices=[written[i] for i in value.indices])
        if date := machine_date(label, text):
            value = value._replace(dates=[date])
        yield Entry(fact, group, heading, label, value)


def _in_one_date_order(entries: list[Entry]) -> list[Entry]:
    """Read 07/10/2024 as the record's other dates must be read, if they can be in only one way."""
    orders = {day_first(e.value.terms, date) for e in entries for date in e.value.dates} - {None}
    if len(orders) != 1:
        return entries
    is_day_first = bool(orders.pop())

    def settled(value: Value) -> Value:
        return value._replace(dates=[date.read_with(is_day_first) for date in value.dates])

    return [e._replace(value=settled(e.value)) if e.value.dates else e for e in entries]


def _spaced(word: str) -> list[str]:
    return word.replace("_", " ").split()


@lru_cache(maxsize=1 << 14)
def _placed(path: KeyPath) -> tuple[KeyPath, str, str]:
    """Split a fact's path into its group, the group's heading and its own label."""
    while len(path) > 1 and isinstance(path[-1], int):
        path = path[:-1]
    items = [i + 1 for i, key in enumerate(path) if isinstance(key, int)]
    at = items[-1] if items else len(path) - 1
    words = [predicate_name(key).replace("_", " ") if isinstance(key, str) else "" for key in path]
    heading = [word for word in words[:at] if word][-1 if items else -2 :]
    return path[:at], " ".join(heading), " ".join(words[at:])


@lru_cache(maxsize=1 << 15)
def value_of(written: str, lang: str) -> Value:
    seen = visible(written)
    text = seen.text if seen.text.strip() else written  # a lone "-" or "✔" is the value itself
    text = text[1:] if text[:2] in _GUARDED else text
    terms: list[Term] = []
    indices: list[int] = []
    breaks = {0}
    words = written.split()
    index = 0
    for count, word in enumerate(text.split()):
        if text == written:
            index = count
        else:
            index = next((i for i in range(index, len(words))[:50] if word in words[i]), index)
        own = terms_of(word, lang)
        if own[0].type is TokenType.PUNCTUATION or word.startswith(_BREAKS):
            breaks.add(len(terms))
        if own[0].type is not TokenType.PUNCTUATION:
            terms += own
            indices += [index] * len(own)
        if word.endswith(_BREAKS):
            breaks.add(len(terms))
    breaks.add(len(terms))
    dates = find_dates(terms) if len(terms) > 1 else []
    dated = {p.position for date in dates for name, p in date.parts.items() if name != "year"}
    return Value(text.strip(), terms, indices, breaks, dates, dated, bool(_ADDRESS.fullmatch(text)))
