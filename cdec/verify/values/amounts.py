"""Reading amounts whole: a number with its sign, scale, unit, bound and the rest of its range."""

import math
import unicodedata
from decimal import Decimal
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

import regex
from text_to_num import alpha2digit

from cdec.text.words import with_narrow_numbers
from cdec.verify.grammar import CARDINALS, SCALES
from cdec.verify.values.terms import SCIENTIFIC, without_grouping
from cdec.verify.values.units import Unit, convert, spellings


class Bound(Enum):
    BELOW = auto()
    ABOVE = auto()
    ABOUT = auto()


_BOUND_WORDS = {
    Bound.BELOW: "<,≤,<=,less than,fewer than,lower than,under,inside,below,up to,at most,"
    "no more than,not more than,short of,shy of,max,maximum of,within,"
    "as much as,as high as,as many as,as long as",
    Bound.ABOVE: ">,≥,>=,more than,greater than,higher than,over,above,from,at least,no less than,"
    "upwards of,min,minimum of,starting at,starts at,start at,in excess of,as little as,as low as",
    Bound.ABOUT: "~,≈,about,around,approx,approximately,roughly,nearly,almost,circa,c.,ca.,some",
}
_BOUNDS = {word: bound for bound, words in _BOUND_WORDS.items() for word in words.split(",")}
_SIDES = dict.fromkeys(["less than", "fewer than", "lower than", "under", "below"], -1)
_SIDES |= dict.fromkeys(["more than", "greater than", "higher than", "over", "above"], 1)
_SIDES |= {"nearly": -1, "almost": -1, "at least": 1}
_SCALES = SCALES | {"k": 1e3, "m": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9}
_SCALES |= {"hundred thousand": 1e5, "hundred million": 1e8}
_LARGE = ["hundred", "thousand", "million", "hundred thousand", "hundred million"]
_MINUS = r"(?:(?<![\w%)-])[-−]|minus[ ])"
_JOINT = regex.compile(r"\s*(?:(?P<range>[-–—]{1,2}|to|and)|(?P<times>[x×]))?\s*")
_ROUNDING = 0.05  # the most that dropping decimals may move a number, as a share of it
_HEDGED_ROUNDING = 0.1  # after "about"


class Amount(NamedTuple):
    start: int  # characters, from the sign to the unit
    end: int
    readings: tuple[float, ...]  # two for "1.200", and for an accountant's "(£40)"
    step: float  # what its last digit counts
    units: frozenset[Unit]  # all that its unit could be; none for a bare number
    bound: Bound | None = None
    bound_start: int = 0
    strict: bool = False  # the bound rules out the number itself, as "less than" does
    partner: "Amount | None" = None  # the other half of "£40–£60", "2 x 1.5 kg" or "2 lb 4 oz"

    side: int = 0  # where what it rounds must lie: -1 for "under" and "nearly", 1 for "over"

    @property
    def dimensions(self) -> set[str]:
        return {unit.dimension for unit in self.units}

    @property
    def reach(self) -> float:
        """How far from a reading of this amount a value that it states can lie, at most."""
        if self.bound is not Bound.ABOUT:
            return self.step
        return 2 * _HEDGED_ROUNDING * max([1, *map(abs, self.readings)])

    def values_in(self, units: frozenset[Unit]) -> list[float]:
        """Return what this amount may be, for a text that gives it one of these units, or none."""
        values = list(self.readings)
        if units and self.units:
            pairs = [(unit, to) for unit in self.units for to in units]
            converted = (convert(value, *pair) for value in values for pair in pairs)
            return [value for value in converted if value is not None]
        if any(unit.dimension == "share" for unit in units):
            values += [100 * value for value in values if 0 < value < 1]
        return values

    def error(self, known: "Amount") -> float | None:
        """Return 0 if this equals `known`, a share if it is `known` rounded, and else None."""
        values = known.values_in(self.units)
        # "About 80" may be 76, but "about 87" is too precise to be 82.
        is_round = all(said / self.step % 5 == 0 for said in self.readings)
        hedged = self.bound is Bound.ABOUT
        slack = math.inf if hedged and is_round else self.step if hedged else self.step / 2
        errors = [
            abs(said - value) / (abs(value) or 1)
            for said in self.readings
            for value in values
            if abs(said - value) <= slack and self.side * (value - said) >= 0
        ]
        error = min(errors, default=1.0)
        if error > (_HEDGED_ROUNDING if hedged or self.step > 1 else _ROUNDING):
            return None
        return round(error, 9)


