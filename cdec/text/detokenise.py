"""The way back: a model's output ids as words with their sources, and as spelled, spaced text."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from cdec.results import Source, Token
from cdec.text.codec import Codec, EncodedRecord
from cdec.text.document import Document
from cdec.text.markup import shown_value, visible
from cdec.text.paragraphs import BREAKS
from cdec.text.spacing import learned_space
from cdec.text.subwords import CONTINUES
from cdec.text.words import fold, plain, starts_sentence

_ORDINALS = ("st", "nd", "rd", "th")
_WIDE_SPACE = "\u3000"


class Emitted(NamedTuple):
    """One output id, and what the model knew when it chose it."""

    id: int
    probability: float
    confidence: float
    attention: float
    base_probability: float  # NaN in a model with no base LM
    copy_share: float  # the part of the probability that came from copying
    position: int  # the most attended unit of the record that equals it, if one does

    @classmethod
    def of(cls, id_: int, details: Sequence[float]) -> "Emitted":
        """From a row of floats in the order of the fields; rounding can pass 1."""
        probability, confidence, attention, base, share, position = details
        return cls(
            id_, min(probability, 1.0), min(confidence, 1.0), attention, base, share, int(position)
        )


@dataclass(frozen=True, slots=True)
class _RecordWord:
    text: str
    folded: str
    value: int  # which of the record's values
    source: Source
    glued: bool  # no space before it in the value
    wide: bool  # an ideographic space before it there
    whole: bool  # it is all of the value


def realise(
    codec: Codec,
    source: EncodedRecord,
    units: Sequence[str],
    output: Sequence[Emitted],
    threshold: float = 0.0,
) -> tuple[str, tuple[Token, ...]]:
    """The text, without the words whose confidence is under `threshold`, and all the words."""
    words, groups = _whole_words(units, output)
    record, word_at = _record_words(codec, source)
    places = _places(codec, words, groups, record, word_at)
    spelled = [_spell(codec, i, words, places, record) for i in range(len(words))]
    confidences = [math.prod(piece.confidence for piece in group) for group in groups]
    kept = [i for i, confidence in enumerate(confidences) if confidence >= threshold]

    shown, origins = [spelled[i] for i in kept], [places[i] for i in kept]
    for n, i in enumerate(kept if codec.spelling.capitalise else ()):
        if starts_sentence(shown, n) and not (n and _follows(record, *origins[n - 1 : n + 1])):
            shown[n] = spelled[i] = _capitalised(shown[n])

    tokens = []
    for word, group, place, confidence in zip(spelled, groups, places, confidences, strict=True):
        base = math.prod(piece.base_probability for piece in group)
        token = Token(
            token=word,
            confidence=confidence,
            source=None if place is None else record[place].source,
            deleted=confidence < threshold,
            probability=math.prod(piece.probability for piece in group),
            attention=sum(piece.attention for piece in group) / len(group),
            base_probability=None if math.isnan(base) else base,
        )
        tokens.append(token)
    text = _laid_out(codec, shown, origins, record)
    return text, tuple(token for token in tokens if token.token not in BREAKS)


def _laid_out(
    codec: Codec, words: list[str], places: list[int | None], record: list[_RecordWord]
) -> str:
    """Join the words. A run of line breaks between two words is written as the longest of them."""
    parts: list[str] = []
    gap = ""
    for i, space in enumerate(_spaces(codec, words, places, record)):
        if words[i] in BREAKS:
            gap = max(gap, BREAKS[words[i]])
            continue
        place = places[i]
        if space and place and record[place].wide and _follows(record, places[i - 1], place):
            gap = _WIDE_SPACE
        parts += (gap or " " * space) if parts else "", words[i]
        gap = ""
    return "".join(parts)


def _spaces(
    codec: Codec, words: list[str], places: list[int | None], record: list[_RecordWord]
) -> list[bool]:
    """As inside a copied value; failing that, as in the training texts; failing that, by Moses."""
    raw = not codec.tokeniser.tokenised  # else the value's spaces are a tokeniser's
    runs = [False, *(_follows(record, *pair) for pair in pairwise(places)), False]
    shapes = list(words)
    for i, place in enumerate(places):
        # A value's own symbols, as in `20"` or `12 €`, are not the sentence's punctuation.
        if raw and place is not None and not words[i].isalnum() and (runs[i] or runs[i + 1]):
            opens = runs[i] or not _follows(record, place - 1, place)
            closes = runs[i + 1] or not _follows(record, place, place + 1)
            shapes[i] = "x" if opens and closes else words[i]
    spaces = codec.tokeniser.spaces(shapes)
    for i, place in enumerate(places[1:], 1):
        if runs[i] and place is not None and (raw or record[place].glued):
            spaces[i] = not record[place].glued
        elif (space := learned_space(codec.spelling.spaces, shapes[i - 1], shapes[i])) is not None:
            spaces[i] = space
    return spaces


def _whole_words(
    units: Sequence[str], output: Sequence[Emitted]
) -> tuple[list[str], list[list[Emitted]]]:
    words: list[str] = []
    groups: list[list[Emitted]] = []
    for unit, emitted in zip(units, output, strict=True):
        if not (words and unit.startswith(CONTINUES)):
            words.append("")
            groups.append([])
        words[-1] += unit.removeprefix(CONTINUES)
        groups[-1].append(emitted)
    # Some tokenisers have a piece that is only a space.
    return (words, groups) if all(words) else (words[1:], groups[1:])


def _record_words(codec: Codec, source: EncodedRecord) -> tuple[list[_RecordWord], list[int]]:
    """The words that the model read, and for each of its units the word that it is part of."""
    record: list[_RecordWord] = []
    word_at: list[int] = []
    for number, ((name, value, position, path), size) in enumerate(source.facts):
        end = len(word_at) + size
        words, read, origins = codec.tokeniser.value_words(value)
        document = Document.from_words(shown_value(value), words)
        indices, gaps = _chunk_indices(document, value), document.spaces()
        origins = origins or list(range(len(read)))
        for n, (word, origin) in enumerate(zip(read, origins, strict=True)):
            if len(word_at) < end:
                word_at += [len(record)] * len(codec.units([word]))
                where = Source(field=name, index=indices[origin], position=position, path=path)
                glued = n > 0 and origins[n - 1] != origin and not gaps[origin]
                wide, whole = gaps[origin] == _WIDE_SPACE, len(words) == 1
                record.append(
                    _RecordWord(plain(word), fold(word), number, where, glued, wide, whole)
                )
        del word_at[end:]
    return record, word_at


def _chunk_indices(shown: Document, value: str) -> list[int]:
    """For each word that is shown of a value, the item of `value.split()` that holds it."""
    if shown.text == value:
        return shown.chunk_indices()
    seen, end = visible(value), 0
    chunk_ends = [chunk.end() for chunk in re.finditer(r"\S+", value)]
    indices = []
    for word in shown.words:
        if (start := seen.text.find(word, end)) >= 0:  # an emoji is not there, and takes no room
            end = start + len(word)
        indices.append(bisect_right(chunk_ends, seen.starts[end - 1]) if end else 0)
    return indices


def _follows(record: list[_RecordWord], left: int | None, right: int | None) -> bool:
    if left is None or right != left + 1 or right >= len(record):
        return False
    return left >= 0 and record[left].value == record[right].value


def _places(
    codec: Codec,
    words: list[str],
    groups: list[list[Emitted]],
    record: list[_RecordWord],
    word_at: list[int],
) -> list[int | None]:
    """For each output word, the record's word that it came from."""
    first = {word.folded: i for i, word in reversed(list(enumerate(record)))}
    places: list[int | None] = []
    for word, (lead, *_) in zip(words, groups, strict=True):
        place = word_at[lead.position] if lead.position < len(word_at) else None
        if place is None or record[place].folded != word:
            place = first.get(word)
        before = places[-1] if places else None
        if before is not None and _continues(record, before, before + 1, word):
            place = before + 1
        elif word in codec.spelling.common and lead.copy_share < 0.5:
            place = None  # "the" is not evidence just because some value holds it
        places.append(place)
    # Attention may have found the start of a run in one field and the rest in its twin.
    for i in range(len(words) - 2, -1, -1):
        after = places[i + 1]
        in_a_run = i > 0 and _follows(record, places[i - 1], places[i])
        if after is not None and not in_a_run and _continues(record, after, after - 1, words[i]):
            places[i] = after - 1
    return places


