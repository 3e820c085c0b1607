"""Build records from what a reader parsed. Every reader is handed one `RecordBuilder`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

from cdec.errors import CdecError
from cdec.records.limits import MAX_FIELDS, TOO_MANY, BadRow
from cdec.records.names import normalise_name
from cdec.records.options import ReadOptions
from cdec.records.record import KeyPath, Record, triple_fields
from cdec.records.roles import ColumnRoles

logger = logging.getLogger(__name__)

Cells = tuple[tuple[str, str], ...]  # (name, value)
_WARNINGS = 5


class RecordBuilder:
    """Numbers the rows of one input, rejects the bad ones, and applies the columns' roles."""

    def __init__(self, options: ReadOptions, remembered: ReadOptions | None, need_text: bool):
        self.options = options
        self.roles = ColumnRoles(options, remembered, need_text)
        self.format = options.format
        self.headings: list[str] = []  # of the latest table, as they were written
        self.position = 0  # skipped rows count too, so that ids still point into the input
        self.skipped = 0
        self.has_text = False  # set by formats that keep texts outside the columns
        self.has_byte_order_mark = False
        self.partition: Cells = ()  # the columns that the latest file's folders name
        self._has_numbered_ids = False

    def resolved(self) -> ReadOptions:
        """The options, with the detected format, text column and id column filled in."""
        roles = self.roles
        return replace(
            self.options,
            format=self.format,
            text_field=roles.text or roles.remembered_text,
            id_field=roles.id or roles.remembered_id,
            ignore_fields=roles.ignored,
            group_by=roles.group,
        )

    def reject(self, where: str, fault: object) -> None:
        """Raise an error for a bad row; with `skip_invalid`, count it and go on."""
        if not self.options.skip_invalid:
            raise CdecError(f"{where}: {fault}, or pass --skip-invalid") from None
        self.position += 1
        self.skipped += 1
        if self.skipped <= _WARNINGS:
            logger.warning("%s: skipped: %s", where, fault)

    def finish(self, name: str) -> None:
        if self.position > self.skipped:
            self.roles.check(name, has_text=self.has_text)
        if self.format and not self.position:
            logger.warning("%s: has no records", name)
        if self.skipped:
            logger.warning(
                "%s: skipped %d of %d rows as invalid", name, self.skipped, self.position
            )

    def from_row(
        self,
        cells: Sequence[tuple[str, str]],
        columns: Cells,
        id: int | None = None,
        paths: Sequence[KeyPath] = (),
    ) -> Record:
        """Build a record from a table row's (name, value) cells, which include its text and id."""
        roles = self.roles
        references = tuple(_filled(cells, roles.text))
        blank_id = "" if any(name == roles.id for name, _ in cells) else None
        found = next(_filled(cells, roles.id), blank_id) if id is None else id
        key = next(_filled(cells, roles.group), "")
        fields, paths = self._shown(cells, paths)
        return Record(self._next_id(found, key), fields, references, (), columns, paths, key=key)

    def from_fields(
        self,
        fields: Sequence[tuple[str, str]] = (),
        references: tuple[str, ...] = (),
        *,
        triples: Sequence[tuple[str, str, str]] = (),
        id: str | int | None = None,
        columns: Cells = (),
        key: str = "",
        paths: Sequence[KeyPath] = (),
    ) -> Record:
        """Build a record for a format that keeps texts apart. The flags may still name a field."""
        roles = self.roles
        if len(fields) + 2 * len(triples) > MAX_FIELDS:
            raise BadRow(TOO_MANY)
        if roles.hidden or roles.group:
            pairs = fields or [(p, o) for _, p, o in triples]
            roles.seen.update((name, None) for name, _ in pairs)
            key = next(_filled(pairs, roles.group), key)
            references = tuple(_filled(pairs, roles.named_text)) or references
            references = references or tuple(_filled(pairs, roles.remembered_text))
            self.has_text |= bool(references)
            id = next(_filled(pairs, roles.named_id or roles.remembered_id), id)
        kept = tuple(triple for triple in triples if triple[1] not in roles.hidden)
        table, paths = (triple_fields(kept), ()) if kept else self._shown(fields, paths)
        return Record(self._next_id(id, key), table, references, kept, columns, paths, key=key)

    def _shown(
        self, cells: Sequence[tuple[str, str]], paths: Sequence[KeyPath]
    ) -> tuple[Cells, tuple[KeyPath, ...]]:
        """Return the cells that become fields, and their paths if any of them is nested."""
        hidden = self.roles.hidden
        is_field = [bool(value) and name not in hidden for name, value in cells]
        nested = tuple(path if len(path) > 1 else () for path in compress(paths, is_field))
        return tuple(compress(cells, is_field)), nested if any(nested) else ()

    def note_id(self, id: object) -> None:
        """Take note of an id that the input has, here or further on."""
        self._has_numbered_ids = self._has_numbered_ids or str(id).isdecimal()

    def _next_id(self, id: str | int | None, key: str) -> str | int:
        """Return the row's id, or its group's key unless that is ignored, or its position."""
        position, self.position = self.position, self.position + 1
        if id is not None and id != "":
            self.note_id(id)
            return id
        if id == "" or self._has_numbered_ids:
            return f"no-id-{position}"  # the bare number could be another row's id
        is_secret = self.roles.group in (
            *self.roles.ignored,
            *map(normalise_name, self.roles.private),
        )
        return position if not key or is_secret else key


def _filled(cells: Iterable[tuple[str, str]], column: str | None) -> Iterator[str]:
    """Yield the column's values that are not blank."""
    return (value for name, value in cells if name == column and value)
