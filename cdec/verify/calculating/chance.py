"""Telling a number that states a cell of a list from one that only happens to be in it."""

from dataclasses import replace

from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.tables import Table, lists_of
from cdec.verify.matching.text import Kind, Match
from cdec.verify.values.terms import is_year

_BESIDE = 2  # terms on each side of a number, which may name its column


def without_chance_matches(sentence: Clause) -> Clause:
    """Unmatch such numbers, so that they are worked out. "Three orders" is no quantity of 3."""
    amounts = []
    for said in sentence.amounts:
        tables = (t for t in lists_of(sentence.text.index) if len(t.columns) > 1)
        table = next((t for t in tables if all(n in t.places for n in said.entries)), None)
        is_chance = said.entries and table and _is_chance(sentence, said, table)
        if is_chance:
            sentence.text.mark(said.numbers, Match(Kind.DERIVABLE))
        amounts.append(said._replace(entries=()) if is_chance else said)
    return replace(sentence, amounts=amounts)


def _is_chance(sentence: Clause, said: Said, table: Table) -> bool:
    text, number = sentence.text, said.numbers[0]
    is_plain = len(text.terms_at(said.amount.start, said.amount.end)) == 1 and not said.amount.units
    if not (is_plain and sentence.stated(said)) or is_year(text.terms[number]):
        return False
    start, stop = sentence.terms.start, sentence.terms.stop
    beside = sentence.part(max(number - _BESIDE, start), min(number + _BESIDE + 1, stop))
    holding = {table.places[entry][0] for entry in said.entries}
    if any(beside.naming(column.name) for column in holding):
        return False
    if any(beside.naming(column.name) for column in table.measures):
        return True
    following = text.terms[number + 1 : beside.terms.stop]
    is_count = text.key(number + 1) == "of" or any(
        t.content and t.key.endswith("s") for t in following
    )
    # A number of one row may stand before any noun, as a quantity of 3 in "3 lamps".
    rows = sentence.rows(table) or ()
    return is_count and not (
        len(rows) == 1 and any(table.places[n][1] in rows for n in said.entries)
    )
