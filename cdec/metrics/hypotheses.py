"""Read a system's outputs: one line a record, or the JSON Lines that cdec writes."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cdec.errors import CdecError
from cdec.records import Record
from cdec.records.input_file import read_lines
from cdec.records.limits import MAX_VALUE


class System(NamedTuple):
    """A system's name, and its text for each record."""

    name: str
    texts: list[str]


def read_system(path: str, records: Sequence[Record], input_name: str) -> System:
    return System(path, [output["text"] for output in read_outputs(path, records, input_name)])


def read_outputs(path: str | Path, records: Sequence[Record], name: str) -> list[dict[str, Any]]:
    """Read one dict with at least `text` for each record. `name` is the records' input."""
    lines = read_lines(path)
    outputs: list[dict[str, Any]] = []
    if lines and _parse_json_line(lines[0]) is not None:
        for number, line in enumerate(lines, 1):
            if (output := _parse_json_line(line)) is not None:
                outputs.append(output)
            elif line.strip():
                raise CdecError(
                    f'{path}, line {number}: is not a JSON object with a "text"; write it again'
                )
    elif lines and lines[0].lower().replace('"', "") == "mr\toutput":  # the E2E challenge's form
        outputs = [{"text": line.partition("\t")[2].strip('"')} for line in lines[1:]]
    else:
        outputs = [{"text": line} for line in lines]
    for number, output in enumerate(outputs, 1):
        if len(output["text"]) > MAX_VALUE:
            raise CdecError(
                f"{path}: text {number} is longer than {MAX_VALUE:,} characters; shorten it"
            )
    if len(outputs) != len(records):
        raise CdecError(
            f"{path}: has {len(outputs)} outputs, but {name} has {len(records)} records; "
            "give plain text, one line a record, or cdec's jsonl"
        )
    # Shards that were joined are out of order, but their ids say where each line belongs.
    by_id = {str(output.get("id")): output for output in outputs}
    if len(by_id) == len(records) and by_id.keys() == {str(record.id) for record in records}:
        return [by_id[str(record.id)] for record in records]
    return outputs


def _parse_json_line(line: str) -> dict[str, Any] | None:
    if not line.lstrip().startswith("{"):
        return None
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data.get("text"), str) else None
