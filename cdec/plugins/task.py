"""The registered task: data, training and validation steps, and the model folder."""

import json
import re
import sys
from argparse import ArgumentParser
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.data import Dictionary
from fairseq.dataclass import FairseqDataclass
from fairseq.logging import metrics
from fairseq.optim.amp_optimizer import AMPOptimizer
from fairseq.tasks import FairseqTask, register_task
from omegaconf import II, MISSING

from cdec.corpus.folder import Corpus, Integers
from cdec.corpus.recoding import Recoded
from cdec.errors import CdecError
from cdec.metrics import scoring
from cdec.options import Options
from cdec.plugins import repairs
from cdec.plugins.architectures import CdecModel
from cdec.plugins.criteria import Likelihood, Sample
from cdec.plugins.dataset import RecordDataset
from cdec.plugins.generator import ConfidentGenerator, generator_named
from cdec.plugins.learning import Learned, learn, learn_tenses
from cdec.plugins.progress import Progress
from cdec.plugins.resuming import describe_data
from cdec.plugins.validation import statistics
from cdec.records import Record
from cdec.store.checkpoint import DATA_KEY, checkpoint_entry, load_checkpoint
from cdec.store.folder import save_folder
from cdec.store.trained import Trained
from cdec.text.codec import Codec
from cdec.training_flags import TaskFlags

_STATISTICS = [f"_cdec_{column}" for column in range(scoring.COLUMNS)]
_MODELS_OWN = ("lenpen", "min_len", "max_len_b")  # the search's flags whose default a model has
_NOT_GIVEN = -99  # fairseq's types have no room for None


@dataclass
class CdecConfig(TaskFlags, FairseqDataclass):
    data: str = field(default=MISSING, metadata={"help": "a folder that cdec-preprocess made"})
    threshold: float = field(default=0.0, metadata={"help": "the least confidence of a word"})
    autocast_bf16: bool = field(default=False, metadata={"help": "what cdec-train's --bf16 sets"})
    start_from: str = field(default="", metadata={"help": "a model to fine-tune, of any corpus"})
    # Without this, a resumed run sees other batches than an uninterrupted one.
    rebuild_batches: bool = field(default=True, metadata={"help": "always on"})
    train_subset: str = II("dataset.train_subset")
    valid_subset: str = II("dataset.valid_subset")
    seed: int = II("common.seed")
    cpu: bool = II("common.cpu")


