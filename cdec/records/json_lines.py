"""JSON Lines: one object a line."""

import json
import re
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
# A string is matched too, so that nothing inside one is taken for a comment or a comma.
_HABITS = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*|,(?=(?:\s|//[^\n]*+)*+[}\]])', re.DOTALL)


def without_habits(text: str) -> str:
    """Blank out what people type and JSON forbids: `//` comments, and a comma before a bracket."""
    return _HABITS.sub(lambda match: match[1] or " " * len(match[0]), text)


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    return read_mappings(_objects(source), source.name, builder, is_stream=source.is_stream)


def describe(error: json.JSONDecodeError) -> str:
    """Describe a syntax error and its cure."""
    near = error.doc[error.pos : error.pos + 20].strip()
    place = f"at {quote(near)}" if near else "at the end"
    return f"not valid JSON ({error.msg.removesuffix(' at').lower()} {place}); correct it"


def _decode(line: str) -> object:
    try:
        return DECODER.decode(line)
    except json.JSONDecodeError:
        return DECODER.decode(without_habits(line))


def _objects(source: InputFile) -> Iterator[tuple[str, object]]:
    for number, line in source.lines():
        if line.lstrip()[:2] in ("", "//"):
            continue
        try:
            item = _decode(line.strip())
        except json.JSONDecodeError as error:
            item = BadRow(describe(error))
        except RecursionError:
            item = BadRow(TOO_DEEP)
        yield source.at(number), item
