"""Units of measure: how they are spelled, and converting between them."""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import Any, Literal, NamedTuple

from babel.units import format_unit

from cdec.verify.grammar import word_set

# By dimension, under the names that both Babel and pint know. pint cannot choose the units: it
# would read "at" and "us" as two.
_UNITS = {
    "mass": "microgram milligram gram kilogram tonne ounce pound",
    "length": "nanometer millimeter centimeter meter kilometer inch foot yard mile",
    "area": "square-meter square-kilometer square-foot square-mile hectare acre",
    "volume": "cubic-centimeter milliliter centiliter liter fluid-ounce gallon pint",
    "speed": "kilometer-per-hour meter-per-second mile-per-hour knot",
    "duration": "millisecond second minute hour day week month year",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "electric": "volt ampere",
    "energy": "kilocalorie kilojoule kilowatt-hour",
    "power": "watt kilowatt megawatt horsepower",
    "pressure": "hectopascal millibar",
    "frequency": "hertz kilohertz megahertz gigahertz",
}
# The spellings that Babel lacks, each after its unit's name.
_MORE_SPELLINGS = {
    "money": "$,dollar,usd,cad,aud £,pound,gbp €,euro,eur ¥,yen,jpy,yuan,cny ₹,rupee,inr franc,chf",
    "mass": "microgram,mcg gram,gramme kilogram,kilo tonne,ton",
    "area": "square_meter,m2,sqm square_kilometer,km2 square_foot,sqft",
    "volume": "cubic_centimeter,cc",
    "speed": "kilometer_per_hour,kph,kmh",
    "duration": "hour,h",
    "electric": "ampere,amp milliampere_hour,mah",
    "temperature": "celsius,centigrade,°c,℃ fahrenheit,°f,℉ kelvin",
    "share": "percent,%,pct",
}
_AMBIGUOUS = word_set("a t pt second ac has")  # after a number, these are seldom units


class Unit(NamedTuple):
    dimension: str
    name: str


def convert(amount: float, unit: Unit, target: Unit) -> float | None:
    """Return the amount in the target unit, or None if there is no fixed rate between the two."""
    if unit == target:
        return amount
    if unit.dimension != target.dimension or unit.dimension == "money":
        return None
    line = _conversion(unit.name, target.name)
    return line and line[0] + line[1] * amount


@cache
def _conversion(unit: str, target: str) -> tuple[float, float] | None:
    """Return the offset, which only temperatures have, and the rate."""
    unit, target = (
        name.replace("_per_", " per ").replace("square_", "sq ").replace("cubic_", "cubic ")
        for name in (unit, target)
    )
    zero, one = (_registry().Quantity(amount, unit) for amount in (0, 1))
    if not one.is_compatible_with(target):
        return None
    return zero.m_as(target), one.m_as(target) - zero.m_as(target)


@cache
def _registry() -> Any:
    import pint  # half a second, which only a conversion should pay

    return pint.UnitRegistry()


@cache
def spellings() -> dict[str, frozenset[Unit]]:
    """Map each spelling, in lower case, to its units. It may have two, as "pound" has."""
    names: defaultdict[Unit, set[str]] = defaultdict(set)
    lengths: list[Literal["long", "short"]] = ["long", "short"]
    for dimension, units in _UNITS.items():
        for unit, count, length, locale in product(units.split(), (1, 2), lengths, ("en", "en_GB")):
            written = format_unit(count, f"{dimension}-{unit}", length, locale=locale)
            names[Unit(dimension, unit.replace("-", "_"))].add(written[1:].strip().lower())
    for dimension, entries in _MORE_SPELLINGS.items():
        for entry in entries.split():
            names[Unit(dimension, entry.split(",")[0])].update(entry.split(","))
    names[Unit("share", "percent")].add("per cent")
    table: defaultdict[str, frozenset[Unit]] = defaultdict(frozenset)
    for known, written_as in names.items():
        for name in written_as - _AMBIGUOUS:
            for spelling in (name, name + "s") if len(name) > 1 else (name,):
                table[spelling] |= {known}
    return {name: units for name, units in table.items() if name not in _AMBIGUOUS}
