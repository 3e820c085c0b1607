"""What an exported review gives: the accepted texts, training texts, labels and a bound."""

import json
import logging
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TextIO

from cdec.errors import CdecError
from cdec.records import ReadOptions
from cdec.records.limits import listing, quote
from cdec.records.nesting import record_to_object
from cdec.records.reviewed import (
    APPROVED,
    CORRECTED,
    REJECTED,
    UNDECIDED,
    Review,
    ReviewedRecord,
    read_review,
)
from cdec.review import sampling
from cdec.verify.training.corrections import read_review_labels

logger = logging.getLogger(__name__)


def load_review(path: str, options: ReadOptions) -> list[ReviewedRecord]:
    """Read an exported review, and log how many texts have each decision."""
    records = list(read_review(path, options))
    counts = Counter(record.review.decision for record in records)
    tally = (f"{counts[name]} {name}" for name in (APPROVED, CORRECTED, REJECTED, UNDECIDED))
    logger.info("%s: %s", path, ", ".join(tally))
    if len(records) < (exported := records[0].review.exported.page.texts):
        logger.warning("%s: has %d of the %d rows that were exported", path, len(records), exported)
    return records


def accepted(
    records: Sequence[ReviewedRecord], name: str, *, with_checked: bool, system: str | None
) -> list[ReviewedRecord]:
    """Return the rows that a person approved or corrected, each with its text as its reference.

    `with_checked` adds the checked texts that nobody decided on, or began to correct.
    """
    systems = dict.fromkeys(record.review.exported.system for record in records)
    if system is not None and system not in systems:
        raise CdecError(
            f"{name}: has no texts by {quote(system)}; give --system one of {listing(systems)}"
        )
    kept = []
    for record in records:
        review = record.review
        is_untouched = review.decision == UNDECIDED and not review.exported.correction
        if with_checked and is_untouched and review.exported.checked_index is not None:
            record = replace(record, references=(review.original,))
        if record.references and system in (None, review.exported.system):
            kept.append(record)
    if not kept:
        raise CdecError(f"{name}: no text is approved or corrected; decide on some, and export")
    return kept


def write_pairs(out: TextIO, records: Iterable[ReviewedRecord]) -> None:
    """Write each record and its final text in our own JSON Lines form."""
    write_json_lines(out, (record_to_object(r) | {"text": r.references[0]} for r in records))


def write_labels(out: TextIO, path: str, options: ReadOptions) -> None:
    """Write the lines that `cdec-verifier adapt --labelled` reads."""
    marked = clean = 0
    for label, record in read_review_labels(path, options):
        write_json_lines(out, [record_to_object(record) | label])
        marked += bool(label["spans"])
        clean += not label["spans"]
    if not clean:
        raise CdecError(f"{path}: no text is approved or corrected; decide on some, and export")
    logger.info("%d texts with marked words, and %d clean ones", marked, clean)


def write_json_lines(out: TextIO, objects: Iterable[Mapping[str, Any]]) -> None:
    out.writelines(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)


@dataclass(frozen=True)
class ErrorBound:
    """What a random sample says about a page's checked texts, at one level of confidence."""

    checked: int
    sample: int
    seed: str
    errors: int  # sampled texts that were corrected or rejected
    other_errors: int  # checked texts outside the sample that were corrected or rejected
    confidence: float
    error_rate_at_most: float
    errors_at_most: int  # among the page's checked texts, the sampled ones included

    def __str__(self) -> str:
        percent = math.ceil(round(self.error_rate_at_most * 10_000, 6)) / 100  # never understated
        others = f" Outside it there are {self.other_errors} more." if self.other_errors else ""
        return (
            f"A random sample of {self.sample} of the {self.checked} checked texts "
            f"(seed {self.seed}) has {self.errors} corrected or rejected.{others}\n"
            f"With {100 * self.confidence:g}% confidence, the error rate among checked texts is "
            f"at most {percent:.2f}% (one-sided, exact: Clopper–Pearson).\n"
            f"With the same confidence, at most {self.errors_at_most} of this page's "
            f"{self.checked} are wrong, counting those found (hypergeometric)."
        )


def error_bound(records: Sequence[ReviewedRecord], name: str, confidence: float) -> ErrorBound:
    """Bound the errors among the checked texts, or raise if the review cannot support a bound."""
    pages = {record.review.exported.page for record in records}
    if len(pages) > 1:
        raise CdecError(f"{name}: mixes several exports, so it gives no bound; give one of them")
    (page,) = pages
    if not page.checked:
        raise CdecError(f"{name}: has no checked texts; review a page of --faithful or cdec-audit")
    checked = _checked_reviews(records)
    decisions = _sampled_decisions(checked, records, name)
    size = len(decisions)
    errors = sum(decision != APPROVED for decision in decisions)
    # A lucky sample cannot undo the errors that were found by hand, and a higher bound still holds.
    found = sum(review.decision in (CORRECTED, REJECTED) for review in checked.values())
    return ErrorBound(
        page.checked,
        size,
        page.fingerprint,
        errors,
        found - errors,
        confidence,
        max(sampling.error_rate_bound(errors, size, confidence), found / page.checked),
        max(sampling.error_count_bound(errors, size, page.checked, confidence), found),
    )


def _checked_reviews(records: Sequence[ReviewedRecord]) -> dict[int, Review]:
    """Return the review of each checked text, by its place among them."""
    checked: dict[int, Review] = {}
    for review in (record.review for record in records):
        if review.exported.checked_index is not None:
            first = checked.setdefault(review.exported.checked_index, review)
            if first.decision != review.decision:
                raise CdecError(f"{review.where}: disagrees with {first.where}; delete one of them")
    return checked


def _sampled_decisions(
    checked: Mapping[int, Review], records: Sequence[ReviewedRecord], name: str
) -> list[str]:
    """Draw the sample again and return its decisions; or all, if no checked text lacks one."""
    page = records[0].review.exported.page
    decided = {i: r.decision for i, r in checked.items() if r.decision != UNDECIDED}
    if len(decided) == page.checked:
        return list(decided.values())
    if not page.sample:
        raise CdecError(
            f"{name}: has no random sample, and texts picked by hand give no bound; "
            "draw a sample on the page, decide on all of it, and export again"
        )
    drawn = set(sampling.draw(page.fingerprint, page.checked, page.sample))
    for review in (record.review for record in records):
        if review.in_sample and review.exported.checked_index not in drawn:
            raise CdecError(
                f"{review.where}: is marked as sampled but was not drawn, and texts picked by hand "
                "give no bound; export the review again"
            )
    if missing := len(drawn - checked.keys()):
        raise CdecError(
            f"{name}: lacks {missing} of the {page.sample} sampled texts, so it gives no bound; "
            "put their rows back, or export the review again"
        )
    if undecided := len(drawn - decided.keys()):
        raise CdecError(
            f"{name}: {undecided} of the {page.sample} sampled texts have no decision, and an "
            "unfinished sample gives no bound; decide on them, and export again"
        )
    return [decided[index] for index in drawn]
