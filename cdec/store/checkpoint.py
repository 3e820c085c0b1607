"""Reading a training checkpoint without fairseq, and what cdec adds to one."""

import argparse
import base64
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from cdec.errors import CdecError
from cdec.store.trained import FORMAT, VERSION, Trained
from cdec.text.codec import Codec
from cdec.versions import check_version, reading_stored

_KEY, _PREFIX = "cdec", "network."  # in `extra_state`, and before the names of the weights
DATA_KEY = "cdec_data"  # in `extra_state`: what the run was trained and validated on
_LASTING = {
    "faithful": False,
    "verifier": "",
    "freeze_layers": 0,
    "train_embeddings": False,
    "tune": "all",
}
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
    allow_fairseq_settings()
    with reading_stored(path, _CURE):
        state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
        with zipfile.ZipFile(path) as archive:  # torch writes a CRC of each part, but reads none
            if archive.testzip():
                raise CdecError(f"{path}: is damaged (its checksum differs); {_CURE}")
        return restore(state, path)


def restore(state: Mapping[str, Any], path: Path) -> Trained:
    """Build the model of a checkpoint that has been read from `path`."""
    if _KEY not in state.get("extra_state", {}):
        raise CdecError(f"{path}: is not a checkpoint of a cdec model; give one from cdec-train")
    entry = json.loads(state["extra_state"][_KEY])
    check_version(entry, FORMAT, VERSION, path)
    codec = Codec.from_json(entry["codec"], base64.b64decode(entry["subwords"]))
    weights = {name.removeprefix(_PREFIX): w for name, w in state["model"].items()}
    return Trained.restore(entry, codec, weights, entry.get("attachments", {}))


def training_figures(path: Path) -> dict[str, Any]:
    """How long the run took, over all its resumptions, and its best validation score."""
    allow_fairseq_settings()
    with reading_stored(path, _CURE):
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        return {
            "minutes": state["extra_state"]["previous_training_time"] / 60,
            "updates": state["optimizer_history"][-1]["num_updates"],
            "best": state["extra_state"].get("best"),
        }


class EarlierRun(NamedTuple):
    """How the run that wrote a checkpoint was set up."""

    flags: dict[str, Any]
    data: dict[str, Any] | None  # None if it came from a cdec that did not record it

    @property
    def lasting_flags(self) -> dict[str, Any]:
        """Flags that a resumed run must keep, and that the model itself does not show."""
        return {name: self.flags.get(name, default) for name, default in _LASTING.items()}


def earlier_run(path: Path) -> EarlierRun:
    allow_fairseq_settings()
    with reading_stored(path, _CURE):
        state = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        flags: dict[str, Any] = {}
        for name in _FLAG_GROUPS:
            group = state["cfg"][name] or {}
            flags |= vars(group) if isinstance(group, argparse.Namespace) else group
        return EarlierRun(flags, json.loads(state["extra_state"].get(DATA_KEY) or "null"))
