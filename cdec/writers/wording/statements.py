"""Reading a record as things to say: subjects, each with headings and their values."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cdec.records import Fact, Record, normalise_name
from cdec.records.blanks import is_blank
from cdec.records.meanings import headings_of
from cdec.records.pairs import lacks_name
from cdec.records.record import KeyPath
from cdec.verify.names import is_name_field, subject_names
from cdec.writers.wording.phrasing.headings import in_words
from cdec.writers.wording.phrasing.table import FIRST, NAME, role_of
from cdec.writers.wording.shapes import FLAGS, Shape, objection_to, shape_of
from cdec.writers.wording.template.marks import unmarked
from cdec.writers.wording.template.values import Entry, Items, Value
from cdec.writers.wording.template.variables import Cells

_STAND_IN = re.compile(r"\[\w+\]")  # a blank node, as the subject of triples
_MOST_ITEMS = 8
UNNAMED = " "  # as a name field: no field names the rows


class Statement(NamedTuple):
    """What a record says under one heading."""

    field: str  # its key in a wording
    header: str  # as it was written, after that of any object which holds it
    shape: Shape
    value: Value | Items | Entry
    facts: tuple[Fact, ...]

    @property
    def text(self) -> str:
        return self.value.text if isinstance(self.value, Value) else unmarked(self.value)


class Topic(NamedTuple):
    """One subject and what is said of it. A row has one; a set of triples may have several."""

    name: Fact | None
    statements: list[Statement]
    is_setting: bool = False  # the name says where the statements hold, not what they are about
    has_ended: bool = False  # a statement tells of its death or closure
    unsayable: Sequence[tuple[Statement, str]] = ()  # each with the objection to it


class Reader:
    """Finds a record's topics. The limits on a value spare the fields that are `asked` for."""

    def __init__(self, cells: Cells, name_field: str = "", asked: Container[str] = ()) -> None:
        self._cells, self._name_field, self._asked = cells, name_field, asked

    def topics(self, record: Record) -> list[Topic]:
        facts = record.facts
        if record.triples:
            return self._triple_topics(facts)
        name = self._name(record, facts)
        others = [fact for fact in facts if not (name and self._repeats(fact, name))]
        return [self._topic(name, others, _headers(headings_of(record)))]

    def _objection_to(self, fact: Fact, field: str = "") -> str:
        """Say why a value is not to be stated, or nothing. `field` is the key of a named pair."""
        if self._cells.is_blank(fact):
            return "it may stand for a blank"
        return objection_to(fact.value, fact.name in self._asked or field in self._asked)

    def _name(self, record: Record, facts: Sequence[Fact]) -> Fact | None:
        """Return the fact that names a row. Where one name holds another, the longer is used."""
        if self._name_field:
            named = (fact for fact in facts if fact.name == self._name_field)
            return next((fact for fact in named if not self._objection_to(fact)), None)
        facts = [fact for fact in facts if not self._objection_to(fact)]
        names = [fact for fact in (*facts[:1], *subject_names(record)) if _is_name(fact, facts)]
        fuller = [fact for fact in facts if fact.path[-1:] == ("name",) and len(fact.path) == 2]
        return next((f for f in fuller + names if names and names[0].value in f.value), None)

    def _repeats(self, fact: Fact, name: Fact) -> bool:
        if fact.name != name.name and fact.name in self._asked:
            return False
        return fact.value == name.value or (fact.value in name.value and is_name_field(fact.name))

    def _triple_topics(self, facts: Sequence[Fact]) -> list[Topic]:
        pairs = list(zip(facts[::2], facts[1::2], strict=False))
        owners = {fact.value: subject for subject, fact in pairs if subject.value != fact.value}
        subjects: dict[str, Fact] = {}
        said: defaultdict[str, list[Fact]] = defaultdict(list)
        for subject, fact in pairs:
            for _ in range(2):  # what is said of a number is said of whatever has that number
                if _is_figure(subject.value):
                    subject = owners.get(subject.value, subject)
            subjects.setdefault(subject.value, subject)
            said[subject.value].append(fact)
        found: list[Topic] = []
        for key, own in sorted(said.items(), key=lambda item: item[0] in owners):
            if _STAND_IN.fullmatch(key):
                title = next((fact for fact in own if fact.name.strip("[]") == "title"), None)
                topic = self._topic(title, [fact for fact in own if fact is not title], {})
                found.insert(0, topic._replace(is_setting=title is not None))
            else:
                topic = self._topic(subjects[key], own, {})
                found.append(topic._replace(is_setting=_is_figure(key)))
        return found

    def _topic(self, name: Fact | None, facts: Iterable[Fact], headers: dict[str, str]) -> Topic:
        """Make a statement for each heading, with a repeated field's values as one list."""
        by_field: defaultdict[tuple[str, int], dict[str, Statement]] = defaultdict(dict)
        statements, unsayable = [], []
        for item in self._items(facts, headers):
            fact = item.facts[0]
            if not (objection := self._objection_to(fact, item.field)):
                by_field[item.field, len(fact.path)].setdefault(item.text, item)
            elif not is_blank(fact.value, is_required=True):  # "N/A" and "-" hold nothing to lose
                unsayable.append((item, objection))
        for by_value in by_field.values():
            first, *others = items = list(by_value.values())
            is_asked_for = first.field in self._asked or first.facts[0].name in self._asked
            if not others:
                statements.append(first)
            elif len(items) > _MOST_ITEMS and not (is_asked_for or all(map(_is_number, items))):
                unsayable.append((first, f"it has over {_MOST_ITEMS} values"))
            else:
                values = Items([item.value for item in items], self._cells.lang)
                own = tuple(fact for item in items for fact in item.facts)
                statements.append(first._replace(shape=Shape.LIST, value=values, facts=own))
        return Topic(name, statements, unsayable=unsayable)

    def _items(self, facts: Iterable[Fact], headers: dict[str, str]) -> Iterator[Statement]:
        """Yield a statement for each value, or for each object in a list."""
        objects: defaultdict[KeyPath, list[Fact]] = defaultdict(list)
        for fact in facts:
            keys = [key for key in fact.path if isinstance(key, str)]
            if len(fact.path) > 2 and isinstance(fact.path[-2], int) and fact.path[-1] == keys[-1]:
                objects[fact.path[:-1]].append(fact)
            else:
                yield self._single(
                    fact.name, keys[-2:] or [headers.get(fact.name, fact.name)], fact
                )
        outer_objects = {path[:-2] for path in objects}
        lists_of_pairs = {path[:-1] for path, own in objects.items() if own[0].pair_name}
        for path, own in objects.items():
            # An object that holds a list of pairs and one other value is named by that value.
            around = objects.get(path[:-2], [])
            group = around[0].value if len(around) == 1 else ""
            if group and len(own) == 1 and lacks_name(own[0]):
                yield self._single(normalise_name(group), [group], own[0])
            elif own[0].pair_name:
                for fact in own:
                    field = normalise_name(f"{group} {fact.pair_name}")
                    yield self._single(field, [group, fact.pair_name], fact)
            elif len(own) > 1 or not (path in outer_objects or path[:-1] in lists_of_pairs):
                header = next((str(key) for key in path[::-1] if isinstance(key, str)), "")
                unsayable = [f for f in own if self._objection_to(f, normalise_name(header))]
                yield from (self._compound(header, [fact]) for fact in unsayable)
                if sayable := [fact for fact in own if fact not in unsayable]:
                    yield self._compound(header, sayable)

    def _single(self, field: str, headers: Sequence[str], fact: Fact) -> Statement:
        value = self._cells.value(fact)
        header = value.style.column.means or " ".join(headers).strip()
        heading, coded = in_words(header), value.style.column.decoded(fact.value)
        shape = shape_of(coded or fact.value, heading)
        if value.reading.day:
            shape = Shape.DATE if value.reading.number is None else Shape.YEAR
        elif field in self._cells.yes_or_no or heading.startswith(("is ", "has ")):
            shape = FLAGS.get(fact.value.lower().removesuffix(".0"), shape)
        return Statement(field, header, shape, value, (fact,))

    def _compound(self, header: str, facts: Sequence[Fact]) -> Statement:
        entry = Entry({in_words(str(fact.path[-1])): self._cells.value(fact) for fact in facts})
        return Statement(normalise_name(header), header, Shape.TEXT, entry, tuple(facts))


@lru_cache(maxsize=64)
def _headers(headings: tuple[str, ...]) -> dict[str, str]:
    return {normalise_name(heading): heading for heading in headings}


def _is_name(fact: Fact, facts: Sequence[Fact]) -> bool:
    """Of fields such as `book_title` and `job_title`, the corpus knows which name their row."""
    if is_name_field(fact.name):
        return fact in facts
    is_early = fact.name.endswith(("name", "title")) and fact in facts[:3]
    return is_early and role_of(fact.name)[0] in (NAME, FIRST)


def _is_number(statement: Statement) -> bool:
    return isinstance(statement.value, Value) and statement.value.reading.number is not None


def _is_figure(value: str) -> bool:
    has_word = re.search(r"[^\W\d]{2}", value)
    return shape_of(value) in (Shape.NUMBER, Shape.DATE, Shape.YEAR) or not has_word
