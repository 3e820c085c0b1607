"""Raising BLEU on validation data by downhill simplex."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from cdec.metrics.parent import ORDER
from cdec.metrics.scoring import BLEU_START, COLUMNS, bleu_of
from cdec.phrases.compiled import Ints, Reals, compiled, starts_of
from cdec.phrases.decoder import Decoder, Translations, with_copying
from cdec.phrases.sentences import Sentences
from cdec.phrases.settings import TUNING_BEAM

_ROUNDS = 6  # of decoding
_LISTED = 100  # translations that a round adds for each sentence
_TRIALS = 300  # of weights on those lists, for each size of simplex
_SIZES = (0.4, -0.2, 0.1)


def climb(measure: Callable[[Reals], float], start: Reals, steps: Reals, trials: int) -> Reals:
    """The best of the points tried, among which are `start` and one step along each axis."""
    tried: list[tuple[float, Reals]] = []

    def loss(point: Reals) -> float:
        tried.append((measure(point), point.copy()))
        return -tried[-1][0]

    simplex = np.vstack([start, start + np.diag(steps)])
    options = {"initial_simplex": simplex, "maxfev": trials, "xatol": 0.01, "fatol": 0.01}
    minimize(loss, start, method="Nelder-Mead", options=options)
    return max(tried, key=lambda trial: trial[0])[1]


def bleu(translations: Sequence[Translations], references: Sentences) -> float:
    return bleu_of(bleu_statistics(translations, references).sum(0))


def bleu_statistics(translations: Sequence[Translations], references: Sentences) -> Reals:
    """A row for each sentence's best translation, its words taken as they are."""
    return np.array([rows[0] for rows in _statistics(translations, references)])


def tune_decoder(decoder: Decoder, references: Sentences, weights: Reals) -> tuple[Reals, float]:
    """The best weights found, and their BLEU.

    A step of the simplex only reranks the translations listed so far (Och 2003).
    """
    lists = _Lists(references)
    tried = []
    for round_ in range(_ROUNDS):
        if round_:
            for size in _SIZES:
                steps = np.full(len(weights) - 1, size)
                weights = np.append(1, climb(lists.bleu, weights[1:], steps, _TRIALS))
        translations = decoder.translate(weights, TUNING_BEAM, _LISTED)
        tried.append((weights, bleu(translations, references)))
        lists.add(translations)
    return max(tried, key=lambda trial: trial[1])


class _Lists:
    def __init__(self, references: Sentences) -> None:
        self._references = references
        self._rows: list[list[Reals]] = [[] for _ in references.starts[1:]]

    def add(self, translations: Sequence[Translations]) -> None:
        statistics = _statistics(translations, self._references)
        for rows, found, own in zip(self._rows, translations, statistics, strict=True):
            rows.append(np.hstack([own, found.features]))
        table = np.vstack([part for rows in self._rows for part in rows])
        self._statistics, self._features = table[:, :COLUMNS], table[:, COLUMNS:].copy()
        self._starts = starts_of([sum(map(len, rows)) for rows in self._rows])

    def bleu(self, free: Reals) -> float:
        chosen = _choose(self._features, self._starts, with_copying(np.append(1, free)))
        return bleu_of(self._statistics[chosen].sum(0))


def _statistics(translations: Sequence[Translations], references: Sentences) -> list[Reals]:
    bounds = pairwise(references.starts)
    return [
        _count(found.words, found.starts, references.words[start:end])
        for found, (start, end) in zip(translations, bounds, strict=True)
    ]


@compiled
def _count(words: Ints, starts: Ints, reference: Ints) -> Reals:
    """Rows for `bleu_of`. sacreBLEU would take longer over these lists than the decoder does."""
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
def _choose(features: Reals, starts: Ints, weights: Reals) -> Ints:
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
