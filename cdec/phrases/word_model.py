"""The trained word-alignment model, as a phrase folder stores it, and aligning new pairs."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cdec.phrases.aligner import FLOOR, Aligner, build_grid
from cdec.phrases.alignment import Alignment, pharaoh_lines, symmetrised
from cdec.phrases.jit import Floats
from cdec.phrases.key_index import KeyIndex, find_all, index_keys, unpack
from cdec.phrases.sentences import RESERVED, Sentences, WordIndex

_BATCH = 10_000  # sentence pairs


class Direction(NamedTuple):
    """The HMM by which the words of one language generate the other's."""

    pairs: KeyIndex  # (given word, generated word), for those that met in training
    table: Floats  # t(generated | given), by the pair's id
    jumps: Floats
    null: float

    def aligner(self, given: Sentences, generated: Sentences) -> Aligner:
        """Lay the model over new sentences. A pair of words that never met keeps its smoothing."""
        grid, pairs = build_grid(given, generated)
        known_given, known_generated = unpack(self.pairs.keys)
        size = max(known_given.max(), given.words.max()) + 1
        left = 1 - np.bincount(known_given, self.table, size)
        unmet = known_generated.max() - np.bincount(known_given, minlength=size)
        smoothing = np.maximum(left / unmet, FLOOR)
        ids = find_all(self.pairs, pairs.keys)
        table = np.where(ids >= 0, self.table[ids], smoothing[unpack(pairs.keys)[0]])
        return Aligner(grid, pairs, table, table, self.jumps, self.null)


class WordModel(NamedTuple):
    source_words: WordIndex
    target_words: WordIndex
    forward: Direction
    backward: Direction

    def align(self, sources: Sequence[list[str]], targets: Sequence[list[str]]) -> Iterator[str]:
        """Yield each pair's links as `0-1 2-0`. No sentence may be empty."""
        for start in range(0, len(sources), _BATCH):
            source = self.source_words.add(sources[start : start + _BATCH])
            target = self.target_words.add(targets[start : start + _BATCH])
            forward = self.forward.aligner(source, target)
            backward = self.backward.aligner(target, source)
            yield from pharaoh_lines(symmetrised(source, target, forward, backward))


def write_word_model(
    path: Path, alignment: Alignment, source_words: list[str], target_words: list[str]
) -> None:
    """Write a NumPy archive. The lists give the spelling of each id."""
    words = json.dumps([source_words[RESERVED:], target_words[RESERVED:]]).encode()
    arrays = {"words": np.frombuffer(words, np.uint8)}
    for name, aligner in (("forward", alignment.forward), ("backward", alignment.backward)):
        parts = aligner.pairs.keys, aligner.hmm, aligner.jumps, aligner.null
        for part, values in zip(Direction._fields, parts, strict=True):
            arrays[f"{name}_{part}"] = np.asarray(values)
    np.savez(path, **arrays)  # type: ignore[arg-type]


def read_word_model(path: Path) -> WordModel:
    with path.open("rb") as file, np.load(file) as arrays:

        def direction(name: str) -> Direction:
            keys, table, jumps, null = (arrays[f"{name}_{part}"] for part in Direction._fields)
            return Direction(index_keys(keys)[0], table, jumps, float(null))

        indices = WordIndex(), WordIndex()
        for index, words in zip(indices, json.loads(arrays["words"].tobytes()), strict=True):
            index.add([words])
        return WordModel(*indices, direction("forward"), direction("backward"))