@register_task("cdec", dataclass=CdecConfig)
class CdecTask(FairseqTask):
    def __init__(self, cfg: CdecConfig) -> None:
        super().__init__(cfg)
        self.corpus = Corpus(cfg.data)
        self.progress = Progress()
        self._printable = Dictionary()
        self._seed, self._bf16 = cfg.seed, cfg.autocast_bf16  # omegaconf is slow to read
        self._codec = self.corpus.codec
        self.training: Trained  # the model that was built last
        self._restored: Trained | None = None
        self._data = ""  # as it was when training began; the folder may be replaced meanwhile

    @classmethod
    def add_args(cls, parser: ArgumentParser) -> None:
        """Also give fairseq-generate the defaults of cdec-generate."""
        super().add_args(parser)
        parser.set_defaults(beam=Options.beam, **dict.fromkeys(_MODELS_OWN, _NOT_GIVEN))

    @classmethod
    def setup_task(cls, cfg: CdecConfig, **_: Any) -> "CdecTask":
        return cls(cfg)

    @property
    def source_dictionary(self) -> Dictionary:
        return self._printable

    @property
    def target_dictionary(self) -> Dictionary:
        return self._printable

    def has_sharded_data(self, split: str) -> bool:
        return False

    def load_dataset(self, split: str, task_cfg: Any = None, **_: Any) -> None:
        generating = task_cfg is not None  # only fairseq-generate passes it
        training = split == self.cfg.train_subset and not generating
        if training and not self._data:
            subsets = self.cfg.train_subset, self.cfg.valid_subset
            self._data = json.dumps(describe_data(self.corpus, *subsets))
        limit = None if training or generating else max(1, self.cfg.valid_records)
        self.datasets[split] = self._dataset(split, self._codec, training, limit)

    def sample_pairs(self, most: int) -> list[tuple[Integers, Integers]]:
        """Return evenly spaced training pairs, in the ids of the corpus's own words."""
        dataset = self._dataset(self.cfg.train_subset, self.corpus.codec, training=True)
        return [dataset[i][2:] for i in range(0, len(dataset), -(-len(dataset) // most))]

    def _dataset(
        self, split: str, codec: Codec, training: bool, limit: int | None = None
    ) -> RecordDataset:
        stored = self.corpus.split(split)
        pairs = self.learned().pairs if training and self.cfg.faithful else None
        ids = Recoded(stored, codec, pairs) if pairs or codec is not self.corpus.codec else stored
        return RecordDataset(ids, training, limit)

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        restored = self._restored if from_checkpoint else None
        model = CdecModel(restored) if restored else super().build_model(cfg)
        self.training, self._codec = model.trained, model.trained.codec
        return model

    def build_criterion(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        criterion = super().build_criterion(cfg, from_checkpoint)
        if not isinstance(criterion, Likelihood):
            raise CdecError("--criterion must be cdec_likelihood, cdec_joint or cdec_variational")
        return criterion

    def learned(self) -> Learned:
        cfg = self.cfg
        return learn(self.corpus, cfg.train_subset, cfg.faithful, cfg.verifier, cfg.cpu)

    def tenses(self) -> str | None:
        return learn_tenses(self.corpus, self.cfg.train_subset, self.cfg.as_of or None)

    def pairs(self, sample: Sample) -> list[Record]:
        """Return a training batch's records, each with its one text."""
        return list(map(self.datasets[sample["split"]].split.pair, sample["pairs"].tolist()))

    def records(self, sample: Sample) -> list[Record]:
        return list(map(self.datasets[sample["split"]].split.record, sample["id"].tolist()))

    def build_generator(self, models: list[Any], args: Any, **_: Any) -> ConfidentGenerator:
        if len(models) > 1 or args.sampling or args.prefix_size or args.score_reference:
            raise CdecError(
                "the cdec task has no ensembles, sampling, prefixes or reference scores"
            )
        if self.cfg.faithful:
            raise CdecError(
                "fairseq-generate cannot show a text's status; use cdec-generate --faithful"
            )
        names = ("beam", "nbest", "max_len_a", "no_repeat_ngram_size", *_MODELS_OWN)
        given = {name: value for name in names if (value := getattr(args, name)) != _NOT_GIVEN}
        options = Options(threshold=self.cfg.threshold, as_of=self.cfg.as_of or None, **given)
        trained = models[0].trained
        trained.prepare(trained.device, None)  # its own precision, as under cdec-generate
        generator = generator_named(self.cfg.generator)(trained, options)
        generator.printable = self._printable
        return generator

    def inference_step(self, generator: Any, models: list[Any], sample: Sample, **_: Any) -> Any:
        sample["records"] = self.records(sample)
        return generator.generate(models, sample)

    def train_step(
        self,
        sample: Sample,
        model: Any,
        criterion: Any,
        optimizer: Any,
        update_num: int,
        ignore_grad: bool = False,
    ) -> tuple[torch.Tensor, int, Sample]:
        # Dropout and sampling follow the batch, not the process that it went to.
        seed, device = hash((self._seed, update_num, sample["key"])) % 2**63, sample["id"].device
        torch.default_generator.manual_seed(seed)
        if device.type == "cuda":
            torch.cuda.manual_seed(seed)
        model.set_num_updates(update_num)
        fp16 = isinstance(optimizer, AMPOptimizer)
        precision = torch.float16 if fp16 else torch.bfloat16
        # Up to torch 2.10, a weight cached in the no-gradient first pass would get no gradient.
        with torch.autocast(device.type, precision, fp16 or self._bf16, cache_enabled=False):
            loss, size, log = criterion(model, sample)
        optimizer.backward(loss * 0 if ignore_grad else loss)
        self.progress.stepped(update_num + 1)
        return loss, size, log

    def optimizer_step(self, optimizer: Any, model: Any, update_num: int) -> None:
        if isinstance(optimizer, AMPOptimizer):
            # fairseq unscales through torch's optimiser, then steps through its own wrapper. The
            # scaler takes them for two, and would divide the gradients by the scale again.
            optimizer.scaler.step(optimizer.optimizer)
            optimizer.scaler.update()
        else:
            optimizer.step()

    def valid_step(self, sample: Sample, model: Any, criterion: Any) -> tuple[Any, int, Sample]:
        """Also decodes. It stays in float32, which is what the model folder is used in."""
        loss, size, log = super().valid_step(sample, model, criterion)
        options, kind = Options(beam=self.cfg.valid_beam), generator_named(self.cfg.generator)
        sums = statistics(kind(self.training, options), self.records(sample))
        return loss, size, log | dict(zip(_STATISTICS, sums.tolist(), strict=True))

    def reduce_metrics(self, logs: list[Sample], criterion: Any) -> None:
        super().reduce_metrics(logs, criterion)
        if any(_STATISTICS[0] in log for log in logs):
            _log_scores(logs)

    def post_validate(self, model: Any, stats: dict[str, Any], _: Any) -> None:
        kappa = self.training.model.kappa
        self.progress.validated(stats, None if kappa is None else kappa.item())

    def begin_epoch(self, epoch: int, model: Any) -> None:
        self.progress.epoch = epoch

    def state_dict(self) -> dict[str, str]:
        return {"vocabulary": self.corpus.codec.fingerprint()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state["vocabulary"] != self.corpus.codec.fingerprint():
            raise CdecError(f"{self.cfg.data}: does not match the checkpoint; give its own data")
        self._restored = state[repairs.RESTORE]()

    def get_checkpoint_dict(self) -> dict[str, Any]:
        # fairseq forgets how much patience it has used; it keeps that on a function.
        patience = {type(self).__name__: dict(_patience())}
        return checkpoint_entry(self.training) | patience | {DATA_KEY: self._data}

    def set_checkpoint_dict(self, state: dict[str, Any]) -> None:
        _patience().update(state)

    def post_save(self, path: str, updates: int) -> None:
        export(Path(path))


def export(checkpoint: Path) -> Path:
    """Write the model folder from the best checkpoint beside this one, or else from this one."""
    folder = checkpoint.with_name("model")
    save_folder(load_checkpoint(best_beside(checkpoint)), folder)
    return folder


def best_beside(checkpoint: Path) -> Path:
    suffix = re.sub(r"^checkpoint(_last|_best|\d+|_\d+_\d+)?", "", checkpoint.name)
    best = checkpoint.with_name(f"checkpoint_best{suffix}")
    return best if best.exists() else checkpoint


def _patience() -> dict[str, Any]:
    trainer = sys.modules.get("fairseq_cli.train")
    return vars(trainer.should_stop_early) if trainer else {}


def _log_scores(logs: list[Sample]) -> None:
    records = float(sum(log.get("nsentences", 0) for log in logs))
    sums = [float(sum(log.get(name, 0) for log in logs)) for name in _STATISTICS]
    for name, total in zip(_STATISTICS, sums, strict=True):
        metrics.log_scalar_sum(name, total)
    columns = {"parent_precision": scoring.PRECISION, "parent_recall": scoring.RECALL}
    for name, column in (columns | {"parent_f1": scoring.F1, "length": scoring.LENGTH}).items():
        metrics.log_scalar(name, sums[column] / records, records, round=3)
    metrics.log_derived(
        "bleu",
        lambda meters: round(scoring.bleu_of(np.array([meters[n].sum for n in _STATISTICS])), 2),
    )
