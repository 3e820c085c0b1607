"""Telling in which column of a Markdown table a word stands."""

import re
from functools import lru_cache

from cdec.text.document import Document
from cdec.text.markup import visible

_TABLE = re.compile(r"^(\|.*)\n\|[-|: ]+\r?\n((?:\|.*\n?)+)", re.MULTILINE)
_CELL = re.compile(r"(?<=\|)[^|\n]*")
_ROW = re.compile(r".+")


def column_headings(document: Document) -> dict[int, str]:
    """Map the first word of each cell to its column's heading.

    A table of two columns is left out, since each of its rows reads as a label and a value.
    """
    return {document.word_at(start): heading for start, heading in _cells(document.text)}


@lru_cache(maxsize=8)
def _cells(text: str) -> list[tuple[int, str]]:
    cells = []
    for table in _TABLE.finditer(text):
        headings = [visible(cell).text.strip() for cell in table[1].strip("| \r").split("|")]
        for row in _ROW.finditer(text, *table.span(2)) if len(headings) > 2 else ():
            own = zip(_CELL.finditer(text, *row.span()), headings, strict=False)
            cells += [(cell.start(), heading) for cell, heading in own if cell[0].strip()]
    return cells
