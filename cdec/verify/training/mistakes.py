"""Texts that small models wrote about rows, with their mistakes marked.

mistakes/README.md describes the files.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from cdec.records import Record, records_from_objects
from cdec.verify.learned.network import Label
from cdec.verify.training.counterfactuals import can_swap
from cdec.verify.training.entries import CLAIMS, Field
from cdec.verify.training.labels import (
    ABSENT,
    ANY,
    BACKED,
    UNSUPPORTED,
    Answers,
    LabelledSpan,
    LabelledText,
)

FOLDER = Path(__file__).with_name("mistakes")
VALIDATION = FOLDER / "validation.txt"

_MARK = re.compile(r"\{([!~?]?)([^{}]+)\}")
_WORD = re.compile(r"\w+")
# Labellers agree on where a fault is better than on its kind.
_ALSO = {Label.NOT_IN_RECORD: ABSENT | UNSUPPORTED, Label.GUESSED: ABSENT}
_MARK_WEIGHT = 2.0
_AROUND = 28  # characters beside a value, which may name its field


class Description(NamedTuple):
    row: dict[str, str]
    text: str
    marks: Sequence[tuple[int, int, Label]]  # characters

    @property
    def record(self) -> Record:
        return next(records_from_objects([{"table": self.row}]))

    @property
    def is_wrong(self) -> bool:
        return any(label is not Label.PRAISE for _, _, label in self.marks)


def training_descriptions() -> list[Description]:
    paths = sorted(set(FOLDER.glob("*.txt")) - {VALIDATION})
    return [description for path in paths for description in read_descriptions(path)]


def read_descriptions(path: Path) -> Iterator[Description]:
    for block in re.split(r"^# .*\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        headings, *lines = block.splitlines()
        row: dict[str, str] = {}
        for line in lines:
            if line.startswith(">"):
                cells = zip(headings.split("|"), line[1:].split("|"), strict=True)
                row = {heading.strip(): cell.strip() for heading, cell in cells if cell.strip()}
            elif line:
                yield _description(row, line.removeprefix("- "))


def _description(row: dict[str, str], line: str) -> Description:
    text, *rest = _MARK.split(line)
    marks = []
    for sign, marked, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        marks.append((len(text), len(text) + len(marked), CLAIMS[sign]))
        text += marked + following
    return Description(row, text, marks)


def as_written(description: Description) -> LabelledText:
    """Label a text by its marks. Of a mark's words, at least one is at fault, and most are."""
    spans = [LabelledSpan(0, len(description.text), BACKED)]
    for start, end, label in description.marks:
        answers = _ALSO.get(label, frozenset({label}))
        spans.append(LabelledSpan(start, end, answers, weight=_MARK_WEIGHT))
    return LabelledText(description.record, description.text, spans)


def with_changed_row(description: Description, random: Random) -> LabelledText:
    """Make a true text false, by swapping two of the cells that it states, or by dropping one."""
    row, places = dict(description.row), _places(description)
    fields = [Field(heading, row[heading]) for heading in places]
    pairs = [(a.name, b.name) for a in fields for b in fields if can_swap(a, b)]
    answers: Answers
    changed: Sequence[str]
    if pairs and random.random() < 0.75:
        one, other = changed = random.choice(pairs)
        row[one], row[other], answers = row[other], row[one], frozenset({Label.CONTRADICTED})
    else:
        changed, answers = random.sample(list(places), min(1, len(places), len(row) - 1)), ABSENT
        row = {heading: cell for heading, cell in row.items() if heading not in changed}
    labelled = as_written(description._replace(row=row))
    stated = [places[heading] for heading in changed]
    beside = [LabelledSpan(max(0, start - _AROUND), end + _AROUND, ANY) for start, end in stated]
    kept = [LabelledSpan(*place, BACKED) for h, place in places.items() if h not in changed]
    faults = [LabelledSpan(*place, answers, weight=_MARK_WEIGHT) for place in stated]
    return labelled._replace(spans=[*labelled.spans, *beside, *kept, *faults])


def _places(description: Description) -> dict[str, tuple[int, int]]:
    """Find the cells that the text copies once, and whose words stand nowhere else in the row."""
    places, row = {}, description.row
    for heading, cell in row.items():
        rest = " ".join([*row, *(other for name, other in row.items() if name != heading)])
        copy = rf"(?<![\w.,-]){re.escape(cell)}(?![\w-]|[.,]\d)"
        copies = list(re.finditer(copy, description.text, re.IGNORECASE))
        is_alone = set(_WORD.findall(cell.lower())).isdisjoint(_WORD.findall(rest.lower()))
        if len(copies) == 1 and is_alone and len(cell) > 1:
            places[heading] = copies[0].span()
    return places
