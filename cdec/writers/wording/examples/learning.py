"""Making a template from examples: the fullest one, with what the others add."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.options import Options
from cdec.records import Record
from cdec.records.meanings import Column, Meanings
from cdec.text import inflection
from cdec.verify.language import is_english
from cdec.verify.values.stemming import stem
from cdec.writers.wording.composing import Slot, Subject, definition, further_sentences, in_block
from cdec.writers.wording.examples import aligning, codes, parsing
from cdec.writers.wording.examples.backing import Backing
from cdec.writers.wording.examples.parsing import Node, Role
from cdec.writers.wording.examples.sources import Claim, Source, claims, pruned, supports
from cdec.writers.wording.examples.words import Example, Word, around, is_unit, refers_to, text_of
from cdec.writers.wording.file import Wording
from cdec.writers.wording.phrasing.table import phrase_table
from cdec.writers.wording.proposing import ProposingWriter
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Reader, Statement
from cdec.writers.wording.template.finishing import TAG
from cdec.writers.wording.template.rendering import literal, quoted

_MOST_CODES = 30  # different values in a column whose values may be put in other words
_INLINE_TAG = re.compile(r"</?(?:a|b|i|u|em|strong|span|font)\b[^<>]*>", re.IGNORECASE)


class Learned(NamedTuple):
    wording: Wording
    unbacked: list[str]  # the examples' words that no column backs, which are not copied
    unseen: dict[str, list[str]]  # the codes of each column that no example puts in words
    left_out: dict[str, str]  # columns, each with why


class _Sentence(NamedTuple):
    layout: str  # the tags, the break or the bullet before it
    node: Node | None  # None if nothing of it can be kept
    stop: str


def learn_wording(
    given: Wording, options: Options, records: Sequence[Record], sample: Sequence[Record]
) -> Learned:
    """Learn from `records`, which have texts. `given` may explain the table that `sample` is of."""
    return _Learner(given, options, records, sample).learn()


class _Learner:
    def __init__(
        self, given: Wording, options: Options, records: Sequence[Record], sample: Sequence[Record]
    ) -> None:
        records = [replace(r, references=(_INLINE_TAG.sub("", r.references[0]),)) for r in records]
        self._given, self._options, self._rows = given, options, [*sample, *records]
        self._table = table = ProposingWriter(given, options, self._rows)
        reader = Reader(table.cells, "\0", {name for row in self._rows for name, _ in row.fields})
        statements = [[s for topic in reader.topics(r) for s in topic.statements] for r in records]
        self._headers = {s.field: s.header for own in statements for s in own}
        self._cells = defaultdict[str, Counter[str]](Counter)
        for name, value in (field for row in self._rows for field in row.fields):
            self._cells[name][value] += 1
        copied = [[s for s in own if s.shape not in (Shape.YES, Shape.NO)] for own in statements]
        self._examples, self._meanings = aligning.align(records, copied, given.lang)
        self._is_english = is_english([w.text for e in self._examples for w in e.words if not w.field])
        for example, own in zip(self._examples, statements, strict=True):
            codes.mark_flags(example, own)
        coded = [field for field in self._headers if len(self._cells[field]) <= _MOST_CODES]
        self._codes = codes.mark_codes(self._examples, statements, coded)
        self._name = table.name_field if any(e.places(table.name_field) for e in self._examples) else ""
        self._parsed = [list(self._sentences(example)) for example in self._examples]
        self._row = given.meanings.row or self._settle_row_noun()
        self._mark_unbacked()

    def learn(self) -> Learned:
        kept = [[_without(s, lambda word: word.is_unbacked) for s in own] for own in self._parsed]
        ranked = sorted(range(len(kept)), key=lambda i: self._merit(i, kept[i]), reverse=True)
        sentences = list(kept[ranked[0]])
        said = _claims(sentences)
        if not said:
            raise CdecError(
                "no example's text states a value of its row; describe each row with its own cells"
            )
        for sentence in (s for i in ranked[1:] for s in kept[i][1:]):
            rest = _without(sentence, lambda w: (w.flag or (w.field, None)) in said)  # noqa: B023
            if claims(rest.node) and _stands_alone(rest, sentence):
                sentences.append(rest._replace(layout=" "))
                said |= claims(rest.node)
        meanings = self._given.meanings.over(self._explained())
        table = ProposingWriter(replace(self._given, meanings=meanings), self._options, self._rows)
        subject, source = self._subject_and_source(table)
        blocks = [in_block(source.sentence(s.node, s.stop)) if s.node else "" for s in sentences]
        slots = list(self._further_slots(table, sentences)) if self._is_english else []
        # What the opening may lose follows it at once, so that the text still starts with the name.
        first = next(i for i, sentence in enumerate(sentences) if sentence.node)
        opened = {table.variable(field) for field, _ in claims(sentences[first].node)}
        early = [slot for slot in slots if slot.variable.split(" | ")[0] in opened]
        if self._row and self._name and any(self._is_at_risk(needs) for claim, needs in supports(sentences[first].node) if claim[0] == self._name):
            blocks[first] = blocks[first].replace("{% endsentence %}", f"{{% or %}}{{{{ it }}}} is {{{{ {quoted(self._row)} | a }}}}.{{% endsentence %}}")
        is_exposed = any(self._is_at_risk(needs) for claim, needs in supports(sentences[first].node) if claim[0] == self._name)
        owner = subject._replace(its=f"""({subject.name} ~ "'s") | then({subject.its})""") if is_exposed and " if " not in subject.name else subject
        blocks[first] += "".join(f" {in_block(own)}" for own in further_sentences(early, owner))
        following = next((block for block in blocks[first + 1 :] if block), "{{ it }}")
        if is_exposed and not self._row and "{{ it }}" not in following:
            name = table.variable(self._name)
            blocks[first] += f" {{% if {name} and {name} is not said %}}{in_block('{{ it }}:')}{{% endif %}}"
        further = further_sentences([slot for slot in slots if slot not in early], subject)
        body = "".join(s.layout + block for s, block in zip(sentences, blocks, strict=True))
        closing = re.search(r"(?:\s*</\w+>)*\s*$", body)
        at = closing.start() if closing else len(body)
        text = body[:at] + "".join(f" {in_block(own)}" for own in further) + body[at:]
        text = definition(subject) * ("{{ it }}" in text) + re.sub(r"(?<=%\}) {2,}", " ", text).strip()
        wording = replace(table.as_template(text), meanings=meanings)
        unseen = {
            field: missing
            for field in self._codes
            if (field, None) in said
            if (missing := [c for c in self._cells[field] if meanings.of(field).decoded(c) is None])
        }
        stated = {field for example in self._parsed for field, _ in _claims(example)}
        left_out = {f: "no example states it" for f in self._cells if f not in {*stated, *self._options.require_fields}}
        return Learned(wording, self._unbacked(kept), unseen, left_out)

    def _sentences(self, example: Example) -> Iterator[_Sentence]:
        is_first = True
        for layout, words, stop in _split(example.words):
            if not words:
                yield _Sentence(layout, None, "")
                continue
            first = words[0]
            first.space = ""
            if not first.field and first.text.istitle() and (not first.is_content or inflection.lemmas(first.key)):
                first.text = first.key if self._is_english else first.text
            node = parsing.parse(words, self._name, is_first) if self._is_english else Node(Role.PART, list(words))
            yield _Sentence(layout, node, stop)
            is_first = False

    def _settle_row_noun(self) -> str:
        """Find what the examples call a row. A noun that differs between them may be a row's own."""
        nouns = [[n for s in own if s.node for n in _row_nouns(s.node)] for own in self._parsed]
        votes = Counter(text_of(list(own[0].words())) for own in nouns if own)
        best, count = votes.most_common(1)[0] if votes else ("", 0)
        if count == 1 and len(self._examples) > 1:
            shared = (noun for noun in votes if sum(noun.lower() in text for text in self._texts()) > 1)
            is_alone = votes.total() == 1 and best in phrase_table().kinds and "ADJ" not in inflection.lemmas(best)
            generic = "person" * self._has_gendered_pronouns()
            best = next(shared, best if is_alone else generic)
        for node in (node for own in nouns for node in own):
            first = next(node.words())
            if best:
                node.children = [Word(best, first.space)]
        return best

    def _texts(self) -> list[str]:
        return [text_of(example.words).lower() for example in self._examples]

    def _mark_unbacked(self) -> None:
        usual = {
            field: {stem(w) for slot in self._table.slots(field) for w in re.findall(r"\w+", slot.clause.pattern)}
            for field in self._headers
        }
        values = {cell.lower() for own in self._cells.values() if len(own) <= _MOST_CODES for cell in own}
        backing = Backing(self._examples, self._headers, usual, values)
        for example, sentences in zip(self._examples, self._parsed, strict=True):
            for node in filter(None, (sentence.node for sentence in sentences)):
                if self._is_english:
                    backing.mark(example, node)
                for word in (word for word in node.words() if word.is_number and word.text == "no"):
                    word.is_unbacked = bool(self._unit(word.field))  # "no fat" has no room for a unit
                for word in (word for noun in _row_nouns(node) for word in noun.words()):
                    word.is_unbacked = not self._row

    def _merit(self, number: int, kept: Sequence[_Sentence]) -> float:
        """Prefer an example that keeps its opening and most claims, each standing by itself."""
        nodes = [sentence.node for sentence in kept if sentence.node]
        risks = [self._is_at_risk(others) for node in nodes for _, others in supports(node)]
        lost = _claims(self._parsed[number]) - _claims(kept)
        opens = next((k.node for k, s in zip(kept, self._parsed[number], strict=True) if s.node), None)
        marked = sum(word.is_unbacked for word in self._examples[number].words)
        coded = sum(word.is_coded for node in nodes for word in node.words())
        return len(_claims(kept)) - len(lost) / 2 - sum(risks) / 3 - marked / 10 - coded / 4 + 4 * bool(opens)

    def _is_at_risk(self, needed: set[Claim]) -> bool:
        """Whether some row of the sample lacks what a phrase needs."""
        others = (claim for claim in needed if claim[0] != self._name)
        return any(self._has_gaps(f) or is_yes is not None or f in self._codes for f, is_yes in others)

    def _has_gaps(self, field: str) -> bool:
        cells = self._cells.get(field, Counter())
        is_blank = (self._table.is_blank(field, cell) or cell.lower() == "none" for cell in cells)
        return cells.total() < len(self._rows) or any(is_blank)

    def _further_slots(self, table: ProposingWriter, sentences: Sequence[_Sentence]) -> Iterator[Slot]:
        """Yield learned phrases for what the examples state, but the template may leave unsaid."""
        said, wanted = _claims(sentences), {c for own in self._parsed for c in _claims(own)}
        wanted |= {(field, True) for field, is_yes in wanted if is_yes is False}
        wanted |= {(field, None) for field in self._options.require_fields}
        nodes = filter(None, (sentence.node for sentence in sentences))
        exposed = {claim for node in nodes for claim, others in supports(node) if self._is_at_risk(others)}
        gender = table.gender_field if self._has_gendered_pronouns() else ""
        for field in (field for field in self._cells if field not in (self._name, gender)):
            slots = table.slots(field)
            for slot, is_yes in zip(slots, [None] if len(slots) == 1 else [True, False], strict=False):
                is_wanted = (field, is_yes) in wanted or (field, None) in wanted
                is_readable = slot.clause.attested or all(map(inflection.lemmas, re.findall(r"\b[a-z]{4,}", slot.clause.pattern)))
                is_readable = is_readable and field not in table.cryptic and "“" not in slot.clause.pattern
                if not (is_wanted and (is_readable or field in self._options.require_fields)):
                    continue
                is_unclear = field in self._codes and not all(map(_is_word, self._cells[field]))
                slot = slot._replace(variable=f"{slot.variable} | decoded") if is_unclear else slot
                if (field, is_yes) not in said:
                    yield slot
                elif is_yes is None and ((field, None) in exposed or (field in self._codes and not is_unclear)):
                    yield slot._replace(condition=f"{table.variable(field)} is not said")

    def _explained(self) -> Meanings:
        """Collect what the examples show of the table: its row, units, codes and cryptic headings."""
        columns = dict(self._meanings.columns)
        for field, header in self._headers.items():
            column, places = columns.get(field, Column()), any(e.places(field) for e in self._examples)
            if places and not column.currency:
                column = replace(column, unit=self._unit(field))
            if field in self._codes:
                known = codes.with_nationalities(self._codes[field], list(self._cells[field]))
                column = replace(column, values=tuple(known.items()))
            if places and self._format(field) == aligning.AS_WRITTEN and not (column.unit or column.currency):
                column = replace(column, format="text")
            if nones := [(cell, "") for cell in self._cells[field] if cell.lower() == "none"]:
                column = replace(column, values=(*column.values, *nones))
            if column != Column():
                columns[field] = column
        return Meanings(self._row, {self._table.variable(f) if "[" not in self._table.variable(f) else f: own for f, own in columns.items()})

    def _has_gendered_pronouns(self) -> bool:
        return any(w.key in ("he", "she", "his", "her") for e in self._examples for w in e.words)

    def _unit(self, field: str) -> str:
        places = [(e.words, i) for e in self._examples for i in e.places(field)]
        units = Counter(_unit_after(w, i) for w, i in places if w[i].is_number and w[i].formats[0][0] != "(")
        is_scaled = self._format(field).startswith("(")
        return "" if is_scaled else max(filter(None, units), key=lambda unit: (units[unit], len(unit)), default="")

    def _is_list(self, field: str) -> bool:
        return any(slot.clause.is_open and "“" not in slot.clause.pattern for slot in self._table.slots(field))

    def _format(self, field: str) -> str:
        """Where the examples allow several formats, the table's other cells choose."""
        clauses = [slot.clause for slot in self._table.slots(field)]
        preferred = [" | series", " | list"] * self._is_list(field)
        preferred += [" | number"] * any(clause.filters == " | number" for clause in clauses)
        words = [word for example in self._examples for word in example.words if word.field == field]
        return aligning.common_format(words, preferred)

    def _subject_and_source(self, table: ProposingWriter) -> tuple[Subject, Source]:
        words = [word for example in self._examples for word in example.words]
        variables = {field: table.variable(field) for field in self._headers}
        expressions = {}
        for field in {word.field for word in words if word.field}:
            expressions[field] = self._format(field).replace(" | string", "").format(variables[field])
        subject, pronouns = table.table_subject(), {}
        if self._name:
            has_article = any(e.words[i - 1].key == "the" for e in self._examples for i in e.places(self._name) if i)
            name = '"the " ~ ' * has_article + expressions[self._name]
            unnamed = quoted(f"this {self._row or 'one'}")
            guard = f" if {variables[self._name]} is defined else {unnamed}" * self._has_gaps(self._name)
            subject = subject._replace(name=name + guard)
        keys = {word.key for word in words}
        if self._has_gendered_pronouns():
            subject = subject._replace(is_plural=False, **table.gendered(subject.name or '"this person"'))
            pronouns = dict.fromkeys(("he", "she"), "it") | dict.fromkeys(("his", "her"), subject.its)
        elif "they" in keys and "it" not in keys:
            subject, pronouns = subject._replace(it='"they"', its='"their"', is_plural=True), {"they": "it"}
        elif "it" in keys or subject.it == "":
            subject, pronouns = subject._replace(it='"it"', its='"its"', is_plural=False), {"it": "it"}
        return subject, Source(variables, expressions, pronouns if self._is_english else {}, self._is_english, [f for f in variables if self._is_list(f)], [f for f in variables if not {"0", "0.0"}.isdisjoint(self._cells[f])], [f for f in variables if table.wording.meanings.of(f).unit], f"this {self._row or 'one'}" * self._has_gaps(self._name))

    def _unbacked(self, kept: Sequence[Sequence[_Sentence]]) -> list[str]:
        """Quote the words that had to go: whole phrases with no value, and single words."""
        runs = []
        for parsed, sentences in zip(self._parsed, kept, strict=True):
            stays = {id(word) for own in sentences if own.node for word in own.node.words()}
            runs += [run for own in parsed if own.node for run in _lost_runs(own.node, stays)]
        return list(dict.fromkeys(text_of(run).strip(" ,;()") for run in runs))


