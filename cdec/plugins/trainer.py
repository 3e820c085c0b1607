"""fairseq's trainer, changed so that it never drops a batch, and resumes in any precision.

With `--tune decoder` on a CPU, it also makes the frozen parts of the model cheap.
"""

import logging
from typing import Any

import torch
from fairseq.distributed import utils as distributed
from fairseq.optim import AMPOptimizer
from fairseq.trainer import Trainer
from fairseq_cli import train as fairseq_train

from cdec.models import int8
from cdec.models.pretrained import frozen
from cdec.process import limit_kernel_caches, tune_process

_SCALER = "cdec_loss_scaler"  # in a checkpoint's `extra_state`
_SCALE_WINDOW = 2000  # updates with no overflow before the loss scale doubles; torch's default
_train_epoch = fairseq_train.train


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
            self._optimizer._grad_scaler = torch.amp.GradScaler(  # noqa: SLF001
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


def train_in_process(cfg: Any) -> None:
    """Run fairseq's training loop with `CdecTrainer`. Each process of a run calls this."""
    master = distributed.is_master(cfg.distributed_training)
    logging.getLogger().setLevel(logging.ERROR)
    logging.getLogger("cdec").setLevel(logging.INFO if master else logging.ERROR)
    logging.getLogger("cdec.plugins.progress").disabled = cfg.common.log_format != "none"
    logging.getLogger("fairseq.logging.progress_bar").setLevel(
        logging.INFO if master else logging.ERROR
    )
    fairseq_train.train, fairseq_train.Trainer = _train_epoch_unless_done, CdecTrainer
    tune_process()
    if cfg.task.autocast_bf16:
        limit_kernel_caches()
    fairseq_train.main(cfg)


def _train_epoch_unless_done(cfg: Any, trainer: Any, *rest: Any) -> Any:
    """fairseq asks whether to stop only after a step, so rerunning a finished run would add one."""
    waited = getattr(fairseq_train.should_stop_early, "num_runs", 0)
    if (
        0 < cfg.optimization.max_update <= trainer.get_num_updates()
        or 0 < cfg.checkpoint.patience <= waited
    ):
        return [None], True
    return _train_epoch(cfg, trainer, *rest)
