"""Reading a record as things to say: subjects, each with headings and their values."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cdec.records import Fact, Record, normalise_name
from cdec.records.blanks import is_blank
from cdec.records.pairs import lacks_name
from cdec.records.record import KeyPath
from cdec.verify.names import is_name_field, subject_names
from cdec.writers.wording.patterns import KIND, candidates, is_plural
from cdec.writers.wording.values import (
    Phrase,
    Shape,
    copied,
    listed,
    literal,
    objection_to,
    shape_of,
)

_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
FLAGS = dict.fromkeys("1yt", Shape.YES) | dict.fromkeys("0nf", Shape.NO)
_STAND_IN = re.compile(r"\[\w+\]")  # a blank node, as the subject of triples
_IDENTIFIER = re.compile(
    r"(?:^| )(?:id|uuid|guid|url|uri|slug|website)$|^(?:index|unnamed \d+)$", re.I
)
_MOST_ITEMS = 8


class Statement(NamedTuple):
    """What a record says under one heading."""

    field: str  # its key in a wording
    heading: str  # in ordinary words
    shape: Shape
    value: Phrase
    facts: tuple[Fact, ...]
    group: str = ""  # the heading that a nested one stands under

    @property
    def may_be_kind(self) -> bool:
        """Could the value say what the subject is?"""
        return KIND in candidates(self.heading, self.shape, self.group)

    @property
    def is_identifier(self) -> bool:
        """Is this a key or an address, which means nothing to a reader?"""
        return not self.heading or _IDENTIFIER.search(self.heading) is not None


class Asked(NamedTuple):
    """The fields that someone has asked for, which the limits on a value then spare."""

    fields: Container[str] = ()
    required: Container[str] = ()  # some of those

    def objection_to(self, fact: Fact, field: str = "") -> str:
        """Say why a value is not to be stated, or nothing. `field` is the key of a named pair."""
        if is_blank(fact.value, fact.name in self.required):
            return "it may stand for a blank"
        return objection_to(fact.value, fact.name in self.fields or field in self.fields)


_NOTHING = Asked()


class Topic(NamedTuple):
    """One subject and what is said of it. A row has one; a set of triples may have several."""

    name: Fact | None
    statements: list[Statement]
    is_setting: bool = False  # the name says where the statements hold, not what they are about
    unsayable: Sequence[tuple[Statement, str]] = ()  # each with the objection to it


def topics(
    record: Record, name_field: str = "", yes_or_no: Container[str] = (), asked: Asked = _NOTHING
) -> list[Topic]:
    if record.triples:
        return _triple_topics(record.facts, asked)
    name = _name(record, name_field, asked)
    facts = [fact for fact in record.facts if not (name and _repeats(fact, name, asked))]
    headers = {normalise_name(header): header for header, _ in record.columns}
    topic = _topic(name, facts, headers, asked)
    return [topic._replace(statements=[_with_flag(s, yes_or_no) for s in topic.statements])]


def _with_flag(statement: Statement, yes_or_no: Container[str]) -> Statement:
    """Read 1 or 0 as yes or no, in a field that is known to mean that."""
    if statement.field in yes_or_no or statement.heading.startswith(("is ", "has ")):
        return statement._replace(shape=FLAGS.get(statement.value.text.lower(), statement.shape))
    return statement


def _name(record: Record, name_field: str, asked: Asked) -> Fact | None:
    """Return the fact that names a row. Where one name holds another, the longer is used."""
    facts = [fact for fact in record.facts if not asked.objection_to(fact)]
    if name_field:
        return next((fact for fact in facts if fact.name == name_field), None)
    names = [fact for fact in facts if is_name_field(fact.name) or fact is facts[0]]
    names = [fact for fact in names if fact.name.endswith(("name", "title"))]
    names = names or [fact for fact in subject_names(record) if fact in facts[:3]]
    fuller = [fact for fact in facts if fact.path[-1:] == ("name",) and len(fact.path) == 2]
    return next((fact for fact in fuller + names if names and names[0].value in fact.value), None)


def _repeats(fact: Fact, name: Fact, asked: Asked) -> bool:
    if fact.name != name.name and fact.name in asked.fields:
        return False
    return fact.value == name.value or (is_name_field(fact.name) and fact.value in name.value)


def _triple_topics(facts: Sequence[Fact], asked: Asked) -> list[Topic]:
    pairs = list(zip(facts[::2], facts[1::2], strict=False))
    owners = {fact.value: subject for subject, fact in pairs if subject.value != fact.value}
    subjects: dict[str, Fact] = {}
    said: defaultdict[str, list[Fact]] = defaultdict(list)
    for subject, fact in pairs:
        for _ in range(2):  # what is said of a number is said of whatever has that number
            subject = owners.get(subject.value, subject) if _is_figure(subject.value) else subject
        subjects.setdefault(subject.value, subject)
        said[subject.value].append(fact)
    found: list[Topic] = []
    for key, own in sorted(said.items(), key=lambda item: item[0] in owners):
        if _STAND_IN.fullmatch(key):
            title = next((fact for fact in own if fact.name.strip("[]") == "title"), None)
            topic = _topic(title, [fact for fact in own if fact is not title], {}, asked)
            found.insert(0, topic._replace(is_setting=title is not None))
        else:
            found.append(_topic(subjects[key], own, {}, asked)._replace(is_setting=_is_figure(key)))
    return found


def _is_figure(value: str) -> bool:
    return shape_of(value) in (Shape.NUMBER, Shape.DATE, Shape.YEAR) or not re.search(
        r"[^\W\d]{2}", value
    )


def _topic(
    name: Fact | None, facts: Iterable[Fact], headers: dict[str, str], asked: Asked
) -> Topic:
    """Make a statement for each heading, with a repeated field's values as one list."""
    by_field: defaultdict[tuple[str, int], dict[str, Statement]] = defaultdict(dict)
    statements, unsayable = [], []
    for item in _items(facts, headers, asked):
        fact = item.facts[0]
        if not (objection := asked.objection_to(fact, item.field)):
            by_field[item.field, len(fact.path)].setdefault(item.value.text, item)
        elif not is_blank(fact.value, is_required=True):  # "N/A" and "-" hold nothing to lose
            unsayable.append((item, objection))
    for by_value in by_field.values():
        first, *others = items = list(by_value.values())
        is_asked_for = first.field in asked.fields or first.facts[0].name in asked.fields
        if not others:
            statements.append(first)
        elif len(items) > _MOST_ITEMS and not is_asked_for:
            unsayable.append((first, f"it has over {_MOST_ITEMS} values"))
        else:
            values = [item.value for item in items]
            comma = "; " if any(", " in value.text for value in values) else ", "
            own = tuple(fact for item in items for fact in item.facts)
            statements.append(
                first._replace(shape=Shape.LIST, value=listed(values, comma), facts=own)
            )
    return Topic(name, statements, unsayable=unsayable)


