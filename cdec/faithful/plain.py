"""The plain wording that a trained model falls back on."""

import re
from collections.abc import Sequence
from dataclasses import replace

from cdec.options import Options
from cdec.records import Record
from cdec.verify.names import is_name_field
from cdec.verify.statistics.slots import RARELY, SlotStatistics
from cdec.verify.statistics.tense import TenseModel
from cdec.verify.tense import Tense
from cdec.writers.wording.clauses import says_it_ended
from cdec.writers.wording.composing import Slot, in_tense
from cdec.writers.wording.file import Wording
from cdec.writers.wording.planning import FieldWriter
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Statement, Topic

_MOST_FACTS = 4  # nobody has read these patterns


class PlainWriter(FieldWriter):
    """The plain wording, for only the fields that training texts state.

    Where those texts choose among the fields, it too leaves out any that it may misstate, unless it
    is the `last_resort`: that states one field, of any sort.
    """

    def __init__(
        self,
        slots: SlotStatistics,
        options: Options,
        capitalise: bool,
        most_facts: int = _MOST_FACTS,
        last_resort: bool = False,
        wording: Wording | None = None,
        tenses: TenseModel | None = None,
    ) -> None:
        wording = replace(wording or Wording(), most_facts=1 if last_resort else most_facts)
        super().__init__(wording, options, capitalise)
        self._slots, self._last_resort, self._tenses = slots, last_resort, tenses

    def is_wanted(self, statement: Statement) -> bool:
        return self._last_resort or self._rate(statement) >= RARELY

    def in_order_of_merit(self, statements: Sequence[Statement]) -> list[Statement]:
        return super().in_order_of_merit(sorted(statements, key=self._rate, reverse=True))

    def topics(self, record: Record) -> list[Topic]:
        topics = [_without_echoes(topic, self.options) for topic in super().topics(record)]
        if self._last_resort or self._slots.states_everything:
            return topics
        tenses, year = self._tenses, self.options.as_of
        is_current = not tenses or tenses.is_sure(Tense.PRESENT, record, year)
        return [self._only_sure(topic, is_current) for topic in topics]

    def _only_sure(self, topic: Topic, is_current: bool) -> Topic:
        has_ended, of = any(map(says_it_ended, topic.statements)), self.class_of(topic)

        def is_sure(statement: Statement) -> bool:
            field, slot = statement.facts[0].name, Slot("", self.clause(statement, of))
            is_present = not has_ended and in_tense(slot, "VBD") != slot
            is_known = slot.clause.attested or self.wording.meanings.of(field).means
            is_doubtful = self._is_ragged(statement) or (is_present and not is_current)
            is_fit = is_known and not (is_doubtful or is_name_field(field))
            return bool(is_fit) or field in self.options.require_fields

        return topic._replace(statements=[*filter(is_sure, topic.statements)], has_ended=has_ended)

    def _is_ragged(self, statement: Statement) -> bool:
        """Whether a value may be several run together, as "Leeds York Hull" is, or cut short."""
        if statement.shape in (Shape.DATE, Shape.YEAR):
            return len(re.findall(r"\b\d{4}\b", statement.text)) > 1
        words = statement.text.split()
        if statement.shape is Shape.AMOUNT:
            return len(words) > 2  # "30px vice admiral"
        if words[: len(words) // 2] * 2 == words:
            return True  # a flag's caption, and then its country
        is_worded = statement.shape in (Shape.TEXT, Shape.LIST)
        is_whole = self._slots.is_usually_whole(statement.facts[0].name)
        return is_worded and (not is_whole or statement.text.endswith(","))

    def _rate(self, statement: Statement) -> float:
        return self._slots.rate(statement.facts[0].name)


def _without_echoes(topic: Topic, options: Options) -> Topic:
    """Leave out values that hold the subject's name, which every text seems to state."""
    if topic.name is None:
        return topic
    ends = {*topic.name.value.split()[:1], *topic.name.value.split()[-1:]}
    kept = [
        s
        for s in topic.statements
        if s.field in options.require_fields or not ends <= set(s.text.split())
    ]
    return topic._replace(statements=kept or topic.statements)
