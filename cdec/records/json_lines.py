"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator
from typing import Any

from cdec.records.limits import TOO_DEEP, BadRow, quote
from cdec.records.mappings import read_mappings
from cdec.records.reading import Reading
from cdec.records.record import Record
from cdec.records.source import Source
from cdec.records.values import Number


class Repeated(dict[str, Any]):
    """An object that has a key twice. It gives all its pairs, so that no value is lost."""

    def __init__(self, pairs: list[tuple[str, Any]]):
        super().__init__(pairs)
        self._pairs = pairs

    def items(self) -> Any:
        return self._pairs


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    return data if len(data) == len(pairs) else Repeated(pairs)


DECODER = json.JSONDecoder(
    object_pairs_hook=_object,
    parse_int=Number,
    parse_float=Number,
    parse_constant=lambda word: None if word == "NaN" else word,
    strict=False,  # a raw tab in a string has only one meaning
)


def read(source: Source, reading: Reading) -> Iterator[Record]:
    return read_mappings(_objects(source), source.name, reading, live=source.live)


def describe(error: json.JSONDecodeError) -> str:
    """The cause and cure of a syntax error."""
    near = error.doc[error.pos : error.pos + 20].strip()
    place = f"at {quote(near)}" if near else "at the end"
    return f"not valid JSON ({error.msg.removesuffix(' at').lower()} {place}); correct it"


def _objects(source: Source) -> Iterator[tuple[str, object]]:
    for number, line in source.lines():
        if line.isspace() or not line:
            continue
        try:
            item = DECODER.decode(line.strip())
        except json.JSONDecodeError as error:
            item = BadRow(describe(error))
        except RecursionError:
            item = BadRow(TOO_DEEP)
        yield source.at(number), item
