"""Writing one record or text in the many forms that real files have. No label changes."""

import re
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from cdec.records import Record, records_from_objects
from cdec.records.names import predicate_name
from cdec.verify.training.chat import listed
from cdec.verify.training.entries import Field, MarkedPhrase, Variants

_TRUTHS = (("true", "false"), ("yes", "no"), ("Yes", "No"), ("Y", "N"), ("TRUE", "FALSE"))
_PATTERNS = (
    "Its {label} is {value}", "The {label} is {value}", "It has a {label} of {value}",
    "It has {value} as its {label}", "{label}: {value}", "The {label} of {name} is {value}",
    "{name}'s {label} is {value}", "{name} has a {label} of {value}",
    "{value} is the {label} of {name}", "This one has the {label} {value}",
)  # fmt: skip
_MORE_PATTERNS = (
    ", and its {label} is {value}",
    ", with a {label} of {value}",
    "; {label} {value}",
)
_LOOSE = re.compile(r"(?<=\S)(?=[,;)](?!\d)|\.$|'s\b)|(?<=\()(?=\S)")


def to_record(fields: Mapping[int, Field], random: Random) -> tuple[Record, dict[int, list[int]]]:
    """Make a record of some numbered fields. Also return each field's positions in it."""
    order = [i for i, field in fields.items() if field.value != "null"]
    if random.random() < 0.5 and not any(re.search(r"\.\d", fields[i].name) for i in order):
        order[1:] = random.sample(order[1:], len(order[1:]))
    if any(fields[i].subject for i in order):
        triples = [[fields[i].subject or "item", fields[i].name, fields[i].value] for i in order]
        return _read({"triples": triples}), {i: [2 * n + 1] for n, i in enumerate(order)}
    truths = dict(zip(("true", "false"), random.choice(_TRUTHS), strict=True))
    as_pairs = random.random() < 0.08
    table: dict[str, Any] = {}
    paths = {}
    for n, i in enumerate(order):
        name, value = fields[i].name, truths.get(fields[i].value, fields[i].value)
        paths[i] = [key for key in name.split(".") if key] or [name]
        if as_pairs and n and "." not in name:
            _put(table, ["specs", str(n), "name"], name)
            paths[i] = ["specs", str(n), "value"]
        _put(table, paths[i], value)
    leaves = list(_leaf_paths(table, []))
    record = _read({"table": _with_lists(table)})
    positions: dict[int, int] = {}  # of each leaf's field; a pair's name goes with its first value
    for fact in record.facts:
        for origin in record.origins_of(fact):
            positions.setdefault(origin.position, fact.position)
    places = {i: leaves.index(paths[i]) for i in order if paths[i] in leaves}
    return record, {i: [positions[place]] for i, place in places.items() if place in positions}


def _read(line: Mapping[str, Any]) -> Record:
    return next(records_from_objects([line]))


def _put(table: dict[str, Any], path: Sequence[str], value: str) -> None:
    for key in path[:-1]:
        if not isinstance(table.setdefault(key, {}), dict):
            return
        table = table[key]
    table.setdefault(path[-1], value)


def _leaf_paths(value: Any, path: list[str]) -> list[list[str]]:
    if not isinstance(value, dict):
        return [path] if value else []
    return [leaf for key, item in value.items() for leaf in _leaf_paths(item, [*path, key])]


def _with_lists(value: Any, top: bool = True) -> Any:
    if not isinstance(value, dict):
        return value
    items = {key: _with_lists(item, False) for key, item in value.items()}
    return list(items.values()) if not top and all(map(str.isdecimal, items)) else items


def tokenised(text: str) -> str:
    """Write a piece of text as a corpus does that is tokenised and in lower case."""
    return _LOOSE.sub(" ", re.sub(r"^([,;).]|'s\b)", r" \1", text.lower())).replace("(", "( ")


def plain_text(fields: Sequence[Field], random: Random) -> list[MarkedPhrase]:
    """State a few flat fields by their names, as sentence patterns, bullets and tables do."""
    usable = [
        i
        for i, field in enumerate(fields)
        if i and not field.subject and "." not in field.name and 0 < len(field.value) < 40
        if field.value != "null"
    ]
    if len(usable) > 2 and random.random() < 0.25:
        return listed({i: fields[i] for i in random.sample(usable, min(len(usable), 5))}, random)
    named = fields[0].name.lower().endswith(("name", "title"))
    phrases: list[MarkedPhrase] = []
    for n, i in enumerate(random.sample(usable, min(len(usable), random.randint(1, 5)))):
        goes_on = n % 2 and random.random() < 0.6
        pattern = random.choice(_MORE_PATTERNS if goes_on else _PATTERNS)
        label = predicate_name(fields[i].name).replace("_", " ")
        lead, pattern = re.split(r"(?=\{label|\{value)", pattern, maxsplit=1)
        names = {"label": label, "name": fields[0].value if named else "this item"}
        before, after = (part.format_map(names) for part in pattern.split("{value}"))
        lead = ("" if goes_on or not n else ". ") + lead.format_map(names)
        words = zip((before, fields[i].value, after), (False, True, False), strict=True)
        phrases.append(MarkedPhrase((Variants((lead,), False),)))
        phrases.append(
            MarkedPhrase(tuple(Variants((text,), core) for text, core in words if text), (i,))
        )
    return [*phrases, MarkedPhrase((Variants((".",), False),))] if phrases else []
