"""Excel workbooks, through openpyxl."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.grid import read_grid
from cdec.records.header import Row
from cdec.records.input_file import InputFile
from cdec.records.limits import MAX_WORKBOOK, BadRow, listing, quote
from cdec.records.number_formats import format_number
from cdec.records.record import Record
from cdec.records.values import to_text

_SAMPLE = 50
# How a workbook stores a control character, and the `_` of text that only looks like one.
_ESCAPE = re.compile("_x00(0[1-9A-F]|1[0-9A-F]|5F)_")


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    try:
        import openpyxl  # noqa: F401
    except ImportError:
        raise CdecError(
            f"{source.name}: is a workbook; install openpyxl, or the `xlsx` extra"
        ) from None
    file = source.seekable()
    with _read_errors(source.name):
        with zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK:
                raise CdecError(
                    f"{source.name}: unpacks to more than {MAX_WORKBOOK:,} bytes; save it as CSV"
                )
        sheet = _choose_sheet(_sheets(file, values=True), builder.options.sheet, source.name)
    return read_grid(_rows(sheet, file, source.name), source.name, builder, _SAMPLE, pad=True)


@contextmanager
def _read_errors(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            yield
    except CdecError:
        raise
    except Exception as error:  # a damaged file can fail in any layer: zip, XML or openpyxl
        raise CdecError(
            f"{name}: is damaged, cut short or not an .xlsx workbook; save it again as .xlsx or CSV"
        ) from error


def _sheets(file: IO[bytes], *, values: bool) -> list[Any]:
    from openpyxl import load_workbook

    sheets = list(load_workbook(file, read_only=True, data_only=values).worksheets)
    for sheet in sheets:
        sheet.reset_dimensions()  # some writers record a wrong size, which would hide rows
    return sheets


def _choose_sheet(sheets: list[Any], wanted: str | None, name: str) -> Any:
    if wanted is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        raise CdecError(
            f"{name}: there is no sheet {quote(wanted)}; "
            f"give --sheet one of these: {listing(sheet.title for sheet in sheets)}"
        )
    visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    for least in (2, 1):  # a sheet of notes has one cell a row
        tables = [sheet for sheet in visible if _holds_table(sheet, least)]
        if len(tables) > 1:
            raise CdecError(
                f"{name}: several sheets hold a table "
                f"({listing(sheet.title for sheet in tables)}); choose one with --sheet"
            )
        if tables:
            return tables[0]
    return visible[0]


def _holds_table(sheet: Any, least: int) -> bool:
    rows = islice(sheet.iter_rows(values_only=True), _SAMPLE)
    return sum(sum(cell is not None for cell in row) >= least for row in rows) >= 2


def _rows(sheet: Any, file: IO[bytes], name: str) -> Iterator[tuple[str, Row]]:
    from openpyxl.cell.read_only import EMPTY_CELL

    formulas = _formulas(sheet.title, file)
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _read_errors(name):
            number, cells = next(rows, (0, ()))
            if not number:
                return
            row: Row = [_cell_text(cell) for cell in cells]
            # A formula that was never calculated looks like a blank, so blanks are looked up.
            gaps = [
                i
                for i, cell in enumerate(cells)
                if cell is not EMPTY_CELL and cell.value is None and cell.data_type == "n"
            ]
            if gaps:
                written = next(cells for n, cells in formulas if n == number)
                if any(written[i] is not None for i in gaps):
                    row = BadRow("a formula has no stored result; open and save the workbook")
        yield f"{name}, sheet {quote(sheet.title)}, row {number}", row


def _formulas(title: str, file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    sheet = next(sheet for sheet in _sheets(file, values=False) if sheet.title == title)
    yield from enumerate(sheet.iter_rows(values_only=True), 1)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # such as #N/A
        return ""
    if isinstance(value, str):
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value).replace("\r\n", "\n")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return format_number(value, cell.number_format or "")
    return to_text(value)
