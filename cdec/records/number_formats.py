"""Write a workbook's numbers and texts as their cells show them, with units and leading zeros."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from cdec.records.format_codes import PLACES, FormatToken, Section, sections

_EXACT = Context(prec=700, rounding=ROUND_HALF_UP)
_FRACTION = re.compile(r"\?/|^# #+/")
# What may follow the last place: the denominator in `# ?/16`, or a comma for each thousand.
_ENDING = re.compile(r"(?<=\?)/\d+|[,.]+")


def format_text(text: str, code: str) -> str:
    """Apply a code such as `@" kg"`."""
    last = sections(code)[-1]
    if "@" not in last.codes or not text:
        return text
    return "".join(text if token.code == "@" else token.text for token in last.tokens)


def format_number(value: float, code: str) -> str:
    """Apply a code such as `000-0000` or `0.0" kg"`. A fraction or a power is written in full."""
    # A spreadsheet shows 15 digits, which hides the noise in 0.1 + 0.2.
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"
    if len(plain) > 300 or not math.isfinite(value):
        return plain
    section, needs_sign = _section_for(value, sections(code))
    tokens, codes = section.tokens, section.codes
    places = [i for i, code in enumerate(codes) if code in (*PLACES, "general", "@")]
    places += [i for i, code in enumerate(codes) if code[:2] in ("e+", "e-")]
    if not places:  # such as "Free"
        return _shown(tokens).strip() if section.letters else plain
    start, end = min(places), max(places) + 1
    start -= codes[start - 1 : start] == ["."]
    number = Decimal(plain).copy_abs().scaleb(2 * codes.count("%"), _EXACT)
    spelled = "".join(code[:1] or " " for code in codes)
    if ending := _ENDING.match(spelled, end):
        number, end = number.scaleb(-3 * ending[0].count(","), _EXACT), ending.end()
    if _FRACTION.search(spelled) or codes[max(places)] not in PLACES:
        digits = f"{number.normalize(_EXACT):f}"
    else:
        digits = _in_places(number, tokens[start:end])
    sign = "-" if needs_sign and value < 0 and digits.strip("0.,") else ""
    return sign + f"{_shown(tokens[:start])}{digits}{_shown(tokens[end:])}".strip()


def _section_for(value: float, found: list[Section]) -> tuple[Section, bool]:
    """Choose the section, and say whether it needs a minus sign.

    Those for negatives and zero count only if they have words of their own: a text would not show
    that red or brackets mean minus, or that a dash means nought.
    """
    first = found[0]
    if first.condition:
        return next((section for section in found if section.admits(value)), Section([])), True
    index = 1 if value < 0 else 2 if value == 0 else 0
    if index < len(found) and found[index].letters not in ("", first.letters):
        return found[index], False
    return first, True


def _shown(tokens: Sequence[FormatToken]) -> str:
    return "".join(token.text for token in tokens)


def _in_places(number: Decimal, tokens: list[FormatToken]) -> str:
    """Round the number and put its digits in the places, around any text between them."""
    codes = [token.code for token in tokens]
    point = codes.index(".") if "." in codes else len(codes)
    decimals = [code for code in codes[point:] if code in PLACES]
    number = number.quantize(Decimal(1).scaleb(-len(decimals)), context=_EXACT)
    whole, _, fraction = f"{number:f}".partition(".")
    places = "".join(code for code in codes[:point] if code in PLACES)
    whole = whole.zfill(len(places.lstrip("#?")))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    if "," in "".join(codes[:point]).rstrip(","):
        shown = f"{int(whole):,}"
    else:
        shown = ""
        for token in reversed(tokens[:point]):
            if token.code in PLACES:
                whole, shown = whole[:-1], whole[-1:] + shown
            elif token.code != "," and whole:
                shown = token.text + shown
        shown = whole + shown
    return f"{shown}.{fraction}" if fraction else shown
