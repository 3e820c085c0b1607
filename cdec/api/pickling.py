"""Pickling an object as the arguments that it was loaded with, and checksums of its files.

Such a pickle is small, and the same in every process, however much the object has been used. It
changes when the files do, so a cache that is keyed by it, as in `datasets`, is never stale.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import cdec
from cdec.errors import CdecError
from cdec.versions import checksum, stored_files

Arguments = TypeVar("Arguments", bound=Hashable)
Loaded = TypeVar("Loaded")
Checksums = tuple[tuple[str, ...], ...]  # of the files at each path


class Reloadable(ABC, Generic[Arguments, Loaded]):
    """A new object loads at once, so that a mistake shows. An unpickled one waits until it is used.

    An error while unpickling would hang a pool of processes; one at first use reaches the caller.
    """

    _pickled_with: Checksums | None = None

    def __init__(self, arguments: Arguments) -> None:
        self._arguments = arguments
        self._loaded_with = self._stamps()
        _ = self._loaded

    @cached_property
    def _loaded(self) -> Loaded:
        self._check_files()
        return self._load()

    @abstractmethod
    def _load(self) -> Loaded:
        """Load what the arguments name."""

    @abstractmethod
    def _paths(self) -> Iterable[Path | str | None]:
        """List the arguments that may name a file or a folder."""

    def _check_files(self) -> None:
        """Refuse to work from other files than those that were pickled."""
        if self._pickled_with is None:
            return
        found = zip(self._files(), self._checksums(), self._pickled_with, strict=True)
        for (path, files), now, then in found:
            if now != then:
                fault = "has changed since it was pickled" if files else "is not on this machine"
                raise CdecError(f"{path}: {fault}; every worker needs the same files at this path")

    def __reduce__(self) -> tuple[Any, ...]:
        if self._pickled_with is None and self._stamps() != self._loaded_with:
            paths = ", ".join(str(path) for path, _ in self._files())
            raise CdecError(f"{paths}: changed after loading; load it again before pickling")
        checksums = self._pickled_with or self._checksums()
        return _restore, (type(self), self._arguments, checksums, cdec.__version__)

    def _files(self) -> list[tuple[Path, list[Path]]]:
        """List each path with its files. A name on the hub is no path."""
        paths = map(Path, filter(None, self._paths()))
        return [(path, stored_files(path)) for path in paths if path.is_absolute()]

    def _checksums(self) -> Checksums:
        return tuple(tuple(map(checksum, files)) for _, files in self._files())

    def _stamps(self) -> list[tuple[Path, int, int]]:
        """Tell a change without reading the files, which most callers never pickle."""
        statuses = ((file, file.stat()) for _, files in self._files() for file in files)
        return [(file, status.st_size, status.st_mtime_ns) for file, status in statuses]


# Not a method: cloudpickle, which Ray uses, cannot pickle a cached one.
@lru_cache(maxsize=4)  # a worker may unpickle its function again for each batch
def _restore(
    kind: type[Reloadable[Any, Any]], arguments: Hashable, checksums: Checksums, _version: str
) -> Reloadable[Any, Any]:
    restored = kind.__new__(kind)
    vars(restored).update(_arguments=arguments, _pickled_with=checksums)
    return restored
