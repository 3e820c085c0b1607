"""A stretch of a text, with the amounts that it states and the rows and columns that it names."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from cdec.verify.calculating.cues import MEASURED, Measure
from cdec.verify.calculating.tables import Column, Figure, Table, figure_of, tables_of, time_in
from cdec.verify.grammar import NEGATIONS, word_set
from cdec.verify.matching.text import LONGEST_WORD, Kind, MatchedText
from cdec.verify.values.amounts import Amount, find_amounts
from cdec.verify.values.index import label_stems
from cdec.verify.values.terms import TokenType, is_year
from cdec.verify.values.units import Unit

_CONTRASTS = word_set("; while whereas but although though")
_AFTER_COMMA = word_set("and with followed which")
_LONGEST_NAME = 6  # terms; a longer value is prose, and a word of it names no row
_NEARBY = 5  # terms before an amount, in which its field may be named
_MOST_FIELDS = 6  # numbers in a record, for any of them to be tried together
_DENIALS = NEGATIONS | word_set("n't 't nothing nobody none")
_LONGEST_SENTENCE = 120  # terms, so that time stays linear in a text with no full stop


T = TypeVar("T")


class Said(NamedTuple):
    """An amount in the text."""

    amount: Amount
    terms: range
    numbers: list[int]  # the terms of the number itself
    entries: tuple[int, ...]  # those that it states, exactly or rounded


class Mention(NamedTuple):
    """Words that name some rows of a table."""

    terms: range
    rows: Set[int]
    columns: frozenset[Column]  # that hold the value; none for a row's key


class Series(NamedTuple):
    """A column of numbers that a text speaks of."""

    table: Table
    column: Column
    sign: int = 1  # -1 if more of the text's adjective means a smaller number

    def figures(self, rows: Iterable[int]) -> list[Figure]:
        return [self.column.figures[row] for row in sorted(rows) if row in self.column.figures]


@dataclass(frozen=True)
class Clause:
    text: MatchedText
    terms: range
    amounts: Sequence[Said]
    _whole: "Clause | None" = None

    @property
    def sentence(self) -> "Clause":
        return self._whole or self

    @property
    def tables(self) -> list[Table]:
        return tables_of(self.text.index)

    @cached_property
    def keys(self) -> set[str]:
        return set(self.text.keys[self.terms.start : self.terms.stop])

    @cached_property
    def stems(self) -> set[str]:
        return {self.text.terms[i].stem for i in self.terms}

    def part(self, start: int, stop: int) -> "Clause":
        """Return a stretch of the same sentence."""
        amounts = [said for said in self.sentence.amounts if start <= said.numbers[0] < stop]
        return Clause(self.text, range(start, stop), amounts, self.sentence)

    def clauses(self) -> list["Clause"]:
        """Split a sentence where a new statement begins."""
        key = self.text.key
        starts = [
            i
            for i in self.terms[1:]
            if key(i) in _CONTRASTS or (key(i - 1) == "," and key(i) in _AFTER_COMMA)
        ]
        return [self.part(*ends) for ends in pairwise([self.terms.start, *starts, self.terms.stop])]

    def cues(self, words: Iterable[str]) -> list[int]:
        """Return the terms that are one of these words or stems, and no value or field's name."""
        terms, found = self.text.terms, (self.keys | self.stems).intersection(words)
        return [
            i
            for i in (self.terms if found else ())
            if not found.isdisjoint((terms[i].key, terms[i].stem)) and self._is_own_word(i)
        ]

    def exactly(self, words: Collection[str]) -> list[int]:
        """Like `cues`, but no other form of a word counts: "lowered" is not "lower"."""
        return [i for i in self.cues(words) if self.text.keys[i] in words]

    def _is_own_word(self, i: int) -> bool:
        match, entries = self.text.matches[i], self.text.index.entries
        if match is None or match.kind is Kind.UNKNOWN:
            return True
        if match.kind is Kind.FIELD:  # "peaked" is no use of `peak_name`, unless that is a number
            return not any(entries[number].amount for number in match.entries[:_LONGEST_NAME])
        return False

    def is_denied(self, i: int) -> bool:
        """Does a negation stand before this term?"""
        return not _DENIALS.isdisjoint(self.text.keys[self.terms.start : i])

    def record_has(self, words: Iterable[str]) -> bool:
        """Is one of these words in a value or a field's name? Then a claim may only reword that."""
        index = self.text.index
        return any(word in index.places or word in index.labels for word in words)

    def naming(self, name: str) -> int:
        """Count the words of a field's name that the clause has, in full or abbreviated there."""
        return sum(
            word in self.stems or (len(word) > 3 and any(key.startswith(word) for key in self.keys))
            for word in label_stems(name)
        )

    def stated(self, said: Said) -> list[Figure]:
        """Return the figures of the record that an amount states."""
        figures = (figure_of(self.text.index.entries, number) for number in said.entries)
        return [figure for figure in figures if figure]

    def named_figure(self) -> Figure | None:
        """Return the one number of the record whose name fits the clause best."""
        index = self.text.index
        numbers = {n for word in self.stems for n in index.labels.get(word, ())[:_LONGEST_SENTENCE]}
        figures = (figure_of(index.entries, number) for number in sorted(numbers))
        return _best((self.naming(index.entries[f.entry].name), f) for f in figures if f)

    def plain_figures(self) -> list[Figure]:
        """Return the numbers of a small record, less its years."""
        entries = self.text.index.entries[: 4 * _MOST_FIELDS]
        figures = (figure_of(entries, number) for number in range(len(entries)))
        found = [
            f for f in figures if f and (f.units or not is_year(entries[f.entry].value.terms[0]))
        ]
        return found if len(found) <= _MOST_FIELDS else []

    def figures_for(self, said: Said) -> tuple[list[Figure], bool]:
        """Return the numbers that an amount may stand for, and whether they plainly are.

        They are a column's, or one that the words beside it name, or the one of its unit and size.
        """
        amount, entries = said.amount, self.text.index.entries
        series = self.series(amount.units)
        if series and series.table.has_peers:
            rows = self.rows(series.table, series.column)
            figures = series.figures(series.table.rows if rows is None else rows)
            return figures, len(figures) == 1 or bool(self.keys & {"all", "every", "each"})
        start, stop = max(said.terms.start - _NEARBY, self.terms.start), said.terms.stop + 2
        named = self.part(said.terms.start, min(stop, self.terms.stop)).named_figure()
        named = named or self.part(start, said.terms.start).named_figure()
        figures = (
            [named]
            if named
            else [
                figure
                for number in range(min(len(entries), _LONGEST_SENTENCE))
                if (figure := figure_of(entries, number))
                and bool(figure.units) == bool(amount.units)
                if figure.units or not is_year(entries[number].value.terms[0])
                if figure.units or 0.5 <= figure.value / (amount.readings[0] or 1) <= 2
            ]
        )
        figures = [f for f in figures if Amount(0, 0, (1,), 1, f.units).values_in(amount.units)]
        return (figures, True) if len(figures) == 1 else ([], False)

    def mentions(self, table: Table) -> list[Mention]:
        """Return the places that name some of the table's rows, by a value or by a key."""
        found = [*self._value_mentions(table), *self._key_mentions(table)]
        return sorted(found, key=lambda mention: mention.terms.start)

    def _value_mentions(self, table: Table) -> Iterator[Mention]:
        def stated(i: int) -> tuple[int, ...]:
            match = self.text.matches[i]
            is_value = match and (match.kind.is_value or match.kind is Kind.OTHER_ITEM)
            return match.entries if match and is_value else ()

        for entries, group in groupby(self.terms, stated):
            cells = [
                number
                for number in entries
                if number in table.places
                and len(table.entries[number].value.terms) <= _LONGEST_NAME
            ]
            if cells and (run := list(group)):
                firsts = {table.entries[n].value.text + table.places[n][0].name: n for n in cells}
                rows = set[int]().union(*map(table.rows_like, firsts.values()))
                columns = frozenset(table.places[number][0] for number in cells)
                yield Mention(range(run[0], run[-1] + 1), rows, columns)

    def _key_mentions(self, table: Table) -> Iterator[Mention]:
        terms, keys = self.text.terms, {key: row for row, key in enumerate(table.keys) if key}
        stems = {key: label_stems(key) for key in keys}
        times = {time: key for key in keys if (time := time_in(key)) and not time[0]}
        for key, row in keys.items():
            # Of "Ada Wren", either name will do where no other row has it.
            shared = (own for other, own in stems.items() if other != key)
            own = stems[key].difference(*shared) if stems[key] & self.stems else frozenset()
            places = [i for i in self.terms if terms[i].stem in own]
            if times:
                places = [i for i in self.terms if times.get(time_in(terms[i].key) or ()) == key]
            if places and (stems[key] <= self.stems or key[0].isupper() or times):
                yield Mention(
                    range(places[0], places[0] + max(1, len(stems[key]))), {row}, frozenset()
                )

    def rows(self, table: Table, besides: Column | None = None) -> set[int] | None:
        """Return the rows that fit all that the clause says of them. None if it names none."""
        options: dict[frozenset[Column], set[int]] = defaultdict(set)
        for mention in self.mentions(table):
            if besides not in mention.columns and mention.columns.isdisjoint(table.measures):
                options[mention.columns] |= mention.rows
        return set.intersection(*options.values()) if options else None

    def series(
        self, units: frozenset[Unit] = frozenset(), measures: Sequence[Measure] = ()
    ) -> Series | None:
        """Return the column of numbers that the clause is about, if only one fits best.

        An amount's `units` and an adjective's `measures` help to tell.
        """
        return _best(
            (fit, series)
            for table in self.tables
            for column in table.columns
            for fit, series in self._fits(table, column, units, measures)
        )

    def _fits(
        self, table: Table, column: Column, units: frozenset[Unit], measures: Sequence[Measure]
    ) -> Iterator[tuple[float, Series]]:
        if not column.figures:
            return
        own = {unit.dimension for unit in next(iter(column.figures.values())).units}
        said = {unit.dimension for unit in units} - {"share"}
        if own and said and own.isdisjoint(said):
            return
        names = frozenset[str]().union(*(MEASURED.get(dimension, ()) for dimension in said))
        if not (own or names & column.stems) and any(names & c.stems for c in table.measures):
            return  # degrees are no measure of the clouds, where there is a temperature
        signs = [m.sign for m in measures if m.names & column.stems]
        signs += [-m.sign for m in measures if m.inverse_names & column.stems]
        named = 2 * self.naming(column.name) + self.sentence.naming(column.name)
        fit: float = (named if column in table.measures else 0) + 6 * bool(signs) + bool(own & said)
        if not signs and measures and all(m.names for m in measures):
            return  # "cheapest" says nothing of a weight
        has_row = self.sentence.rows(table, column) is not None
        is_only = table.measures == [column] and table.has_peers and (has_row or table.is_list)
        if fit or is_only:
            # Of two that are named alike, the one with fewer other words in its name.
            fit += 0.5 * table.has_peers + 0.2 * has_row - 0.01 * len(column.stems)
            yield fit, Series(table, column, (signs or [m.sign for m in measures] or [1])[0])


