"""`--group-by`: join the rows that share a key, such as a product's variants, into one record."""

import pickle
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter

from cdec.errors import CdecError
from cdec.records.builder import RecordBuilder
from cdec.records.limits import MAX_FIELDS, quote
from cdec.records.pairs import PairNames, name_pairs
from cdec.records.record import Fact, Record, triple_fields
from cdec.scratch import database

# Groups come in the order of their first rows. A row with no key is a group of its own.
_IN_GROUPS = """
    SELECT min(rowid) OVER (PARTITION BY coalesce(key, rowid)) AS first, row
    FROM rows ORDER BY first, rowid
"""


def grouped(rows: Iterator[Record], name: str, builder: RecordBuilder) -> Iterator[Record]:
    """A group's rows need not be adjacent, so they all wait on disk until the input ends."""
    with database() as db:
        db.execute("CREATE TABLE rows (key, row)")
        keyed = ((row.key or None, pickle.dumps(row)) for row in rows)
        db.executemany("INSERT INTO rows VALUES (?, ?)", keyed)
        builder.roles.check(name, has_text=builder.has_text, complete=False)
        for _, stored in groupby(db.execute(_IN_GROUPS), itemgetter(0)):
            names: PairNames = {}
            named = (name_pairs(pickle.loads(row), builder.roles, names) for _, row in stored)
            # A group's pairs stand in several rows, so they cannot be written back as one.
            group = (replace(row, origins=()) for row in named)
            first, second = next(group), next(group, None)
            yield first if second is None else _joined(first, chain([second], group), name)


def _joined(first: Record, others: Iterable[Record], name: str) -> Record:
    """Keep each distinct value, triple and text once, in the order in which they came."""
    facts: defaultdict[str, dict[str, Fact]] = defaultdict(dict)  # by name, then by value
    cells: defaultdict[str, dict[str, None]] = defaultdict(dict)
    triples: dict[tuple[str, str, str], None] = {}
    texts: dict[str, None] = {}
    rows: list[tuple[tuple[str, str], ...]] = []
    items = 0
    for row in chain([first], others):
        own, items = _renumbered(row.facts, items)
        for fact in own:
            facts[fact.name].setdefault(fact.value, fact)
        for header, cell in row.columns:
            cells[header][cell] = None
        rows += row.rows
        triples.update(dict.fromkeys(row.triples))
        texts.update(dict.fromkeys(row.references))
        if sum(map(len, facts.values())) > MAX_FIELDS:
            raise CdecError(
                f"{name}: the rows of {quote(first.key)} have more than {MAX_FIELDS:,} values; "
                "give --group-by a column that names one thing"
            )
    columns = tuple((header, "; ".join(filter(str.strip, all_))) for header, all_ in cells.items())
    record = replace(first, references=tuple(texts), columns=columns, rows=tuple(rows))
    if triples:
        return replace(record, triples=tuple(triples), fields=triple_fields(tuple(triples)))
    kept = [fact for values in facts.values() for fact in values.values()]
    return replace(record.with_facts(kept), positions=())


def _renumbered(facts: list[Fact], start: int) -> tuple[list[Fact], int]:
    """Number a row's list items from `start`, after the earlier rows'. Return the next number."""
    moved, end = [], start
    for fact in facts:
        path = list(fact.path)
        for at, key in enumerate(path):
            if isinstance(key, int):
                path[at], end = start + key, max(end, start + key + 1)
                break
        moved.append(fact._replace(path=tuple(path)))
    return moved, end
