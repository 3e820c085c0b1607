"""Read and write a phrase folder's header and record table. Needs no numba."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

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


def read_config(path: Path, mode: str | None = None) -> dict[str, Any]:
    """Read the folder's header. If `mode` is given, a folder of the other kind is an error."""
    if not (path / CONFIG).exists():
        cause = f"has no {CONFIG}" if path.exists() else "does not exist"
        raise CdecError(f"{path}: {cause}; give the folder that cdec-phrases train wrote")
    with reading_stored(path / CONFIG, CURE):
        config: dict[str, Any] = read_json(path / CONFIG)
        check_version(config, FORMAT, VERSION, path)
        if config["mode"] != (mode or config["mode"]):
            flags = "with" if mode == TEXT else "on records, without"
            raise CdecError(
                f"{path}: was trained on {'records' if mode == TEXT else 'parallel text'}; "
                f"train one {flags} --source-lang and --target-lang"
            )
    check_files(path, config, CURE)
    return config


def word_model_file(path: Path) -> Path:
    """Return a text folder's word model. No other reader needs to know a folder's version."""
    if read_config(path, TEXT)["format_version"] < 3:
        raise CdecError(f"{path}: is from an earlier cdec, which kept no aligner; train it again")
    return path / WORD_MODEL


def save_record_table(table: RecordTable, path: Path, overwrite: bool) -> None:
    with writing(path, overwrite, {"mode": RECORDS}) as draft:
        write_json(draft / _RECORD_TABLE, table.to_json())


def load_record_table(path: Path) -> RecordTable:
    read_config(path, RECORDS)
    with reading_stored(path / _RECORD_TABLE, CURE):
        return RecordTable.from_json(read_json(path / _RECORD_TABLE))
