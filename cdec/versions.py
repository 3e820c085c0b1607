"""The header that every stored format starts with: its version, and its files' checksums."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from cdec.errors import CdecError

CHECKSUMS = "checksums"  # optional. A file's entry is its SHA-256, or the start of that
_STORED_SUFFIXES = (".json", ".safetensors", ".bin", ".model")
_LARGE = 1 << 25  # bytes


def check_version(header: Mapping[str, Any], kind: str, newest: int, path: Path) -> None:
    if header["format"] != kind:
        raise CdecError(f"{path}: holds {header['format']}, not {kind}; check the path")
    if header["format_version"] > newest:
        raise CdecError(
            f"{path}: has format version {header['format_version']}, newer than this cdec's "
            f"{newest}; upgrade cdec"
        )


def write_header(path: Path, header: Mapping[str, Any]) -> None:
    """Write a folder's header, with the checksum of each other file. So write those first."""
    files = sorted(file for file in path.parent.rglob("*") if file.is_file() and file != path)
    sums = {file.relative_to(path.parent).as_posix(): checksum(file) for file in files}
    write_json(path, {**header, CHECKSUMS: sums})


def check_files(
    folder: Path, header: Mapping[str, Any], cure: str, files: Iterable[Path] | None = None
) -> None:
    """Raise if a file of the folder, or one of `files`, differs from its checksum in the header."""
    with reading_stored(folder, cure):
        sums = header.get(CHECKSUMS, {})
        for file in sorted(folder.iterdir()) if files is None else files:
            expected = sums.get(file.relative_to(folder).as_posix())
            if expected is not None and not checksum(file).startswith(expected):
                raise CdecError(f"{file}: is damaged or was changed (its checksum differs); {cure}")


def checksum(path: Path) -> str:
    """Return a file's SHA-256. A large file that has not changed is read only once."""
    status = path.stat()
    # A small file can change twice within one tick of the file system's clock.
    read = _checksum if status.st_size > _LARGE else _checksum.__wrapped__
    return read(path.resolve(), status.st_ino, status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _checksum(path: Path, *_status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stored_files(path: Path) -> list[Path]:
    """List the files that a model or a wording consists of. A name on the hub has none."""
    files = [path]
    if path.is_dir():  # perhaps a --save-dir, with outputs and logs in it
        inside = [*path.glob("*"), *path.glob("model/*")]
        files = sorted(file for file in inside if file.suffix in _STORED_SUFFIXES)
    return list(filter(Path.is_file, files))


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def write_json(path: Path, data: object) -> None:
    path.write_text(json.dumps(data, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


@contextmanager
def reading_stored(path: Path, cure: str) -> Iterator[None]:
    """Whatever a parser raises about a file of ours means one thing to the user."""
    try:
        yield
    except (CdecError, MemoryError, PermissionError):
        raise
    except FileNotFoundError as error:
        raise CdecError(f"{error.filename or path}: is missing; {cure}") from error
    except Exception as error:
        raise CdecError(f"{path}: is damaged or cut short; {cure}") from error
