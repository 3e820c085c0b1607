"""The filters and tests that cdec adds to Jinja's, or makes aware of values."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import reduce, wraps
from typing import Any

from babel.numbers import format_compact_decimal, is_currency
from jinja2 import TemplateRuntimeError, Undefined
from jinja2.filters import do_title
from markupsafe import Markup, escape

from cdec.records.meanings import Column
from cdec.text import inflection
from cdec.verify.grammar import CARDINALS, ORDINALS
from cdec.writers.wording.template import calendar, marks
from cdec.writers.wording.template.arithmetic import calculate
from cdec.writers.wording.template.blocks import Mention, is_said
from cdec.writers.wording.template.printing import (
    Style,
    date_text,
    locale_of,
    number_text,
    ordinal_ending,
    read,
    rounded,
)
from cdec.writers.wording.template.values import (
    Empty,
    Entry,
    Items,
    Value,
    calculated,
    number_of,
    series,
)

_MOST_DECIMALS = 20
_PRINTABLE = (str, Undefined)
_RANGE = re.compile(r"(\d[\d.:]*) ?[-–] ?(\d[\d.:]*)( ?[^\d]*)")
_TAKES_THE = re.compile(
    r"(?!The )(?:United (?:States|Kingdom|Arab).*|(?:\w+ ){0,3}(?:Republic|Islands)(?: of .+)?"
    r"|U\.?S\.?A?\.?|UK|UAE|USSR|Netherlands|Philippines|Bahamas|Maldives|Seychelles|Americas|Gambia"
    r"|Soviet Union|District of Columbia|Middle East|Caribbean|Midwest)"
)
_WORD_BREAK = re.compile(r"(?<=[a-z]{2})(?:(?=[A-Z][a-z])|\.(?=[A-Za-z]{2}))|(?<=\w)_")
_WORD = re.compile(r"[^\W_]+(?:['’]\w+)?")


def _for_each(change: Callable[..., Any]) -> Callable[..., Any]:
    """Make a filter that leaves an empty cell empty, and acts on each item of a list."""

    @wraps(change)
    def apply(self: "Filters", value: Any, *args: Any, **options: Any) -> Any:
        if isinstance(value, list):
            return Items([apply(self, item, *args, **options) for item in value], self.lang)
        return value if isinstance(value, Empty) else change(self, value, *args, **options)

    return apply


def _respelling(change: Callable[[str], str]) -> Callable[..., Any]:
    """Make a filter of a change of spelling, after which a value still knows its field."""

    def apply(self: "Filters", value: Any) -> Any:
        if isinstance(value, Value):
            return value.written(change(value.text))
        if marks.OPEN not in str(value):
            return _like(value, change(str(value)))
        # Each value is changed apart from its marks, so that `title` finds its first letter.
        return _like(value, "".join(map(change, re.split(f"(?<={marks.MIDDLE})", str(value)))))

    return _for_each(apply)


def _in_calendar(spell: Callable[[str, str], str]) -> Callable[..., Any]:
    def apply(self: "Filters", value: Any) -> Any:
        text = spell(marks.unmarked(value), self.lang)
        return value.written(text) if isinstance(value, Value) else text

    return _for_each(apply)


def _like(value: Any, text: str) -> str:
    """Text that was made from the template's own HTML is not to be escaped again."""
    return Markup(text) if isinstance(value, Markup) else text


def in_running_text(text: str) -> str:
    """Lower "Dark Oak" and "DIESEL", but not "LED", "iPhone", "Type C" or "North American"."""

    def lowered(word: re.Match[str]) -> str:
        is_shouted = word[0].isupper() and len(word[0]) > 2 and text.isupper()
        is_word = word[0].istitle() and len(word[0]) > 1 and word[0].isalpha()
        is_known = is_shouted and (len(word[0]) > 4 or word[0].lower() in _bases(word[0]))
        return word[0].lower() if is_word or is_known else word[0]

    titled = [word for word in _WORD.findall(text) if word.istitle() and len(word) > 3]
    is_name = len(titled) > 1 and not all(map(inflection.lemmas, titled))
    return text if is_name or any(map(_is_place, titled)) else _WORD.sub(lowered, text)


def _in_title_case(text: str) -> str:
    """Like Jinja's `title`, but a Roman numeral stays."""
    parts = re.split(r"(\b[IVX]{2,4}\b)", text)
    return "".join(part if i % 2 else do_title(part) for i, part in enumerate(parts))


