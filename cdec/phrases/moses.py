"""Moses' phrase-table format: `source ||| target ||| p(f|e) lex(f|e) p(e|f) lex(e|f)`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.phrases.folder import CURE
from cdec.versions import reading_stored

_BAR = " ||| "
_ESCAPES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_VERSION_1_ESCAPING = str.maketrans(_ESCAPES)  # its tables hold quotes as they are
_ESCAPES |= {"'": "&apos;", '"': "&quot;"}
_ESCAPING = str.maketrans(_ESCAPES)
_MEANINGS = {code: character for character, code in _ESCAPES.items()}
_ESCAPED = re.compile("|".join(_MEANINGS))


class Line(NamedTuple):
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
    """Of phrases already escaped, and four columns of scores. Sorted, as Moses' tools need."""
    lines = [
        f"{source}{_BAR}{target}{_BAR}{a:.5g} {b:.5g} {c:.5g} {d:.5g}\n"
        for source, target, a, b, c, d in zip(sources, targets, *scores, strict=True)
    ]
    lines.sort()
    with path.open("w", encoding="utf-8", newline="") as out:
        out.writelines(lines)


def read_table(path: Path, sources: Iterable[str], size: int) -> Iterator[Line]:
    """The lines for these source phrases. `size` is the number of lines that were written."""
    # Both versions escape `&`, so no spelling means one phrase in one and another in the other.
    wanted = {text.translate(way) for text in sources for way in (_ESCAPING, _VERSION_1_ESCAPING)}
    number = 0
    with reading_stored(path, CURE), path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            if line[: line.find(_BAR)] not in wanted:
                continue
            try:
                source, target, scores = line.split(_BAR)[:3]
                a, b, c, d = map(float, scores.split())
                if not (target.split() and 0 < a * c <= 1 and 0 < b <= 1 and 0 < d <= 1):
                    raise ValueError
            except ValueError:
                raise CdecError(
                    f"{path}, line {number}: is not two phrases and four probabilities; {CURE}"
                ) from None
            yield Line(unescape(source), unescape(target), (a, b, c, d))
    if number != size:
        raise CdecError(f"{path}: has {number} lines, but {size} were written; {CURE}")
