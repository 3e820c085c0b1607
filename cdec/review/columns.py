"""The columns of the table that the review page exports.

A record's `columns` include those of `--ignore-fields`, and a page is made to be passed on. So a
cell goes in only if it is known to say what the page shows anyway: a field, the id or the text.
Of any other column only a disguised name stays, so that a model which is trained on the export
leaves that column out of new records.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cdec.records import Record, normalise_name
from cdec.records.names import disguised
from cdec.records.reviewed import COLUMNS, PREFIX
from cdec.report.table_files import Column
from cdec.review.cell_values import as_cell, columns_of, plain, value_of, values_by_column
from cdec.scratch import Spool


class ReviewTable(NamedTuple):
    headings: list[str]
    rows: Iterator[list[tuple[int, str]]]  # each record's filled cells, by their heading's index
    prefix: str  # keeps the review's own headings apart from these
    withheld: list[str]  # the disguised names of the columns that were left out


class ReviewColumns:
    """Collects the input's columns as records arrive; `finish` then decides which go in.

    `ignored` names the columns of `--ignore-fields`. Their cells cannot always tell: one may be
    empty, or repeat the ids or the texts.
    """

    def __init__(self, ignored: Iterable[str] = ()) -> None:
        self._ignored = set(map(normalise_name, ignored))
        self._headings: dict[Column, str] = {}
        self._fields: set[Column] = set()
        self._filled: Counter[Column] = Counter()  # cells that are not fields
        self._ids, self._texts = _Role(), _Role()
        self._rows: Spool[list[tuple[Column, str, bool]]] = Spool()  # the flag marks a field

    def add(self, record: Record) -> None:
        values = values_by_column(record)
        columns = [c for c in columns_of(record) if normalise_name(c[0]) not in self._ignored]
        # Some fields have no column of their own, such as those made of a name and a value.
        present = {normalise_name(heading) for heading, _ in columns}
        if record.columns:
            columns += [(name, "") for name in values if name not in present]
        occurrences: Counter[str] = Counter()
        row = []
        for heading, cell in columns:
            name = normalise_name(heading)
            occurrences[name] += 1
            column = name, occurrences[name]
            self._headings.setdefault(column, heading if name else "column")
            if name in values and (cell or name not in present):
                self._fields.add(column)
                row.append((column, as_cell(value_of(cell, values[name])), True))
            elif cell.strip():
                self._filled[column] += 1
                row.append((column, cell, False))
        self._rows.append(row)
        others = [(column, cell) for column, cell, is_field in row if not is_field]
        self._ids.note("" if str(record.id).startswith("no-id-") else str(record.id), others)
        self._texts.note("; ".join(record.references), others)

    def finish(self) -> ReviewTable:
        secret = {
            column
            for column, filled in self._filled.items()
            if not any(role.is_held_by(column, filled) for role in (self._ids, self._texts))
        }
        kept = [c for c in self._headings if c in self._fields or c not in secret]
        index = {column: i for i, column in enumerate(kept)}
        rows = (
            [(index[c], cell) for c, cell, is_field in row if is_field or c not in secret]
            for row in self._rows
        )
        headings = _distinct(self._headings[column] for column in kept)
        names = [normalise_name(heading) for heading in headings]
        prefix = ""
        while any(_clashes(name, prefix) for name in names):
            prefix += PREFIX
        left_out = {name for name, _ in self._headings} - set(names) | self._ignored
        return ReviewTable(headings, rows, prefix, sorted(map(disguised, left_out)))


class _Role:
    """Finds the column of the ids, or of the texts: the one that agrees with them in every row."""

    def __init__(self) -> None:
        self._rows = 0
        self._agreeing: Counter[Column] = Counter()

    def note(self, value: str, cells: Iterable[tuple[Column, str]]) -> None:
        if value := plain(value):
            self._rows += 1
            self._agreeing.update(column for column, cell in cells if plain(cell) == value)

    def is_held_by(self, column: Column, filled: int) -> bool:
        return self._agreeing[column] == self._rows == filled


def _clashes(name: str, prefix: str) -> bool:
    # A long `cdec_review` goes on in `cdec_review_2`.
    return name.startswith(prefix + "cdec_review") or name in (prefix + own for own in COLUMNS)


def _distinct(headings: Iterable[str]) -> list[str]:
    """Number the repeats, as in `award (2)`, since a table's reader refuses them."""
    taken: dict[str, str] = {}
    for heading in headings:
        numbered, number = heading, 1
        while normalise_name(numbered) in taken:
            number += 1
            numbered = f"{heading} ({number})"
        taken[normalise_name(numbered)] = numbered
    return list(taken.values())
