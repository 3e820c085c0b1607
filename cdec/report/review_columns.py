"""The columns of the table that the review page exports."""

from collections import Counter
from collections.abc import Iterable

from cdec.records import Record, normalise_name
from cdec.records.reviewed import COLUMNS, PREFIX


class ReviewColumns:
    """Collects the input's columns as records arrive, and gives each a heading of its own."""

    def __init__(self) -> None:
        self._indices: dict[tuple[str, int], int] = {}  # by name and occurrence in a record
        self._headings: list[str] = []

    def cells(self, record: Record) -> list[tuple[int, str]]:
        """Return the record's filled cells, each with the index of its column."""
        occurrences: Counter[str] = Counter()
        cells = []
        for heading, cell in record.columns or (("id", str(record.id)), *record.fields):
            name = normalise_name(heading)
            occurrences[name] += 1
            index = self._indices.setdefault((name, occurrences[name]), len(self._headings))
            if index == len(self._headings):
                self._headings.append(heading if name else "column")
            if cell:
                cells.append((index, cell))
        return cells

    def headings(self) -> tuple[list[str], str]:
        """Return the input's headings, and the prefix that keeps the review's apart from them."""
        headings = _distinct(self._headings)
        names = [normalise_name(heading) for heading in headings]
        prefix = ""
        while any(_clashes(name, prefix) for name in names):
            prefix += PREFIX
        return headings, prefix


def _clashes(name: str, prefix: str) -> bool:
    # A long `cdec_review` goes on in `cdec_review_2`.
    return name.startswith(prefix + "cdec_review") or name in (prefix + own for own in COLUMNS)


def _distinct(headings: Iterable[str]) -> list[str]:
    """Number the repeats, as in `award (2)`, since a table's reader refuses them."""
    taken: dict[str, str] = {}
    for heading in headings:
        numbered, number = heading, 1
        while normalise_name(numbered) in taken:
            number += 1
            numbered = f"{heading} ({number})"
        taken[normalise_name(numbered)] = numbered
    return list(taken.values())
