"""The forms in which `cdec-audit` writes, and the reference-free table of `cdec-score`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, TextIO

from cdec.records import Record
from cdec.report.controls import Styled, printable
from cdec.report.lines import words_of
from cdec.report.tables import aligned
from cdec.report.terminal import coloured, wants_colour
from cdec.verify.verdict import Verdict

_MOST_FIELDS = 40

# Each record with a verdict for each system; or, if no system is named, for each of its own texts.
AuditedRows = Iterable[tuple[Record, Sequence[Verdict]]]


def write_lines(out: TextIO, rows: AuditedRows, systems: Sequence[str], output_format: str) -> None:
    lines = (
        verdict.to_json() | ({"system": systems[i]} if len(systems) > 1 else {})
        for _, verdicts in rows
        for i, verdict in enumerate(verdicts)
    )
    colour = wants_colour(out)
    if output_format == "json":
        out.write("[")
        for index, line in enumerate(lines):
            out.write(f"{',' if index else ''}\n{json.dumps(line, ensure_ascii=False)}")
        out.write("\n]\n")
    elif output_format == "jsonl":
        for line in lines:
            print(json.dumps(line, ensure_ascii=False), file=out)
    else:
        for line in lines:
            out.write(Styled(audit_text(line, colour) + "\n"))


def write_summary(out: TextIO, summary: Mapping[str, Any], output_format: str) -> None:
    plain = output_format == "text"
    print(_summary_text(summary) if plain else json.dumps(summary, ensure_ascii=False), file=out)


def audit_text(line: Mapping[str, Any], colour: bool) -> str:
    """Format a `jsonl` line for people: its id, score and text, then a line for each fault."""
    head = [
        line["id"],
        *([line["system"]] if "system" in line else []),
        f"{line['faithfulness']:.2f}",
    ]
    text = coloured(line) if colour else printable(_bracketed(line))
    notes = [f"{span['text']}: {span['reason']}" for span in line["unsupported_spans"]]
    notes += [f"ill-formed: {line['ill_formed']}"] * bool(line["ill_formed"])
    notes += [line["caveat"]] if line.get("caveat") else []
    first = "\t".join([*(printable(str(cell)) for cell in head), text])
    return "\n".join([first, *(f"\t\t{printable(note)}" for note in notes)])


def failure(verdict: Verdict) -> str:
    """Say why a text failed a gate: a line for the text, then one for each span and flaw."""
    line = verdict.to_json()
    notes = [
        f"characters {span['char_start']}-{span['char_end']} “{span['text']}”: {span['reason']}"
        for span in line["unsupported_spans"]
    ]
    notes += verdict.objections()[len(notes) :]
    if not notes:
        weakest = min(verdict.tokens, key=lambda word: word.support)
        notes.append(f"no word is marked; the least supported is “{weakest.token}”")
    head = f"id {verdict.id!r} fails, at {verdict.faithfulness:.2f}"
    return "\n".join(map(printable, [head, *(f"  {note}" for note in notes)]))


def _bracketed(line: Mapping[str, Any]) -> str:
    parts = []
    for marked, group in groupby(words_of(line), key=lambda word: word.marked):
        words = list(group)
        text = "".join(" " * word.space + word.text for word in words)
        parts.append(f"{' ' * words[0].space}[[{text.lstrip()}]]" if marked else text)
    return "".join(parts)


def _summary_text(report: Mapping[str, Any]) -> str:
    lines = [
        f"{report['texts']} texts; mean faithfulness {report['faithfulness']:.2f}",
        f"{report['divergent']:.1f}% of texts and {report['unsupported_words']:.1f}% of words "
        f"are unsupported; {report['ill_formed']:.1f}% of texts are ill-formed",
        f"{report['unverified']:.1f}% of texts have no error, but a claim that is unverified",
        f"{report['fields_covered']:.1f} fields covered a text",
        "",
    ]
    fields = report["fields"][:_MOST_FIELDS]
    shares = ("stated", "contradicted", "unsupported_words")
    rows = [["field", "texts", "stated", "contradicted", "unsupported words"]]
    rows += [
        [printable(field["field"]), str(field["texts"]), *(f"{field[k]:.1f}%" for k in shares)]
        for field in fields
    ]
    lines += aligned(rows)
    if rest := len(report["fields"]) - len(fields):
        lines.append(f"and {rest} rarer fields, which --output-format jsonl lists")
    if phrases := report["commonest_unsupported"]:
        lines += ["", "  texts  commonest unsupported words"]
        lines += [f"{phrase['texts']:7}  {printable(phrase['text'])}" for phrase in phrases]
    return "\n".join(lines)


def support_table(result: Mapping[str, Any]) -> str:
    """The reference-free columns of `result`, which is what `cdec-score --json` prints."""
    rows = [["system", "faithfulness", "unsupported words", "fields", "ill-formed"]]
    for system in result["systems"]:
        rows.append(
            [
                system["name"],
                f"{system['faithfulness']:.3f}",
                f"{system['unsupported_words']:.1f}%",
                f"{system['fields_covered']:.2f}",
                f"{system['ill_formed']:.1f}%",
            ]
        )
    table = "\n".join(aligned(rows))
    return f"{table}\n\nevidence: {', '.join(result['evidence'])}"
