"""Matching the runs of words that a text copies from values."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.text.words import HAS_UNSPACED
from cdec.verify.matching.text import Kind, MatchedText
from cdec.verify.values.terms import TokenType

MOST_PLACES = 200  # tried for one word, so that time stays linear in a huge record
_LONGEST_NAME = 6  # terms


class Run(NamedTuple):
    """Terms of the text, punctuation aside, that follow one another in a value too."""

    terms: list[int]
    places: list[tuple[int, int]]  # each (entry, position) where it starts, the likeliest first
    whole: bool


def match_runs(text: MatchedText) -> list[Run]:
    runs = list(_runs(text))
    for run in runs:
        kept = run.terms if run.whole else [i for i in run.terms if text.terms[i].content]
        number, position = run.places[0]
        match = text.found(Kind.WHOLE if run.whole else Kind.PART, "in the record", run.places)
        for offset, i in enumerate(run.terms):
            if kept[0] <= i <= kept[-1]:
                source = text.index.entries[number].source(position + offset)
                text.matches[i] = match._replace(source=source, verbatim=True)
                if text.keys[i].isdecimal() and _changes_zeros(text, i, run, offset):
                    text.matches[i] = text.differing(number, position + offset)
    return runs


def check_edges(text: MatchedText, run: Run) -> None:
    """Where a value is cut short, mark a new word that stands in for the missing one."""
    number, start = run.places[0]
    value, end = text.index.entries[number].value, start + len(run.terms)
    if len(value.terms) > _LONGEST_NAME:
        return
    for i, edge, missing in ((run.terms[0] - 1, start, start - 1), (run.terms[-1] + 1, end, end)):
        if edge in value.breaks or not 0 <= i < len(text.terms):
            continue
        expected = value.terms[missing]
        said_nearby = expected.key in text.keys[max(i - 3, 0) : i + 4]  # an added middle name
        # Chinese has no capitals to tell names by.
        unspaced = text.kind(i) is Kind.UNKNOWN and HAS_UNSPACED.match(text.keys[i])
        opens = i < run.terms[0] and text.kind(i) is Kind.UNKNOWN and number in text.index.names
        named = (
            text.kind(i) is Kind.NEW_NAME
            or (opens and text.words[text.word_of[i]].istitle())  # first in its sentence
            or (unspaced and HAS_UNSPACED.match(expected.key))
        )
        if named and expected.type is TokenType.WORD and not said_nearby:
            text.matches[i] = text.differing(number, missing, Kind.NEW_NAME)
        elif len(run.terms) > 1 and expected.type is TokenType.NUMBER:
            # The first 5 of "5 out of 5", for `3 out of 5`.
            other = text.terms[i].type is TokenType.NUMBER and text.keys[i] != expected.key
            if other and text.kind(i) not in (Kind.EQUAL, Kind.NEAR):
                text.matches[i] = text.differing(number, missing, Kind.NEW_NUMBER)


def _runs(text: MatchedText) -> Iterator[Run]:
    """Yield the longest run at each point, left to right."""
    terms, index = text.terms, text.index
    live = [i for i, term in enumerate(terms) if term.type is not TokenType.PUNCTUATION]
    keys = [terms[i].key if text.matches[i] is None else "" for i in live] + [""]
    at = 0
    while at < len(live):
        size, whole, places = _longest(text, keys, at)
        run = live[at : at + size]
        content = [i for i in run if terms[i].content]
        if not content:
            usable = whole and (size > 1 or keys[at] == "1")
        else:  # "the" may begin one value while the words after it make up another
            first = terms[content[0]]
            rivals = len(index.places[first.key]) > len(places) and first.type is TokenType.WORD
            usable = whole or content[0] == run[0] or not rivals
        if usable:
            places.sort(key=lambda place: len(index.entries[place[0]].value.terms))
            yield Run(run, places, whole)
        at += 1 if not usable else size if whole else run.index(content[-1]) + 1


def _longest(
    text: MatchedText, keys: list[str], at: int
) -> tuple[int, bool, list[tuple[int, int]]]:
    best = 0, False
    found: list[tuple[int, int]] = []
    for number, position in text.index.places.get(keys[at], ())[:MOST_PLACES]:
        value = text.index.entries[number].value
        end = position + 1
        while end < len(value.terms) and keys[at + end - position] == value.terms[end].key:
            end += 1
        if end == position + 1 and position in value.dated and keys[at].isdecimal():
            continue  # the day of a date is not a number of its own
        rank = end - position, position in value.breaks and end in value.breaks
        if value.is_address and not rank[1]:
            continue
        if rank > best:
            best, found = rank, []
        if rank == best:
            found.append((number, position))
    return *best, found


def _changes_zeros(text: MatchedText, i: int, run: Run, offset: int) -> bool:
    """Does the text drop or add leading zeros in a code, as AB-123 for AB-00123?"""
    said = text.terms[i].spelling
    for number, position in run.places:
        known = text.index.entries[number].value.terms[position + offset].spelling
        if said == known or not (said + known).isdecimal() or max(len(said), len(known)) < 5:
            return False
    return True
