"""Comparing a resumed run with the one that wrote its checkpoint: its data, and its flags."""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cdec.corpus.folder import Corpus
from cdec.errors import CdecError
from cdec.store.checkpoint import EarlierRun
from cdec.versions import checksum, reading_stored

logger = logging.getLogger(__name__)

# These shape the updates, and a resumed run takes them from its own command line.
_FLAGS = (
    "lr", "lr_scheduler", "warmup_updates", "total_num_update", "batch_size", "max_tokens",
    "update_freq", "clip_norm", "weight_decay", "seed",
)  # fmt: skip


def describe_data(corpus: Corpus, train_subset: str, valid_subset: str) -> dict[str, Any]:
    """Return the sizes and checksums of the splits that a run learns from and validates on."""

    def describe(name: str) -> dict[str, Any]:
        files, counts = corpus.files(name), corpus.counts[name]
        with reading_stored(files.records, "run cdec-preprocess again"):
            return {
                "records": counts["records"],
                "pairs": counts["pairs"],
                "content": checksum(files.records),
                "ids": list(map(checksum, files.arrays)),
            }

    roles = {"training": train_subset, "validation": valid_subset.split(",")[0]}
    return {role: describe(name) for role, name in roles.items() if name in corpus.counts}


def check_same_data(
    run: EarlierRun, checkpoint: Path, corpus: Corpus, given: argparse.Namespace
) -> None:
    if run.data is None:
        logger.warning(
            "%s: does not record its data, so only the vocabulary is checked", checkpoint
        )
        return
    corpus.split(given.train_subset)  # damage is better reported as such
    now = describe_data(corpus, given.train_subset, given.valid_subset)
    if differences := list(_differences(run.data, now)):
        raise CdecError(
            f"{checkpoint}: was trained on data that does not match {corpus.path}: "
            f"{', and '.join(differences)}; give the same data, or choose another --save-dir, "
            "with --finetune-from-model to build on it"
        )


def _differences(before: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for role in sorted(before.keys() & now.keys()):
        old, new = before[role], now[role]
        if old["records"] != new["records"]:
            yield f"the {role} set has {new['records']:,} records, not {old['records']:,}"
        elif old["pairs"] != new["pairs"]:
            yield f"the {role} set has {new['pairs']:,} texts, not {old['pairs']:,}"
        elif old["content"] != new["content"]:
            yield f"the {role} set has as many records, but their values, texts or order differ"
        elif old["ids"] != new["ids"]:
            yield f"the {role} set has the same records, but preprocessed in another way"


def log_changed_flags(run: EarlierRun, args: argparse.Namespace) -> None:
    """Log each flag that differs from the earlier run's, whether it was changed or left out."""
    for name in _FLAGS:
        if name in run.flags and name in args and run.flags[name] != getattr(args, name):
            flag, values = f"--{name.replace('_', '-')}", (run.flags[name], getattr(args, name))
            logger.warning(
                "%s was %s in the checkpoint; this run uses %s", flag, *map(_shown, values)
            )


def _shown(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(_shown, value))
    return "unset" if value is None else str(value).removesuffix(".0")
