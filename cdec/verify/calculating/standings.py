"""Claims that set a list's item against the others, in words that no calculation has settled."""

from cdec.verify.calculating.clauses import Clause
from cdec.verify.calculating.settling import leave_open
from cdec.verify.calculating.tables import lists_of
from cdec.verify.grammar import word_set

_STANDINGS = word_set("best worst last bottom topped led leading twice thrice")
_RELATIONS = word_set("above below ahead behind level tied equal same")
_FEWEST_ROWS = 3


def doubt_standings(clause: Clause) -> None:
    text = clause.text
    for table in lists_of(text.index):
        if len(table.rows) < _FEWEST_ROWS or not table.measures:
            continue
        named = [m for m in clause.mentions(table) if m.columns.isdisjoint(table.measures)]
        words = {key for key in clause.keys if key.endswith("iest")} | _STANDINGS
        words |= _RELATIONS if len(named) > 1 else set()
        bounds = {said.terms.start - 1 for said in clause.amounts}
        own = (i for i in clause.exactly(words) if named and i not in bounds)
        leave_open(text, (i for i in own if not clause.record_has([text.keys[i]])))
