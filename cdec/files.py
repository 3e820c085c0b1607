"""Writing files and folders so that a crash never leaves half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cdec.errors import CdecError


def refuse_existing(path: Path, overwrite: bool) -> None:
    """Raise unless `path` is free, an empty folder, or may be overwritten."""
    if overwrite or not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    raise CdecError(f"{path}: already exists; choose another name or pass --overwrite")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name; the file or folder made there becomes `path` on success."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove(draft)  # left by a run that was killed
        yield draft
        _sync(draft)
        if draft.is_dir() and path.is_dir():
            # A rename cannot replace a full folder, so the old one steps aside first.
            old = path.with_name(f".{path.name}.old")
            _remove(old)
            path.rename(old)
            draft.rename(path)
            _remove(old)
        else:
            draft.replace(path)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise CdecError(
            f"{path}: cannot be written ({error.strerror or error}); "
            "free some space or choose another place"
        ) from error
    finally:
        _remove(draft)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()


def _sync(path: Path) -> None:
    for file in path.rglob("*") if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb+") as handle:
                os.fsync(handle.fileno())
