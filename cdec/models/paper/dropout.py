"""Dropout masks. torch draws a whole random number for each unit, a tenth of a step on a CPU."""

import torch
from torch import Tensor


def dropout_mask(like: Tensor, rate: float) -> Tensor:
    """Shaped as `like`: 0 with probability `rate`, else 1 / (1 - rate)."""
    if rate == 0:
        return torch.ones_like(like)
    bits = like.new_empty(-(-like.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: like.numel()].view(like.shape)  # four from each number
    kept = draws >= min(round(rate * 2**16), 2**16 - 1) - 2**15
    return kept.to(like.dtype).div_(1 - rate)
