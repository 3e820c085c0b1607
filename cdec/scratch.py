"""Temporary storage on disk, for what would otherwise grow in memory with the input."""

import pickle
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from tempfile import SpooledTemporaryFile
from typing import Generic, TypeVar

from cdec.errors import CdecError

T = TypeVar("T")
_IN_MEMORY = 1 << 20  # bytes; a smaller spool never touches the disk


class Spool(Generic[T]):
    """A list that can only be extended and iterated. Its file has no name, so none is left."""

    def __init__(self, items: Iterable[T] = ()) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._count = self._end = 0
        self.extend(items)

    def append(self, item: T) -> None:
        if self._file.tell() != self._end:  # seeking empties the buffer, even to the same place
            self._file.seek(self._end)
        self._end += self._file.write(pickle.dumps(item))
        self._count += 1

    def extend(self, items: Iterable[T]) -> None:
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[T]:
        place = 0
        while place < self._end:
            self._file.seek(place)
            item = pickle.load(self._file)
            place = self._file.tell()
            yield item


@contextmanager
def database() -> Iterator[sqlite3.Connection]:
    """Open an empty SQLite database that holds a few megabytes in memory and the rest on disk."""
    try:
        with closing(sqlite3.connect("", check_same_thread=False)) as connection:
            yield connection
    except sqlite3.OperationalError as error:
        raise CdecError(
            f"a temporary file cannot be written ({error}); free some space, or set TMPDIR"
        ) from error


def commonest(texts: Iterable[str], most: int) -> list[tuple[str, int]]:
    """Return the `most` commonest texts with their counts. Ties are in alphabetical order."""
    with database() as db:
        db.execute("CREATE TABLE texts (text)")
        db.executemany("INSERT INTO texts VALUES (?)", ((text,) for text in texts))
        query = "SELECT text, count(*) AS n FROM texts GROUP BY text ORDER BY n DESC, text LIMIT ?"
        return db.execute(query, (most,)).fetchall()
