"""Reading numbers with their units, in a text or in a value, and converting between units."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Any, Literal, NamedTuple

from babel.units import format_unit

from cdec.verify.grammar import SCALES, word_set
from cdec.verify.values.terms import Term

# By dimension, under the names that both Babel and pint know. pint cannot choose the units: it
# would read "at" and "us" as two.
_UNITS = {
    "mass": "microgram milligram gram kilogram tonne ounce pound",
    "length": "millimeter centimeter meter kilometer inch foot yard mile",
    "volume": "milliliter centiliter liter gallon pint",
    "duration": "second minute hour day week month year",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "electric": "volt ampere",
    "power": "watt kilowatt horsepower",
    "frequency": "hertz kilohertz megahertz gigahertz",
}
# The spellings that Babel lacks, each after its unit's name.
_MORE_SPELLINGS = {
    "money": "$,dollar,usd,cad,aud £,pound,gbp €,euro,eur ¥,yen,jpy,yuan,cny ₹,rupee,inr franc,chf",
    "mass": "microgram,mcg gram,gramme kilogram,kilo tonne,ton",
    "duration": "hour,h",
    "electric": "ampere,amp milliampere_hour,mah",
    "temperature": "celsius,centigrade fahrenheit kelvin",
    "share": "percent,%",
}
_AMBIGUOUS = word_set("a in t pt second")  # after a number, these are seldom units
# A bare number in such a field has this dimension, in a unit that the record does not give.
_FIELDS = {
    "money": "price cost salary revenue income budget fee",
    "mass": "weight mass",
    "length": "height length width depth elevation altitude diameter distance",
    "duration": "warranty guarantee duration runtime age",
    "temperature": "temperature temp",
    "share": "discount percentage",
}
_CURRENCY_SIGNS = frozenset("$£€¥₹")
_SHORT_SCALES = {"k": 1e3, "mn": 1e6, "bn": 1e9}
_BETWEEN = ("-", "°", "degree", "degrees")  # a number and its unit
_DEGREES = {"c": "celsius", "f": "fahrenheit"}


class Unit(NamedTuple):
    dimension: str
    name: str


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


def may_have_units(keys: Sequence[str]) -> bool:
    """Is any of these terms a unit, or a scale such as the "k" of "85k"?"""
    return any(key in _spellings() or key in _SHORT_SCALES or key in _BETWEEN[1:] for key in keys)


def quantity_at(terms: Sequence[Term], i: int) -> Quantity | None:
    """Read term `i` as a number, with the scale and the unit that stand beside it."""
    amount = terms[i].amount
    if amount is None:
        return None
    after = [term.key for term in terms[i + 1 : i + 5]] + [""] * 4
    signed = i > 0 and terms[i - 1].key in _CURRENCY_SIGNS
    scale = 1e6 if signed and after[0] == "m" else (SCALES | _SHORT_SCALES).get(after[0], 1)
    j = int(scale > 1)
    end = i + 1 + j
    if signed:
        name, unit_at = terms[i - 1].key, i - 1
    else:
        skipped = after[j] in _BETWEEN
        j += skipped
        name = _DEGREES.get(after[j], after[j]) if skipped and after[j - 1] != "-" else after[j]
        unit_at = i + 1 + j
        if name in _CURRENCY_SIGNS and after[j + 1][:1].isdecimal():
            name = ""  # it belongs to the next number
    units = _spellings().get(name, frozenset())
    step = scale / 10 ** min(len(terms[i].key.partition(".")[2]), 20)
    return Quantity(i, end, amount * scale, step, units, unit_at if units else -1)


@lru_cache(maxsize=1 << 12)
def implied_by(field: str) -> tuple[frozenset[Unit], str | None]:
    """Return the unit of a field such as `price_usd`, and the dimension of one like `price`."""
    parts = field.split("_")
    # `start_year` holds a date, and `price_per_kg` no weight.
    named = len(parts) > 1 and parts[-1] not in ("year", "month", "day", "min")
    units = _spellings().get(parts[-1]) if named and "per" not in parts else None
    dimension = next((key for key, names in _FIELDS.items() if parts[-1] in names.split()), None)
    return units or frozenset(), dimension


@lru_cache(maxsize=1 << 14)
def convert(amount: float, unit: Unit, target: Unit) -> float | None:
    """Return the amount in the target unit, or None if there is no fixed rate between the two."""
    if unit == target:
        return amount
    if unit.dimension != target.dimension or unit.dimension == "money":
        return None
    quantity = _registry().Quantity(amount, unit.name)
    return quantity.m_as(target.name) if quantity.is_compatible_with(target.name) else None


@cache
def _registry() -> Any:
    import pint  # half a second, which only a conversion should pay

    return pint.UnitRegistry()


@cache
def _spellings() -> dict[str, frozenset[Unit]]:
    """Map each spelling to its units. It may have two, as "pound" has."""
    names: defaultdict[Unit, set[str]] = defaultdict(set)
    lengths: list[Literal["long", "short"]] = ["long", "short"]
    for dimension, units in _UNITS.items():
        for unit, count, length, locale in product(units.split(), (1, 2), lengths, ("en", "en_GB")):
            written = format_unit(count, f"{dimension}-{unit}", length, locale=locale)
            names[Unit(dimension, unit)].add(written.split()[-1].lower())
    for dimension, entries in _MORE_SPELLINGS.items():
        for entry in entries.split():
            names[Unit(dimension, entry.split(",")[0])].update(entry.split(","))
    table: defaultdict[str, frozenset[Unit]] = defaultdict(frozenset)
    for known, spellings in names.items():
        for name in spellings - _AMBIGUOUS:
            for spelling in (name, name + "s") if len(name) > 1 else (name,):
                table[spelling] |= {known}
    return dict(table)
