"""Find the records in a JSON document that is one object: a wrapped list, or pandas' output."""

import logging
from typing import Any

from cdec.records.limits import BadRow, listing, quote
from cdec.records.names import normalise_name

logger = logging.getLogger(__name__)

_WRAPPERS = ("records", "data", "items", "rows", "results")
_METADATA_KEYS = {
    *("count", "total", "page", "pages", "limit", "offset", "skip", "next", "previous"),
    *("status", "version", "meta", "metadata", "schema", "links"),
}


def could_wrap(item: object) -> bool:
    """Whether `unwrap` would find records in this value, if nothing followed it."""
    return isinstance(item, dict) and (_from_pandas(item), _list_key(item)) != (None, None)


def unwrap(item: object, name: str) -> list[Any] | None:
    """Return the records inside a file's only value, or None if that value is itself a record."""
    if not isinstance(item, dict):
        return None
    if (rows := _from_pandas(item)) is not None:
        return rows
    if (key := _list_key(item)) is not None:
        if others := _other_keys(item, key):
            logger.warning(
                "%s: the records are taken from %s, without %s; if the file is one record, "
                "put it in [ ]",
                *(name, quote(key), listing(others)),
            )
        return list(item[key])
    if _could_be_table(item):
        logger.warning("%s: read as one record; if it holds several, write a list of objects", name)
    return None


def _list_key(item: dict[str, Any]) -> str | None:
    """Find the key that holds the records, as in `{"count": 2, "products": [{…}, {…}]}`."""
    for key, value in item.items():
        name = normalise_name(key)
        if name in ("table", "triples"):
            return None
        if isinstance(value, list) and all(isinstance(x, dict) for x in value):
            is_alone = not _other_keys(item, key)
            if (is_alone and name not in _METADATA_KEYS) or (value and name in _WRAPPERS):
                return key
    return None


def _other_keys(item: dict[str, Any], key: str) -> list[str]:
    return [other for other in item if other != key and normalise_name(other) not in _METADATA_KEYS]


def _from_pandas(item: dict[str, Any]) -> list[Any] | None:
    """Read the output of `DataFrame.to_json` with orient `split`, `index` or `columns`."""
    if item.keys() - {"index"} == {"columns", "data"}:
        columns, data = item["columns"], item["data"]
        if not (isinstance(columns, list) and isinstance(data, list)):
            return None
        if all(isinstance(row, list) for row in data):
            return [_row(list(map(str, columns)), row) for row in data]
    if not item or not all(isinstance(value, dict) and value for value in item.values()):
        return None
    if all(map(str.isdecimal, item)):
        return list(item.values())
    index = next(iter(item.values())).keys()
    if all(map(str.isdecimal, index)) and all(value.keys() == index for value in item.values()):
        return [{name: column[row] for name, column in item.items()} for row in index]
    return None


def _row(columns: list[str], cells: list[Any]) -> dict[str, Any] | BadRow:
    if len(cells) != len(columns):
        return BadRow(f"the row has {len(cells)} cells for {len(columns)} columns; correct it")
    return dict(zip(columns, cells, strict=True))


def _could_be_table(item: dict[str, Any]) -> bool:
    """Whether it looks like objects keyed by id, columns as lists, or a nested list of objects."""
    values = list(item.values())
    if not values or item.keys() & {"table", "triples"}:
        return False
    if len(values) > 1 and all(isinstance(value, dict | list) for value in values):
        return True
    return any(isinstance(v, list) and len(v) > 1 and isinstance(v[0], dict) for v in values)
