"""Find a table's header among the titles and notes above it."""

import re

from cdec.records.limits import MAX_NAME, BadRow
from cdec.records.names import normalise_name
from cdec.records.roles import TEXT_NAMES

GridRow = list[str] | BadRow

_USUAL = {*TEXT_NAMES, "id", "sku", "name", "title", "product_name", "full_name", "mr"}
_NUMBER = re.compile(r"[-+£$€]?\d[\d.,:/ -]*%?")


def count_filled(row: GridRow) -> int:
    return 1 if isinstance(row, BadRow) else sum(1 for cell in row if cell.strip())


def is_number(cell: str) -> bool:
    """Whether the cell is a number, a price, or a date in figures."""
    return bool(_NUMBER.fullmatch(cell.strip()))


def has_usual_heading(row: GridRow) -> bool:
    return isinstance(row, list) and any(normalise_name(c[:MAX_NAME]) in _USUAL for c in row)


def is_numeric_column(rows: list[GridRow], index: int) -> bool:
    cells = [r[index] for r in rows if isinstance(r, list) and index < len(r) and r[index].strip()]
    return bool(cells) and all(map(is_number, cells))


def find_header(rows: list[GridRow]) -> int:
    """Return the index of the first row that is neither blank nor clearly a title."""
    filled = [count_filled(row) for row in rows]
    widest = max(filled)
    if widest == 1:
        return _in_one_column(rows, filled)
    first_wide = filled.index(widest)
    is_evident = _is_evident_header(rows[first_wide], rows[first_wide + 1 :])
    for index, row in enumerate(rows[:first_wide]):
        if isinstance(row, BadRow):
            return index
        if not filled[index]:
            continue
        below = [count for count in filled[index + 1 :] if count]
        if has_usual_heading(row) and not is_evident:
            is_title = False
        elif filled[index] == 1:
            # A lone cell is a title if a table follows, not a column with a stray delimiter.
            wide = sum(count > 1 for count in below)
            next_wide = next(r for r in rows[index + 1 :] if count_filled(r) > 1)
            is_index = len(row) == 2 and not row[0] and _is_numbered(next_wide)
            is_table = (wide > 1 or below[0] > 1) and len(below) > 1
            is_title = not is_index and (is_table or is_evident)
        else:
            # Such as `Exported, 3 May`, or the names of groups of columns.
            is_set_apart = filled[index] == 2 and 0 in filled[index:first_wide]
            is_narrow = 2 * sum(count > filled[index] for count in below) > len(below)
            is_title = (
                _is_comment(row)
                or (len(below) > 1 and is_set_apart)
                or (is_evident and is_narrow and not has_usual_heading(row))
            )
        if not is_title:
            return index
    return first_wide


def _in_one_column(rows: list[GridRow], filled: list[int]) -> int:
    """Find the header of a single column, where only a comment sign or a gap marks a title."""
    shown = [index for index, count in enumerate(filled) if count]
    shown = [index for index in shown if not _is_comment(rows[index])] or shown
    if not has_usual_heading(rows[shown[0]]):
        for index in shown[1:4]:
            if not filled[index - 1] and has_usual_heading(rows[index]):
                return index
    return shown[0]


def _is_evident_header(row: GridRow, below: list[GridRow]) -> bool:
    """Whether a row has no numbers, and has a common heading or one above a numeric column."""
    if isinstance(row, BadRow) or any(map(is_number, row)):
        return False
    named = [index for index, cell in enumerate(row) if cell.strip()]
    return has_usual_heading(row) or any(is_numeric_column(below, index) for index in named)


def _is_comment(row: GridRow) -> bool:
    return isinstance(row, list) and row[0].startswith("# ")


def _is_numbered(row: GridRow) -> bool:
    return isinstance(row, list) and row[0].isdecimal()
