"""What makes small models faster on a CPU. Only the commands apply the process-wide settings."""

import ctypes
import gc
import os
import platform

import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def cpu_has_bf16() -> bool:
    """Say whether the CPU has bf16 instructions, with which it multiplies about twice as fast."""
    return bool(torch.cpu._is_avx512_bf16_supported())  # noqa: SLF001


def tune_process() -> None:
    torch.set_flush_denormal(True)  # tiny probabilities are many times slower otherwise
    gc.freeze()  # the collector would walk all of torch's modules again and again
    if platform.libc_ver()[0] == "glibc":
        # glibc hands large blocks back to the system, so each step would fault its pages in anew.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 30)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 30)


def limit_kernel_caches() -> None:
    """Call before the first bf16 product on a CPU.

    oneDNN keeps a thousand kernels, one for each shape. Batches of texts seldom repeat a shape, so
    that gains no time, and takes 1.5 GB.
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "16")
