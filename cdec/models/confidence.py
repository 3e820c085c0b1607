"""The confidence score and calibration: Eq. 5 to 10, over the whole output vocabulary."""

from typing import NamedTuple

import torch
from torch import Tensor

TINY = 1e-30  # stands for zero under a logarithm


def precise(x: Tensor) -> Tensor:
    """Probabilities, logs and norms are never taken in half precision."""
    return x if x.dtype == torch.float64 else x.float()


def attention_score(attended: Tensor, hidden: Tensor, generate: Tensor) -> Tensor:
    """(..., D), (..., D), (..., 1) -> (..., 1): Eq. 6, then Eq. 9."""
    a = torch.linalg.vector_norm(precise(attended), dim=-1, keepdim=True)
    h = torch.linalg.vector_norm(precise(hidden), dim=-1, keepdim=True)
    score: Tensor = 1 - generate * h / (a + h + TINY)  # p·a/(a+h) + (1-p)
    return score


def mix_copies(words: Tensor, generate: Tensor, attention: Tensor, copies: Tensor) -> Tensor:
    """Eq. 8, without gradients: (N, V), (N, 1), (N, S), (N, S) output ids -> (N, X)."""
    (n, v), s = words.shape, attention.shape[1]
    mixed = words.new_empty(n, v + s)
    torch.mul(words, generate, out=mixed[:, :v])
    mixed[:, v:] = 0
    return mixed.scatter_add_(1, copies, attention * (1 - generate))


def confidence(mixed: Tensor, base: Tensor | None, score: Tensor) -> Tensor:
    """Eq. 5, without gradients: (N, X), (N, V), (N, 1) -> (N, X)."""
    if base is None:
        return mixed.clone()
    result = mixed * score
    result[:, : base.shape[1]].addcmul_(base, 1 - score)  # it gives copy-only words nothing
    return result


class Calibrated(NamedTuple):
    weights: Tensor  # (N, X): the numerator of Eq. 10
    log_confidence: Tensor  # (N, X)


def calibrate(mixed: Tensor, confidences: Tensor, kappa: Tensor) -> Calibrated:
    """Eq. 10 before normalising, without gradients. Overwrites `confidences`."""
    logs = confidences.clamp_(min=TINY).log_()
    return Calibrated((logs * kappa).exp_().mul_(mixed), logs)
