"""The `cdec_review` cell of an exported review: what a spreadsheet must not change, as JSON.

`review/page-export.js` writes it.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from cdec.records.builder import Cells
from cdec.records.limits import BadRow
from cdec.versions import check_version

FORMAT, VERSION = "cdec-review", 1
DAMAGED = "its cdec_review cell is damaged; export the review again"


class Page(NamedTuple):
    """The page that a row was exported from."""

    fingerprint: str  # of its records and texts; also the seed of its sample
    texts: int
    checked: int
    sample: int  # the size of the sample that was drawn, or 0


class ExportedText(msgspec.Struct, frozen=True):
    """A text as the page showed it. The fields are the cell's keys."""

    text: str
    correction: str  # what the reader typed, even if it was never accepted; or empty
    system: str
    record: dict[str, Any]  # in our own form; only the fields that the writer or the verifier saw
    columns: Cells
    fingerprint: str = msgspec.field(name="page")
    texts: int
    checked: int
    sample: int
    checked_index: int | None  # its place among the page's checked texts, if it is one
    withheld: tuple[str, ...] = ()  # the input's columns that the page lacked; see `disguised`

    @property
    def page(self) -> Page:
        return Page(self.fingerprint, self.texts, self.checked, self.sample)


def parse_cell(parts: Sequence[str], where: str) -> ExportedText:
    """Read the cell, which goes on in further columns if it is long. Each part is in braces."""
    if not any(parts):
        raise BadRow("has no cdec_review cell, so the page did not export this row; delete it")
    try:
        data = json.loads("{" + "".join(part[1:-1] for part in parts) + "}")
        check_version(data, FORMAT, VERSION, Path(where))
        cell = msgspec.convert(data, ExportedText)
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError):
        raise BadRow(DAMAGED) from None
    is_in_range = cell.checked_index is None or cell.checked_index in range(cell.checked)
    if not (is_in_range and 0 <= cell.sample <= cell.checked):
        raise BadRow(DAMAGED)
    return cell
