"""Reading other people's labelled data: spans, InfoTabS's labels, and Rel2Text's sentences."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any

from cdec.errors import CdecError
from cdec.records import Record, records_from_objects
from cdec.records.input_file import read_lines
from cdec.verify.learned.network import Label
from cdec.verify.training.entries import Field, MadeText, parse_text
from cdec.verify.training.labels import (
    ANY,
    BACKED,
    UNMARKED,
    UNSUPPORTED,
    LabelledSpan,
    LabelledText,
)
from cdec.verify.verifier import Code

# People miss about half of the errors that another person marks, so a mark counts for more.
_MARK_WEIGHT = 2.5
_CONTRADICTS = re.compile("contradict|conflict|incorrect|wrong", re.IGNORECASE)
_SHAPE = 'give "table", "text" and "spans": [{"char_start": 0, "char_end": 4}, …]'


def read_rows(path: Path) -> Iterator[tuple[dict[str, Any], Record]]:
    """Yield each JSON line with the record that its `table` or `triples` make."""
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except ValueError as error:
            raise CdecError(
                f"{path}, line {number}: is not valid JSON; write one whole object a line"
            ) from error
        try:
            source = {key: row[key] for key in ("table", "triples") if key in row}
            (record,) = records_from_objects([source or {"table": row["table"]}])
        except (ValueError, TypeError, KeyError, CdecError) as error:
            raise CdecError(f"{path}, line {number}: holds no record; {_SHAPE}") from error
        yield row | {"line": number}, record


def read_spans(path: Path) -> Iterator[LabelledText]:
    """Read texts whose unsupported spans are listed. Every other word counts as supported."""
    for row, record in read_rows(path):
        try:
            text, marks = row["text"], row["spans" if "spans" in row else "unsupported_spans"]
            spans = [LabelledSpan(0, len(text.strip("")), UNMARKED), *map(_marked, marks)]
        except (TypeError, KeyError, AttributeError, ValueError) as error:
            raise CdecError(
                f"{path}, line {row['line']}: lacks a text or its spans; {_SHAPE}"
            ) from error
        for span in spans[1:]:
            if not 0 <= span.start < span.end <= len(text):
                raise CdecError(
                    f"{path}, line {row['line']}: the span {span.start} to {span.end} is not "
                    f"within the text's {len(text)} characters; correct it"
                )
        yield LabelledText(record, text, spans)


def _marked(span: Mapping[str, Any]) -> LabelledSpan:
    prefix = "char_" if "char_start" in span else ""
    kind = span.get("code") or span.get("type")
    label = Label.CONTRADICTED if _CONTRADICTS.search(kind or "") else Label.NOT_IN_RECORD
    answers = frozenset({label}) if kind else UNSUPPORTED
    if kind == Code.UNVERIFIED:  # an audit's own line, which settles nothing about these words
        answers = ANY
    # A table library or a labelling tool may have written 4 as 4.0 or "4".
    start, end = (int(str(span[prefix + key]).removesuffix(".0")) for key in ("start", "end"))
    return LabelledSpan(start, end, answers, weight=_MARK_WEIGHT)


def read_infotabs(path: Path) -> Iterator[LabelledText]:
    for row, record in read_rows(path):
        text = row["text"]
        if row["label"] == "entailed":
            yield LabelledText(record, text, [LabelledSpan(0, len(text), BACKED, weight=0.5)])
            continue
        false = {Label.CONTRADICTED} if row["label"] == "contradicted" else {Label.NOT_IN_RECORD}
        spans = [
            LabelledSpan(0, len(text), ANY),
            LabelledSpan(0, len(text), frozenset(false), somewhere=True),
        ]
        # The subject's name is not the fault. Without this, marking every word would do.
        if (at := text.find(title := record.fields[0][1])) >= 0:
            spans.append(LabelledSpan(at, at + len(title), UNMARKED))
        yield LabelledText(record, text, spans)


def read_relations(path: Path, random: Random) -> Iterator[MadeText]:
    """Join sentences about single triples into entries, each about one subject."""
    parts = []
    for row, record in read_rows(path):
        (subject, relation, value), text = record.triples[0], row["text"]
        said = re.fullmatch(rf"(.*){re.escape(subject)}(.*)", text)
        if said and value in said[1] + "\n" + said[2] and not re.search(r"[][{}*@]", text):
            parts.append((subject, relation, value, said[1], said[2]))
    random.shuffle(parts)
    for start in range(0, len(parts), 3):
        group, fields, texts = parts[start : start + 3], [], []
        subject, as_triples = group[0][0], random.random() < 0.5
        for n, (_, relation, value, *sides) in enumerate(group):
            others = tuple(part[2] for part in random.sample(parts, 2) if part[2] != value)
            fields.append(Field(relation, value, others, subject * as_triples))
            before, after = (
                f"[{side.replace(value, f'*{value}*', 1)}@{n}]" if value in side else side
                for side in sides
            )
            texts.append(before + subject + after)
        named = [] if as_triples else [Field("name", subject)]
        names = ["name"] * len(named) + [str(n) for n in range(len(group))]
        yield MadeText(named + fields, [parse_text(text, names) for text in texts])
