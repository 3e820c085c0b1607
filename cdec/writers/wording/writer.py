"""The writer that describes records by a wording."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from cdec.options import Options
from cdec.records import Record
from cdec.records.limits import quote
from cdec.results import Generation
from cdec.verify.names import subject_names
from cdec.writers.wording.file import Wording
from cdec.writers.wording.sentences import capitalised, describe
from cdec.writers.wording.statements import Asked, Statement, Topic, topics
from cdec.writers.wording.values import Phrase, Shape, listed
from cdec.writers.writer import Rejection, Request

logger = logging.getLogger(__name__)

_MOST_REPORTED = 20  # fields that one writer warns of


class Plan(NamedTuple):
    """What a record's text will state, and the fields that a limit keeps out, each with why."""

    topics: list[Topic]
    left_out: dict[str, str]


class WordingWriter:
    """Offers one text a record. Asked again, it leaves out the statements that were rejected."""

    def __init__(self, wording: Wording, options: Options, capitalise: bool = True) -> None:
        self.wording = replace(wording, required=options.require_fields)
        self.options, self._capitalise = options, capitalise
        worded = wording.named_fields if wording.closed else ()
        self._asked = Asked({*worded, *options.named_fields}, options.named_fields)
        self._reported: set[str] = set()

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        plans = [self.plan(request.record) for request in requests]
        self._report(item for plan in plans for item in plan.left_out.items())
        return [list(self._write(*r, p.topics)) for r, p in zip(requests, plans, strict=True)]

    def topics(self, record: Record) -> list[Topic]:
        name = self.options.name_field or self.wording.name
        return topics(record, name, self.wording.yes_or_no, self._asked)

    def choose(self, record: Record) -> list[Topic]:
        """Choose what another writer is to say, in its own words and so at its own length."""
        plan = self.plan(record, any_length=True)
        self._report(plan.left_out.items())
        return plan.topics

    def plan(self, record: Record, any_length: bool = False) -> Plan:
        """Choose what to say: the required fields, then the least nested and the shortest."""
        found = self.topics(record)
        needed = {*self.options.require_fields, *(f.name for f in subject_names(record)[:1])}
        dropped = [pair for topic in found for pair in topic.unsayable]
        required, others = [], []
        for statement in (s for topic in found for s in topic.statements):
            if statement.facts[0].name in needed and self.wording.pattern(statement):
                required.append(statement)
            elif objection := self.objection_to(statement):
                dropped.append((statement, objection))
            elif self.is_wanted(statement):
                others.append(statement)
        others, deeper = _least_nested(others)
        dropped += [(s, "it is also given in brief") for s in deeper]
        most = self.wording.most_facts
        if most and len(others) > (room := max(most - len(required), 0)):
            others = self.in_order_of_merit(others)
            dropped += [(s, f"a text states at most {most} fields") for s in others[room:]]
            others = others[:room]
        chosen = required + others
        least = len(chosen) if any_length else max(len(required), 1)
        while len(chosen) > least and self._is_too_long(record, _only(found, chosen)):
            dropped.append((chosen.pop(), f"a text has at most {self.options.max_words} words"))
        left_out = {
            s.field: why for s, why in dropped if self.is_wanted(s) or s.facts[0].name in needed
        }
        return Plan(_only(found, chosen), left_out)

    def is_wanted(self, statement: Statement) -> bool:
        """Whether the text should state it, limits aside. A file says so by having a sentence."""
        return not self.wording.closed or bool(self.wording.pattern(statement))

    def objection_to(self, statement: Statement) -> str:
        """Say why a statement cannot be made, or nothing if it can."""
        pattern = self.wording.pattern(statement)
        if statement.is_identifier and not (pattern and statement.field in self.wording.fields):
            return "it is an identifier"
        if self.options.banned_in(f"{pattern} {statement.value.text}"):
            return "it needs a banned word"
        return "" if pattern else "it has no sentence"

    def _report(self, left_out: Iterable[tuple[str, str]]) -> None:
        """Warn of each field the first time that it is left out."""
        new: defaultdict[str, list[str]] = defaultdict(list)
        for field, why in left_out:
            if field not in self._reported and len(self._reported) <= _MOST_REPORTED:
                self._reported.add(field)
                is_last = len(self._reported) > _MOST_REPORTED
                new[why].append(quote(field) + " and perhaps others, not listed" * is_last)
        for why, fields in new.items():
            logger.warning(
                "left out of one or more texts, since %s: %s; see --require-fields",
                *(why, ", ".join(fields)),
            )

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

    def _write(
        self, record: Record, rejections: Sequence[Rejection], planned: list[Topic]
    ) -> Iterator[Generation]:
        for rejection in rejections:
            owners = self._phrase(record, planned).owners
            faulty = {owners[i] for i in rejection.faulty_tokens}
            statements = [s for topic in planned for s in topic.statements]
            sound = [s for s in statements if s.facts[0] not in faulty]
            planned = _only(planned, sound) if len(sound) < len(statements) else []
        if planned:
            yield self.text(record, planned)

    def _is_too_long(self, record: Record, planned: Sequence[Topic]) -> bool:
        most = self.options.max_words
        return most is not None and len(self.text(record, planned).text.split()) > most


def _least_nested(statements: Sequence[Statement]) -> tuple[list[Statement], list[Statement]]:
    """Where a record has a field both in brief and in detail, part the former from the latter."""
    least = {s.field: _depth(s) for s in sorted(statements, key=_depth, reverse=True)}
    return (
        [statement for statement in statements if _depth(statement) == least[statement.field]],
        [statement for statement in statements if _depth(statement) > least[statement.field]],
    )


def _depth(statement: Statement) -> int:
    return max(sum(isinstance(key, str) for key in statement.facts[0].path), 1)


def _effort(statement: Statement) -> tuple[int, bool, bool]:
    wordy = len(statement.value.tokens) > 8 * len(statement.facts) or len(statement.heading) > 24
    return _depth(statement), not statement.may_be_kind, wordy or statement.shape is Shape.PROSE


def _only(planned: Sequence[Topic], kept: Sequence[Statement]) -> list[Topic]:
    left = (t._replace(statements=[s for s in t.statements if s in kept]) for t in planned)
    return [topic for topic in left if topic.statements]
