"""Adam as one fused kernel; fairseq's own is a Python loop unless apex is installed."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import FairseqAdamConfig

_LEAST_SIZE = 1e-3  # so that a weight that starts at zero can move


@register_optimizer("cdec_adam", dataclass=FairseqAdamConfig)
class FusedAdam(FairseqOptimizer):
    """A weight learns at `--lr` times its `lr_scale`, or with `lr_by_size`, times its size."""

    def __init__(self, cfg: FairseqAdamConfig, params: Iterable[torch.Tensor]) -> None:
        super().__init__(cfg)
        scaled, sized = defaultdict(list), []
        for weight in params:
            if getattr(weight, "lr_by_size", False):
                # As in Adafactor. A checkpoint keeps the size, so a resumed run has the same one.
                size = weight.detach().square().mean().sqrt().item()
                sized.append({"params": [weight], "size": max(size, _LEAST_SIZE)})
            else:
                scaled[getattr(weight, "lr_scale", 1.0)].append(weight)
        scales = sorted(scaled, key=lambda scale: scale != 1)  # the order in stored checkpoints
        groups = [{"params": scaled[scale]} for scale in scales] + sized
        self._scales = scales + [1.0] * len(sized)
        self._lr: float = cfg.lr[0]
        self._optimizer = torch.optim.AdamW(groups, fused=True, **self.optimizer_config)

    def get_lr(self) -> float:
        return self._lr

    def set_lr(self, lr: float) -> None:
        self._lr = lr
        for group, scale in zip(self.param_groups, self._scales, strict=True):
            group["lr"] = lr * scale * group.get("size", 1.0)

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
