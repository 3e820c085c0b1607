"""Editing a generation so that its text and its tokens still agree."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise

from cdec.results import Generation
from cdec.text.document import Document
from cdec.verify.grammar import article_before
from cdec.writers.writer import certain_token


def token_indices(generation: Generation, audited: Document) -> list[int]:
    """For each word of the audited text, return the index of the token in which it starts."""
    document = _document(generation)
    return [document.word_at(start) for start in audited.starts]


def with_articles(generation: Generation) -> Generation:
    """Fit each "a" or "an" to the next word, which the model had not yet chosen."""
    tokens, document = list(generation.tokens), _document(generation)
    for i, (token, following) in enumerate(pairwise(generation.tokens)):
        if token.token in ("a", "an") and token.source is None:
            tokens[i] = replace(token, token=article_before(following.token, token.token))
            document = document.with_word(i, tokens[i].token)
    return replace(generation, text=document.text, tokens=tuple(tokens))


def edited(generation: Generation, before: Document, after: Document) -> Generation:
    """Give a generation the text `after`. A word that was there `before` keeps its scores."""
    written = [after.quote(i, i + 1) for i in range(len(after.words))]  # with any markup
    tokens, owners = list(map(certain_token, written)), token_indices(generation, before)
    for old, new in kept_words(before.words, after.words):
        tokens[new] = replace(generation.tokens[owners[old]], token=written[new])
    return replace(generation, text=after.text, tokens=tuple(tokens))


def kept_words(before: Sequence[str], after: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the index before and after an edit of each word that it left alone."""
    for old, new, size in SequenceMatcher(None, before, after, False).get_matching_blocks():
        yield from ((old + i, new + i) for i in range(size))


def _document(generation: Generation) -> Document:
    return Document.from_words(generation.text, [token.token for token in generation.tokens])
