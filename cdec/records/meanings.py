"""What a user has said about a table: what a row is, and what its columns mean."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import accumulate

from cdec.records.names import loose_name, normalise_name
from cdec.records.record import Fact, Record, triple_fields

_DIGIT_DATE = re.compile(
    r"(\d{4}|\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d?)(?: (\d\d?):(\d\d)(?::(\d\d))? ?([ap]m)?)?",
    re.ASCII | re.IGNORECASE,
)
FORMATS = ("text", "number", "year", "date", "dmy", "mdy")  # the last two for 04/05/2019


@dataclass(frozen=True, kw_only=True)
class Column:
    """One entry of a wording file's `[columns]`."""

    means: str = ""
    unit: str = ""
    currency: str = ""  # its ISO 4217 code
    values: tuple[tuple[str, str], ...] = ()  # each code, with its words
    format: str = ""  # one of FORMATS; if empty, the heading and the cell decide
    separator: str = ""  # between the items of a list in one cell
    private: bool = False

    def decoded(self, cell: str) -> str | None:
        """Return the words for a code, in whatever case it stands, and `2.0` as for `2`."""
        if not self.values:
            return None
        key = cell.casefold()
        spellings = (key, key.removesuffix(".0"))
        return next((words for code, words in self.values if code.casefold() in spellings), None)

    def iso_date(self, cell: str) -> str | None:
        """Read 2019/05/04, or 04/05/2019 if the format gives its order. A time may follow."""
        parts = _DIGIT_DATE.fullmatch(cell)
        if not parts or self.format == "text":
            return None
        order = "ymd" if len(parts[1]) == 4 and "/" in cell else self.format
        if order not in ("ymd", "dmy", "mdy"):
            return None
        own = dict(zip(order, map(int, parts.groups()[:3]), strict=True))
        hour, minute, second = (int(part or 0) for part in parts.groups()[3:6])
        hour = hour % 12 + 12 * (parts[7].lower() == "pm") if parts[7] else hour
        with suppress(ValueError):
            moment = datetime(full_year(own["y"]), own["m"], own["d"], hour, minute, second)
            return moment.isoformat(" ").removesuffix(" 00:00:00")
        return None


UNEXPLAINED = Column()


def full_year(year: int) -> int:
    """Give a year of two digits its century, as spreadsheets do: 1930 to 2029."""
    return year if year > 99 else year + (1900 if year >= 30 else 2000)


@dataclass(frozen=True)
class Meanings:
    row: str = ""  # what one row is, such as "used car"
    columns: Mapping[str, Column] = field(default_factory=dict)  # by name, as the user spelled it

    def __bool__(self) -> bool:
        return bool(self.row or self.columns)

    def of(self, name: str) -> Column:
        """A key in the form of a variable may stand for a heading with other marks in it."""
        alike = (
            own
            for key, own in self.columns.items()
            if normalise_name(key) == normalise_name(name)
            or (key.isidentifier() and loose_name(key) == loose_name(name))
        )
        return self.columns.get(name) or next(alike, UNEXPLAINED)

    @property
    def private(self) -> tuple[str, ...]:
        return tuple(name for name, column in self.columns.items() if column.private)

    def over(self, other: "Meanings") -> "Meanings":
        """Return these meanings, with what `other` says wherever they are silent."""
        columns = {name: own for name, own in other.columns.items() if self.of(name) is UNEXPLAINED}
        for name, own in self.columns.items():
            said = {key: value for key, value in vars(own).items() if value}
            columns[name] = Column(**vars(other.of(name)) | said)
        return Meanings(self.row or other.row, columns)


def without_private(record: Record, private: Collection[str]) -> Record:
    """Take out the fields with these names, and all that is nested under them."""
    names = set(map(loose_name, private))
    if record.triples:
        kept = tuple(triple for triple in record.triples if loose_name(triple[1]) not in names)
        return replace(record, triples=kept, fields=triple_fields(kept))

    def is_public(fact: Fact) -> bool:
        keys = [loose_name(key) for key in fact.path if isinstance(key, str)]
        return names.isdisjoint([loose_name(fact.name), *keys, *accumulate(keys)])

    facts = list(filter(is_public, record.facts))
    return record if len(facts) == len(record.fields) else record.with_facts(facts)


def headings_of(record: Record) -> tuple[str, ...]:
    """Return a record's headings as they were written, those of empty cells included."""
    return tuple([heading for heading, _ in record.columns or record.fields])
