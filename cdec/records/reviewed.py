"""Read the table that the review page exports: the input's columns, then those of the review.

A row's record and original text come from its `cdec_review` cell, which a spreadsheet leaves
alone, and which holds only the fields that the writer saw. Its only text is the one that a person
accepted. So no command can take a rejected text for a reference, or a decision for a field.
"""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from cdec.errors import CdecError
from cdec.records.builder import Cells, RecordBuilder
from cdec.records.formula_guard import unguarded
from cdec.records.limits import BadRow, quote
from cdec.records.names import normalise_name
from cdec.records.objects import records_from_objects
from cdec.records.options import DEFAULTS, ReadOptions
from cdec.records.record import Record
from cdec.records.review_cell import DAMAGED, ExportedText, parse_cell
from cdec.records.roles import TEXT_NAMES, ColumnRoles
from cdec.records.stream import read_records
from cdec.records.values import clean

logger = logging.getLogger(__name__)

APPROVED, CORRECTED, REJECTED, UNDECIDED = "approved", "corrected", "rejected", "undecided"
# The review's columns, in order. PREFIX is put before them all until none is also the input's.
COLUMNS = (
    "final_text", "decision", "original_text", "original_status", "written_by", "in_sample",
    "cdec_review",
)  # fmt: skip
PREFIX = "review_"
_PREFIXED_DECISION = re.compile(rf"((?:{PREFIX})*)(?:decision|cdec_review)")
_DECISIONS = {
    "approve": APPROVED, "correct": CORRECTED, "reject": REJECTED, "": UNDECIDED,
    APPROVED: APPROVED, CORRECTED: CORRECTED, REJECTED: REJECTED, UNDECIDED: UNDECIDED,
}  # fmt: skip
_AGAIN = "export the review again"


class Review(NamedTuple):
    """What a person decided about one text."""

    decision: str
    exported: ExportedText
    in_sample: bool  # as the table says
    where: str

    @property
    def original(self) -> str:
        return self.exported.text


@dataclass(frozen=True, slots=True, kw_only=True)
class ReviewedRecord(Record):
    """Its reference is the approved or corrected text, and its columns are the input's own."""

    review: Review = field(compare=False)  # and so not hashed: it holds a dict


def read_review(path: str | Path, options: ReadOptions = DEFAULTS) -> Iterator[ReviewedRecord]:
    """Read an exported review, and refuse any other input."""
    is_empty = True
    for record in read_records(path, options):
        if not isinstance(record, ReviewedRecord):
            break
        is_empty = False
        yield record
    if is_empty:
        raise CdecError(f"{path}: holds no review; give the file that the page's Export saved")


def find_prefix(names: Sequence[str], where: str) -> str | None:
    """Return what stands before the names of the review's columns, or None in any other table."""
    prefixes = {found[1] for name in names if (found := _PREFIXED_DECISION.fullmatch(name))}
    for prefix in sorted(prefixes, key=len, reverse=True):
        has = {column for column in COLUMNS if prefix + column in names}
        if "cdec_review" in has or has.issuperset(COLUMNS[:4]):
            for column in ("final_text", "decision", "cdec_review"):
                if column not in has:
                    raise CdecError(
                        f"{where}: is a review without its column {prefix + column!r}; {_AGAIN}"
                    )
            return prefix
    return None


