"""Write a workbook's dates and times with only the parts that their cells show."""

from datetime import datetime

from cdec.records.format_codes import FormatToken, sections

MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_SECONDS = {"d": 86_400, "h": 3600, "n": 60, "s": 1}  # n is the minute, which a code spells m
_CYCLES = {"h": 24, "n": 60, "s": 60}


def shows_date(code: str) -> bool:
    """Whether the code shows a part of a date, and not just a time of day or a duration."""
    parts = {part for part, _ in _parts(code)}
    return bool(parts & {"y", "m", "w"}) or ("d" in parts and "h" not in parts)


def format_date(value: datetime, code: str) -> str:
    """Write a whole date in ISO form, and part of one in words: "May 2020", "5 May"."""
    parts = {part for part, _ in _parts(code)}
    if {"y", "m", "d"} <= parts:
        date = value.date().isoformat()
    else:
        words = {"w": WEEKDAYS[value.weekday()], "d": value.day}
        words |= {"m": MONTHS[value.month - 1], "y": value.year}
        date = " ".join(str(word) for part, word in words.items() if part in parts)
    if "h" not in parts or value.time() == datetime.min.time():
        return date
    return f"{date} {value.time().isoformat('seconds' if 's' in parts else 'minutes')}"


def format_time(days: float, code: str) -> str:
    """Apply a code such as `h:mm AM/PM`, `mm:ss.0` or `[h]:mm`, whose hours go on past 24."""
    parts = _parts(code)
    codes = [token.code for _, token in parts]
    decimals = next((len(code) - 1 for code in codes if code.startswith(".0")), 0)
    seconds, fraction = divmod(round(abs(days) * 86_400 * 10**decimals), 10**decimals)
    shown = []
    for part, token in parts:
        if part in _SECONDS:
            count = seconds // _SECONDS[part]
            if part in _CYCLES and not token.code.startswith("["):
                count %= _CYCLES[part]
                if part == "h" and ("am/pm" in codes or "a/p" in codes):
                    count = count % 12 or 12
            shown.append(str(count).zfill(len(token.code.strip("[]"))))
        elif token.code in ("am/pm", "a/p"):
            shown.append("AM" if seconds % 86_400 < 43_200 else "PM")
        elif token.code.startswith(".0"):
            shown.append(f".{fraction:0{decimals}}")
        elif token.code != "@":
            shown.append(token.text)
    return "-" * (days < 0) + "".join(shown).strip()


def _parts(code: str) -> list[tuple[str, FormatToken]]:
    """Pair each token with the part that it shows: y, m, d, w (the weekday), h, n, s or none."""
    tokens = sections(code)[0].tokens
    parts = [token.code.lstrip("[")[:1] for token in tokens]
    shown = [i for i, part in enumerate(parts) if part and part in "ymdhs"]
    around = ["", *(parts[i] for i in shown), ""]
    found = [""] * len(tokens)
    for i, before, after in zip(shown, around, around[2:], strict=False):
        part, code = parts[i], tokens[i].code
        if part == "m" and (code[0] == "[" or (len(code) < 3 and (before == "h" or after == "s"))):
            part = "n"
        found[i] = "w" if part == "d" and len(code) > 2 else part
    return list(zip(found, tokens, strict=True))
