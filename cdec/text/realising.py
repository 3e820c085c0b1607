"""The way back: a model's output ids as words with their sources, and as spelled, spaced text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cdec.results import Source, Token
from cdec.text.codec import Codec, EncodedRecord
from cdec.text.dates import date_words
from cdec.text.learning import SENTENCE_ENDS
from cdec.text.subwords import CONTINUES
from cdec.text.words import fold, plain, with_spaces, word_indices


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

    spaces = codec.tokeniser.spaces([spelled[i] for i in kept])
    for n, i in enumerate(kept):
        place = places[i]
        if n and place is not None and _follows(record, places[kept[n - 1]], place):
            # A run of one value keeps the value's own spacing, if that is not a tokeniser's.
            if record[place].glued or not codec.tokeniser.tokenised:
                spaces[n] = not record[place].glued
        elif codec.spelling.capitalise and (n == 0 or spelled[kept[n - 1]] in SENTENCE_ENDS):
            spelled[i] = _capitalised(spelled[i])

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
    return with_spaces([spelled[i] for i in kept], spaces), tuple(tokens)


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
    return words, groups


def _record_words(codec: Codec, source: EncodedRecord) -> tuple[list[_RecordWord], list[int]]:
    """The words that the model read, and for each of its units the word that it is part of."""
    record: list[_RecordWord] = []
    word_at: list[int] = []
    for number, (name, value, size) in enumerate(source.values):
        end = len(word_at) + size
        words = codec.tokeniser.split(value)
        previous = -1
        for word, index in zip(words, word_indices(value, words), strict=True):
            where = Source(field=name, index=index)
            for n, part in enumerate((word, *date_words(word, codec.tokeniser.lang))):
                if len(word_at) < end:
                    word_at += [len(record)] * len(codec.units([part]))
                    glued = n == 0 and index == previous
                    whole = len(words) == 1
                    record.append(_RecordWord(plain(part), fold(part), number, where, glued, whole))
            previous = index
        del word_at[end:]
    return record, word_at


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
