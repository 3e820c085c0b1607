"""One view of a `jsonl` line, whether `cdec-generate` or `cdec-audit` wrote it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cdec.text.words import looks_tokenised, plain

_CLOSING = frozenset(".,;:!?)]}%”’。、")
_OPENING = frozenset("([{“‘")


class Word(NamedTuple):
    text: str
    space: bool  # before it
    value: float  # its confidence or its support
    marked: bool  # deleted by the threshold, or unsupported
    token: Mapping[str, Any]


def is_audit(line: Mapping[str, Any]) -> bool:
    return "faithfulness" in line


def words_of(line: Mapping[str, Any]) -> list[Word]:
    """Every word, the deleted ones too, spaced as in the line's text."""
    audit = is_audit(line)
    text: str = line["text"]
    words: list[Word] = []
    end = 0
    after_gap = False  # the text cannot tell the spacing next to a word that it lacks
    for token in line["tokens"]:
        spelling: str = token["token"]
        deleted = bool(token.get("deleted"))
        start = end
        while start < len(text) and text[start].isspace():
            start += 1
        written = None if deleted else _written(text, start, spelling)
        if written is None or after_gap:
            space = bool(words) and (_spaced(words[-1].text, spelling) or looks_tokenised([text]))
        else:
            space = bool(words) and start > end
        if written is not None:
            spelling, end = written, start + len(written)
        after_gap = written is None
        if audit:
            value, marked = token["support"], not token.get("supported", True)
        else:
            value, marked = token["confidence"], deleted
        words.append(Word(spelling, space, value, marked, token))
    return words


def _written(text: str, start: int, word: str) -> str | None:
    """The word as the text spells it at `start`, if it stands there."""
    for spelling in (word, plain(word)):
        found = text[start : start + len(spelling)]
        if found.lower() == spelling.lower():
            return found
    return None


def _spaced(left: str, right: str) -> bool:
    return left not in _OPENING and right not in _CLOSING and right not in ("'s", "’s")
