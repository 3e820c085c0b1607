"""Training Model 1 and the HMM by EM, in one direction."""

from typing import NamedTuple

import numpy as np

from cdec.phrases import hmm, model1
from cdec.phrases.compiled import Ints, Reals, compiled, compiled_leaf, in_parallel, starts_of
from cdec.phrases.numbering import Numbering, halves, key_of, number
from cdec.phrases.sentences import NULL, Sentences

ITERATIONS = 5  # of each model
FLOOR = 1e-12  # of t, so that no sentence is impossible


class Grid(NamedTuple):
    """For each sentence pair, a (J, 1 + I) matrix of the numbers of its pairs of words."""

    cells: Ints
    starts: Ints
    widths: Ints


class Aligner(NamedTuple):
    grid: Grid
    pairs: Numbering  # (given word, generated word)
    model1: Reals  # t(generated | given), by the pair's number
    hmm: Reals
    jumps: Reals
    null: float  # the HMM's probability of using the empty word


def train_aligner(given: Sentences, generated: Sentences, null: float, prior: float) -> Aligner:
    """`prior` is a count that each given word spreads over the whole vocabulary (Moore 2004).

    It keeps a rare word from explaining every other word of its sentences.
    """
    grid, pairs = lay_out(given, generated)
    table = first = train_model1(grid, pairs, prior)
    jumps: Reals = np.ones(hmm.JUMPS)
    for _ in range(ITERATIONS):
        table, jumps = _hmm_step(Aligner(grid, pairs, first, table, jumps, null), prior)
    return Aligner(grid, pairs, first, table, jumps, null)


def lay_out(given: Sentences, generated: Sentences) -> tuple[Grid, Numbering]:
    widths = np.diff(given.starts) + 1
    starts = starts_of(widths * np.diff(generated.starts))
    pairs, cells = number(_word_pairs(given, generated, starts[-1]))
    return Grid(cells, starts, widths), pairs


def train_model1(grid: Grid, pairs: Numbering, prior: float) -> Reals:
    def step(table: Reals) -> Reals:
        shares = in_parallel(lambda *share: _model1_counts(grid, table, *share), len(grid.widths))
        return _normalised(np.sum(shares, 0), pairs, prior)

    table: Reals = np.ones(len(pairs.keys))
    for _ in range(ITERATIONS):
        table = step(table)
    return table


def best_sources(aligner: Aligner) -> Ints:
    """`hmm.viterbi` of every sentence pair, end to end."""
    size = len(aligner.grid.widths)
    return np.concatenate(in_parallel(lambda *share: _best_sources(aligner, *share), size))


@compiled
def emissions(grid: Grid, table: Reals, n: int) -> Reals:
    start, width = grid.starts[n], grid.widths[n]
    emit = np.empty(((grid.starts[n + 1] - start) // width, width))
    for j in range(emit.shape[0]):
        for i in range(width):
            emit[j, i] = table[grid.cells[start + j * width + i]]
    return emit


@compiled
def hmm_of(aligner: Aligner, n: int) -> tuple[Reals, Reals]:
    """`emit` and `moves` of sentence pair `n`."""
    moves = hmm.transitions(aligner.jumps, aligner.null, aligner.grid.widths[n] - 1)
    return emissions(aligner.grid, aligner.hmm, n), moves


def _hmm_step(aligner: Aligner, prior: float) -> tuple[Reals, Reals]:
    shares = in_parallel(lambda *share: _hmm_counts(aligner, *share), len(aligner.grid.widths))
    counts, taken, offered = (np.sum(part, 0) for part in zip(*shares, strict=True))
    # Plain counts would favour the short jumps, which more positions have room for.
    return _normalised(counts, aligner.pairs, prior), aligner.jumps * (taken + 1) / (offered + 1)


def _normalised(counts: Reals, pairs: Numbering, prior: float) -> Reals:
    given, generated = halves(pairs.keys)
    totals = np.bincount(given, counts) + prior
    table: Reals = (counts + prior / generated.max()) / totals[given]
    return np.maximum(table, FLOOR)


@compiled
def _word_pairs(given: Sentences, generated: Sentences, size: int) -> Ints:
    keys, at = np.empty(size, np.int64), 0
    for n in range(len(given.starts) - 1):
        for j in range(generated.starts[n], generated.starts[n + 1]):
            for i in range(given.starts[n] - 1, given.starts[n + 1]):
                word = given.words[i] if i >= given.starts[n] else NULL
                keys[at] = key_of(word, generated.words[j])
                at += 1
    return keys


@compiled_leaf
def _add_counts(grid: Grid, n: int, links: Reals, counts: Reals) -> None:
    for j in range(links.shape[0]):
        for i in range(links.shape[1]):
            counts[grid.cells[grid.starts[n] + j * links.shape[1] + i]] += links[j, i]


@compiled
def _model1_counts(grid: Grid, table: Reals, start: int, stop: int) -> Reals:
    counts = np.zeros(len(table))
    for n in range(start, stop):
        _add_counts(grid, n, model1.link_posteriors(emissions(grid, table, n)), counts)
    return counts


@compiled
def _hmm_counts(aligner: Aligner, start: int, stop: int) -> tuple[Reals, Reals, Reals]:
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
