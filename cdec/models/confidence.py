"""The confidence score and calibration: Eq. 5 to 10.

Eq. 5 is written here and nowhere else. Every loss and every search looks it up by name.
"""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.errors import CdecError

TINY = 1e-30  # stands for zero under a logarithm
_CACHED_FLOATS = 1 << 17

# Of the attention score, the model's probability and the base LM's. It acts element by element,
# on tensors that broadcast, and gives values from 0 to 1.
Formula = Callable[[Tensor, Tensor, Tensor], Tensor]
_FORMULAS: dict[str, Formula] = {}


def register_confidence(name: str) -> Callable[[Formula], Formula]:
    """Decorate a function that takes the place of Eq. 5 under `cdec-train --confidence NAME`."""

    def register(formula: Formula) -> Formula:
        _FORMULAS[name] = formula
        return formula

    return register


@register_confidence("paper")
def confidence(attention: Tensor, model: Tensor, base: Tensor) -> Tensor:
    """Eq. 5: the model's probability as far as it attends to the record, else the base LM's."""
    return attention * model + (1 - attention) * base


def formula_named(name: str) -> Formula:
    if name not in _FORMULAS:
        raise CdecError(
            f"there is no confidence formula {name!r}; give the --user-dir that registers it, "
            f"or one of {', '.join(_FORMULAS)}"
        )
    return _FORMULAS[name]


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


def log_confidences(formula: Formula, score: Tensor, mixed: Tensor, base: Tensor | None) -> Tensor:
    """Score every output id: (N, 1), (N, X), (N, V) -> (N, X).

    The base LM gives a copy-only word nothing. With no base LM, confidence is the probability.
    """
    if base is not None:
        copy_only = mixed.shape[1] - base.shape[1]
        base = F.pad(base, (0, copy_only)) if copy_only else base
        mixed = formula(score, mixed, base).expand_as(mixed)
    return mixed.clamp(min=TINY).log_()


def calibrate(mixed: Tensor, logs: Tensor, kappa: Tensor) -> Tensor:
    """Make `mixed` the numerator of Eq. 10, in place. `logs` are its (N, X) `log_confidences`."""
    return mixed.mul_((logs * kappa).exp_())
