"""The `Record` type, and the JSON line that stores one whole."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cdec.records.names import normalise_name

SUBJECT = "subject"

# The keys and list indices that lead to a nested value, such as ("sizes", 1, "price").
KeyPath = tuple[str | int, ...]


class Fact(NamedTuple):
    """One field of a record, with its place there. Names may repeat, but positions do not."""

    name: str
    value: str
    position: int  # among the fields of the record as it was read, from 0
    path: KeyPath  # empty unless the value is nested

    @property
    def pair_name(self) -> str:
        """The name as it was written, if the fact was a pair of a name and a value in a list.

        That name ends its path. The name of any other nested fact joins all its path's keys.
        """
        key = str(self.path[-1]) if len(self.path) > 1 else ""
        return key if key and normalise_name(key) == self.name else ""


@dataclass(frozen=True, slots=True)
class Record:
    """One thing to describe, with the texts that people wrote about it."""

    id: str | int
    # (name, value) in input order. Names are normalised and may repeat; no value is blank.
    fields: tuple[tuple[str, str], ...]
    references: tuple[str, ...] = ()
    # For a set of triples, `fields` holds (SUBJECT, s), (p, o) for each of these, in order.
    triples: tuple[tuple[str, str, str], ...] = ()
    # The input's own columns, header and cell as written, for CSV output.
    columns: tuple[tuple[str, str], ...] = ()
    # One for each field, or none if no value is nested.
    paths: tuple[KeyPath, ...] = field(default=(), compare=False)
    # One for each field, or none if no field has been taken out since the record was read.
    positions: tuple[int, ...] = field(default=(), compare=False)
    # By position, the facts of the input that each field was made of; none if there was no pair.
    origins: tuple[tuple[Fact, ...], ...] = field(default=(), compare=False, repr=False)
    # Its value in the column of `--group-by`, which need not be among its fields.
    key: str = field(default="", compare=False, repr=False)
    # For a product of a shop's export, the `columns` of each of its rows.
    rows: tuple[tuple[tuple[str, str], ...], ...] = field(default=(), compare=False, repr=False)

    @property
    def facts(self) -> list[Fact]:
        positions = self.positions or range(len(self.fields))
        paths = self.paths or [()] * len(self.fields)
        return [
            Fact(name, value, position, path)
            for (name, value), position, path in zip(self.fields, positions, paths, strict=True)
        ]

    def origins_of(self, fact: Fact) -> tuple[Fact, ...]:
        """Return a fact as the input has it: for a pair, its name and its value as two facts."""
        return self.origins[fact.position] if self.origins else (fact,)

    def with_facts(self, facts: Sequence[Fact]) -> "Record":
        """Return a copy that holds only these facts, each with its position and path."""
        paths = tuple(fact.path for fact in facts)
        return replace(
            self,
            fields=tuple((fact.name, fact.value) for fact in facts),
            paths=paths if any(paths) else (),
            positions=tuple(fact.position for fact in facts),
        )


def record_to_line(record: Record) -> bytes:
    """One line of our JSON Lines form; `record_from_line` gives the record back."""
    data: dict[str, object] = {"id": record.id}
    if record.triples:
        data["triples"] = record.triples
    else:
        data["table"] = record.fields
    data["text"] = record.references
    if record.columns:
        data["columns"] = record.columns
    if record.paths:
        data["paths"] = record.paths
    return json.dumps(data, ensure_ascii=False).encode() + b"\n"


def record_from_line(line: bytes) -> Record:
    """Read a line that `record_to_line` wrote. Users' files go through the readers instead."""
    data = json.loads(line)
    triples = tuple(map(tuple, data.get("triples", ())))
    return Record(
        data["id"],
        triple_fields(triples) if triples else tuple(map(tuple, data["table"])),
        tuple(data["text"]),
        triples,
        tuple(map(tuple, data.get("columns", ()))),
        tuple(map(tuple, data.get("paths", ()))),
    )


def triple_fields(triples: tuple[tuple[str, str, str], ...]) -> tuple[tuple[str, str], ...]:
    """The fields that stand for a set of triples."""
    return tuple(field for s, p, o in triples for field in ((SUBJECT, s), (p, o)))
