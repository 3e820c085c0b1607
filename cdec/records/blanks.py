"""The spellings with which tables say that a value is missing."""

_ANY_CASE = frozenset(
    ["n/a", "n.a.", "#n/a", "unknown", "null", "nan", "tbd", "tba", "tbc", "unspecified"]
)
_FORMULA_ERRORS = frozenset(["#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"])


def is_blank(value: str, is_required: bool = False) -> bool:
    """In a required field, a word is taken as written: NA may be Namibia, and Null a surname."""
    if is_required and value.isalpha():
        return False
    if value in _FORMULA_ERRORS:  # as a spreadsheet exports them to CSV
        return True
    # "Na" can be a name, so R's "NA" counts only in capitals.
    return value == "NA" or value.lower() in _ANY_CASE or not value.strip("-–—? ")
