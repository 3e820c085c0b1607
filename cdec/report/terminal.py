"""A line of `cdec-generate` or `cdec-audit` as coloured words."""

import os
from collections.abc import Mapping
from typing import Any, TextIO

from cdec.report.controls import printable
from cdec.report.lines import MarkedWord, is_audit, words_of

_DOUBTFUL = 0.5

# Each colour has a shape beside it, for readers who cannot tell the colours apart.
_DELETED = "9;31"  # struck through, red
_UNSUPPORTED = "1;4;31"  # bold, underlined, red
_UNVERIFIED = "4;33"  # underlined, yellow
_WEAK = "3;33"  # italic, yellow
_FROM_RECORD = "1;32"  # bold, green
_INFERRED = "3;32"  # italic, green


def wants_colour(stream: TextIO) -> bool:
    """True for a terminal, unless `NO_COLOR` is set (no-color.org: an empty one is unset)."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return stream.isatty()


def coloured(line: Mapping[str, Any]) -> str:
    """The line's words with ANSI styles, and no line end."""
    audit = is_audit(line)
    parts = []
    for word in words_of(line):
        text = printable(word.text)
        if word.marked and not audit:
            text = f"[{text}]"  # some terminals cannot strike through
        style = _style(word, audit)
        parts.append(" " * word.space + (f"\x1b[{style}m{text}\x1b[0m" if style else text))
    return "".join(parts)


def _style(word: MarkedWord, audit: bool) -> str:
    if word.is_unverified:
        return _UNVERIFIED
    if word.marked:
        return _UNSUPPORTED if audit else _DELETED
    if word.value < _DOUBTFUL:
        return _WEAK
    if word.is_inferred:
        return _INFERRED
    return _FROM_RECORD if word.token.get("source") else ""
