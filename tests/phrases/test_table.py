from collections import Counter
from itertools import product

import numpy as np
import pytest

from cdec.phrases import hmm, model1
from cdec.phrases.aligner import emissions, hmm_of
from cdec.phrases.alignment import align, links_of
from cdec.phrases.candidates import entropy, list_candidates, within_threshold
from cdec.phrases.key_index import find, unpack
from cdec.phrases.language_model import uncertainties
from cdec.phrases.sentences import NULL, WordIndex
from cdec.phrases.spans import index_spans
from cdec.phrases.table import PhrasePairs

from . import toy

LONGEST = 3
WEIGHTS = np.array([1, 0.5, 1, -0.2, 0.1])
SLIDE = np.array(
    [
        [0.0006, 0.012, 0.89],
        [0.0017, 0.035, 0.343],
        [0.07, 0.999, 0.0004],
        [0.03, 0.0001, 0.029],
        [0.89, 0.006, 0.006],
        [0.343, 0.002, 0.002],
    ]
)


@pytest.fixture(scope="module")
def corpus():
    text = toy.bitext(60)
    source, target = WordIndex().add(text.sources), WordIndex().add(text.targets)
    return align(source, target), index_spans(source, LONGEST), index_spans(target, LONGEST)


def span_pairs(alignment, n):
    """Each as (i, a, j, b), with its two phrases, and the links inside it and touching it."""
    sides = alignment.source, alignment.target
    source, target = (side.words[side.starts[n] : side.starts[n + 1]].tolist() for side in sides)
    links = np.argwhere(links_of(alignment, n)).tolist()
    for i, a, j, b in product(*map(range, (len(source), LONGEST, len(target), LONGEST))):
        if i + a < len(source) and j + b < len(target):
            ends = [(i <= row <= i + a, j <= column <= j + b) for row, column in links]
            phrases = tuple(source[i : i + a + 1]), tuple(target[j : j + b + 1])
            yield (i, a, j, b), phrases, sum(map(all, ends)), sum(map(any, ends))


def words(phrases):
    runs = zip(phrases.places, phrases.lengths, strict=True)
    return [tuple(phrases.words[place : place + length].tolist()) for place, length in runs]


def entries(pairs, method, tau=4.0):
    table = pairs.table(pairs.counts(method, WEIGHTS, tau))
    keys = zip(words(pairs.source.select(table.sources)), words(table.targets), strict=True)
    return dict(zip(keys, np.exp(table.scores), strict=True))


def test_the_slides_entropies():
    found = [entropy(weights.copy()) for weights in (*SLIDE[:4], *SLIDE.T[:2])]
    assert found == pytest.approx([0.08, 0.34, 0.24, 0.7, 0.869, 0.26], abs=0.01)


@pytest.mark.parametrize("n", [0, 31, 59])
def test_the_candidates_are_the_likeliest_pairs_with_their_features(corpus, n):
    alignment, source, target = corpus
    first, second, doubts = [], [], []
    for aligner, side in zip(alignment[2:4], alignment[:2], strict=True):
        emit, moves = hmm_of(aligner, n)
        first.append(model1.span_posteriors(emissions(aligner.grid, aligner.model1, n), LONGEST))
        second.append(hmm.span_posteriors(emit, moves, np.full(len(moves), LONGEST), LONGEST))
        doubts.append(uncertainties(side)[side.starts[n] + n :])
    expected = [
        (
            phrases,
            np.log(second[0][i, a, j, b] * second[1][j, b, i, a]) / 2,
            np.log(first[0][i, a, j, b] * first[1][j, b, i, a]) / 2,
            inside / max(touching, 1),
            entropy(second[0][i, a].ravel()) + entropy(second[1][j, b].ravel()),
            doubts[0][[i, i + a + 1]].sum() + doubts[1][[j, j + b + 1]].sum(),
        )
        for (i, a, j, b), phrases, inside, touching in span_pairs(alignment, n)
    ]
    keys, features, starts = list_candidates(alignment, source.ids, target.ids)
    own = slice(starts[n], starts[n + 1])
    sources, targets = unpack(keys[own])
    phrases = words(source.phrases.select(sources)), words(target.phrases.select(targets))
    left = sorted(expected, key=lambda row: -row[1] - row[2])
    least = sum(left[len(sources) - 1][1:3])
    for *pair, values in zip(*phrases, features[own], strict=True):
        same = [row for row in left if row[0] == tuple(pair) and np.allclose(row[1:], values)]
        assert sum(same[0][1:3]) >= least - 1e-9
        left.remove(same[0])
    assert left


def test_tau_is_measured_from_each_sentences_own_best():
    features, starts = np.array([[0.0], [-1], [-3], [-10], [-12], [-12.5]]), np.array([0, 3, 6])
    assert np.flatnonzero(within_threshold(features, starts, np.ones(1), 2)).tolist() == [
        0,
        1,
        3,
        4,
    ]


def test_the_viterbi_table_is_the_usual_extraction_with_its_four_scores(corpus):
    alignment = corpus[0]
    pool = [
        p
        for n in range(60)
        for _, p, inside, near in span_pairs(alignment, n)
        if inside == near > 0
    ]
    counts, (sources, targets) = Counter(pool), map(Counter, zip(*pool, strict=True))

    def lexical(aligner, given, generated):
        table = [
            [aligner.model1[find(aligner.pairs, g, w)] for g in (NULL, *given)] for w in generated
        ]
        return np.mean(table, 1).prod()

    table = entries(PhrasePairs(*corpus, "viterbi"), "viterbi")
    assert table.keys() == counts.keys()
    for (f, e), count in counts.items():
        backward, forward = lexical(alignment.backward, e, f), lexical(alignment.forward, f, e)
        expected = [count / targets[e], backward, count / sources[f], forward]
        assert table[f, e] == pytest.approx(expected, rel=1e-4)


def test_tables_combine_and_grow_with_tau(corpus):
    pairs = PhrasePairs(*corpus, "union")
    viterbi, posterior = (entries(pairs, method).keys() for method in ("viterbi", "posterior"))
    assert viterbi - posterior
    assert posterior - viterbi
    assert entries(pairs, "union").keys() == viterbi | posterior
    assert entries(pairs, "intersection").keys() == viterbi & posterior
    assert entries(pairs, "posterior", 1).keys() < posterior < entries(pairs, "posterior", 9).keys()
