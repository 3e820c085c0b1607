"""What a template's variables hold. Printing any of them marks it with its field."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

from babel.lists import format_list
from jinja2 import ChainableUndefined

from cdec.records import Fact
from cdec.records.names import loose_name
from cdec.writers.wording.template import marks
from cdec.writers.wording.template.printing import (
    Reading,
    Style,
    listed_items,
    locale_of,
    number_text,
    read,
    rounded,
)

CURRENCIES = {"$": "USD", "£": "GBP", "€": "EUR", "₹": "INR", "¥": "JPY"}
SERIAL = "serial"  # "A, B, and C", but "A and B"
_SEPARATORS = (r"\s*\|\s*", r"\s*;\s*", r" / ", r"\s*(?:,(?!\d)|, )\s*(?![^()]*\))")


class Empty(ChainableUndefined):
    """An empty cell. It is false, neither more nor less than anything, and prints as a hole."""

    __slots__ = ()

    @property
    def _hole(self) -> str:
        return f"{marks.HOLE}{self._undefined_name or 'a list'}{marks.HOLE}"

    def __str__(self) -> str:
        return self._hole

    def __eq__(self, other: object) -> bool:
        return other is None or isinstance(other, Empty) or other == ""

    def __call__(self, *_: object, **__: object) -> "Empty":  # type: ignore[override]
        return self

    def _never(self, _: object) -> bool:
        return False

    __lt__ = __le__ = __gt__ = __ge__ = _never  # type: ignore[assignment]
    __hash__ = ChainableUndefined.__hash__


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[["Value", Any], bool]:
    def method(self: "Value", other: Any) -> bool:
        own, others = self.reading.number, number_of(other)
        if own is not None and others is not None:
            measures = {v.measure for v in (self, other) if isinstance(v, Value) and any(v.measure)}
            return len(measures) < 2 and compare(own, others)
        if self.reading.day and isinstance(other, str):
            day = other.reading.day if isinstance(other, Value) else None
            return compare(self.reading.day.isoformat(), day.isoformat() if day else other[:])
        return isinstance(other, str) and compare(self.cell, getattr(other, "cell", other))

    return method


class Value(str):
    """A cell. As a string it is the printed text; it also compares as its number or its code.

    What a string method makes of it is a plain string, and so counts as the template's own words.
    """

    cell: str
    facts: tuple[Fact, ...]
    style: Style
    reading: Reading
    is_calculated = False

    @classmethod
    def of(cls, fact: Fact, style: Style, cell: str | None = None) -> "Value":
        """Read a fact's value, or else the part of it that is `cell`."""
        cell = fact.value if cell is None else cell
        reading = read(cell, style)
        value = cls(reading.text)
        value.cell, value.facts, value.style, value.reading = cell, (fact,), style, reading
        return value

    @property
    def text(self) -> str:
        return self[:]

    @property
    def measure(self) -> tuple[str, str]:
        """Its unit and its currency: the cell's own, or else its column's."""
        own = "".join(self.reading.affixes).strip()
        if not own:
            return self.style.column.unit, self.style.column.currency
        return ("", CURRENCIES[own]) if own in CURRENCIES else (own, "")

    def written(self, text: str) -> "Value":
        """Return the same value, spelled another way."""
        value = Value(text)
        vars(value).update(vars(self))
        return value

    def explained(self, **column: Any) -> "Value":
        """Return the value as it would print if its column had this unit, currency or format."""
        style = self.style._replace(column=replace(self.style.column, **column))
        if self.is_calculated and self.reading.number is not None:
            return calculated(self.reading.number, style, self.facts)
        return Value.of(self.facts[0], style, self.cell)

    def items(self) -> list["Value"]:
        """Split a cell that holds a list."""
        if listed := listed_items(self.cell):
            return [Value.of(self.facts[0], self.style, cell) for cell in listed]
        own = self.style.column.separator
        is_item = isinstance((self.facts[0].path or ("",))[-1], int)  # of a list already
        if self.reading.number is None and not (self.reading.day or is_item):
            for separator in [rf"\s*{re.escape(own)}\s*"] if own else _SEPARATORS:
                if len(cells := [*filter(None, re.split(separator, self.cell))]) > 1:
                    items = (Value.of(self.facts[0], self.style, cell) for cell in cells)
                    return [item for item in items if item.text]
        return [self]

    def __str__(self) -> str:
        return marks.marked(self.text, [fact.position for fact in self.facts], self.is_calculated)

    def __iter__(self) -> Iterator[str]:
        return iter(self.items())

    def __reversed__(self) -> Iterator[str]:
        return reversed(self.items())

    def __bool__(self) -> bool:
        return self.reading.is_true

    def __float__(self) -> float:
        return float(self.cell if self.reading.number is None else self.reading.number)

    def __int__(self) -> int:
        return int(float(self))

    __index__ = __int__

    def __contains__(self, part: object) -> bool:
        return any(marks.unmarked(part).casefold() in own.casefold() for own in (self, self.cell))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bool):
            return bool(self) is other
        if (number := number_of(other)) is not None:
            return self.reading.number == number
        own = (self.cell.casefold(), self.casefold())
        return isinstance(other, str) and other.casefold() in own

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.text)

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


