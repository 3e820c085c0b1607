"""Which of two events came first, where the record dates both."""

from collections.abc import Iterator

from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause
from cdec.verify.calculating.settling import decide
from cdec.verify.calculating.tables import Time, time_of
from cdec.verify.values.index import Entry
from cdec.verify.values.terms import is_year

_MOST_ENTRIES = 40  # of a record, for its own fields to be tried as events
_OPPOSITES = {"before": "after", "after": "before"}


def check_order(clause: Clause) -> None:
    text, entries = clause.text, clause.text.index.entries
    for i in clause.exactly(cues.BEFORE):
        sides = clause.part(clause.terms.start, i), clause.part(i + 1, clause.terms.stop)
        ours, theirs = (set(_events(side)) for side in sides)
        if len(ours) == len(theirs) == 1 and not clause.is_denied(i):
            pair = ours.pop(), theirs.pop()
            one, other = (time_of(entries[number]) or () for number in pair)
            if _is_decided(one, other):
                working = ", and ".join(entries[number].description for number in pair)
                holds = (one < other) == cues.BEFORE[text.keys[i]]
                decide(text, [i], holds, working, pair, _OPPOSITES.get(text.keys[i]))


def _is_decided(one: Time, other: Time) -> bool:
    return len(one) == len(other) and one != other and one[0] != 0 != other[0]


def _events(side: Clause) -> Iterator[int]:
    """Yield the dates of what these words name: a list's item, or else a field."""
    entries = side.text.index.entries
    for table in (table for table in side.tables if table.is_list):
        dated = [c for c in table.columns if all(_is_time(entries[n]) for n in c.cells.values())]
        if len(dated) == 1 and (rows := side.rows(table)):
            yield from (dated[0].cells[row] for row in rows if row in dated[0].cells)
    fields = [
        (n, e) for n, e in enumerate(entries[:_MOST_ENTRIES]) if not e.fact.path and _is_time(e)
    ]
    namings = {number: side.naming(entry.label) for number, entry in fields}
    yield from (number for number, count in namings.items() if 0 < count == max(namings.values()))


def _is_time(entry: Entry) -> bool:
    terms = entry.value.terms
    dates = [date for date in entry.value.dates if date.day]
    return len(dates) == 1 or (len(terms) == 1 and is_year(terms[0]))
