"""Counting a list's items, or those of them that have some value."""

from collections.abc import Iterator
from itertools import takewhile

from cdec.records.whole_table import ROWS
from cdec.verify.calculating import cues
from cdec.verify.calculating.clauses import Clause, Said
from cdec.verify.calculating.results import Result
from cdec.verify.calculating.settling import decide, leave_open
from cdec.verify.calculating.tables import Column, Table
from cdec.verify.grammar import COPULAS, DETERMINERS, INDEFINITE, word_set
from cdec.verify.values.amounts import Bound
from cdec.verify.values.index import label_stems
from cdec.verify.values.terms import TokenType

# Each of these may narrow a count in a way that is not worked out.
_NARROWING = word_set(
    """before after since until than other others more additional further remaining that who
    first second last half each per early late consecutive row"""
)
_SAMPLE = 3  # times a list's length, past which a number is hardly a miscount of it
_LONGEST_NOUN = 4  # terms


def counts(clause: Clause, said: Said) -> Iterator[Result]:
    amount, count = said.amount, said.amount.readings[0]
    if not count.is_integer() or amount.dimensions - {"duration"}:
        return
    if any(clause.text.terms[i].type is TokenType.WORD for i in said.terms) and not amount.units:
        return  # "a five-star review", "two dozen boats"
    noun, is_part = _noun(clause, said.numbers[-1] + 1)
    for table in (table for table in clause.tables if noun and table.has_peers):
        for rows, column, is_plain in _counted(clause, table, noun, is_part):
            if (bounded := _within_bound(clause, said, table, rows)) is not None:
                rows, is_plain = bounded, False
            entries = [column.cells[row] for row in sorted(rows) if row in column.cells]
            which = "items" if len(rows) == len(table.rows) else f"such items of {len(table.rows)}"
            working = f"{table.name or 'the record'} has {len(rows)} {which}"
            is_sure = is_plain and not _may_be_narrowed(clause, said, len(rows))
            is_sure &= clause.text.key(said.terms.start - 1) not in INDEFINITE  # "a 2 MP sensor"
            is_sure &= not (len(rows) == len(table.rows) > count and _has_group(table, said))
            # It is one of the list's own numbers, or the list is only a sample of so many.
            is_sure &= table.places.keys().isdisjoint(said.entries) and count <= _SAMPLE * len(
                table.rows
            )
            entries = entries or list(column.cells.values())
            yield Result(len(rows), amount.units, working, entries, is_sure)


def _counted(
    clause: Clause, table: Table, noun: set[str], is_part: bool
) -> Iterator[tuple[set[int], Column, bool]]:
    """Yield the rows that a noun may count, a column of theirs, and whether it plainly does."""
    first, every = table.columns[0], set(table.rows)
    is_measure = any(label_stems(c.name.rpartition(" ")[2]) & noun for c in table.measures)
    if is_measure and not (table.is_list and len(table.columns) == 1):
        return  # "3 goals" states a number of `goals.Ada`, and counts no rows
    rows = _rows(clause, table)
    named = next((c for c in table.columns if not c.figures and c.stems & noun), None)
    if valued := _rows_of_kind(table, noun):
        column, own = valued
        one_each = all(c.stems.isdisjoint(cues.QUANTITIES) for c in table.measures)
        repeats = any(len(table.rows_like(number)) > 1 for number in column.cells.values())
        yield own & (_rows(clause, table, column) or every), column, one_each and repeats
        yield from () if is_part else [(own, column, False)]
    elif is_part:  # "three of their five matches"
        if rows is not None and len(table.columns) > 1:
            yield rows, first, False
    elif label_stems(table.name) & noun and (table.is_list or not table.timeline):
        if rows is not None and len(rows) > 1:
            yield rows, first, False
        yield every, first, rows is None or len(rows) == 1  # "three novels, including Tin Sky"
    elif named and table.is_list:
        cells = ((row, n) for row, n in named.cells.items() if rows is None or row in rows)
        kinds = {table.entries[n].value.text.lower(): row for row, n in cells}
        yield set(kinds.values()), named, rows is None
        yield every, named, False
    else:
        is_whole = rows is None or "of" in clause.keys
        yield from [(every, first, False)] if is_whole else ()
        yield from [] if rows is None else [(rows, first, False)]


def _may_be_narrowed(clause: Clause, said: Said, count: int) -> bool:
    """Might a smaller number be of only some items, as in "Two reviews praise the staff"?"""
    is_subject = said.numbers[0] - clause.terms.start < 2
    has_bound = any(other.amount.bound for other in clause.amounts if other is not said)
    is_smaller = said.amount.readings[0] < count
    return is_smaller and bool(is_subject or has_bound or clause.keys & _NARROWING)


