"""A table from fields and values to the phrases that they back. Using one needs no numba."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from cdec.records import Record, normalise_name
from cdec.text.words import Tokeniser, fold

LONGEST = 4  # words of a phrase
_LONGEST_ITEM = 5
_BREAKS = frozenset(',;/()[]"|*') | {"--"}
_HYPHEN = re.compile(r"(?<=[^\W\d])-|(?<=\w)-(?=[^\W\d])")

RecordCue = tuple[str, str]  # a field with an item or a word of its value, or with "" for any value


class Entry(NamedTuple):
    field: str
    value: str  # "" for any
    phrase: str
    records: int  # in training, with both the value and the phrase
    predicts: float  # their share of the records with the value
    explains: float  # their share of the records with the phrase


class RecordTable:
    def __init__(self, entries: Iterable[Entry], tokenised: bool) -> None:
        self.entries = sorted(entries, key=lambda e: (e.field, e.value, -e.records, e.phrase))
        self.tokeniser = Tokeniser(tokenised)
        self._by_cue: defaultdict[RecordCue, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._by_cue[entry.field, entry.value].append(entry)
        self._fields = {entry.field for entry in self.entries}

    def backed(self, record: Record) -> Iterator[tuple[Entry, int]]:
        """Yield the entries that apply to a record, each with the position of its field."""
        for place, (field, value) in enumerate(record.fields):
            if field in self._fields:
                for cue in cues_of(field, items_of(self.tokeniser, value)):
                    yield from ((entry, place) for entry in self._by_cue.get(cue, ()))

    def look_up(self, query: str) -> list[Entry]:
        """The entries of `field: value`; or of a field, or of a value in any field."""
        name, _, value = query.partition(":")
        bare = normalise_name(name).replace("_", "")  # `eatType` is `eat_type`
        own = [entry for entry in self.entries if entry.field.replace("_", "") == bare]
        if own and not value.strip():
            return own
        cues = {cue for _, cue in cues_of("", items_of(self.tokeniser, value if own else query))}
        return [entry for entry in own or self.entries if entry.value in cues - {""}]

    def to_json(self) -> dict[str, Any]:
        entries = [entry._asdict() for entry in self.entries]
        return {"tokenised": self.tokeniser.tokenised, "entries": entries}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "RecordTable":
        return cls((Entry(**entry) for entry in data["entries"]), data["tokenised"])


def parts_of(word: str) -> list[str]:
    """Split a word as the table does: `Kid-friendly` gives `kid` and `friendly`."""
    word = fold(word)
    if 0 < word.find(".") == len(word) - 1:  # a full stop that was taken for an abbreviation's
        word = word[:-1]
    return [part for part in _HYPHEN.split(word) if part] if "-" in word else [word]


def words_of(tokeniser: Tokeniser, text: str) -> list[str]:
    return [part for word in tokeniser.split(text) for part in parts_of(word)]


def items_of(tokeniser: Tokeniser, value: str) -> list[list[str]]:
    """Split a value at its punctuation: `Dayton, Ohio` has two items."""
    runs = groupby(words_of(tokeniser, value), _BREAKS.__contains__)
    return [list(words) for is_break, words in runs if not is_break]


def cues_of(field: str, items: Sequence[Sequence[str]]) -> list[RecordCue]:
    """List a field's cues: the field itself, its short items, and their words except numbers."""
    wholes = [" ".join(item) for item in items if len(item) <= _LONGEST_ITEM]
    words = [word for item in items for word in item if word[0].isalpha()]
    return [(field, value) for value in dict.fromkeys(["", *wholes, *words])]
