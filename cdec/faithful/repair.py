"""Repairing a generated text by cutting out the phrases that failed the check."""

from dataclasses import replace

from cdec.faithful.checking import Review, Task
from cdec.faithful.cuts import cuts
from cdec.faithful.editing import without
from cdec.verify.shallow_parse import ShallowParse

_MOST_CUTS = 3


def shorten(failed: Review) -> Task[Review | None]:
    """Cut phrases, from the last problem back, until the text passes. Give up with None."""
    review = failed
    for _ in range(_MOST_CUTS):
        shorter = yield from _cut_once(review)
        if shorter is None:
            break
        review = shorter
        if review.passed:
            reason = f"shortened: {failed.generation.reason}"  # which ends with any caveat
            text = replace(review.generation, reason=reason, _made_by="shortening")
            return review._replace(generation=text)
    return None


def _cut_once(review: Review) -> Task[Review | None]:
    """Make the smallest cut around the last problem that leaves fewer problems."""
    located = [problem for problem in review.problems if problem.end]
    if not located:
        return None
    _, start, end = max(located, key=lambda problem: problem.start)
    for cut in cuts(ShallowParse(review.verdict.words), start, end):
        shorter = yield without(review.generation, review.verdict.document, cut)
        if len(shorter.problems) < len(review.problems):
            return shorter
    return None
