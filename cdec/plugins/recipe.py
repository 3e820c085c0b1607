"""The values of fairseq's flags that `cdec-train` uses unless it is given others."""

import math
from dataclasses import asdict
from typing import Any

from cdec.corpus.folder import Corpus
from cdec.training_flags import AblationFlags, ModelFlags

_SMALL, _LARGE = 5_000, 100_000  # training pairs


def plugins(arch: str) -> dict[str, Any]:
    # fairseq leaves a model's flags out of the namespace unless they are given.
    return (
        asdict(ModelFlags())
        | asdict(AblationFlags())
        | {
            "task": "cdec",
            "criterion": "cdec_likelihood" if arch == "pointer_generator" else "cdec_variational",
            "optimizer": "cdec_adam",
            "lr_scheduler": "polynomial_decay",
        }
    )


def defaults(
    corpus: Corpus, arch: str, batch_size: int | None, batches_an_update: int
) -> dict[str, Any]:
    """The schedule follows the corpus and not `--max-update`, so a run that is stopped early and
    taken further equals one that ran straight through."""
    pairs = corpus.counts["train"]["pairs"]
    batch_size = batch_size or (16 if pairs < _SMALL else 32 if pairs < _LARGE else 64)
    an_epoch = math.ceil(math.ceil(pairs / batch_size) / batches_an_update)
    epochs = max(5, round(24 * (1400 / pairs) ** 0.35))
    updates = an_epoch * max(epochs, min(math.ceil(400 / an_epoch), 200))
    rate = 6e-3 if pairs < _SMALL else 4e-3 if pairs < _LARGE else 2e-3
    return plugins(arch) | {
        "encoder_embed_dim": 128 if pairs < _LARGE else 200,
        "lr": [rate],
        "warmup_updates": min(1000, updates // 30 + 1),
        "total_num_update": updates,
        "end_learning_rate": None,  # a twentieth of --lr
        "clip_norm": 1.0,
        "batch_size": batch_size,
        "batch_size_valid": 64,
        "best_checkpoint_metric": "parent_f1",
        "maximize_best_checkpoint_metric": True,
        "no_epoch_checkpoints": True,
        "save_interval_updates": 2000 if an_epoch > 3000 else 0,
        "keep_interval_updates": 1,
        # A batch is a few slices of a mapped file; workers and prefetching only add risk.
        "num_workers": 0,
        "data_buffer_size": 0,
        "log_format": "none",
        "load_checkpoint_on_all_dp_ranks": True,
    }
