"""Turn rows of cells into records: find the header, and check each row against it."""

import logging
import re
from collections.abc import Iterator
from itertools import chain, islice

from cdec.errors import CdecError
from cdec.records import e2e, reviewed, suspect_rows
from cdec.records.builder import Cells, RecordBuilder
from cdec.records.header import GridRow, count_filled, find_header
from cdec.records.limits import MAX_FIELDS, TOO_MANY, BadRow, quote
from cdec.records.names import field_name, normalise_name
from cdec.records.pairs import holds_names
from cdec.records.record import Record
from cdec.records.sheet_cells import Covered, Uncalculated, as_shown, continues_above, stacked
from cdec.records.values import check_characters, clean

logger = logging.getLogger(__name__)

_ROW_NUMBERS = re.compile(r"|unnamed:_0")  # the heading that pandas gives its index
_UNCALCULATED = "a formula has no stored result; open the workbook, recalculate it and save it"


def read_grid(
    rows: Iterator[tuple[str, GridRow]],
    name: str,
    builder: RecordBuilder,
    ahead: int,
    *,
    pad: bool = False,
) -> Iterator[Record]:
    """Look for the header in the first `ahead` rows. `pad` fills short rows with blanks."""
    start = list(islice(rows, ahead))
    while not any(count_filled(row) for _, row in start):
        start = list(islice(rows, max(ahead, 1)))
        if not start:
            return
    top = find_header([row for _, row in start])
    where, cells = start[top]
    if any(count_filled(row) for _, row in start[:top]):
        logger.warning("%s: taken as the header; the lines above it are not read", where)
    body = start[top + 1 :]
    if isinstance(cells, list):
        while body and isinstance(below := body[0][1], list) and continues_above(below):
            cells, body = stacked(cells, below), body[1:]
    try:
        header = _Header(cells, [row for _, row in body], pad, builder)
    except BadRow as fault:
        raise CdecError(f"{where}: {fault}") from None
    if (prefix := reviewed.find_prefix(header.names, where)) is not None:
        decided = _valid_rows(chain(body, rows), header, builder)
        yield from reviewed.read_rows(decided, header.names, prefix, builder)
        return
    body = suspect_rows.without_units(body)
    suspect_rows.warn_of_missing_header(where, header.cells, [row for _, row in body])
    is_e2e = e2e.applies(header.names, [row for _, row in body], where, builder)
    builder.roles.add_columns(filter(None, header.names), name, are_fields=not is_e2e)
    builder.roles.add_columns((field_name(heading) for heading, _ in header.shared), name)
    # Only the first rows can vouch for an ignored pair: a misspelt name must fail before any use.
    for i in (i for i, column in enumerate(header.names) if holds_names(column)):
        given = (row[i] for _, row in body if isinstance(row, list) and i < len(row))
        builder.roles.ignored_pairs.update(map(normalise_name, given))
    builder.roles.check(name, complete=not is_e2e)  # E2E's fields are not columns
    builder.headings = header.headings
    checked = _valid_rows(chain(body, rows), header, builder)
    if is_e2e:
        yield from e2e.group(checked, builder)
    else:
        for _, named, columns in checked:
            yield builder.from_row(named, columns)


class _Header:
    def __init__(self, cells: GridRow, sample: list[GridRow], pad: bool, builder: RecordBuilder):
        if isinstance(cells, BadRow):
            raise cells
        if any(isinstance(cell, Uncalculated) for cell in cells):
            raise BadRow(_UNCALCULATED)
        cells = [c.shown if isinstance(c, Covered) and c.is_below else c for c in cells]
        self.cells = cells[: _filled_width(cells)]
        if len(self.cells) > MAX_FIELDS:
            raise BadRow(TOO_MANY)
        check_characters("".join(cells))
        self.names = [field_name(cell) for cell in self.cells]
        self._pad, self._unused = pad, builder.roles.unused
        # The columns that a folder's name holds for all its rows.
        self.shared = tuple(c for c in builder.partition if field_name(c[0]) not in self.names)
        rows = [row for row in sample if isinstance(row, list)]
        has_index = bool(
            _ROW_NUMBERS.fullmatch(self.names[0])
            and any(row[0].strip() for row in rows if row)
            and all(row[0].strip().isdecimal() for row in rows if count_filled(row))
        )
        if has_index:
            self.names[0] = ""
        self._kept = [i for i, name in enumerate(self.names) if name or (i == 0 and has_index)]
        self.headings = [self.cells[i] for i in self._kept] + [h for h, _ in self.shared]
        self._unnamed = sorted(set(range(len(self.names))) - set(self._kept))
        first: dict[str, str] = {}
        for cell, name in zip(self.cells, self.names, strict=True):
            if name and name in first:
                raise BadRow(
                    f"the headings {quote(first[name])} and {quote(cell)} name the same field; "
                    "rename one"
                )
            first[name] = cell

    def is_blank(self, row: GridRow) -> bool:
        """Whether to skip the row. In a CSV of one column, `""` is an empty record, not a blank."""
        if isinstance(row, BadRow) or "".join(row).strip():
            return False
        return self._pad or len(self.names) > 1 or row != [""]

    def apply(self, row: GridRow) -> tuple[Cells, Cells]:
        """Return a row's (field name, clean value) cells, and its columns as they were written."""
        if isinstance(row, BadRow):
            raise row
        width = len(self.names)
        if self._pad:
            row = row + [""] * (width - len(row))
        if len(row) < width:
            raise BadRow(
                f"the row has {len(row)} of the header's {width} cells; add the missing ones"
            )
        if (filled := _filled_width(row)) > width:
            cure = "quote a value that holds the delimiter, or " * (not self._pad)
            raise BadRow(f"the row has {filled} cells and the header {width}; {cure}add a heading")
        for i in self._unnamed:
            if row[i].strip():
                raise BadRow(f"column {i + 1} holds {quote(row[i])} but has no heading; add one")
        if self._pad:
            row = as_shown(row)
            for i in self._kept:
                if isinstance(row[i], Uncalculated) and self.names[i] not in self._unused:
                    raise BadRow(_UNCALCULATED)
        named = tuple((self.names[i], clean(row[i])) for i in self._kept if self.names[i])
        named += tuple((field_name(heading), clean(cell)) for heading, cell in self.shared)
        return named, tuple((self.cells[i], str(row[i])) for i in self._kept) + self.shared


def _valid_rows(
    rows: Iterator[tuple[str, GridRow]], header: _Header, builder: RecordBuilder
) -> Iterator[tuple[str, Cells, Cells]]:
    gap = None
    has_warned = False
    totals = suspect_rows.Totals(len(header.headings))
    for where, row in rows:
        if header.is_blank(row):
            gap = gap or where
            continue
        if gap and not has_warned:  # outputs pasted beside the input would slip from here on
            logger.warning("%s: blank rows are not records, so they get no output", gap)
            has_warned = True
        if row == header.cells and len(header.cells) > 1:
            logger.warning("%s: repeats the header, so it is not a record", where)
            continue
        try:
            named, columns = header.apply(row)
        except BadRow as fault:
            builder.reject(where, fault)
            continue
        if not totals.are_in([cell for _, cell in columns], where):
            yield where, named, columns


def _filled_width(row: list[str]) -> int:
    """The row's length without its trailing blanks."""
    return next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)
