"""Read CSV and TSV: detect the delimiter, and parse lines into rows of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cdec.errors import CdecError
from cdec.records import e2e
from cdec.records.builder import RecordBuilder
from cdec.records.formula_guard import unguarded
from cdec.records.grid import read_grid
from cdec.records.header import GridRow
from cdec.records.input_file import InputFile
from cdec.records.limits import MAX_LINE, TOO_LONG, BadRow, quote
from cdec.records.record import Record

_DELIMITERS = ",;\t|"
_SAMPLE = 50


def read(source: InputFile, builder: RecordBuilder) -> Iterator[Record]:
    sample = _sample(source)
    lines = source.lines()
    stated = _stated_delimiter(source, builder.options.delimiter)
    if sample and (excel_hint := re.fullmatch(r'"?sep=([^"\n])"?\W*', sample[0], re.IGNORECASE)):
        stated = stated or excel_hint[1]
        next(lines)
    first, second, *_ = *filter(None, map(str.strip, sample)), "", ""
    if builder.options.format in (None, "e2e") and e2e.is_bare(first, second):
        return read_grid(e2e.bare_rows(source), source.name, builder, ahead=2)
    named_tsv = builder.format == "tsv"
    delimiter = stated or _guess_delimiter(sample, "\t" if named_tsv else ",")
    if builder.options.format is None and builder.format in ("csv", "tsv"):
        builder.format = "tsv" if delimiter == "\t" else "csv"
    # `a, "b, c"` typed by hand. Otherwise spaces belong to the cell.
    spaced = delimiter != " " and first.count(delimiter) == first.count(delimiter + " ") > 0
    rows = ((source.at(number), cells) for number, cells in _rows(lines, delimiter, spaced))
    return read_grid(rows, source.name, builder, len(sample))


def _stated_delimiter(source: InputFile, delimiter: str | None) -> str | None:
    if delimiter in ("tab", "\\t"):
        return "\t"
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise CdecError(
            f"{source.name}: {quote(delimiter)} cannot part cells; "
            "give --delimiter one character, or the word tab"
        )
    return delimiter


def _sample(source: InputFile) -> list[str]:
    """Peek at the first lines; from a pipe, only until they show a header and a row."""
    sample: list[str] = []
    for line in islice(source.peek(), _SAMPLE):
        sample.append(line)
        if len(line) > MAX_LINE or (source.is_stream and _shows_table(sample)):
            break
    return sample


def _shows_table(lines: list[str]) -> bool:
    if len(lines) == 2 and lines[0].strip().strip('"').lower() == "mr":
        return True
    for delimiter in _DELIMITERS:
        rows = _lenient_rows(lines, delimiter)[-2:]
        if len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and all(rows[0][1:]):
            return True
    return False


def _lenient_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if "".join(row).strip():
                rows.append(row)
    return rows


def _guess_delimiter(sample: list[str], default: str) -> str:
    """Choose the delimiter that gives the most rows the same width.

    `csv.Sniffer` is misled by titles, prose and decimal commas.
    """

    def score(delimiter: str) -> tuple[int, bool, bool, int]:
        widths = [len(row) for row in _lenient_rows(sample, delimiter)]
        counts = Counter(width for width in widths if width > 1)
        if not counts:
            return 0, False, delimiter == default, 0
        width, count = counts.most_common(1)[0]
        in_first_row = widths[0] > 1
        if not in_first_row and count <= widths.count(1):
            count = 0  # one column, with this character in a few of its values
        # A title can hold a delimiter too, but then the header below it does not.
        bonus = len(widths) // 2 if min(widths[:2]) > 1 else 0
        return count + bonus, in_first_row, delimiter == default, width

    return max(_DELIMITERS, key=score)


def _rows(
    lines: Iterator[tuple[int, str]], delimiter: str, spaced: bool
) -> Iterator[tuple[int, GridRow]]:
    """Yield each row with its line number. After a bad row, parsing resumes on its second line."""
    pushed_back: deque[tuple[int, str]] = deque()
    row_lines: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := (pushed_back.popleft() if pushed_back else next(lines, None)):
            row_lines.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True
            ):
                yield row_lines[0][0], unguarded(cells)
                row_lines.clear()
            return
        except csv.Error as error:
            number, line = row_lines[0]
            if "field limit" in str(error) and len(row_lines) == 1:
                yield number, BadRow(TOO_LONG)
            elif delimiter == "\t":  # most TSV writers never quote, so a quote is just a character
                yield number, unguarded(line.rstrip("\n").split("\t"))
            else:
                cure = 'close it, and write a quote inside a cell as ""'
                yield number, BadRow(f"a quote is unclosed or out of place; {cure}")
            pushed_back.extendleft(
                reversed(row_lines[1:])
            )  # the rows that the open quote swallowed
            row_lines.clear()
