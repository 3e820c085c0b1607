"""Read and write a phrase folder's header and record table. Needs no numba."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from cdec.errors import CdecError
from cdec.files import refuse_existing, refuse_other_files, replacing
from cdec.phrases.record_table import RecordTable
from cdec.versions import (
    check_files,
    check_version,
    read_json,
    reading_stored,
    write_header,
    write_json,
)

FORMAT, VERSION = "cdec-phrases", 3
TEXT, RECORDS = "text", "records"  # what a folder was trained on
CURE = "copy the whole folder again, or train it again"
CONFIG, _RECORD_TABLE = "phrases.json", "record-table.json"
TABLE, LANGUAGE_MODEL, ALIGNMENT = "phrase-table", "lm.arpa", "aligned.grow-diag-final-and"
WORD_MODEL = "word-model.npz"
_FILES = {_RECORD_TABLE, TABLE, LANGUAGE_MODEL, ALIGNMENT, WORD_MODEL}


def check_destination(path: Path, overwrite: bool) -> None:
    """Refuse a folder that holds anything but an earlier table, since it is replaced whole."""
    refuse_other_files(path, "a phrase table", CONFIG, _FILES)
    refuse_existing(path, overwrite)


@contextmanager
def writing(path: Path, overwrite: bool, config: dict[str, Any]) -> Iterator[Path]:
    """Yield a folder to fill. Once it is whole, it gets its header and becomes `path`."""
    check_destination(path, overwrite)
    with replacing(path) as draft:
        draft.mkdir()
        yield draft
        write_header(draft / CONFIG, {"format": FORMAT, "format_version": VERSION} | config)


def read_config(path: Path, *, needs_text: bool = False) -> dict[str, Any]:
    """Read the folder's header. With `needs_text`, a record table's folder is an error."""
    if not (path / CONFIG).exists():
        cause = f"has no {CONFIG}" if path.exists() else "does not exist"
        raise CdecError(f"{path}: {cause}; give the folder that cdec-phrases train wrote")
    with reading_stored(path / CONFIG, CURE):
        config: dict[str, Any] = read_json(path / CONFIG)
        check_version(config, FORMAT, VERSION, path)
        if config["mode"] != TEXT and needs_text:
            raise CdecError(
                f"{path}: was trained on records; train one with --source-lang and --target-lang"
            )
    check_files(path, config, CURE)
    return config


def word_model_file(path: Path) -> Path:
    """Return a text folder's word model. No other reader needs to know a folder's version."""
    if read_config(path, needs_text=True)["format_version"] < 3:
        raise CdecError(f"{path}: is from an earlier cdec, which kept no aligner; train it again")
    return path / WORD_MODEL


def save_record_table(table: RecordTable, path: Path, overwrite: bool) -> None:
    with writing(path, overwrite, {"mode": RECORDS}) as draft:
        write_json(draft / _RECORD_TABLE, msgspec.to_builtins(table))


def load_record_table(path: Path) -> RecordTable:
    read_config(path)
    with reading_stored(path / _RECORD_TABLE, CURE):
        return msgspec.convert(read_json(path / _RECORD_TABLE), RecordTable)
