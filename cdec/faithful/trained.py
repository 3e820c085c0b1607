"""The faithful loop as it is set up for a trained model."""

from collections.abc import Sequence
from dataclasses import replace

from cdec.faithful.checking import Checker
from cdec.faithful.loop import FaithfulWriter, Stage
from cdec.faithful.requirements import editors_requirement
from cdec.faithful.untrained import wording_stage
from cdec.models.families import family_of
from cdec.records import Record
from cdec.verify.statistics.corpus import load_statistics
from cdec.verify.statistics.slots import RARELY, SlotStatistics
from cdec.writers.demands import NO_DEMANDS, Demands
from cdec.writers.model import ModelWriter
from cdec.writers.wording.file import Wording
from cdec.writers.wording.statements import Statement, Topic
from cdec.writers.wording.writer import WordingWriter

_MOST_FACTS = 4  # of the plain wording, whose patterns nobody has read


def faithful_writer(
    model: ModelWriter, demands: Demands = NO_DEMANDS, wording: Wording | None = None
) -> FaithfulWriter:
    """Check the model's texts against the statistics in its folder.

    Where none passes, fall back to `wording`, or for an English corpus to the plain wording.
    """
    trained, settings = model.trained, model.settings
    statistics = replace(load_statistics(trained.evidence), required_fields=demands.named_fields)
    # A pretrained language model knows where a phrase ends better than a small corpus does.
    fluent = family_of(trained.model.config).fluent
    requirements = [editors_requirement(demands)]
    checker = Checker(
        statistics.faithful_auditor(settings.verifier, str(trained.device)),
        statistics,
        settings.threshold,
        not fluent,
        requirements,
    )

    demands = replace(demands, max_words=demands.max_words or settings.max_len_b)
    capitalise, writer = trained.codec.spelling.capitalise, None
    if wording:
        writer = WordingWriter(wording, demands, capitalise)
    elif statistics.slots.is_english:
        writer = _PlainWriter(statistics.slots, demands, capitalise)
    # A wording's sentences are not meant to read like the corpus's.
    fallback = wording_stage(writer, replace(checker, statistics=None)) if writer else None
    return FaithfulWriter(Stage(model, checker), fallback, settings.nbest)


class _PlainWriter(WordingWriter):
    """The plain wording, for only the fields that training texts state."""

    def __init__(self, slots: SlotStatistics, demands: Demands, capitalise: bool) -> None:
        super().__init__(Wording(pronoun="none", most_facts=_MOST_FACTS), demands, capitalise)
        self._slots = slots

    def is_wanted(self, statement: Statement) -> bool:
        return self._rate(statement) >= RARELY

    def in_order_of_merit(self, statements: Sequence[Statement]) -> list[Statement]:
        return super().in_order_of_merit(sorted(statements, key=self._rate, reverse=True))

    def topics(self, record: Record) -> list[Topic]:
        return [_without_echoes(topic, self.demands) for topic in super().topics(record)]

    def _rate(self, statement: Statement) -> float:
        return self._slots.rate(statement.facts[0].name)


def _without_echoes(topic: Topic, demands: Demands) -> Topic:
    """Leave out values that hold the subject's name, which every text seems to state."""
    if topic.name is None:
        return topic
    ends = {*topic.name.value.split()[:1], *topic.name.value.split()[-1:]}
    kept = [
        s
        for s in topic.statements
        if s.field in demands.required_fields or not ends <= {t.token for t in s.value.tokens}
    ]
    return topic._replace(statements=kept or topic.statements)
