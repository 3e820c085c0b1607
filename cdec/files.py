"""Writing files and folders so that a crash never leaves half of one, nor two runs a mixture."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cdec.errors import CdecError


def refuse_existing(path: Path, overwrite: bool) -> None:
    """Raise unless `path` is free, an empty folder, or may be overwritten."""
    if overwrite or not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    raise CdecError(f"{path}: already exists; choose another name or pass --overwrite")


def refuse_other_files(path: Path, kind: str, header: str, files: Iterable[str]) -> None:
    """Raise if a folder that is to be replaced whole holds more than an earlier run wrote there.

    Such a run writes the `header` and some of the `files`. `kind` is what they make up.
    """
    if not path.exists():
        return
    if not path.is_dir():
        raise CdecError(f"{path}: is a file; choose a folder for --destdir")
    held = {file.name for file in path.iterdir()}
    if held and not {header} <= held <= {header, *files}:
        raise CdecError(
            f"{path}: holds more than {kind}, and replacing it would delete the other files; "
            "choose another --destdir"
        )


@contextmanager
def locked(path: Path, *, inside: bool = False) -> Iterator[None]:
    """Keep other runs from writing `path`, or raise at once if one is writing it.

    The lock's file stands beside `path`, or `inside` a folder that is not replaced whole. The
    system frees the lock when its process ends, however it ends. One thread may nest its locks.
    """
    from filelock import FileLock, Timeout

    target = path.resolve()
    file = target / ".lock" if inside else target.parent / f".{target.name}.lock"
    lock = FileLock(file, is_singleton=True)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise CdecError(
            f"{path}: is locked, since another run is writing to it; "
            "wait for that run to end, or choose another place"
        ) from None
    except OSError as error:
        raise unwritable(path, error) from error
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # before the release, or it might be the next run's
                file.unlink()
        lock.release()


def unwritable(path: Path, error: OSError) -> CdecError:
    return CdecError(
        f"{path}: cannot be written ({error.strerror or error}); "
        "free some space or choose another place"
    )


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name; the file or folder made there becomes `path` on success.

    It takes over the permissions of what it replaces.
    """
    with locked(path), _drafting(path.resolve()) as draft:
        yield draft


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.partial")
    try:
        _remove(draft)  # left by a run that was killed
        yield draft
        _sync(draft)
        for new in [*draft.rglob("*"), draft]:
            _inherit_permissions(new, path / new.relative_to(draft))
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
        raise unwritable(path, error) from error
    finally:
        _remove(draft)


def _inherit_permissions(new: Path, old: Path) -> None:
    if not old.exists() or old.is_dir() != new.is_dir():
        return
    before = old.stat()
    for owner in ((-1, before.st_gid), (before.st_uid, -1)):
        with suppress(OSError):  # only root gives files away, or to a group that is not its own
            os.chown(new, *owner)
    with suppress(PermissionError):  # as on FAT, where all files have the same
        shutil.copystat(old, new)  # unlike `copymode`, this brings the access control list
        os.utime(new)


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
