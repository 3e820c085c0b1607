"""Compile hot loops with numba, and run them on every core."""

import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt

Ints = npt.NDArray[np.integer[Any]]
Floats = npt.NDArray[np.floating[Any]]
Bools = npt.NDArray[np.bool_]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")
# Numba compiles a function anew for each constant that it is passed, unless this hides it.
as_int64: Callable[[int], int] = numba.int64
_OPTIONS = {
    "cache": True,
    "nogil": True,
    "fastmath": {"reassoc", "contract"},  # lets sums use vector instructions
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
_SOURCE_HASH = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


def compiled(function: _Function, **options: Any) -> _Function:
    """Compile a function that releases the GIL; numba's own parallel loops compile far slower."""
    # numba names its cache files after the function. Those of an older cdec outlive an upgrade,
    # and may hold outdated callees, or types that can no longer be unpickled.
    function.__qualname__ += f"_{_SOURCE_HASH:08x}"
    return cast(_Function, numba.njit(function, **_OPTIONS, **options))


def compiled_leaf(function: _Function) -> _Function:
    """Compile a function that allocates no array, without the cost of reference counting."""
    return compiled(function, _nrt=False)


def in_parallel(work: Callable[[int, int], _Result], size: int) -> list[_Result]:
    """Split `range(size)` among the cores, and return each `work(start, stop)` in order."""
    workers = max(1, min(numba.config.NUMBA_NUM_THREADS, size))
    shares = pairwise(size * n // workers for n in range(workers + 1))
    with ThreadPoolExecutor(workers) as threads:
        return list(threads.map(lambda share: work(*share), shares))


def offsets_of(lengths: npt.ArrayLike) -> Ints:
    """Turn lengths into offsets: [2, 3] gives [0, 2, 5]."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


@compiled_leaf
def select_best(scores: Floats, items: Ints, count: int) -> None:
    """Quickselect: move the `count` best items and their scores to the front, in no order."""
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
