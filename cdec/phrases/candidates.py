"""Algorithm 1 of Deng, Xu & Gao 2008: span pairs, their features, and the threshold τ."""

from typing import NamedTuple

import numpy as np

from cdec.phrases import hmm, model1
from cdec.phrases.aligner import Aligner, emissions, hmm_of
from cdec.phrases.alignment import Alignment, consistency, link_totals, links_of
from cdec.phrases.jit import Bools, Floats, Ints, compiled, in_parallel, offsets_of, select_best
from cdec.phrases.key_index import pack_one
from cdec.phrases.language_model import uncertainties
from cdec.phrases.settings import FEATURES

_KEPT = 8  # candidates for each word of a sentence pair; the rest are too unlikely to store
_FEATURES = len(FEATURES)
_TINY = 1e-100
_NEGLIGIBLE = 1e-9  # a share that adds nothing to an entropy


class Candidates(NamedTuple):
    keys: Ints  # (source phrase, target phrase)
    features: Floats  # (candidates, FEATURES)
    starts: Ints  # by sentence pair


class _Side(NamedTuple):
    ids: Ints  # as in `Spans`
    uncertainty: Floats


def list_candidates(alignment: Alignment, source_ids: Ints, target_ids: Ints) -> Candidates:
    longest = source_ids.shape[1]
    rows, columns = np.diff(alignment.source.starts), np.diff(alignment.target.starts)
    possible = _span_counts(rows, longest) * _span_counts(columns, longest)
    starts = offsets_of(np.minimum(possible, _KEPT * (rows + columns)))
    features = np.empty((starts[-1], _FEATURES), np.float32)
    result = Candidates(np.empty(starts[-1], np.int64), features, starts)
    source = _Side(source_ids, uncertainties(alignment.source))
    target = _Side(target_ids, uncertainties(alignment.target))
    in_parallel(
        lambda *share: _fill_candidates(alignment, source, target, result, *share), len(rows)
    )
    return result


def within_threshold(features: Floats, starts: Ints, weights: Floats, tau: float) -> Bools:
    """Mark the candidates that score within `tau` of their sentence pair's best."""
    scores = features @ weights.astype(features.dtype)
    least = np.maximum.reduceat(scores, starts[:-1]) - np.float32(tau)
    return scores >= np.repeat(least, np.diff(starts))


def consistent_pairs(alignment: Alignment, source_ids: Ints, target_ids: Ints) -> Ints:
    """Standard phrase extraction: the keys of all span pairs consistent with the Viterbi links."""
    size = len(alignment.starts) - 1
    shares = in_parallel(lambda *s: _consistent(alignment, source_ids, target_ids, *s), size)
    return np.concatenate(shares)


@compiled
def entropy(weights: Floats) -> float:
    """The entropy, in nats, of the weights once they are normalised."""
    total, result = weights.sum(), 0.0
    for weight in weights:
        if weight > _NEGLIGIBLE * total:
            result -= weight / total * np.log(weight / total)
    return result


def _span_counts(lengths: Ints, longest: int) -> Ints:
    sizes = np.minimum(lengths, longest)
    count: Ints = sizes * lengths - sizes * (sizes - 1) // 2
    return count


@compiled
def _posteriors(aligner: Aligner, n: int, longest: int) -> tuple[Floats, Floats, Floats]:
    """Model 1's and the HMM's (given, generated) span posteriors, and each given span's entropy."""
    emit, moves = hmm_of(aligner, n)
    given = emit.shape[1] - 1
    first = model1.span_posteriors(emissions(aligner.grid, aligner.model1, n), longest)
    second = hmm.span_posteriors(emit, moves, np.full(given, longest), longest)
    matrix, entropies = second.reshape(given * longest, -1), np.empty(given * longest)
    for span in range(len(matrix)):
        entropies[span] = entropy(matrix[span])
    return first.reshape(given * longest, -1), matrix, entropies


@compiled
def _fill_candidates(
    alignment: Alignment, source: _Side, target: _Side, result: Candidates, start: int, stop: int
) -> None:
    longest = source.ids.shape[1]
    for n in range(start, stop):
        row, column = alignment.source.starts[n], alignment.target.starts[n]
        model1_forth, hmm_forth, source_entropy = _posteriors(alignment.forward, n, longest)
        model1_back, hmm_back, target_entropy = _posteriors(alignment.backward, n, longest)
        rows, columns = hmm_forth.shape
        places, likelihood, count = np.empty(rows * columns, np.int64), np.empty(rows * columns), 0
        for s in range(rows):
            if source.ids[row + s // longest, s % longest] < 0:  # past the sentence's end
                continue
            for t in range(columns):
                if t // longest + t % longest < columns // longest:
                    both = hmm_forth[s, t] * hmm_back[t, s] * model1_forth[s, t] * model1_back[t, s]
                    places[count], likelihood[count] = s * columns + t, both
                    count += 1
        totals = link_totals(links_of(alignment, n))
        at, end = result.starts[n], result.starts[n + 1]
        select_best(likelihood[:count], places, end - at)
        for place in places[: end - at]:
            s, t = divmod(place, columns)
            (i, a), (j, b) = divmod(s, longest), divmod(t, longest)
            left, right = source.uncertainty[row + n + i :], target.uncertainty[column + n + j :]
            result.keys[at] = pack_one(source.ids[row + i, a], target.ids[column + j, b])
            features = result.features[at]
            # In the order of `FEATURES`.
            features[0] = np.log(hmm_forth[s, t] * hmm_back[t, s] + _TINY) / 2
            features[1] = np.log(model1_forth[s, t] * model1_back[t, s] + _TINY) / 2
            features[2] = consistency(totals, i, i + a + 1, j, j + b + 1)
            features[3] = source_entropy[s] + target_entropy[t]
            features[4] = left[0] + left[a + 1] + right[0] + right[b + 1]
            at += 1


@compiled
def _consistent(alignment: Alignment, sources: Ints, targets: Ints, start: int, stop: int) -> Ints:
    longest, keys = sources.shape[1], []
    for n in range(start, stop):
        row, column = alignment.source.starts[n], alignment.target.starts[n]
        totals = link_totals(links_of(alignment, n))
        rows, columns = totals.shape[0] - 1, totals.shape[1] - 1
        for i in range(rows):
            for a in range(min(longest, rows - i)):
                for j in range(columns):
                    for b in range(min(longest, columns - j)):
                        if consistency(totals, i, i + a + 1, j, j + b + 1) == 1:
                            keys.append(pack_one(sources[row + i, a], targets[column + j, b]))
    return np.array(keys)
