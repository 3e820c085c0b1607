"""Open a file or standard input, unzip it, and read it as lines of text."""

import codecs
import gzip
import io
import re
import shutil
import sys
import tempfile
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from cdec.errors import CdecError
from cdec.records.limits import MAX_LINE, quote

# UTF-32's mark starts like UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32-LE",
    codecs.BOM_UTF32_BE: "UTF-32-BE",
    codecs.BOM_UTF16_LE: "UTF-16-LE",
    codecs.BOM_UTF16_BE: "UTF-16-BE",
    codecs.BOM_UTF8: "UTF-8",
}
_XML_DECLARATION = re.compile(rb"<\?xml[^>]*encoding=[\"'](?!utf)([\w.-]+)", re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")  # around a file that was copied from a chat
_PADDING = re.compile(r'(?<!\0)\0+(?=[,;|\t"]|$)')  # after a value of a fixed-width export
_RECORDS_CURE = (
    "save it as UTF-8, or name its encoding: --encoding cp1252 for a spreadsheet's plain CSV "
    "in a Western language"
)
# Text is decoded a block at a time, so this stands in for bad bytes until their line is reached.
_BAD = "\udcff"
codecs.register_error("cdec", lambda error: (_BAD, error.end))


class InputFile:
    """A context manager for one input. `path` is None for standard input.

    Its text is in the encoding that a byte-order mark names, or else `encoding`, or else UTF-8.
    `cure` ends the message for bytes that are not.
    """

    def __init__(self, path: Path | None, encoding: str | None, cure: str = _RECORDS_CURE):
        self.path = path
        self.name = "standard input" if path is None else str(path)
        # Reading ahead on a pipe would hold back records that have already arrived.
        self.is_stream = path is None or not path.is_file()
        self._encoding, self._cure = encoding, cure
        try:
            b" ".decode(encoding or "utf-8", "ignore")
        except (LookupError, ValueError):
            raise CdecError(
                f"{self.name}: {quote(encoding)} is not an encoding; "
                "give --encoding a name such as utf-8 or cp1252"
            ) from None
        self._stack = ExitStack()
        self._ahead: deque[str] = deque()
        self._text = self._split_lines()

    def __enter__(self) -> "InputFile":
        with self._read_errors():
            self._bytes: Any = self._open()
            if self._bytes.peek(2)[:2] == b"\x1f\x8b":
                self._bytes = self._stack.enter_context(gzip.GzipFile(fileobj=self._bytes))
            self.head: bytes = self._bytes.peek(512)[:512]
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def at(self, line: int) -> str:
        """Name a line of the input, for a message."""
        return f"{self.name}, line {line}"

    def peek(self) -> Iterator[str]:
        """Yield the coming lines without consuming them."""
        yield from tuple(self._ahead)
        for piece in self._text:
            self._ahead.append(piece)
            yield piece

    def pieces(self) -> Iterator[str]:
        """Yield the lines, splitting an overlong one into several pieces."""
        while self._ahead:
            yield self._ahead.popleft()
        yield from self._text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield numbered lines. Every kind of line end becomes a line feed."""
        for number, line in enumerate(self.pieces(), 1):
            if len(line) > MAX_LINE:
                raise CdecError(
                    f"{self.at(number)}: longer than {MAX_LINE:,} characters; "
                    "write one record a line"
                )
            yield number, line

    def seekable(self) -> IO[bytes]:
        """Return the bytes as a seekable file, for a format whose index is at its end."""
        if not self.is_stream and not isinstance(self._bytes, gzip.GzipFile):
            file: IO[bytes] = self._bytes
            return file
        with self._read_errors():
            copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self._bytes, copy)
            copy.seek(0)
        return copy

    def _open(self) -> Any:
        if self.path is not None:
            return self._stack.enter_context(self.path.open("rb"))
        if sys.stdin is None:
            raise CdecError("standard input is closed; give a file instead of -")
        stream: Any = sys.stdin.buffer
        if not hasattr(stream, "peek"):
            stream = io.BufferedReader(stream)
            self._stack.callback(_detach, stream)
        return stream

    @contextmanager
    def _read_errors(self) -> Iterator[None]:
        try:
            yield
        except (gzip.BadGzipFile, zlib.error, EOFError) as error:
            self._stack.close()
            raise CdecError(
                f"{self.name}: the gzip data is damaged or cut short; copy or compress it again"
            ) from error
        except OSError as error:
            self._stack.close()
            raise CdecError(
                f"{self.name}: {error.strerror or error}; check the path and its permissions"
            ) from error

    def _split_lines(self) -> Iterator[str]:
        """Split the text at every kind of line end; an overlong line comes in several pieces."""
        marked = next((name for mark, name in _MARKS.items() if self.head.startswith(mark)), None)
        declared = _XML_DECLARATION.match(self.head)
        encoding = marked or self._encoding or (declared[1].decode() if declared else "UTF-8")
        try:
            text = io.TextIOWrapper(self._bytes, encoding, "cdec")
            self._stack.callback(_detach, text)
            number, is_fenced = 1, False
            with self._read_errors():
                while line := text.readline(MAX_LINE + 1):
                    if _BAD in line or "\0" in line:
                        line = _PADDING.sub("", line)
                        if _BAD in line or "\0" in line:
                            raise CdecError(f"{self.at(number)}: {self._fault(line, encoding)}")
                    line = line.lstrip("\ufeff")  # also mid-file, where files were joined
                    if (number == 1 or is_fenced) and _FENCE.fullmatch(line):
                        line, is_fenced = "\n", not is_fenced
                    yield line
                    number += line.endswith("\n")
        except (UnicodeError, LookupError):  # such as UTF-16 with no byte order
            raise CdecError(f"{self.at(1)}: is not {encoding} text; {self._cure}") from None

    def _fault(self, line: str, encoding: str) -> str:
        if "\0" in line:
            return (
                "holds NUL bytes, as binary data does, and UTF-16 with no byte-order mark; "
                "export it again as UTF-8, or read such a table with --encoding utf-16-le"
            )
        start = max(line.index(_BAD) - 20, 0)
        shown = "…" * bool(start) + line[start:].rstrip("\n").replace(_BAD, "\ufffd")
        return f"{quote(shown)} is not {encoding} text; {self._cure}"


def read_lines(path: str | Path) -> list[str]:
    """Read the lines of a text file, or of standard input for `-`, without their line ends."""
    with open_text(path) as source:
        return [line.removesuffix("\n") for _, line in source.lines()]


def without_blank_end(lines: list[str], least: int = 0) -> list[str]:
    """Drop the blank lines that an editor left at the end, but keep at least `least` lines."""
    end = len(lines)
    while end > least and not lines[end - 1].strip():
        end -= 1
    return lines[:end]


def open_text(path: str | Path) -> InputFile:
    """Open a file that holds no records, and so one that `--encoding` does not speak of."""
    return InputFile(None if str(path) == "-" else Path(path), None, "save the file as UTF-8")


def _detach(wrapper: io.BufferedReader | io.TextIOWrapper) -> None:
    """Detach a wrapper, which would otherwise close standard input when it is collected."""
    with suppress(ValueError):  # its owner has closed it already
        wrapper.detach()
