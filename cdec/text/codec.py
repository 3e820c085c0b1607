"""Records and texts as the ids that a model reads."""

import hashlib
import json
import sys
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import asdict, dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import numpy.typing as npt

from cdec.errors import CdecError
from cdec.records import Fact, Record
from cdec.text.paragraphs import BREAKS
from cdec.text.subwords import Subwords
from cdec.text.vocabulary import EOS, UNK, Vocabulary
from cdec.text.words import Tokeniser, fold
from cdec.versions import read_json, reading_stored, write_json

Ids = npt.NDArray[np.int32]

# The columns of `EncodedRecord.ids`. START and END count from each end of the value, from 1.
WORD, COPY, FIELD, START, END = range(5)
COLUMNS = 5
MAX_POSITION = 30  # as in Liu et al. 2018
_JSON_FILE, _SUBWORDS_FILE = "vocabulary.json", "sentencepiece.model"


@dataclass(frozen=True)
class Spelling:
    """How the training texts use capitals and spaces."""

    usual: dict[str, str] = field(default_factory=dict)  # folded word -> spelling, if they differ
    common: list[str] = field(default_factory=list)  # words such as "the", which name nothing
    lowered_fields: list[str] = field(default_factory=list)  # "Red" in the cell, "red" in the text
    capitalise: bool = False  # sentences start with a capital
    spaces: dict[str, bool] = field(default_factory=dict)  # see `SpacingCounts.rules`


@dataclass(frozen=True)
class EncodedRecord:
    """A record's S units (words or subwords); the last is an end marker, so that S > 0."""

    record: Record
    ids: Ids  # (S, COLUMNS)
    units: list[str]  # (S - 1,)
    copy_ids: dict[str, int]  # the per-record vocabulary: unit -> output id
    facts: list[tuple[Fact, int]]  # in reading order, each with the number of its units kept
    cut: bool


