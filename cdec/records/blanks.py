"""The spellings with which tables say that a value is missing."""

_ANY_CASE = frozenset(
    ["n/a", "n.a.", "#n/a", "unknown", "null", "nan", "tbd", "tba", "tbc", "unspecified"]
)


def is_blank(value: str) -> bool:
    # "Na" can be a name, so R's "NA" counts only in capitals.
    return value == "NA" or value.lower() in _ANY_CASE or not value.strip("-–—? ")
