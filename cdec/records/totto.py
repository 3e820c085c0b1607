"""ToTTo: the highlighted cells of a Wikipedia table, each named by its column's heading."""

from typing import Any

from cdec.records.limits import MAX_FIELDS, BadRow
from cdec.records.names import field_name
from cdec.records.values import clean, texts, to_text


def parse(data: dict[str, Any]) -> tuple[list[tuple[str, str]], tuple[str, ...]]:
    """The fields and references of one example."""
    try:
        fields = [
            ("page_title", clean(to_text(data.get("table_page_title")))),
            ("section_title", clean(to_text(data.get("table_section_title")))),
        ]
        table = data["table"]
        spans = _column_spans(table)
        for row, index in data["highlighted_cells"]:
            row, index = _integer(row), _integer(index)
            if row < 0 or index < 0:
                raise IndexError
            value = clean(to_text(table[row][index]["value"]))
            fields.append((_heading(table, spans, row, index), value))
        notes = data.get("sentence_annotations") or ()
        references = texts([note["final_sentence"] for note in notes])
    except (LookupError, TypeError, ValueError, AttributeError):
        raise BadRow(
            "not a ToTTo example; it needs a table of cells, and highlighted_cells within it"
        ) from None
    return [field for field in fields if field[1]], references


def _integer(number: Any) -> int:
    return int(str(number).removesuffix(".0"))


def _column_spans(table: Any) -> list[list[range]]:
    """The columns that each cell covers, once cells that reach down from above are allowed for."""
    busy_until: dict[int, int] = {}
    spans: list[list[range]] = []
    for number, row in enumerate(table):
        spans.append([])
        column = 0
        for cell in row:
            while busy_until.get(column, 0) > number:
                column += 1
            span = range(column, min(column + _integer(cell.get("column_span") or 1), MAX_FIELDS))
            if (height := _integer(cell.get("row_span") or 1)) > 1:
                busy_until.update(dict.fromkeys(span, number + height))
            spans[-1].append(span)
            column = span.stop
    return spans


def _heading(table: Any, spans: list[list[range]], row: int, index: int) -> str:
    """Name a cell by the nearest heading above it, or else by its row's heading."""
    column = spans[row][index].start
    above = [
        cell
        for number in reversed(range(row))
        # A row of headings only, and not a banner across the table or a heading of its own row.
        if all(c.get("is_header") for c in table[number])
        and (len(table[number]) > 1 or len(table[row]) == 1)
        for cell, span in zip(table[number], spans[number], strict=True)
        if column in span
    ]
    beside = [cell for cell in table[row][:index] if cell.get("is_header")]
    names = (field_name(to_text(cell["value"])[:200]) for cell in (*above, *beside))
    return next(filter(None, names), "cell")
