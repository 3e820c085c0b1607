"""The output formats of `cdec-generate`."""

import csv
import itertools
import json
import logging
import math
import pickle
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TextIO

from cdec.records import Record, normalise_name
from cdec.report.page import write_page
from cdec.report.spreadsheet import safe_cell
from cdec.report.terminal import coloured, printable, wants_colour
from cdec.results import Generation

logger = logging.getLogger(__name__)

Results = Iterable[tuple[Record, Generation]]
# Python and some editors break lines at these, which JSON leaves bare.
_LINE_BREAKS = {ord(c): f"\\u{ord(c):04x}" for c in "\x85\u2028\u2029"}

as_line = Generation.to_json


def write_text(out: TextIO, results: Results) -> None:
    colour = wants_colour(out)
    for _, generation in results:
        print(coloured(as_line(generation)) if colour else generation.text, file=out, flush=True)


def write_jsonl(out: TextIO, results: Results) -> None:
    for _, generation in results:
        line = json.dumps(as_line(generation), ensure_ascii=False).translate(_LINE_BREAKS)
        print(line, file=out, flush=True)


def write_csv(out: TextIO, results: Results) -> None:
    """Write the input's columns, then the text. Rows wait on disk until all columns are known."""
    columns: dict[tuple[str, int], None] = {}
    with tempfile.TemporaryFile() as waiting:
        count, added = 0, ["text"]
        for record, generation in results:
            cells = dict(
                _number_repeats(record.columns or (("id", str(record.id)), *record.fields))
            )
            columns.update(dict.fromkeys(cells))
            own = [generation.text]
            if generation.status:
                own += [generation.status, generation.reason or ""]
                added = ["text", "status", "reason"]
            pickle.dump((cells, own), waiting)
            count += 1
        taken = {normalise_name(name) for name, _ in columns}
        while not taken.isdisjoint(added):
            added = [f"generated_{name}" for name in added]
        writer = csv.writer(out)
        writer.writerow([*(safe_cell(name) for name, _ in columns), *added])
        waiting.seek(0)
        for _ in range(count):
            cells, own = pickle.load(waiting)
            writer.writerow(map(safe_cell, [*(cells.get(column, "") for column in columns), *own]))


def _number_repeats(cells: Iterable[tuple[str, str]]) -> Iterator[tuple[tuple[str, int], str]]:
    """Key each cell by its name and occurrence, so that a repeated name gets several columns."""
    seen: dict[str, int] = {}
    for name, value in cells:
        seen[name] = seen.get(name, 0) + 1
        yield (name, seen[name]), value


def write_fairseq(out: TextIO, results: Results, first: int, step: int) -> None:
    """Write fairseq's lines (logs to base 2), with C- for confidences and V- for the status."""
    for i, (record, best) in zip(itertools.count(first, step), results):
        source = " | ".join(f"{name}: {value}" for name, value in record.fields)
        lines = [f"S-{i}\t{' '.join(source.split())}"]
        lines += [f"T-{i}\t{' '.join(text.split())}" for text in record.references[:1]]
        for generation in (best, *best.alternatives):
            kept, logs = generation._kept()
            score = generation.score / math.log(2)
            lines += [
                f"H-{i}\t{score:.4f}\t{' '.join(token.token for token in kept)}",
                f"D-{i}\t{score:.4f}\t{generation.text}",
                f"P-{i}\t{' '.join(f'{x / math.log(2):.4f}' for x in logs)}",
                f"C-{i}\t{' '.join(f'{token.confidence:.4f}' for token in kept)}",
            ]
            if generation.status:
                lines.append(f"V-{i}\t{generation.status}\t{generation.reason or ''}")
        print("\n".join(lines), file=out)


def write_html(
    out: TextIO, systems: Sequence[Results], names: Sequence[str], title: str, threshold: float
) -> None:
    """Write the review page, with the systems' texts for each record side by side."""

    def rows() -> Iterator[tuple[Record, list[dict[str, Any]]]]:
        for results in zip(*systems, strict=True):
            records, generations = zip(*results, strict=True)
            yield records[0], list(map(as_line, generations))

    write_page(out, rows(), names, title=title, threshold=threshold)


# The formats that need nothing but the results.
FORMATS = {"text": write_text, "jsonl": write_jsonl, "csv": write_csv}


def log_progress(results: Results) -> Results:
    for count, result in enumerate(results, 1):
        if count % 10_000 == 0:
            logger.info("%d records done", count)
        yield result


def log_statuses(results: Results, each: bool) -> Results:
    """Pass the results through, then log how many are checked.

    With `each`, also log every text that needs review: plain text has no room for a status.
    """
    total = checked = 0
    for total, (record, generation) in enumerate(results, 1):
        if generation.status == "checked":
            checked += 1
        elif each:
            reason = printable(generation.reason or "")
            logger.warning("line %d (id %s) needs review: %s", total, record.id, reason)
        yield record, generation
    logger.info("%d of %d texts are checked; %d need review", checked, total, total - checked)
