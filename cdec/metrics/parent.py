"""PARENT (Dhingra et al. 2019), equal to its official implementation."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

Words = Sequence[str]
_Ngrams = Counter[tuple[str, ...]]
ORDER = 4
_SMOOTHING = 1e-5


class ParentScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def parent(
    prediction: Words, references: Sequence[Words], values: Sequence[Words], weight: float | None
) -> ParentScores:
    """The scores against the reference with the best F1, on 0–1.

    `values` has one entry a field; for a triple, its subject and object together. `weight` is
    λ, or None for the paper's heuristic.
    """
    table_words = {word for value in values for word in value}
    predicted = [_ngrams(prediction, n) for n in range(1, ORDER + 1)]
    table_recall = _table_recall(values, prediction) or _SMOOTHING
    scores = []
    for reference in references:
        expected = [_ngrams(reference, n) for n in range(1, ORDER + 1)]
        pairs = list(zip(predicted, expected, strict=True))
        precision = _geometric_mean([_precision(p, r, table_words) for p, r in pairs])
        recall = _geometric_mean([_recall(p, r, table_words) for p, r in pairs]) or _SMOOTHING
        lam = 1 - _table_recall(values, reference) if weight is None else weight
        recall = recall ** (1 - lam) * table_recall**lam
        f1 = 2 * precision * recall / (precision + recall + 1e-8)
        scores.append(ParentScores(precision, recall, f1))
    return max(scores, key=lambda score: score.f1)


def _ngrams(words: Words, n: int) -> _Ngrams:
    return Counter(zip(*(words[i:] for i in range(n)), strict=False))


def _entailment(ngram: tuple[str, ...], table_words: set[str]) -> float:
    """The word-overlap model: the share of the n-gram's words that the table holds."""
    return sum(map(table_words.__contains__, ngram)) / len(ngram)


def _precision(predicted: _Ngrams, expected: _Ngrams, table_words: set[str]) -> float:
    right = 0.0
    for ngram, count in predicted.items():
        matched = min(count, expected.get(ngram, 0))
        right += matched + (count - matched) * _entailment(ngram, table_words)
    return right / predicted.total() if predicted else 0.0


def _recall(predicted: _Ngrams, expected: _Ngrams, table_words: set[str]) -> float:
    found = total = 0.0
    for ngram, count in expected.items():
        entailed = _entailment(ngram, table_words)
        found += entailed * min(count, predicted.get(ngram, 0))
        total += entailed * count
    return found / total if total else 1.0


def _geometric_mean(by_order: list[float]) -> float:
    if by_order[0] == 0:
        return 0.0
    return math.exp(sum(math.log(x or _SMOOTHING) for x in by_order) / len(by_order))


def _table_recall(values: Sequence[Words], text: Words) -> float:
    """The mean share of each value that the text states in order; 1 if there are no values."""
    positions: dict[str, int] = {}
    for i, word in enumerate(text):
        positions[word] = positions.get(word, 0) | 1 << i
    shares = [_lcs_length(value, positions, len(text)) / len(value) for value in values if value]
    return sum(shares) / len(shares) if shares else 1.0


def _lcs_length(value: Words, positions: dict[str, int], length: int) -> int:
    """The length of the longest common subsequence with a text, by the bit-vector method.

    `positions` maps each word of the text to a bit mask of where it stands.
    """
    row = full = (1 << length) - 1
    for word in value:
        matches = row & positions.get(word, 0)
        row = ((row + matches) | (row - matches)) & full
    return length - row.bit_count()
