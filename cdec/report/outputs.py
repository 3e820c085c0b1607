"""The output formats of `cdec-generate`, but for those in `table_files.py`."""

import itertools
import json
import logging
import math
from collections.abc import Iterable
from typing import TextIO

from cdec.records import Record
from cdec.report.controls import Styled, printable
from cdec.report.terminal import coloured, wants_colour
from cdec.results import Generation
from cdec.text.paragraphs import on_one_line

logger = logging.getLogger(__name__)

Results = Iterable[tuple[Record, Generation]]
# Python and some editors break lines at these, which JSON leaves bare.
_LINE_BREAKS = {ord(c): f"\\u{ord(c):04x}" for c in "\x85\u2028\u2029"}

as_line = Generation.to_json


def write_text(out: TextIO, results: Results) -> None:
    colour = wants_colour(out)
    for _, generation in results:
        out.write(Styled(coloured(as_line(generation))) if colour else on_one_line(generation.text))
        print(file=out, flush=True)


def write_jsonl(out: TextIO, results: Results) -> None:
    for _, generation in results:
        print(_json_line(generation), file=out, flush=True)


def write_json(out: TextIO, results: Results) -> None:
    """Write the lines of `jsonl` as one list."""
    out.write("[")
    for index, (_, generation) in enumerate(results):
        out.write(f"{',' if index else ''}\n{_json_line(generation)}")
    out.write("\n]\n")


def _json_line(generation: Generation) -> str:
    return json.dumps(as_line(generation), ensure_ascii=False).translate(_LINE_BREAKS)


def write_fairseq(out: TextIO, results: Results, first: int, step: int) -> None:
    """Write fairseq's lines (logs to base 2), with C- for confidences and V- for the status."""
    for i, (record, best) in zip(itertools.count(first, step), results):
        source = " | ".join(f"{name}: {value}" for name, value in record.fields)
        lines = [f"S-{i}\t{' '.join(source.split())}"]
        lines += [f"T-{i}\t{' '.join(text.split())}" for text in record.references[:1]]
        for generation in (best, *best.alternatives):
            kept, logs = generation.kept_tokens, generation.log_probabilities
            score = generation.score / math.log(2)
            lines += [
                f"H-{i}\t{score:.4f}\t{' '.join(token.token for token in kept)}",
                f"D-{i}\t{score:.4f}\t{on_one_line(generation.text)}",
                f"P-{i}\t{' '.join(f'{x / math.log(2):.4f}' for x in logs)}",
                f"C-{i}\t{' '.join(f'{token.confidence:.4f}' for token in kept)}",
            ]
            if generation.status:
                lines.append(f"V-{i}\t{generation.status}\t{generation.reason or ''}")
        print("\n".join(lines), file=out)


# The formats that need nothing but the results.
FORMATS = {"text": write_text, "jsonl": write_jsonl, "json": write_json}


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
