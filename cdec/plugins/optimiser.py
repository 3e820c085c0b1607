"""Adam as one fused kernel; fairseq's own is a Python loop unless apex is installed."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import FairseqAdamConfig


@register_optimizer("cdec_adam", dataclass=FairseqAdamConfig)
class FusedAdam(FairseqOptimizer):
    def __init__(self, cfg: FairseqAdamConfig, params: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        scaled = defaultdict(list)
        for weight in params:
            scaled[getattr(weight, "lr_scale", 1.0)].append(weight)
        # fairseq reads the rate from the first group.
        self._scales = sorted(scaled, key=lambda scale: scale != 1)
        groups = [{"params": scaled[scale]} for scale in self._scales]
        self._optimizer = torch.optim.AdamW(groups, fused=True, **self.optimizer_config)

    def set_lr(self, lr: float) -> None:
        for group, scale in zip(self.param_groups, self._scales, strict=True):
            group["lr"] = lr * scale

    @property
    def optimizer_config(self) -> dict[str, Any]:
        betas = self.cfg.adam_betas
        return {
            "lr": self.cfg.lr[0],
            "betas": tuple(ast.literal_eval(betas) if isinstance(betas, str) else betas),
            "eps": self.cfg.adam_eps,
            "weight_decay": self.cfg.weight_decay,
        }

    def multiply_grads(self, c: Any) -> None:
        torch._foreach_mul_([p.grad for p in self.params if p.grad is not None], c)

    def clip_grad_norm(self, max_norm: float, aggregate_norm_fn: Any = None) -> torch.Tensor:
        limit = max_norm if max_norm > 0 else torch.inf
        return torch.nn.utils.clip_grad_norm_(list(self.params), limit, foreach=True)
