"""Write a record in our own JSON Lines form, with its values nested as they were read."""

from operator import attrgetter
from typing import Any

from cdec.records.record import KeyPath, Record


def record_to_object(record: Record) -> dict[str, Any]:
    """Return the record's `id` and its `table` or `triples`, from which a reader rebuilds it."""
    if record.triples:
        return {"id": record.id, "triples": record.triples}
    table: list[list[Any]] = []  # of [key, value] pairs, since keys may repeat
    written = {origin for fact in record.facts for origin in record.origins_of(fact)}
    for name, value, _, path in sorted(written, key=attrgetter("position")):
        if not path:
            table.append([name, value])
        elif not (table and table[-1][0] == path[0] and _insert(table[-1], (1, *path[1:]), value)):
            table.append([path[0], None])
            _insert(table[-1], (1, *path[1:]), value)
    return {"id": record.id, "table": table}


def _insert(node: Any, path: KeyPath, value: str) -> bool:
    """Put `value` at `path` under `node`. Return False if something else is in its way."""
    key, rest = path[0], path[1:]
    if isinstance(key, int) and isinstance(node, list):
        node.extend([None] * (key + 1 - len(node)))  # a blank item keeps its index
    elif isinstance(key, str) and isinstance(node, dict):
        node.setdefault(key, None)
    else:
        return False
    if node[key] is None:
        if not rest:
            node[key] = value
            return True
        node[key] = [] if isinstance(rest[0], int) else {}
    return bool(rest) and _insert(node[key], rest, value)
