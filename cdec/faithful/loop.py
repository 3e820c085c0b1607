"""The loop behind `--faithful`: write, verify in batches, repair or write again, fall back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cdec.faithful.checking import CheckedText, Checker, Task
from cdec.faithful.editing import edited, token_indices
from cdec.faithful.repair import with_faults, without_spans
from cdec.records import Record
from cdec.results import NEEDS_REVIEW, Generation
from cdec.writers.writer import Rejection, Request, Writer, empty_text

_MOST_SHORTENED = 3  # candidates, for one record
_MOST_REPAIRS = 3  # of one candidate
_FELL_BACK = "composed: no sentence of the model passed the check"


@dataclass(frozen=True)
class Stage:
    """A writer, and how its texts are checked and mended."""

    writer: Writer
    checker: Checker
    rewrites: int = 0  # times that the writer is asked again, and told what was wrong
    cuts: bool = True  # cut faulty phrases out of a text

    def run(self, records: Sequence[Record], nbest: int = 1) -> list[list[CheckedText]]:
        """Return the reviews of each record's texts, best first."""
        reviews: list[list[CheckedText]] = [[] for _ in records]
        requests = dict(enumerate(map(Request, records)))
        for _ in range(1 + self.rewrites):
            candidates = self.writer.write(list(requests.values()))
            tasks = [self._choose(own, nbest) for own in candidates]
            found = self.checker.run([records[i] for i in requests], tasks)
            asked, requests = requests, {}
            for (i, request), own in zip(asked.items(), found, strict=True):
                if own and own[0].passed:
                    reviews[i] = [_rewritten(own[0], request.rejections), *own[1:], *reviews[i]]
                elif own:
                    reviews[i] = sorted(reviews[i] + own, key=_badness)
                    requests[i] = Request(records[i], (*request.rejections, _rejection(own[0])))
            if not requests:
                break
        return reviews

    def _choose(self, candidates: Iterable[Generation], nbest: int) -> Task[list[CheckedText]]:
        """Review one record's candidates until enough pass; if none does, try to repair one."""
        passed: list[CheckedText] = []
        failed: list[CheckedText] = []
        for candidate in candidates:
            review = yield candidate
            (passed if review.passed else failed).append(review)
            if len(passed) == nbest:
                break
        failed.sort(key=_badness)
        if self.cuts and not passed:
            for review in failed[:_MOST_SHORTENED]:
                if shorter := (yield from _shorten(review)):
                    return [shorter, *failed]
        return passed + failed


class FaithfulWriter:
    """Wraps any writer, and gives each text a status. It returns 1 to `nbest` texts a record."""

    def __init__(self, main: Stage, fallback: Stage | None = None, nbest: int = 1) -> None:
        self._main, self._fallback, self._nbest = main, fallback, nbest

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        records = [request.record for request in requests]
        if statistics := self._main.checker.statistics:
            required = self._main.checker.options.named_fields
            records = [statistics.without_blanks(record, required) for record in records]
        reviews = self._main.run(records, self._nbest)
        texts = [[review.generation for review in own] for own in reviews]
        for i, text in self._fall_back(records, reviews).items():
            texts[i].insert(0, text)
        return [
            own[: self._nbest] or [_no_text(record)]
            for record, own in zip(records, texts, strict=True)
        ]

    def _fall_back(
        self, records: Sequence[Record], reviews: Sequence[Sequence[CheckedText]]
    ) -> dict[int, Generation]:
        """Return the fallback's text for each record that has no passing one."""
        failed = [i for i, own in enumerate(reviews) if not (own and own[0].passed)]
        if self._fallback is None or not failed:
            return {}
        found = zip(failed, self._fallback.run([records[i] for i in failed]), strict=True)
        return {i: _noted(own[0].generation, _FELL_BACK) for i, own in found if own}


def _shorten(failed: CheckedText) -> Task[CheckedText | None]:
    """Cut out the faulty phrases, and verify what is left, until it passes. Give up with None."""
    review = failed
    for _ in range(_MOST_REPAIRS):
        shorter = without_spans(review.record, with_faults(review.verdict, review.faulty_words))
        if shorter.text == review.verdict.text:
            break
        review = yield edited(review.generation, review.verdict.document, shorter.document)
        if review.passed:
            reason = f"shortened: {failed.generation.reason}"  # which ends with any caveat
            return review._replace(generation=replace(review.generation, reason=reason))
    return None


def _badness(review: CheckedText) -> tuple[int, int]:
    return len(review.faults), len(review.doubts)


def _rejection(review: CheckedText) -> Rejection:
    tokens = token_indices(review.generation, review.verdict.document)
    return Rejection(review.generation, frozenset(tokens[i] for i in review.faulty_words))


def _rewritten(review: CheckedText, rejections: Sequence[Rejection]) -> CheckedText:
    if not rejections:
        return review
    reasons = "; ".join(rejection.generation.reason or "" for rejection in rejections)
    return review._replace(generation=_noted(review.generation, f"rewritten: {reasons}"))


def _noted(generation: Generation, note: str) -> Generation:
    """Say how a text was made, before any other reason that it has."""
    reason = "; ".join(filter(None, [note, generation.reason]))
    return replace(generation, reason=reason)


def _no_text(record: Record) -> Generation:
    reason = "no text meets the limits" if record.fields else "the record is empty"
    return replace(empty_text(record), status=NEEDS_REVIEW, reason=reason)
