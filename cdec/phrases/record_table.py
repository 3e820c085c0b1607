"""A table from fields and values to the phrases that texts use for them. Needs no numba."""

import re
from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct

from cdec.records import normalise_name
from cdec.text.words import Tokeniser, fold

LONGEST = 4  # words of a phrase
_LONGEST_ITEM = 5
_BREAKS = frozenset(',;/()[]"|*') | {"--"}
_HYPHEN = re.compile(r"(?<=[^\W\d])-|(?<=\w)-(?=[^\W\d])")

RecordCue = tuple[str, str]  # a field with an item or a word of its value, or with "" for any value


class RecordPhrase(Struct):
    field: str
    value: str  # "" for any
    phrase: str
    records: int  # in training, with both the value and the phrase
    predicts: float  # their share of the records with the value
    explains: float  # their share of the records with the phrase


class RecordTable(Struct):
    """The content of `record-table.json`."""

    tokenised: bool  # whether the training texts were; a query is split as they were
    entries: list[RecordPhrase]

    def look_up(self, query: str) -> list[RecordPhrase]:
        """The entries of `field: value`; or of a field, or of a value in any field."""
        name, _, value = query.partition(":")
        bare = normalise_name(name).replace("_", "")  # `eatType` is `eat_type`
        own = [entry for entry in self.entries if entry.field.replace("_", "") == bare]
        if own and not value.strip():
            return own
        items = items_of(Tokeniser(self.tokenised), value if own else query)
        cues = {cue for _, cue in cues_of("", items)}
        return [entry for entry in own or self.entries if entry.value in cues - {""}]


def _parts_of(word: str) -> list[str]:
    """Split a word as the table does: `Kid-friendly` gives `kid` and `friendly`."""
    word = fold(word)
    if 0 < word.find(".") == len(word) - 1:  # a full stop that was taken for an abbreviation's
        word = word[:-1]
    return [part for part in _HYPHEN.split(word) if part] if "-" in word else [word]


def words_of(tokeniser: Tokeniser, text: str) -> list[str]:
    return [part for word in tokeniser.split(text) for part in _parts_of(word)]


def items_of(tokeniser: Tokeniser, value: str) -> list[list[str]]:
    """Split a value at its punctuation: `Dayton, Ohio` has two items."""
    runs = groupby(words_of(tokeniser, value), _BREAKS.__contains__)
    return [list(words) for is_break, words in runs if not is_break]


def cues_of(field: str, items: Sequence[Sequence[str]]) -> list[RecordCue]:
    """List a field's cues: the field itself, its short items, and their words except numbers."""
    wholes = [" ".join(item) for item in items if len(item) <= _LONGEST_ITEM]
    words = [word for item in items for word in item if word[0].isalpha()]
    return [(field, value) for value in dict.fromkeys(["", *wholes, *words])]
