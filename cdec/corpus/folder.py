"""Read a binarised folder. docs/formats.md describes its files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from cdec.errors import CdecError
from cdec.records import ReadOptions, Record, record_from_line
from cdec.text.codec import COLUMNS, Codec
from cdec.versions import check_files, check_version, read_json, reading_stored

# Every version is read alike: they differ only in keys that are optional or no longer read.
FORMAT, VERSION = "cdec-data", 3
META = "meta.json"
_CURE = "run cdec-preprocess again"
Integers = npt.NDArray[np.integer[Any]]


@dataclass(frozen=True)
class SplitFiles:
    folder: Path
    name: str

    @property
    def records(self) -> Path:
        return self.folder / f"{self.name}.jsonl"

    def array(self, part: str) -> Path:
        return self.folder / "ids" / f"{self.name}.{part}.bin"

    @property
    def arrays(self) -> list[Path]:
        return [self.array(part) for part in ("records", "pairs", "sources", "targets")]


class Split:
    """One split's records and (record, text) pairs, memory-mapped from disk."""

    def __init__(self, files: SplitFiles, counts: dict[str, Any], id_type: str) -> None:
        self._arguments = files, counts, id_type
        self.name, self._path = files.name, files.records

        def mapped(part: str, dtype: str, *shape: int) -> Integers:
            with reading_stored(files.array(part), _CURE):
                if 0 in shape:
                    return np.empty(shape, dtype)
                return np.asarray(np.memmap(files.array(part), dtype, "r", shape=shape))

        # Row i of each index is where item i starts; one more row closes the last.
        self._records = mapped("records", "<i8", counts["records"] + 1, 2)  # byte, source row
        self._pairs = mapped("pairs", "<i8", counts["pairs"] + 1, 2)  # target id, record before
        self._sources = mapped("sources", id_type, int(self._records[-1, 1]), COLUMNS)
        self._targets = mapped("targets", id_type, int(self._pairs[-1, 0]))
        if not self._path.is_file() or self._path.stat().st_size != self._records[-1, 0]:
            raise CdecError(f"{self._path}: is missing or was changed; {_CURE}")

    def __reduce__(self) -> tuple[type["Split"], tuple[Any, ...]]:
        return Split, self._arguments  # a worker maps the files itself

    def __iter__(self) -> Iterator[Record]:
        with self._path.open("rb") as lines, reading_stored(self._path, _CURE):
            yield from map(record_from_line, lines)

    def record(self, index: int) -> Record:
        with self._path.open("rb") as lines, reading_stored(self._path, _CURE):
            lines.seek(int(self._records[index, 0]))
            return record_from_line(lines.readline())

    @property
    def owners(self) -> Integers:
        """The index of each pair's record: (pairs,)."""
        return self._pairs[1:, 1]

    def source_sizes(self) -> Integers:
        return np.diff(self._records[:, 1])

    def target_sizes(self) -> Integers:
        return np.diff(self._pairs[:, 0])

    def source(self, record: int) -> Integers:
        return self._sources[self._records[record, 1] : self._records[record + 1, 1]]

    def target(self, pair: int) -> Integers:
        return self._targets[self._pairs[pair, 0] : self._pairs[pair + 1, 0]]


class Corpus:
    """A binarised folder: its vocabulary, its reading options and its splits."""

    def __init__(self, path: str | Path) -> None:
        self.path = path = Path(path)
        if not (path / META).is_file():
            cause = "is not binarised data" if path.exists() else "does not exist"
            raise CdecError(f"{path}: {cause}; give a folder that cdec-preprocess made")
        with reading_stored(path / META, _CURE):
            self._meta = meta = read_json(path / META)
            check_version(meta, FORMAT, VERSION, path)
            self.reader = ReadOptions.from_json(meta["reader"])
            self.counts: dict[str, dict[str, Any]] = meta["splits"]
            self._id_type: str = meta["id_type"]
        shared = (file for file in path.iterdir() if file.stem not in self.counts)
        check_files(path, meta, _CURE, shared)
        self.codec = Codec.load(path)

    def split(self, name: str) -> Split:
        files = self.files(name)
        check_files(self.path, self._meta, _CURE, [files.records, *files.arrays])
        return Split(files, self.counts[name], self._id_type)

    def files(self, name: str) -> SplitFiles:
        if name not in self.counts:
            raise CdecError(f"{self.path}: has no split {name!r}; it has {', '.join(self.counts)}")
        return SplitFiles(self.path, name)