@lru_cache(maxsize=1 << 15)
def find_amounts(text: str) -> tuple[Amount, ...]:
    text = with_narrow_numbers(text)
    amounts: list[Amount] = []
    totals: list[Amount] = []
    for match in _pattern().finditer(text):
        amount = _amount(match)
        joint = _JOINT.fullmatch(text, amounts[-1].end, amount.start) if amounts else None
        if joint and joint["range"] == "and":
            is_range = text.endswith("between ", 0, amounts[-1].start)
            # "two hours and 15 minutes" is one amount.
            joint = joint if is_range else _JOINT.fullmatch("") if _is_time(amount) else None
        if joint and (joint["range"] or joint["times"]):
            amounts[-1], amount = _paired(amounts[-1], amount, bool(joint["times"]))
        elif joint and (total := _total(amounts[-1], amount)):
            totals.append(total)
            amounts[-1], amount = _partners(amounts[-1], amount)
        amounts.append(amount)
    return (*amounts, *totals)


@lru_cache(maxsize=1 << 14)
def is_only_amount(text: str) -> bool:
    """Is the text one amount, or one range or product, and nothing else?"""
    if not (amounts := find_amounts(text)):
        return False
    start, end = min(a.bound_start for a in amounts), max(a.end for a in amounts)
    alone = len(amounts) == 1 or all(amount.partner for amount in amounts[:2])
    return alone and not any(map(str.isalnum, text[:start] + text[end:]))


@cache
def _pattern() -> regex.Pattern[str]:
    money = [s for s, units in spellings().items() if {u.dimension for u in units} == {"money"}]
    below_100 = r"\L<cardinals>(?:(?<=ty)[ -]\L<ones>)?"
    return regex.compile(
        rf"""(?:(?<![\w-])(?P<bound>\L<bounds>)\.?[ ]?)?
        (?P<amount>
          (?P<minus>{_MINUS})?
          (?:(?<![a-z])(?:(?-i:[A-Z]{{1,2}})(?=\$))?(?P<currency>\L<currencies>)
            [ ]?(?P<minus>[-−])?)?
          (?: (?:(?P<whole>\d{{1,4}})[ ])?(?P<over>\d\d?)/(?P<under>[2348]|16|32|64)
                (?=[ -]?(?:\L<units>(?!\w)|"))
            | (?P<whole>\d{{1,4}})?[ ]?(?P<vulgar>[¼½¾⅓⅔⅛])
            | (?P<scientific>{SCIENTIFIC})
            # After a name, "12 128" is more likely two numbers than one.
            | (?<![\d.,]|(?-i:\p{{Lu}}\p{{Ll}}{{1,20}}[ ]))
                (?P<digits>[1-9]\d{{0,2}}(?:[ \u00a0\u202f'’]\d{{3}})+(?:[.,]\d+)?)(?![\d:])
            | (?P<digits>\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)
            | \b(?P<words>(?:{below_100}[ ]\L<large>[ ](?:and[ ])?){{0,4}}{below_100})\b
                (?P<half>[ ]and[ ]a[ ]half)?
            | \b(?P<half>half[ ])?(?P<article>a)(?=[ ]\L<long_scales>\b) )
          # An m is metres and a b is bytes, except after a currency; 640M is millions too.
          (?:[ ]?(?P<scale>\L<scales>|(?(currency)[mb]|(?<=\d)(?-i:M)))\b)?
          (?:[ \u00a0-]?(?:degrees?[ ]|°[ ](?=[cf]\w))?(?P<unit>\L<units>)
            (?!\w(?<![x×])|(?<=[ ]in)[ ]+(?![x×(])|(?<=\p{{Sc}})[ ]?\d))?
        )(?P<plus>\+(?!\w))?""",
        regex.VERBOSE | regex.IGNORECASE | regex.V0,
        bounds=list(_BOUNDS),
        currencies=[spelling for spelling in money if len(spelling) in (1, 3)],
        units=list(spellings()),
        cardinals=list(CARDINALS),
        ones=[word for word, number in CARDINALS.items() if 0 < number < 10],
        scales=[scale for scale in _SCALES if scale not in ("m", "b")],
        long_scales=[*SCALES, *_LARGE],
        large=_LARGE,
    )


