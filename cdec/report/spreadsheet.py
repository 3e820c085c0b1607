"""Keeping text from becoming a formula when a spreadsheet opens it."""

import re

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?%?|-+", re.ASCII)


def safe_cell(text: str) -> str:
    """Put an apostrophe before text that could be a formula. `-5` and a dash stay as they are."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
