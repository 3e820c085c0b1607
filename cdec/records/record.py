"""The `Record` type, and the JSON line that stores one whole."""

import json
from dataclasses import dataclass

SUBJECT = "subject"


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
    )


def triple_fields(triples: tuple[tuple[str, str, str], ...]) -> tuple[tuple[str, str], ...]:
    """The fields that stand for a set of triples."""
    return tuple(field for s, p, o in triples for field in ((SUBJECT, s), (p, o)))
