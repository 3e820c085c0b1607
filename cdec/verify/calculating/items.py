"""Finding a value of one item of a list among the values of another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, pairwise

from cdec.verify.calculating.clauses import Clause, Mention
from cdec.verify.calculating.tables import Column, Table, lists_of
from cdec.verify.grammar import word_set
from cdec.verify.matching.text import Calculation, Kind, Match, Outcome

# With one of these, a clause sets items against each other, or speaks of many at once.
_ACROSS_ITEMS = word_set("than unlike between from until through against versus")
_IN_A_LIST = word_set(", and or")


def check_items(clause: Clause) -> None:
    """Doubt values that stand together in the text, and in no item. A model has the last word."""
    for table in lists_of(clause.text.index):
        is_denial = clause.is_denied(clause.terms.stop) or clause.keys & {"except", "apart"}
        if len(table.columns) < 2 or is_denial:
            continue
        by_columns: dict[frozenset[Column], list[Mention]] = defaultdict(list)
        for mention in clause.mentions(table):
            if _is_telling(clause, table, mention):
                by_columns[mention.columns].append(mention)
        for (one, ours), (other, theirs) in combinations(by_columns.items(), 2):
            if one.isdisjoint(other):
                for stray, anchor in _strays(clause, ours, theirs):
                    _mark(clause, table, stray, anchor)


def _is_telling(clause: Clause, table: Table, mention: Mention) -> bool:
    """Is it sure to speak of the list? A number or a word that stands elsewhere too is not."""
    text = clause.text
    if any(text.word_of[i] in text.calculations for i in mention.terms):
        return False
    match = text.matches[mention.terms.start]
    assert match is not None
    is_name = (
        text.is_name(mention.terms.start) or text.words[text.word_of[mention.terms.start]].istitle()
    )
    if match.kind is not Kind.WHOLE and not is_name and not mention.columns & set(table.measures):
        return match.kind is Kind.NEAR and all(n in table.places for n in match.entries)
    return is_name or all(number in table.places for number in match.entries)


def _strays(
    clause: Clause, ours: Sequence[Mention], theirs: Sequence[Mention]
) -> Iterator[tuple[Mention, Mention]]:
    """Yield the pairs of two columns' mentions that the text joins, and that share no row."""
    if len(ours) == len(theirs):
        pairs = list(zip(ours, theirs, strict=True))
        order = sorted([*((m.terms.start, 0) for m in ours), *((m.terms.start, 1) for m in theirs)])
        is_bunched = len(list(groupby(side for _, side in order))) == 2 and len(ours) > 1
        if is_bunched and "respectively" not in clause.keys:
            return
    elif min(len(ours), len(theirs)) == 1 and clause.keys.isdisjoint(_ACROSS_ITEMS):
        (one,), many = sorted((ours, theirs), key=len)
        is_listed = all(
            _IN_A_LIST.intersection(clause.text.keys[a.terms.stop : b.terms.start])
            and b.terms.start - a.terms.stop < 4
            for a, b in pairwise(many)
        )
        if not is_listed and any(not one.rows.isdisjoint(other.rows) for other in many):
            return
        pairs = [(one, other) for other in many]
    else:
        return
    for first, second in pairs:
        if first.rows.isdisjoint(second.rows):
            yield second, first


def _mark(clause: Clause, table: Table, stray: Mention, anchor: Mention) -> None:
    text = clause.text
    if not anchor.columns.isdisjoint(table.measures) and stray.columns.isdisjoint(table.measures):
        stray, anchor = anchor, stray  # a number is likelier to be the slip than a name
    column, own = (min(m.columns, key=table.columns.index) for m in (stray, anchor))
    earlier = text.matches[stray.terms.start]
    name = text.document.visible.quote(
        text.word_of[anchor.terms.start], text.word_of[anchor.terms[-1]] + 1
    )
    if not earlier or earlier.kind is Kind.OTHER_ITEM:
        return
    right = [column.cells[row] for row in sorted(anchor.rows) if row in column.cells]
    message = f"no item has both this {column.name} and the {own.name} {name}"
    source, correction = earlier.source, None
    if len(anchor.rows) == len(right) == 1:
        entry = table.entries[right[0]]
        message = f"for {name}, {column.name} is {entry.value.text}"
        source, correction = entry.source(), entry.value.text
    text.mark(
        stray.terms, Match(Kind.OTHER_ITEM, message, source, earlier.entries, correction=correction)
    )
    text.settle(stray.terms, Calculation(Outcome.OPEN, message))
