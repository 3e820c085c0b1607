"""Making one record of a whole table, for texts that speak of many rows."""

from collections.abc import Iterable

from cdec.errors import CdecError
from cdec.records.record import Fact, Record, triple_fields

ROWS = "rows"


def whole_table(records: Iterable[Record], name: str) -> Record:
    """Nest the rows in a list, each with any id of its own. Sets of triples are joined as one."""
    facts: list[Fact] = []
    triples: list[tuple[str, str, str]] = []
    for row, record in enumerate(records):
        triples += record.triples
        own = [Fact("id", str(record.id), 0, ())] if record.id != row else []
        for field, value, _, path in [*own, *record.facts]:
            facts.append(
                Fact(f"{ROWS}_{field}", value, len(facts), (ROWS, row, *(path or [field])))
            )
    if not facts:
        raise CdecError(f"{name}: has no values; give a table to judge the texts against")
    if triples:
        return Record(0, triple_fields(tuple(triples)), triples=tuple(triples))
    return Record(0, ()).with_facts(facts)
