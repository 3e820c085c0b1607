"""PARENT (Dhingra et al. 2019), equal to its official implementation."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

Words = Sequence[str]
_Grams = Counter[tuple[str, ...]]
ORDER = 4
_SMOOTHING = 1e-5


class Parent(NamedTuple):
    precision: float
    recall: float
    f1: float


def parent(
    prediction: Words, references: Sequence[Words], values: Sequence[Words], weight: float | None
) -> Parent:
    """The scores against the reference with the best F1, on 0–1.

    `values` has one entry a field; for a triple, its subject and object together. `weight` is
    λ, or None for the paper's heuristic.
    """
    known = {word for value in values for word in value}
    predicted = [_grams(prediction, n) for n in range(1, ORDER + 1)]
    table_recall = _table_recall(values, prediction) or _SMOOTHING
    scores = []
    for reference in references:
        wanted = [_grams(reference, n) for n in range(1, ORDER + 1)]
        pairs = list(zip(predicted, wanted, strict=True))
        precision = _geometric_mean([_precision(p, r, known) for p, r in pairs])
        recall = _geometric_mean([_recall(p, r, known) for p, r in pairs]) or _SMOOTHING
        lam = 1 - _table_recall(values, reference) if weight is None else weight
        recall = recall ** (1 - lam) * table_recall**lam
        f1 = 2 * precision * recall / (precision + recall + 1e-8)
        scores.append(Parent(precision, recall, f1))
    return max(scores, key=lambda score: score.f1)


def _grams(words: Words, n: int) -> _Grams:
    return Counter(zip(*(words[i:] for i in range(n)), strict=False))


def _entailed(gram: tuple[str, ...], known: set[str]) -> float:
    return sum(map(known.__contains__, gram)) / len(gram)


def _precision(predicted: _Grams, wanted: _Grams, known: set[str]) -> float:
    right = 0.0
    for gram, count in predicted.items():
        matched = min(count, wanted.get(gram, 0))
        right += matched + (count - matched) * _entailed(gram, known)
    return right / predicted.total() if predicted else 0.0


def _recall(predicted: _Grams, wanted: _Grams, known: set[str]) -> float:
    found = total = 0.0
    for gram, count in wanted.items():
        entailed = _entailed(gram, known)
        found += entailed * min(count, predicted.get(gram, 0))
        total += entailed * count
    return found / total if total else 1.0


def _geometric_mean(by_order: list[float]) -> float:
    if by_order[0] == 0:
        return 0.0
    return math.exp(sum(math.log(x or _SMOOTHING) for x in by_order) / len(by_order))


def _table_recall(values: Sequence[Words], text: Words) -> float:
    """A record with no values leaves nothing to recall."""
    places: dict[str, int] = {}
    for i, word in enumerate(text):
        places[word] = places.get(word, 0) | 1 << i
    shares = [_common_length(value, places, len(text)) / len(value) for value in values if value]
    return sum(shares) / len(shares) if shares else 1.0


def _common_length(value: Words, places: dict[str, int], length: int) -> int:
    """The longest common subsequence, with a row of the usual table held in one integer."""
    row = full = (1 << length) - 1
    for word in value:
        matches = row & places.get(word, 0)
        row = ((row + matches) | (row - matches)) & full
    return length - row.bit_count()
