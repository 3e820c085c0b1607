"""fairseq's trainer, changed so that it never drops a batch, and resumes in any precision.

With `--tune decoder` on a CPU, it also makes the frozen parts of the model cheap.
"""

from typing import Any

import torch
from fairseq.optim import AMPOptimizer
from fairseq.trainer import Trainer

from cdec.models import int8
from cdec.models.pretrained import frozen

_SCALER = "cdec_loss_scaler"  # in a checkpoint's `extra_state`
_SCALE_WINDOW = 2000  # updates with no overflow before the loss scale doubles; torch's default


class CdecTrainer(Trainer):
    def __init__(self, cfg: Any, task: Any, model: Any, *rest: Any) -> None:
        super().__init__(cfg, task, model, *rest)
        decoder_only = getattr(cfg.model, "tune", "") == "decoder"
        if decoder_only and not cfg.model.train_embeddings and int8.runs_on(self.device):
            frozen.encode_once(model.network.backbone.get_encoder())
            frozen.cheapen_output(model.network.backbone.get_output_embeddings())

    def train_step(self, samples: list[Any], raise_oom: bool = True) -> Any:
        # fairseq would skip the batch at every third fp16 overflow. With its count held back, it
        # tries again at half the loss scale until the batch fits or --min-loss-scale stops the run.
        self._amp_retries = -1
        # Out of memory, it would go on without the batch, and so without the longest texts.
        return super().train_step(samples, raise_oom=True)

    def state_dict(self) -> Any:
        state = super().state_dict()
        if self.cfg.common.amp:
            state["extra_state"][_SCALER] = self.optimizer.scaler.state_dict()
        return state

    def load_checkpoint(self, *args: Any, **options: Any) -> Any:
        extra_state = super().load_checkpoint(*args, **options)
        if self.cfg.common.amp and _SCALER in (extra_state or {}):
            self.optimizer.scaler.load_state_dict(extra_state[_SCALER])
        return extra_state

    def _build_optimizer(self) -> None:
        super()._build_optimizer()
        common = self.cfg.common
        if common.amp:
            # fairseq's scaler ignores --amp-scale-window, and does nothing on a CPU.
            self._optimizer._grad_scaler = torch.amp.GradScaler(
                self.device.type,
                init_scale=common.fp16_init_scale,
                growth_interval=common.amp_scale_window or _SCALE_WINDOW,
            )
        if self._optim_history:
            # fairseq resumes only an optimiser of the same name, but AMPOptimizer is a wrapper
            # whose stored state is that of the optimiser inside it.
            last, name = self._optim_history[-1], type(self._optimizer).__name__
            if AMPOptimizer.__name__ in (last["optimizer_name"], name):
                last["optimizer_name"] = name