def with_article(place: str) -> str:
    """Put "the" before the name of a country or a region that takes it."""
    return f"the {place}" if _TAKES_THE.fullmatch(place) else place


def _is_place(word: str) -> bool:
    return not inflection.lemmas(word) and word.endswith(("an", "ish", "ese", "ch"))


def _bases(word: str) -> set[str]:
    return {lemma for own in inflection.lemmas(word).values() for lemma in own}


class Filters:
    """Each public method is a filter of the same name."""

    def __init__(self, lang: str, is_html: bool) -> None:
        self.lang, self._is_html = lang, is_html

    lower, upper, trim = _respelling(str.lower), _respelling(str.upper), _respelling(str.strip)
    title, common = _respelling(_in_title_case), _respelling(in_running_text)
    plural, singular = _respelling(inflection.plural), _respelling(inflection.singular)
    apart = _respelling(lambda text: _WORD_BREAK.sub(" ", text))
    string, the = _respelling(str), _respelling(with_article)

    @_for_each
    def capitalize(self, value: Any) -> Any:
        if isinstance(value, Value):
            return value.written(value.text.capitalize())
        return self.concat([marks.CAPITAL, value])

    def a(self, value: Any) -> Any:
        """Put "a" or "an" before it, once the words around it are known."""
        return self.concat(["a", marks.ARTICLE, " ", value, marks.ARTICLE])

    def then(self, name: Any, pronoun: Any) -> Any:
        name = pronoun if marks.HOLE in str(name) else name
        return Mention(self.concat([name]), self.concat([pronoun]))

    def count(self, value: Any, one: str = "", other: str = "", zero: str = "") -> Any:
        """Give a number, or the length of a list, with its noun. `zero` is a word such as "no"."""
        if not one:
            return self.length(value)
        if isinstance(value, list) or (isinstance(value, Value) and len(value.items()) > 1):
            value = self.length(value)
        number = number_of(value)
        if number is None and not re.search(r"\d", marks.unmarked(value)):
            return value if isinstance(value, Empty) else Empty(name=_name_of(value))
        number = Decimal(2) if number is None else number  # as "2 or 3" is a plural
        if not other:
            is_english = locale_of(self.lang).language == "en"
            one, other = (
                (inflection.singular(one), inflection.plural(one)) if is_english else (one, one)
            )
        noun = one if locale_of(self.lang).plural_form(number.normalize()) == "one" else other
        if zero and not number:
            value = value.written(zero) if isinstance(value, Value) else zero
        elif isinstance(value, Value) and re.search(r"\d", value):
            is_like_year = re.fullmatch(r"\d{4}", value) and value.reading.is_bare
            if value.style.column.unit or is_like_year:
                value = value.explained(unit="", format="number")
        return self.concat([value, " ", noun])

    def length(self, value: Any) -> Any:
        """Count the items of a list, or of a cell."""
        items = _items(value)
        facts = [fact for item in items if isinstance(item, Value) for fact in item.facts]
        if facts:
            return calculated(Decimal(len(items)), Style("count", lang=self.lang), facts)
        return len(value)

    def series(self, value: Any, last: str = "and") -> Any:
        """Join items as "S, M and L"."""
        items = _items(value)
        is_joined = isinstance(value, Value) and re.fullmatch(
            r"[^|;]* (?:and|&) [^,|;]*", value.cell
        )
        if is_joined or not items:
            return value if is_joined else Empty(name="a list")
        last = "," if isinstance(value, Value) and " and " in items[-1] else last
        return self._own(series(list(map(self._escaped, items)), self.lang, self._escaped(last)))

    def list(self, value: Any) -> Any:
        return value if isinstance(value, Empty) else Items(_items(value), self.lang)

    def reverse(self, value: Any) -> Any:
        return Items(_items(value)[::-1], self.lang)

    def join(self, value: Any, d: str = "", attribute: str | None = None) -> Any:
        items = [item.find(attribute) if attribute else item for item in _items(value)]
        parts = [part for item in items for part in (d, item)][1:]
        return value if isinstance(value, Empty) else self.concat(parts)

    def span(self, value: Any, between: str = " to ") -> Any:
        """Give the least and greatest of several numbers, or the ends of a range such as 2-5."""
        if isinstance(value, Value) and (ends := _RANGE.fullmatch(value.cell)):
            style = Style("", Column(format="number"), self.lang)
            low, high = (read(end, style).text for end in ends.groups()[:2])
            return value.written(f"{low}{between}{high}{ends[3]}")
        items = _items(value)
        measures = {item.measure for item in items if isinstance(item, Value)}
        if not items or None in map(number_of, items) or len(measures) > 1:
            return self.series(value)
        least, most = min(items), max(items)
        return least if least == most else self.concat([least, between, most])

    @_for_each
    def number(self, value: Any, decimals: int | None = None) -> Any:
        """Give a number with thousands marks, and without its column's unit or currency."""
        return self._in_style(value, decimals, unit="", currency="", format="number")

    @_for_each
    def unit(self, value: Any, unit: Any, decimals: int | None = None) -> Any:
        """Give a unit to a number whose column has none."""
        is_known = isinstance(value, Value) and any(value.measure)
        return self._in_style(value, decimals, **{} if is_known else {"unit": marks.unmarked(unit)})

    @_for_each
    def currency(self, value: Any, code: Any = None, decimals: int | None = None) -> Any:
        if code is None or (isinstance(value, Value) and any(value.measure)):
            return self._in_style(value, decimals)
        if not is_currency(iso := marks.unmarked(code).upper()):
            return self._in_style(value, decimals, unit=marks.unmarked(code))
        return self._in_style(value, decimals, currency=iso)

    @_for_each
    def percent(self, value: Any, decimals: int = 0) -> Any:
        """Give a share, such as 0.25, as 25%."""
        if not isinstance(value, Value):
            return f"{self.number(value * 100, decimals)}%"
        return value if value.measure[0] else self.unit(calculate("*", value, 100), "%", decimals)

    @_for_each
    def compact(self, value: Any, digits: int = 0) -> Any:
        """Give a million or more as 10.4 million, and any number to some significant `digits`."""
        if not (isinstance(value, Value) and value.reading.is_bare):
            return value
        length = len(str(abs(int(value))))
        if abs(float(value)) < 1e6:
            return self.round(value, digits - length) if digits else value
        decimals = max(0, digits - (length - 1) % 3 - 1) if digits else 1
        short = format_compact_decimal(
            float(value), format_type="long", locale=locale_of(self.lang), fraction_digits=decimals
        )
        return value.written(re.sub(r"\d[\d.,\s]*\d", short, value.text, count=1))

    month, weekday = _in_calendar(calendar.with_month), _in_calendar(calendar.with_weekday)

    @_for_each
    def time(self, value: Any, like: str = "2:30 pm") -> Any:
        """Give a time of day in the style of a sample."""
        if not isinstance(value, Value):
            return value
        text = calendar.on_clock(value.reading.day or value.text, like)
        return value.written(text) if text else value

    @_for_each
    def decoded(self, value: Any) -> Any:
        """Make a code empty, unless its column's `values` give words for it."""
        is_known = isinstance(value, Value) and value.style.column.decoded(value.cell)
        return value if is_known else Empty(name=_name_of(value))

    @_for_each
    def date(self, value: Any, format: str = "long") -> Any:
        if "%" in format:
            raise TemplateRuntimeError('date takes a Unicode pattern, such as "d MMMM y"')
        if isinstance(value, Value) and not value.reading.day:
            value = value.explained(format="date") if value.reading.is_bare else value
        day = isinstance(value, Value) and (
            value.reading.day or calendar.day_in(value.cell, self.lang)
        )
        if day:
            return value.written(date_text(day, value.style, format))
        return self.month(value) if re.fullmatch(r"\d{4}-\d\d", marks.unmarked(value)) else value

    @_for_each
    def words(self, value: Any) -> Any:
        """Spell out a whole number under ten, or one such as 3rd, in English."""
        number, is_value = number_of(value), isinstance(value, Value)
        is_ordinal = is_value and value.endswith(("st", "nd", "rd", "th"))
        if number is None or (is_value and not (value.reading.is_bare or is_ordinal)):
            return value
        known = ORDINALS if is_ordinal else CARDINALS
        word = next((word for word, own in known.items() if own == number < 10), None)
        return value if word is None else value.written(word) if is_value else word

    @_for_each
    def word(self, value: Any, number: int) -> Any:
        """Give one word of a text, such as a first name: 1 is the first, and -1 the last."""
        words = marks.unmarked(value).split()
        if abs(number) > len(words):
            return Empty(name=_name_of(value))
        word = words[number - (number > 0)].rstrip(",")
        return value.written(word) if isinstance(value, Value) else word

    @_for_each
    def ordinal(self, value: Any) -> Any:
        """Give 1st, 2nd or 3rd, in English."""
        if (number := number_of(value)) is None or number != int(number):
            return value
        text = f"{int(number):,}{ordinal_ending(int(number))}"
        return value.written(text) if isinstance(value, Value) else text

    @_for_each
    def round(self, value: Any, precision: int = 0) -> Any:
        if (number := number_of(value)) is None:
            return value
        number = rounded(number, _within_reason(precision)).normalize()
        if not isinstance(value, Value):
            return int(number) if number == int(number) else float(number)
        result = value.written(_respelled(value, number, None))
        result.reading = value.reading._replace(number=number)
        result.cell = f"{number:f}" if value.reading.is_bare else result.text
        return result

    def sum(self, value: Any, attribute: str | None = None) -> Any:
        items = [item.find(attribute) if attribute else item for item in _items(value)]
        if any(isinstance(item, Value) for item in items):
            return reduce(lambda total, item: calculate("+", total, item), items)
        return value if isinstance(value, Empty) else sum(items)

    @_for_each
    def abs(self, value: Any) -> Any:
        if isinstance(value, Value):
            return calculate("-", 0, value) if value < 0 else value
        return abs(value)

    def concat(self, parts: Iterable[Any]) -> str:
        """Put texts and values together, as `~` does."""
        return self._own("".join(map(self._escaped, parts)))

    def _in_style(self, value: Any, decimals: int | None, **column: Any) -> Any:
        decimals = None if decimals is None else _within_reason(decimals)
        if (number := number_of(value)) is None:
            return value
        if not isinstance(value, Value):
            return number_text(number, Style("", Column(**column), self.lang), decimals)
        if not any(value.reading.affixes) and (value.reading.is_bare or "," in value.cell):
            value = value.explained(**column)
        return value if decimals is None else value.written(_respelled(value, number, decimals))

    def _escaped(self, value: Any) -> str:
        value = printable(self.lang, value)
        return str(escape(str(value)) if self._is_html and not isinstance(value, Markup) else value)

    def _own(self, text: str) -> str:
        return Markup(text) if self._is_html else text


