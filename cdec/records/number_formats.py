"""Format a workbook's numbers as their cells show them."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

# Quoted text, an escaped character, a currency in brackets, a colour, padding, or one character.
_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[A-Za-z]+\d*\]|[_*].|(.)')
_DIGITS = re.compile(r"([#0,]*[#0])(?:\.(0*)(#*))?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def format_number(value: float, code: str) -> str:
    """Apply a format code such as `00000`, `0.00`, `#,##0` or `0%`. Other codes are ignored."""
    # A spreadsheet shows 15 digits, which hides the noise in 0.1 + 0.2.
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    pattern = _parse(code)
    if pattern is None or (isinstance(value, float) and not math.isfinite(value)):
        return plain
    before, digits, after, is_percent = pattern
    least, optional = len(digits[2] or ""), len(digits[3] or "")
    number = abs(Decimal(plain)) * (100 if is_percent else 1)
    number = number.quantize(Decimal(1).scaleb(-least - optional), context=_EXACT)
    whole, _, fraction = f"{number:f}".partition(".")
    whole = f"{int(whole):,}" if "," in digits[1] else whole.zfill(digits[1].count("0"))
    fraction = fraction.rstrip("0").ljust(least, "0")
    sign = "-" if value < 0 and number else ""
    return f"{sign}{before}{whole}{'.' if fraction else ''}{fraction}{after}".strip()


@lru_cache(maxsize=256)
def _parse(code: str) -> tuple[str, re.Match[str], str, bool] | None:
    before = digits = after = ""
    is_percent = False
    for part in _PART.finditer(code.partition(";")[0]):
        bare = part[4] or ""
        if bare and bare in "0#,." and not after:
            digits += bare
        elif bare.isalnum() or (bare and bare in "#?/@[,"):
            return None
        else:
            is_percent |= bare == "%"
            text = "".join(filter(None, part.groups()))
            before, after = (before, after + text) if digits else (before + text, after)
    match = _DIGITS.fullmatch(digits) if len(digits) < 50 else None
    return (before, match, after, is_percent) if match else None
