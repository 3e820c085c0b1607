"""The plain wording that a trained model falls back on."""

from collections.abc import Sequence
from dataclasses import replace

from cdec.options import Options
from cdec.records import Record
from cdec.verify.statistics.slots import RARELY, SlotStatistics
from cdec.writers.wording.file import Wording
from cdec.writers.wording.planning import FieldWriter
from cdec.writers.wording.statements import Statement, Topic

_MOST_FACTS = 4  # nobody has read these patterns


class PlainWriter(FieldWriter):
    """The plain wording, for only the fields that training texts state."""

    def __init__(
        self,
        slots: SlotStatistics,
        options: Options,
        capitalise: bool,
        most_facts: int = _MOST_FACTS,
        least_rate: float = RARELY,
        wording: Wording | None = None,
    ) -> None:
        super().__init__(replace(wording or Wording(), most_facts=most_facts), options, capitalise)
        self._slots, self._least_rate = slots, least_rate

    def is_wanted(self, statement: Statement) -> bool:
        return self._rate(statement) >= self._least_rate

    def in_order_of_merit(self, statements: Sequence[Statement]) -> list[Statement]:
        return super().in_order_of_merit(sorted(statements, key=self._rate, reverse=True))

    def topics(self, record: Record) -> list[Topic]:
        return [_without_echoes(topic, self.options) for topic in super().topics(record)]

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
