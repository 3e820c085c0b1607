"""The apostrophe that keeps a spreadsheet from running a cell of a CSV file as a formula."""

import re

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]\s*\S")
_GUARDED = re.compile(f"'+(?:{FORMULA.pattern})")


def is_guarded(cell: str) -> bool:
    """Whether the cell's first apostrophe is a guard, as in `'=1+1` but not in `'tis`."""
    return _GUARDED.match(cell) is not None


def unguarded(row: list[str]) -> list[str]:
    """Take the guard off each cell that has one."""
    return [cell[1:] if cell[:1] == "'" and is_guarded(cell) else cell for cell in row]
