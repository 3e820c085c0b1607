"""The writer that composes a template for each set of fields, from a clause for each."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cdec.options import Options
from cdec.records import Record
from cdec.verify.names import subject_names
from cdec.writers.wording.clauses import (
    IS_KIND,
    Clause,
    heading_of,
    is_identifier,
    learned_clause,
    names_kind,
    says_it_ended,
)
from cdec.writers.wording.composing import NAME, Slot, Subject, compose
from cdec.writers.wording.file import Wording
from cdec.writers.wording.phrasing.table import ANY_THING, PERSON, phrase_table
from cdec.writers.wording.shapes import ALIKE, Shape
from cdec.writers.wording.statements import Statement, Topic
from cdec.writers.wording.template.finishing import Piece, Sentence
from cdec.writers.wording.template.rendering import Draft, Template, quoted
from cdec.writers.wording.writer import Worded, WordingWriter

GENDERS = {"male": ("he", "his"), "m": ("he", "his"), "female": ("she", "her"), "f": ("she", "her")}
_GENDER_HEADINGS = ("sex", "gender", "sex or gender")


class Plan(NamedTuple):
    """What a record's text will state, and the fields that a limit keeps out, each with why."""

    topics: list[Topic]
    left_out: dict[str, str]


class FieldWriter(WordingWriter):
    """States the fields that a wording has sentences for; with no such sentence, any field."""

    def __init__(self, wording: Wording, options: Options, capitalise: bool = True) -> None:
        super().__init__(wording, options)
        self.is_proposed, self._capitalise = not wording.fields, capitalise

    def word(self, record: Record, doubted: Sequence[str] = ()) -> Worded:
        topics, left_out = self.plan(record, doubted=doubted)
        stated = [statement for topic in topics for statement in topic.statements]
        implied = [fact.name for statement in stated for fact in statement.facts]
        return Worded(self.draft(record, topics, doubted), implied, left_out)

    def topics(self, record: Record) -> list[Topic]:
        return self.reader.topics(record)

    def choose(self, record: Record) -> list[Topic]:
        """Choose what another writer is to say, in its own words and so at its own length."""
        plan = self.plan(record, any_length=True)
        self.warn_of(plan.left_out.items())
        return plan.topics

    def plan(self, record: Record, any_length: bool = False, doubted: Sequence[str] = ()) -> Plan:
        """Choose what to say: the required fields, then those of most merit."""
        found = self.topics(record)
        if self.is_proposed:
            found = [
                topic._replace(has_ended=True)
                if any(map(says_it_ended, topic.statements))
                else topic
                for topic in found
            ]
        needed = {*self.options.require_fields, *(f.name for f in subject_names(record)[:1])}
        dropped = [pair for topic in found for pair in topic.unsayable]
        required, others = [], []
        for statement in (s for topic in found for s in topic.statements):
            if doubted.count(statement.field) > 1:
                dropped.append((statement, "the verifier doubts its sentence"))
            elif statement.facts[0].name in needed and self._has_sentence(statement):
                required.append(statement)
            elif objection := self.objection_to(statement):
                dropped.append((statement, objection))
            elif self.is_wanted(statement):
                others.append(statement)
        if record.paths:
            others, deeper = _least_nested(others)
            dropped += [(s, "it is also given in brief") for s in deeper]
        most = self.wording.most_facts
        if most and len(others) > (room := max(most - len(required), 0)):
            others = self.in_order_of_merit(others)
            dropped += [(s, f"a text states at most {most} fields") for s in others[room:]]
            others = others[:room]
        chosen = required + others
        least = len(chosen) if any_length or not self.options.max_words else max(len(required), 1)
        while len(chosen) > least and self.is_too_long(self.draft(record, _only(found, chosen))):
            dropped.append((chosen.pop(), f"a text has at most {self.options.max_words} words"))
        left_out = {
            s.field: why for s, why in dropped if self.is_wanted(s) or s.facts[0].name in needed
        }
        return Plan(_only(found, chosen), left_out)

    def is_wanted(self, statement: Statement) -> bool:
        """Whether the text should state it, limits aside. A file says so by having a sentence."""
        return self.is_proposed or self._has_sentence(statement)

    def objection_to(self, statement: Statement) -> str:
        """Say why a statement cannot be made, or nothing if it can."""
        if not self._has_sentence(statement):
            return "it has no sentence"
        if statement.field not in self.wording.fields and is_identifier(statement):
            return "it is bookkeeping"
        is_banned = self.options.ban_words and self.options.banned_in(
            f"{self.clause(statement, '').pattern} {statement.text}"
        )
        return "it needs a banned word" if is_banned else ""

    def in_order_of_merit(self, statements: Sequence[Statement]) -> list[Statement]:
        """Put first the least nested, the clearest and the shortest."""

        def effort(statement: Statement) -> tuple[int, bool, bool, bool, bool]:
            meaning, clause = heading_of(statement).meaning, self.clause(statement, "")
            is_wordy = len(statement.text.split()) > 8 * len(statement.facts) or len(meaning) > 24
            is_wordy |= statement.shape is Shape.PROSE
            is_chief = clause.is_price or self.is_kind(statement)
            is_cryptic = phrase_table().is_cryptic(meaning)
            return _depth(statement), not is_chief, is_cryptic, is_wordy, not clause.attested

        return sorted(statements, key=effort)

    def is_kind(self, statement: Statement) -> bool:
        return names_kind(statement)

    def class_of(self, topic: Topic) -> str:
        """Return the class of a row, as the phrase table has them."""
        if self.wording.pronoun == "they":
            return PERSON
        names = [topic.name.name] if topic.name else []
        of = _class_of((*names, *(statement.header for statement in topic.statements)))
        if of in (PERSON, "") and (gender := gender_in(topic)):
            others = tuple(s.header for s in topic.statements if s is not gender)
            return PERSON if names or _class_of(others) == PERSON else ANY_THING  # a crab has a sex
        if of in (PERSON, ""):
            is_personal = topic.name and not re.search(r"\d", topic.name.value)
            return of if is_personal else ANY_THING
        return of

    def clause(self, statement: Statement, of: str, is_plain: bool = False) -> Clause:
        if pattern := self.wording.pattern(statement.field, statement.shape):
            is_open = statement.shape in (Shape.LIST, Shape.PROSE)
            return Clause(pattern, is_open=is_open, is_number=statement.shape in ALIKE)
        return learned_clause(statement, of, self.is_kind(statement), is_plain)

    def subject(self, topic: Topic, of: str, is_one_of_several: bool = False) -> Subject:
        """The row's name is the variable `name`."""
        before, slot, after = self.wording.subject.partition(NAME)
        parts = (
            [quoted(before)] * bool(before) + ["name"] * bool(slot) + [quoted(after)] * bool(after)
        )
        name = " ~ ".join(parts) if topic.name or not slot else ""
        pronoun = "none" if is_one_of_several else self.wording.pronoun
        pronoun = pronoun or {PERSON: "they", "": "none"}.get(of, "it")
        it, its = {"it": ("it", "its"), "they": ("they", "their")}.get(pronoun, ("", ""))
        if pronoun != "it" and (gender := gender_in(topic)):
            it, its = GENDERS[gender.text.lower()]
        row = self.wording.meanings.row or ("person" if of == PERSON and not name else "")
        return Subject(
            name,
            it and quoted(it),
            its and quoted(its),
            row,
            it == "they",
            topic.is_setting,
            topic.has_ended,
        )

    def variables(self, record: Record, topic: Topic) -> dict[str, Any]:
        """Return what the subject's expressions need."""
        return {"name": self.cells.value(topic.name).explained(format="text")} if topic.name else {}

    def draft(self, record: Record, topics: Sequence[Topic], doubted: Sequence[str] = ()) -> Draft:
        sentences: list[Sentence] = []
        for topic in topics:
            of = "" if record.triples else self.class_of(topic)
            subject, said = self.subject(topic, of, bool(record.triples)), topic.statements
            if self.is_proposed and subject.it in ('"he"', '"she"') and len(said) > 2:
                said = [statement for statement in said if statement is not gender_in(topic)]
            clauses = [self.clause(s, of, s.field in doubted or topic.is_setting) for s in said]
            slots = tuple(
                Slot(f"v{i}", own) for i, own in enumerate(_without_echoes(clauses, said))
            )
            variables = self.variables(record, topic) | {
                f"v{i}": s.value for i, s in enumerate(said)
            }
            template = _template(slots, subject, self._capitalise, self.wording.lang)
            if sentences:
                sentences[-1] = [*sentences[-1], Piece(" ")]
            sentences += template.fill(record, variables).sentences
        return Draft(sentences, [])

    def _has_sentence(self, statement: Statement) -> bool:
        """A shape that a file has no sentence for gets a learned one, as does a required field."""
        if (pattern := self.wording.pattern(statement.field, statement.shape)) is not None:
            return bool(pattern)
        is_listed = statement.field in self.wording.fields
        return (
            self.is_proposed or is_listed or statement.facts[0].name in self.options.require_fields
        )


