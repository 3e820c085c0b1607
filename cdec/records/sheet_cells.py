"""The cells of a workbook that are more than their text."""

from collections.abc import Iterable
from itertools import zip_longest


class Uncalculated(str):
    """A formula whose result was never stored. It is a fault unless its column is ignored."""


class Covered(str):
    """A cell under a merged one. It is blank to the search for the header, as a title needs."""

    shown: str
    is_below: bool  # in a later row than the merged cell's first

    def __new__(cls, shown: str, is_below: bool) -> "Covered":
        cell = super().__new__(cls, "")
        cell.shown, cell.is_below = shown, is_below
        return cell


def as_shown(row: list[str]) -> list[str]:
    """Give each covered cell its merged cell's value. A lone cell across a row is no such value."""
    is_banner = sum(map(bool, row)) == 1
    return [
        cell.shown if isinstance(cell, Covered) and (cell.is_below or not is_banner) else cell
        for cell in row
    ]


def continues_above(row: Iterable[str]) -> bool:
    return any(isinstance(cell, Covered) and cell.is_below for cell in row)


def stacked(upper: list[str], lower: list[str]) -> list[str]:
    """Join the two rows of a header: "Size" above "Width" is "Size Width"."""
    headings = []
    for above, shown, below in zip_longest(upper, as_shown(upper), lower, fillvalue=""):
        if isinstance(above, Covered) and not above.is_below and isinstance(below, Covered):
            headings.append("")  # the column on its left is just that wide
        else:
            headings.append(f"{shown} {below}".strip())
    return headings
