"""The matrix-product floor: counted operations over the machine's best rate."""

import time
from collections.abc import Callable
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode


def peak_rate() -> float:
    """Operations a second, in a large float32 product."""
    a, best = torch.randn(2048, 2048), 0.0
    for _ in range(8):
        started = time.perf_counter()
        a @ a
        best = max(best, 2 * 2048**3 / (time.perf_counter() - started))
    return best


def operations(work: Callable[[], Any]) -> int:
    """Of the matrix products in `work`. oneDNN is off, as the counter cannot see into its RNNs."""
    with torch.backends.mkldnn.flags(enabled=False), FlopCounterMode(display=False) as counter:
        work()
    return counter.get_total_flops()
