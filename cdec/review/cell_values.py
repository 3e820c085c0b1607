"""A record as the cells of one row, with each nested value kept beside its name."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from cdec.records import Record, normalise_name
from cdec.records.nesting import record_to_object


def values_by_column(record: Record) -> dict[str, list[Any]]:
    """Return the record's fields, nested as they were read, by their column's normalised name.

    Triples are one column, `triples`. Fields that had no columns and repeat a name are one too,
    `table`, since only their order says which belong together.
    """
    stored = record_to_object(record)
    if record.triples:
        return {"triples": [stored["triples"]]}
    values: defaultdict[str, list[Any]] = defaultdict(list)
    for key, value in stored["table"]:
        values[normalise_name(key)].append(value)
    if not record.columns and len(values) < len(stored["table"]):
        return {"table": [stored["table"]]}
    return dict(values)


def columns_of(record: Record) -> list[tuple[str, str]]:
    """Return the input's own columns; for a format that has none, the id and the fields."""
    if record.columns:
        return list(record.columns)
    fields = ((name, as_cell(value)) for name, [value] in values_by_column(record).items())
    return [("id", str(record.id)), *fields]


def value_of(cell: str, values: Sequence[Any]) -> Any:
    """Return the cell as it was written if it is one of its column's values, or else the values."""
    if plain(cell) in (plain(value) for value in values if isinstance(value, str)):
        return cell
    return values[0] if len(values) == 1 else list(values)


def as_cell(value: Any) -> str:
    """Write a list of plain values as `a; b`, and anything deeper as JSON."""
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return json.dumps(value, ensure_ascii=False)


def plain(text: str) -> str:
    """Undo the differences between a cell and the value that a reader makes of it."""
    return " ".join(unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b").split())
