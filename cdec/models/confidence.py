"""The confidence score and calibration: Eq. 5 to 10, over the whole output vocabulary."""

import torch
from torch import Tensor

TINY = 1e-30  # stands for zero under a logarithm
_CACHED_FLOATS = 1 << 17


def precise(x: Tensor) -> Tensor:
    """Probabilities, logs and norms are never taken in half precision."""
    return x if x.dtype == torch.float64 else x.float()


def attention_score(attended: Tensor, hidden: Tensor, generate: Tensor) -> Tensor:
    """(..., D), (..., D), (..., 1) -> (..., 1): Eq. 6, then Eq. 9."""
    a = torch.linalg.vector_norm(precise(attended), dim=-1, keepdim=True)
    h = torch.linalg.vector_norm(precise(hidden), dim=-1, keepdim=True)
    score: Tensor = 1 - generate * h / (a + h + TINY)  # p·a/(a+h) + (1-p)
    return score


def moved_share(given: Tensor, without: Tensor) -> Tensor:
    """(N, V), (N, V) -> (N, 1): the share of the probability that the record moves.

    It is a Transformer's attention score, in place of Eq. 6.
    """
    return (given - without).abs_().sum(-1, keepdim=True).div_(2).clamp_(max=1)


def cached_rows(x: Tensor) -> list[slice]:
    """Groups of the rows of (N, …, V) small enough to stay in a CPU's cache between steps."""
    size = max(4, _CACHED_FLOATS * torch.get_num_threads() // x.shape[-1]) if x.is_cpu else len(x)
    return [slice(start, start + size) for start in range(0, len(x), size)]


def mix_copies(
    words: Tensor, generate: Tensor, attention: Tensor, copies: Tensor, out: Tensor | None = None
) -> Tensor:
    """Eq. 8, without gradients: (N, V), (N, 1), (N, S), (N, S) output ids -> (N, X)."""
    (n, v), s = words.shape, attention.shape[1]
    mixed = words.new_empty(n, v + s) if out is None else out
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


def calibrate(mixed: Tensor, confidences: Tensor, kappa: Tensor) -> Tensor:
    """Make `mixed` the numerator of Eq. 10, and `confidences` their logs; both (N, X), in place."""
    logs = confidences.clamp_(min=TINY).log_()
    return mixed.mul_((logs * kappa).exp_())


def reweigh(mixed: Tensor, base: Tensor | None, score: Tensor, kappa: Tensor) -> None:
    """`calibrate` for the search, which needs no logs and normalises each row itself.

    It uses C / Ã for C: the factor cancels in Eq. 10, and leaving it out saves a pass over V.
    """
    scaled, v = torch.empty_like(mixed), 0
    if base is not None:
        v, odds = base.shape[1], (1 - score) / score.clamp(min=1e-6)
        torch.addcmul(mixed[:, :v], base, odds, out=scaled[:, :v])
    scaled[:, v:] = mixed[:, v:]
    mixed.mul_(scaled.clamp_(min=TINY).log_().mul_(kappa).exp_())
