"""Making one record of a whole table, for texts that speak of many rows."""

from collections.abc import Iterable

from cdec.errors import CdecError
from cdec.records.names import normalise_name
from cdec.records.options import ReadOptions
from cdec.records.record import Fact, Record, triple_fields

ROWS = "rows"


def whole_table(records: Iterable[Record], name: str, options: ReadOptions) -> Record:
    """Nest the rows in a list, each with any id of its own. Sets of triples are joined as one."""
    facts: list[Fact] = []
    triples: list[tuple[str, str, str]] = []
    ignored = set(map(normalise_name, options.ignore_fields))
    has_ids = normalise_name(options.id_field or "id") not in ignored
    tables = 0
    for row, record in enumerate(records):
        triples += record.triples
        tables += bool(record.fields) and not record.triples
        own = [Fact("id", str(record.id), 0, ())] if has_ids and record.id != row else []
        for field, value, _, path in [*own, *record.facts]:
            facts.append(
                Fact(f"{ROWS}_{field}", value, len(facts), (ROWS, row, *(path or [field])))
            )
    if not facts:
        raise CdecError(f"{name}: has no values; give a table to judge the texts against")
    if triples and tables:
        raise CdecError(f"{name}: has both tables and triples; give --whole-table one kind")
    if triples:
        return Record(0, triple_fields(tuple(triples)), triples=tuple(triples))
    return Record(0, ()).with_facts(facts)
