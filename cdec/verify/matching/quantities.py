"""Matching amounts: 1500 g is 1.5 kg, €40 is not $40, and $48 is not $48 million."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cdec.verify.grammar import SCALES
from cdec.verify.matching.text import (
    LONGEST_WORD,
    SAME_AMOUNT,
    Calculation,
    Kind,
    Match,
    MatchedText,
    Outcome,
)
from cdec.verify.values.amounts import Amount, Bound, find_amounts, is_only_amount
from cdec.verify.values.index import Entry, label_stems
from cdec.verify.values.terms import Term, TokenType, is_year
from cdec.verify.values.units import Unit

_COUNTABLE, _MOST_FIELDS = 12, 40
_ROOT, _REACH = 4, 5  # letters that "weighs" shares with `weight`, and terms before its amount
_YEARS = Unit("duration", "year")


class _Known(NamedTuple):
    number: int  # of the entry
    amount: Amount
    error: float


def match_amounts(text: MatchedText) -> None:
    """Run after `match_runs`, which takes a number for the record's whatever stands around it."""
    amounts = find_amounts(text.document.visible.text)
    for at, said in enumerate(amounts):
        terms = text.terms_at(said.start, said.end)
        if len(terms) > LONGEST_WORD:
            continue
        numbers = [i for i in terms if _is_number(text.terms[i])]
        is_part = "-" in text.document.visible.text[said.end : said.end + 1] and len(numbers) == 1
        if is_part and text.terms[numbers[0]].spelling.endswith(("st", "nd", "rd", "th")):
            continue  # the twenty of "twenty-first"
        if not numbers or any((m := text.matches[i]) and m.is_time for i in numbers):
            continue
        copied = [match for i in numbers if (match := text.matches[i]) and match.verbatim]
        if "half" in text.keys[terms.start : terms.stop]:
            copied = []  # "two and a half" is no copy of a 2
        nearby = amounts[max(at - 3, 0) : at + 4]
        if agreeing := _agreeing(text, said, copied):
            _judge_agreeing(text, said, agreeing, nearby)
        elif copied and said.readings and not _shares_word(text, said, nearby):
            _judge_changed(text, said, copied[0])
        elif year := _shortened_year(text, numbers[0]):
            text.mark(filter(text.is_open, numbers), year)
        elif _is_derivable(text, said, numbers[0]):
            text.mark(filter(text.is_open, numbers), Match(Kind.DERIVABLE))


def _is_number(term: Term) -> bool:
    return term.type is TokenType.NUMBER or term.key in SCALES  # as in "a dozen"


def _shares_word(text: MatchedText, said: Amount, others: Sequence[Amount]) -> bool:
    """Is the number part of a code or a score, such as "A4-2", and so no amount of its own?"""
    own = text.document.visible.words_in(said.start, said.end)
    start, end = text.document.visible.starts[own.start], text.document.visible.ends[own[-1]]
    glued = any(char.isalpha() for char in text.document.visible.text[start : said.start])
    outside = (o for o in others if o.start < said.start or o.end > said.end)
    return glued or any(o.start < end and start < o.end for o in outside)


def _agreeing(text: MatchedText, said: Amount, copied: Sequence[Match]) -> list[_Known]:
    """Return the record's amounts that `said` equals; failing any, those that it rounds."""
    found, entries = [], text.index.entries
    is_millions = text.document.visible.text[said.end - 1] == "M"
    sources = {number for match in copied for number in match.entries}
    for number, known in sorted(text.index.amounts_near(said), key=lambda k: k[0] not in sources):
        if not (number in sources or entries[number].value.has_loose_numbers):
            continue
        if said.units and not known.units and number in text.index.names:
            continue  # the 12 of "Halo 12" measures nothing
        own = said
        if is_millions and not (known.units or entries[number].units):
            own = said._replace(readings=said.readings[:1])  # only a length's M is metres
        error = own.error(entries[number].with_units(known, said))
        if error is not None:
            found.append(_Known(number, known, error))
    return [known for known in found if not known.error] or sorted(found, key=lambda k: k.error)


def _judge_agreeing(
    text: MatchedText, said: Amount, agreeing: Sequence[_Known], nearby: Sequence[Amount]
) -> None:
    terms = text.terms_at(said.start, said.end)
    entries = text.index.entries
    singly = "each" in text.keys[max(terms.start - 4, 0) : terms.stop + 2]
    whole = [k for k in agreeing if singly or _is_whole(said, k, entries[k.number], nearby)]
    if not whole:
        match = text.differing(agreeing[0].number)
        text.mark(text.terms_at(said.bound_start, said.end), match)
        return
    places = [(k.number, _position(entries[k.number], k.amount)) for k in whole]
    exact = not whole[0].error
    match = text.found(*(Kind.EQUAL, SAME_AMOUNT) if exact else (Kind.NEAR, "rounded"), places)
    has_unit = any(entries[k.number].with_units(k.amount, said).units for k in whole)
    for i in terms:
        earlier, term = text.matches[i], text.terms[i]
        if earlier and (earlier.kind is Kind.DIFFERS or set(earlier.entries) & set(match.entries)):
            continue
        # A word such as "4-1" or "A4" holds more than this amount; and a unit is a claim.
        alone = not _shares_word(text, said, nearby)
        own_number = term.type is TokenType.NUMBER and (alone or term.amount in said.readings)
        scale_or_unit = term.type is TokenType.WORD and (has_unit or said.step > 1) and alone
        is_scale = alone and (term.key in SCALES or term.key == "half")
        if own_number or is_scale or (scale_or_unit and _is_inside(text, i, said)):
            text.matches[i] = match
    if _is_plain_conversion(text, said, whole[0]):
        working = entries[whole[0].number].description
        text.settle(terms, Calculation(Outcome.HOLDS, working, (whole[0].number,)))
    if said.units and not has_unit:
        _judge_unit(text, said, entries[whole[0].number], match)


