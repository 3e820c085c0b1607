"""Telling a pretrained model which tense to write in."""

import json
from functools import lru_cache
from typing import TYPE_CHECKING

from cdec.records import Record
from cdec.records.record import Fact
from cdec.store.trained import Trained
from cdec.text.codec import EncodedRecord

if TYPE_CHECKING:
    from cdec.verify.statistics.tense import TenseModel
    from cdec.verify.tense import Tense


@lru_cache(maxsize=4)
def load_tenses(stored: str | None) -> "TenseModel | None":
    """Parse the content of tenses.json, which only a model that is told its tense has."""
    if stored is None:
        return None
    from cdec.verify.statistics.tense import TenseModel  # its word lists load slowly

    return TenseModel(**json.loads(stored))


def in_tense(record: Record, tense: "Tense | None") -> Record:
    """Put the tense before the record's fields, as a name with no value to copy."""
    if tense is None:
        return record
    # Fields are read in the order of their names, and a space comes before any letter.
    return record.with_facts([Fact(f" {tense}", "", -1, ()), *record.facts])


def encode(trained: Trained, record: Record, as_of: int | None = None) -> EncodedRecord:
    """Encode a record as the model is to read it in the year `as_of`, or else its corpus's."""
    tenses = load_tenses(trained.tenses)
    tense = tenses.choose(record, as_of) if tenses else None
    return trained.codec.encode_record(in_tense(record, tense))
