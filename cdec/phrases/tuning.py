"""Maximise BLEU on validation data by downhill simplex."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from cdec.metrics.parent import ORDER
from cdec.metrics.scoring import BLEU_START, COLUMNS, bleu_of
from cdec.phrases.decoder import Decoder, Translations, with_copy_weight
from cdec.phrases.jit import Floats, Ints, compiled, offsets_of
from cdec.phrases.sentences import Sentences
from cdec.phrases.settings import TUNING_BEAM

_ROUNDS = 6  # of decoding
_N_BEST = 100  # translations that a round adds for each sentence
_TRIALS = 300  # of weights on those lists, for each size of simplex
_SIZES = (0.4, -0.2, 0.1)


def maximise(
    measure: Callable[[Floats], float], start: Floats, steps: Floats, trials: int
) -> Floats:
    """Run Nelder-Mead from `start` and one step along each axis; return the best point tried."""
    tried: list[tuple[float, Floats]] = []

    def loss(point: Floats) -> float:
        tried.append((measure(point), point.copy()))
        return -tried[-1][0]

    simplex = np.vstack([start, start + np.diag(steps)])
    options = {"initial_simplex": simplex, "maxfev": trials, "xatol": 0.01, "fatol": 0.01}
    minimize(loss, start, method="Nelder-Mead", options=options)
    return max(tried, key=lambda trial: trial[0])[1]


def bleu(translations: Sequence[Translations], references: Sentences) -> float:
    return bleu_of(bleu_statistics(translations, references).sum(0))


def bleu_statistics(translations: Sequence[Translations], references: Sentences) -> Floats:
    """The BLEU statistics of each sentence's best translation, without further tokenising."""
    return np.array([rows[0] for rows in _statistics(translations, references)])


def tune_decoder(decoder: Decoder, references: Sentences, weights: Floats) -> tuple[Floats, float]:
    """Return the best weights found, and their BLEU.

    As in MERT (Och 2003), a step of the simplex only reranks the n-best lists collected so far.
    """
    lists = _NBestLists(references)
    tried = []
    for round_ in range(_ROUNDS):
        if round_:
            for size in _SIZES:
                steps = np.full(len(weights) - 1, size)
                weights = np.append(1, maximise(lists.bleu, weights[1:], steps, _TRIALS))
        translations = decoder.translate(weights, TUNING_BEAM, _N_BEST)
        tried.append((weights, bleu(translations, references)))
        lists.add(translations)
    return max(tried, key=lambda trial: trial[1])


class _NBestLists:
    def __init__(self, references: Sentences) -> None:
        self._references = references
        self._rows: list[list[Floats]] = [[] for _ in references.starts[1:]]

    def add(self, translations: Sequence[Translations]) -> None:
        statistics = _statistics(translations, self._references)
        for rows, found, own in zip(self._rows, translations, statistics, strict=True):
            rows.append(np.hstack([own, found.features]))
        table = np.vstack([part for rows in self._rows for part in rows])
        self._statistics, self._features = table[:, :COLUMNS], table[:, COLUMNS:].copy()
        self._starts = offsets_of([sum(map(len, rows)) for rows in self._rows])

    def bleu(self, free: Floats) -> float:
        chosen = _rerank(self._features, self._starts, with_copy_weight(np.append(1, free)))
        return bleu_of(self._statistics[chosen].sum(0))


def _statistics(translations: Sequence[Translations], references: Sentences) -> list[Floats]:
    bounds = pairwise(references.starts)
    return [
        _ngram_statistics(found.words, found.starts, references.words[start:end])
        for found, (start, end) in zip(translations, bounds, strict=True)
    ]


@compiled
def _ngram_statistics(words: Ints, starts: Ints, reference: Ints) -> Floats:
    """Count matches for `bleu_of`. sacreBLEU would take longer than the decoding does."""
    rows = np.zeros((len(starts) - 1, COLUMNS))
    for n in range(len(rows)):
        text, row = words[starts[n] : starts[n + 1]], rows[n, BLEU_START:]
        row[0], row[1] = len(text), len(reference)
        taken = np.zeros((len(reference), ORDER), np.bool_)
        for i in range(len(text)):
            matched = 0  # the orders at which the n-gram from word i has a partner, as bits
            for j in range(len(reference)):
                for k in range(min(ORDER, len(text) - i, len(reference) - j)):
                    if text[i + k] != reference[j + k]:
                        break
                    if not taken[j, k] and not matched >> k & 1:
                        taken[j, k], matched = True, matched | 1 << k
                        row[2 + k] += 1
        for k in range(ORDER):
            row[2 + ORDER + k] = max(len(text) - k, 0)
    return rows


@compiled
def _rerank(features: Floats, starts: Ints, weights: Floats) -> Ints:
    chosen = np.zeros(len(starts) - 1, np.int64)
    for n in range(len(chosen)):
        best = -np.inf
        for row in range(starts[n], starts[n + 1]):
            score = 0.0
            for feature in range(len(weights)):
                score += features[row, feature] * weights[feature]
            if score > best:
                best, chosen[n] = score, row
    return chosen
