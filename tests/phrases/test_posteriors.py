"""Both models against the enumeration of every alignment."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdec.phrases import hmm, model1

LONGEST = 3
cases = given(st.integers(1, 4), st.integers(1, 4), st.integers(0, 10_000))


def draw(given_words, words, seed):
    rng = np.random.default_rng(seed)
    moves = hmm.transitions(rng.random(hmm.JUMPS) + 0.01, rng.uniform(0.05, 0.6), given_words)
    return rng.random((words, given_words + 1)) ** 3 + 1e-6, moves


def alignments(emit, moves=None):
    """Each with its posterior; 0 is the empty word. With no `moves`, the model is Model 1."""
    found = {}
    for alignment in product(range(emit.shape[1]), repeat=len(emit)):
        weight, state = 1.0, 0
        for j, i in enumerate(alignment):
            weight *= emit[j, i] * (1 if moves is None else moves[state, i])
            state = i or state
        found[alignment] = weight
    total = sum(found.values())
    return {alignment: weight / total for alignment, weight in found.items()}


def span_posteriors(emit, moves=None):
    words, given_words = len(emit), emit.shape[1] - 1
    result = np.zeros((given_words, LONGEST, words, LONGEST))
    spans = [(i, a) for i in range(given_words) for a in range(min(LONGEST, given_words - i))]
    for (alignment, posterior), (i, a) in product(alignments(emit, moves).items(), spans):
        inside = [j for j, source in enumerate(alignment) if i < source <= i + a + 1]
        if 0 < len(inside) <= LONGEST and inside[-1] - inside[0] == len(inside) - 1:
            result[i, a, inside[0], len(inside) - 1] += posterior
    return result


@cases
def test_model_1_span_posteriors(given_words, words, seed):
    emit, _ = draw(given_words, words, seed)
    assert model1.span_posteriors(emit, LONGEST) == pytest.approx(span_posteriors(emit), abs=1e-12)


@cases
def test_hmm_span_posteriors(given_words, words, seed):
    emit, moves = draw(given_words, words, seed)
    assert moves.sum(1) == pytest.approx(1)
    found = hmm.span_posteriors(emit, moves, np.full(given_words, LONGEST), LONGEST)
    assert found == pytest.approx(span_posteriors(emit, moves), abs=1e-12)


@cases
def test_hmm_expected_counts(given_words, words, seed):
    emit, moves = draw(given_words, words, seed)
    links, jumps = np.zeros_like(emit), np.zeros(hmm.JUMPS)
    for alignment, posterior in alignments(emit, moves).items():
        links[range(words), alignment] += posterior
        np.add.at(jumps, hmm.FARTHEST + np.diff([0, *filter(None, alignment)]), posterior)
    taken, offered = np.zeros(hmm.JUMPS), np.zeros(hmm.JUMPS)
    assert hmm.link_posteriors(emit, moves, taken, offered) == pytest.approx(links)
    assert taken == pytest.approx(jumps)
    assert offered.sum() == pytest.approx(taken.sum())


@cases
def test_viterbi_finds_the_likeliest_alignment(given_words, words, seed):
    emit, moves = draw(given_words, words, seed)
    posteriors = alignments(emit, moves)
    found = tuple(hmm.viterbi(emit, moves) + 1)
    assert posteriors[found] == pytest.approx(max(posteriors.values()))


def test_a_long_pair_does_not_underflow():
    emit, moves = draw(40, 120, 0)
    tiny, counts = emit * 1e-9, np.zeros(hmm.JUMPS)
    assert hmm.link_posteriors(tiny, moves, counts, counts).sum(1) == pytest.approx(1)
    assert hmm.viterbi(tiny, moves).tolist() == hmm.viterbi(emit, moves).tolist()
