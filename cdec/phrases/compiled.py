"""Compiling hot loops, and running them on every core."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt

Ints = npt.NDArray[np.integer[Any]]
Reals = npt.NDArray[np.floating[Any]]
Flags = npt.NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")
# Numba compiles a function anew for each constant that it is passed, unless this hides it.
plain: Callable[[int], int] = numba.int64
_OPTIONS = {
    "cache": True,
    "nogil": True,
    "fastmath": {"reassoc", "contract"},  # lets sums use vector instructions
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def compiled(function: _Function) -> _Function:
    """The result releases the GIL: plain threads compile far sooner than numba's own."""
    return cast(_Function, numba.njit(function, **_OPTIONS))


def compiled_leaf(function: _Function) -> _Function:
    """For a function that makes no array. It counts no references, which can cost more than it."""
    return cast(_Function, numba.njit(function, _nrt=False, **_OPTIONS))


def in_parallel(work: Callable[[int, int], _Result], size: int) -> list[_Result]:
    """`work(start, stop)` for one share of `range(size)` a core, in order."""
    workers = max(1, min(numba.config.NUMBA_NUM_THREADS, size))
    shares = pairwise(size * n // workers for n in range(workers + 1))
    with ThreadPoolExecutor(workers) as threads:
        return list(threads.map(lambda share: work(*share), shares))


def starts_of(lengths: npt.ArrayLike) -> Ints:
    """Where each of these runs begins when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@compiled_leaf
def best_first(scores: Reals, items: Ints, count: int) -> None:
    """Move the `count` best items to the front, in no order, with their scores (Hoare 1961)."""
    low, high = 0, len(scores) - 1
    while low < high:
        pivot, i, j = scores[count - 1], low, high
        while i <= j:
            while scores[i] > pivot:
                i += 1
            while scores[j] < pivot:
                j -= 1
            if i <= j:
                scores[i], scores[j], items[i], items[j] = scores[j], scores[i], items[j], items[i]
                i, j = i + 1, j - 1
        low, high = i if j < count - 1 else low, j if count - 1 < i else high
