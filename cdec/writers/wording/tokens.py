"""The tokens of a filled template. A value's tokens know their field exactly."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain

from cdec.records import Fact
from cdec.results import Source, Token
from cdec.text.words import Tokeniser
from cdec.writers.wording.template.finishing import TAG, Piece
from cdec.writers.writer import certain_token

_OWN_WORD = re.compile(rf"{TAG.pattern}|\w+(?:['’.-]\w+)*|'s\b|\S")
_split = Tokeniser(tokenised=True).split


@lru_cache(maxsize=1 << 14)
def tokens_of(piece: Piece) -> tuple[Token, ...]:
    if not piece.facts:
        return tuple(map(certain_token, _OWN_WORD.findall(piece.text)))
    tokens = tuple(_copied(piece.text, piece.facts[0]))
    if not piece.is_calculated:
        return tokens
    evidence = f"calculated from {', '.join(dict.fromkeys(fact.name for fact in piece.facts))}"
    return tuple(replace(token, evidence=evidence, inferred=True) for token in tokens)


def source_in(fact: Fact, index: int = 0) -> Source:
    return Source(field=fact.name, index=index, position=fact.position, path=fact.path)


def _copied(text: str, fact: Fact) -> Iterator[Token]:
    """Point each word at the cell's next word that holds it; if none does, at the last one used."""
    chunks, index = fact.value.lower().split() or [""], -1
    for chunk in text.split():
        later = (i for i in range(index + 1, len(chunks)) if chunk.lower() in chunks[i])
        same = (i for i in range(index + 1, len(chunks)) if chunk.lower() == chunks[i].strip(",;"))
        index = next(chain(same if index < 0 else (), later), min(index + 1, len(chunks) - 1))
        source = source_in(fact, index)
        yield from (certain_token(word, source) for word in _split(chunk))
