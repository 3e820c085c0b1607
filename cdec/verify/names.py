"""Finding the fields that name what a record is about."""

import re

from cdec.records import Record
from cdec.records.record import Fact

# These words leave a name or a title the subject's own. `leader_name` is someone else's.
_OWN = re.compile(r"(?:full|birth|native|official)?_?name|(?:display|article|page)_?(?:name|title)")


def is_name_field(field: str) -> bool:
    """Does a field of this name hold the subject's name, whatever else the record has?"""
    return _OWN.fullmatch(field) is not None


def subject_names(record: Record) -> list[Fact]:
    """Return the facts that name the subject; failing any, the first such as `hotel_name`."""
    facts = record.facts
    own = [fact for fact in facts if is_name_field(fact.name)]
    return own or [fact for fact in facts if fact.name.endswith(("name", "title"))][:1]