def _within_bound(clause: Clause, said: Said, table: Table, rows: set[int]) -> set[int] | None:
    """Narrow the rows by a bound in the clause, as in "three teams with over 30 points"."""
    exceeds = clause.cues(cues.EXCEEDS)
    for other in (other for other in clause.amounts if other is not said):
        side = other.amount.side if other.amount.bound is not Bound.ABOUT else 0
        side = side or int(other.terms.start - 1 in exceeds)
        series = clause.series(other.amount.units) if side else None
        if series and series.table is table:
            figures, limit = series.column.figures, other.amount.readings[0]
            return {row for row in rows & figures.keys() if side * (figures[row].value - limit) > 0}
    return None


def _has_group(table: Table, said: Said) -> bool:
    """Do just that many rows share a value? The text may say so in other words."""
    cells = (n for column in table.columns if not column.figures for n in column.cells.values())
    return any(len(table.rows_like(n)) == said.amount.readings[0] > 1 for n in cells)


def check_quantifiers(clause: Clause) -> None:
    """Check "all the servers are online". "Half of them" and its like are not worked out."""
    text = clause.text
    for i in clause.exactly({"all", "every", "each", "none", *cues.FRACTIONS}):
        if text.keys[i] in cues.FRACTIONS:
            leave_open(text, [i] if text.key(i + 1) == "of" else [])
            continue
        rest = clause.part(i, clause.terms.stop)
        lists = (t for t in clause.tables if t.is_list and len(t.columns) > 1)
        if table := next((t for t in lists if _ranges_over(rest, t)), None):
            _check_all(clause, i, table)


def _ranges_over(clause: Clause, table: Table) -> bool:
    """Do these words, from "all" on, speak of the table's items and give them some value?"""
    noun, _ = _noun(clause, clause.terms.start + 1)
    names = [table.name, *(c.name for c in table.columns if not c.figures)]
    is_named = table.name == ROWS or any(label_stems(name) & noun for name in names)
    return is_named and _rows(clause, table) is not None


def _check_all(clause: Clause, i: int, table: Table) -> None:
    text = clause.text
    groups = [m.rows for m in clause.mentions(table) if m.columns.isdisjoint(table.measures)]
    has_verb = any(key in COPULAS for key in text.keys[i : clause.terms.stop])
    is_hedged = clause.is_denied(i) or clause.sentence.keys & cues.EXCEPTIONS or clause.amounts
    noun, _ = _noun(clause, i + 1)
    if is_hedged or len(groups) > 1 + has_verb or (len(groups) < 2 and _rows_of_kind(table, noun)):
        leave_open(text, [i])
        return
    # Of two values, the first says which items are meant: "all of Acme's orders are late".
    meant = set(groups[0] if len(groups) == 2 else table.rows)
    rows = meant & (_rows(clause, table) or set())
    working = f"{table.name} has {len(rows)} such items of {len(meant)}"
    holds = not rows if text.keys[i] == "none" else rows == meant
    decide(text, [i], holds, working, table.columns[0].cells.values())


def _noun(clause: Clause, at: int) -> tuple[set[str], bool]:
    """Return the stems of what is counted, and whether the number is of only some of them."""
    text = clause.text
    is_part = text.key(at) == "of"
    if (
        is_part or text.key(at) == "the"
    ):  # "three of their five matches", "four of which are dramas"
        skipped = DETERMINERS | word_set("of which them are were is")
        while text.key(at) in skipped or (at in clause.terms and text.terms[at].amount):
            at += 1
    following = range(at, min(at + _LONGEST_NOUN, clause.terms.stop))
    words = takewhile(lambda i: text.terms[i].type is TokenType.WORD, following)
    return {text.terms[i].stem for i in words}, is_part


def _rows(clause: Clause, table: Table, besides: Column | None = None) -> set[int] | None:
    """Like `Clause.rows`, but a yes-or-no column that the clause names narrows them too."""
    rows = clause.rows(table, besides) if table.is_list else None
    for column in table.columns:
        truths = {row: table.entries[number].truth for row, number in column.cells.items()}
        if None not in truths.values() and clause.naming(column.name):
            wanted = not clause.is_denied(clause.terms.stop)
            own = {row for row, truth in truths.items() if truth == wanted}
            rows = own if rows is None else rows & own
    return rows


def _rows_of_kind(table: Table, noun: set[str]) -> tuple[Column, set[int]] | None:
    """Return the rows with the value that the noun says most of, as "open" for "open tickets"."""
    best: tuple[int, Column, set[int]] | None = None
    for column in table.columns if table.is_list and len(table.columns) > 1 else ():
        words = {
            row: {t.stem for t in table.entries[n].value.terms if t.type is TokenType.WORD}
            for row, n in column.cells.items()
        }
        if rows := {row for row, own in words.items() if own and own <= noun}:
            size = max(len(words[row]) for row in rows)
            best = best if best and best[0] >= size else (size, column, rows)
    return best[1:] if best else None
