"""The values of fairseq's flags that `cdec-train` uses unless it is given others."""

import math
from dataclasses import asdict
from typing import Any

from cdec import training_flags as flags
from cdec.models.families import family_named
from cdec.process import cpu_has_bf16

_SMALL, _LARGE = 5_000, 100_000  # training pairs
_MOST_ON_CPU = 8_000  # pairs that the default model reads in all: about a quarter of an hour


def plugins(arch: str) -> dict[str, Any]:
    # fairseq leaves a model's flags out of the namespace unless they are given.
    groups = flags.TransformerFlags, flags.ModelFlags, flags.PretrainedFlags, flags.BertToRnnFlags
    method = flags.FormFlags, flags.ConfidenceFlags
    own = {k: v for group in (*groups, *method) for k, v in asdict(group()).items()}
    return own | {
        "task": "cdec",
        "criterion": "cdec_variational" if flags.is_confident(arch) else "cdec_likelihood",
        "optimizer": "cdec_adam",
        "lr_scheduler": "polynomial_decay",
    }


def default_tune(pairs: int, arch: str, faithful: bool, model_type: str, complete: bool) -> str:
    """On a small corpus, training T5's encoder takes most of the time and adds little.

    Texts that are `complete`, and state every field, are the exception: a frozen encoder does not
    tell well enough which field is a yes and which a no.
    """
    quick = (arch == flags.DEFAULT_ARCH and not complete) or (arch == "seq2seq" and faithful)
    return "decoder" if quick and "t5" in model_type and pairs < _SMALL else "all"


def defaults(
    pairs: int,
    arch: str,
    form: str,
    batch_size: int | None,
    batches_an_update: int,
    model_type: str,
    tune: str,
    cpu: bool,
) -> dict[str, Any]:
    """The schedule follows the corpus and not `--max-update`, so a run that is stopped early and
    taken further equals one that ran straight through."""
    family = family_named(arch, form)
    transformer = family.transformer
    usual = (16 if pairs < _SMALL else 32 if pairs < _LARGE else 64) // (2 if transformer else 1)
    batch_size = batch_size or usual
    an_epoch = math.ceil(math.ceil(pairs / batch_size) / batches_an_update)
    epochs = family.epochs
    epochs = max(round(epochs / 5), 1, round(epochs * (1400 / pairs) ** family.epoch_decay))
    is_default = arch == flags.DEFAULT_ARCH
    # The longer the default model trains on few pairs, the more of their guesses it makes its own.
    fewest, most_epochs = (75, 20) if is_default else (200, 20) if transformer else (400, 200)
    updates = an_epoch * max(epochs, min(math.ceil(fewest / an_epoch), most_epochs))
    if is_default and cpu:
        updates = min(updates, math.ceil(_MOST_ON_CPU / batch_size / batches_an_update))
    rate = 6e-3 if pairs < _SMALL else 4e-3 if pairs < _LARGE else 2e-3
    values = plugins(arch) | {
        "encoder_embed_dim": 128 if pairs < _LARGE else 200,
        "form": form,
        "tune": tune,
        "variational_after": int(updates * family.whole_text_share),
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
    if family.pretrained:
        values["warmup_updates"] = min(4000, updates // 10 + 1)
    if transformer:
        # T5's weights are on a larger scale than BERT's or BART's.
        values["lr"] = [1e-3 if "t5" in model_type else 1e-4]
    values |= family.defaults
    if is_default and "t5" in model_type:
        values["lr"] = [6e-4 if tune == "decoder" else 5e-4]
    elif tune == "decoder":
        values["lr"] = [3e-3]  # with `decoder`, the rate is a share of each weight's size
    if is_default or tune == "decoder":
        # Too few records to choose an epoch by, so validation waits for the end.
        values |= {"valid_records": 64, "batch_size_valid": 64}
        values["validate_interval"] = math.ceil(updates / an_epoch)
        values["autocast_bf16"] = cpu and cpu_has_bf16()
    return values
