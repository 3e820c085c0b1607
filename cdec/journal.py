"""The journal of a long run: its finished results, from which it can be resumed.

Records are answered a window at a time, and each window's results become one line of the journal.
A resumed run starts from the first record again and forms the same windows, but takes their
results from the journal while it has any. So it batches as the first run did, and its output is
written afresh, in any format.

A line is a CRC and a JSON value. The first holds the settings.
"""

import hashlib
import json
import logging
import zlib
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import msgspec

from cdec.errors import CdecError
from cdec.files import unwritable
from cdec.records import Record
from cdec.records.limits import quote

logger = logging.getLogger(__name__)

T = TypeVar("T")
Settled = dict[str, Any]  # what a writer has decided or counted so far, such as its patterns
SUFFIX = ".cdec-journal"


class CannotResume(CdecError):
    """The run differs from the one that wrote the journal."""


class Journal:
    """With no `path`, it keeps nothing. Its file is not touched until a new window is finished."""

    def __init__(self, path: Path | None = None, resume: bool = False) -> None:
        self.path = path
        self._end = 0  # the bytes of the file that this run has accepted or written
        self._lines = _read(path) if path and resume and path.is_file() else iter(())
        self._settings: dict[str, Any] = {}
        self._earlier: dict[str, Any] | None  # the settings of the run that is resumed
        self._earlier, self._end = next(self._lines, (None, 0))
        self._reused = 0  # results that were taken from the file, and are not yet logged
        # Each table as it is now, and as the file has it.
        self._tables: dict[str, tuple[Settled, Settled]] = {}

    @property
    def resumes(self) -> bool:
        return self._earlier is not None

    def require(self, name: str, value: object) -> None:
        """Note a setting that the results depend on. Call it before the first window."""
        self._settings[name] = value = json.loads(json.dumps(value, default=str))
        if self._earlier is not None and (earlier := self._earlier.get(name)) != value:
            self._refuse(f"{name} was {_shown(earlier)}, and is now {_shown(value)}")

    def require_content(self, name: str, content: object) -> None:
        """Like `require`, for something long or secret, of which only a digest is kept."""
        self._settings[name] = digest(content)
        if self._earlier is not None and self._earlier.get(name) != self._settings[name]:
            self._refuse(f"there is a change in {name}")

    def keep(self, name: str, table: Settled) -> None:
        """Save the changes to a table with each window, and restore them with its results."""
        self._tables[name] = table, {}

    def results(
        self,
        window: Sequence[tuple[Record, Sequence[str]]],
        compute: Callable[[], T],
        kind: type[T],
    ) -> T:
        """Return the next window's kept results; if it has none, compute and keep them.

        The window holds each record with any texts that go with it. `kind` is the results' type.
        """
        if self.path is None:
            return compute()
        digests = list(map(digest, window))
        entry, end = next(self._lines, (None, 0))
        if entry is not None:
            for (record, _), now, before in zip(window, digests, entry["rows"], strict=False):
                if now != before:
                    self._refuse(f"the finished rows have changed, first at id {quote(record.id)}")
            if len(window) < len(entry["rows"]):
                self._refuse_shorter_input()
            if len(window) == len(entry["rows"]):  # else it was the last, and rows were added
                self._end, self._reused = end, self._reused + len(window)
                self._restore(entry["tables"])
                return msgspec.convert(entry["results"], kind)
        self._stop_reading()
        results = compute()
        entry = {
            "rows": digests,
            "results": msgspec.to_builtins(results),
            "tables": self._changes(),
        }
        self._append(self.path, entry)
        return results

    def check_used_up(self) -> None:
        """Raise if the input has ended before the finished rows have."""
        if next(self._lines, None):
            self._refuse_shorter_input()
        self._stop_reading()

    def _changes(self) -> dict[str, Settled]:
        """Return what is new in each table since the last window."""
        changes = {}
        for name, (table, saved) in self._tables.items():
            changes[name] = {key: value for key, value in table.items() if saved.get(key) != value}
            saved.update(deepcopy(changes[name]))
        return changes

    def _restore(self, changes: dict[str, Settled]) -> None:
        for name, (table, saved) in self._tables.items():
            for key, value in changes[name].items():
                table[key], saved[key] = value, deepcopy(value)

    def _stop_reading(self) -> None:
        self._lines = iter(())
        if self._reused:
            logger.info("resumed: %s results were taken from %s", f"{self._reused:,}", self.path)
            self._reused = 0

    def _append(self, path: Path, entry: object) -> None:
        lines = (b"" if self._end else _line(self._settings)) + _line(entry)
        try:
            if not self._end and path.exists():  # --resume may have been left out by mistake
                path.replace(set_aside(path))
            path.touch(0o600)  # it holds the texts of an output that may be private
            with path.open("ab") as file:
                file.truncate(self._end)  # drops a torn line
                file.write(lines)
        except OSError as error:
            raise unwritable(path, error) from error
        self._end += len(lines)

    def _refuse_shorter_input(self) -> NoReturn:
        self._refuse("the input now lacks rows that were finished")

    def _refuse(self, cause: str) -> NoReturn:
        raise CannotResume(
            f"{self.path}: cannot be resumed, since {cause}; "
            "undo that, or leave out --resume to start again"
        )


def set_aside(path: Path) -> Path:
    """Return where an earlier run's journal waits while a new run starts from the first row."""
    return path.with_name(f"{path.name}.old")


def digest(content: object) -> str:
    """Return a short hash of a value's `repr`."""
    return hashlib.blake2b(ascii(content).encode(), digest_size=8).hexdigest()


def _line(value: object) -> bytes:
    data = json.dumps(value, separators=(",", ":")).encode() + b"\n"
    return b"%08x %s" % (zlib.crc32(data), data)


def _read(path: Path) -> Iterator[tuple[Any, int]]:
    """Yield each line's value and where the line ends, up to the first that is not whole."""
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            crc, _, data = line.partition(b" ")
            if crc != b"%08x" % zlib.crc32(data):
                if line.endswith(b"\n"):  # not just cut short by a kill
                    logger.warning("%s: is damaged from line %d, which is done again", path, number)
                return
            yield json.loads(data), file.tell()


def _shown(value: object) -> str:
    if isinstance(value, list):
        value = " ".join(map(str, value))
    if value is None or value is False or value == "":
        return "not given"
    return "given" if value is True else quote(value)
