"""Rows of a table that are no records: its units and its totals."""

import logging
import math
import re
from contextlib import suppress

from cdec.records.blanks import is_blank
from cdec.records.header import (
    GridRow,
    count_filled,
    has_usual_heading,
    is_number,
    is_numeric_column,
)
from cdec.records.limits import BadRow

logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|summe|gesamt)\s*:?\s*", re.IGNORECASE)
_AMOUNT = re.compile(r"(-?)[£$€]?(\d[\d.,\s]{0,30}?)(?:[.,](\d\d?|\d{4,}))?")
_LONGEST_UNIT = 12


def warn_of_missing_header(where: str, header: list[str], below: list[GridRow]) -> None:
    numbers = [index for index, cell in enumerate(header) if is_number(cell)]
    if not has_usual_heading(header) and any(is_numeric_column(below, i) for i in numbers):
        logger.warning("%s: taken as the header; if it is a record, add a header above it", where)


def without_units(body: list[tuple[str, GridRow]]) -> list[tuple[str, GridRow]]:
    """Leave out a first row that holds only short words, each above a column of numbers."""
    rows = [(where, row) for where, row in body if count_filled(row)]
    if len(rows) < 3 or not _is_units(rows[0][1], [row for _, row in rows[1:]]):
        return body
    logger.warning("%s: holds units, so it is not a record; put them in the headings", rows[0][0])
    return [(where, row) for where, row in body if row is not rows[0][1]]


def _is_units(row: GridRow, below: list[GridRow]) -> bool:
    if isinstance(row, BadRow) or len(row) < 2:
        return False
    # A dash stands under a heading that has no unit.
    units = {index: cell.strip() for index, cell in enumerate(row) if cell.strip().strip("-–—")}
    return bool(units) and all(
        len(cell) <= _LONGEST_UNIT
        and not (is_blank(cell) or re.search(r"\d", cell.rstrip("23")) or is_number(cell))
        and is_numeric_column(below, index)
        for index, cell in units.items()
    )


class Totals:
    """Adds up a table's columns of numbers, to tell its totals from a firm that is called Total."""

    def __init__(self, width: int) -> None:
        self._sums = dict.fromkeys(range(1, width), 0.0)  # a column goes once it holds a word
        self._before = dict(self._sums)  # as they were at the latest total

    def are_in(self, row: list[str], where: str) -> bool:
        """Whether the row sums up all the rows before it, or those since the last that did."""
        if _TOTAL.fullmatch(row[0]):
            filled = [index for index in range(1, len(row)) if row[index].strip()]
            if filled and all(is_number(row[index]) for index in filled):
                if 2 * sum(self._is_sum(index, row[index]) for index in filled) > len(filled):
                    logger.warning("%s: sums up the rows above, so it is not a record", where)
                    self._before = dict(self._sums)
                    return True
                logger.warning("%s: is no sum of the rows above, so it is read as a record", where)
        for index in list(self._sums):
            if (amount := _amount(row[index])) is not None:
                self._sums[index] += amount
            elif not is_blank(row[index].strip()):
                del self._sums[index]
        return False

    def _is_sum(self, index: int, cell: str) -> bool:
        if index not in self._sums or (amount := _amount(cell)) is None:
            return False
        sums = self._sums[index], self._sums[index] - self._before[index]
        return any(math.isclose(amount, total, rel_tol=1e-4) for total in sums)


def _amount(cell: str) -> float | None:
    """Read 1234.5, £1,234.50 or 1.234,5."""
    with suppress(ValueError):
        return float(cell)
    if match := _AMOUNT.fullmatch(cell.strip()):
        whole = "".join(filter(str.isdecimal, match[2]))
        return float(f"{match[1]}{whole}.{match[3] or 0}")
    return None
