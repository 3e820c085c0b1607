"""A record's fields as people see them, and which of them each word of a text points at."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from cdec.records.record import SUBJECT, KeyPath, Record
from cdec.report.lines import MarkedWord
from cdec.text.words import plain

_SENTENCE_ENDS = frozenset(".!?。！？")


class ShownField(NamedTuple):
    name: str
    words: list[str]  # one for each of `value.split()`
    position: int
    item: KeyPath  # what it is about: the object that holds it, or its triple's subject


def shown_fields(record: Record) -> list[ShownField]:
    """The fields in order; a run of triples about one subject names it once."""
    fields = []
    subject = None
    for name, value, position, path in record.facts:
        if record.triples and position % 2 == 0 and name == SUBJECT:
            if value == subject:
                continue
            subject = value
        item = path[:-1] if subject is None else (subject,)
        fields.append(ShownField(name, [plain(word) for word in value.split()], position, item))
    return fields


def source_fields(fields: Sequence[ShownField], words: Sequence[MarkedWord]) -> list[int | None]:
    """Return the index in `fields` of each word's source.

    Two fields with one name and one value are twins, and a word alone cannot tell them apart.
    "5 goals for Hull" is given the goals of the item whose club is Hull.
    """
    sources = [_source_field(fields, word) for word in words]
    alike: dict[tuple[str, ...], dict[KeyPath, int]] = defaultdict(dict)
    for index, field in enumerate(fields):
        alike[field.name, *field.words].setdefault(field.item, index)
    twins = [alike[field.name, *field.words] for field in fields]
    if all(len(group) == 1 for group in twins):
        return sources
    for sentence in _sentences(words):
        sourced = {i: found for i in sentence if (found := sources[i]) is not None}
        named = {i: fields[index].item for i, index in sourced.items() if len(twins[index]) == 1}
        unclear: dict[int, list[int]] = defaultdict(list)  # the words, by their first twin
        for i in sourced.keys() - named.keys():
            unclear[min(twins[sourced[i]].values())].append(i)
        for first, places in unclear.items():
            clues = {i: twins[first][item] for i, item in named.items() if item in twins[first]}
            for i, index in _choose_twins(sorted(places), sourced, clues):
                sources[i] = index
    return sources


def _choose_twins(
    places: Sequence[int], given: Mapping[int, int], clues: Mapping[int, int]
) -> Iterator[tuple[int, int]]:
    """Yield (word, field) for the words at `places`. `clues` maps other words to their twins."""
    mentions = [
        [i for _, i in run] for _, run in groupby(enumerate(places), lambda at: at[1] - at[0])
    ]
    candidates = list(dict.fromkeys(clues.values()))
    if len(mentions) == len(candidates):  # "5 for York and 5 for Hull"
        for mention, index in zip(mentions, candidates, strict=True):
            yield from ((i, index) for i in mention)
    elif candidates:
        for i in places:
            if given[i] not in candidates:
                yield i, clues[min((abs(i - j), j) for j in clues)[1]]


def _sentences(words: Sequence[MarkedWord]) -> Iterator[range]:
    ends = [i + 1 for i, word in enumerate(words) if word.text in _SENTENCE_ENDS]
    return map(range, [0, *ends], [*ends, len(words)])


def _source_field(fields: Sequence[ShownField], word: MarkedWord) -> int | None:
    """Return the field at the position that a word names; for a repeated subject, the one shown."""
    source = word.token.get("source")
    if not source:
        return None
    index = bisect_right(fields, source["position"], key=attrgetter("position")) - 1
    if index >= 0 and fields[index].position == source["position"]:
        return index
    # Subjects stand at even positions; a predicate may be called "subject" too.
    return next((i for i in range(index, -1, -1) if fields[i].position % 2 == 0), None)