def read_rows(
    rows: Iterable[tuple[str, Cells, Cells]],
    names: Sequence[str],
    prefix: str,
    builder: RecordBuilder,
) -> Iterator[Record]:
    """Make a record of each (place, named cells, columns). Training gets only accepted texts."""
    roles = builder.roles
    roles.seen.update(dict.fromkeys(names))
    builder.has_text = True
    if roles.named_text not in (None, prefix + "final_text"):
        logger.warning("a review's texts are its accepted ones, whatever --text-field says")
    continued = takewhile(names.__contains__, (f"{prefix}cdec_review_{n}" for n in count(2)))
    parts = [prefix + "cdec_review", *continued]
    added = {*(prefix + column for column in COLUMNS), *parts}
    filled: dict[str, None] = {}
    described: set[str] = set()
    restorer = _ColumnRestorer()
    for where, named, columns in rows:
        if builder.format == "xlsx":  # a workbook made from the CSV file still has its guards
            named, columns = _unguarded(named), _unguarded(columns)
        cells = dict(named)
        own = {name: cells[prefix + name] for name in COLUMNS if prefix + name in cells}
        try:
            exported = parse_cell([cells[part] for part in parts], where)
            record = _record_of(exported, roles.ignored)
            decision, final = _decide(own, clean(exported.text), clean(exported.correction))
        except BadRow as fault:
            builder.reject(where, fault)
            continue
        builder.position += 1
        filled.update((name, None) for name, value in named if value and name not in added)
        withheld = dict.fromkeys(map(normalise_name, exported.withheld))
        filled.update(withheld)
        roles.seen.update(withheld)
        for fact in (origin for own in record.facts for origin in record.origins_of(own)):
            described.add(normalise_name(str(fact.path[0])) if fact.path else fact.name)
        if roles.need_text and not final:
            continue
        inputs = tuple(pair for pair in columns if normalise_name(pair[0]) not in added)
        record = replace(
            record,
            references=(final,) if final else (),
            columns=restorer.restore(inputs, exported.columns, where),
        )
        in_sample = own.get("in_sample", "").lower() not in ("", "no", "false", "0")
        review = Review(decision, exported, in_sample, where)
        yield ReviewedRecord(
            **{f.name: getattr(record, f.name) for f in fields(Record)}, review=review
        )
    _leave_out([name for name in filled if name not in described], roles)


class _ColumnRestorer:
    """Puts back the input's cells, which a spreadsheet respells: 007 as 7, 3-4 as a date."""

    def __init__(self) -> None:
        self._warned_of: set[str] = set()

    def restore(self, columns: Cells, exported: Cells, where: str) -> Cells:
        """Return the table's columns. One that was added since the export stays as it is."""
        originals = {normalise_name(heading): cell for heading, cell in exported}
        restored = []
        for heading, cell in columns:
            original = originals.get(normalise_name(heading), cell)
            if cell.split() != original.split() and heading not in self._warned_of:
                self._warned_of.add(heading)
                logger.warning(
                    "%s: %s is %s, but was %s when it was reviewed; the column is read as it was",
                    *(where, quote(heading), quote(cell), quote(original)),
                )
            restored.append((heading, original))
        return tuple(restored)


def _unguarded(cells: Cells) -> Cells:
    names, values = zip(*cells, strict=True)
    return tuple(zip(unguarded(list(names)), unguarded(list(values)), strict=True))


def _leave_out(columns: Sequence[str], roles: ColumnRoles) -> None:
    """Have a model that is trained on the review leave these columns out of new records too."""
    if roles.text not in columns:
        roles.text = next((name for name in columns if name in TEXT_NAMES), None)
    others = (name for name in columns if name not in (roles.text, roles.id, "id"))
    roles.ignored = tuple(dict.fromkeys((*roles.ignored, *others)))


def _decide(cells: Mapping[str, str], original: str, correction: str) -> tuple[str, str]:
    """Return the decision and the accepted text. Both cells may have been edited by hand."""
    decision, final = _DECISIONS.get(cells["decision"].lower()), cells["final_text"]
    if decision is None:
        raise BadRow(
            f"{quote(cells['decision'])} is not a decision; "
            f"write {APPROVED}, {CORRECTED}, {REJECTED} or {UNDECIDED}"
        )
    if final.count("?") > correction.count("?") and _as_ascii(final) == _as_ascii(correction):
        final = correction  # saved in a code page, which has `?` for the letters that it lacks
    # A spreadsheet that respells a text, as 1.5 for 1.50, does so in both of its cells.
    is_unchanged = final.split() in ([], original.split(), cells.get("original_text", "").split())
    if decision == UNDECIDED and not is_unchanged:
        raise BadRow(f"its final text is new but it has no decision; write {CORRECTED}")
    if decision == CORRECTED and not final:
        raise BadRow(f"it is {CORRECTED} but has no final text; write one")
    if decision in (UNDECIDED, REJECTED):
        return decision, ""
    return (APPROVED, original) if decision == APPROVED and is_unchanged else (CORRECTED, final)


def _as_ascii(text: str) -> str:
    """Replace each run of question marks and other than ASCII characters by one question mark."""
    return re.sub(r"(?:\?|[^\x00-\x7f])+", "?", text)


def _record_of(exported: ExportedText, ignored: tuple[str, ...]) -> Record:
    """Read the record that the page showed, without any fields that are ignored now."""
    optional = ReadOptions(ignore_fields=ignored)
    try:
        return next(records_from_objects([exported.record], remembered=optional))
    except CdecError:
        raise BadRow(DAMAGED) from None
