"""The faithful loop as it is set up for a wording, and for a prompted language model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from cdec.faithful.checking import Checker, Review
from cdec.faithful.loop import Stage
from cdec.faithful.requirements import enough_facts
from cdec.records import Record
from cdec.writers.prompts import Prompts
from cdec.writers.wording.writer import WordingWriter
from cdec.writers.writer import Writer


@dataclass(frozen=True)
class _WordingStage(Stage):
    """Adds to each text's reason the fields that a limit kept out of it."""

    writer: WordingWriter

    def run(self, records: Sequence[Record], nbest: int = 1) -> list[list[Review]]:
        found = super().run(records, nbest)
        for record, reviews in zip(records, found, strict=True):
            if reviews and (left_out := self.writer.plan(record).left_out):
                text = reviews[0].generation
                reason = "; ".join(filter(None, [text.reason, f"left out: {', '.join(left_out)}"]))
                reviews[0] = reviews[0]._replace(generation=replace(text, reason=reason))
        return found


def wording_stage(writer: WordingWriter, checker: Checker) -> Stage:
    """A wording leaves out a faulty statement whole, which is safer than cutting its words."""
    return _WordingStage(writer, checker, rewrites=2, cuts=False)


def prompted_stage(writer: Writer, checker: Checker, prompts: Prompts, rewrites: int) -> Stage:
    """Unless the user asked for something else, a text must state a fair share of the facts."""
    if not (prompts.instruction or prompts.demands.max_words):
        requirements = [*checker.requirements, enough_facts(prompts.choose)]
        checker = replace(checker, requirements=requirements)
    return Stage(writer, checker, rewrites)