def _items(facts: Iterable[Fact], headers: dict[str, str], asked: Asked) -> Iterator[Statement]:
    """Yield a statement for each value, or for each object in a list."""
    objects: defaultdict[KeyPath, list[Fact]] = defaultdict(list)
    for fact in facts:
        keys = [key for key in fact.path if isinstance(key, str)]
        if len(fact.path) > 2 and isinstance(fact.path[-2], int) and fact.path[-1] == keys[-1]:
            objects[fact.path[:-1]].append(fact)
        else:
            *outer, header = keys or [headers.get(fact.name, fact.name)]
            yield _single(fact.name, header, fact, outer[-1] if outer else "")
    outer_objects = {path[:-2] for path in objects}
    lists_of_pairs = {path[:-1] for path, own in objects.items() if own[0].pair_name}
    for path, own in objects.items():
        # An object that holds a list of pairs and one other value is named by that value.
        around = objects.get(path[:-2], [])
        group = around[0].value if len(around) == 1 else ""
        if group and len(own) == 1 and lacks_name(own[0]):
            yield _single(normalise_name(group), group, own[0], "")
        elif own[0].pair_name:
            for fact in own:
                field = normalise_name(f"{group} {fact.pair_name}")
                yield _single(field, fact.pair_name, fact, group)
        elif len(own) > 1 or not (path in outer_objects or path[:-1] in lists_of_pairs):
            header = next((str(key) for key in path[::-1] if isinstance(key, str)), "")
            unsayable = [f for f in own if asked.objection_to(f, normalise_name(header))]
            yield from (_compound(header, [fact]) for fact in unsayable)
            if sayable := [fact for fact in own if fact not in unsayable]:
                yield _compound(header, sayable)


@lru_cache(maxsize=1 << 14)  # most columns repeat their values
def _single(field: str, header: str, fact: Fact, group: str) -> Statement:
    heading, shape = in_words(header), shape_of(fact.value)
    if shape is Shape.TEXT and is_plural(heading) and re.search(", | and ", fact.value):
        shape = Shape.LIST
    return Statement(field, heading, shape, copied(fact), (fact,), in_words(group))


def _compound(header: str, facts: Sequence[Fact]) -> Statement:
    """Give an object as its first value, with the others in brackets: "M (price 10, stock 3)"."""
    value = copied(facts[0])
    if rest := [literal(f"{in_words(str(f.path[-1]))} ") | copied(f) for f in facts[1:]]:
        value = value | literal(" (") | listed(rest, last=", ") | literal(")")
    return Statement(normalise_name(header), in_words(header), Shape.TEXT, value, tuple(facts))


@lru_cache(maxsize=1 << 12)
def in_words(header: str) -> str:
    """Spell a header as running text has it: `NumImages` gives "num images", and `RAM` stays."""
    text = _CAMEL_CASE.sub(" ", header.replace("(s)", "").replace("_", " "))
    words = re.sub(r"[{}\[\]:?]|(?<=\() | (?=\))", "", text).split()
    shouted = text.isupper() and len(text) > 4
    return " ".join(
        word if not shouted and any(map(str.isupper, word.lstrip("(")[1:])) else word.lower()
        for word in words
    )
