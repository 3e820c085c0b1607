"""Reading a user's examples: their values, their sentences, and what they show of the table."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from cdec.records import Record
from cdec.records.meanings import Column, Meanings
from cdec.text import inflection
from cdec.verify.language import is_english, language, locale_for
from cdec.writers.wording.examples import aligning, codes, parsing
from cdec.writers.wording.examples.backing import Backing
from cdec.writers.wording.examples.chunks import RELATIVES
from cdec.writers.wording.examples.formats import AS_IT_PRINTS, AS_WRITTEN
from cdec.writers.wording.examples.sources import Claim, claims, pruned
from cdec.writers.wording.examples.tree import Node, Role
from cdec.writers.wording.examples.words import Example, Word, is_unit, sentences_of, text_of
from cdec.writers.wording.phrasing.table import phrase_table
from cdec.writers.wording.planning import GENDERS
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Reader
from cdec.writers.wording.template.printing import Style, read, rounded
from cdec.writers.wording.template.values import series

_MOST_CODES = 30  # different values in a column whose values may be put in other words
_ERROR, _MONEY_ERROR = 0.05, 0.005  # by which rounding may change most numbers, and any price
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font|img|iframe|video)\b[^<>]*>", re.I)
_NO_NAME = "\0"  # a field that no record has, so that the name is a statement like any other


class Sentence(NamedTuple):
    layout: str  # the tags, the break or the bullet before it
    node: Node | None  # None if nothing of it is left
    stop: str

    def without(self, must_go: Callable[[Word], bool]) -> "Sentence":
        node = self.node and pruned(self.node, must_go)
        words = list(node.words()) if node else []
        is_bare = all(word.is_number or is_unit(word) for word in words)  # "90 knots."
        opening = next((word.key for word in words if word.text[0].isalnum()), "")
        is_stump = node != self.node and (is_bare or opening in RELATIVES)
        return self._replace(node=node if claims(node) and not is_stump else None)

    @property
    def stands_alone(self) -> bool:
        """Whether it can follow any other sentence."""
        keys = {word.key for word in self.node.words()} if self.node else set()
        return keys.isdisjoint(("them", "which", "these", "this"))


def claims_of(sentences: Sequence[Sentence]) -> set[Claim]:
    return {claim for sentence in sentences for claim in claims(sentence.node)}


class Lesson:
    """What some examples teach. `rows` are of the same table, which `table` has surveyed."""

    def __init__(
        self, table: ProposingWriter, records: Sequence[Record], rows: Sequence[Record]
    ) -> None:
        self._table, self._rows = table, len(rows)
        self.cells = defaultdict[str, Counter[str]](Counter)
        for name, value in (field for row in rows for field in row.fields):
            self.cells[name][value] += 1
        clauses = {field: [slot.clause for slot in table.slots(field)] for field in self.cells}
        self._clauses = {field: own[0] for field, own in clauses.items() if own}
        self._usual = {f: clause.pattern.removesuffix(".") for f, clause in self._clauses.items()}
        self.lists = {
            f for f, clause in self._clauses.items() if clause.is_open and "“" not in clause.pattern
        }
        self.with_zeros = {
            f for f, own in self.cells.items() if any(not cell.strip("0.") for cell in own)
        }

        records = [replace(r, references=(_INLINE_TAG.sub("", r.references[0]),)) for r in records]
        self._find_values(records, table.wording.lang)
        own_words = [word.text for word in self.words if not word.field]
        self.is_english = (
            self.lang.startswith("en") and language(own_words) == "en" and is_english(own_words)
        )
        if self.lang == "en" and not self.is_english:  # whose numbers are written otherwise
            self._find_values(records, locale_for(own_words))
        self._find_paraphrases()
        self.formats = self._chosen_formats()
        self.name = (
            table.name_field
            if any(w.field and w.field == table.name_field for w in self.words)
            else ""
        )
        self.parsed = [list(self._sentences(example)) for example in self._examples]
        self.row = table.wording.meanings.row or self._row_noun()
        self._mark_unbacked()

    @property
    def words(self) -> list[Word]:
        return [word for example in self._examples for word in example.words]

    def meanings(self) -> Meanings:
        """Collect the row's noun, and the units, codes and formats of the columns."""
        columns, formats = {}, self.formats
        for field in self._headers:
            column = self._formats_seen.of(field)
            if field in formats and not column.currency:
                column = replace(column, unit=self._unit(field))
            if formats.get(field) == AS_WRITTEN and column == Column():
                column = Column(format="text")
            words = (
                codes.with_nationalities(self.codes[field], list(self.cells[field]))
                if field in self.codes
                else {}
            )
            words |= {
                cell: ""
                for cell in self.cells[field]
                if cell.lower() == "none" and cell not in words
            }
            if (column := replace(column, values=tuple(words.items()))) != Column():
                variable = self._table.variable(field)
                columns[variable if variable.isidentifier() else field] = column
        return Meanings(self.row, columns)

    def _chosen_formats(self) -> dict[str, str]:
        """Choose each stated field's format. If several fit, the other cells decide."""
        mentions = defaultdict(list)
        for word in self.words:
            if word.field and "| word(" not in word.formats[0]:
                mentions[word.field].append(word)
        formats = {}
        for field, own in mentions.items():
            is_like_year = field in self._clauses and self._clauses[field].filters == " | number"
            preferred = [" | series", " | list"] * (field in self.lists) + [
                " | number"
            ] * is_like_year
            format = aligning.common_format(own, preferred)
            format = AS_IT_PRINTS if self._rounds_too_much(field, format) else format
            format = format.replace(" | common", "") if self._holds_names(field) else format
            is_range = field in self._clauses and " | span" in self._clauses[field].filters
            formats[field] = format + " | span" * (is_range and " | span" not in format)
        return formats

    def _holds_names(self, field: str) -> bool:
        """That Northwest was written as northwest does not allow mikawa."""
        words = [cell for cell in self.cells[field] if cell.isalpha() and cell.istitle()]
        return 2 * sum(not inflection.lemmas(word) for word in words) > len(words) > 5

    def _rounds_too_much(self, field: str, format: str) -> bool:
        """That 19.99 was written as 20 does not allow 5 for 5.49."""
        if not (places := re.fullmatch(r"\{\} \| \w+\((?:decimals=)?(\d)\)", format)):
            return False
        is_money = self._formats_seen.of(field).currency or self._clauses[field].is_price
        numbers = [n for cell in self.cells[field] if (n := read(cell, Style(field)).number)]
        errors = sorted(abs(rounded(n, int(places[1])) / n - 1) for n in numbers) or [Decimal()]
        return errors[-1] > _MONEY_ERROR if is_money else errors[len(errors) * 9 // 10] > _ERROR

    def may_not_suit_others(self, word: Word) -> bool:
        """Whether a value is given as a code, a plural, on another scale, or as a list of one."""
        if not word.field:
            return False
        is_alone = word.field in self.lists and not re.search(", | and ", word.text)
        return word.is_coded or is_alone or "plural" in word.formats[0] or word.formats[0][0] == "("

    def has_gaps(self, field: str) -> bool:
        cells = self.cells.get(field, Counter())
        return cells.total() < self._rows or any(
            self._table.is_blank(field, cell) for cell in cells
        )

    def name_takes_article(self) -> bool:
        return any(
            e.words[i - 1].key == "the" for e in self._examples for i in e.places(self.name) if i
        )

    def _find_values(self, records: Sequence[Record], lang: str) -> None:
        """Align the examples with their rows, as the language `lang` would print them."""
        self.lang = lang
        reader = Reader(self._table.cells.in_language(lang), _NO_NAME, self.cells)
        self._statements = [[s for t in reader.topics(r) for s in t.statements] for r in records]
        self._headers = {s.field: s.header for own in self._statements for s in own}
        copied = [
            [s for s in own if s.shape not in (Shape.YES, Shape.NO)] for own in self._statements
        ]
        self._examples, self._formats_seen = aligning.align(records, copied, self._usual, lang)

    def _find_paraphrases(self) -> None:
        keys = {word.key for word in self.words}
        self.has_gendered_pronouns = self.is_english and not keys.isdisjoint(
            ("he", "she", "his", "her")
        )
        self.gender = self._table.gender_field * self.has_gendered_pronouns
        prices = [
            f for f, c in self._clauses.items() if c.is_price or self._formats_seen.of(f).currency
        ]
        for example, own in zip(self._examples, self._statements, strict=True):
            codes.mark_flags(example, own)
            codes.mark_free(example, prices)
            aligning.mark_short_names(example, self._table.name_field)
        aligning.drop_own_articles(self._examples, self._table.name_field)
        coded = [
            f for f in self._headers if len(self.cells[f]) <= _MOST_CODES and f not in self.lists
        ]
        coded = [field for field in coded if field != self.gender or not keys.isdisjoint(GENDERS)]
        self.codes = codes.mark_codes(self._examples, self._statements, coded)
        if (gender := self._table.gender_field) and not any(
            e.places(gender) for e in self._examples
        ):
            for example in self._examples:
                if nouns := codes.mark_gendered_nouns(example, gender, list(self.cells[gender])):
                    self.codes[gender] = nouns

    def _sentences(self, example: Example) -> Iterator[Sentence]:
        is_first = True
        for layout, words, stop in sentences_of(example.words):
            if not any(word.field or word.text.isalnum() for word in words):
                yield Sentence(layout, None, "")
                continue
            first = words[0]
            first.space = ""
            if self.is_english:
                is_common = not first.is_content or inflection.lemmas(first.key)
                first.text = (
                    first.key if first.key and first.text.istitle() and is_common else first.text
                )
                node = parsing.parse(words, self.name, is_first)
            else:
                node = parsing.parse_loosely(words, series(["", ""], self.lang).strip())
            yield Sentence(layout, node, stop)
            is_first = is_first and all(word.field for word in words)  # a heading opens nothing

    def _row_nouns(self) -> list[list[Node]]:
        return [[n for s in own if s.node for n in s.node.find(Role.ROW)] for own in self.parsed]

    def _row_noun(self) -> str:
        """Find what the examples call a row. A noun that differs may be true of one row."""
        votes = Counter(text_of(list(own[0].words())) for own in self._row_nouns() if own)
        measures = {part for field in self._measures() for part in field.split("_")}
        votes = Counter({noun: count for noun, count in votes.items() if noun not in measures})
        best, count = votes.most_common(1)[0] if votes else ("", 0)
        if count == 1 and len(self._examples) > 1:
            texts = [text_of(example.words).lower() for example in self._examples]
            shared = (noun for noun in votes if sum(noun.lower() in text for text in texts) > 1)
            is_kind = best in phrase_table().kinds and votes.total() == 1
            generic = "person" * (self.has_gendered_pronouns and not self.name)
            best = next(shared, best if is_kind else generic)
        return best

    def _measures(self) -> set[str]:
        """Return the columns that hold decimals, whose headings name no kind of thing."""
        return {word.field for word in self.words if word.is_number and "." in word.text} - {""}

    def _mark_unbacked(self) -> None:
        backing = Backing(self._examples, self._headers, self._usual, self.cells)
        for example, sentences in zip(self._examples, self.parsed, strict=True):
            for node in filter(None, (sentence.node for sentence in sentences)):
                backing.mark(example, node, self.is_english)
        for noun in (noun for own in self._row_nouns() for noun in own):
            first = next(noun.words())
            noun.children = [
                Word(self.row or text_of(list(noun.words())), first.space, is_unbacked=not self.row)
            ]
        for word in (word for word in self.words if word.is_number and word.text == "no"):
            word.is_unbacked = bool(self._unit(word.field))  # "no fat" has no room for a unit

    def _unit(self, field: str) -> str:
        """Return the unit that most often follows a field's unscaled number."""
        if self.formats[field].startswith("("):
            return ""
        places = ((example.words, i) for example in self._examples for i in example.places(field))
        units = Counter(
            _unit_after(w, i) for w, i in places if w[i].is_number and w[i].formats[0][0] != "("
        )
        return max(units, key=lambda unit: (units[unit], len(unit)), default="")


def _unit_after(words: Sequence[Word], i: int) -> str:
    end = i + 1
    for word in words[end:]:
        is_attached = end > i + 1 and not word.space and (word.text.isalpha() or word.key == "/")
        if not (is_unit(word) or is_attached or word.key in ("sq", "square", "cubic")):
            break
        end += 1
    return text_of(words[i + 1 : end])
