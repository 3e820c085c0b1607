"""Warnings about rows that are read as they stand, but may not be what the user meant."""

import logging
import re

from cdec.records.header import (
    Row,
    count_filled,
    has_usual_heading,
    is_number,
    is_numeric_column,
)
from cdec.records.limits import BadRow

logger = logging.getLogger(__name__)

_TOTAL = re.compile(r"\s*(grand |sub)?(totals?|sum|summe|gesamt)\s*:?\s*", re.IGNORECASE)


def warn_of_first_rows(where: str, header: list[str], body: list[tuple[str, Row]]) -> None:
    """Warn of a header that looks like a record, and of a row of units below it."""
    rows = [(place, row) for place, row in body if count_filled(row)]
    below = [row for _, row in rows]
    numbers = [index for index, cell in enumerate(header) if is_number(cell)]
    if not has_usual_heading(header) and any(is_numeric_column(below, i) for i in numbers):
        logger.warning("%s: taken as the header; if it is a record, add a header above it", where)
    if len(rows) > 1 and _is_units(below[0], below[1:]):
        logger.warning(
            "%s: looks like units, but is read as a record; if so, delete it", rows[0][0]
        )


def warn_of_totals(where: str, row: list[str]) -> None:
    if row and _TOTAL.fullmatch(row[0]):
        rest = [cell for cell in row[1:] if cell.strip()]
        if rest and all(map(is_number, rest)):
            logger.warning(
                "%s: looks like totals, but is read as a record; if so, delete it", where
            )


def _is_units(row: Row, below: list[Row]) -> bool:
    """Whether the row holds only words, each above a column of numbers."""
    if isinstance(row, BadRow):
        return False
    return all(
        not is_number(cell) and is_numeric_column(below, index)
        for index, cell in enumerate(row)
        if cell.strip()
    )
