"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator

from cdec.records.builder import RecordBuilder
from cdec.records.input_file import InputFile
from cdec.records.limits import TOO_DEEP, BadRow, quote
from cdec.records.mappings import read_mappings
from cdec.records.record import Record
from cdec.records.values import JsonNumber, make_object

DECODER = json.JSONDecoder(
    object_pairs_hook=make_object,
    parse_int=JsonNumber,
    parse_float=JsonNumber,
    parse_constant=lambda word: None if word == "NaN" else word,
    strict=False,  # a raw tab in a string has only one meaning
)


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    return read_mappings(_objects(source), source.name, builder, is_stream=source.is_stream)


def describe(error: json.JSONDecodeError) -> str:
    """Describe a syntax error and its cure."""
    near = error.doc[error.pos : error.pos + 20].strip()
    place = f"at {quote(near)}" if near else "at the end"
    return f"not valid JSON ({error.msg.removesuffix(' at').lower()} {place}); correct it"


def _objects(source: InputFile) -> Iterator[tuple[str, object]]:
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
