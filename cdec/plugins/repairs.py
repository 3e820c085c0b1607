"""Repairs to fairseq that no plugin hook can make."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

import torch
from fairseq import checkpoint_utils
from fairseq.file_io import PathManager

from cdec.files import replacing
from cdec.store.checkpoint import allow_fairseq_settings, restore

RESTORE = "restore"  # in a checkpoint's `task_state` once it is read: gives its `Trained`
_read = checkpoint_utils.load_checkpoint_to_cpu


def apply() -> None:
    allow_fairseq_settings()
    # fairseq copies a checkpoint to its other names in place, so a kill or a full disk would
    # leave half of checkpoint_last.pt.
    PathManager.copy = staticmethod(_copy)
    checkpoint_utils.torch_persistent_save = _save
    # fairseq would build a stored model again from its flags, which do not tell all about it.
    checkpoint_utils.load_checkpoint_to_cpu = _read_for_task


def _read_for_task(path: str, *args: Any, **options: Any) -> Any:
    state = _read(path, *args, **options)
    if "vocabulary" in state.get("task_state", {}):
        parts = {name: state[name] for name in ("model", "extra_state")}
        state["task_state"][RESTORE] = partial(restore, parts, Path(path))
    return state


def _copy(source: str, target: str, overwrite: bool = False) -> bool:
    with replacing(Path(target)) as draft:
        shutil.copyfile(source, draft)
    return True


def _save(state: Any, filename: str, async_write: bool = False) -> None:
    with replacing(Path(filename)) as draft, draft.open("wb") as out:
        try:
            torch.save(state, out)
        except RuntimeError as error:  # torch buries the OSError under a complaint of its own
            if isinstance(error.__context__, OSError):
                raise error.__context__ from None
            raise
