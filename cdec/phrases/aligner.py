"""Train IBM Model 1 and then the HMM by EM, in one direction."""

from typing import NamedTuple

import numpy as np

from cdec.phrases import hmm, model1
from cdec.phrases.jit import Floats, Ints, compiled, compiled_leaf, in_parallel, offsets_of
from cdec.phrases.key_index import KeyIndex, index_keys, pack_one, unpack
from cdec.phrases.sentences import NULL, Sentences

ITERATIONS = 5  # of each model
FLOOR = 1e-12  # of t, so that no sentence is impossible


class WordPairGrid(NamedTuple):
    """For each sentence pair, a (J, 1 + I) matrix of the ids of its word pairs."""

    cells: Ints
    starts: Ints
    widths: Ints


class Aligner(NamedTuple):
    grid: WordPairGrid
    pairs: KeyIndex  # (given word, generated word)
    model1: Floats  # t(generated | given), by the pair's id
    hmm: Floats
    jumps: Floats
    null: float  # the HMM's probability of using the empty word


def train_aligner(given: Sentences, generated: Sentences, null: float, prior: float) -> Aligner:
    """Train both models. `prior` is the smoothing count of each given word (Moore 2004).

    It is spread over the vocabulary, and keeps a rare word from explaining all its neighbours.
    """
    grid, pairs = build_grid(given, generated)
    table = first = train_model1(grid, pairs, prior)
    jumps: Floats = np.ones(hmm.JUMPS)
    for _ in range(ITERATIONS):
        table, jumps = _hmm_step(Aligner(grid, pairs, first, table, jumps, null), prior)
    return Aligner(grid, pairs, first, table, jumps, null)


def build_grid(given: Sentences, generated: Sentences) -> tuple[WordPairGrid, KeyIndex]:
    widths = np.diff(given.starts) + 1
    starts = offsets_of(widths * np.diff(generated.starts))
    pairs, cells = index_keys(_word_pairs(given, generated, starts[-1]))
    return WordPairGrid(cells, starts, widths), pairs


def train_model1(grid: WordPairGrid, pairs: KeyIndex, prior: float) -> Floats:
    def step(table: Floats) -> Floats:
        shares = in_parallel(lambda *share: _model1_counts(grid, table, *share), len(grid.widths))
        return _normalised(np.sum(shares, 0), pairs, prior)

    table: Floats = np.ones(len(pairs.keys))
    for _ in range(ITERATIONS):
        table = step(table)
    return table


def best_sources(aligner: Aligner) -> Ints:
    """Concatenate the Viterbi alignments of all sentence pairs."""
    size = len(aligner.grid.widths)
    return np.concatenate(in_parallel(lambda *share: _best_sources(aligner, *share), size))


@compiled
def emissions(grid: WordPairGrid, table: Floats, n: int) -> Floats:
    start, width = grid.starts[n], grid.widths[n]
    emit = np.empty(((grid.starts[n + 1] - start) // width, width))
    for j in range(emit.shape[0]):
        for i in range(width):
            emit[j, i] = table[grid.cells[start + j * width + i]]
    return emit


@compiled
def hmm_of(aligner: Aligner, n: int) -> tuple[Floats, Floats]:
    """Return the emission and transition matrices of sentence pair `n`."""
    moves = hmm.transitions(aligner.jumps, aligner.null, aligner.grid.widths[n] - 1)
    return emissions(aligner.grid, aligner.hmm, n), moves


def _hmm_step(aligner: Aligner, prior: float) -> tuple[Floats, Floats]:
    shares = in_parallel(lambda *share: _hmm_counts(aligner, *share), len(aligner.grid.widths))
    counts, taken, offered = (np.sum(part, 0) for part in zip(*shares, strict=True))
    # Plain counts would favour the short jumps, which more positions have room for.
    return _normalised(counts, aligner.pairs, prior), aligner.jumps * (taken + 1) / (offered + 1)


def _normalised(counts: Floats, pairs: KeyIndex, prior: float) -> Floats:
    given, generated = unpack(pairs.keys)
    totals = np.bincount(given, counts) + prior
    table: Floats = (counts + prior / generated.max()) / totals[given]
    return np.maximum(table, FLOOR)


@compiled
def _word_pairs(given: Sentences, generated: Sentences, size: int) -> Ints:
    keys, at = np.empty(size, np.int64), 0
    for n in range(len(given.starts) - 1):
        for j in range(generated.starts[n], generated.starts[n + 1]):
            for i in range(given.starts[n] - 1, given.starts[n + 1]):
                word = given.words[i] if i >= given.starts[n] else NULL
                keys[at] = pack_one(word, generated.words[j])
                at += 1
    return keys


@compiled_leaf
def _add_counts(grid: WordPairGrid, n: int, links: Floats, counts: Floats) -> None:
    for j in range(links.shape[0]):
        for i in range(links.shape[1]):
            counts[grid.cells[grid.starts[n] + j * links.shape[1] + i]] += links[j, i]


@compiled
def _model1_counts(grid: WordPairGrid, table: Floats, start: int, stop: int) -> Floats:
    counts = np.zeros(len(table))
    for n in range(start, stop):
        _add_counts(grid, n, model1.link_posteriors(emissions(grid, table, n)), counts)
    return counts


@compiled
def _hmm_counts(aligner: Aligner, start: int, stop: int) -> tuple[Floats, Floats, Floats]:
    counts, taken, offered = np.zeros(len(aligner.hmm)), np.zeros(hmm.JUMPS), np.zeros(hmm.JUMPS)
    for n in range(start, stop):
        emit, moves = hmm_of(aligner, n)
        _add_counts(aligner.grid, n, hmm.link_posteriors(emit, moves, taken, offered), counts)
    return counts, taken, offered


@compiled
def _best_sources(aligner: Aligner, start: int, stop: int) -> Ints:
    grid, size, at = aligner.grid, 0, 0
    for n in range(start, stop):
        size += (grid.starts[n + 1] - grid.starts[n]) // grid.widths[n]
    sources = np.empty(size, np.int64)
    for n in range(start, stop):
        emit, moves = hmm_of(aligner, n)
        for source in hmm.viterbi(emit, moves):
            sources[at] = source
            at += 1
    return sources