@dataclass(frozen=True)
class Codec:
    """Output ids below `writable` are words of the vocabulary. Id `writable + s` is the
    record's unit s, for a unit that the model can only copy."""

    tokeniser: Tokeniser
    words: Vocabulary  # writable words first, then those that are only read
    writable: int
    fields: Vocabulary
    spelling: Spelling
    max_source: int
    max_target: int
    longest_text: int  # in units, among the training texts
    subwords: Subwords | None = None

    def units(self, words: Sequence[str]) -> list[str]:
        if self.subwords is None:
            return list(map(fold, words))
        return [piece for word in words for piece in self.subwords.split(fold(word))]

    def encode_record(self, record: Record, limit: int | None = None) -> EncodedRecord:
        """`limit` stands in for `max_source`."""
        limit = limit or self.max_source
        # Sorted by name, so that the order of a file's columns cannot change the output.
        facts = record.facts if record.triples else sorted(record.facts, key=attrgetter("name"))
        values = [self.units(self.tokeniser.value_words(fact.value)[1]) for fact in facts]
        sizes = list(map(len, values))
        cut = sum(sizes) > limit
        if cut:
            sizes = _shorten(sizes, limit)
            values = [value[:size] for value, size in zip(values, sizes, strict=True)]
        units = [unit for value in values for unit in value]

        known, writable = self.words.ids, self.writable
        word_ids = [known.get(unit, UNK) for unit in units]
        copy_ids: dict[str, int] = {}
        copies = [
            copy_ids.setdefault(unit, id_ if UNK < id_ < writable else s)
            for s, (unit, id_) in enumerate(zip(units, word_ids, strict=True), writable)
        ]
        ids = np.zeros((len(units) + 1, COLUMNS), np.int32)
        ids[:, WORD] = [*word_ids, EOS]
        ids[:, COPY] = [*copies, EOS]
        lengths = np.array([*sizes, 1])
        field_ids = [self.fields.ids.get(fact.name, UNK) for fact in facts]
        ids[:, FIELD] = np.array([*field_ids, EOS]).repeat(lengths)
        ends = lengths.cumsum().repeat(lengths) - np.arange(len(ids))
        ids[:, START] = np.minimum(lengths.repeat(lengths) - ends + 1, MAX_POSITION)
        ids[:, END] = np.minimum(ends, MAX_POSITION)
        kept = list(zip(facts, sizes, strict=True))
        return EncodedRecord(record, ids, units, copy_ids, kept, cut)

    def present(self, source: EncodedRecord) -> Collection[str]:
        """The record's folded words."""
        if self.subwords is None and not source.cut:
            return source.copy_ids
        values = (fact.value for fact, _ in source.facts)
        return {fold(word) for value in values for word in self.tokeniser.value_words(value)[1]}

    def text_words(self, text: str, present: Container[str]) -> list[str]:
        """Cut a `running_text` into words. A line break that the vocabulary lacks is left out."""
        words = self.tokeniser.split_like(text, present)
        return [word for word in words if word not in BREAKS or word in self.words.ids]

    def encode_text(self, units: Sequence[str], source: EncodedRecord) -> Ids:
        """Output ids of the first `max_target` units, then the end of the sentence."""
        known, copy_ids = self.words.ids, source.copy_ids
        ids = [
            copy_ids.get(unit) or (id_ if (id_ := known.get(unit, UNK)) < self.writable else UNK)
            for unit in units[: self.max_target]
        ]
        return np.array([*ids, EOS], np.int32)

    def spell(self, words: Iterable[str], source: EncodedRecord) -> list[tuple[int, ...]]:
        """The output ids of each folded word; none for one that cannot be written."""
        known, copy_ids, v = self.words.ids, source.copy_ids, self.writable
        if self.subwords is None:
            ids = (
                copy_ids.get(word) or (i if (i := known.get(word, v)) < v else 0) for word in words
            )
            return [(id_,) if id_ else () for id_ in ids]
        spelled = (self.encode_text(self.units([word]), source)[:-1].tolist() for word in words)
        return [() if UNK in ids else tuple(ids) for ids in spelled]

    def forced(self, words: Sequence[str], source: EncodedRecord) -> tuple[list[str], Ids]:
        """A text as `decode` would give it, and its output ids."""
        units = self.units(words)
        return units, self.encode_text(units, source)

    def decode(self, ids: Sequence[int], source: EncodedRecord) -> list[str]:
        """A unit for each output id."""
        v = self.writable
        return [self.words[id_] if id_ < v else source.units[id_ - v] for id_ in ids]

    @property
    def most_ids(self) -> int:
        """The longest output that the model can take in."""
        return sys.maxsize >> 1

    @property
    def longest_output(self) -> int:
        """The search's default limit, in output ids."""
        return self.longest_text

    def to_json(self) -> dict[str, Any]:
        """Everything but the sentencepiece model, which is binary."""
        return {
            "tokeniser": asdict(self.tokeniser),
            "subwords": self.subwords and _digest(self.subwords.model),
            "max_source": self.max_source,
            "max_target": self.max_target,
            "longest_text": self.longest_text,
            "writable": self.writable,
            "words": self.words.symbols,
            "fields": self.fields.symbols,
            "spelling": asdict(self.spelling),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], subwords: bytes | None) -> "Codec":
        # A `Vocabulary` and `Subwords` are each made from the one value that is stored for them.
        parts = data | {"subwords": subwords or None}
        return msgspec.convert(parts, cls, dec_hook=lambda kind, stored: kind(stored))

    def save(self, folder: Path) -> None:
        write_json(folder / _JSON_FILE, self.to_json())
        if self.subwords is not None:
            (folder / _SUBWORDS_FILE).write_bytes(self.subwords.model)

    @classmethod
    def load(cls, folder: Path) -> "Codec":
        with reading_stored(folder / _JSON_FILE, "copy the whole folder again"):
            data = read_json(folder / _JSON_FILE)
            subwords = (folder / _SUBWORDS_FILE).read_bytes() if data["subwords"] else None
            if subwords is not None and _digest(subwords) != data["subwords"]:
                raise CdecError(
                    f"{folder / _SUBWORDS_FILE}: is damaged; copy the whole folder again"
                )
            return cls.from_json(data, subwords)

    def fingerprint(self) -> str:
        """Equal for two codecs whose ids mean the same."""
        meaning = [self.words.symbols, self.writable, self.fields.symbols]
        return _digest(json.dumps(meaning).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _shorten(sizes: list[int], limit: int) -> list[int]:
    """Cut the longest values to one length, so that short facts survive a long description."""
    kept = [0] * len(sizes)
    for done, i in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        kept[i] = min(sizes[i], -(-limit // (len(sizes) - done)))
        limit -= kept[i]
    return kept
