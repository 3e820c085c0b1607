"""Open a file or standard input, unzip it, and read it as lines of text."""

import gzip
import io
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from cdec.errors import CdecError
from cdec.records.encoding import decode
from cdec.records.limits import MAX_LINE, quote

_UNDECODED = re.compile("[\udc80-\udcff]")


class InputFile:
    """A context manager for one input. `path` is None for standard input."""

    def __init__(self, path: Path | None, encoding: str | None):
        self.path = path
        self.name = "standard input" if path is None else str(path)
        # Reading ahead on a pipe would hold back records that have already arrived.
        self.is_stream = path is None or not path.is_file()
        self._encoding = encoding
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
        import shutil
        import tempfile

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
                f"{self.name}: cannot be read ({error.strerror or error}); "
                "check the path and its permissions"
            ) from error

    def _split_lines(self) -> Iterator[str]:
        """Split the text at every kind of line end; an overlong line comes in several pieces."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        number, rest = 1, ""
        with self._read_errors():
            for text in decode(self._bytes, self.name, self._encoding):
                *lines, rest = (rest + newlines.decode(text)).split("\n")
                for line in lines:
                    yield self._checked(line + "\n", number)
                    number += 1
                if len(rest) > MAX_LINE:
                    yield self._checked(rest, number)
                    rest = ""
        if rest := rest + newlines.decode("", final=True):
            yield self._checked(rest, number)

    def _checked(self, line: str, number: int) -> str:
        if "\0" in line:
            raise CdecError(
                f"{self.at(number)}: holds binary data, not text; "
                "export the records again as CSV or JSON Lines, in UTF-8"
            )
        return line.lstrip("\ufeff")  # a byte-order mark, also mid-file where files were joined


def read_lines(path: str | Path) -> list[str]:
    """Read the lines of a text file, or of standard input for `-`, without their line ends."""
    return list(stream_lines(path))


def without_blank_end(lines: list[str], least: int = 0) -> list[str]:
    """Drop the blank lines that an editor left at the end, but keep at least `least` lines."""
    end = len(lines)
    while end > least and not lines[end - 1].strip():
        end -= 1
    return lines[:end]


def stream_lines(path: str | Path) -> Iterator[str]:
    """Like `read_lines`, one line at a time."""
    with InputFile(None if str(path) == "-" else Path(path), None) as source:
        for number, line in source.lines():
            if _UNDECODED.search(line):
                raise CdecError(f"{source.at(number)}: has a broken character; save it as UTF-8")
            yield line.removesuffix("\n")


def _detach(wrapper: io.BufferedReader) -> None:
    """Detach a wrapper, which would otherwise close standard input when it is collected."""
    with suppress(ValueError):  # its owner has closed it already
        wrapper.detach()
