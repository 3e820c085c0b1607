"""A file or standard input, unzipped and decoded a line at a time."""

import codecs
import gzip
import io
import logging
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from cdec.errors import CdecError
from cdec.records.limits import MAX_LINE, quote

logger = logging.getLogger(__name__)

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_DECLARED = re.compile(rb"<\?xml[^>]*encoding=[\"'](?!utf)([\w-]+)", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]+")


class Source:
    """One input. `path` is None for standard input."""

    def __init__(self, path: Path | None, encoding: str | None):
        self.path = path
        self.name = "standard input" if path is None else str(path)
        # Reading ahead on a pipe would hold back records that have already arrived.
        self.live = path is None or not path.is_file()
        self._encoding = encoding
        self._stack = ExitStack()
        self._ahead: deque[str] = deque()
        self._text = self._decode()

    def __enter__(self) -> "Source":
        with self._faults():
            self._bytes: Any = self._open()
            if self._bytes.peek(2)[:2] == b"\x1f\x8b":
                self._bytes = self._stack.enter_context(gzip.GzipFile(fileobj=self._bytes))
            self.head: bytes = self._bytes.peek(512)[:512]
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def peek(self) -> Iterator[str]:
        """The coming lines, which stay unread."""
        yield from tuple(self._ahead)
        for piece in self._text:
            self._ahead.append(piece)
            yield piece

    def pieces(self) -> Iterator[str]:
        """The text in lines, with any overlong line in several pieces."""
        while self._ahead:
            yield self._ahead.popleft()
        yield from self._text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines. Every kind of line end arrives as a line feed."""
        for number, line in enumerate(self.pieces(), 1):
            if len(line) > MAX_LINE:
                raise CdecError(
                    f"{self.at(number)}: longer than {MAX_LINE:,} characters; "
                    "write one record a line"
                )
            yield number, line

    def seekable(self) -> IO[bytes]:
        """The bytes, for a format whose index is at its end."""
        if not self.live and not isinstance(self._bytes, gzip.GzipFile):
            file: IO[bytes] = self._bytes
            return file
        import shutil
        import tempfile

        with self._faults():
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
    def _faults(self) -> Iterator[None]:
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

    def _decode(self) -> Iterator[str]:
        stated = self._encoding or _evident_encoding(self.head)
        lines = self._read(stated or "utf-8")
        if not stated:
            # The first line that is not ASCII tells UTF-8 from a legacy encoding.
            for number, line in enumerate(lines, 1):
                if line.isascii():
                    yield line
                    continue
                if _UNDECODED.search(line):
                    sample = [line, *islice(lines, 0 if self.live else 200)]
                    lines = chain(sample, lines)
                    if self._is_western(sample, number):
                        lines = map(_from_windows_1252, lines)
                else:
                    yield line
                break
        yield from lines

    def _read(self, encoding: str) -> Iterator[str]:
        try:
            text = io.TextIOWrapper(self._bytes, encoding, errors="surrogateescape")
        except (LookupError, ValueError):
            raise CdecError(
                f"{self.name}: {quote(encoding)} is not an encoding; "
                "give --encoding a name such as utf-8 or cp1252"
            ) from None
        self._stack.callback(_detach, text)
        number = 0
        try:
            with self._faults():
                while line := text.readline(MAX_LINE + 1):
                    number += 1
                    if "\0" in line:
                        raise CdecError(
                            f"{self.at(number)}: holds binary data, not text; "
                            "export the records again as CSV or JSON Lines"
                        )
                    yield line.lstrip("\ufeff")  # also mid-file, where files were joined
        except UnicodeError:
            raise CdecError(
                f"{self.name}: not valid {encoding} after line {number}; "
                "save it as UTF-8 or pass the right --encoding"
            ) from None

    def _is_western(self, sample: list[str], number: int) -> bool:
        """False for UTF-8 with a few broken bytes, which are then refused row by row."""
        text = "".join(sample)
        runs = [len(run) for run in _UNDECODED.findall(text)]
        if len(text) - len(text.encode("ascii", "ignore")) > 2 * sum(runs):
            return False
        # Western accents stand among ASCII letters; other scripts fill whole words.
        if sum(run for run in runs if run > 3) * 3 > sum(runs):
            from charset_normalizer import from_bytes

            guess = from_bytes(text[:50_000].encode(errors="surrogateescape")).best()
            hint = f" (perhaps {guess.encoding})" if guess else ""
            raise CdecError(
                f"{self.at(number)}: neither UTF-8 nor Windows-1252; "
                f"save it as UTF-8 or name its encoding with --encoding{hint}"
            )
        logger.warning(
            "%s: not UTF-8, so read as Windows-1252; --encoding names another", self.name
        )
        return True


def _detach(wrapper: Any) -> None:
    """Left attached, a wrapper would close standard input when it is collected."""
    with suppress(ValueError):  # its owner has closed it already
        wrapper.detach()


def _evident_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if declared := _DECLARED.match(head):
        return declared[1].decode()
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 > len(head) and min(even, odd) * 16 < len(head):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _from_windows_1252(line: str) -> str:
    if not _UNDECODED.search(line):
        return line
    return line.encode(errors="surrogateescape").decode("cp1252", "surrogateescape")