def _lost_runs(node: Node, stays: set[int]) -> Iterator[list[Word]]:
    words = list(node.words())
    is_gone = stays.isdisjoint(map(id, words)) and any(word.is_content for word in words)
    if is_gone and not claims(node) and node.role is not Role.ROW and (len(words) > 2 or node.role is Role.OPTIONAL):
        yield words
        return
    for is_word, children in groupby(node.children, lambda child: isinstance(child, Word) and child.is_unbacked and not child.field):
        own = list(children)
        if is_word:
            yield list(Node(Role.PART, own).words())
        else:
            yield from (run for child in own if isinstance(child, Node) for run in _lost_runs(child, stays))


def _split(words: list[Word]) -> Iterator[tuple[str, list[Word], str]]:
    """Yield each sentence's layout, its words and its full stop."""
    layout, own = "", list[Word]()
    for i, word in enumerate(words):
        after = words[i + 1] if i + 1 < len(words) else None
        is_tag = TAG.fullmatch(word.key) is not None
        if own and (is_tag or "\n" in word.space):
            yield layout, own, ""
            layout, own = "", []
        is_bullet = not own and word.key in ("-", "*", "•") and after and after.space
        layout += "" if own else word.space
        if is_tag or is_bullet:
            layout += word.text
        elif word.key in (".", "!", "?", "。") and _ends_sentence(own, after):
            yield layout, own, word.text
            layout, own = "", []
        else:
            own.append(word)
    yield layout, own, ""


