"""One way to work out a number that a text states."""

from collections.abc import Sequence
from typing import NamedTuple

from cdec.verify.values.units import Unit

PERCENT = frozenset({Unit("share", "percent")})


class Result(NamedTuple):
    value: float
    units: frozenset[Unit]
    working: str  # such as "15 + 40 = 55"
    entries: Sequence[int]  # those that it rests on
    # The text's words plainly call for this calculation, so another number is wrong. A result
    # that is not sure can only back a number.
    is_sure: bool
