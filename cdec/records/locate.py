"""Resolve a file, folder or prefix to the files to read."""

import re
from pathlib import Path
from urllib.parse import unquote

from cdec.errors import CdecError
from cdec.records.limits import listing

SUFFIXES = {
    ".box": "wikibio",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".xml": "webnlg",
    ".xlsx": "xlsx",
    ".xlsm": "xlsx",
    ".parquet": "parquet",
}
_SPLIT = re.compile(
    r"(?<![a-z])(train|test|dev|val)(?:ing|id|idation)?(?:set|data)?(?![a-z])", re.I
)


def without_gz(path: Path) -> Path:
    """The path without its `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_by_suffix(path: Path) -> str | None:
    return SUFFIXES.get(without_gz(path).suffix.lower())


def companion(path: Path, suffix: str) -> Path | None:
    """The file beside `path` that has the same stem and this suffix, gzipped or not."""
    stem = without_gz(path).stem
    names = (path.with_name(stem + suffix), path.with_name(stem + suffix + ".gz"))
    return next((name for name in names if name.is_file()), None)


def locate(path: Path) -> list[Path]:
    """The files that `path` stands for, in a stable order."""
    try:
        if path.is_dir():
            return _in_folder(path)
        if not path.exists():
            return [_with_prefix(path)]
        if without_gz(path).suffix in (".summary", ".sent", ".nb"):
            return [companion(path, ".box") or path]
        return [path]
    except OSError as error:
        raise CdecError(f"{path}: cannot be read ({error.strerror}); check the path") from error


def partition(file: Path, folder: Path) -> tuple[tuple[str, str], ...]:
    """Read the columns that Spark, Hive and pyarrow keep in names: `folder/year=2024/file`."""
    names = file.relative_to(folder).parent.parts if file.is_relative_to(folder) else ()
    pairs = (name.split("=", 1) for name in names if "=" in name[1:])
    return tuple(
        (unquote(key), "" if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value))
        for key, value in pairs
    )


def _with_prefix(prefix: Path) -> Path:
    folder = prefix.parent
    siblings = sorted(filter(format_by_suffix, folder.iterdir())) if folder.is_dir() else []
    found = [file for file in siblings if without_gz(file).stem == prefix.name]
    if len(found) > 1:
        raise CdecError(f"{prefix}: could be {listing(f.name for f in found)}; give the full name")
    if not found:
        hint = (
            f" (its folder has {listing(file.name for file in siblings[:6])})" if siblings else ""
        )
        raise CdecError(f"{prefix}: no such file, folder or prefix; check the path{hint}")
    return found[0]


def _in_folder(folder: Path) -> list[Path]:
    names = [
        file.relative_to(folder)
        for file in folder.rglob("*")
        if format_by_suffix(file) and file.is_file()
    ]
    # Hidden files, Excel's lock files and the leavings of a Mac's zip hold no records.
    names = [n for n in names if not any(p.startswith((".", "~$", "__MACOSX")) for p in n.parts)]
    names.sort(key=_natural_order)
    if not names:
        raise CdecError(
            f"{folder}: holds no file of a known kind ({' '.join(SUFFIXES)}); name the file itself"
        )
    splits: dict[str, str] = {}  # for each, the first file or folder that names it
    for name in names:
        if match := next(filter(None, map(_SPLIT.search, name.parts)), None):
            splits.setdefault(match[1].lower().replace("dev", "val"), match.string)
    if len(splits) > 1:
        raise CdecError(
            f"{folder}: mixes splits ({listing(sorted(splits.values()))}); "
            "name the file, folder or prefix of one split"
        )
    kinds = {format_by_suffix(name): name for name in reversed(names)}
    if len(kinds) > 1:
        raise CdecError(
            f"{folder}: mixes formats ({listing(sorted(kinds.values()))}); name one of the files"
        )
    return [folder / name for name in names]


def _natural_order(name: Path) -> tuple[str, str]:
    """A sort key that puts `part2` before `part10`."""
    text = name.as_posix()
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text), text
