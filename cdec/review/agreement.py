"""How far raters agree: Krippendorff's alpha, which allows any number of them and gaps."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import Literal, NamedTuple

Scale = Literal["nominal", "ordinal", "interval"]


class Agreement(NamedTuple):
    same: float  # of the pairs of ratings of a text, the share that are equal, on 0–100
    alpha: float | None  # None if every rating is the same: then chance alone would agree too


def agreement(texts: Iterable[Sequence[int]], scale: Scale) -> Agreement | None:
    """Measure agreement from each text's ratings. Return None if no text has two."""
    pairs: dict[tuple[int, int], float] = {}
    counts: Counter[int] = Counter()
    for ratings in texts:
        if len(ratings) > 1:
            counts.update(ratings)
            for a, b in permutations(ratings, 2):
                pairs[a, b] = pairs.get((a, b), 0.0) + 1 / (len(ratings) - 1)
    if not counts:
        return None

    def distance(a: int, b: int) -> float:
        if scale == "nominal":
            return a != b
        if scale == "interval":
            return (a - b) ** 2
        between = sum(n for value, n in counts.items() if min(a, b) <= value <= max(a, b))
        return (between - (counts[a] + counts[b]) / 2) ** 2

    total = counts.total()
    observed = sum(weight * distance(a, b) for (a, b), weight in pairs.items())
    expected = sum(counts[a] * counts[b] * distance(a, b) for a in counts for b in counts)
    same = sum(weight for (a, b), weight in pairs.items() if a == b) / total
    return Agreement(100 * same, 1 - (total - 1) * observed / expected if expected else None)
