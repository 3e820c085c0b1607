"""Turn pairs of a name and a value into fields: `{"name": "Colour", "value": "red"}`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cdec.records.limits import MAX_NAME
from cdec.records.names import normalise_name
from cdec.records.record import Fact, KeyPath, Record
from cdec.records.roles import ColumnRoles

_NAME, _VALUE = "name", "value"
_NAME_KEYS = ("name", "key", "label", "attribute", "property", "field", "trait_type")
_VALUE_KEYS = ("value", "values", "value(s)", "options")
# A pair of columns needs a number: "Brand name" and "Brand value" are two facts about a brand.
_NUMBERED_COLUMN = re.compile(r"(\D*\d+)_(.+)")


class _Pair(NamedTuple):
    """Where a pair stands: a list's item, or the start that its columns' names share."""

    stem: str
    path: KeyPath


def with_named_pairs(
    records: Iterable[Record], roles: ColumnRoles, *, one_record: bool = False
) -> Iterator[Record]:
    """If the rows are `one_record`, a name that is given once holds for the rows below it."""
    names: dict[_Pair, str] = {}
    for record in records:
        if not one_record:
            names.clear()
        yield record if record.triples else _named(record, names, roles)


def _named(record: Record, names: dict[_Pair, str], roles: ColumnRoles) -> Record:
    if not record.paths and not any(name.endswith(_VALUE_KEYS) for name, _ in record.fields):
        return record
    pairs = _pairs(record.facts)
    replaced: dict[int, Fact | None] = {}  # by position
    for pair, parts in pairs.items():
        label = next((parts.pop(key)[0] for key in _NAME_KEYS if key in parts), None)
        values = next((parts.pop(key) for key in _VALUE_KEYS if key in parts), [])
        if label and values and len(label.value) <= MAX_NAME:
            names[pair] = label.value
        elif label or pair.path or pair not in names:
            continue
        name = normalise_name(names[pair])
        if not name:
            continue
        if name in roles.seen:  # it must not pass for the column of that name
            name = f"{pair.stem}_{name}"
        if name in roles.hidden:
            roles.ignored_pairs.add(name)
        if label:
            replaced[label.position] = None
        path = (*pair.path[:-1], names[pair]) if pair.path else ()
        others = [(f"{name}_{key}", fact) for key, own in parts.items() for fact in own]
        for new_name, fact in [(name, fact) for fact in values] + others:
            is_hidden = not roles.hidden.isdisjoint((name, new_name))
            own_path = path and (*path[:-1], path[-1] if new_name == name else new_name)
            replaced[fact.position] = (
                None if is_hidden else fact._replace(name=new_name, path=own_path)
            )
    facts = filter(None, (replaced.get(fact.position, fact) for fact in record.facts))
    return replace(record.with_facts(list(facts)), positions=()) if replaced else record


def _pairs(facts: list[Fact]) -> dict[_Pair, dict[str, list[Fact]]]:
    """Collect the facts of each object in a list, and of each numbered set of columns, by key."""
    pairs: defaultdict[_Pair, dict[str, list[Fact]]] = defaultdict(dict)
    for fact in facts:
        if place := _place(fact):
            pairs[place[0]].setdefault(place[1], []).append(fact)
    # ["Colour", "red"] is a pair only if all its list's items are; ["S", "M", "L"] is none.
    other_lists = {
        pair.path[:-1]
        for pair, parts in pairs.items()
        if "2" in parts or ("0" in parts and not parts["0"][0].value[0].isalpha())
    }
    for pair, parts in pairs.items():
        if pair.path and parts.keys() == {"0", "1"} and pair.path[:-1] not in other_lists:
            pairs[pair] = {_NAME: parts["0"], _VALUE: parts["1"]}
    return pairs


def _place(fact: Fact) -> tuple[_Pair, str] | None:
    """Return the pair that a fact may be part of, and its key there."""
    path = fact.path
    if not path:
        column = _NUMBERED_COLUMN.fullmatch(fact.name)
        return (_Pair(column[1], ()), column[2]) if column else None
    if isinstance(path[-1], int) and isinstance(path[-2], str):
        path = path[:-1]  # one of several values
    if len(path) < 3 or not isinstance(path[-2], int):
        return None
    stem = next((key for key in reversed(path[:-1]) if isinstance(key, str)), "")
    return _Pair(normalise_name(stem), path[:-1]), normalise_name(str(path[-1]))
