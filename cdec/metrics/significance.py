"""Paired bootstrap resampling (Koehn 2004) over per-record statistics."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]


class Estimate(NamedTuple):
    value: float
    low: float  # of the 95% interval
    high: float
    p: float | None  # two-sided, for the difference from the first system


def resampled_means(systems: Sequence[Floats], samples: int = 1000, seed: int = 1) -> Floats:
    """Each system's (N, F) statistics -> (systems, 1 + samples, F) means.

    Row 0 is the real corpus. The others are resamples, the same for every system.
    """
    statistics = np.stack(systems)
    n, random = statistics.shape[1], np.random.default_rng(seed)
    means = [statistics.mean(1)]
    for _ in range(samples):
        means.append(np.bincount(random.integers(n, size=n), minlength=n) @ statistics / n)
    return np.stack(means, 1)


def estimates(means: Floats, measure: Callable[[Floats], float]) -> list[Estimate]:
    """One for each system of `resampled_means`; `measure` turns (F,) means into the score."""
    scores = np.array([[measure(row) for row in system] for system in means])
    result = []
    for i, system in enumerate(scores):
        gaps = system - scores[0]
        # Centred on the real gap, the resampled ones show how far chance alone reaches.
        as_far = np.abs(gaps[1:] - gaps[0]) >= abs(gaps[0])
        p = float((as_far.sum() + 1) / (len(as_far) + 1)) if i else None
        low, high = np.percentile(system[1:], [2.5, 97.5])
        result.append(Estimate(float(system[0]), float(low), float(high), p))
    return result