def _is_plain_conversion(text: MatchedText, said: Amount, known: _Known) -> bool:
    """Is it the record's only amount of its dimension, in another unit, beside its name?"""
    entries = text.index.entries
    units = entries[known.number].with_units(known.amount, said).units
    if not units or not said.units or units & said.units or len(entries) > _MOST_FIELDS:
        return False
    terms = text.terms_at(said.start, said.end)
    nearby = {key[:_ROOT] for key in text.keys[max(terms.start - _REACH, 0) : terms.stop + 2]}
    if said.side or nearby.isdisjoint(s[:_ROOT] for s in label_stems(entries[known.number].label)):
        return False
    dimensions = ({u.dimension for u in e.amount.units or e.units} for e in entries if e.amount)
    return sum(bool(own & said.dimensions) for own in dimensions) == 1


def _judge_unit(text: MatchedText, said: Amount, entry: Entry, match: Match) -> None:
    """Mark the unit that a text gives a bare number, unless the record has it somewhere."""
    if not is_only_amount(entry.value.text) or said.units & text.index.units:
        return
    number = find_amounts(entry.value.text)[0]
    is_share = "share" in said.dimensions and number.readings != said.readings  # 0.15 as 15%
    if is_share or (_YEARS in said.units and "age" in label_stems(entry.label)):
        return
    is_money = said.dimensions == {"money"}
    message = f"the record gives no {'currency' if is_money else 'unit'} for {entry.name}"
    for i in text.terms_at(said.start, said.end):
        if text.terms[i].type is TokenType.WORD and not text.kind(i).is_value:
            text.matches[i] = Match(Kind.NEW_UNIT, message, None, match.entries)
            if is_money:  # a model may know that an ABV is in per cent, but not whose money this is
                text.settle([i], Calculation(Outcome.OPEN, message))


def _is_inside(text: MatchedText, i: int, said: Amount) -> bool:
    written = text.document.visible.text[said.start : said.end].lower()
    return text.terms[i].spelling in written or "°" in written


def _is_whole(said: Amount, known: _Known, entry: Entry, nearby: Sequence[Amount]) -> bool:
    """Does the text keep all that the record's amount says: its bound, and its other half?"""
    theirs = known.amount
    if not is_only_amount(entry.value.text):
        return True  # in prose, the model judges
    if theirs.partner:
        return bool(said.bound) or any(a.error(theirs.partner) is not None for a in nearby)
    if theirs.bound in (Bound.BELOW, Bound.ABOVE) and theirs.units:
        return said.bound is theirs.bound or said.partner is not None
    return not (said.strict and theirs.units and not theirs.bound and not known.error)


def _judge_changed(text: MatchedText, said: Amount, copied: Match) -> None:
    """Mark an amount that has a value's digits, but not its sign, scale or unit."""
    terms = text.terms_at(said.start, said.end)
    values = [text.index.entries[number].value.text for number in copied.entries]
    written = text.document.visible.text
    if written[said.start : said.end] in values:
        return  # copied whole, and read differently only for what stands before it
    # A number in a name or a sentence may have met this one by chance, and a bare number may be
    # in thousands or millions.
    sure = any(
        is_only_amount(value) and (said.step <= 1 or not value[-1].isdecimal()) for value in values
    )
    kind = Kind.DIFFERS if sure else Kind.NEW_NUMBER
    text.mark(terms, text.differing(copied.entries[0], 0, kind))


def _shortened_year(text: MatchedText, i: int) -> Match | None:
    """Match "the 1850s", and the second year of "1815 – 52"."""
    said = text.terms[i]
    decade = said.spelling.endswith(("0s", "0's"))
    in_range = i > 1 and is_year(text.terms[i - 2]) and text.keys[i - 1].strip("-") == ""
    for year in text.index.years if decade or in_range else ():
        if str(year // 10 * 10 if decade else year).endswith(said.key.zfill(2)):
            return text.found(Kind.NEAR, f"short for {year}", text.index.places[str(year)][:1])
    return None


def _is_derivable(text: MatchedText, said: Amount, i: int) -> bool:
    """Might the number be a count, a bound, or the years between two dates?"""
    value = said.readings[0] if said.readings else 0.5
    small = 0 <= value <= _COUNTABLE and not said.units
    in_words = not text.terms[i].spelling[0].isdecimal()
    if said.bound or in_words or small:
        return True
    years = text.index.years
    if is_year(text.terms[i]):
        return False
    spans = (abs(value) + extra for extra in (0, 1, -1))
    return any(year + span in years or year % 100 == value for span in spans for year in years)


def _position(entry: Entry, amount: Amount) -> int:
    """Return the position of the value's term in which an amount starts."""
    word = bisect_right(_word_starts(entry.value.text), amount.start) - 1
    position = bisect_left(entry.value.indices, word)
    return position if position < len(entry.value.indices) else 0


@lru_cache(maxsize=1 << 14)
def _word_starts(text: str) -> list[int]:
    return [word.start() for word in re.finditer(r"\S+", text)]
