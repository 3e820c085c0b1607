"""The random sample of a page's checked texts, and the bound on their errors that it gives."""

import hashlib
import heapq
from bisect import bisect_left

LARGEST_SAMPLE = 5_000


def draw(seed: str, population: int, size: int) -> list[int]:
    """Draw `size` numbers from `range(population)`. A smaller draw is the start of a larger one.

    The order is that of a hash, so it is the same in every version of Python.
    """

    def lot(number: int) -> bytes:
        return hashlib.sha256(f"{seed}:{number}".encode()).digest()

    return heapq.nsmallest(size, range(population), key=lot)


def error_rate_bound(errors: int, size: int, confidence: float) -> float:
    """Return the one-sided Clopper–Pearson upper bound, given `errors` among `size` texts."""
    from scipy.special import betaincinv

    return 1.0 if errors == size else float(betaincinv(errors + 1, size - errors, confidence))


def error_count_bound(errors: int, size: int, population: int, confidence: float) -> int:
    """Return the most errors in `population` that the sample does not rule out (hypergeometric)."""
    from scipy.stats import hypergeom

    def is_ruled_out(total: int) -> bool:
        return bool(hypergeom.cdf(errors, population, total, size) <= 1 - confidence)

    possible = range(errors, errors + population - size + 1)
    return possible[bisect_left(possible, True, lo=1, key=is_ruled_out) - 1]