def _amount(match: regex.Match[str]) -> Amount:
    readings, step = _number(match)
    scale = _SCALES.get(match["scale"].casefold(), 1e6) if match["scale"] else 1
    readings = tuple(value * scale * (-1 if match["minus"] else 1) for value in readings)
    if match["scale"] == "M" and not match["currency"]:
        readings += tuple(value / scale for value in readings)  # a shop's 2M cable
    step *= 1 if scale == SCALES["dozen"] else scale  # a dozen is exact
    start, end = match.span("amount")
    around = match.string[start - 1 : start] + match.string[end : end + 1]
    if match["currency"] and around == "()" and readings:
        whole = len(match.string) == end - start + 2
        readings = (-readings[0],) if whole else (*readings, -readings[0])
    units = spellings().get((match["currency"] or match["unit"] or "").lower(), frozenset())
    said = (match["bound"] or "").lower()
    bound = Bound.ABOVE if match["plus"] else _BOUNDS.get(said)
    strict = said.endswith(("than", "under", "below", "above")) and not said.startswith("no")
    side = _SIDES.get(said, 0) * (-1 if bound is Bound.ABOUT and match["minus"] else 1)
    return Amount(start, end, readings, step, units, bound, match.start(), strict, None, side)


def _number(match: regex.Match[str]) -> tuple[tuple[float, ...], float]:
    """Return what the number may be, and what its last digit counts."""
    if match["words"]:
        words, scale = match["words"].casefold(), 1.0
        if match["scale"] and match["scale"].casefold() in _LARGE:  # "one million two hundred"
            words, scale = (
                f"{words} {match['scale'].casefold()}",
                _SCALES[match["scale"].casefold()],
            )
        digits = alpha2digit(words, "en", 0)
        readings = (int(digits) / scale + 0.5 * bool(match["half"]),) if digits.isdecimal() else ()
        return readings, 0.1 if match["half"] else 1
    if match["article"]:
        return ((0.5,), 0.1) if match["half"] else ((1,), 1)
    if match["scientific"]:
        number = Decimal(match["scientific"])
        return (float(number),), 10.0 ** int(number.as_tuple().exponent)
    if not match["digits"]:
        vulgar = match["vulgar"]
        part = unicodedata.numeric(vulgar) if vulgar else int(match["over"]) / int(match["under"])
        return (int(match["whole"] or 0) + part,), 0.01
    written = regex.sub(r"[^\d.,]", "", match["digits"])
    digits = without_grouping(written)
    if not regex.fullmatch(r"\d*\.?\d+", digits):
        return (), 1  # such as 1.2.3
    values = [float(digits)]
    if regex.fullmatch(r"[1-9]\d{0,2}\.\d{3}", written):
        values.append(float(written.replace(".", "")))
    return tuple(values), 10.0 ** -min(len(digits.partition(".")[2]), 20)


def _paired(first: Amount, second: Amount, times: bool) -> tuple[Amount, Amount]:
    """Join the halves of a range or a product. They share a unit and a scale written once."""
    if times and "length" not in second.dimensions:  # a count of things, each of this size
        return _partners(first, second) if second.units and not first.units else (first, second)
    if first.step <= 1 < second.step and not times:
        scale = min(scale for scale in _SCALES.values() if scale >= second.step)
        first = first._replace(readings=(*first.readings, *(scale * v for v in first.readings)))
    first = first._replace(units=first.units or second.units, bound=None)
    second = second._replace(units=second.units or first.units)
    # One side of a box may be given alone, and so may one of two bare numbers, as in a score.
    return (first, second) if times or not first.units else _partners(first, second)


def _is_time(amount: Amount) -> bool:
    return "duration" in amount.dimensions


def _partners(first: Amount, second: Amount) -> tuple[Amount, Amount]:
    return first._replace(partner=second), second._replace(partner=first)


def _total(first: Amount, second: Amount) -> Amount | None:
    """Add up "2 lb 4 oz"."""
    for unit in first.units - second.units:
        for target in second.units if first.readings and second.readings else ():
            if (rate := convert(1, unit, target)) and second.readings[0] < rate > 1:
                total = first.readings[0] * rate + second.readings[0]
                return second._replace(start=first.start, readings=(total,))
    return None
