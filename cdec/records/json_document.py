"""JSON: a list of objects, read a piece at a time; or objects one after another."""

import json
import re
from collections.abc import Iterator

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.input_file import InputFile
from cdec.records.json_lines import DECODER, describe, without_habits
from cdec.records.json_wrappers import could_wrap, unwrap
from cdec.records.limits import MAX_LINE, TOO_DEEP
from cdec.records.mappings import read_mappings
from cdec.records.record import Record

_SPACE = re.compile(r"(?:\s+|//.*)*+")


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    return read_mappings(read_items(source), source.name, builder, is_stream=source.is_stream)


def read_items(
    source: InputFile, decoder: json.JSONDecoder = DECODER, item_key: str | None = None
) -> Iterator[tuple[str, object]]:
    """Yield each item after its place. An object with `item_key` is an item, never a wrapper."""
    scanner = _Scanner(source, decoder)
    first = True
    while scanner.peek():
        if scanner.take("["):
            while not scanner.take("]"):
                yield scanner.value()
                if not scanner.take(",") and scanner.peek() != "]":
                    raise CdecError(
                        f"{source.at(scanner.line)}: the list does not go on with , or end with ]; "
                        "correct it, or copy the file again if it was cut short"
                    )
        else:
            where, item = scanner.value()
            # Looking for a second value would keep a pipe's first record waiting.
            is_only = first and (not source.is_stream or could_wrap(item)) and not scanner.peek()
            is_item = isinstance(item, dict) and item_key in item
            inner = unwrap(item, source.name) if is_only and not is_item else None
            if inner is None:
                yield where, item
            else:
                yield from ((f"{source.name}, record {n}", x) for n, x in enumerate(inner, 1))
        first = False


class _Scanner:
    """Feeds the standard decoder one value at a time, so that only that value is in memory."""

    def __init__(self, source: InputFile, decoder: json.JSONDecoder):
        self.line = 1
        self._decoder = decoder
        self._source = source
        self._pieces = source.pieces()
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that is not white space or a comment, or "" at the end."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> tuple[str, object]:
        self.peek()
        where = self._source.at(self.line)
        while True:
            try:
                item, end = self._decoder.raw_decode(self._text, self._at)
            except RecursionError:
                raise CdecError(f"{where}: {TOO_DEEP}") from None
            except json.JSONDecodeError as error:
                if self._text.startswith((",", "}", "]", "//"), error.pos) and self._mend():
                    continue
                cut = error.pos > len(self._text) - 12 or error.msg.startswith("Unterminated")
                if cut and len(self._text) - self._at > MAX_LINE:
                    raise CdecError(
                        f"{where}: one object is longer than {MAX_LINE:,} characters; "
                        "write a plain list of records, or JSON Lines"
                    ) from None
                if not (cut and self._read_more()):
                    line = self.line + self._text.count("\n", self._at, error.pos)
                    raise CdecError(f"{self._source.at(line)}: {describe(error)}") from None
            else:
                self._advance(end)
                return where, item

    def _mend(self) -> bool:
        before = self._text
        self._text = before[: self._at] + without_habits(before[self._at :])
        return self._text != before

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _read_more(self) -> bool:
        """Double what is unread, so that a long value is decoded only a few times."""
        parts = [self._text[self._at :]]
        wanted = len(parts[0])
        for piece in self._pieces:
            parts.append(piece)
            wanted -= len(piece)
            if wanted < 0:
                break
        if len(parts) > 1:
            self._text, self._at = "".join(parts), 0
        return len(parts) > 1
