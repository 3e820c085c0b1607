"""A blind rating sheet (section 5.1 of the paper), and the key that says whose text is whose."""

import hashlib
import io
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct, ValidationError, convert, to_builtins

from cdec.errors import CdecError
from cdec.files import refuse_existing, replacing
from cdec.metrics.hypotheses import System
from cdec.metrics.normaliser import Normaliser
from cdec.records import Record
from cdec.report.table_files import write_table
from cdec.review.fields import shown_fields

SHEET, KEY, RUBRIC = "sheet.csv", "key.json", "instructions.txt"
ANSWERS = ("faithful", "coverage", "fluency")
_KEY_VERSION = 1

_RUBRIC = """\
How to fill in sheet.csv

Each row has a record, what a person wrote about it (the reference, if there is one) and a
text to rate. Rate each text by itself, without asking other raters. Answer all three
questions, or leave all three blank to skip the row.

faithful   yes or no
    Yes if the record or the reference backs everything that the text says. An obvious
    inference is backed. One wrong, unbacked or senseless claim makes it no. So does the
    present tense for what has ended, and a unit or a kind of thing that is not given, unless
    it is certainly right.

coverage   0, 1, 2, ...
    The number of the record's lines whose information the text gives correctly. Lines that
    say the same thing, such as a name and a full name, count once.

fluency    fluent, mostly or not
    Fluent: an editor would print the wording unedited. Mostly: it is robotic ("Its type is
    television"), or has a small slip. Not: it breaks off, repeats itself or makes no sense.
    Ignore capitals and the spaces around punctuation.

A row with no text is yes, 0, not. The notes column is yours. You may sort the rows, but
leave the item column as it is. Save your copy under a new name, as CSV or as a workbook.
"""


class KeyRecord(Struct):
    id: str | int
    fields: Annotated[int, Meta(ge=0)]  # the most that a text can cover
    items: list[str]  # for each system; those that wrote the same text share an item


class StudyKey(Struct):
    """The content of `key.json`: which row of the sheet holds each system's text."""

    version: int
    systems: Annotated[list[str], Meta(min_length=1)]
    records: list[KeyRecord]

    def __post_init__(self) -> None:
        if any(len(record.items) != len(self.systems) for record in self.records):
            raise ValueError("a record needs one item for each system")


def write_study(
    folder: Path,
    records: Sequence[Record],
    systems: Sequence[System],
    *,
    sample: int,
    seed: int,
    overwrite: bool,
) -> StudyKey:
    """Write the sheet, the rubric and the key for `sample` records, the same for each system."""
    if folder.exists() and not folder.is_dir():
        raise CdecError(f"{folder}: is a file; give --destdir a folder")
    for name in (SHEET, KEY, RUBRIC):
        refuse_existing(folder / name, overwrite)
    rng = random.Random(seed)
    rows = [["item", "record", "reference", "text", *ANSWERS, "notes"]]
    key = StudyKey(_KEY_VERSION, [system.name for system in systems], [])
    # Texts of one record stay together: it is read once, and half a sheet still compares systems.
    for position in _sample(len(records), sample, rng):
        record = records[position]
        fields = shown_fields(record)
        table = "\n".join(f"{field.name}: {' '.join(field.words)}" for field in fields)
        references = "\n".join(map(_detokenised, record.references))
        shown = [_detokenised(system.texts[position]) for system in systems]
        items = {text: _item_id(position, table, text) for text in shown}
        for text in rng.sample(sorted(items), len(items)):
            rows.append([items[text], table, references, text, "", "", "", ""])
        key.records.append(KeyRecord(record.id, len(fields), [items[text] for text in shown]))
    sheet = io.StringIO()
    write_table(sheet, rows, "csv", for_excel=True)
    # File by file, since the folder may also hold filled sheets.
    contents = {KEY: json.dumps(to_builtins(key)) + "\n", RUBRIC: _RUBRIC, SHEET: sheet.getvalue()}
    for name, content in contents.items():
        with replacing(folder / name) as draft:
            draft.write_bytes(content.encode(errors="replace"))
    return key


def read_key(path: Path) -> StudyKey:
    """Read a study's key, given the file or the folder that holds it."""
    if path.is_dir():
        path /= KEY
    cure = f"give --key the {KEY} that cdec-rate write made"
    try:
        data = json.loads(path.read_bytes())
        if data["version"] != _KEY_VERSION:
            raise CdecError(f"{path}: was written by another version of cdec; upgrade cdec")
        return convert(data, StudyKey)
    except OSError as error:
        raise CdecError(f"{path}: cannot be read ({error.strerror}); {cure}") from None
    except (ValidationError, ValueError, KeyError, TypeError):
        raise CdecError(f"{path}: is not the key of a rating sheet; {cure}") from None


def _sample(count: int, size: int, rng: random.Random) -> list[int]:
    """Draw `size` of `count` positions in random order, by reservoir sampling.

    `random.sample` would give a seed other records than the sheets that users already have.
    """
    kept = list(range(min(size, count)))
    for position in range(size, count):
        if (slot := rng.randrange(position + 1)) < size:
            kept[slot] = position
    rng.shuffle(kept)
    return kept


def _detokenised(text: str) -> str:
    """Detokenise a text, whose spacing would otherwise tell raters which system wrote it."""
    return " ".join(Normaliser(tokenised=False).detokenise(text).split())


def _item_id(position: int, table: str, text: str) -> str:
    """Derive a row's id from its content, so that another study's sheet fails against this key."""
    digest = hashlib.sha256(json.dumps([position, table, text]).encode()).hexdigest()
    return "t" + digest[:10]  # the letter stops a spreadsheet from reading a number
