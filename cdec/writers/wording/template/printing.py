"""Reading a cell, and writing it as people do: numbers, amounts, dates and codes."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from struct import pack, unpack
from typing import NamedTuple

from babel import Locale, UnknownLocaleError, dates, numbers

from cdec.errors import CdecError
from cdec.records.limits import quote
from cdec.records.meanings import UNEXPLAINED, Column
from cdec.text.inflection import singular
from cdec.text.words import plain
from cdec.verify.grammar import NO, SCALES, word_set

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,19})?(?:\.\d{1,40})?(?<=\d)(?:[eE][-+]\d\d)?", re.ASCII)
_AMOUNT = re.compile(r"(-?)([^\w\s<>~(]{0,3} ?)([0-9][0-9,.]{0,24})( ?[^\d\s]{0,12})")
_ENGLISH_NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.+Z-]*)?", re.ASCII)
_ITEM = "'([^']*)'|\"([^\"]*)\""
_LIST = re.compile(rf"\[(?:(?:{_ITEM})(?:, ?)?)+\]")
_CODE = re.compile(r"[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+")
_LOOSE = re.compile(r" (?=[,;.)\]]+(?: |$))|(?<=[(\[]) |(?<=\d) (?=: \d)|(?<=\d :) (?=\d)")
_GAP = re.compile(r"(?<=[\w)])(?:\s{3,}|\s?\n\s?)(?=\w)")  # where a cell had a line break
# A heading that ends in one of these labels a thing, and neither counts nor measures it.
_LABEL = re.compile(
    r"(?:^|_)(?:no|nr|num|number|ref|reference|model|ean|upc|mpn|plz|tel|fax|mobile|port|login|file"
    r"|title|handle|tag|slug|key|serial)$|(?:(?:^|_|[^aeiou])id|code|zip|sku|isbn|gtin|phone"
    r"|name|version|timestamp|_at)$"
)
_DATE = re.compile(r"(?:^|_|[^ipn])date(?:$|_of_|_\w+ed$)")  # not "candidate" or "update"
_PRICE = re.compile(r"(?:^|_)(?:price|cost|fee)$")
_YEAR = re.compile(r"(?:^|_)(?:year|yr)$|^year_")
_FALSE = NO | word_set("n none non nee nej não falsch faux falso")
_MAY_BE_YEAR = range(1000, 2200)
_SERIAL_DAYS, _SERIAL_START = range(10_000, 80_000), date(1899, 12, 30)  # as Excel counts
_LONGEST_COUNT = 12  # digits; a longer whole number with no unit is a label
_MOST_ZEROS = 8  # after the point; a smaller number keeps its exponent
_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)


class Style(NamedTuple):
    """What decides how a column's cells print."""

    name: str
    column: Column = UNEXPLAINED
    lang: str = "en"

    @property
    def is_english(self) -> bool:
        return locale_of(self.lang).language == "en"


class Reading(NamedTuple):
    text: str
    is_true: bool = True  # in a condition
    number: Decimal | None = None
    is_bare: bool = False  # the cell is only that number, so it can be written another way
    day: date | None = None
    affixes: tuple[str, str] = ("", "")  # around the number of a cell such as "$5" or "2 kg"


