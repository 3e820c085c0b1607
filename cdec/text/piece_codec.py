"""Records and texts for a model that reads, and perhaps writes, a pretrained tokeniser's pieces."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import count

import numpy as np

from cdec.records import Record
from cdec.text.codec import COLUMNS, Codec, EncodedRecord, Ids
from cdec.text.paragraphs import BREAKS
from cdec.text.pieces import Pieces
from cdec.text.subwords import CONTINUES
from cdec.text.vocabulary import EOS, PAD, RESERVED
from cdec.text.words import fold

# Two more columns, with a row for each piece: its id, and the unit that it is part of. Both have
# RESERVED added, and the owner is 0 for the pieces of a field's name.
PIECE, OWNER = COLUMNS, COLUMNS + 1


@dataclass(frozen=True)
class ReadsPieces(Codec):
    """The record is also given as `name: value; name: value`, in pieces.

    With an `instruction`, it is `Facts: - name: value - name: value`, and then the instruction.
    """

    pieces: Pieces = field(kw_only=True)
    instruction: str = field(default="", kw_only=True)

    @classmethod
    def over(cls, codec: Codec, pieces: Pieces, instruction: str = "") -> "ReadsPieces":
        parts = {f.name: getattr(codec, f.name) for f in fields(Codec)}
        return cls(**parts, pieces=pieces, instruction=instruction)

    def encode_record(self, record: Record, limit: int | None = None) -> EncodedRecord:
        ending = self._unowned(self.instruction.split())
        room = self.pieces.limit - len(self.pieces.tail) - len(ending)
        while True:
            source = super().encode_record(record, limit)
            rows = self._linearised(source)
            if len(rows) <= room or len(source.units) <= 1:
                break
            limit = max(1, len(source.units) * room // len(rows))
        rows = rows[:room] + ending + [(piece, len(source.units)) for piece in self.pieces.tail]
        ids = np.full((max(len(rows), len(source.ids)), COLUMNS + 2), PAD, np.int32)
        ids[: len(source.ids), :COLUMNS] = source.ids
        ids[: len(rows), COLUMNS:] = np.array(rows).reshape(-1, 2) + RESERVED
        return replace(source, ids=ids)

    def spellings(self, source: EncodedRecord) -> Mapping[str, str]:
        """For each unit of the record, the word that the model is shown."""
        return {unit: self.pieces.stand_in(unit.removeprefix(CONTINUES)) for unit in source.units}

    def _unowned(self, words: Iterable[str]) -> list[tuple[int, int]]:
        """The rows of words that are no part of a value."""
        pieces = self.pieces
        return [(piece, -RESERVED) for word in words for piece in pieces.ids(pieces.stand_in(word))]

    def _linearised(self, source: EncodedRecord) -> list[tuple[int, int]]:
        pieces, shown, start = self.pieces, self.spellings(source), 0
        rows = [(piece, -RESERVED) for piece in pieces.head]
        rows += self._unowned(["Facts:"] if self.instruction else [])
        for fact, size in source.facts:
            if size or not fact.value:  # a name with no value is a hint, such as the tense
                if self.instruction:
                    rows += self._unowned(["-"])
                elif len(rows) > len(pieces.head):
                    rows += [(piece, -RESERVED) for piece in pieces.mark(";")]
                rows += self._unowned(re.findall(r"[^\W_]+", fact.name))
                rows += [(piece, -RESERVED) for piece in (pieces.mark(":") if size else ())]
            for s in range(start, start + size):
                rows += [(piece, s) for piece in pieces.ids(shown[source.units[s]])]
            start += size
        return rows


@dataclass(frozen=True)
class WritesPieces(ReadsPieces):
    """Output id `RESERVED + p` is piece p. The units of a record are its whole words.

    A word with characters that the tokeniser lacks goes through the model as a stand-in. No two
    words of a record or of the vocabulary share one, so the way back is exact.
    """

    def units(self, words: Sequence[str]) -> list[str]:
        return list(map(fold, words))

    def spellings(self, source: EncodedRecord) -> Mapping[str, str]:
        return self._stand_ins(source.units, *self._vocabulary)

    def spell(self, words: Iterable[str], source: EncodedRecord) -> list[tuple[int, ...]]:
        own, known, pieces = self.spellings(source), self._vocabulary[0], self.pieces
        spelled = (own.get(word) or known.get(word) or pieces.stand_in(word) for word in words)
        return [tuple(piece + RESERVED for piece in pieces.ids(word)) for word in spelled]

    def encode_text(self, units: Sequence[str], source: EncodedRecord) -> Ids:
        ids = [id_ for word in self.spell(units[: self.max_target], source) for id_ in word]
        return np.array([*ids[: self.most_ids], EOS], np.int32)

    def forced(self, words: Sequence[str], source: EncodedRecord) -> tuple[list[str], Ids]:
        folded = self.units(words)
        sizes = map(len, self.spell(folded, source))
        units = [u for w, n in zip(folded, sizes, strict=True) for u in [w] + [CONTINUES] * (n - 1)]
        return units, self.encode_text(folded, source)

    def decode(self, ids: Sequence[int], source: EncodedRecord) -> list[str]:
        """A word's first piece stands for all of it, and the others for nothing."""
        real = {shown: word for word, shown in self.spellings(source).items()}
        pieces = [id_ - RESERVED for id_ in ids]
        starts = [i for i, piece in enumerate(pieces) if i == 0 or self.pieces.starts_word(piece)]
        units = [CONTINUES] * len(ids)
        for start, end in zip(starts, [*starts[1:], len(ids)], strict=False):
            word = self.pieces.word(pieces[start:end])
            units[start] = real.get(word) or self._vocabulary[1].get(word, word) or CONTINUES
        return units

    @property
    def most_ids(self) -> int:
        return self.pieces.limit - len(self.pieces.head) - 2

    @property
    def longest_output(self) -> int:
        return round(self.pieces.most_a_word * self.longest_text) + 8

    @cached_property
    def _vocabulary(self) -> tuple[dict[str, str], dict[str, str]]:
        """Each word that the corpus writes with its stand-in, and the reverse."""
        words = [] if self.subwords else self.words.symbols[: self.writable - RESERVED]
        breaks = [word for word in BREAKS if word in self.words.ids]
        shown = self._stand_ins([*words, *breaks], {}, {})
        return shown, {stand_in: word for word, stand_in in shown.items()}

    def _stand_ins(
        self, words: Sequence[str], known: Mapping[str, str], reserved: Mapping[str, str]
    ) -> dict[str, str]:
        shown: dict[str, str] = {}
        taken: set[str] = set()
        # Words that need no stand-in go first, and so keep their spelling.
        for word in sorted(dict.fromkeys(words), key=lambda w: self.pieces.stand_in(w) != w):
            near = self.pieces.stand_in(word)
            free = (f"{near}{n if n > 1 else ''}" for n in count(1))
            shown[word] = known.get(word) or next(
                name for name in free if name not in taken and name not in reserved
            )
            taken.add(shown[word])
        return shown
