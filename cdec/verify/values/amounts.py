"""Reading numbers with their units, in a text or in a value."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cdec.verify.grammar import SCALES
from cdec.verify.rules.lexicon.units import CURRENCY_SIGNS, MEASURED, MEASURES, SHORT_SCALES
from cdec.verify.values.terms import Term, TokenType


class Unit(NamedTuple):
    dimension: str
    name: str
    size: float


class Quantity(NamedTuple):
    at: int  # the number's term
    end: int  # past the number and its scale
    amount: float
    step: float  # what its last digit counts
    units: frozenset[Unit]  # all that its unit could be; none for a bare number
    unit_at: int  # -1 if no term gives the unit

    @property
    def dimensions(self) -> set[str]:
        return {unit.dimension for unit in self.units}


def _spellings() -> dict[str, frozenset[Unit]]:
    table: defaultdict[str, frozenset[Unit]] = defaultdict(frozenset)
    for dimension, entries in MEASURES.items():
        for entry in entries.split():
            size, names = entry.split(":")
            unit = Unit(dimension, names.split(",")[0], float(size))
            for name in names.split(","):
                for spelling in (name, name + "s") if len(name) > 1 else (name,):
                    table[spelling] |= {unit}
    return dict(table)


_UNITS = _spellings()
_SCALES = SCALES | SHORT_SCALES
_DIMENSIONS = {name: dimension for dimension, names in MEASURED.items() for name in names.split()}
_BETWEEN = ("-", "°", "degree", "degrees")
_DEGREES = {"c": "celsius", "f": "fahrenheit"}
# A text with none of these has only bare numbers.
MEASURING = frozenset([*_UNITS, *SHORT_SCALES, *_BETWEEN[1:]])


def quantity_at(terms: Sequence[Term], i: int) -> Quantity | None:
    if terms[i].type is not TokenType.NUMBER:
        return None
    try:
        amount = float(terms[i].key)
    except ValueError:  # 1.2.3
        return None
    after = [term.key for term in terms[i + 1 : i + 5]] + [""] * 4
    signed = i > 0 and terms[i - 1].key in CURRENCY_SIGNS
    scale = 1e6 if signed and after[0] == "m" else _SCALES.get(after[0], 1)
    j = int(scale > 1)
    end = i + 1 + j
    if signed:
        name, unit_at = terms[i - 1].key, i - 1
    else:
        skipped = after[j] in _BETWEEN
        j += skipped
        name = _DEGREES.get(after[j], after[j]) if skipped and after[j - 1] != "-" else after[j]
        unit_at = i + 1 + j
        if name in CURRENCY_SIGNS and after[j + 1][:1].isdecimal():
            name = ""  # it belongs to the next number
    units = _UNITS.get(name, frozenset())
    step = scale / 10 ** min(len(terms[i].key.partition(".")[2]), 20)
    return Quantity(i, end, amount * scale, step, units, unit_at if units else -1)


@lru_cache(maxsize=1 << 12)
def implied_by(field: str) -> tuple[frozenset[Unit], str | None]:
    """The unit in a name such as `price_usd`, and the dimension of one such as `price`."""
    parts = field.split("_")
    # `start_year` holds a date, and `price_per_kg` no weight.
    named = len(parts) > 1 and parts[-1] not in ("year", "month", "day", "min")
    units = _UNITS.get(parts[-1]) if named and "per" not in parts else None
    return units or frozenset(), _DIMENSIONS.get(parts[-1])
