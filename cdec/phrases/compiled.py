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


def compiled(function: _Function) -> _Function:
    """The result releases the GIL: plain threads compile far sooner than numba's own."""
    reordering = {"reassoc", "contract"}  # lets sums use vector instructions
    jit = numba.njit(cache=True, nogil=True, fastmath=reordering, error_model="numpy")
    return cast(_Function, jit(function))


def in_parallel(work: Callable[[int, int], _Result], size: int) -> list[_Result]:
    """`work(start, stop)` for one share of `range(size)` a core, in order."""
    workers = max(1, min(numba.config.NUMBA_NUM_THREADS, size))
    shares = pairwise(size * n // workers for n in range(workers + 1))
    with ThreadPoolExecutor(workers) as threads:
        return list(threads.map(lambda share: work(*share), shares))


def starts_of(lengths: npt.ArrayLike) -> Ints:
    """Where each of these runs begins when they are laid end to end, and where the last ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
