"""E2E: a column of `name[value], …`, with one row for each reference."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cdec.errors import CdecError
from cdec.records.builder import Cells, RecordBuilder
from cdec.records.input_file import InputFile
from cdec.records.limits import BadRow, quote
from cdec.records.names import field_name
from cdec.records.record import Record

_COLUMNS = ("mr", "meaning_representation")
_SLOT = re.compile(r"([^\[\],]+)\[([^\[\]]*)\]\s*(?:,|\Z)")
_BARE = re.compile(r'"?\w[\w ]*\w\[[^\[\]]*\](, |"?$)')


def parse(text: str) -> Cells:
    """Parse `name[Aromi], area[riverside]` into fields."""
    fields = []
    at = 0
    while at < len(text):
        slot = _SLOT.match(text, at)
        if slot is None:
            raise BadRow(f"{quote(text[at:].strip())} is not of the form name[value]; correct it")
        fields.append((field_name(slot[1]), slot[2].strip()))
        at = slot.end()
    return tuple(field for field in fields if all(field))


def is_bare(first: str, second: str) -> bool:
    """Whether a file is one record a line, with no header or with its commas unquoted."""
    line = second if first.lower() == "mr" and not second.startswith('"') else first
    return line.endswith(("]", ']"')) and bool(_BARE.match(line))


def bare_rows(source: InputFile) -> Iterator[tuple[str, list[str]]]:
    has_header = False
    for number, line in source.lines():
        if not (cell := line.strip().strip('"')):
            continue
        if not has_header and cell.lower() != "mr":
            yield source.name, ["mr"]
        has_header = True
        yield source.at(number), [cell]


def applies(
    names: list[str], sample: Sequence[list[str] | BadRow], where: str, builder: RecordBuilder
) -> bool:
    """Whether a table is E2E. A column that is merely called `MR` is not enough."""
    index = next((i for i, name in enumerate(names) if name in _COLUMNS), None)
    stated = builder.options.format
    if stated == "e2e" and index is None:
        raise CdecError(f"{where}: E2E needs a column called mr; add it, or leave out --format")
    if stated or index is None:
        return stated == "e2e"
    cells = (row[index] for row in sample if isinstance(row, list) and index < len(row))
    if any(_SLOT.match(cell.strip()) for cell in cells):
        builder.format = "e2e"
        return True
    return False


def group(
    rows: Iterator[tuple[str, Cells, Cells]], builder: RecordBuilder, *, merge: bool = True
) -> Iterator[Record]:
    """Merge rows with the same fields into one record, in first-seen order, if `merge` is set."""
    roles = builder.roles
    groups: dict[Cells, tuple[Record, list[str]]] = {}
    waiting: list[tuple[Record, list[str]]] = []
    for where, named, columns in rows:
        cells = dict(named)
        try:
            column = next((name for name in cells if name in _COLUMNS), None)
            if column is None:
                raise BadRow("an E2E row needs a column called mr; add it")
            fields = parse(cells[column])
            is_new = fields not in groups
            if is_new:
                own = tuple(pair for pair in columns if field_name(pair[0]) == column)
                id = cells.get(roles.id or "")
                groups[fields] = builder.from_fields(fields, id=id, columns=own), []
        except BadRow as fault:
            builder.reject(where, fault)
            continue
        record, references = groups[fields] if merge else groups.pop(fields)
        references += (value for name, value in named if name == roles.text and value)
        if not merge or (is_new and not waiting and roles.text not in cells):
            yield _with_references(record, references)  # no later row can add to it
        elif is_new:
            waiting.append((record, references))
    for record, references in waiting:
        yield _with_references(record, references)


def _with_references(record: Record, references: list[str]) -> Record:
    return replace(record, references=(*record.references, *references))
