"""Nested objects as a list of named values."""

from collections.abc import Mapping
from typing import Any

from cdec.records.limits import MAX_DEPTH, MAX_FIELDS, TOO_DEEP, TOO_MANY, BadRow
from cdec.records.names import field_name
from cdec.records.values import clean, is_nested, spell

# The joined name, the clean value (perhaps blank), and the names of the objects around it.
Leaf = tuple[str, str, tuple[str, ...]]


def flatten(data: Any) -> list[Leaf]:
    """`{"a": {"b": [1, 2]}}` gives `a_b` twice."""
    leaves: list[Leaf] = []
    _add(data, "", (), 0, leaves)
    return leaves


def _add(value: Any, name: str, parents: tuple[str, ...], depth: int, leaves: list[Leaf]) -> None:
    if depth > MAX_DEPTH:
        raise BadRow(TOO_DEEP)
    count = len(leaves)
    if not is_nested(value):
        leaves.append((name, clean(spell(value)), parents))
    elif isinstance(value, Mapping):
        inner = (*parents, name) if name else parents
        for key, item in value.items():
            child = field_name(f"{name}_{key}" if name else key)
            if isinstance(item, str):  # the common case, without a call
                leaves.append((child, clean(item), inner))
            else:
                _add(item, child, inner, depth + 1, leaves)
    else:
        for item in sorted(value, key=str) if isinstance(value, set | frozenset) else value:
            _add(item, name, parents, depth + 1, leaves)
    if len(leaves) == count:
        leaves.append((name, "", parents))  # an empty list is still a column
    if len(leaves) > MAX_FIELDS:
        raise BadRow(TOO_MANY)
