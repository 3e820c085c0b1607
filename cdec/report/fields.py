"""A record's fields as people see them, and which of them each word of a text points at."""

from collections.abc import Sequence
from typing import NamedTuple

from cdec.records.record import SUBJECT, Record
from cdec.report.lines import Word
from cdec.text.words import fold, plain


class Field(NamedTuple):
    name: str
    words: list[str]  # one for each of `value.split()`


def shown_fields(record: Record) -> list[Field]:
    """The fields in order; a run of triples about one subject names it once."""
    fields = []
    subject = None
    for position, (name, value) in enumerate(record.fields):
        if record.triples and position % 2 == 0 and name == SUBJECT:
            if value == subject:
                continue
            subject = value
        fields.append(Field(name, [plain(word) for word in value.split()]))
    return fields


def source_fields(fields: Sequence[Field], words: Sequence[Word]) -> list[int | None]:
    """For each word, the position in `fields` of its source.

    A source gives only a name, and names repeat. Of the fields with that name, the word belongs to
    the one that also holds most of its neighbours.
    """
    named: dict[str, list[int]] = {}
    for position, field in enumerate(fields):
        named.setdefault(field.name, []).append(position)
    positions: list[int | None] = []
    for i, word in enumerate(words):
        source = word.token.get("source")
        candidates = named.get(source["field"], []) if source else []
        if len(candidates) > 1:
            fits = [_fit(fields[position], words, i) for position in candidates]
            candidates = [candidates[fits.index(max(fits))]]
        positions.append(candidates[0] if candidates else None)
    return positions


def _fit(field: Field, words: Sequence[Word], i: int) -> tuple[bool, int, bool]:
    run = 0
    for neighbours in (range(i - 1, -1, -1), range(i + 1, len(words))):
        for j in neighbours:
            if not _holds(field, words[j]):
                break
            run += 1
    return _holds(field, words[i]), run, _has_place(field, words[i])


def _has_place(field: Field, word: Word) -> bool:
    source = word.token.get("source")
    return bool(source and source["field"] == field.name and source["index"] < len(field.words))


def _holds(field: Field, word: Word) -> bool:
    if not _has_place(field, word):
        return False
    return fold(word.text) in fold(field.words[word.token["source"]["index"]])
