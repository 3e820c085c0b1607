"""A record's fields as people see them, and which of them each word of a text points at."""

from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from cdec.records.record import SUBJECT, Record
from cdec.report.lines import MarkedWord
from cdec.text.words import plain


class ShownField(NamedTuple):
    name: str
    words: list[str]  # one for each of `value.split()`
    position: int


def shown_fields(record: Record) -> list[ShownField]:
    """The fields in order; a run of triples about one subject names it once."""
    fields = []
    subject = None
    for name, value, position, _ in record.facts:
        if record.triples and position % 2 == 0 and name == SUBJECT:
            if value == subject:
                continue
            subject = value
        fields.append(ShownField(name, [plain(word) for word in value.split()], position))
    return fields


def source_field(fields: Sequence[ShownField], word: MarkedWord) -> int | None:
    """Return the index in `fields` of a word's source; for a repeated subject, the one shown."""
    source = word.token.get("source")
    if not source:
        return None
    after = bisect_right(fields, source["position"], key=attrgetter("position"))
    return next((i for i in reversed(range(after)) if fields[i].name == source["field"]), None)
