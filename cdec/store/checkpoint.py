"""Reading a training checkpoint without fairseq, and what cdec adds to one."""

import argparse
import base64
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch

from cdec.errors import CdecError
from cdec.store.migrations import upgrade_flags, upgrade_header
from cdec.store.trained import Trained
from cdec.text.codec import Codec
from cdec.versions import reading_stored

WEIGHTS_PREFIX = "network."  # before the name that a weight has in a model folder
_KEY = "cdec"  # in `extra_state`: the model folder's content, but for the weights
DATA_KEY = "cdec_data"  # in `extra_state`: what the run was trained and validated on
_FLAG_GROUPS = ("common", "dataset", "optimization", "optimizer", "lr_scheduler", "task", "model")
_CURE = "use another checkpoint, or the model folder beside it"


def allow_fairseq_settings() -> None:
    """fairseq's older optimisers and schedules keep their flags in this plain container."""
    torch.serialization.add_safe_globals([argparse.Namespace])


def checkpoint_entry(trained: Trained) -> dict[str, str]:
    """For `extra_state`. One string, because fairseq copies a long list item by item."""
    subwords = trained.codec.subwords
    entry = trained.header() | {
        "codec": trained.codec.to_json(),
        "subwords": base64.b64encode(subwords.model if subwords else b"").decode(),
        "attachments": trained.attachments(),
    }
    return {_KEY: json.dumps(entry)}


def load_checkpoint(path: Path) -> Trained:
    with _reading(path) as state, zipfile.ZipFile(path) as archive:
        if archive.testzip():  # torch writes a CRC of each part, but reads none
            raise CdecError(f"{path}: is damaged (its checksum differs); {_CURE}")
        return restore(state, path)


def restore(state: Mapping[str, Any], path: Path) -> Trained:
    """Build the model of a checkpoint that has been read from `path`."""
    if _KEY not in state.get("extra_state", {}):
        raise CdecError(f"{path}: is not a checkpoint of a cdec model; give one from cdec-train")
    entry = json.loads(state["extra_state"][_KEY])
    upgrade_header(entry, path)
    codec = Codec.from_json(entry["codec"], base64.b64decode(entry["subwords"]))
    weights = {name.removeprefix(WEIGHTS_PREFIX): w for name, w in state["model"].items()}
    return Trained.restore(entry, codec, weights, entry["attachments"])


def training_figures(path: Path) -> dict[str, Any]:
    """How long the run took, over all its resumptions, and its best validation score."""
    with _reading(path) as state:
        return {
            "minutes": state["extra_state"]["previous_training_time"] / 60,
            "updates": state["optimizer_history"][-1]["num_updates"],
            "best": state["extra_state"].get("best"),
        }


class RunSetup(NamedTuple):
    """How the run that wrote a checkpoint was set up."""

    flags: dict[str, Any]
    data: dict[str, Any] | None  # None if the checkpoint does not record it


def run_setup(path: Path) -> RunSetup:
    with _reading(path) as state:
        flags: dict[str, Any] = {}
        for name in _FLAG_GROUPS:
            group = state["cfg"][name] or {}
            flags |= vars(group) if isinstance(group, argparse.Namespace) else group
        upgrade_flags(flags)
        return RunSetup(flags, json.loads(state["extra_state"].get(DATA_KEY) or "null"))


@contextmanager
def _reading(path: Path) -> Iterator[dict[str, Any]]:
    """Yield a checkpoint's content. Its tensors are read from the file only when they are used."""
    allow_fairseq_settings()
    with reading_stored(path, _CURE):
        yield torch.load(path, map_location="cpu", weights_only=True, mmap=True)
