"""The tense in which an English text says what its subject is."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from cdec.text.document import SENTENCE_ENDS, Document
from cdec.text.words import fold
from cdec.verify import grammar


class Tense(StrEnum):
    """Each value is how a text in that tense puts it."""

    PRESENT = "is a"
    ENDED = "is a former"
    PAST = "was a"
    NEUTRAL = "has been a"  # true whether or not it still holds


class MainClause(NamedTuple):
    """Where a text says what its subject is. The numbers are indices of words."""

    tense: Tense
    verb: int
    qualifiers: tuple[int, ...]  # "former" and its like


_AUXILIARIES = {"is": "has", "was": "has", "are": "have", "were": "have"}


def main_statement(words: Sequence[str]) -> MainClause | None:
    """Find the first "is a …" or its like. A text that opens with "was born" has none."""
    keys, depth = [*map(fold, words), "."], 0
    for i, key in enumerate(keys[:-1]):
        depth += (key == "(") - (key == ")")
        if depth > 0 or not (key in _AUXILIARIES or key == "been"):
            continue
        if keys[i + 1] not in grammar.ARTICLES | grammar.NO_LONGER:
            return None
        phrase = takewhile(lambda j: _in_noun_phrase(keys[j]), range(i + 1, len(keys)))
        qualifiers = tuple(j for j in phrase if keys[j] in grammar.NO_LONGER)
        if key == "been":
            return MainClause(Tense.NEUTRAL, i, qualifiers)
        if key in ("was", "were"):
            return MainClause(Tense.PAST, i, qualifiers)
        return MainClause(Tense.ENDED if qualifiers else Tense.PRESENT, i, qualifiers)
    return None


def in_neutral_tense(document: Document) -> Document | None:
    """Turn "is a former cyclist" into "has been a cyclist".

    Return None if the text has no such statement, or goes on with a verb or a sentence whose
    tense would claim more.
    """
    statement, keys = main_statement(document.words), list(map(fold, document.words))
    if statement is None or statement.tense is Tense.NEUTRAL:
        return None
    verbal = grammar.RELATIVES | grammar.COPULAS | grammar.NO_LONGER | SENTENCE_ENDS
    rest = (i for i in range(statement.verb + 1, len(keys) - 1) if i not in statement.qualifiers)
    if any(keys[i] in verbal for i in rest):
        return None
    for i in reversed(statement.qualifiers):
        document = document.without(i, i + 1)
        if keys[i - 1] in grammar.INDEFINITE:
            document = document.with_word(i - 1, grammar.article_before(document.words[i]))
    start, end = document.span(statement.verb)
    verb = f"{_AUXILIARIES[keys[statement.verb]]} been"
    return Document.from_text(document.text[:start] + verb + document.text[end:])


def _in_noun_phrase(key: str) -> bool:
    is_word = key[0].isalnum()
    return is_word and (key in grammar.ARTICLES or key not in grammar.FUNCTION_WORDS["en"])
