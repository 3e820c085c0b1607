"""The values of fairseq's flags that `cdec-train` uses unless it is given others."""

import math
from dataclasses import asdict
from typing import Any

from cdec import training_flags as flags

_SMALL, _LARGE = 5_000, 100_000  # training pairs
_EPOCHS = {
    "seq2seq": 2,
    "bert_to_bert": 3,
    "bert_to_rnn": 6,
    "structure_aware_seq2seq": 12,
}  # at 1,400 pairs


def plugins(arch: str) -> dict[str, Any]:
    # fairseq leaves a model's flags out of the namespace unless they are given.
    groups = flags.TransformerFlags, flags.ModelFlags, flags.PretrainedFlags, flags.BertToRnnFlags
    own = {k: v for group in (*groups, flags.AblationFlags) for k, v in asdict(group()).items()}
    return own | {
        "task": "cdec",
        "criterion": "cdec_variational" if flags.is_confident(arch) else "cdec_likelihood",
        "optimizer": "cdec_adam",
        "lr_scheduler": "polynomial_decay",
    }


def defaults(
    pairs: int, arch: str, batch_size: int | None, batches_an_update: int, model_type: str
) -> dict[str, Any]:
    """The schedule follows the corpus and not `--max-update`, so a run that is stopped early and
    taken further equals one that ran straight through."""
    family = flags.family(arch)
    transformer = family in flags.TRANSFORMERS
    usual = (16 if pairs < _SMALL else 32 if pairs < _LARGE else 64) // (2 if transformer else 1)
    batch_size = batch_size or usual
    an_epoch = math.ceil(math.ceil(pairs / batch_size) / batches_an_update)
    epochs = _EPOCHS.get(family, 24)
    epochs = max(round(epochs / 5), 1, round(epochs * (1400 / pairs) ** 0.35))
    fewest, most_epochs = (200, 20) if transformer else (400, 200)
    updates = an_epoch * max(epochs, min(math.ceil(fewest / an_epoch), most_epochs))
    rate = 6e-3 if pairs < _SMALL else 4e-3 if pairs < _LARGE else 2e-3
    values = plugins(arch) | {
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
    if family in flags.PRETRAINED:
        values["warmup_updates"] = min(4000, updates // 10 + 1)
        # Skipping from the start, a short run drops the copied words before it can copy.
        values["variational_after"] = updates // 3
    if transformer:
        # T5's weights are on a larger scale than BERT's or BART's.
        t5 = "t5" in model_type
        values |= {"lr": [1e-3 if t5 else 1e-4], "dropout": flags.TransformerFlags.dropout}
        values |= {"valid_beam": 1, "valid_records": 200, "batch_size_valid": 32}
        values |= {"rho": 1.0, "num_samples": 1}
    elif family == "bert_to_rnn":  # Table 1
        values |= {"rho": 0.75, "gamma": 1 / 8, "score_lambda": 1 / 64, "dropout": 0.1}
    return values
