"""What a table's first rows show: which column names a row, and which are lists or flags."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from cdec.records import Record
from cdec.records.blanks import is_blank
from cdec.text.inflection import is_plural, is_verb_form
from cdec.verify.grammar import PREPOSITIONS
from cdec.writers.wording.clauses import (
    heading_of,
    is_identifier,
    names_kind,
)
from cdec.writers.wording.phrasing import table as roles
from cdec.writers.wording.phrasing.headings import FLAG
from cdec.writers.wording.phrasing.table import phrase_table
from cdec.writers.wording.shapes import FLAGS, Shape, shape_of
from cdec.writers.wording.statements import Reader, Statement, Topic
from cdec.writers.wording.template.values import Value

MOSTLY = 0.8
_TELLING = 5  # rows, from which it shows whether a column tells them apart


def yes_or_no_fields(sample: Sequence[Record]) -> Iterator[str]:
    """Find the fields that hold only 1 and 0, or Y and N. A plural, such as `goals`, is a count."""
    values = defaultdict(set)
    for name, value in (field for record in sample for field in record.fields):
        if not is_blank(value):
            values[name].add(value.lower().removesuffix(".0"))
    table = phrase_table()
    for name, own in values.items():
        meaning, shapes = table.read(name).meaning, set(map(FLAGS.get, own))
        is_count = is_plural(meaning) and not (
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


def role_of(header: str) -> tuple[str, float]:
    return phrase_table().role(phrase_table().read(header).meaning)


def naming_field(sample: Sequence[Record], reader: Reader) -> str:
    """Find an early field that tells the rows apart, unless one is called a name already."""
    rows = [reader.topics(record)[0] for record in sample]
    if not rows or any(row.name and row.name.name in ("name", "title") for row in rows):
        return ""
    if first := next((name for name, _ in sample[0].fields if role_of(name)[0] == roles.FIRST), ""):
        return first
    values = defaultdict[str, list[str]](list)
    for row in rows:
        for statement in [s for s in row.statements if not is_identifier(s)][:2]:
            is_text = statement.shape is not Shape.PROSE and re.search(
                r"[^\W\d]{3}|^[A-Z]", statement.text
            )
            is_early = row.name is None or statement.facts[0].position < row.name.position
            if (
                is_text
                and is_early
                and statement.shape is not Shape.DATE
                and not names_kind(statement)
            ):
                values[statement.field].append(statement.text)

    def is_name(field: str) -> bool:
        (role, share), own = role_of(field), values[field]
        if len(own) < MOSTLY * len(rows):
            return False
        if role == roles.NAME and share > MOSTLY - 0.1:
            return True
        is_worded = (
            phrase_table()
            .phrase(phrase_table().read(field).meaning, Shape.TEXT, roles.ANY_THING)
            .count
        )
        if len(rows) < _TELLING:
            return not is_worded and shape_of(own[0]) is Shape.TEXT
        # The first column may name a thing that has several rows, as a country has years.
        is_first = (
            role == roles.NAME and field == next(iter(values)) and len(set(own)) >= 4 * _TELLING
        )
        return len(set(own)) >= (0.3 if is_first else MOSTLY) * len(own)

    return max(
        filter(is_name, values), key=lambda field: role_of(field)[0] == roles.NAME, default=""
    )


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
        if len(own) >= _TELLING and sum(own) >= MOSTLY * len(own)
    }
