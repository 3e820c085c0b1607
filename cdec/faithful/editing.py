"""Changing a generation so that its text and its tokens still agree."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from cdec.faithful.cuts import Cut
from cdec.results import Generation, Token
from cdec.verify.grammar import article_before
from cdec.verify.verdict import Word


def owners_of(words: Sequence[Word], tokens: Sequence[Token]) -> list[int]:
    """For each audited word, the token in which it starts. Both spell the text less its spaces."""
    at = [i for i, token in enumerate(tokens) for _ in token.token]
    owners, used = [], 0
    for word in words:
        owners.append(at[min(used, len(at) - 1)])
        used += len(word.token)
    return owners


def with_articles(generation: Generation) -> Generation:
    """A model picks "a" or "an" before it knows the next word."""
    tokens, spaces = list(generation.tokens), _spaces(generation)
    for i, (token, following) in enumerate(pairwise(generation.tokens)):
        if token.token in ("a", "an") and token.source is None:
            tokens[i] = replace(token, token=article_before(following.token, token.token))
    return _respelled(generation, tokens, spaces)


def without(generation: Generation, words: Sequence[Word], cut: Cut) -> Generation:
    """Less the tokens of the audited `words` that `cut` spans."""
    owners = [*owners_of(words, generation.tokens), len(generation.tokens)]
    tokens, spaces = list(generation.tokens), _spaces(generation)
    start, end = owners[cut[0]], owners[cut[1]]
    if 0 < start < end < len(tokens) and tokens[start - 1].token == "(":
        spaces[end] = spaces[start]
    del tokens[start:end], spaces[start:end]
    return _respelled(generation, tokens, spaces)


def _spaces(generation: Generation) -> list[str]:
    """What stands before each token."""
    spaces, end = [], 0
    for token in generation.tokens:
        start = generation.text.index(token.token, end)
        spaces.append(generation.text[end:start])
        end = start + len(token.token)
    return spaces


def _respelled(generation: Generation, tokens: list[Token], spaces: list[str]) -> Generation:
    text = "".join(space + token.token for space, token in zip(spaces, tokens, strict=True))
    return replace(generation, text=text.strip(), tokens=tuple(tokens))