def _continues(record: list[_RecordWord], anchor: int, place: int, word: str) -> bool:
    """Is `word` at `place`, which is next to `anchor` in the same value?"""
    return _follows(record, *sorted((anchor, place))) and record[place].folded == word


def _spell(
    codec: Codec, i: int, words: list[str], places: list[int | None], record: list[_RecordWord]
) -> str:
    place, spelling = places[i], codec.spelling
    if i and words[i] in _ORDINALS and words[i - 1].isdecimal() and place is None:
        return words[i]  # 1st, though "St" is commoner
    if place is None:
        return spelling.usual.get(words[i], words[i])
    word = record[place]
    in_a_run = (i > 0 and _follows(record, places[i - 1], place)) or (
        i + 1 < len(words) and _follows(record, place, places[i + 1])
    )
    if words[i] in spelling.common and not (in_a_run or word.whole):
        return words[i]
    ordinary = len(word.text) > 1 and word.text.isalpha() and word.text.istitle()
    if ordinary and word.source.field in spelling.lowered_fields and spelling.capitalise:
        return spelling.usual.get(words[i], words[i])
    return word.text


def _capitalised(word: str) -> str:
    """Leaves `iPhone` and `3rd` alone."""
    return word[0].upper() + word[1:] if word.islower() else word
