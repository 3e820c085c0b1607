"""Write `csv`, `tsv` and `xlsx` files, and lay out `cdec-generate`'s results as their rows."""

import csv
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TextIO

from cdec.errors import CdecError
from cdec.records import Record, RecordStream, normalise_name
from cdec.report.spreadsheet import safe_cell
from cdec.results import Generation
from cdec.scratch import Spool

logger = logging.getLogger(__name__)

Column = tuple[str, int]  # a name and its occurrence, so that a repeated name gets several
# Excel's limits. It measures a cell in UTF-16 units.
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 1_048_576, 16_384, 32_767
_UNDATED = datetime(1980, 1, 1)  # so that equal results are equal files


class Table:
    """Lays out results as rows. With `statuses`, each also has its status and its reason.

    With `fixed_columns`, every record has the columns of the first, so no row need wait.
    """

    def __init__(self, statuses: bool, fixed_columns: bool, is_for_spreadsheet: bool) -> None:
        self.is_for_spreadsheet = is_for_spreadsheet
        self._added = ["text", "status", "reason"] if statuses else ["text"]
        self._fixed_columns = fixed_columns
        self._columns: dict[Column, None] = {}

    def watch(self, records: Iterable[Record]) -> Iterator[Record]:
        """Pass the whole input through, noting its columns. So every shard has the same header."""
        for record in records:
            self._columns.update(dict.fromkeys(_cells(record)))
            yield record
        if not self._columns and isinstance(records, RecordStream):  # a header with no rows
            self._columns = dict.fromkeys((name, 1) for name in records.headings or records.columns)

    def rows(self, results: Iterable[tuple[Record, Generation]]) -> Iterator[list[str]]:
        """Yield the header, then a row for each result. Their records must pass through `watch`."""
        rows = (
            (_cells(record), [generation.text, generation.status or "", generation.reason or ""])
            for record, generation in results
        )
        # They wait on disk until all the columns are known.
        waiting = Spool(islice(rows, 1) if self._fixed_columns else rows)
        names, added = [name for name, _ in self._columns], self._added
        while not set(map(normalise_name, names)).isdisjoint(added):
            added = [f"generated_{name}" for name in added]
        yield names + added
        for cells, own in chain(waiting, rows):
            yield [cells.get(column, "") for column in self._columns] + own[: len(added)]


def has_fixed_columns(records: Iterable[Record], name: str | None) -> bool:
    """Whether the records are the rows under one header. A folder's files may have several."""
    if not isinstance(records, RecordStream) or records.format not in ("csv", "tsv", "xlsx"):
        return False
    return name == "-" or Path(name or "").is_file()


def _cells(record: Record) -> dict[Column, str]:
    cells: dict[Column, str] = {}
    seen: dict[str, int] = {}
    for name, value in record.columns or (("id", str(record.id)), *record.fields):
        seen[name] = seen.get(name, 0) + 1
        cells[name, seen[name]] = value
    return cells


def write_table(out: TextIO, rows: Iterable[Sequence[str]], format: str, for_excel: bool) -> None:
    """Write a header and its rows as `csv`, `tsv` or `xlsx`.

    `for_excel` starts a text file with a byte-order mark, without which Excel reads it in the
    system's code page.
    """
    if format == "xlsx":
        write_xlsx(out.buffer, rows)
    else:
        out.write("\ufeff" if for_excel else "")
        write_csv(out, rows, "," if format == "csv" else "\t")


def write_csv(
    out: TextIO,
    rows: Iterable[Sequence[str]],
    delimiter: str = ",",
    guard: Callable[[str], str] = safe_cell,
) -> None:
    writer = csv.writer(out, delimiter=delimiter)
    for row in rows:
        writer.writerow(map(guard, row))
        out.flush()


def write_xlsx(out: IO[bytes], rows: Iterable[Sequence[str]]) -> None:
    """Write a header and its rows. Every cell is text: never a formula, a number or a link."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    fitted = _with_long_cells_split(rows)
    header = next(fitted)
    if len(header) > _MOST_COLUMNS:
        raise CdecError(
            f"the table has {len(header):,} columns, and a workbook holds {_MOST_COLUMNS:,}; "
            "give --output-format csv"
        )
    with TemporaryDirectory() as folder:
        book = Workbook(out, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": _UNDATED})
        first = list(islice(fitted, 1))
        while first or not book.worksheets():
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for y, row in enumerate(islice(chain([header], first, fitted), _MOST_ROWS)):
                for x, cell in enumerate(row):
                    if cell:
                        sheet.write_string(y, x, cell)
            first = list(islice(fitted, 1))
        if (sheets := len(book.worksheets())) > 1:
            logger.warning("a sheet holds %s rows, so there are %d", f"{_MOST_ROWS:,}", sheets)
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError


def _with_long_cells_split(rows: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    """Continue a cell that Excel would cut in new columns, just after its own."""
    rows = iter(rows)
    header = next(rows)
    widths: Counter[int] = Counter()  # of the columns that need more than one
    waiting: Spool[Sequence[str]] = Spool()
    for row in rows:
        waiting.append(row)
        for x, cell in enumerate(row):
            if 2 * len(cell) > _LONGEST_CELL and (count := len(_parts(cell))) > 1:
                widths[x] = max(widths[x], count)
    for x in widths:
        logger.warning(
            "a cell holds %s characters, so the column %r goes on in %r",
            *(f"{_LONGEST_CELL:,}", header[x], f"{header[x]} (part 2)"),
        )
    yield [
        f"{name} (part {n + 1})" if n else name
        for x, name in enumerate(header)
        for n in range(widths[x] or 1)
    ]
    for row in waiting:
        cells = list(row)
        for x, width in sorted(widths.items(), reverse=True):
            cells[x : x + 1] = (_parts(row[x]) + [""] * width)[:width]
        yield cells


def _parts(text: str) -> list[str]:
    parts = []
    while text:
        # Decoding drops half a surrogate pair, which then begins the next part.
        parts.append(text.encode("utf-16-le")[: 2 * _LONGEST_CELL].decode("utf-16-le", "ignore"))
        text = text[len(parts[-1]) :]
    return parts
