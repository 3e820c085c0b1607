"""The review page: one HTML file that holds its own data, style and script."""

import base64
import hashlib
import html
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from string import Template
from typing import Any, TextIO

from cdec.records import review_cell, reviewed
from cdec.records.nesting import record_to_object
from cdec.records.record import Record
from cdec.report.lines import MarkedWord, is_audit, words_of
from cdec.results import CHECKED
from cdec.review import sampling
from cdec.review.columns import ReviewColumns
from cdec.review.fields import ShownField, shown_fields, source_fields
from cdec.text.words import plain

_SCRIPTS = (
    "page-data.js", "page-decisions.js", "page-export.js", "page-card.js", "page-evidence.js",
    "page-place.js", "page-review.js", "page-keys.js", "page-clicks.js", "page.js",
)  # fmt: skip
_UNIT = 10_000  # shares travel as whole numbers, which are shorter and compare exactly


def write_page(
    out: TextIO,
    rows: Iterable[tuple[Record, Sequence[Mapping[str, Any]]]],
    systems: Sequence[str],
    *,
    title: str,
    threshold: float,
    ignored: Iterable[str] = (),
) -> None:
    """Write the page as `rows` arrive. A row is a record and one `jsonl` line for each system.

    `threshold` is where the slider starts. Until it moves, each line's own `deleted` or
    `supported` decides which words are marked. Only ASCII is written, so any encoding will do.
    `ignored` names the columns of `--ignore-fields`, which stay out of the page and its export.
    """
    style = _asset("page.css")
    script = '"use strict";\n' + "".join(map(_asset, _SCRIPTS))
    head, middle, tail = _asset("page.html").split("$lines\n")
    parts = {
        "title": html.escape(title).encode("ascii", "xmlcharrefreplace").decode(),
        "style": style,
        "style_hash": _hash(style),
        "script_hash": _hash(script),
    }
    out.write(Template(head).substitute(parts))
    columns, content, checked = ReviewColumns(ignored), hashlib.sha256(), 0
    for record, lines in rows:
        if len(lines) != len(systems):
            raise ValueError(f"record {record.id}: {len(lines)} texts for {len(systems)} systems")
        stored = json.dumps(record_to_object(record), separators=(",", ":"))
        out.write(_json([*_row(record, lines), stored]) + "\n")
        columns.add(record)
        texts = [(line["text"], line.get("status")) for line in lines]
        content.update(_json([stored, texts]).encode())
        checked += sum(status == CHECKED for _, status in texts)
    out.write(middle)
    table = columns.finish()
    out.writelines(_json(cells) + "\n" for cells in table.rows)
    # The browser keeps decisions under the fingerprint, so a page of other texts starts afresh.
    # It is the sample's seed too: nobody can try seeds until one gives a flattering sample.
    fingerprint = content.hexdigest()[:16]
    settings = {
        "systems": list(systems),
        "threshold": _share(threshold),
        "fingerprint": fingerprint,
        "draw": sampling.draw(fingerprint, checked, sampling.LARGEST_SAMPLE),
        "headings": table.headings,
        "added": [table.prefix + name for name in reviewed.COLUMNS],
        "header": {"format": review_cell.FORMAT, "format_version": review_cell.VERSION},
        "withheld": table.withheld,
    }
    out.write(Template(tail).substitute(script=script, settings=_json(settings)))


def _row(record: Record, lines: Sequence[Mapping[str, Any]]) -> list[object]:
    """What is shown of a row, in the layout that `page-data.js` reads."""
    fields = shown_fields(record)
    texts = {line["text"] for line in lines}
    return [
        str(record.id),
        [(field.name, " ".join(field.words)) for field in fields],
        [" ".join(map(plain, text.split())) for text in record.references if text not in texts],
        [_text(line, fields) for line in lines],
    ]


def _text(line: Mapping[str, Any], fields: Sequence[ShownField]) -> list[object]:
    return [
        line["text"],
        line.get("status"),
        _share(line["faithfulness"]) if is_audit(line) else None,
        _names(line.get("evidence")),
        _words(line, fields),
        _notes(line),
        [[choice["up_to"], _words(choice, fields)] for choice in line.get("by_threshold", ())],
    ]


def _words(line: Mapping[str, Any], fields: Sequence[ShownField]) -> list[object]:
    words = words_of(line)
    return list(map(_word, words, source_fields(fields, words)))


def _notes(line: Mapping[str, Any]) -> list[tuple[str, str]]:
    """List the notes under a text, each as a label and a message."""
    spans = line.get("unsupported_spans") or ()
    notes = [(f"“{span['text']}”", span["reason"]) for span in spans if span.get("reason")]
    if line.get("ill_formed"):
        notes.append(("Ill-formed", line["ill_formed"]))
    # An audit's reason repeats the notes above, unless it is about words that were not judged.
    if line.get("reason") and not notes:
        notes.append(("Note" if line["status"] == CHECKED else "Reason", line["reason"]))
    elif line.get("caveat"):
        notes.append(("Note", line["caveat"]))
    return notes


def _word(word: MarkedWord, field: int | None) -> list[object]:
    token = word.token
    cells: list[object] = [
        plain(word.text),
        word.space + 2 * word.marked + 4 * word.is_inferred + 8 * word.is_unverified,
        _share(word.value) or 0,
        field,
        None if field is None else token["source"]["index"],
        _names(token.get("evidence")),
        _share(token.get("attention")),
        _share(token.get("base_probability")),
        _share(token.get("probability")),
    ]
    while cells[-1] is None:
        cells.pop()
    return cells


def _share(value: float | None) -> int | None:
    if value is None or math.isnan(value):
        return None
    # Rounded down, so a word just under a threshold stays under it.
    return math.floor(min(max(value, 0.0), 1.0) * _UNIT + 1e-9)


def _names(evidence: str | Iterable[str] | None) -> str | None:
    if not evidence:
        return None
    return evidence if isinstance(evidence, str) else ", ".join(evidence)


def _json(value: object) -> str:
    # With no "<" in it, nothing in the data can close the element that holds it.
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _asset(name: str) -> str:
    return files("cdec.review").joinpath(name).read_text(encoding="ascii")


def _hash(text: str) -> str:
    """For the content security policy, which lets only this very style and script run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
