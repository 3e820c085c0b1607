"""Build records from what a reader parsed. Every reader is handed one `RecordBuilder`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

from cdec.errors import CdecError
from cdec.records.limits import MAX_FIELDS, TOO_MANY, BadRow
from cdec.records.options import ReadOptions
from cdec.records.record import Record, triple_fields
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
        self, cells: Iterable[tuple[str, str]], columns: Cells, id: int | None = None
    ) -> Record:
        """Build a record from a table row's (name, value) cells, which include its text and id."""
        roles = self.roles
        fields, references = [], []
        found: str | int | None = id
        key = ""
        for cell in cells:
            name, value = cell
            if name == roles.id and found in (None, ""):
                found = value
            if not value:
                continue
            if name not in roles.hidden:
                fields.append(cell)
            if name == roles.text:
                references.append(value)
            if name == roles.group:
                key = key or value
        found = self._next_id(found, key)
        return Record(found, tuple(fields), tuple(references), (), columns, key=key)

    def from_fields(
        self,
        fields: Sequence[tuple[str, str]] = (),
        references: tuple[str, ...] = (),
        *,
        triples: Sequence[tuple[str, str, str]] = (),
        id: str | int | None = None,
        columns: Cells = (),
        key: str = "",
    ) -> Record:
        """Build a record for a format that keeps texts apart. The flags may still name a field."""
        roles = self.roles
        if len(fields) + 2 * len(triples) > MAX_FIELDS:
            raise BadRow(TOO_MANY)
        if roles.hidden or roles.group:
            pairs = fields or [(p, o) for _, p, o in triples]
            roles.seen.update((name, None) for name, _ in pairs)
            key = next((v for n, v in pairs if n == roles.group), key)
            references = tuple(v for n, v in pairs if n == roles.named_text) or references
            references = references or tuple(v for n, v in pairs if n == roles.remembered_text)
            self.has_text |= bool(references)
            id = next((v for n, v in pairs if n == (roles.named_id or roles.remembered_id)), id)
            fields = [field for field in fields if field[0] not in roles.hidden]
            triples = [triple for triple in triples if triple[1] not in roles.hidden]
        kept = tuple(triples)
        table = triple_fields(kept) if kept else tuple(fields)
        return Record(self._next_id(id, key), table, references, kept, columns, key=key)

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
        return position if not key or self.roles.group in self.roles.ignored else key
