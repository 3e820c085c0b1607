"""Excel workbooks, through openpyxl."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import IO, Any

from lxml import etree

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.date_formats import format_date, format_time, shows_date
from cdec.records.format_codes import sections
from cdec.records.grid import read_grid
from cdec.records.input_file import InputFile
from cdec.records.limits import MAX_FIELDS, MAX_WORKBOOK, listing, quote
from cdec.records.number_formats import format_number, format_text
from cdec.records.record import Record
from cdec.records.sheet_cells import Covered, Uncalculated
from cdec.records.values import to_text

Range = tuple[int, int, int, int]  # left, top, right and bottom, from 1

_SAMPLE = 50
# How a workbook stores a control character, and the `_` of text that only looks like one.
_ESCAPE = re.compile("_x00(0[1-9A-F]|1[0-9A-F]|5F)_")


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    try:
        import openpyxl
    except ImportError:
        raise CdecError(
            f"{source.name}: is a workbook; install openpyxl, or the `xlsx` extra"
        ) from None
    file = source.seekable()
    with _read_errors(source.name):
        book = openpyxl.reader.excel.ExcelReader(file, read_only=True, data_only=True)
        archive = book.archive
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK:
            raise CdecError(
                f"{source.name}: unpacks to more than {MAX_WORKBOOK:,} bytes; save it as CSV"
            )
        book.read()
        sheet = _choose_sheet(book.wb.worksheets, builder.options.sheet, source.name)
        part = next(
            link.target for own, link in book.parser.find_sheets() if own.name == sheet.title
        )
        doubt_zeros = _awaits_calculation(archive.open(book.parser.workbook_part_name))
        merged, uncalculated = _scan_sheet(archive.open(part), doubt_zeros)
    rows = _with_merged_cells(_rows(sheet, uncalculated, source.name), merged)
    placed = (
        (f"{source.name}, sheet {quote(sheet.title)}, row {number}", row)
        for number, row in enumerate(rows, 1)
    )
    return read_grid(placed, source.name, builder, _SAMPLE, pad=True)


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


def _choose_sheet(sheets: list[Any], wanted: str | None, name: str) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # some writers record a wrong size, which would hide rows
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


def _awaits_calculation(workbook: IO[bytes]) -> bool:
    """Whether the writer left the formulas to the next program. XlsxWriter then stores 0."""
    return any(
        settings.get("fullCalcOnLoad") in ("1", "true")
        or settings.get("calcOnSave") in ("0", "false")
        for _, settings in etree.iterparse(workbook, tag="{*}calcPr", resolve_entities=False)
    )


def _scan_sheet(part: IO[bytes], doubt_zeros: bool) -> tuple[list[Range], dict[int, list[int]]]:
    """Find what openpyxl skips when it streams: merged cells, and formulas that have no result.

    The formulas are given as each row's columns. Both count from 1.
    """
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    merged, uncalculated, row = [], defaultdict(list), 0
    tags = "{*}row", "{*}mergeCell"
    for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
        if element.tag.endswith("mergeCell"):
            merged.append(range_boundaries(element.get("ref")))
            continue
        row = int(float(element.get("r", row + 1)))  # a row or a cell need not say where it is
        for formula in element.iter("{*}f"):
            cell = formula.getparent()
            result = cell.findtext("{*}v")
            if cell.get("t", "n") == "n" and (not result or (doubt_zeros and float(result) == 0)):
                place = cell.get("r")
                column = coordinate_to_tuple(place)[1] if place else element.index(cell) + 1
                uncalculated[row].append(column)
        element.clear()
    return merged, uncalculated


def _rows(sheet: Any, uncalculated: dict[int, list[int]], name: str) -> Iterator[list[str]]:
    rows = enumerate(sheet.iter_rows(), 1)
    while True:
        with _read_errors(name):
            number, cells = next(rows, (0, ()))
            if not number:
                return
            row = [_cell_text(cell, sheet.parent.epoch) for cell in cells]
            for column in uncalculated.get(number, ()):
                row[column - 1] = Uncalculated("#N/A")
        yield row


def _with_merged_cells(rows: Iterator[list[str]], ranges: list[Range]) -> Iterator[list[str]]:
    """Mark the cells that each range covers."""
    waiting = sorted(ranges, key=lambda bounds: bounds[1], reverse=True)
    current: list[tuple[int, int, int, int, str]] = []
    for number, row in enumerate(rows, 1):
        current = [merged for merged in current if merged[3] >= number]
        while waiting and waiting[-1][1] <= number:
            left, top, right, bottom = waiting.pop()
            if left <= len(row) and row[left - 1]:
                current.append((left, top, min(right, MAX_FIELDS), bottom, row[left - 1]))
        for left, top, right, _, value in current:
            row += [""] * (right - len(row))
            start = left if number == top else left - 1
            row[start:right] = [Covered(value, number > top)] * (right - start)
        yield row


def _cell_text(cell: Any, epoch: datetime) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # such as #N/A
        return ""
    code = cell.number_format or ""
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value).replace("\r\n", "\n")
        return format_text(text, code)
    if isinstance(value, date | time | timedelta) and code.lower() != "general":
        return _date_text(value, code, epoch)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return format_number(value, code)
    return to_text(value)


def _date_text(value: date | time | timedelta, code: str, epoch: datetime) -> str:
    from openpyxl.utils.datetime import to_excel

    days = to_excel(value, epoch)
    if sections(code)[0].is_numeric:  # openpyxl takes the m of `0 cm` for a month
        return format_number(days, code)
    if not shows_date(code):
        return format_time(days, code)
    if not isinstance(value, date):  # day 0, as when a formula refers to a blank cell
        return format_time(days, "hh:mm:ss") if days else ""
    return format_date(datetime.fromisoformat(value.isoformat()), code)
