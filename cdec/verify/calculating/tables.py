"""Finding the tables in a record: the sets of facts that a text can count, add up or compare.

A table is a list, a list in one cell, or fields whose names differ in one word or key, such as
`sales_2023` and `sales_2024`, or `home.score` and `away.score`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from cdec.records.date_formats import WEEKDAYS
from cdec.records.names import predicate_name
from cdec.records.record import KeyPath
from cdec.verify.calculating.cues import EARLIER
from cdec.verify.grammar import MONTHS
from cdec.verify.values.amounts import Amount, find_amounts, is_only_amount
from cdec.verify.values.index import Entry, RecordIndex, label_stems
from cdec.verify.values.units import Unit, convert

_ITEM_BREAK = re.compile(r"\s*[;|\n]\s*|,\s+(?:and\s+)?|\s+/\s+|(?<=\D),(?=\D)")
_LONGEST_ITEM = 40  # characters; a cell with a longer one is prose
_KEY_WORD = re.compile(r"[^\W\d_]{3,}(?=\d{1,4}(?:_|$))|[^_]+")  # team1 has two, and q1 one
_PERIOD = re.compile(r"(?:q|h|fy|week|wk|day|year|month|quarter)? ?(\d{1,4})(?:[-/ ]?q?(\d\d?))?")
DAYS = {name[:end].lower(): n for n, name in enumerate(WEEKDAYS) for end in (3, None)}
_TIME_NAMES = label_stems("year season date day week month quarter period")
_NO_MEASURE = label_stems("id index code zip")

Time = tuple[int, ...]  # sorts in the order of the calendar


class Figure(NamedTuple):
    """A number that can be calculated with."""

    entry: int
    value: float
    units: frozenset[Unit]

    def in_units_of(self, other: "Figure") -> "Figure | None":
        """Convert to the other's unit. None if the two measure different things."""
        if self.units == other.units:
            return self
        values = (convert(self.value, a, b) for a in self.units for b in other.units)
        value = next((value for value in values if value is not None), None)
        return None if value is None else Figure(self.entry, value, other.units)


@dataclass(eq=False)
class Column:
    name: str  # in plain words
    cells: dict[int, int]  # each row's entry
    figures: dict[int, Figure] = field(default_factory=dict)  # none, unless every cell is one

    @property
    def stems(self) -> frozenset[str]:
        return label_stems(self.name)


@dataclass(eq=False)
class Table:
    entries: Sequence[Entry]  # the record's
    name: str
    keys: Sequence[str]  # for each row, the words that tell it apart in names; "" in a list
    columns: list[Column]

    @property
    def is_list(self) -> bool:
        return not self.keys[0]

    @property
    def rows(self) -> range:
        return range(len(self.keys))

    @cached_property
    def places(self) -> dict[int, tuple[Column, int]]:
        """The column and the row of each of its entries."""
        return {n: (column, row) for column in self.columns for row, n in column.cells.items()}

    @cached_property
    def _rows_by_value(self) -> dict[tuple[Column, str], set[int]]:
        rows = defaultdict(set)
        for number, (column, row) in self.places.items():
            rows[column, self.entries[number].value.text.lower()].add(row)
        return rows

    def rows_like(self, entry: int) -> set[int]:
        """Return the rows that have this entry's value in its column."""
        return self._rows_by_value[self.places[entry][0], self.entries[entry].value.text.lower()]

    @cached_property
    def measures(self) -> list[Column]:
        """The columns of numbers, less those that only number or date the rows."""
        heads = {c: label_stems(re.split(" (?:by|per) ", c.name)[0]) for c in self.columns}
        return [c for c in self.columns if c.figures and not heads[c] & (_TIME_NAMES | _NO_MEASURE)]

    @cached_property
    def timeline(self) -> list[int]:
        """The rows from first to last, or none if they are not one for each time."""
        columns = (c for c in self.columns if not c.figures or c.stems & _TIME_NAMES)
        options = (
            [[time_of(self.entries[n]) for n in column.cells.values()] for column in columns]
            if self.is_list
            else [[time_in(key) for key in self.keys]]
        )
        for times in options:
            if len({time for time in times if time}) == len(self.keys):
                # Months and weekdays go round, so only their order in the record can tell.
                is_cyclic = all(time and not time[0] for time in times)
                return sorted(self.rows, key=lambda row: () if is_cyclic else times[row] or ())
        earlier = [row for row, key in enumerate(self.keys) if key.lower() in EARLIER]
        return [earlier[0], 1 - earlier[0]] if len(earlier) == 1 and len(self.keys) == 2 else []

    @property
    def has_peers(self) -> bool:
        """Are the rows things of one kind? Those of `specs.price` and `specs.weight` are not."""
        has_names = len(self.keys) == 2 and any(not column.figures for column in self.columns)
        return self.is_list or has_names or bool(self.timeline) or self.keys[0][0].isupper()

    def row_name(self, row: int) -> str:
        """Return what a message calls a row."""
        named = (c for c in self.columns if c not in self.measures and row in c.cells)
        named = (c for c in named if not (c.figures and c.stems & _NO_MEASURE))
        telling = (c.cells[row] for c in named if len(self.rows_like(c.cells[row])) == 1)
        texts = (self.entries[number].value.text for number in telling)
        short = (text for text in texts if len(text) <= _LONGEST_ITEM)
        return next(short, self.keys[row] or f"item {row + 1}")


def figure_of(entries: Sequence[Entry], number: int) -> Figure | None:
    entry = entries[number]
    return _figure(entry, number, entry.amount) if entry.amount else None


def _figure(entry: Entry, number: int, amount: Amount) -> Figure:
    return Figure(number, amount.readings[0], amount.units or entry.units)


