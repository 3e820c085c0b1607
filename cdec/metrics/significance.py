"""Paired bootstrap resampling (Koehn 2004) over per-record statistics."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

Floats = npt.NDArray[np.float64]


def paired_bootstrap(
    systems: Sequence[Floats], measures: Mapping[str, Callable[[Floats], float]], samples: int
) -> list[dict[str, Any]]:
    """For each system, each measure's 95% `interval`, and its two-sided `p` against the first.

    A system is its (records, F) statistics, and a measure turns their (F,) means into a score.
    """
    means = _resampled_means(np.stack(systems), samples)
    results: list[dict[str, Any]] = [{"interval": {}, "p": {}} for _ in systems]
    for name, measure in measures.items():
        scores = np.apply_along_axis(measure, 2, means)  # (systems, 1 + samples)
        for i, result in enumerate(results):
            result["interval"][name] = np.percentile(scores[i, 1:], [2.5, 97.5]).tolist()
            result["p"][name] = _p_value(scores[i] - scores[0]) if i else None
    return results


def _resampled_means(statistics: Floats, samples: int) -> Floats:
    """(systems, records, F) -> (systems, 1 + samples, F): the real means, then the resamples'."""
    n, rng = statistics.shape[1], np.random.default_rng(1)
    means = [statistics.mean(1)]
    for _ in range(samples):
        means.append(np.bincount(rng.integers(n, size=n), minlength=n) @ statistics / n)
    return np.stack(means, 1)


def _p_value(gaps: Floats) -> float:
    # Centred on the real gap, the resampled ones show how far chance alone reaches.
    as_far = np.abs(gaps[1:] - gaps[0]) >= abs(gaps[0])
    return float((as_far.sum() + 1) / (len(as_far) + 1))
