"""The header that every stored format starts with."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cdec.errors import CdecError


def check_version(header: Mapping[str, Any], kind: str, newest: int, path: Path) -> None:
    if header["format"] != kind:
        raise CdecError(f"{path}: holds {header['format']}, not {kind}; check the path")
    if header["format_version"] > newest:
        raise CdecError(
            f"{path}: has format version {header['format_version']}, newer than this cdec's "
            f"{newest}; upgrade cdec"
        )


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
