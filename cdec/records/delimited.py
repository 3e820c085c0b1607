"""CSV and TSV: from lines to rows of cells."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from cdec.errors import CdecError
from cdec.records import e2e
from cdec.records.grid import read_grid
from cdec.records.header_search import Row
from cdec.records.limits import MAX_LINE, TOO_LONG, BadRow, quote
from cdec.records.reading import Reading
from cdec.records.record import Record
from cdec.records.source import Source

_DELIMITERS = ",;\t|"
_SAMPLE = 50


def read(source: Source, reading: Reading) -> Iterator[Record]:
    sample = _sample(source)
    lines = source.lines()
    stated = _stated_delimiter(source, reading.options.delimiter)
    if sample and (excel_hint := re.fullmatch(r'"?sep=([^"\n])"?\W*', sample[0], re.IGNORECASE)):
        stated = stated or excel_hint[1]
        next(lines)
    first, second, *_ = *filter(None, map(str.strip, sample)), "", ""
    if reading.options.format in (None, "e2e") and e2e.is_bare(first, second):
        return read_grid(e2e.bare_rows(source), source.name, reading, ahead=2)
    named_tsv = reading.format == "tsv"
    delimiter = stated or _guess_delimiter(sample, "\t" if named_tsv else ",")
    if reading.options.format is None and reading.format in ("csv", "tsv"):
        reading.format = "tsv" if delimiter == "\t" else "csv"
    # `a, "b, c"` typed by hand. Otherwise spaces belong to the cell.
    spaced = delimiter != " " and first.count(delimiter) == first.count(delimiter + " ") > 0
    rows = ((source.at(number), cells) for number, cells in _rows(lines, delimiter, spaced))
    return read_grid(rows, source.name, reading, len(sample))


def _stated_delimiter(source: Source, delimiter: str | None) -> str | None:
    if delimiter in ("tab", "\\t"):
        return "\t"
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise CdecError(
            f"{source.name}: {quote(delimiter)} cannot part cells; "
            "give --delimiter one character, or the word tab"
        )
    return delimiter


def _sample(source: Source) -> list[str]:
    """The first lines; from a pipe, no more than it takes to see a header and a row."""
    sample: list[str] = []
    for line in islice(source.peek(), _SAMPLE):
        sample.append(line)
        if len(line) > MAX_LINE or (source.live and _shows_table(sample)):
            break
    return sample


def _shows_table(lines: list[str]) -> bool:
    if len(lines) == 2 and lines[0].strip().strip('"').lower() == "mr":
        return True
    for delimiter in _DELIMITERS:
        rows = _loose_rows(lines, delimiter)[-2:]
        if len(rows) == 2 and len(rows[0]) == len(rows[1]) > 1 and all(rows[0][1:]):
            return True
    return False


def _loose_rows(lines: list[str], delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True):
            if "".join(row).strip():
                rows.append(row)
    return rows


def _guess_delimiter(sample: list[str], usual: str) -> str:
    """The one that gives the most rows the header's width.

    `csv.Sniffer` is misled by titles, prose and decimal commas.
    """

    def score(delimiter: str) -> tuple[int, bool, bool, int]:
        widths = [len(row) for row in _loose_rows(sample, delimiter)]
        counts = Counter(width for width in widths if width > 1)
        if not counts:
            return 0, False, delimiter == usual, 0
        width, count = counts.most_common(1)[0]
        in_first_row = widths[0] > 1
        if not in_first_row and count <= widths.count(1):
            count = 0  # one column, with this character in a few of its values
        # A title can hold a delimiter too, but then the header below it does not.
        bonus = len(widths) // 2 if min(widths[:2]) > 1 else 0
        return count + bonus, in_first_row, delimiter == usual, width

    return max(_DELIMITERS, key=score)


def _rows(
    lines: Iterator[tuple[int, str]], delimiter: str, spaced: bool
) -> Iterator[tuple[int, Row]]:
    again: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while line := (again.popleft() if again else next(lines, None)):
            taken.append(line)
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=spaced, strict=True
            ):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            number, line = taken[0]
            if "field limit" in str(error) and len(taken) == 1:
                yield number, BadRow(TOO_LONG)
            elif delimiter == "\t":  # most TSV writers never quote, so a quote is just a character
                yield number, line.rstrip("\n").split("\t")
            else:
                cure = 'close it, and write a quote inside a cell as ""'
                yield number, BadRow(f"a quote is unclosed or out of place; {cure}")
            again.extendleft(reversed(taken[1:]))  # the rows that the open quote swallowed
            taken.clear()
