"""ToTTo: the highlighted cells of a Wikipedia table, each named by the headings above it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cdec.records.header import is_number
from cdec.records.limits import MAX_FIELDS, BadRow
from cdec.records.names import field_name
from cdec.records.values import clean, texts, to_text

_LONGEST_HEADING, _MOST_STACKED = 200, 4


class _Cell(NamedTuple):
    value: str
    is_header: bool
    rows: range
    columns: range


TottoTable = list[list[_Cell]]


def parse(data: dict[str, Any]) -> tuple[list[tuple[str, str]], tuple[str, ...]]:
    """Return one example's fields and references."""
    try:
        fields = [
            (name, clean(to_text(data.get(f"table_{name}"))))
            for name in ("page_title", "section_title")
        ]
        table = _laid_out(data["table"])
        places = [(_integer(row), _integer(index)) for row, index in data["highlighted_cells"]]
        if any(min(place) < 0 for place in places):
            raise IndexError
        cells = [table[row][index] for row, index in places]
        fields += _named_cells(table, cells)
        notes = data.get("sentence_annotations") or ()
        references = texts([note["final_sentence"] for note in notes])
    except (LookupError, TypeError, ValueError, AttributeError):
        raise BadRow(
            "not a ToTTo example; it needs a table of cells, and highlighted_cells within it"
        ) from None
    return [field for field in fields if field[1]], references


def _integer(number: Any) -> int:
    return int(str(number).removesuffix(".0"))


def _laid_out(rows: Any) -> TottoTable:
    """Find the columns that each cell covers, allowing for cells that reach down from above."""
    busy_until: dict[int, int] = {}
    table: TottoTable = []
    for number, row in enumerate(rows):
        table.append([])
        column = 0
        for cell in row:
            while busy_until.get(column, 0) > number:
                column += 1
            span = range(column, min(column + _integer(cell.get("column_span") or 1), MAX_FIELDS))
            if (height := _integer(cell.get("row_span") or 1)) > 1:
                busy_until.update(dict.fromkeys(span, number + height))
            down = range(number, number + max(height, 1))
            value = to_text(cell.get("value"))
            table[-1].append(_Cell(value, bool(cell.get("is_header")), down, span))
            column = span.stop
    return table


def _named_cells(table: TottoTable, cells: list[_Cell]) -> Iterator[tuple[str, str]]:
    """Yield each cell under its stacked headings, after any heading of its row not yet given."""
    given: set[_Cell] = set()
    for cell in cells:
        beside = _row_headings(table, cell)
        if not (stack := _column_headings(table, cell)) and beside:
            stack = [beside.pop().value[:_LONGEST_HEADING]]  # an infobox, whose rows are fields
        named = [(own, _column_headings(table, own) or ["row heading"]) for own in beside]
        for own, headings in [*named, (cell, stack or ["cell"])]:
            if own not in given:
                given.add(own)
                yield field_name(" ".join(headings)), clean(own.value)


def _column_headings(table: TottoTable, cell: _Cell) -> list[str]:
    """Return the cell's headings in the nearest block of heading rows above it, top first."""
    found: list[str] = []
    for number in reversed(range(cell.rows.start)):
        if _is_heading_row(table, number, cell) and not _is_totals(table, number):
            above = (own for own in table[number] if cell.columns.start in own.columns)
            found += (own.value[:_LONGEST_HEADING] for own in above)
        elif any(map(field_name, found)) and table[number]:
            break
    return list(dict.fromkeys(reversed(list(filter(field_name, found))[:_MOST_STACKED])))


def _row_headings(table: TottoTable, cell: _Cell) -> list[_Cell]:
    """Return the headings to the cell's left, with any that reaches down from an earlier row."""
    row = cell.rows.start
    reaching = (own for cells in table[: row + 1] for own in cells if row in own.rows)
    beside = [c for c in reaching if c.is_header and c.columns.stop <= cell.columns.start]
    if cell.is_header:  # in a row of totals, or of headings, only the first names the others
        beside = [own for own in beside if not own.columns.start]
    return sorted((own for own in beside if own.value.strip()), key=lambda c: c.columns.start)


def _is_heading_row(table: TottoTable, number: int, cell: _Cell) -> bool:
    """Whether a row has only headings, and is no banner across the table."""
    is_banner = len(table[number]) <= 1 and len(table[cell.rows.start]) > 1
    return not is_banner and all(own.is_header for own in table[number])


def _is_totals(table: TottoTable, number: int) -> bool:
    """Tables set their totals in heading cells too, but below data, and mostly in figures."""
    figures = sum(is_number(cell.value) for cell in table[number])
    is_below_data = number > 0 and not all(cell.is_header for cell in table[number - 1])
    return is_below_data and 2 * figures >= len(table[number])
