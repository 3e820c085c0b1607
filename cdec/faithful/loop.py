"""The loop behind `--faithful`: write, verify in batches, repair, fall back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from cdec.faithful.checking import Checker, Review, Task
from cdec.faithful.repair import shorten
from cdec.records import Record
from cdec.results import CHECKED, NEEDS_REVIEW, Generation
from cdec.verify.statistics.corpus import load_statistics
from cdec.writers.writer import Request, Writer, empty_text

_MOST_SHORTENED = 3  # candidates, for one record


class FaithfulWriter:
    """Wraps any writer, and gives each text a status. It returns 1 to `nbest` texts a record."""

    def __init__(
        self, writer: Writer, checker: Checker, fallback: Writer | None = None, nbest: int = 1
    ) -> None:
        self._writer, self._checker, self._fallback, self._nbest = writer, checker, fallback, nbest

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        statistics = self._checker.statistics or load_statistics(None)
        records = [statistics.without_blanks(request.record) for request in requests]
        candidates = self._writer.write(list(map(Request, records)))
        reviews = self._checker.run(records, [self._choose(own) for own in candidates])
        fallbacks = self._fall_back(records, reviews)
        results = []
        for i, record in enumerate(records):
            texts = [review.generation for review in reviews[i]]
            if i in fallbacks:
                texts.insert(0, fallbacks[i])
            results.append(texts[: self._nbest] or [_no_text(record)])
        return results

    def _choose(self, candidates: Iterable[Generation]) -> Task[list[Review]]:
        """Review one record's candidates until enough pass; if none does, try to repair one."""
        passed: list[Review] = []
        failed: list[Review] = []
        for candidate in candidates:
            review = yield candidate
            (passed if review.passed else failed).append(review)
            if len(passed) == self._nbest:
                break
        failed.sort(key=lambda review: (len(review.faults), len(review.doubts)))
        if not passed:
            for review in failed[:_MOST_SHORTENED]:
                if shorter := (yield from shorten(review)):
                    return [shorter, *failed]
        return passed + failed

    def _fall_back(
        self, records: Sequence[Record], reviews: Sequence[Sequence[Review]]
    ) -> dict[int, Generation]:
        """Ask the fallback writer about each record that has no passing text, and check it too."""
        if self._fallback is None:
            return {}
        requests = {
            i: Request(records[i], next(filter(None, map(self._checker.sound_opening, own)), ()))
            for i, own in enumerate(reviews)
            if not any(review.passed for review in own)
        }
        written = zip(requests, self._fallback.write(list(requests.values())), strict=True)
        drafts = {i: draft for i, candidates in written if (draft := next(iter(candidates), None))}
        checked = self._checker.review([(records[i], draft) for i, draft in drafts.items()])
        return {
            i: _judged_by_faults(drafts[i], review)
            for i, review in zip(drafts, checked, strict=True)
        }


def _judged_by_faults(draft: Generation, review: Review) -> Generation:
    """Ignore the doubts: a fallback's sentence is not meant to read like the corpus's."""
    faults = list(dict.fromkeys(fault.message for fault in review.faults))
    status = NEEDS_REVIEW if faults or draft.status == NEEDS_REVIEW else CHECKED
    reason = "; ".join(filter(None, [draft.reason, *faults])) or None
    return replace(review.generation, status=status, reason=reason)


def _no_text(record: Record) -> Generation:
    reason = "no text meets the limits" if record.fields else "the record is empty"
    return replace(empty_text(record), status=NEEDS_REVIEW, reason=reason)
