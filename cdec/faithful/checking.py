"""Deciding whether a generated text can be published: the verifier's verdict, and more tests."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from cdec.faithful import problems, wholeness
from cdec.faithful.editing import token_indices, with_articles
from cdec.faithful.requirements import Requirement, unmet_demands
from cdec.options import Options
from cdec.records import Record
from cdec.results import CHECKED, NEEDS_REVIEW, Generation, Token
from cdec.verify.auditing import audit_pairs
from cdec.verify.names import subject_names
from cdec.verify.shallow_parse import ShallowParse
from cdec.verify.statistics.corpus import CorpusStatistics, load_statistics
from cdec.verify.statistics.slots import Problem, SlotStatistics, stated_fields
from cdec.verify.verdict import Verdict
from cdec.verify.verifier import Code, Pair, Verifier


class Attempt(NamedTuple):
    """A candidate text, with what the check found."""

    record: Record
    generation: Generation  # with its status, and the evidence for each word
    verdict: Verdict
    faults: list[Problem]  # what is wrong
    doubts: list[Problem]  # what may be

    @property
    def problems(self) -> list[Problem]:
        return self.faults + self.doubts

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def faulty_words(self) -> set[int]:
        """The indices, among the verdict's tokens, of the words that have a problem."""
        return {i for problem in self.problems for i in range(problem.start, problem.end)}


T = TypeVar("T")
# One record's work, written as if alone: `attempt = yield text`. See `Checker.run`.
Task = Generator[Generation, Attempt, T]


@dataclass(frozen=True)
class Checker:
    verifier: Verifier
    options: Options  # with the threshold, and an editor's demands
    statistics: CorpusStatistics | None = None  # of a trained writer's corpus
    # Doubt a value that the model found improbable, or a part that the corpus does not use alone.
    judge_values: bool = True
    requirements: Sequence[Requirement] = ()

    @property
    def _slots(self) -> SlotStatistics:
        return (self.statistics or load_statistics(None)).slots

    def check(self, drafts: Sequence[tuple[Record, Generation]]) -> list[Attempt]:
        """Verify the texts in one batch, after mending "a" and "an"."""
        if self.statistics and self.statistics.is_english:
            drafts = [(record, with_articles(generation)) for record, generation in drafts]
        pairs = [Pair.of(record, generation.text) for record, generation in drafts]
        texts = (generation for _, generation in drafts)
        return list(map(self._attempt, pairs, texts, audit_pairs(self.verifier, pairs)))

    def run(self, records: Sequence[Record], tasks: Sequence[Task[T]]) -> list[T]:
        """Run a task for each record, in rounds, so that their texts are verified in batches."""
        results: dict[int, T] = {}
        attempts: dict[int, Any] = dict.fromkeys(range(len(tasks)))  # None starts a generator
        while attempts:
            drafts = {}
            for i, attempt in attempts.items():
                try:
                    drafts[i] = records[i], tasks[i].send(attempt)
                except StopIteration as finished:
                    results[i] = finished.value
            attempts = dict(zip(drafts, self.check(list(drafts.values())), strict=True))
        return [results[i] for i in range(len(tasks))]

    def _attempt(self, pair: Pair, generation: Generation, verdict: Verdict) -> Attempt:
        record, indices = pair.record, token_indices(generation, pair.document)
        is_given_whole = self._slots.is_given_whole if self.statistics else lambda _: True
        faults = [
            *(
                Problem(span.description, span.start, span.end)
                for span in verdict.unsupported_spans
            ),
            *problems.repeated_sentences(verdict),
            *wholeness.placeholders(verdict),
            *wholeness.partial_values(pair.match, verdict, is_given_whole),
            *map(Problem, self._whole_text_faults(record, generation, verdict)),
            *unmet_demands(self.options, record, verdict),
            *(problem for demand in self.requirements for problem in demand(record, verdict)),
        ]
        doubts = list(self._doubts(pair, [generation.tokens[i] for i in indices]))
        messages = [problem.message for problem in faults + doubts]

        # A repaired text's words still carry what was found of them before.
        tokens = [replace(t, evidence=None, source=None, inferred=False) for t in generation.tokens]
        for word, i in reversed(list(zip(verdict.tokens, indices, strict=True))):
            if word.evidence:  # of several words in one token, the first decides
                inferred = word.source is not None and word.code is not Code.VALUE
                tokens[i] = replace(
                    tokens[i], evidence=word.evidence, source=word.source, inferred=inferred
                )
        generation = replace(
            generation,
            tokens=tuple(tokens),
            status=NEEDS_REVIEW if messages else CHECKED,
            reason="; ".join(filter(None, [*dict.fromkeys(messages), verdict.caveat])) or None,
        )
        return Attempt(record, generation, verdict, faults, doubts)

    def _doubts(self, pair: Pair, tokens: Sequence[Token]) -> Iterator[Problem]:
        """Yield the signs that a trained model has strayed from what it learned."""
        if self.statistics:
            # The counts were made on matching's view of each text, so they need that view here.
            text = ShallowParse(audit_pairs(self.statistics.verifier, [pair])[0].tokens)
            yield from problems.repeated_words(text)
            yield from problems.reused_amounts(pair.record, text)
            yield from self._slots.unusual_wording(text)
            yield from self._slots.fragments(pair.record, text) if self.judge_values else ()
            yield from problems.guesses(text, tokens, self.judge_values)

    def _whole_text_faults(
        self, record: Record, generation: Generation, verdict: Verdict
    ) -> Iterator[str]:
        slots, text, names = self._slots, ShallowParse(verdict.tokens), subject_names(record)
        if slots.is_flawed(verdict):
            yield f"ill-formed: {verdict.ill_formed}"
        for token in generation.tokens:
            if token.confidence < self.options.threshold:
                yield f"“{token.token}”: confidence under the threshold"
        if names and not record.triples and not any(problems.gives_name(text, n) for n in names):
            yield f"does not give the whole name, {names[0].value}"
        if not names and slots.names_subjects:
            yield "the record has no name"
        others = dict(record.fields).keys() - {name.name for name in names}
        implied = any(word.code in (Code.INFERRED, Code.FIELD) for word in verdict.tokens)
        if not implied and others.isdisjoint(stated_fields(record, verdict)):
            yield "states no field but the name"