def printable(lang: str, value: Any) -> Any:
    """Give a list as a series and None as nothing, and refuse to show Python's own objects."""
    if isinstance(value, _PRINTABLE):
        return value
    if isinstance(value, Mention):
        return value.now()
    if isinstance(value, list | tuple):
        items = [printable(lang, item) for item in value]
        if any(isinstance(item, Markup) for item in items):
            return Markup(
                series(
                    [escape(item if isinstance(item, Markup) else str(item)) for item in items],
                    lang,
                )
            )
        return series(items, lang) or Empty(name="a list")
    if not isinstance(value, int | float | Entry | None):
        raise TemplateRuntimeError(f"a {type(value).__name__} cannot be printed")
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


def _respelled(value: Value, number: Decimal, decimals: int | None) -> str:
    """Write another number in a value's place, with the unit that its cell or its column has."""
    before, after = value.reading.affixes
    style = Style("", Column(format="number"), value.style.lang) if before or after else value.style
    sign = "-" * (number < 0 and bool(before))
    return sign + before + number_text(abs(number) if sign else number, style, decimals) + after


def as_integer(value: Any, default: Any = 0) -> Any:
    """Jinja's `int`, but a cell that is whole already stays a value."""
    if isinstance(value, Value) and (number := value.reading.number) is not None:
        return value if number == int(number) else calculate("//", value, 1)
    return value if isinstance(value, Value | Empty) else int(float(value or default))


def as_float(value: Any, default: Any = 0.0) -> Any:
    return value if isinstance(value, Value | Empty) else float(value or default)


def _items(value: Any) -> Sequence[Any]:
    return [value] if isinstance(value, str) and not isinstance(value, Value) else list(value)


def _name_of(value: Any) -> str:
    return value.style.name if isinstance(value, Value) else "a count"


def _within_reason(decimals: int) -> int:
    return max(-_MOST_DECIMALS, min(int(decimals), _MOST_DECIMALS))


TESTS: dict[str, Callable[..., bool]] = {
    "none": lambda value: value is None or isinstance(value, Empty),
    "said": is_said,
    "odd": lambda value: int(value) % 2 == 1,
    "even": lambda value: int(value) % 2 == 0,
    "divisibleby": lambda value, divisor: int(value) % int(divisor) == 0,
    "number": lambda value: number_of(value) is not None,
}
