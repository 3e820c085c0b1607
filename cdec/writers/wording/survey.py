"""What a table's first rows show: its theme, and which columns are lists, flags, kinds or times."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.records.meanings import Column, Meanings
from cdec.text.inflection import is_plural, is_verb_form, singular
from cdec.verify.grammar import MONTHS, PREPOSITIONS
from cdec.writers.wording.clauses import (
    heading_of,
    is_identifier,
    names_kind,
)
from cdec.writers.wording.phrasing import table as roles
from cdec.writers.wording.phrasing.headings import FLAG
from cdec.writers.wording.phrasing.table import phrase_table
from cdec.writers.wording.shapes import FLAGS, NUMBERS, Shape
from cdec.writers.wording.statements import Statement, Topic
from cdec.writers.wording.template.values import Value

MOSTLY = 0.8
_INVERTED = re.compile(
    r"(?:[a-z]+ )*[\w'’-]+, (?!(?:Inc|Ltd|Jr|Sr|The|Co)\b)[^\W\da-z](?![A-Z])[^,;|&/(]*"
)
TELLING = 5  # rows, from which it shows whether a column tells them apart


def yes_or_no_fields(sample: Sequence[Record]) -> Iterator[str]:
    """Find the fields that hold only 1 and 0, or Y and N. A plural, such as `goals`, is a count."""
    values = defaultdict(set)
    for name, value in (field for record in sample for field in record.fields):
        if not is_blank(value):
            values[name].add(value.lower().removesuffix(".0"))
    table = phrase_table()
    for name, own in values.items():
        meaning, shapes = table.read(name).meaning, set(map(FLAGS.get, own))
        is_count = singular(meaning) != meaning and not (
            " " in meaning and is_verb_form(meaning.split()[0], "VBZ")
        )
        if None in shapes or (is_count and not own.isdisjoint("10")):
            continue
        if len(shapes) == 2 or own == {"y"} or (own != {"f"} and table.phrase(meaning, FLAG).count):
            yield name


def has_items(column: Sequence[Statement]) -> bool:
    """Whether commas part a list. Unlike a town and its country, an item may stand anywhere."""
    cells = [s.text.split(", ") for s in column if s.shape is Shape.TEXT]
    first, later = {own[0] for own in cells}, {item for own in cells for item in own[1:]}
    return 2 * len(first & later) > len(later)


def is_timed(statement: Statement) -> bool:
    """Whether a number that looks like a year stands under a heading of times."""
    meaning, unit = heading_of(statement)
    if unit or not (isinstance(statement.value, Value) and statement.value.reading.is_bare):
        return not unit
    year, number = (
        phrase_table().phrase(meaning, kind, roles.ANY_THING) for kind in (Shape.YEAR, Shape.NUMBER)
    )
    column = statement.value.style.column
    is_measured = column.unit or column.currency or number.count > year.count
    return not is_measured and (
        year.count > 0 or not is_plural(meaning) or meaning.split()[-1] in PREPOSITIONS
    )


def is_time(statement: Statement) -> bool:
    """Whether it is the row's date or a part of it, as year 2 of a course and day 300 are not."""
    part, text = heading_of(statement).meaning, statement.text.lower()
    if part in ("year", "date"):
        return statement.shape in (Shape.YEAR, Shape.DATE)
    if text.isdecimal():
        return 1 <= int(text) <= {"month": 12, "day": 31}.get(part, 0)
    return part == "month" and text in MONTHS


def columns_of(rows: Iterable[Topic]) -> dict[str, list[Statement]]:
    columns: dict[str, list[Statement]] = {}
    for statement in (statement for row in rows for statement in row.statements):
        columns.setdefault(statement.field, []).append(statement)
    return columns


def kind_fields(rows: Sequence[Topic], theme: str) -> Iterator[str]:
    """Find the columns that say what a row is. Beside a `salary`, a `salary type` does not."""
    columns = columns_of(rows)
    words = {field: heading_of(own[0]).meaning.split() for field, own in columns.items()}
    amounts = {w for f, own in columns.items() if own[0].shape in NUMBERS for w in words[f][-1:]}
    for field, own in columns.items():
        is_of_amount = not amounts.isdisjoint(words[field][:-1])
        if 2 * sum(names_kind(s, theme) for s in own) > len(own) and not is_of_amount:
            yield field


def theme_of(rows: Sequence[Topic]) -> str:
    """Return the glossary's name for this sort of table, if its headings give that away."""
    columns = [own for own in columns_of(rows).values() if not is_identifier(own[0])]
    names = [phrase_table().read(row.name.name).meaning for row in rows if row.name][:1]
    first = [own for own in columns if not is_time(own[0])][:1]
    names += [heading_of(own[0]).meaning for own in first if len(own) >= TELLING and are_apart(own)]
    meanings = {*names, *(heading_of(own[0]).meaning for own in columns)}
    return phrase_table().theme_of(meanings, *names[:1])


def are_apart(column: Sequence[Statement]) -> bool:
    """Whether it tells most rows apart."""
    return len({statement.text for statement in column}) >= MOSTLY * len(column)


def evident_codes(rows: Sequence[Topic]) -> Meanings:
    """Explain the columns of well-known codes."""
    explained = {}
    for field, own in columns_of(rows).items():
        cells = {statement.facts[0].value for statement in own}
        codes = phrase_table().codes.get(heading_of(own[0]).meaning.lower(), {})
        column = Column(values=tuple(codes.items()))
        known = set(filter(column.decoded, cells))
        # Among many codes, one may match by chance: WA is Washington only beside other states.
        is_sure = len(known) >= (3 if len(codes) > 30 else 1)
        if is_sure and all(len(cell) > 3 for cell in cells - known):
            explained[field] = column
    return Meanings(columns=explained)


def evident_formats(rows: Sequence[Topic]) -> Meanings:
    """Give the formats that no one cell shows: a date's order, and that 1750 is no year."""
    formats = {field: _evident_format(own) for field, own in columns_of(rows).items()}
    return Meanings(columns={field: Column(format=own) for field, own in formats.items() if own})


def _evident_format(column: Sequence[Statement]) -> str:
    cells = {statement.facts[0].value for statement in column}
    orders = [order for order in ("dmy", "mdy") if all(map(Column(format=order).iso_date, cells))]
    if len(orders) == 1 and all(re.search(r"\d{4}", cell) for cell in cells):
        return orders[0]  # but in 19/05/04, any part may be the year
    bare = [s for s in column if isinstance(s.value, Value) and s.value.reading.is_bare]
    like_years = [statement for statement in bare if re.fullmatch(r"\d{4}", statement.text)]
    if not like_years:
        return ""
    are_years = 2 * sum(s.shape is Shape.YEAR for s in bare) >= len(bare) and is_timed(
        like_years[0]
    )
    return "" if are_years else "number"


def is_inverted(name: str) -> bool:
    """Whether it may be a person's name with the surname first, as "Doig, Peter" is."""
    return _INVERTED.fullmatch(name) is not None


def fields_in_name(rows: Sequence[Topic]) -> set[str]:
    """Find the columns that most names spell out, as a product's title does its brand."""
    votes = defaultdict[str, list[bool]](list)
    for row in rows:
        name = row.name.value.lower() if row.name else ""
        for statement in (s for s in row.statements if s.shape is Shape.TEXT):
            votes[statement.field].append(
                len(statement.text) > 2 and statement.text.lower() in name
            )
    return {
        field
        for field, own in votes.items()
        if len(own) >= TELLING and sum(own) >= MOSTLY * len(own)
    }
