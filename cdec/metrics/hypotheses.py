"""Read a system's outputs: one line a record, or the JSON Lines that cdec writes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from cdec.errors import CdecError
from cdec.records import Record
from cdec.records.input_file import stream_lines
from cdec.records.limits import MAX_VALUE, BadRow
from cdec.records.values import check_characters
from cdec.scratch import database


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
            for one in _checked_outputs(path)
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
                "give plain text, one line a record, or cdec's jsonl"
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


def _checked_outputs(path: str | Path) -> Iterator[dict[str, Any]]:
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
    lines = stream_lines(path)
    if (first := next(lines, None)) is None:
        return
    if _json_object(first) is not None:
        for number, line in enumerate(chain([first], lines), 1):
            if (output := _json_object(line)) and isinstance(output.get("text"), str):
                yield output
            elif line.strip():
                raise CdecError(
                    f'{path}, line {number}: is not a JSON object with a "text"; write it again'
                )
    elif first.lower().replace('"', "") == "mr\toutput":  # the E2E challenge's form
        yield from ({"text": line.partition("\t")[2].strip('"')} for line in lines)
    else:
        yield from ({"text": line} for line in chain([first], lines))


def _json_object(line: str) -> dict[str, Any] | None:
    if not line.lstrip().startswith("{"):
        return None
    try:
        data: dict[str, Any] = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return data