def time_in(text: str) -> Time | None:
    """Read a month, a weekday, a year or a numbered period. The first two start with 0."""
    text = text.lower()
    if text in MONTHS or text in DAYS:
        return 0, MONTHS.get(text) or DAYS[text]
    period = _PERIOD.fullmatch(text)
    return (1, int(period[1]), int(period[2] or 0)) if period else None


def time_of(entry: Entry) -> Time | None:
    """Read a value as a date, or else as `time_in` does."""
    for date in entry.value.dates[:1]:
        parts = (date.parts.get(name) for name in ("year", "month", "day"))
        return tuple(part.value if part else 0 for part in parts)
    return time_in(entry.value.text)


@lru_cache(maxsize=128)
def lists_of(index: RecordIndex) -> list[Table]:
    """Return the record's lists, and its repeated fields."""
    found: dict[KeyPath, dict[KeyPath, dict[int, int]]] = defaultdict(lambda: defaultdict(dict))
    for number, entry in enumerate(index.entries):
        if not (path := entry.fact.path):
            # Each subject's triples are apart, and a subject is no list.
            subject = index.entries[number - 1].value.text if index.record.triples else ""
            if not index.record.triples or number % 2:
                cells = found[subject, entry.label][()]
                cells[len(cells)] = number
        for at, key in enumerate(() if entry.fact.pair_name else path):
            if isinstance(key, int):
                found[path[:at]][path[at + 1 :]][key] = number
    tables = []
    for path, columns in found.items():
        rows = {key: i for i, key in enumerate(sorted({k for c in columns.values() for k in c}))}
        name = _words(path[-1:])
        cells_by_name = [
            (_words(rest) or name, {rows[key]: number for key, number in cells.items()})
            for rest, cells in columns.items()
        ]
        if len(rows) > 1:
            tables.append(_table(index.entries, name, [""] * len(rows), cells_by_name))
    return tables


@lru_cache(maxsize=128)
def tables_of(index: RecordIndex) -> list[Table]:
    return [*lists_of(index), *_keyed(index.entries), *_in_cells(index.entries)]


def _in_cells(entries: Sequence[Entry]) -> Iterator[Table]:
    for number, entry in enumerate(entries):
        items = [item for item in _ITEM_BREAK.split(entry.value.text) if item]
        if len(items) > 1 and not entry.value.dates and max(map(len, items)) <= _LONGEST_ITEM:
            column = Column(entry.label, dict.fromkeys(range(len(items)), number))
            if all(is_only_amount(item) and find_amounts(item)[0].readings for item in items):
                figures = [_figure(entry, number, find_amounts(item)[0]) for item in items]
                column.figures = _in_one_unit(dict(enumerate(figures)))
            yield Table(entries, entry.label, [""] * len(items), [column])


def _keyed(entries: Sequence[Entry]) -> Iterator[Table]:
    """Yield a table for each set of keys, with a column for each name that has them all."""
    shapes: dict[tuple[object, ...], dict[str, int]] = defaultdict(dict)
    for number, entry in enumerate(entries):
        path = entry.fact.path or (entry.fact.name,)
        for before, key, after in () if any(isinstance(k, int) for k in path) else _splits(path):
            # `sales_manager` is no row beside `sales_2023`.
            kind = time_in(key) is not None, entry.amount is not None
            shapes[_words(before), _words(after), kind][key] = number
    by_keys: dict[frozenset[str], list[tuple[str, dict[str, int]]]] = defaultdict(list)
    for (before_key, after_key, _), cells in shapes.items():
        name = f"{before_key} {after_key}".strip()
        if len(cells) > 1 and (name or time_in(next(iter(cells)))):
            by_keys[frozenset(cells)].append((name, cells))
    plain = {entry.fact.name: n for n, entry in enumerate(entries) if not entry.fact.path}
    for columns in by_keys.values():
        name, keys = columns[0][0], list(columns[0][1])
        if name and all(key in plain for key in keys):  # `home` names the side of `home_score`
            columns.append(("", plain))
        by_row = [(n, {row: cells[key] for row, key in enumerate(keys)}) for n, cells in columns]
        yield _table(entries, name, keys, by_row)


def _splits(path: KeyPath) -> Iterator[tuple[KeyPath, str, KeyPath]]:
    """Yield each way to take one key, or one word of a key, out of a path."""
    for at, key in enumerate(path):
        yield path[:at], str(key).replace("_", " "), path[at + 1 :]
        words = _KEY_WORD.findall(predicate_name(str(key)))
        for i, word in enumerate(words if len(words) > 1 and " " not in str(key) else ()):
            yield (*path[:at], *words[:i]), word, (*words[i + 1 :], *path[at + 1 :])


def _table(
    entries: Sequence[Entry],
    name: str,
    keys: Sequence[str],
    cells_by_name: Sequence[tuple[str, dict[int, int]]],
) -> Table:
    columns = [
        Column(label, cells, _in_one_unit({r: figure_of(entries, n) for r, n in cells.items()}))
        for label, cells in cells_by_name
    ]
    return Table(entries, name, keys, columns)


def _in_one_unit(figures: Mapping[int, Figure | None]) -> dict[int, Figure]:
    """Convert the figures to the first one's unit. Return none unless all can be."""
    first = next(iter(figures.values()))
    converted = {row: first and f and f.in_units_of(first) for row, f in figures.items()}
    return {row: f for row, f in converted.items() if f} if all(converted.values()) else {}


def _words(path: KeyPath) -> str:
    return " ".join(predicate_name(key).replace("_", " ") for key in path if isinstance(key, str))
