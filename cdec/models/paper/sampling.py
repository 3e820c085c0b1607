"""Choosing which target words to keep: Q of Eq. 14 and 15.

A skipped word advances neither RNN, so one decoder state gives the confidence of every word
that is left. A sampler therefore jumps straight to the next kept position.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn import functional as F

from cdec.models.confidence import TINY


@dataclass(frozen=True)
class KeepRule:
    rho: float = 0.5
    gamma: float = 1 / 16

    def logit(self, log_confidence: Tensor) -> Tensor:
        """Eq. 14: Q(keep) = C^ρ / (C^ρ + γ^ρ) is the sigmoid of this."""
        return self.rho * (log_confidence - math.log(self.gamma))


class Jump(NamedTuple):
    """The next kept position of each sample; all (B, K)."""

    position: Tensor
    parents: Tensor | None = None  # the sample that each one extends, if not itself
    valid: Tensor | None = None  # False while there are fewer than K distinct samples


class Sampler(Protocol):
    samples: int

    def jump(self, confidences: Tensor, previous: Tensor) -> Jump:
        """(B, K, T) confidences after the kept prefix, which ends at `previous` (B, K).

        The last position of a target is always kept, or samples would teach the model not to
        stop. A sample that has reached it stays there.
        """


class KeepAll:
    """Eq. 11 trains on the whole target."""

    samples = 1

    def __init__(self, last: Tensor) -> None:
        self._last = last[:, None]

    def jump(self, confidences: Tensor, previous: Tensor) -> Jump:
        return Jump(torch.minimum(previous + 1, self._last))


class Independent:
    """K independent draws from Q, which make the average in Eq. 18 unbiased."""

    def __init__(self, rule: KeepRule, last: Tensor, uniform: Tensor) -> None:
        """`uniform` is (B, K, T); a word is kept if its number is below Q(keep)."""
        self.samples = uniform.shape[1]
        self._last = last[:, None]
        self._steps = torch.arange(uniform.shape[2], device=uniform.device)
        self._needed = rule.gamma * (uniform.logit() / rule.rho).exp()  # Eq. 14, solved for C

    def jump(self, confidences: Tensor, previous: Tensor) -> Jump:
        kept = (confidences > self._needed) & (self._steps > previous[..., None])
        return Jump(torch.where(kept, self._steps, self._last[..., None]).amin(-1))


class WithoutReplacement:
    """Stochastic beam search (Kool et al. 2019): K distinct subsequences."""

    def __init__(self, rule: KeepRule, last: Tensor, samples: int, length: int) -> None:
        self.samples = samples
        self._rule = rule
        self._last = last[:, None, None]
        self._steps = torch.arange(length, device=last.device)
        self._log_q = torch.full((len(last), samples), -torch.inf, device=last.device)
        self._log_q[:, 0] = 0
        self._perturbed = self._log_q.clone()  # a Gumbel draw around each log Q

    def jump(self, confidences: Tensor, previous: Tensor) -> Jump:
        steps, last = self._steps, self._last
        logit = self._rule.logit(confidences.clamp(min=TINY).log()).float()
        optional = (steps > previous[..., None]) & (steps < last)  # (B, K, T)
        skip = F.logsigmoid(-logit) * optional
        log_q = self._log_q[..., None] + skip.cumsum(-1) - skip + F.logsigmoid(logit) * optional
        log_q = log_q.masked_fill(~optional & (steps != last), -torch.inf)

        # Children's Gumbels, conditioned on their maximum being the parent's.
        gumbel = log_q - torch.empty_like(log_q).exponential_().clamp(min=TINY).log()
        below_top = torch.log(-torch.expm1(gumbel - gumbel.amax(-1, keepdim=True)))
        perturbed = -torch.logaddexp(-self._perturbed[..., None], below_top - gumbel)
        perturbed = perturbed.masked_fill(log_q == -torch.inf, -torch.inf)

        self._perturbed, chosen = perturbed.flatten(1).topk(self.samples)
        valid = self._perturbed > -torch.inf
        self._log_q = log_q.flatten(1).gather(1, chosen)
        position = torch.where(valid, chosen % len(steps), last[..., 0])
        return Jump(position, chosen // len(steps), valid)
