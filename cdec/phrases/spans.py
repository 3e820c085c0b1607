"""Give an id to every distinct phrase of a text."""

from typing import NamedTuple

import numpy as np

from cdec.phrases.jit import Ints
from cdec.phrases.key_index import index_keys, pack
from cdec.phrases.sentences import Sentences


class PhraseList(NamedTuple):
    """Phrases stored as slices of one array: phrase n is `lengths[n]` words from `places[n]`."""

    words: Ints
    places: Ints
    lengths: Ints

    def select(self, ids: Ints) -> "PhraseList":
        return PhraseList(self.words, self.places[ids], self.lengths[ids])

    def to_strings(self, spellings: list[str]) -> list[str]:
        words = [spellings[word] for word in self.words.tolist()]
        runs = zip(self.places.tolist(), self.lengths.tolist(), strict=True)
        return [" ".join(words[place : place + length]) for place, length in runs]


class Spans(NamedTuple):
    ids: Ints  # (words, longest): by first word and length less one; -1 past the sentence's end
    phrases: PhraseList  # by id


def index_spans(sentences: Sentences, longest: int) -> Spans:
    words = sentences.words
    ends = np.repeat(sentences.starts[1:], np.diff(sentences.starts))
    ids = np.full((len(words), longest), -1, np.int32)
    places: list[Ints] = []
    starts = np.arange(len(words))
    for size in range(longest):
        starts = starts[starts + size < ends[starts]]
        before = ids[starts, size - 1] if size else np.zeros_like(starts)
        distinct, numbers = index_keys(pack(before, words[starts + size]))
        ids[starts, size] = numbers + sum(map(len, places))
        places.append(np.empty(len(distinct.keys), np.int64))
        places[-1][numbers] = starts
    lengths = np.repeat(np.arange(1, longest + 1), list(map(len, places)))
    return Spans(ids, PhraseList(words, np.concatenate(places), lengths))
