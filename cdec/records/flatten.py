"""Nested objects as a list of named values."""

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from cdec.records.limits import MAX_DEPTH, MAX_FIELDS, TOO_DEEP, TOO_MANY, BadRow, quote
from cdec.records.names import field_name
from cdec.records.record import KeyPath
from cdec.records.values import clean, is_nested, to_text


class Leaf(NamedTuple):
    name: str  # the keys that lead to it, joined
    value: str  # clean, and perhaps blank
    parents: tuple[str, ...]  # the names of the objects around it
    path: KeyPath


def flatten(data: Any, unused: Container[str] = ()) -> list[Leaf]:
    """`{"a": {"b": [1, 2]}}` gives `a_b` twice, at the paths ("a", "b", 0) and ("a", "b", 1).

    Under a name that is `unused`, what cannot be read as text, such as an image, is blank.
    """
    leaves: list[Leaf] = []
    _add(data, "", (), (), leaves, unused)
    return leaves


def _add(
    value: Any,
    name: str,
    parents: tuple[str, ...],
    path: KeyPath,
    leaves: list[Leaf],
    unused: Container[str],
) -> None:
    if len(path) > MAX_DEPTH:
        raise BadRow(TOO_DEEP)
    count = len(leaves)
    if not is_nested(value):
        leaves.append(Leaf(name, clean(to_text(value)), parents, path))
    elif isinstance(value, Mapping):
        inner = (*parents, name) if name else parents
        for key, item in value.items():
            child, start = field_name(f"{name}_{key}" if name else key), len(leaves)
            try:
                if isinstance(item, str):  # the common case, without a call
                    leaves.append(Leaf(child, clean(item), inner, (*path, str(key))))
                else:
                    _add(item, child, inner, (*path, str(key)), leaves, unused)
            except BadRow as fault:
                if child in unused:
                    leaves[start:] = [Leaf(child, "", inner, (*path, str(key)))]
                elif name or isinstance(item, str):
                    raise
                else:  # nothing of it can be quoted, so the message gives its column
                    raise BadRow(f"in {quote(key)}, {fault}") from None
    else:
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        for index, item in enumerate(items):
            _add(item, name, parents, (*path, index), leaves, unused)
    if len(leaves) == count:
        leaves.append(Leaf(name, "", parents, path))  # an empty list is still a column
    if len(leaves) > MAX_FIELDS:
        raise BadRow(TOO_MANY)
