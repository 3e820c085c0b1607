"""Read a system's outputs: one line a record, or the JSON or the table that cdec writes."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from cdec.errors import CdecError
from cdec.records import ReadOptions, Record, read_records
from cdec.records.input_file import InputFile, open_text
from cdec.records.json_document import read_items
from cdec.records.limits import MAX_VALUE, BadRow
from cdec.records.locate import format_by_suffix
from cdec.records.roles import TEXT_NAMES
from cdec.records.values import check_characters
from cdec.scratch import database

# The first line of an object, or of a list of objects or strings. "[Orb] glows." is plain text.
_JSON = re.compile(r'\[?\s*\{\s*("[^"]*"\s*:.*)?|\[\s*(".*"\s*[,\]]?)?')
_TEXT_HEADING = re.compile(r"(generated_)*text", re.IGNORECASE)
_ABOVE_HEADER = 10  # lines


class System(NamedTuple):
    """A system's name, and its text for each record."""

    name: str
    texts: list[str]


def read_system(path: str, records: Sequence[Record], input_name: str) -> System:
    return System(path, [output["text"] for output in read_outputs(path, records, input_name)])


def read_outputs(path: str | Path, records: Sequence[Record], name: str) -> list[dict[str, Any]]:
    """Read one dict with at least `text` for each record. `name` is the records' input."""
    return list(stream_outputs(path, records, name))


def stream_outputs(
    path: str | Path, records: Iterable[Record], name: str
) -> Iterator[dict[str, Any]]:
    """Like `read_outputs`, in flat memory. The whole file is checked before the first is given."""
    with database() as db:
        db.executescript(
            "CREATE TABLE outputs (id, output, blank); CREATE TABLE records (id, blank)"
        )
        outputs = (
            (ascii(str(one.get("id"))), json.dumps(one), len(one) == 1 and not one["text"].strip())
            for one in checked_outputs(path)
        )
        count = db.executemany("INSERT INTO outputs VALUES (?, ?, ?)", outputs).rowcount
        ids = ((ascii(str(r.id)), r == Record(n, ())) for n, r in enumerate(records))
        wanted = db.executemany("INSERT INTO records VALUES (?, ?)", ids).rowcount
        # Blank lines after the last record's are an editor's, and no outputs.
        count -= db.execute("DELETE FROM outputs WHERE rowid > ? AND blank", (wanted,)).rowcount
        # Those that end a file of references look like empty records, which need no output.
        missing = "INSERT INTO outputs SELECT id, ?, 1 FROM records WHERE rowid > ? AND blank"
        count += db.execute(missing, ('{"text": ""}', count)).rowcount if count else 0
        if count != wanted:
            raise CdecError(
                f"{path}: has {count} outputs, but {name} has {wanted} records; "
                "give plain text, one line a record, or what cdec-generate wrote"
            )
        # Shards that were joined are out of order, but their ids say where each line belongs.
        shared = "SELECT count(*) FROM (SELECT id FROM outputs INTERSECT SELECT id FROM records)"
        query = "SELECT output FROM outputs ORDER BY rowid"
        if db.execute(shared).fetchone() == (count,):
            db.execute("CREATE INDEX by_id ON outputs (id)")
            query = (
                "SELECT output FROM records CROSS JOIN outputs USING (id) ORDER BY records.rowid"
            )
        yield from (json.loads(output) for (output,) in db.execute(query))


def checked_outputs(path: str | Path) -> Iterator[dict[str, Any]]:
    """Read a file's outputs, however many there are."""
    for number, output in enumerate(_parsed_outputs(path), 1):
        if len(output["text"]) > MAX_VALUE:
            raise CdecError(
                f"{path}: text {number} is longer than {MAX_VALUE:,} characters; shorten it"
            )
        try:
            check_characters(output["text"])  # JSON can hold half a surrogate pair
        except BadRow:
            raise CdecError(f"{path}: text {number} has a broken character; correct it") from None
        yield output


def _parsed_outputs(path: str | Path) -> Iterator[dict[str, Any]]:
    with open_text(path) as source:
        if _is_table(source):
            yield from _rows(path)
            return
        first = next((x for x in map(str.strip, source.peek()) if x[:2] not in ("", "//")), "")
        lines = (line.removesuffix("\n") for _, line in source.lines())
        if _JSON.fullmatch(first):
            yield from _objects(source)
        elif first.lower().replace('"', "") == "mr\toutput":  # the E2E challenge's form
            yield from (
                {"text": line.partition("\t")[2].strip('"')} for line in islice(lines, 1, None)
            )
        else:
            yield from ({"text": line} for line in lines)


def _objects(source: InputFile) -> Iterator[dict[str, Any]]:
    for where, item in read_items(source, json.JSONDecoder(strict=False), "text"):
        if isinstance(item, str):
            yield {"text": item}
        elif isinstance(item, dict) and isinstance(item.get("text"), str):
            yield item
        else:
            raise CdecError(f'{where}: is not a JSON object with a "text"; write it again')


def _is_table(source: InputFile) -> bool:
    """Whether it is a workbook, or is named as a table and has a heading for the texts."""
    format = format_by_suffix(source.path) if source.path else None
    if format not in ("csv", "tsv"):
        return format == "xlsx"
    with open_text(source.name) as copy:  # read to its end, for the right message if not UTF-8
        top = [line for number, line in copy.lines() if number <= _ABOVE_HEADER]
    cells = (cell.strip(' "') for line in top for cell in re.split("[,;|\t\n]", line))
    return any(map(_TEXT_HEADING.fullmatch, cells))


def _rows(path: str | Path) -> Iterator[dict[str, Any]]:
    """Read a table's last column of texts: `cdec-generate` puts its own after the input's."""
    for row in read_records(path, ReadOptions(group_by="", fields=TEXT_NAMES)):
        cells = {heading.strip().lower(): cell for heading, cell in row.columns}
        heading = next(filter(_TEXT_HEADING.fullmatch, reversed(cells)), None)
        if heading is None:
            raise CdecError(f"{path}: has no column called text; give the texts that heading")
        yield {"id": cells.get("id"), "text": cells[heading]}
