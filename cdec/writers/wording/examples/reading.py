"""Reading a user's examples: their values, their sentences, and what they show of the table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from babel.numbers import is_currency

from cdec.records import Record
from cdec.records.meanings import Column, Meanings
from cdec.text import inflection
from cdec.verify.language import is_english, language, locale_for
from cdec.writers.wording.examples import aligning, codebooks, codes, columns, conditions, parsing
from cdec.writers.wording.examples.backing import mark_outcomes, mark_unbacked
from cdec.writers.wording.examples.formats import DECODED
from cdec.writers.wording.examples.tagging import is_past, main_verbs
from cdec.writers.wording.examples.tree import Node, Role
from cdec.writers.wording.examples.witnesses import Witnesses
from cdec.writers.wording.examples.words import Claim, Example, Tag, Word, sentences_of
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Reader
from cdec.writers.wording.template.values import series

_MOST_CODES = 30  # different values in a column whose values may be put in other words
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|img|iframe|video)\b[^<>]*>", re.I)
_NEUTRAL = {"man": "person", "woman": "person", "boy": "child", "girl": "child"}
_NO_NAME = "\0"  # a field that no record has, so that the name is a statement like any other


class Sentence(NamedTuple):
    layout: str  # the tags, the break or the bullet before it
    node: Node | None  # None if nothing of it is left
    stop: str
    opens: bool = False  # it is the first with any words

    @property
    def words(self) -> list[Word]:
        return self.node.words() if self.node else []

    @property
    def claims(self) -> set[Claim]:
        return self.node.claims() if self.node else set()

    @property
    def has_verb(self) -> bool:
        return bool(main_verbs(self.words))

    @property
    def is_past(self) -> bool:
        return any(word.tag is Tag.VERB and is_past(word) for word in self.words)

    def without(self, must_go: Callable[[Word], bool]) -> "Sentence":
        node = self.node and self.node.without(must_go)
        return self._replace(node=node if node and node.claims() else None)


class Lesson:
    """What some examples teach. `rows` are of the same table, which `table` has surveyed."""

    def __init__(
        self, table: ProposingWriter, records: Sequence[Record], rows: Sequence[Record]
    ) -> None:
        self._table = table
        self.cells = defaultdict[str, Counter[str]](Counter)
        for name, value in (field for row in rows for field in row.fields):
            self.cells[name][value] += 1
        slots = {field: table.slots(field) for field in self.cells}
        self._clauses = {field: own[0].clause for field, own in slots.items() if own}
        self._usual = {f: clause.pattern.removesuffix(".") for f, clause in self._clauses.items()}
        self.lists = {f for f, clause in self._clauses.items() if columns.holds_lists(clause)}

        records = [replace(r, references=(_INLINE_TAG.sub("", r.references[0]),)) for r in records]
        self._find_values(records, table.wording.lang)
        own_words = [word.text for word in self.words if not word.field]
        self.is_english = (
            self.lang.startswith("en") and language(own_words) == "en" and is_english(own_words)
        )
        if self.lang == "en" and not self.is_english:  # whose numbers are written otherwise
            self._find_values(records, locale_for(own_words))
        is_named = any(w.field == table.name_field and not w.is_number for w in self.words)
        self.name = table.name_field * is_named
        self.lists.discard(self.name)
        self.gender = next((f for f, own in self.cells.items() if codebooks.are_genders(own)), "")
        self._find_paraphrases()
        self.formats = self._chosen_formats()
        self._follow_currency_column()
        self.parsed = [list(self._sentences(example)) for example in self._examples]
        self._distrust_missed_verbs()
        self.unusual = [
            self._mark_unbacked(*own) for own in zip(self._examples, self.parsed, strict=True)
        ]
        self.in_past = {f for own in self.parsed for s in own if s.is_past for f, _ in s.claims}
        nouns = Counter(
            word.text
            for word in self.words
            if word.is_row and not (word.is_unbacked or word.text.istitle())
        )
        self.row = table.wording.meanings.row or max(nouns, key=nouns.__getitem__, default="")

    @property
    def words(self) -> list[Word]:
        return [word for example in self._examples for word in example.words]

    def meanings(self) -> Meanings:
        """Collect the row's noun, and the units, codes and formats of the columns."""
        known = {}
        for field, format in self.formats.items():
            column = self._columns.get(field, Column())
            column = columns.explained(column, field, format, self._examples, self.cells[field])
            if column != Column():
                variable = self._table.variable(field)
                known[variable if variable.isidentifier() else field] = column
        return Meanings(self.row, known)

    def _find_values(self, records: Sequence[Record], lang: str) -> None:
        """Align the examples with their rows, as the language `lang` would print them."""
        self.lang = lang
        reader = Reader(self._table.cells.in_language(lang), _NO_NAME, self.cells)
        self._statements = [[s for t in reader.topics(r) for s in t.statements] for r in records]
        self._headers = {s.field: s.header for own in self._statements for s in own}
        copied = [
            [s for s in own if s.shape not in (Shape.YES, Shape.NO)] for own in self._statements
        ]
        self._examples, self._columns = aligning.align(
            records, copied, self._usual, self.cells, lang
        )

    def _is_money(self, field: str) -> bool:
        is_price = field in self._clauses and self._clauses[field].is_price
        return is_price or bool(self._columns.get(field, Column()).currency)

    def _find_paraphrases(self) -> None:
        """Find the words that state a cell without copying it."""
        prices = list(filter(self._is_money, self._headers))
        signed = {f for f, own in self.cells.items() if any(re.match(r"-[\d.]", c) for c in own)}
        unsigned = {word.field for word in self.words if word.field and "| abs" in word.formats[0]}
        for example, own in zip(self._examples, self._statements, strict=True):
            aligning.mark_names(example, self.name)
            example.join_compounds()
            conditions.mark_flags(example, own)
            conditions.mark_zeros(example, own, prices)
            conditions.mark_comparisons(example, own, signed, unsigned)
        aligning.drop_own_articles(self._examples)
        coded = [
            field
            for field in self._headers
            if len(self.cells[field]) <= _MOST_CODES and field != self.gender
            if field not in (*self.lists, *self._columns)
        ]
        for field, words in codes.mark_codes(self._examples, self._statements, coded).items():
            self._columns[field] = Column(values=tuple(words.items()))
        for example, other in permutations(self._examples, 2):
            conditions.mark_opposites(example, other, self.cells)
        for example, own in zip(self._examples, self._statements, strict=True):
            conditions.mark_agreements(example, example.unstated(self.cells))
            conditions.mark_states(example, self._examples, self.cells)
            conditions.mark_unstated(example, own, self._examples, self.cells)
        for example in self._examples:  # one may say "female" where the others say "woman"
            for word in (word for word in example.words if word.field in self._columns):
                usual = self._columns[word.field].decoded(example.cell(word.field)) or word.text
                word.is_unbacked |= usual.lower() != word.text.lower()

    def _chosen_formats(self) -> dict[str, str]:
        mentions = defaultdict(list)
        for word in self.words:
            if word.field and "| word(" not in word.formats[0]:
                mentions[word.field].append(word)
        return {
            field: DECODED
            if self._columns.get(field, Column()).values
            else columns.format_of(
                own, self.cells[field], self._clauses.get(field), self._is_money(field)
            )
            for field, own in mentions.items()
        }

    def _follow_currency_column(self) -> None:
        """Where each row has a currency of its own, an example's sign is not the column's."""
        given = (f for f, own in self.cells.items() if all(map(is_currency, own)))
        currency = next(
            (field for field in given if "curr" in field or len(self.cells[field]) > 1), ""
        )
        for field, column in self._columns.items() if currency else ():
            if column.currency and field in self.formats:
                self._columns[field] = Column()
                own = f"{{}} | currency({self._table.variable(currency)})"
                self.formats[field] = own + " | compact" * ("compact" in self.formats[field])

    def _sentences(self, example: Example) -> Iterator[Sentence]:
        is_first = opens = True
        for layout, words, stop in sentences_of(example.words):
            if not any(word.field or word.text.isalnum() for word in words):
                yield Sentence(layout, None, "")
                continue
            first = words[0]
            first.space = ""
            if self.is_english:
                is_common = not first.is_content or inflection.lemmas(first.key.partition("-")[0])
                if first.key and first.text[1:] == first.key[1:] and is_common:
                    first.text = first.key
                node = parsing.parse(words, is_first)
            else:
                node = parsing.parse_loosely(words, series(["", ""], self.lang).strip())
            yield Sentence(layout, node, stop, opens)
            opens = False
            is_first = is_first and all(word.field for word in words)  # a heading opens nothing

    def _distrust_missed_verbs(self) -> None:
        """Keep whole an opening in which no verb was found, if most of the others have one."""
        openings = [sentence for own in self.parsed for sentence in own if sentence.opens]
        verbless = [sentence for sentence in openings if not sentence.has_verb]
        for sentence in verbless if 2 * len(verbless) < len(openings) else ():
            assert sentence.node
            sentence.node.role, sentence.node.children = Role.PART, [*sentence.words]

    def _may_not_suit_others(self, word: Word) -> bool:
        """Whether a value is reworded, in the plural, or a list of one."""
        is_alone = word.field in self.lists and not re.search(", | and ", word.text)
        return word.is_reworded or is_alone or any("plural" in own for own in word.formats[:1])

    def _mark_unbacked(self, example: Example, sentences: Sequence[Sentence]) -> int:
        """Return how many of the other words only this example uses."""
        witnesses = Witnesses(example, self._examples, self._headers, self._usual, self.cells)
        for node in filter(None, (sentence.node for sentence in sentences)):
            mark_unbacked(node, witnesses, self.is_english)
        mark_outcomes(example.words, witnesses)
        for word in (w for w in example.words if w.is_row and not witnesses.is_shown_apart(w)):
            word.text = _NEUTRAL.get(word.key, word.text)  # no column was found to tell the sex
        kept = (
            w
            for s in sentences
            for w in s.without(lambda w: w.is_unbacked and not w.is_spare).words
        )
        return sum(
            3 * (w.is_unbacked or self._may_not_suit_others(w))
            + (w.is_content and not witnesses.is_borne_out(w))
            for w in kept
        )
