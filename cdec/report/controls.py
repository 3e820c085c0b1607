"""Showing control characters as text, so that no value can drive a terminal."""

import re
from typing import Any, TextIO, cast

# Control characters drive the terminal, and the bidirectional overrides reorder what it shows.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ALL_BUT_LAYOUT = re.compile(rf"(?![\t\n]|\r\n){_CONTROLS.pattern}")


class Styled(str):
    """Text whose escape sequences are cdec's own colours. Pass it to `write`, not to `print`."""

    __slots__ = ()


def visible(text: str) -> str:
    """Spell out each control character, as in `\\x1b`. Tabs and line ends stay."""
    return _ALL_BUT_LAYOUT.sub(_spelled, text)


def printable(text: str) -> str:
    """Like `visible`, but on one line: tabs and line ends become spaces."""
    return _CONTROLS.sub(lambda match: " " if match[0].isspace() else _spelled(match), text)


def for_display(stream: TextIO) -> TextIO:
    """Make a terminal show control characters as text. A file or a pipe is returned as it is."""
    return cast(TextIO, _Terminal(stream)) if stream.isatty() else stream


def _spelled(match: re.Match[str]) -> str:
    # JSON has escaped those under 32 itself, so a line of it stays valid.
    code = ord(match[0])
    return f"\\x{code:02x}" if code < 32 else f"\\u{code:04x}"


class _Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(text if isinstance(text, Styled) else visible(text))
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
