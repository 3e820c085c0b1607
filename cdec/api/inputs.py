"""Read a caller's arguments: records from objects or a file, their texts, names and paths."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from cdec.errors import CdecError
from cdec.records import ReadOptions, Record, RecordStream, read_records, records_from_objects
from cdec.records.limits import MAX_VALUE, TOO_LONG, BadRow, quote
from cdec.records.values import JsonNumber, check_characters
from cdec.results import Generation

logger = logging.getLogger(__name__)

StrPath = str | os.PathLike[str]
Records = Iterable[Any] | StrPath  # dicts, a DataFrame, or whatever `--input` takes
Texts = Iterable[str | Generation] | os.PathLike[str]
Names = str | Iterable[str]


def open_records(
    records: Records,
    options: ReadOptions,
    *,
    need_text: bool = False,
    remembered: ReadOptions | None = None,
    name: str = "records",
) -> RecordStream:
    if isinstance(records, str | os.PathLike):
        return read_records(os.fspath(records), options, need_text=need_text, remembered=remembered)
    return records_from_objects(
        records, options, need_text=need_text, remembered=remembered, name=name
    )


def read_options(
    text_field: str | None,
    id_field: str | None,
    ignore_fields: Names,
    group_by: str | None,
    skip_invalid: bool,
) -> ReadOptions:
    return ReadOptions(
        text_field=string("text_field", text_field),
        id_field=string("id_field", id_field),
        ignore_fields=strings("ignore_fields", ignore_fields),
        group_by=string("group_by", group_by),
        skip_invalid=skip_invalid,
    )


class Rows:
    """An input's records, and where each stood among its rows, of which some may be invalid."""

    def __init__(self, stream: RecordStream, skip_invalid: bool) -> None:
        self.records: list[Record] = []
        self._positions: list[int] = []
        for record in stream:
            self._positions.append(len(self.records) + stream.skipped)
            self.records.append(record)
        self._skip_invalid, self._options = skip_invalid, stream.options
        # Once rows are joined, a skipped one has no place among the records.
        self._count = len(self.records) + (0 if stream.options.group_by else stream.skipped)

    def aligned(self, values: Any, name: str) -> list[tuple[str, Any]]:
        """Return each record's value, after its place for messages.

        There may be a value for each row, or only for each valid one, as `generate` gives them.
        """
        placed = _placed(values, name)
        if len(placed) == len(self.records):
            return placed
        if len(placed) != self._count:
            raise CdecError(
                f"{name}: has {len(placed)} items, but there are {self._count} records; "
                "give one a record"
            )
        return [placed[position] for position in self._positions]

    def texts(self, texts: Texts, name: str = "texts") -> list[str | None]:
        """Return each record's text, or None for an invalid one that is to be skipped."""
        if isinstance(texts, os.PathLike):
            from cdec.metrics.hypotheses import read_system  # imports sqlite

            return [*read_system(os.fspath(texts), self.records, "the input").texts]
        return [self.text(value, where) for where, value in self.aligned(texts, name)]

    def text(self, value: object, where: str) -> str | None:
        try:
            return _checked_text(value)
        except BadRow as fault:
            if not self._skip_invalid:
                raise CdecError(f"{where}: {fault}, or pass --skip-invalid") from None
            logger.warning("%s: skipped: %s", where, fault)
            return None

    def with_texts(self, texts: Texts | None) -> list[tuple[Record, str]]:
        """Pair each record with its text; or if there are none, with each text of its own."""
        if texts is None:
            from cdec.pipeline.audit_inputs import texts_to_audit  # imports the verifiers

            own = texts_to_audit(self.records, "records", ()) if self.records else ()
            return [(record, text) for record, its_texts in own for text in its_texts]
        pairs = zip(self.records, self.texts(texts), strict=True)
        return [(record, text) for record, text in pairs if text is not None]

    def whole_with_texts(self, texts: Texts | None) -> list[tuple[Record, str]]:
        """Pair each of any number of texts with one record that holds all the rows."""
        from cdec.pipeline.audit_inputs import texts_about_table, texts_in  # imports the verifiers

        given = None
        if isinstance(texts, os.PathLike):
            given = texts_in(os.fspath(texts))
        elif texts is not None:
            read = (self.text(value, where) for where, value in _placed(texts, "texts"))
            given = [text for text in read if text is not None]
        pairs = texts_about_table(self.records, "records", self._options, given)
        return [(record, text) for record, (text,) in pairs]


def _placed(values: Any, name: str) -> list[tuple[str, Any]]:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise CdecError(f"{name}: got a {type(values).__name__}; pass a list, one a record")
    return [(f"{name}[{i}]", value) for i, value in enumerate(values)]


def _checked_text(value: object) -> str:
    """Return the text as it is, since a span's offsets point into it."""
    text = value.text if isinstance(value, Generation) else value
    if not isinstance(text, str) or isinstance(text, JsonNumber):
        raise BadRow(f"{quote(text)} is not a text; give a string")
    if len(text) > MAX_VALUE:
        raise BadRow(TOO_LONG)
    check_characters(text)
    return str(text)


def string(name: str, value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    raise CdecError(f"{name} is {value!r}; it must be a string")


def strings(name: str, value: Names) -> tuple[str, ...]:
    """Take one string, or any number of them."""
    values = (value,) if isinstance(value, str) or not isinstance(value, Iterable) else value
    return tuple(filter(None, (string(name, item) for item in values)))


def positive(name: str, value: object) -> int | None:
    if value is None or (isinstance(value, int) and value > 0):
        return value
    raise CdecError(f"{name} is {value!r}; it must be a whole number above 0")


def absolute(name: str, path: StrPath | None) -> Path | None:
    """Make a path mean the same in a process with another working directory."""
    if path is None:
        return None
    if not isinstance(path, str | os.PathLike) or path == "":
        raise CdecError(f"{name} is {path!r}; it must be a path")
    return Path(path).expanduser().absolute()


def name_or_folder(name: str, value: StrPath | None) -> str | None:
    """Like `absolute` for a folder. A name, such as a model's on the hub, stays as it is."""
    path = absolute(name, value)
    if value is None or path is None:
        return None
    return os.fspath(path if path.is_dir() and value not in ("learned", "matching") else value)
