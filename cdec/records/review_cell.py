"""The `cdec_review` cell of an exported review: what a spreadsheet must not change, as JSON.

`report/page-export.js` writes it.
"""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.records.builder import Cells
from cdec.records.limits import BadRow
from cdec.records.objects import records_from_objects
from cdec.records.record import Record
from cdec.versions import check_version

FORMAT, VERSION = "cdec-review", 1
_DAMAGED = "its cdec_review cell is damaged; export the review again"


class Page(NamedTuple):
    """The page that a row was exported from."""

    fingerprint: str  # of its records and texts; also the seed of its sample
    texts: int
    checked: int
    sample: int  # the size of the sample that was drawn, or 0


class ExportedText(NamedTuple):
    """A text as the page showed it."""

    text: str
    correction: str  # what the reader typed, even if it was never accepted; or empty
    system: str
    record: Record  # only the fields that the writer or the verifier saw
    columns: Cells
    withheld: tuple[str, ...]  # the headings of the input's columns that the page did not hold
    page: Page
    checked_index: int | None  # its place among the page's checked texts, if it is one


def parse_cell(parts: Sequence[str], where: str) -> ExportedText:
    """Read the cell, which goes on in further columns if it is long. Each part is in braces."""
    if not any(parts):
        raise BadRow("has no cdec_review cell, so the page did not export this row; delete it")
    try:
        data = json.loads("{" + "".join(part[1:-1] for part in parts) + "}")
        check_version(data, FORMAT, VERSION, Path(where))
        page = Page(data["page"], data["texts"], data["checked"], data["sample"])
        text, correction, system = data["text"], data["correction"], data["system"]
        columns = tuple((heading, cell) for heading, cell in data["columns"])
        withheld = tuple(data.get("withheld", ()))  # optional: the first exports held every column
        index, item = data["checked_index"], data["record"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise BadRow(_DAMAGED) from None
    strings = (page.fingerprint, text, correction, system, *withheld, *chain.from_iterable(columns))
    is_whole = (
        all(isinstance(value, str) for value in strings)
        and all(isinstance(value, int) for value in (*page[1:], index or 0))
        and 0 <= page.sample <= page.checked
        and (index is None or index in range(page.checked))
    )
    if not is_whole:
        raise BadRow(_DAMAGED)
    try:
        (record,) = records_from_objects([item])
    except CdecError:
        raise BadRow(_DAMAGED) from None
    return ExportedText(text, correction, system, record, columns, withheld, page, index)