def _best(scored: Iterable[tuple[float, T]]) -> T | None:
    """Return the option with the highest score, unless another has as much."""
    ranked = sorted(scored, key=lambda option: -option[0])
    return ranked[0][1] if ranked and (len(ranked) == 1 or ranked[0][0] > ranked[1][0]) else None


def sentences_of(text: MatchedText) -> Iterator[Clause]:
    amounts = sorted(_amounts(text), key=lambda said: said.numbers[0])
    starts = [said.numbers[0] for said in amounts]
    for words in text.sentences:
        terms = text.terms_in(words)
        for at in range(0, len(terms), _LONGEST_SENTENCE):
            own = terms[at : at + _LONGEST_SENTENCE]
            first, last = bisect_left(starts, own.start), bisect_left(starts, own.stop)
            yield Clause(text, own, amounts[first:last])


def _amounts(text: MatchedText) -> Iterator[Said]:
    """Yield the amounts, but not the parts of dates and times."""
    for amount in find_amounts(text.document.visible.text):
        terms = text.terms_at(amount.start, amount.end)
        if not amount.readings or len(terms) > LONGEST_WORD:
            continue
        numbers = [i for i in terms if text.terms[i].type is TokenType.NUMBER]
        # "3-1" is one word, and two amounts.
        numbers = [i for i in numbers if text.terms[i].amount in amount.readings] or numbers
        matches = [match for i in numbers if (match := text.matches[i])]
        if numbers and not any(match.is_time for match in matches):
            is_stated = all(match.kind.is_value for match in matches)
            yield Said(amount, terms, numbers, matches[0].entries if matches and is_stated else ())
