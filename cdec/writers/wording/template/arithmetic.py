"""Exact arithmetic on cells, which keeps track of their units and currencies."""

import operator
from decimal import DecimalException
from typing import Any

from cdec.writers.wording.template.values import Empty, Value, calculated, number_of

OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow,
}  # fmt: skip
_MOST_DIGITS = 40


def calculate(sign: str, left: Any, right: Any) -> Value | Empty:
    """The result is empty where there is no number, or where unlike units are added."""
    if empty := [side for side in (left, right) if isinstance(side, Empty)]:
        return empty[0]
    values = [side for side in (left, right) if isinstance(side, Value)]
    own, other = (side.measure if isinstance(side, Value) else ("", "") for side in (left, right))
    try:
        result = OPERATORS[sign](number_of(left), number_of(right))
        if result and abs(result.adjusted()) > _MOST_DIGITS:
            raise OverflowError
    except (TypeError, DecimalException, OverflowError):
        return Empty(name=values[0].style.name)
    if sign in "+-":
        if any(own) and any(other) and own != other:
            return Empty(name=values[0].style.name)
        unit, currency = own if any(own) else other
    else:  # grams over a thousand are no longer grams, and a price over a price is no money
        is_money = bool(own[1]) != bool(other[1]) and (sign == "*" or bool(own[1]))
        unit, currency = "", (own[1] or other[1]) * is_money
    value = calculated(result, values[0].style, [fact for side in values for fact in side.facts])
    return value.explained(format="", unit=unit, currency=currency)
