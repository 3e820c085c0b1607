"""Finding the fields that name what a record is about."""

from cdec.records import Record
from cdec.records.record import Fact

_HEADS = ("name", "title")
# Before one of those, these words leave it the subject's own. `leader_name` is someone else's.
_OWN = frozenset(("", "full", "birth", "native", "official", "display", "article", "page"))


def is_name_field(field: str) -> bool:
    """Does a field of this name hold the subject's name, whatever else the record has?"""
    head = next((head for head in _HEADS if field.endswith(head)), None)
    return head is not None and field != "title" and field.removesuffix(head).rstrip("_") in _OWN


def subject_names(record: Record) -> list[Fact]:
    """Return the facts that name the subject; failing any, the first such as `hotel_name`."""
    facts = record.facts
    own = [fact for fact in facts if is_name_field(fact.name)]
    return own or [fact for fact in facts if fact.name.endswith(_HEADS)][:1]
