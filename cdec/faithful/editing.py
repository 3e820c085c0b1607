"""Editing a generation so that its text and its tokens still agree."""

from dataclasses import replace
from itertools import pairwise

from cdec.results import Generation
from cdec.text.document import Document
from cdec.verify.grammar import article_before
from cdec.verify.shallow_parse import WordRange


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


def without(generation: Generation, audited: Document, cut: WordRange) -> Generation:
    """Remove a range of the audited text's words."""
    indices = [*token_indices(generation, audited), len(generation.tokens)]
    start, end = indices[cut[0]], indices[cut[1]]
    text = _document(generation).without(start, end).text
    return replace(
        generation, text=text, tokens=generation.tokens[:start] + generation.tokens[end:]
    )


def _document(generation: Generation) -> Document:
    return Document.from_words(generation.text, [token.token for token in generation.tokens])
