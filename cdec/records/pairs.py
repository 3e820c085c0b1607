"""Turn pairs of a name and a value into fields: `{"name": "Colour", "value": "red"}`."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from cdec.records.limits import MAX_NAME
from cdec.records.names import normalise_name
from cdec.records.record import Fact, KeyPath, Record
from cdec.records.roles import ColumnRoles

_NAME_KEYS = ("name", "key", "label", "attribute", "property", "field", "trait_type")
_VALUE_KEYS = ("value", "values", "value(s)", "options")
# A pair of columns needs a number: "Brand name" and "Brand value" are two facts about a brand.
_NUMBERED_COLUMN = re.compile(r"(\D*\d+)_(.+)")


class _Pair(NamedTuple):
    """Where a pair stands: a list's item, or the start that its columns' names share."""

    stem: str
    path: KeyPath


PairNames = dict[_Pair, Fact]


def name_pairs(record: Record, roles: ColumnRoles, names: PairNames) -> Record:
    """Make one field of each pair, and leave out those that are ignored.

    `names` is updated. Pass the same one for the rows of a group, where a name that is given once
    holds for the rows below it.
    """
    may_have_pairs = record.paths or any(name.endswith(_VALUE_KEYS) for name, _ in record.fields)
    if record.triples or not may_have_pairs:
        return record
    facts, taken = record.facts, {name for name, _ in record.fields}
    # By position in the input: each fact as it will be, and the facts that it is made of.
    made: dict[int, tuple[Fact, tuple[Fact, ...]]] = {f.position: (f, (f,)) for f in facts}
    for pair, parts in _pairs(facts).items():
        if any(own[0].name in roles.asked_fields for own in parts.values()):
            continue  # a flag or a wording asks for `option1_value` itself
        label = next((parts.pop(key)[0] for key in _NAME_KEYS if key in parts), None)
        values = next((parts.pop(key) for key in _VALUE_KEYS if key in parts), [])
        if label and values and len(label.value) <= MAX_NAME:
            names[pair] = label
        elif label or pair.path or pair not in names:
            continue
        heading, holder = names[pair].value, pair.path
        if not (name := normalise_name(heading)):
            continue
        if name in roles.seen or name in taken:  # it must not pass for the column of that name
            name, holder = f"{pair.stem}_{name}", pair.path[:-1]
        if name in roles.hidden:
            roles.ignored_pairs.add(name)
        if label:
            del made[label.position]
        for key, own in {"": values, **parts}.items():  # any other key, such as a unit, follows it
            new_name = f"{name}_{key}" if key else name
            path = holder and (*holder, f"{heading} {key}".strip())
            for fact in own:
                made[fact.position] = fact._replace(name=new_name, path=path), (names[pair], fact)
                if name in roles.hidden or new_name in roles.hidden:
                    del made[fact.position]
    named = [fact for fact, _ in made.values()]
    if named == facts:
        return record
    origins = tuple(own for _, own in made.values())
    return replace(record.with_facts(named), positions=(), origins=origins)


def holds_names(column: str) -> bool:
    """Whether a table's column, such as `option1_name`, holds the names of pairs."""
    numbered = _NUMBERED_COLUMN.fullmatch(column)
    return numbered is not None and numbered[2] in _NAME_KEYS


def lacks_name(fact: Fact) -> bool:
    """Whether a nested fact is the value of a pair whose name is blank."""
    return normalise_name(str(fact.path[-1])) in _VALUE_KEYS and not fact.pair_name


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
            pairs[pair] = {"name": parts["0"], "value": parts["1"]}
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
