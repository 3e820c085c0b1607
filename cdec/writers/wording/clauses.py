"""Choosing the clause that makes a statement: the user's own sentence, or a learned phrase."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from cdec.records.meanings import Column
from cdec.text import inflection
from cdec.verify.grammar import PREPOSITIONS
from cdec.writers.wording.phrasing.headings import MONEY, is_currency, kind_of
from cdec.writers.wording.phrasing.table import (
    ANY_THING,
    KIND,
    LITERAL,
    LOWER,
    PERSON,
    PLACE,
    SKIP,
    VALUE,
    WHO,
    Heading,
    phrase_table,
    plain_phrase,
)
from cdec.writers.wording.shapes import ALIKE, NUMBERS, Shape
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.template.values import Items, Value, number_of

IS_KIND = f"It is a {VALUE}."
_IDENTIFIER = re.compile(
    r"(?:^| )(?:id|uuid|guid|url|uri|slug|website)$|^(?:index|unnamed \d+)$", re.I
)
_CLOCK = re.compile(r"\d(?::\d| ?[ap]\.?m\b)", re.I)
_ANY_COLUMN = Column()


class Clause(NamedTuple):
    pattern: str  # a sentence, with {value} and perhaps {name}
    filters: str = ""  # that the value goes through, such as ' | unit("kg")'
    opening: str = ""  # its place in "X is a KIND", or before a comma that starts a sentence
    is_price: bool = False  # which comes last
    is_open: bool = False  # it ends in a list or a quotation, so that an "and" would run on
    attested: int = 0  # tables of the corpus that word the heading
    is_number: bool = False  # so that a noun after it must agree
    rank: int = 0  # its place in the glossary, if it has one
    values: str = ""  # what they are, as a `Phrase` has it
    time: str = ""  # "year", "month" or "day" for that part of the row's date, or else "date"


def heading_of(statement: Statement) -> Heading:
    is_measure = statement.shape in NUMBERS and not _CLOCK.search(statement.facts[0].value)
    return phrase_table().read(statement.header, is_measure)


def is_identifier(statement: Statement) -> bool:
    """Whether it is a key, an address or other bookkeeping, which means nothing to a reader."""
    return _is_bookkeeping(statement.header)


@lru_cache(maxsize=1 << 12)
def _is_bookkeeping(header: str) -> bool:
    meaning = phrase_table().read(header).meaning
    role, share = phrase_table().role(meaning)
    return not meaning or bool(_IDENTIFIER.search(meaning)) or (role == SKIP and share > 0.5)


def names_kind(statement: Statement, theme: str = "") -> bool:
    """Whether "It is a {value}" is sure to be right."""
    is_text = isinstance(statement.value, Value | Items) and statement.shape in (
        Shape.TEXT,
        Shape.LIST,
        Shape.AMOUNT,
    )
    is_list = statement.shape is Shape.LIST
    return is_text and _names_kind(statement.header, statement.text, is_list, theme)


@lru_cache(maxsize=1 << 12)
def _names_kind(header: str, text: str, is_list: bool, theme: str) -> bool:
    table = phrase_table()
    meaning = table.read(header).meaning
    role, share = table.role(meaning, theme)
    is_code = len(text) < 4 and text.isupper()
    if role != KIND or share < 0.5 or is_code:
        return False
    if not inflection.is_countable(text) or len(text.split()) > 8 or text.endswith("'s"):
        return False
    start, head, _ = inflection.head_of(text)
    classes = inflection.lemmas(head)
    if share == 1:  # the glossary vouches for it. Under any `type`, it may be "Fire" or "Manual".
        return classes.keys() != {"ADJ"}
    is_thing = "NOUN" in classes and not inflection.may_be_mass(head.lower())
    # A category may be where a thing belongs, as "Kitchen" is.
    is_known = head.lower() in table.kinds or (
        is_thing and share > (0.7 if start or text.islower() else 0.9)
    )
    return (
        is_known
        and not (is_list or re.search("[,&/>]| and ", text))
        and (start != "" or "ADJ" not in classes)
    )


def learned_clause(statement: Statement, of: str, is_kind: bool, is_plain: bool = False) -> Clause:
    """Word a statement about a row of a class. A plain clause adds no word to the heading."""
    value, shape = statement.value, statement.shape
    is_range = False
    if (
        isinstance(value, Items)
        and "price" in statement.field
        and None not in map(number_of, value)
    ):
        is_range = True  # of variants' prices; sizes 8 and 12 are no range
        shape = Shape.NUMBER if value[0].reading.is_bare else Shape.AMOUNT
        value = value[0]
    column = value.style.column if isinstance(value, Value) else _ANY_COLUMN
    meaning, unit = heading_of(statement._replace(shape=shape))
    own_unit = column.currency or column.unit
    kind = kind_of(shape, statement.facts[0].value, own_unit or unit)
    if is_kind and not is_plain:
        is_proper = meaning in ("species", "breed") and not _is_common(statement.text)
        is_list = ", " in statement.text
        return Clause(IS_KIND, " | list" * is_list + " | common" * (not is_proper), attested=1)
    is_group = shape is Shape.TEXT and meaning == "type" and not is_plain
    if is_group and inflection.is_plural(statement.text) and " and " not in statement.text:
        meaning = "category"
    unit = "" if own_unit else unit
    clause = _clause(meaning, unit, shape, kind, of, is_range, is_plain)
    verb = clause.pattern.split()[1]
    is_ahead = is_to_come(statement) and inflection.is_verb_form(verb, "VBD")
    is_uncountable = f"has {VALUE} " in clause.pattern and re.search(r"\.\d*[1-9]", statement.text)
    if is_ahead or (is_uncountable and kind == Shape.NUMBER and not clause.attested):
        clause = _clause(meaning, unit, shape, kind, of, is_range, True)
    if unit and shape is Shape.AMOUNT and statement.text[-1].isdigit():  # a range takes no filter
        return clause._replace(pattern=clause.pattern.replace(VALUE, f"{VALUE} {unit}"), opening="")
    is_long = re.fullmatch(r"-?[1-9]\d*\.\d{4,}", statement.facts[0].value) and not is_range
    if is_long and not re.match("lat|lon", meaning):
        return clause._replace(filters=f" | round(2){clause.filters}")
    if _is_month(statement.text):
        return clause._replace(filters=f" | month{clause.filters}")
    if shape is Shape.TEXT and not _suits(clause, statement.text):
        clause = _clause(meaning, unit, shape, kind, LITERAL, is_range, is_plain)
        if not _suits(clause, statement.text):
            return _clause(meaning, unit, shape, kind, of, is_range, True)
    return clause


def _is_month(text: str) -> bool:
    """2021-04 is a month, but 2011-12 may be a season."""
    found = re.fullmatch(r"\d\d(\d\d)-(0[1-9]|1[0-2])", text)
    return found is not None and int(found[2]) != int(found[1]) + 1


def as_figure(clause: Clause) -> Clause | None:
    """Reword "It has a mean of 4" as "Its mean is 4", for a row that is no thing, only a time."""
    found = re.fullmatch(r"It ha[sd] (?:an? )?([^{]+) of (\{value\}.*)", clause.pattern)
    count = re.fullmatch(r"It ha[sd] \{value\} (.+)\.", clause.pattern)
    if found:
        verb = "are" if inflection.is_plural(found[1]) else "is"
        return clause._replace(pattern=f"Its {found[1]} {verb} {found[2]}", is_price=False)
    if count and not count[1].startswith("of "):
        return clause._replace(pattern=f"Its number of {count[1]} is {VALUE}.")
    return None


def says_it_ended(statement: Statement) -> bool:
    """Whether it tells of a death or a closure that has come about."""
    is_timed = statement.shape in (Shape.DATE, Shape.YEAR)
    return (
        _ends(statement.header, is_timed)
        and statement.shape is not Shape.NO
        and not is_to_come(statement)
    )


@lru_cache(maxsize=1 << 12)
def _ends(header: str, is_timed: bool) -> bool:
    table = phrase_table()
    meaning, kind = table.read(header).meaning, Shape.DATE if is_timed else Shape.TEXT
    return any(table.phrase(meaning, kind, of).ends for of in (PERSON, ANY_THING)[: 1 + is_timed])


def option_clause(statement: Statement, usual: Clause) -> Clause:
    """Word a product's option. One that comes in green and white is not green and white."""
    meaning, is_list = heading_of(statement).meaning, statement.shape is Shape.LIST
    is_named = meaning in usual.pattern or inflection.plural(meaning) in usual.pattern
    if meaning in ("color", "colour", "option") or not is_named:
        return Clause(f"It comes in {VALUE}.", is_open=is_list, attested=1)
    noun = inflection.plural(meaning) if is_list else meaning
    pattern = (
        f"It comes in {noun} {VALUE}."
        if meaning == "size"
        else f"Its {meaning} options are {VALUE}."
    )
    return Clause(pattern, is_open=is_list, attested=1) if is_list or meaning == "size" else usual


