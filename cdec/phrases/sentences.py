"""Sentences as arrays of word ids."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cdec.phrases.jit import Ints, offsets_of

# The aligners' empty word and the language model's unknown word never meet, so they share an id.
NULL = UNKNOWN = 0
START, END = 1, 2
RESERVED = 3


class Sentences(NamedTuple):
    words: Ints  # of all the sentences, end to end
    starts: Ints  # one more than there are sentences

    def reverse(self) -> "Sentences":
        """Reverse the order of the sentences, and of the words in each."""
        return Sentences(self.words[::-1].copy(), self.starts[-1] - self.starts[::-1])


class WordIndex:
    """Gives ids to words. Reserved ids have no spelling, so a text may hold even `<s>`."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}

    def __len__(self) -> int:
        return RESERVED + len(self._ids)

    def spellings(self) -> list[str]:
        return [""] * RESERVED + list(self._ids)

    def add(self, sentences: Sequence[Sequence[str]]) -> Sentences:
        """Encode the sentences, giving ids to their new words."""
        for word in dict.fromkeys(chain.from_iterable(sentences)):
            self._ids.setdefault(word, len(self))
        words = np.fromiter(map(self._ids.__getitem__, chain.from_iterable(sentences)), np.int32)
        return Sentences(words, offsets_of([len(sentence) for sentence in sentences]))