def _ends_sentence(words: Sequence[Word], after: Word | None) -> bool:
    if after is None or TAG.fullmatch(after.key):
        return True
    is_short = bool(words) and words[-1].key in ("rs", "no", "approx", "st", "dr", "vol", "c", "ca")
    is_abbreviation = is_short and (after.is_number or words[-1].key in ("st", "dr"))
    return bool(after.space) and not after.text[0].islower() and not is_abbreviation


def _without(sentence: _Sentence, must_go: object) -> _Sentence:
    node = sentence.node and pruned(sentence.node, must_go)  # type: ignore[arg-type]
    return sentence._replace(node=node if claims(node) else None)


def _stands_alone(rest: _Sentence, whole: _Sentence) -> bool:
    """A sentence that leans on another, by "also" or "them", cannot be moved."""
    return rest.node is not None and not any(w.key in ("them", "which", "these") for w in rest.node.words())


def _claims(sentences: Sequence[_Sentence]) -> set[Claim]:
    return {claim for sentence in sentences for claim in claims(sentence.node)}


def _row_nouns(node: Node) -> Iterator[Node]:
    for child in (child for child in node.children if isinstance(child, Node)):
        yield from [child] if child.role is Role.ROW else _row_nouns(child)


def _unit_after(words: Sequence[Word], i: int) -> str:
    end = i + 1
    while end < len(words) and (is_unit(words[end]) or words[end].key in ("sq", "square", "cubic", "/") or (end > i + 1 and not words[end].space and words[end].text.isalpha())):
        end += 1
    return text_of(words[i + 1 : end])


def _is_word(cell: str) -> bool:
    return len(cell) > 3 and (cell.istitle() or all(map(inflection.lemmas, cell.split()))) or cell in ("USA", "UK")
