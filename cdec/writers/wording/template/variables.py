"""Finding the values that a template's variables name in a record."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from cdec.errors import CdecError
from cdec.records import Fact, Record, normalise_name
from cdec.records.blanks import is_blank
from cdec.records.limits import listing, quote
from cdec.records.meanings import Meanings, headings_of
from cdec.records.names import loose_name
from cdec.writers.wording.template.printing import Style
from cdec.writers.wording.template.values import Empty, Entry, Items, Value

CELLS = "cells"  # `cells["Discount %"]` gives a column whose name cannot be a variable
_RESERVED = frozenset(
    ["and", "or", "not", "in", "is", "if", "else", "true", "false", "none", "self", "loop"]
) | {CELLS, "range", "namespace", "choose", "it", "its"}


class Cells:
    """Makes values of facts. In a `required` field, a word such as NA is no blank."""

    def __init__(
        self,
        meanings: Meanings,
        lang: str = "en",
        required: Collection[str] = (),
        yes_or_no: Collection[str] = (),
    ) -> None:
        self.meanings, self.lang = meanings, lang
        self._required, self.yes_or_no = required, yes_or_no
        self.style = lru_cache(maxsize=1 << 12)(self._style)
        self._filled = lru_cache(maxsize=1 << 13)(self._unless_blank)  # most columns repeat values

    def in_language(self, lang: str) -> "Cells":
        return Cells(self.meanings, lang, self._required, self.yes_or_no)

    def value(self, fact: Fact) -> Value:
        value = Value.of(fact, self.style(fact.name))
        if fact.name in self.yes_or_no and fact.value.lower() == "f":
            value.reading = value.reading._replace(is_true=False)
        return value

    def is_blank(self, fact: Fact) -> bool:
        words = self.style(fact.name).column.decoded(fact.value)
        return is_blank(fact.value, fact.name in self._required) if words is None else not words

    def variables(self, record: Record, names: Mapping[str, str]) -> dict[str, Any]:
        """Return the value of each variable. `names` maps them to the columns that they name."""
        by_name = defaultdict(list)
        for fact in record.facts:
            by_name[fact.name].append(fact)
        headings, found = headings_of(record), dict[str, Any]()
        for variable, name in names.items():
            field = field_named(name, headings) or field_named(name, tuple(by_name))
            values = [v for v in map(self._filled, by_name.get(field or "", ())) if v is not None]
            if values:
                found[variable] = Items(values, self.lang) if values[1:] else values[0]
            elif record.paths:
                found[variable] = self._nested([f for f in record.facts if f.path], 0).find(name)
            else:
                found[variable] = Empty(name=name)
        return found

    def _nested(self, facts: Sequence[Fact], depth: int) -> Any:
        """Rebuild the object or the list that holds these facts, `depth` keys down their paths."""
        if len(facts[0].path) == depth:
            return Empty(name=facts[0].name) if self.is_blank(facts[0]) else self.value(facts[0])
        parts = defaultdict(list)
        for fact in facts:
            if len(fact.path) > depth:
                parts[fact.path[depth]].append(fact)
        inner = {key: self._nested(own, depth + 1) for key, own in parts.items()}
        inner = {key: value for key, value in inner.items() if not isinstance(value, Empty)}
        if not inner and depth:
            return Empty(name=facts[0].name)
        if depth and all(isinstance(key, int) for key in inner):
            return Items(list(inner.values()), self.lang)
        return Entry({str(key): value for key, value in inner.items()})

    def _unless_blank(self, fact: Fact) -> Value | None:
        return None if self.is_blank(fact) else self.value(fact)

    def _style(self, name: str) -> Style:
        return Style(name, self.meanings.of(name), self.lang)


@lru_cache(maxsize=1 << 12)
def field_named(name: str, headings: tuple[str, ...]) -> str | None:
    """Return the field whose heading has a name's letters and digits, if there is one."""
    fields = dict.fromkeys(map(normalise_name, headings))
    if normalise_name(name) in fields:
        return normalise_name(name)
    alike = [field for field in fields if loose_name(field) == loose_name(name)]
    if len(alike) > 1:
        raise CdecError(
            f"{quote(name)} could be any of {listing(alike)}; write {CELLS}[{alike[0]!r}]"
        )
    return alike[0] if alike else None


def unknown_names(
    names: Iterable[str], records: Sequence[Record], filled: bool = False
) -> list[str]:
    """Return the names that no record has a column for; or with `filled`, a field."""
    known = set[str]()
    for record in records:
        known.update(key for path in record.paths for key in map(str, path[:1]))
        known.update(dict(record.fields), () if filled else headings_of(record))
    loose = set(map(loose_name, known))
    return [name for name in dict.fromkeys(names) if loose_name(name) not in loose]


def variable_for(heading: str, headings: Iterable[str] = ()) -> str:
    """Return what a template writes for a column: `price_inr` for `Price (INR)`."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", "_", heading)
    name = re.sub(r"[\W_]+", "_", normalise_name(words)).strip("_")
    field = normalise_name(heading)
    rivals = {normalise_name(h) for h in headings if loose_name(h) == loose_name(heading)} - {field}
    is_clear = loose_name(name) == loose_name(field) and (name == field or not rivals)
    return (
        name
        if is_clear and name.isidentifier() and name not in _RESERVED
        else f"{CELLS}[{field!r}]"
    )