def is_to_come(statement: Statement) -> bool:
    """Whether it is a date that has not yet come, which "was released on" would misstate."""
    day = statement.value.reading.day if isinstance(statement.value, Value) else None
    if not day and statement.shape in (Shape.DATE, Shape.YEAR):
        years = re.findall(r"\b[12]\d{3}\b", statement.text)
        return bool(years) and int(years[0]) > date.today().year
    return day is not None and day.toordinal() > date.today().toordinal()


@lru_cache(maxsize=1 << 12)
def _suits(clause: Clause, text: str) -> bool:
    """A code must have its heading beside it, and only a quality can follow "It is"."""
    if clause.pattern.startswith("Its "):
        return True
    if clause.rank and not clause.values:  # the glossary vouches for it
        return len(text) > 1 or not re.search(r"\b(?:a|the|by) \{", clause.pattern)
    is_code = clause.values in (LOWER, PLACE) and len(text) < 3 and text not in ("UK", "US")
    if is_code or text.lower() in ("none", "other"):
        return False
    words = re.findall(r"[^\W\d]+", text) or [""]
    if clause.pattern == f"It is {VALUE}." and not clause.rank:
        is_quality = any(
            "ADJ" in inflection.lemmas(w) or inflection.is_participle(w) for w in words
        )
        is_nationality = (
            words[-1].endswith(("an", "ish", "ese", "i")) and "common" not in clause.filters
        )
        return is_quality or is_nationality or words[0].lower() in PREPOSITIONS
    is_last = clause.pattern.endswith(f"{VALUE}.")
    is_located = re.search(r"ed (?:in|at) \{value\}\.", clause.pattern)
    wants_name = clause.values in (PLACE, WHO) or (is_located and not clause.values)
    if wants_name and text.islower() and all(map(inflection.lemmas, words)):
        return False  # a `base` of "oak" is no place
    return (
        len(text) > 2
        or not is_last
        or text in ("UK", "US")
        or (len(text) == 2 and " by " in clause.pattern)
    )


