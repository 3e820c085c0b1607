"""Training the learned verifier on fairseq's trainer."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from fairseq import options
from fairseq.criterions import FairseqCriterion
from fairseq.data import FairseqDataset, data_utils
from fairseq.dataclass import FairseqDataclass
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.logging import metrics
from fairseq.models import BaseFairseqModel, register_model
from fairseq.tasks import FairseqTask, register_task
from fairseq_cli import train as fairseq_train

from cdec.errors import CdecError
from cdec.models import int8
from cdec.models.devices import choose_device
from cdec.plugins.arguments import training_parser
from cdec.plugins.trainer import CdecTrainer
from cdec.process import cpu_has_bf16, limit_kernel_caches
from cdec.verify.learned.network import Batch, Network
from cdec.verify.training.labels import Example
from cdec.verify.training.objective import Targets, collate, loss

_NAME = "cdec_verifier"
_WARMUP = 0.06  # of the updates


class _Dataset(FairseqDataset):
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self.sizes = np.array([len(example.window.ids) for example in examples])

    def __getitem__(self, index: int) -> Example:
        return self._examples[index]

    def __len__(self) -> int:
        return len(self._examples)

    def num_tokens(self, index: int) -> int:
        return int(self.sizes[index])

    def num_tokens_vec(self, indices: Any) -> Any:
        return self.sizes[indices]

    def ordered_indices(self) -> Any:
        # Lengths are only roughly sorted, so that each batch mixes the sources.
        return np.argsort(self.sizes * np.random.uniform(0.85, 1.15, len(self)))

    def collater(self, samples: Sequence[Example]) -> dict[str, Any]:
        batch, targets = collate(samples)
        words = sum(len(example.weights) for example in samples)
        return {"batch": list(batch), "targets": list(targets), "ntokens": words}


@register_task(_NAME, dataclass=FairseqDataclass)
class _Task(FairseqTask):
    source_dictionary = target_dictionary = None


@register_model(_NAME, dataclass=FairseqDataclass)
class _Model(BaseFairseqModel):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network


class _Criterion(FairseqCriterion):
    def forward(self, model: _Model, sample: Any) -> tuple[torch.Tensor, int, dict[str, Any]]:
        batch, targets = Batch(*sample["batch"]), Targets(*sample["targets"])
        is_faster = batch.ids.is_cuda or cpu_has_bf16()
        with torch.autocast(batch.ids.device.type, torch.bfloat16, enabled=is_faster):
            total = loss(model.network, batch, targets)
        words = sample["ntokens"]
        log = {"loss": total.detach(), "ntokens": words, "nsentences": len(batch.ids)}
        return total, words, log

    @staticmethod
    def reduce_metrics(logging_outputs: Sequence[dict[str, Any]]) -> None:
        total, words = (sum(log[key] for log in logging_outputs) for key in ("loss", "ntokens"))
        metrics.log_scalar("loss", total / words, words, round=3)


def fit(network: Network, examples: Sequence[Example], flags: Sequence[str]) -> None:
    """Train the network in place. `flags` are fairseq-train's, such as `--lr` and `--max-epoch`."""
    cfg = _configuration(flags)
    torch.manual_seed(cfg.common.seed)
    task, dataset = _Task(cfg.task), _Dataset(examples)
    task.datasets[cfg.dataset.train_subset] = dataset
    with data_utils.numpy_seed(cfg.common.seed):
        batches = dataset.batch_by_size(dataset.ordered_indices(), cfg.dataset.max_tokens)
    updates = cfg.lr_scheduler.total_num_update = len(batches) * cfg.optimization.max_epoch
    cfg.optimization.max_update = min(cfg.optimization.max_update or updates, updates)
    cfg.lr_scheduler.warmup_updates = int(_WARMUP * updates)
    logging.getLogger("fairseq.logging.progress_bar").setLevel(logging.INFO)

    metrics.reset()
    limit_kernel_caches()
    if int8.runs_on(choose_device("cpu" if cfg.common.cpu else None)):
        int8.quantise(network.encoder.frozen)
    trainer = CdecTrainer(cfg, task, _Model(network), _Criterion(task))
    epochs = trainer.get_train_iterator(epoch=1, load_dataset=False)
    trainer.lr_step_begin_epoch(1)
    try:
        while not fairseq_train.train(cfg, trainer, task, epochs)[1]:
            pass
    except FloatingPointError as error:
        raise CdecError("the loss is not finite (NaN or Inf); lower --lr") from error


def _configuration(flags: Sequence[str]) -> Any:
    parser = training_parser("cdec-verifier", _NAME)
    fixed = f"""--arch {_NAME} --optimizer cdec_adam --adam-betas (0.9,0.98) --weight-decay 0.01
        --clip-norm 1 --lr-scheduler polynomial_decay --total-num-update 1 --no-save
        --disable-validation --log-format simple --num-workers 0 --required-batch-size-multiple 1"""
    return convert_namespace_to_omegaconf(
        options.parse_args_and_arch(parser, [*fixed.split(), *flags])
    )
