"""Moses' phrase-table format: `source ||| target ||| p(f|e) lex(f|e) p(e|f) lex(e|f)`."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.phrases.folder import CURE
from cdec.versions import reading_stored

_BAR = " ||| "
_ESCAPES = {
    "&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;",
    "'": "&apos;", '"': "&quot;",
}  # fmt: skip
_ESCAPING = str.maketrans(_ESCAPES)
_MEANINGS = {code: character for character, code in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_MEANINGS))


class TableLine(NamedTuple):
    source: str
    target: str
    scores: tuple[float, float, float, float]


def escape(text: str) -> str:
    """As Moses escapes the characters that its formats reserve."""
    return text.translate(_ESCAPING)


def unescape(text: str) -> str:
    return _ESCAPED.sub(lambda code: _MEANINGS[code[0]], text) if "&" in text else text


def write_table(
    path: Path, sources: Iterable[str], targets: Iterable[str], scores: Sequence[list[float]]
) -> None:
    """Write escaped phrases and four columns of scores, sorted as Moses' tools need."""
    lines = [
        f"{source}{_BAR}{target}{_BAR}{a:.5g} {b:.5g} {c:.5g} {d:.5g}\n"
        for source, target, a, b, c, d in zip(sources, targets, *scores, strict=True)
    ]
    lines.sort()
    with path.open("w", encoding="utf-8", newline="") as out:
        out.writelines(lines)


def read_table(path: Path, sources: Container[str], size: int) -> Iterator[TableLine]:
    """Yield the lines for these source phrases. `size` is the number of lines that were written.

    A line's source is unescaped and has its accents composed, so any spelling of it is found.
    """
    number = 0
    with reading_stored(path, CURE), path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            source = unicodedata.normalize("NFC", unescape(line[: line.find(_BAR)]))
            if source not in sources:
                continue
            try:
                target, scores = line.split(_BAR)[1:3]
                a, b, c, d = map(float, scores.split())
                if not (target.split() and 0 < a * c <= 1 and 0 < b <= 1 and 0 < d <= 1):
                    raise ValueError
            except ValueError:
                raise CdecError(
                    f"{path}, line {number}: is not two phrases and four probabilities; {CURE}"
                ) from None
            yield TableLine(source, unescape(target), (a, b, c, d))
    if number != size:
        raise CdecError(f"{path}: has {number} lines, but {size} were written; {CURE}")
