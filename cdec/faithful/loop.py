"""The loop behind `--faithful`: write, verify in batches, repair or write again, fall back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from cdec.faithful.checking import Attempt, Checker, Task
from cdec.faithful.editing import edited
from cdec.faithful.repair import corrected, is_mended, with_faults, without_spans
from cdec.records import Record
from cdec.results import NEEDS_REVIEW, Generation
from cdec.writers.writer import Request, Writer, empty_text

_MOST_SHORTENED = 3  # candidates, for one record
_MOST_REPAIRS = 3  # of one candidate
_FELL_BACK = "composed: no sentence of the model passed the check"


@dataclass(frozen=True)
class Stage:
    """A writer, and how its texts are checked and mended."""

    writer: Writer
    checker: Checker
    rewrites: int = 0  # times that the writer is asked again, and told what was wrong

    def run(self, records: Sequence[Record], nbest: int = 1) -> list[list[Attempt]]:
        """Return each record's attempts, best first."""
        attempts: list[list[Attempt]] = [[] for _ in records]
        requests = dict(enumerate(map(Request, records)))
        for _ in range(1 + self.rewrites):
            candidates = self.writer.write(list(requests.values()))
            tasks = [self._choose(own, nbest) for own in candidates]
            found = self.checker.run([records[i] for i in requests], tasks)
            asked, requests = requests, {}
            for (i, request), own in zip(asked.items(), found, strict=True):
                if own and own[0].passed:
                    attempts[i] = [_rewritten(own[0], request.rejections), *own[1:], *attempts[i]]
                elif own:
                    attempts[i] = sorted(attempts[i] + own, key=_badness)
                    requests[i] = Request(records[i], (*request.rejections, own[0].generation))
            if not requests:
                break
        return attempts

    def _choose(self, candidates: Iterable[Generation], nbest: int) -> Task[list[Attempt]]:
        """Check one record's candidates until enough pass; if none does, try to repair one."""
        passed: list[Attempt] = []
        failed: list[Attempt] = []
        for candidate in candidates:
            attempt = yield candidate
            (passed if attempt.passed else failed).append(attempt)
            if len(passed) == nbest:
                break
        failed.sort(key=_badness)
        if not passed:
            for attempt in failed[:_MOST_SHORTENED]:
                if repaired := (yield from _repair(attempt)):
                    return [repaired, *failed]
        return passed + failed


class FaithfulWriter:
    """Wraps any writer, and gives each text a status. It returns 1 to `nbest` texts a record."""

    def __init__(self, main: Stage, fallback: Writer | None = None, nbest: int = 1) -> None:
        """The `fallback` gives its own texts a status."""
        self._main, self._fallback, self._nbest = main, fallback, nbest

    def write(self, requests: Sequence[Request]) -> list[list[Generation]]:
        records = [request.record for request in requests]
        if statistics := self._main.checker.statistics:
            required = self._main.checker.options.named_fields
            records = [statistics.without_blanks(record, required) for record in records]
        attempts = self._main.run(records, self._nbest)
        texts = [[attempt.generation for attempt in own] for own in attempts]
        for i, text in self._fall_back(records, attempts).items():
            texts[i].insert(0, text)
        return [
            own[: self._nbest] or [_no_text(record)]
            for record, own in zip(records, texts, strict=True)
        ]

    def _fall_back(
        self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]
    ) -> dict[int, Generation]:
        """Return the fallback's text for each record that has no passing one."""
        failed = [i for i, own in enumerate(attempts) if not (own and own[0].passed)]
        if self._fallback is None or not failed:
            return {}
        found = zip(
            failed, self._fallback.write([Request(records[i]) for i in failed]), strict=True
        )
        return {i: _noted(text, _FELL_BACK) for i, own in found for text in own if text.text}


def _repair(failed: Attempt) -> Task[Attempt | None]:
    """Correct wrong values, then cut out faulty phrases until it passes. Give up with None."""
    attempt, how = failed, "corrected"
    if mended := corrected(failed.verdict):
        again = yield edited(failed.generation, failed.verdict.document, mended)
        attempt = again if is_mended(failed.verdict, again.verdict) else failed
    for _ in range(_MOST_REPAIRS):
        if attempt.passed:
            break
        marked = with_faults(attempt.verdict, attempt.faulty_words)
        shorter = without_spans(attempt.record, marked, recast=True)
        if shorter.text == attempt.verdict.text:
            break
        attempt = yield edited(attempt.generation, attempt.verdict.document, shorter.document)
        how = "shortened"
    if not attempt.passed:
        return None
    reason = f"{how}: {failed.generation.reason}"  # which ends with any caveat
    return attempt._replace(generation=replace(attempt.generation, reason=reason))


def _badness(attempt: Attempt) -> tuple[int, int]:
    return len(attempt.faults), len(attempt.doubts)


def _rewritten(attempt: Attempt, rejections: Sequence[Generation]) -> Attempt:
    if not rejections:
        return attempt
    reasons = "; ".join(rejection.reason or "" for rejection in rejections)
    return attempt._replace(generation=_noted(attempt.generation, f"rewritten: {reasons}"))


def _noted(generation: Generation, note: str) -> Generation:
    """Say how a text was made, before any other reason that it has."""
    reason = "; ".join(filter(None, [note, generation.reason]))
    return replace(generation, reason=reason)


def _no_text(record: Record) -> Generation:
    reason = "no text meets the limits" if record.fields else "the record is empty"
    return replace(empty_text(record), status=NEEDS_REVIEW, reason=reason)