@lru_cache(maxsize=1 << 12)
def _clause(
    meaning: str, unit: str, shape: Shape, kind: str, of: str, is_range: bool, is_plain: bool
) -> Clause:
    table = phrase_table()
    phrase = plain_phrase(meaning, kind) if is_plain else table.phrase(meaning, kind, of)
    if table.is_cryptic(meaning) and not phrase.count:
        phrase = plain_phrase(meaning, kind)
    pattern = phrase.denial if shape is Shape.NO else phrase.sentence
    if shape is Shape.LIST and f"a {VALUE}" in pattern:
        pattern = plain_phrase(meaning, kind).sentence
    filters = " | common" * (phrase.values == LOWER)
    if unit:
        filters += f' | {"currency" if is_currency(unit) else "unit"}("{unit}")'
    if is_range and pattern.endswith(f"{VALUE}."):
        filters += " | span"
    elif shape is Shape.LIST:
        filters = " | list" + filters
    is_open = shape in (Shape.LIST, Shape.PROSE)
    is_price = kind == MONEY or pattern.startswith("It costs")
    opening = phrase.opening if not (is_open or is_range or shape is Shape.NO) else ""
    clause = Clause(pattern, filters, opening, is_price, is_open, phrase.count, shape in ALIKE)
    time = "date" * (shape in (Shape.DATE, Shape.YEAR))
    return clause._replace(rank=phrase.rank, values=phrase.values, time=time)


def _is_common(text: str) -> bool:
    return text.islower() or all(map(inflection.lemmas, text.split()))
