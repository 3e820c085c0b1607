"""Read filled rating sheets, and compute the human ratings of the paper's Table 2."""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from decimal import Decimal
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cdec.errors import CdecError
from cdec.metrics.significance import paired_bootstrap
from cdec.records import ReadOptions, read_records
from cdec.records.limits import quote
from cdec.review.agreement import Scale, agreement
from cdec.review.rating_sheet import ANSWERS, SHEET, StudyKey

logger = logging.getLogger(__name__)

MEASURES = ("faithful", "coverage", "fluent", "mostly_fluent", "publishable", "ready")
_SAMPLES = 10_000  # enough to tell the paper's p < .001
_FEW_RECORDS = 30
# Named, or the reader would ask whether `reference` or `text` is meant. Either may be absent.
_COLUMNS = ReadOptions(ignore_fields=("reference", "text"))
_SCALES: tuple[Scale, ...] = ("nominal", "interval", "ordinal")
_NOT, _MOSTLY, _FLUENT = range(3)
_FAITHFUL = {"yes": 1, "y": 1, "true": 1, "1": 1, "no": 0, "n": 0, "false": 0, "0": 0}
_FLUENCY = {
    "fluent": _FLUENT, "f": _FLUENT,
    "mostly": _MOSTLY, "mostly fluent": _MOSTLY, "m": _MOSTLY,
    "not": _NOT, "not fluent": _NOT, "n": _NOT,
}  # fmt: skip


class Rating(NamedTuple):
    faithful: int
    coverage: int
    fluency: int

    def measures(self) -> list[float]:
        """The rating's value for each of `MEASURES`; the shares are on 0–100."""
        readable = self.fluency >= _MOSTLY
        fluent = self.fluency == _FLUENT
        shares = (fluent, readable, self.faithful and readable, self.faithful and fluent)
        return [100 * self.faithful, self.coverage, *(100 * share for share in shares)]


def read_sheet(path: Path, key: StudyKey, encoding: str | None = None) -> dict[str, Rating]:
    """One rater's answers by item. Rows left blank are skipped."""
    fields = {item: record.fields for record in key.records for item in record.items}
    ratings: dict[str, Rating] = {}
    # Rows, not lines, are counted: a record's cell spans many lines, and raters see rows.
    for number, row in enumerate(
        read_records(path, ReadOptions(group_by="", encoding=encoding), remembered=_COLUMNS), 2
    ):
        cells = {name.strip().lower(): " ".join(cell.split()) for name, cell in row.columns}
        if missing := [name for name in ("item", *ANSWERS) if name not in cells]:
            raise CdecError(f"{path}: has no column {missing[0]!r}; fill in a copy of {SHEET}")
        if not any(cells[name] for name in ANSWERS):
            continue
        item = cells["item"]
        where = f"{path}, row {number}, item {quote(item)}"
        if item not in fields:
            raise CdecError(f"{where}: not in the key; use the key that came with this sheet")
        if item in ratings:
            raise CdecError(f"{where}: is rated twice; keep one file for each rater")
        ratings[item] = _rating(cells, fields[item], where)
    if not ratings:
        raise CdecError(f"{path}: no row is rated; fill in {', '.join(ANSWERS)}")
    return ratings


def _rating(cells: Mapping[str, str], fields: int, where: str) -> Rating:
    # A phone ends a word with a full stop, and an East Asian keyboard types in full width.
    typed = {n: unicodedata.normalize("NFKC", cells[n]).lower().removesuffix(".") for n in ANSWERS}
    count = _count(typed["coverage"])
    faithful = _FAITHFUL.get(typed["faithful"])
    fluency = _FLUENCY.get(typed["fluency"])
    if faithful is None:
        name, cure = "faithful", "yes or no"
    elif count is None or count > fields:
        name, cure = "coverage", f"a whole number from 0 to {fields}"
    elif fluency is None:
        name, cure = "fluency", "fluent, mostly or not"
    else:
        return Rating(faithful, count, fluency)
    found = quote(cells[name]) if cells[name] else "blank"
    raise CdecError(f"{where}: {name} is {found}; write {cure}")


def _count(cell: str) -> int | None:
    """Read a whole number however a spreadsheet shows it: 2, 2.0, 2,0 or 2E+00."""
    if not re.fullmatch(r"\d{1,6}([.,]\d+)?(e\+?0?\d)?", cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == int(number) else None


def read_ratings(
    key: StudyKey, paths: Sequence[Path], encoding: str | None = None
) -> dict[str, Any]:
    """Return what `cdec-rate read --json` prints. Each of `paths` is one rater's sheet."""
    by_item: dict[str, list[Rating]] = {}
    for i, path in enumerate(paths):
        if path.resolve() in (earlier.resolve() for earlier in paths[:i]):
            raise CdecError(f"{path}: is given twice; name each rater's sheet once")
        for item, rating in read_sheet(path, key, encoding).items():
            by_item.setdefault(item, []).append(rating)

    # The test is paired, so a record counts only once every system's text for it is rated.
    fully_rated = [r.items for r in key.records if all(item in by_item for item in r.items)]
    if not fully_rated:
        raise CdecError(f"{paths[0]}: no record has all its texts rated; rate more rows")
    if left_out := len(key.records) - len(fully_rated):
        logger.warning(
            "%d of %d records are not fully rated, so not counted", left_out, len(key.records)
        )
    if len(fully_rated) < _FEW_RECORDS:
        logger.warning(
            "with under %d records, intervals and p-values are too hopeful", _FEW_RECORDS
        )

    mean = {item: np.mean([r.measures() for r in rs], 0) for item, rs in by_item.items()}
    systems = [np.array([mean[item] for item in items]) for items in zip(*fully_rated, strict=True)]
    measures = {name: itemgetter(i) for i, name in enumerate(MEASURES)}
    tests = paired_bootstrap(systems, measures, _SAMPLES)
    return {
        "records": len(fully_rated),
        "raters": len(paths),
        "systems": [
            {"name": name} | dict(zip(MEASURES, system.mean(0).tolist(), strict=True)) | test
            for name, system, test in zip(key.systems, systems, tests, strict=True)
        ],
        "agreement": _agreement([ratings for ratings in by_item.values() if len(ratings) > 1]),
    }


def _agreement(shared: Sequence[Sequence[Rating]]) -> dict[str, Any] | None:
    result: dict[str, Any] = {"texts": len(shared)}
    for i, (name, scale) in enumerate(zip(ANSWERS, _SCALES, strict=True)):
        found = agreement(([rating[i] for rating in ratings] for ratings in shared), scale)
        if found is None:
            return None
        result[name] = found._asdict()
    return result
