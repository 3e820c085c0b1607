"""Keeping text from becoming a formula when a spreadsheet opens it."""

import re

from cdec.records.formula_guard import FORMULA, is_guarded

_NUMBER = re.compile(r"[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?%?|-+", re.ASCII)


def safe_cell(text: str) -> str:
    """Put an apostrophe before text that could be a formula. `-5` and a dash stay as they are.

    The CSV reader takes it off again, so text that only looks guarded gets one too.
    """
    could_run = FORMULA.match(text) and not _NUMBER.fullmatch(text)
    return "'" + text if could_run or is_guarded(text) else text
