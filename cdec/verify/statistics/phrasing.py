"""A text's noun phrases and the stretches of values in it, found without a parser."""

from collections.abc import Iterator
from typing import NamedTuple

from cdec.records import Record
from cdec.text.words import fold
from cdec.verify import grammar
from cdec.verify.grammar import AND
from cdec.verify.names import is_name_field
from cdec.verify.shallow_parse import ShallowParse

VALUE = "<value>"
_SAME = {"an": "a", "was": "is", "were": "are", "war": "ist", "eine": "ein"}
_DIVIDES = AND | grammar.PREPOSITIONS - {"of"} | {"or"}


class Slot(NamedTuple):
    lead: str  # the words that lead to a phrase: "is a", "plays for"
    start: int
    head: int  # the phrase's last word


class Stretch(NamedTuple):
    """Consecutive words of a text that are consecutive in a value too."""

    first: int
    last: int
    field: str
    cut_left: bool  # the value's item has more words before these
    cut_right: bool


def slots(text: ShallowParse) -> Iterator[Slot]:
    """Yield each run of content words after function words. A list's items share a lead."""
    lead, i = "", 0
    while i < len(text.words):
        if not text.is_content(i):
            i += 1
            continue
        end, first = text.run(i, i + 1)[1], i
        while first > 0 and not (text.is_content(first - 1) or text.words[first - 1].punctuation):
            first -= 1
        words = [_SAME.get(key, key) for key in text.keys[first:i]]
        if words and words[0] in grammar.PREPOSITIONS and text.is_verb(first - 1):
            words.insert(0, text.keys[first - 1])
        listed = AND.issuperset(words) and (words or text.keys[i - 1] == ",")
        lead = lead if listed else " ".join(words[-3:])
        # Any name can follow a bare "of" or "in"; and a phrase may run on into a verb.
        head = next((j - 1 for j in range(i + 1, end) if _is_participle(text, j)), end - 1)
        if " " in lead and not (listed and text.is_verb(head)):
            yield Slot(lead, i, head)
        i = end


def stretches(record: Record, text: ShallowParse) -> Iterator[Stretch]:
    """Yield the copied parts of values, except dates and names, which have checks of their own."""
    i = 0
    while i < len(text.words):
        word, last = text.words[i], i
        if word.source and word.verbatim and text.is_content(i):
            field, index = word.source.field, word.source.index
            while (later := _next_in_value(text, last)) is not None:
                last = later
            end = (text.words[last].source or word.source).index
            values = (value.split() for name, value in record.fields if name == field)
            chunks = next(
                (c for c in values if end < len(c) and text.keys[i] in fold(c[index])), []
            )
            if chunks and not is_name_field(field):
                cuts = (_joined(chunks, at) for at in (index, end + 1))
                yield Stretch(i, last, field, *cuts)
        i = last + 1


def shapes(text: ShallowParse) -> list[str]:
    """Return the words with values masked, between two "" that mark the text's ends."""
    inner = (
        VALUE if word.source and text.is_content(i) else _SAME.get(text.keys[i], text.keys[i])
        for i, word in enumerate(text.words)
        if not (
            text.keys[i] == "." and len(text.keys[i - 1]) < 3 and text.is_value(i + 1)
        )  # c. 1900
    )
    return ["", *inner, ""]


def _is_participle(text: ShallowParse, i: int) -> bool:
    verbal = text.is_verb(i) and not text.keys[i].endswith("s")
    return verbal and (text.keys[i].endswith("ly") or not text.is_content(i + 1))


def _next_in_value(text: ShallowParse, i: int) -> int | None:
    here = text.words[i].source
    for j in range(i + 1, min(i + 3, len(text.words))):  # past one comma or hyphen
        there = text.words[j].source
        if here and there and there.field == here.field and 0 <= there.index - here.index <= j - i:
            return j
        if not text.words[j].punctuation:
            break
    return None


def _joined(chunks: list[str], at: int) -> bool:
    """Do the value's words before and from `at` belong to one item?"""
    if not 0 < at < len(chunks):
        return False
    left, right = fold(chunks[at - 1]), fold(chunks[at])
    return left[-1].isalnum() and right[0].isalnum() and _DIVIDES.isdisjoint((left, right))
