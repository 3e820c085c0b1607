"""Read any input as a stream of records."""

from codecs import BOM_UTF8, BOM_UTF16_LE
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

from cdec.errors import CdecError
from cdec.records.limits import quote
from cdec.records.options import DEFAULTS, FORMATS, ReadOptions
from cdec.records.record import Record

# Every command imports this package, so the machinery is loaded only when something is read.
if TYPE_CHECKING:
    from cdec.records.builder import RecordBuilder

# The module whose `read(source, builder)` opens each format; it is imported on first use.
_READERS = {
    "csv": "delimited",
    "tsv": "delimited",
    "xlsx": "xlsx",
    "parquet": "parquet",
    "json": "json_document",
    "jsonl": "json_lines",
    "webnlg": "webnlg",
    "wikibio": "wikibio",
}
_TOKENISED = ("wikibio", "wikibio-hub")


class RecordStream:
    """Records in input order, iterable once. Asking for the format reads the first record."""

    def __init__(self, records: Generator[Record, None, None], builder: "RecordBuilder") -> None:
        self._builder = builder
        self._records = records
        self._started = False
        self._first: Record | None = None

    def __iter__(self) -> Iterator[Record]:
        return self

    def __next__(self) -> Record:
        self._started = True
        first, self._first = self._first, None
        return first or next(self._records)

    def close(self) -> None:
        """Release the file before its end."""
        self._first = None
        self._records.close()

    @property
    def options(self) -> ReadOptions:
        """The options with what was detected filled in: what a model folder remembers."""
        if not self._started:
            self._first = next(self, None)
        return self._builder.resolved()

    @property
    def format(self) -> str:
        return self.options.format or ""

    @property
    def tokenised(self) -> bool | None:
        """True if the format is tokenised by definition; None if only the text can tell."""
        return True if self.format in _TOKENISED else None

    @property
    def is_from_spreadsheet(self) -> bool:
        """Whether the input is a workbook, or text as Excel saves it: marked, or in a code page."""
        is_code_page = not (self.options.encoding or "utf").lower().startswith("utf")
        return self.format == "xlsx" or is_code_page or self._builder.has_byte_order_mark

    @property
    def columns(self) -> Collection[str]:
        """The normalised names of the columns that have been read so far."""
        return self._builder.roles.seen.keys()

    @property
    def headings(self) -> list[str]:
        """A table's headings as they were written, even if it has no rows."""
        return self._builder.headings

    @property
    def skipped(self) -> int:
        return self._builder.skipped


def read_records(
    path: str | Path,
    options: ReadOptions = DEFAULTS,
    *,
    need_text: bool = False,
    remembered: ReadOptions | None = None,
) -> RecordStream:
    """Read a file, a folder, a prefix such as `wikibio/train`, or `-` for standard input.

    With `need_text`, an input that has no text column is an error. `remembered` is what a model
    was trained with: its text, id and ignored columns never become fields, but may be absent.
    """
    from cdec.records.builder import RecordBuilder
    from cdec.records.locate import locate

    if options.format is not None and options.format not in FORMATS:
        raise CdecError(
            f"{quote(options.format)} is not a format; give --format one of {', '.join(FORMATS)}"
        )
    if path == "":
        raise CdecError("the input's name is empty; give a file, a folder, a prefix or -")
    if remembered and not options.encoding:  # this run's flag, if any; a model remembers none
        options = replace(options, encoding=remembered.encoding)
    builder = RecordBuilder(options, remembered, need_text)
    fallback = remembered.format if remembered else None
    if str(path) == "-":
        name, rows = "standard input", _read(None, [None], builder, fallback)
    else:
        name, rows = str(path), _read(Path(path), [*locate(Path(path))], builder, fallback)
    return RecordStream(records_of(rows, name, builder), builder)


def records_of(
    rows: Generator[Record, None, None], name: str, builder: "RecordBuilder"
) -> Generator[Record, None, None]:
    """Take the steps that follow any reader: name the pairs, join the groups, check the flags."""
    from cdec.records.meanings import headings_of, without_private
    from cdec.records.pairs import name_pairs
    from cdec.records.shops import shop_of, variants, without_stray_options
    from cdec.records.variant_rows import suggesting_groups

    roles = builder.roles
    with closing(rows):
        first = list(islice(rows, 1))  # it shows the columns
        records: Iterator[Record] = chain(first, rows)
        shop = roles.products and first and first[0].columns and shop_of(headings_of(first[0]))
        if shop:
            records = variants(records, shop, roles.asked_fields)
        if first and (roles.has_group or (shop and builder.options.group_by is None)):
            from cdec.records.grouping import grouped  # imports sqlite

            records = grouped(records, name, builder)
        else:
            if builder.options.group_by is None:
                records = suggesting_groups(records, name)
            records = (name_pairs(record, roles, {}) for record in records)
        if shop:
            records = (without_stray_options(record, roles.asked_fields) for record in records)
        yield from (
            (without_private(r, roles.private) for r in records) if roles.private else records
        )
    builder.finish(name)


def _read(
    given: Path | None, files: list[Path | None], builder: "RecordBuilder", fallback: str | None
) -> Generator[Record, None, None]:
    from cdec.records.detect import detect
    from cdec.records.input_file import InputFile
    from cdec.records.locate import partition

    stated = builder.options.format
    for file in files:
        builder.partition = partition(file, given) if file and given else ()
        with InputFile(file, builder.options.encoding) as source:
            if stated in _READERS:
                container = stated
            else:  # E2E, ToTTo and the hub's WikiBio are layouts inside another format
                container = detect(source, "csv" if stated == "e2e" else fallback)
                container = "csv" if container == "e2e" else container
            builder.format = builder.format or container
            builder.has_byte_order_mark |= source.head.startswith((BOM_UTF8, BOM_UTF16_LE))
            yield from import_module(f"cdec.records.{_READERS[container]}").read(source, builder)
