"""The constraints, in the real search, over a hand-made table."""

import math

import pytest
import torch

from cdec.models.step import WordScores
from cdec.options import Options
from cdec.search.beam import beam_search
from cdec.search.constraints import ConstraintProcessor, Constraints, Trie
from cdec.text.vocabulary import BOS, EOS

A, B, C, D = range(4, 8)


class Table:
    """The next id depends on the last alone; an id's confidence is its probability."""

    def __init__(self, rows, records=1):
        self.table = torch.zeros(8, 8)
        self.table[:, EOS] = 1
        for last, following in rows.items():
            self.table[last] = torch.tensor([following.get(i, 0.0) for i in range(8)])
        self.last = torch.full((records, 1), BOS)

    def weights(self):
        return self.table[self.last]

    def advance(self, parents, ids):
        sure, self.last = self.table[self.last.gather(1, parents), ids], ids
        return WordScores(*[sure] * 5)

    def keep(self, records):
        self.last = self.last[records]


def search(rows, free, *constraints, threshold=0.0):
    processor = ConstraintProcessor(Trie(free), constraints, threshold, torch.device("cpu"))
    limits = torch.tensor([[1, 5]] * len(constraints))
    return beam_search(
        Table(rows, len(constraints)), limits, Options(beam=3, lenpen=0), None, processor, 6
    )


def ids(hypotheses):
    return [[emitted.id for emitted in found.output] for found in hypotheses]


def test_each_record_gets_only_its_own_words_and_the_free_ones():
    rows = {BOS: {A: 0.6, B: 0.3, C: 0.1}}
    first, second = search(rows, [(C,)], Constraints(Trie([(B,)]), []), Constraints(Trie([]), []))
    assert (ids(first), ids(second)) == ([[B], [C]], [[C]])
    # What a banned word had is not shared out.
    assert first[0].score == pytest.approx(math.log(0.3))


def test_a_word_of_several_ids_is_written_whole():
    rows = {BOS: {A: 1.0}, A: {EOS: 0.6, C: 0.2, D: 0.15, B: 0.05}}
    (found,) = search(rows, [(C,)], Constraints(Trie([(A, B)]), []))
    assert ids(found) == [[A, B]]


def test_a_reward_is_won_once_and_leaves_the_probability_alone():
    rows = {BOS: {A: 0.8, B: 0.2}, B: {B: 0.4, EOS: 0.6}}
    (found,) = search(rows, [(A,), (B,)], Constraints(Trie([]), [(2.0, [B])]))
    assert ids(found)[:3] == [[B], [A], [B, B]]
    assert found[0].score == pytest.approx(math.log(0.2 * 0.6), abs=1e-5)
    assert found[1].score == pytest.approx(math.log(0.8) - 2, abs=1e-5)
    assert found[0].output[0].probability == pytest.approx(0.2)


def test_the_threshold_prunes_in_the_search():
    rows = {BOS: {A: 0.1, B: 0.9}, B: {C: 0.3, D: 0.7}, C: {EOS: 0.1}, D: {EOS: 0.01, A: 0.99}}
    words, own = [(A,), (B,), (C,)], Constraints(Trie([]), [])
    assert [A] in ids(search(rows, words, own)[0])
    assert ids(search(rows, words, own, threshold=0.2)[0]) == [[B, C]]
