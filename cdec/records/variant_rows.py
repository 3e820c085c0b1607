"""Notice a table that gives each thing several rows, and suggest `--group-by`."""

import logging
import shlex
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from cdec.records.record import Record

logger = logging.getLogger(__name__)

_ROWS, _COLUMNS = 200, 200  # that are looked at

Group = list[dict[str, str]]  # each row's filled cells, by heading


def suggesting_groups(records: Iterator[Record], name: str) -> Iterator[Record]:
    """Pass the records through as they come, and warn once enough have been seen."""
    sample = []
    for record in islice(records, _ROWS):
        sample.append(record)
        yield record
    if key := likely_key(sample):
        logger.warning(
            "%s: rows that share %r look like variants of one thing, but each is read as a record; "
            "to join them, pass --group-by %s",
            *(name, key, shlex.quote(key)),
        )
    yield from records


def likely_key(records: list[Record]) -> str | None:
    """Return the heading of the column that parts the rows into the most groups of variants."""
    rows = [{h: cell for h, cell in r.columns[:_COLUMNS] if cell.strip()} for r in records]
    found: dict[str, int] = {}
    for key in rows[0] if rows else ():
        if not all(key in row for row in rows):
            continue
        members = defaultdict(list)
        for number, row in enumerate(rows):
            members[row[key]].append(number)
        # Rows with the same fields are one record with several texts, and no variants.
        shared = [own for own in members.values() if len({records[n].fields for n in own}) > 1]
        groups = [[rows[n] for n in own] for own in shared]
        if groups and (_first_row_speaks_for_all(groups) or _rows_repeat(groups, len(members))):
            found[key] = len(members)
    return max(found, key=found.__getitem__, default=None)


def _first_row_speaks_for_all(groups: list[Group]) -> bool:
    """Whether several columns are filled in each group's first row, and in no later one."""
    later = [row for group in groups for row in group[1:]]
    in_first = set(groups[0][0]).intersection(*(group[0] for group in groups))
    only_there = in_first.difference(*later)
    return len(later) > 1 and len(only_there) >= max(2, len(in_first) / 5)


def _rows_repeat(groups: list[Group], total: int) -> bool:
    """Whether many small groups each repeat, beside the key, values that no other group has."""
    if len(groups) < max(3, total / 4) or sum(map(len, groups)) > 25 * len(groups):
        return False
    repeated = [
        heading
        for heading in groups[0][0]
        if all(row.get(heading) == group[0].get(heading) for group in groups for row in group)
        and len({group[0].get(heading) for group in groups}) > 0.9 * len(groups)
    ]
    return len(repeated) >= 3 or (len(repeated) == 2 and len(groups) >= 8)