def _without_echoes(clauses: Sequence[Clause], said: Sequence[Statement]) -> Iterator[Clause]:
    """Keep out of the opening a value whose last word it has already: no "drama film film"."""
    ends = [statement.text.lower().rpartition(" ")[2] for statement in said]
    taken = {end for end, clause in zip(ends, clauses, strict=True) if clause.pattern == IS_KIND}
    for end, clause in zip(ends, clauses, strict=True):
        yield clause._replace(opening="") if end in taken else clause
        taken |= {end} if clause.opening else set()


def gender_in(topic: Topic) -> Statement | None:
    for statement in topic.statements:
        value = statement.text.lower()
        if value in GENDERS and (
            len(value) > 1 or heading_of(statement).meaning in _GENDER_HEADINGS
        ):
            return statement
    return None


@lru_cache(maxsize=1 << 10)
def _template(slots: tuple[Slot, ...], subject: Subject, capitalise: bool, lang: str) -> Template:
    return Template(compose(slots, subject, capitalise), lang)


@lru_cache(maxsize=1 << 10)
def _class_of(headers: tuple[str, ...]) -> str:
    return phrase_table().class_of(headers)


def _least_nested(statements: Sequence[Statement]) -> tuple[list[Statement], list[Statement]]:
    """Where a record has a field both in brief and in detail, part the former from the latter."""
    least = {s.field: _depth(s) for s in sorted(statements, key=_depth, reverse=True)}
    return (
        [statement for statement in statements if _depth(statement) == least[statement.field]],
        [statement for statement in statements if _depth(statement) > least[statement.field]],
    )


def _depth(statement: Statement) -> int:
    return max(sum(isinstance(key, str) for key in statement.facts[0].path), 1)


def _only(planned: Sequence[Topic], kept: Sequence[Statement]) -> list[Topic]:
    ids = set(map(id, kept))
    left = (t._replace(statements=[s for s in t.statements if id(s) in ids]) for t in planned)
    return [topic for topic in left if topic.statements]
