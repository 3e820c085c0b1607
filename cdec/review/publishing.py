"""The table that `cdec-review publish` writes: the input's rows, each with its accepted text."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from cdec.errors import CdecError
from cdec.records import ReadOptions, Record, normalise_name, read_records
from cdec.records.limits import listing, quote
from cdec.records.reviewed import ReviewedRecord
from cdec.review.cell_values import as_cell, columns_of, plain, value_of, values_by_column

logger = logging.getLogger(__name__)

PublishedRow = dict[str, Any]  # by heading; a value is a cell, or a list or an object of them


def published_rows(
    records: Sequence[ReviewedRecord], original: str | None, options: ReadOptions
) -> list[PublishedRow]:
    """Lay out the accepted texts beside the export's columns, or those of the `original` input.

    If the texts under review were a column of the input, the final text takes its place.
    Every row has every heading, in one order.
    """
    exported = _headings(dict(record.columns) for record in records)
    audited = next((heading for heading in exported if _was_audited(heading, records)), None)
    if original is None:
        groups = [[_row(record)] for record in records]
        logger.info("publishing the page's columns; for any that were ignored, give --input")
    else:
        inputs = _Input(original, options, _id_column(exported, records), audited)
        ignored = set(map(normalise_name, options.ignore_fields))
        groups = [[_merged(row, r, ignored) for row in inputs.rows_of(r)] for r in records]

    headings = _headings(row for group in groups for row in group)
    by_name = {normalise_name(heading): heading for heading in headings}
    final = by_name.get(normalise_name(audited), audited) if audited else "text"
    while not audited and final in by_name:
        final = f"final_{final}"
    for record, (first, *others) in zip(records, groups, strict=True):
        # A shop's export has a product's text only in the first of its rows.
        for row in (first, *(row for row in others if not audited or row.get(final))):
            row[final] = record.references[0]
    blank = dict.fromkeys([*headings, final], "")
    return [blank | row for group in groups for row in group]


def as_table(rows: Sequence[PublishedRow]) -> list[list[str]]:
    """Return the header and the rows' cells, with each nested value written as text."""
    return [list(rows[0]), *([as_cell(value) for value in row.values()] for row in rows)]


def _headings(rows: Iterable[PublishedRow]) -> list[str]:
    return list(dict.fromkeys(heading for row in rows for heading in row))


def _row(record: Record) -> PublishedRow:
    """Return the record's columns, with nested values in place of the cells that spell them."""
    values = values_by_column(replace(record, columns=())) | values_by_column(record)
    row = {}
    for heading, cell in columns_of(record):
        own = values.get(normalise_name(heading))
        row[heading] = value_of(cell, own) if own and cell else cell
    return row


def _merged(source: Record, record: ReviewedRecord, ignored: set[str]) -> PublishedRow:
    """Return the input's row without the ignored columns, changed as the export's columns were."""
    before = {normalise_name(heading) for heading, _ in record.review.exported.columns}
    deleted = ignored | before.difference(normalise_name(heading) for heading, _ in record.columns)
    kept = {h: value for h, value in _row(source).items() if normalise_name(h) not in deleted}
    return kept | {h: cell for h, cell in record.columns if normalise_name(h) not in before}


def _was_audited(heading: str, records: Sequence[ReviewedRecord]) -> bool:
    """Whether the column holds each of the texts under review, and is not a field."""
    name = normalise_name(heading)
    for record in records:
        text, cell = plain(record.review.original), plain(dict(record.columns).get(heading, ""))
        if name in values_by_column(record) or not (text in cell if text else not cell):
            return False
    return any(record.review.original for record in records)


def _id_column(headings: Sequence[str], records: Sequence[ReviewedRecord]) -> str | None:
    """Return the column that is not a field, and has the record's id wherever it is filled."""
    for heading in headings:
        filled = [(r, cell) for r in records if (cell := dict(r.columns).get(heading, "").strip())]
        if filled and all(
            cell == str(r.id) and normalise_name(heading) not in dict(r.fields)
            for r, cell in filled
        ):
            return heading
    return None


class _Input:
    """The file that the page was made from, with every column, by its records' ids."""

    def __init__(self, path: str, options: ReadOptions, id_column: str | None, audited: str | None):
        self._path = path
        # Naming the text's column keeps the reader from taking another for it.
        known = ReadOptions(id_field=id_column, text_field=audited or "text")
        group_by = normalise_name(options.group_by or "")
        groups: defaultdict[str | int, list[Record]] = defaultdict(list)
        rows = read_records(path, replace(options, group_by=""), remembered=known)
        for position, row in enumerate(rows):
            keys = (value for name, value in _named_values(row) if group_by and name == group_by)
            groups[next(keys, "") or position].append(row)
        columns = {normalise_name(h) for g in groups.values() for row in g for h, _ in row.columns}
        for name in options.ignore_fields:
            if columns and normalise_name(name) not in columns:  # its column would still spell it
                raise CdecError(
                    f"{path}: {quote(name)} is a part of a column; "
                    f"give --ignore-fields one of these: {listing(sorted(columns))}"
                )
        self._by_id: defaultdict[str, list[list[Record]]] = defaultdict(list)
        for key, group in groups.items():
            for id in {str(group[0].id), *([key] if isinstance(key, str) else [])}:
                self._by_id[id].append(group)

    def rows_of(self, record: ReviewedRecord) -> list[Record]:
        """Return the row that has the record's id and values; with `--group-by`, its rows."""
        found = [group for group in self._by_id[str(record.id)] if _has_values(group, record)]
        about = f"record {quote(str(record.id))} ({record.review.where})"
        if not found:
            raise CdecError(
                f"{self._path}: no row has the id and the values of {about}; "
                "give the file that was reviewed, with the same --id-field and --group-by"
            )
        if any(group != found[0] for group in found):
            raise CdecError(
                f"{self._path}: several rows could be {about}; "
                "give the page's --group-by, or review rows whose ids differ"
            )
        return found[0]


def _named_values(row: Record) -> list[tuple[str, str]]:
    cells = ((normalise_name(heading), cell) for heading, cell in row.columns)
    return [(name, plain(value)) for name, value in (*row.fields, *cells)]


def _has_values(rows: Sequence[Record], record: Record) -> bool:
    """Whether the rows still say all that the reviewer saw. A model may rename a field."""
    pairs = {pair for row in rows for pair in _named_values(row)}
    names, values = {name for name, _ in pairs}, {value for _, value in pairs}
    return all(
        (name, plain(value)) in pairs if name in names and not path else plain(value) in values
        for name, value, _, path in record.facts
    )
