"""Parse RDF triples into plain words."""

import re
from typing import Any

from cdec.records.limits import BadRow, quote
from cdec.records.names import predicate_name
from cdec.records.values import clean, is_nested, to_text

_LITERAL = re.compile(r'"(.*)"(?:@[\w-]+|\^\^.+)?', re.DOTALL)


def parse_triple(item: Any) -> tuple[str, str, str] | None:
    """Parse `[s, p, o]`, `"s | p | o"` or an object with those keys; None if a part is blank."""
    if isinstance(item, str):
        parts = item.split(" | " if item.count(" | ") > 1 else "|", 2)
    elif isinstance(item, dict):
        keys = ("subject", "property" if "property" in item else "predicate", "object")
        parts = [item[key] for key in keys if key in item]
    else:
        parts = list(item) if is_nested(item) else []
    if len(parts) != 3:
        raise BadRow(f"{quote(item)} is not a triple; give a subject, a predicate and an object")
    subject, predicate, value = (clean(to_text(part)) for part in parts)
    triple = (_words(subject), predicate_name(predicate), _words(value))
    return triple if all(triple) else None


def _words(term: str) -> str:
    term = clean(term.replace("_", " "))
    # `"a" and "b"` is not one quoted string.
    while (literal := _LITERAL.fullmatch(term)) and '"' not in literal[1].strip('"'):
        term = clean(literal[1])
    return term
