"""The writer that describes records by a wording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cdec.records import Record
from cdec.results import Generation
from cdec.verify.names import subject_names
from cdec.writers.demands import Demands
from cdec.writers.wording.file import Wording
from cdec.writers.wording.sentences import capitalised, describe
from cdec.writers.wording.statements import Statement, Topic, topics
from cdec.writers.wording.values import Phrase, Shape, listed
from cdec.writers.writer import Rejection, Request


class WordingWriter:
    """Offers one text a record. Asked again, it leaves out the statements that were rejected."""

    def __init__(self, wording: Wording, demands: Demands, capitalise: bool = True) -> None:
        self.wording, self.demands, self._capitalise = wording, demands, capitalise

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        return [list(self._write(*request)) for request in requests]

    def topics(self, record: Record) -> list[Topic]:
        return topics(record, self.demands.name_field or self.wording.name, self.wording.yes_or_no)

    def choose(self, record: Record) -> list[Topic]:
        """Choose what to say: the required fields, then the least nested and the shortest."""
        return _only(*self._in_order_of_need(record)[:2])

    def _in_order_of_need(self, record: Record) -> tuple[list[Topic], list[Statement], int]:
        """Return the topics, the statements to make, and how many of those are required."""
        found = self.topics(record)
        needed = {*self.demands.required_fields, *(f.name for f in subject_names(record)[:1])}
        statements = [s for topic in found for s in topic.statements]
        required = [s for s in statements if s.facts[0].name in needed and self.wording.pattern(s)]
        others = [s for s in statements if s.facts[0].name not in needed and self.is_wanted(s)]
        others = _least_nested(others)
        room = max(self.wording.most_facts - len(required), 0)
        if len(others) > room:
            others = self.in_order_of_merit(others)
        return found, required + others[:room], len(required)

    def in_order_of_merit(self, statements: Sequence[Statement]) -> list[Statement]:
        return sorted(statements, key=_effort)

    def wording_for(self, record: Record) -> Wording:
        # Triples have several subjects, which a pronoun would confuse.
        return replace(self.wording, pronoun="none") if record.triples else self.wording

    def text(self, record: Record, planned: Sequence[Topic]) -> Generation:
        text, tokens, _ = self._phrase(record, planned)
        return Generation(id=record.id, text=text, tokens=tokens, score=0.0)

    def _phrase(self, record: Record, planned: Sequence[Topic]) -> Phrase:
        wording = self.wording_for(record)
        sentences = [sentence for topic in planned for sentence in describe(topic, wording)]
        return listed(
            list(map(capitalised, sentences)) if self._capitalise else sentences, " ", " "
        )

    def _write(self, record: Record, rejections: Sequence[Rejection]) -> Iterator[Generation]:
        found, chosen, required = self._in_order_of_need(record)
        while len(chosen) > max(required, 1) and self._is_too_long(record, _only(found, chosen)):
            chosen.pop()
        planned = _only(found, chosen)
        for rejection in rejections:
            owners = self._phrase(record, planned).owners
            faulty = {owners[i] for i in rejection.faulty_tokens}
            statements = [s for topic in planned for s in topic.statements]
            sound = [s for s in statements if s.facts[0] not in faulty]
            planned = _only(planned, sound) if len(sound) < len(statements) else []
        if planned:
            yield self.text(record, planned)

    def is_wanted(self, statement: Statement) -> bool:
        if statement.is_identifier and statement.field not in self.wording.fields:
            return False
        pattern = self.wording.pattern(statement)
        return bool(pattern) and not self.demands.banned_in(f"{pattern} {statement.value.text}")

    def _is_too_long(self, record: Record, planned: Sequence[Topic]) -> bool:
        most = self.demands.max_words
        return most is not None and len(self.text(record, planned).text.split()) > most


def _least_nested(statements: Sequence[Statement]) -> list[Statement]:
    """Where a record has a field at several depths, as a summary and in detail, keep the former."""
    least = {s.field: _depth(s) for s in sorted(statements, key=_depth, reverse=True)}
    return [statement for statement in statements if _depth(statement) == least[statement.field]]


def _depth(statement: Statement) -> int:
    return max(sum(isinstance(key, str) for key in statement.facts[0].path), 1)


def _effort(statement: Statement) -> tuple[int, bool, bool]:
    wordy = len(statement.value.tokens) > 8 * len(statement.facts) or len(statement.heading) > 24
    return _depth(statement), not statement.may_be_kind, wordy or statement.shape is Shape.PROSE


def _only(planned: Sequence[Topic], kept: Sequence[Statement]) -> list[Topic]:
    left = (t._replace(statements=[s for s in t.statements if s in kept]) for t in planned)
    return [topic for topic in left if topic.statements]