@lru_cache(maxsize=32)
def locale_of(lang: str) -> Locale:
    try:
        return Locale.parse(lang.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        raise CdecError(f"{quote(lang)} is no language; give a code such as de or en-GB") from None


@lru_cache(maxsize=1 << 14)
def read(cell: str, style: Style) -> Reading:
    """A cell that is no plain number, date or code stays whole; only its spacing is tidied."""
    column = style.column
    if (words := column.decoded(cell)) is not None:
        own = read(cell, Style(style.name))
        return Reading(words, own.is_true and words.lower() not in _FALSE, own.number)
    is_label = column.format == "text" or (
        not (column.format or column.unit or column.currency) and _LABEL.search(style.name)
    )
    if _NUMBER.fullmatch(cell):
        _refuse_if_ambiguous(cell, style)
        number = _without_noise(Decimal(cell))
        if is_label:
            keeps_zero = column.format or "version" in style.name
            return Reading(cell if keeps_zero else cell.removesuffix(".0"), bool(number), number)
        if "e" in cell.lower() and not -_MOST_ZEROS <= number.adjusted() <= 2 * _MOST_ZEROS:
            return Reading(cell, bool(number), number)
        if day := _counted_day(number, style):
            return Reading(date_text(day, style), day=day)
        return Reading(number_text(number, style), bool(number), number, is_bare=True)
    cell = column.iso_date(cell) or cell
    if _ISO_DATE.fullmatch(cell) and column.format != "text":
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            day = moment if any(moment.timetuple()[3:6]) else moment.date()
            is_year = _YEAR.search(style.name) and (day.month, day.day) == (1, 1)
            if is_year or column.format == "year":
                return Reading(str(day.year), number=Decimal(day.year), day=day)
            return Reading(date_text(day, style), day=day)
    if _LIST.fullmatch(cell):
        return Reading(", ".join(listed_items(cell)))
    if _CODE.fullmatch(cell) and not is_label:
        return Reading(cell.replace("_", " ").lower())
    if cell.lower() in ("true", "false") and style.is_english and not is_label:
        return Reading("yes" if cell.lower() == "true" else "no", cell.lower() == "true")
    text = _LOOSE.sub("", " ".join(map(plain, _GAP.sub(", ", cell).split())))
    amount, affixes = _amount_in(cell, style)
    if amount is not None and not any(affixes):
        # As "1,250", which has its marks already.
        text = number_text(amount, style) if column.currency else with_unit(text, style, amount)
    return Reading(text, cell.lower() not in _FALSE and amount != 0, amount, affixes=affixes)


def listed_items(cell: str) -> list[str]:
    """Return the items of a list that a program wrote into a cell, as in ['oak', 'elm']."""
    return ["".join(item) for item in re.findall(_ITEM, cell)] if _LIST.fullmatch(cell) else []


def number_text(number: Decimal, style: Style, decimals: int | None = None) -> str:
    """Write a number with its column's unit or currency, and with its own decimals by default."""
    column, locale = style.column, locale_of(style.lang)
    if decimals is not None:
        number = rounded(number, decimals)
    number = number if number else abs(number)  # no minus zero
    places = max(0, -int(number.as_tuple().exponent))
    if places == 1 and decimals is None and number == number.to_integral_value():
        places = 0  # a whole number that was stored as a float
    if places == 1 and decimals is None and (column.currency or _PRICE.search(style.name)):
        places += not column.unit
    if column.currency:
        pattern = _pattern(locale.currency_formats["standard"].pattern, places)
        text = pattern.apply(number, locale, column.currency, currency_digits=False)
        return re.sub(r"(?<=[A-Z]{3})(?=\d)", " ", text)
    if not (places or column.unit or column.format == "number"):
        whole = int(number)
        if column.format == "year" or whole in _MAY_BE_YEAR or len(str(whole)) > _LONGEST_COUNT:
            return str(whole)
    pattern = _pattern(locale.decimal_formats[None].pattern, places)
    if numbers.get_group_symbol(locale) == "'":  # Babel takes a pair of these for quotation marks
        return with_unit(pattern.apply(number, "en").replace(",", "'"), style, number)
    text = pattern.apply(number, locale)
    return with_unit(text, style, number)


def with_unit(text: str, style: Style, number: Decimal) -> str:
    unit = style.column.unit or style.column.currency
    if number == 1 and len(unit) > 3 and style.is_english:
        unit = singular(unit)
    is_tight = unit in ("", "°", '"', "'", "″") or (unit == "%" and style.is_english)
    return f"{text}{'' if is_tight else ' '}{unit}"


def date_text(day: date, style: Style, format: str = "long") -> str:
    """`format` is short, medium, long, full or a Unicode pattern, such as "d MMMM y".

    In a pattern, "do" is the day as an English ordinal.
    """
    locale = locale_of(style.lang)
    format = re.sub(r"\bdo\b", f"d'{ordinal_ending(day.day)}'", format)
    if not isinstance(day, datetime):
        return dates.format_date(day, format, locale)
    if format != "long":
        is_named = format in ("short", "medium", "full")  # which would add a time zone
        return (
            date_text(day.date(), style, format)
            if is_named
            else dates.format_datetime(day, format, day.tzinfo, locale)
        )
    time = dates.format_time(day.time(), "medium" if day.second else "short", locale=locale)
    return f"{dates.format_date(day, format, locale)}, {time} {day.tzname() or ''}".strip()


def ordinal_ending(number: int) -> str:
    form = locale_of("en").ordinal_form(number)
    return {"one": "st", "two": "nd", "few": "rd"}.get(form, "th")


def rounded(number: Decimal, decimals: int) -> Decimal:
    return _EXACT.quantize(number, Decimal(1).scaleb(-decimals))


@lru_cache(maxsize=256)
def _pattern(usual: str, places: int) -> numbers.NumberPattern:
    """Give a locale's pattern for numbers exactly so many decimal places."""
    return numbers.parse_pattern(re.sub(r"\.[0#]+", f".{'0' * places}".rstrip("."), usual))


def _without_noise(number: Decimal) -> Decimal:
    """Undo what binary floats do: 0.30000000000000004 is 0.3, and four thirds are 1.33."""
    _, digits, exponent = number.as_tuple()
    if int(exponent) >= -4:
        return number
    if abs(number) >= 1 and re.search(r"\.\d?(?:3{5,}[2-5]?|6{4,}[67])$", str(number)):
        return rounded(number, 2)
    if len(digits) <= 12:
        return number
    for size, precision in ((12, "d"), (7, "f")):
        short = Context(prec=size).plus(number).normalize()
        (stored,) = unpack(precision, pack(precision, float(short)))
        if len(short.as_tuple().digits) < size and abs(stored / float(number) - 1) < 1e-12:
            return short
    return rounded(number, max(4, 3 - number.adjusted())).normalize()


def _refuse_if_ambiguous(cell: str, style: Style) -> None:
    """Where a point parts thousands, `1.500` may be fifteen hundred, or one and a half."""
    has_thousands = re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) and not style.column.format
    if has_thousands and numbers.get_group_symbol(locale_of(style.lang)) == ".":
        raise CdecError(
            f"in {quote(style.name)}, the point of {cell} may mark decimals or thousands; under "
            '[columns], give it format = "number" for decimals, or "text" to print it as it is'
        )


def _counted_day(number: Decimal, style: Style) -> date | None:
    """Read a number in a column of dates: a spreadsheet's count of days, or 20190504."""
    if style.column.format == "date" or (not style.column.format and _DATE.search(style.name)):
        if int(number) in _SERIAL_DAYS:
            return _SERIAL_START + timedelta(int(number))
        if len(str(number)) == 8:
            with suppress(ValueError):
                return date.fromisoformat(str(number))
    return None


def _amount_in(cell: str, style: Style) -> tuple[Decimal | None, tuple[str, str]]:
    """Return the number of an amount such as "$1,250" or "1.5 kg", and what stands around it."""
    found = _AMOUNT.fullmatch(cell)
    if (
        found
        and found[4].strip().lower() not in (*SCALES, "k", "bn")
        and not style.column.separator
    ):
        sign, before, digits, after = found.groups()
        if style.is_english and _ENGLISH_NUMBER.fullmatch(digits):  # ten times as quick
            return Decimal(sign + digits.replace(",", "")), (before, after)
        with suppress(numbers.NumberFormatError):
            number = numbers.parse_decimal(sign + digits, locale_of(style.lang), strict=True)
            return number, (before, after)
    return None, ("", "")