class Items(list[Any]):
    """The values of a repeated field, which print as "S, M and L"."""

    def __init__(self, items: Sequence[Any], lang: str) -> None:
        super().__init__(items)
        self.lang = lang

    def __str__(self) -> str:
        return series(self, self.lang)


class Entry(dict[str, Any]):
    """A nested object. It prints as its first value, with the others in brackets."""

    def find(self, name: str) -> Any:
        found = (value for key, value in self.items() if loose_name(key) == loose_name(name))
        return self[name] if name in self else next(found, Empty(name=name))

    def __str__(self) -> str:
        (_, first), *others = self.items()
        rest = ", ".join(f"{key.replace('_', ' ')} {value!s}" for key, value in others)
        return f"{first!s} ({rest})" if rest else str(first)


def number_of(value: object) -> Decimal | None:
    if isinstance(value, Value):
        return value.reading.number
    return (
        Decimal(str(value)) if isinstance(value, int | float) and value is not bool(value) else None
    )


def calculated(number: Decimal, style: Style, facts: Sequence[Fact]) -> Value:
    """Make a value of a number that was worked out from these facts."""
    shown = number if style.column.currency else number.normalize()
    if int(number.as_tuple().exponent) < -2:
        shown = rounded(number, 2 if abs(number) >= 1 else 2 - number.adjusted()).normalize()
    text = number_text(shown, style)
    value = Value(text)
    value.cell, value.facts, value.style = f"{number:f}", tuple(dict.fromkeys(facts)), style
    value.reading, value.is_calculated = Reading(text, bool(number), number, is_bare=True), True
    return value


def series(items: Sequence[Any], lang: str, last: str = "and") -> str:
    """Join items as a language does. `last` is "and", "or", SERIAL, or the words themselves."""
    texts, locale = list(map(str, items)), locale_of(lang)
    if len(texts) < 2:
        return "".join(texts)
    if not last:
        return " ".join(texts)
    is_usual = last in ("and", "or")
    if is_usual and locale.language != "en":
        return format_list(texts, "or" if last == "or" else "standard", locale)
    *others, final = texts
    # Items that hold commas of their own would run together.
    seen = " ".join(others)
    seen = re.sub(r"\([^()]*\)", "", seen) if ", " in seen else ""
    has_commas = ", " in seen
    comma = "; " if len(others) > 1 and re.search(r", (?!\d{4}\b)", seen) else ", "
    if last == SERIAL:
        last = ", and" if len(others) > 1 else "and"
    before = "" if last.startswith((",", ";")) else comma[0] * has_commas + " "
    return f"{comma.join(others)}{before}{last.strip()} {final}"
