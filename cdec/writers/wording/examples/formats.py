"""The ways in which an example may write a value, each with the expression that writes it so."""

import re
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from cdec.records import Record
from cdec.records.meanings import UNEXPLAINED, Column
from cdec.verify.grammar import CARDINALS, FUNCTION_WORDS
from cdec.verify.values.stemming import stem
from cdec.writers.wording.examples import codebooks
from cdec.writers.wording.examples.words import (
    Word,
    refers_to,
    split,
    text_of,
)
from cdec.writers.wording.shapes import Shape
from cdec.writers.wording.statements import Statement
from cdec.writers.wording.survey import is_inverted
from cdec.writers.wording.template.calendar import day_in
from cdec.writers.wording.template.rendering import Template
from cdec.writers.wording.template.values import Items, Value, number_of

AS_IT_PRINTS, AS_WRITTEN = "{}", "{} | string"  # the second gives 4171 no thousands mark
DECODED = "{} | decoded"
ONE = "a single"
_TURNED = '{} | reverse | join(" ")'  # "Doig, Peter" as "Peter Doig"
_SPANS = ("{} | span", '{} | span("–")', '{} | span(" through ")')
_TEXTS = (
    AS_IT_PRINTS, "{} | common", "{} | title", "{} | lower", "{} | capitalize", "{} | upper",
    '{} | common | replace(" ", "-")', "{} | words", _TURNED,
    *_SPANS, "{} | apart", "{} | apart | common", "{} | apart | title",
    "{} | month", "{} | weekday", "{} | list | weekday", "{} | list | weekday | plural",
)  # fmt: skip
_NOUNS = ("{} | common | plural", "{} | common | singular", "{} | singular", "{} | plural")
_LISTS = (
    "{} | series", "{} | list | common", "{} | list | title", '{} | series("serial")',
    '{} | list | common | series("serial")', '{} | series("or")', '{} | join(", ")',
)  # fmt: skip
_NUMBERS = (AS_IT_PRINTS, "{} | number", "{} | words", "{} | ordinal", "{} | ordinal | words")
_ROUNDED = tuple(f"{{}} | {name}({n})" for name in ("round", "number") for n in (0, 1, 2, 3))
_SCALED = (
    "{} | compact",
    *(
        f"({{}} {by}) | round({n}) | number"
        for by in ("* 100", "* 1000", "/ 100", "/ 1000")
        for n in (2, 1, 0)
    ),
)
# A column in millions may reach a billion, or fall to thousands.
_IN_MILLIONS = tuple(f"({{}} * {10**power}) | compact(3)" for power in (6, 9))
_DATES = (
    "MMMM d, y", "d MMMM y", "MMM d, y", "d MMM y", "y-MM-dd", "dd/MM/y", "M/d/y", "dd.MM.y",
    "MMMM do, y", "do MMMM y", "full", "EEEE d MMMM y", "MMMM y", "MMM y", "MMMM d", "d MMMM", "y",
)  # fmt: skip
_CLOCKS = [
    f"2{point}30{space}{half}"
    for point in ":."
    for space in ("", " ")
    for half in ("pm", "p.m.", "PM")
]
_TIMES = tuple(
    f'{{}} | time("{like}")' for like in (*_CLOCKS, "2:00 pm", "2:00 PM", "2:00 p.m.", "14:30")
)
_SHORT_DATE = re.compile(r"\d\d?([-/.])\d\d?\1\d\d")
_ROUGH = 0.005  # the most by which 685,000 may differ from its cell
_LONGEST = 40  # words of a respelled cell
_NearMiss = tuple[int, int, str, float]  # first word, end, expression, and how well it fits


class Spelling(NamedTuple):
    text: str
    format: str
    score: float  # how much a match counts
    column: Column = UNEXPLAINED  # what the column must mean, for the format to print this


def spellings(
    record: Record, statement: Statement, cells: Collection[str], lang: str
) -> Iterator[Spelling]:
    """Yield the ways to write a value. `cells` are those of its column."""
    value = statement.value
    formats = dict.fromkeys(_LISTS * (statement.shape in (Shape.LIST, Shape.TEXT)), 1.0)
    columns = [UNEXPLAINED]
    if isinstance(value, Value) and value.reading.is_bare:
        formats = dict.fromkeys(_NUMBERS, 1.0) | dict.fromkeys(_ROUNDED, 0.5)
        formats |= {"{} | month": 1.0} if "month" in statement.field else {}
        formats |= dict.fromkeys(_TIMES[:-1], 2.0) | dict.fromkeys(_SCALED, -0.4)
        formats |= dict.fromkeys(_IN_MILLIONS, 1.0)
        if value < 0:
            formats |= {own.replace("{}", "{} | abs"): 0.4 for own in (*_NUMBERS[:3], *_ROUNDED)}
    elif isinstance(value, Items) and None not in map(number_of, value):
        formats |= {"{} | span": 1.0, '{} | span("–")': 1.0, "{} | min": 0.5}
    elif isinstance(value, Value) and (
        statement.shape in (Shape.DATE, Shape.YEAR)
        or day_in(value.cell, lang)
        or _SHORT_DATE.fullmatch(value.cell)
    ):
        formats = dict.fromkeys((AS_IT_PRINTS, "{} | month", *_SPANS), 1.0)
        formats |= {f'{{}} | date("{pattern}")': 1.0 for pattern in _DATES}
        if not value.reading.day:
            columns += [Column(format=order) for order in ("mdy", "dmy")]
    elif isinstance(value, Value):
        is_list = len(value.items()) > 1
        texts = dict.fromkeys(_TEXTS, 1.0) | dict.fromkeys(_NOUNS, 0.5)
        # One item says nothing of how a list is joined, so it agrees with any way.
        formats |= {'{} | list | common | map("a") | series': 1.0} if is_list else {}
        formats = formats | texts if is_list or statement.shape is Shape.LIST else texts | formats
        columns += [Column(separator="/")] * ("/" in value.cell and not is_list)
    if ":" in statement.text:
        spanned = "{} | span" if re.search(r"\d ?[-–] ?\d\d?:", statement.text) else "{}"
        formats |= {own.replace("{}", spanned): 1.0 for own in _TIMES}
    for column in columns:
        given = {"format": column.format} if column.format else {"separator": column.separator}
        version = value if column is UNEXPLAINED else value.explained(**given)  # type: ignore[union-attr]
        for format, score in formats.items():
            text = _printer(format, lang).fill(record, {"value": version}).text
            is_same = text == statement.text
            is_letter = len(text) < 3 and text.isalpha() and not is_same
            is_idle = is_same and (
                column is not UNEXPLAINED or re.search(r"\| (time|month|weekday|apart)", format)
            )
            if text and not (is_idle or is_letter) and (text != "0" or number_of(value) == 0):
                yield Spelling(text, format, score, column)
    if isinstance(value, Value):
        yield from _other_spellings(statement, value)
        for column in codebooks.readings(value.cell, cells) if lang.startswith("en") else ():
            words = column.decoded(value.cell) or ""
            yield Spelling(words, DECODED, 0.8, column)


def _other_spellings(statement: Statement, value: Value) -> Iterator[Spelling]:
    """Yield spellings that no format gives, each with the format that comes nearest."""
    if statement.shape is Shape.AMOUNT:
        yield Spelling(re.sub(r"\.0+(?!\d)|^0(?=\d:)", "", statement.text), AS_IT_PRINTS, 0.9)
        if bare := re.fullmatch(
            r"([\d,.]+) ?(?:[a-z]+|\")", statement.text
        ):  # "a 15-year warranty"
            yield Spelling(bare[1], AS_IT_PRINTS, 0.4)
        if bare := re.fullmatch(r"[$£€¥₹]([\d,.]+)", statement.text):  # "20 dollars"
            yield Spelling(bare[1].removesuffix(".00"), AS_IT_PRINTS, 0.4)
    if value.reading.is_bare:
        yield Spelling(value.cell, AS_WRITTEN if value.cell.isdecimal() else AS_IT_PRINTS, 0.9)
        yield Spelling(value.cell.removesuffix(".0"), AS_WRITTEN, 0.9)
        for word in (word for word, number in CARDINALS.items() if number == value.reading.number):
            yield Spelling(word, AS_IT_PRINTS, 0.8)
        if value.reading.number == 1:
            yield Spelling(ONE, "{} | words", 0.8)


@lru_cache(maxsize=256)
def _printer(format: str, lang: str) -> Template:
    return Template(f"{{{{ {format.format('value')} }}}}", lang)


def occurrences(words: Sequence[Word], text: str) -> Iterator[tuple[int, int]]:
    wanted = [word.text.rstrip(".") or "." for word in split(re.sub(r"(?<=\.m)\.$", "", text))]
    for start in range(len(words) - len(wanted) + 1):
        own = [word.text.rstrip(".") or "." for word in words[start : start + len(wanted)]]
        is_first = not start or words[start - 1].text in ".!?:" or "\n" in words[start].space
        own[0] = "The" if own[0] == "the" and wanted[0] == "The" else own[0]
        if own == wanted or (
            is_first and own[1:] == wanted[1:] and own[0] == wanted[0][:1].upper() + wanted[0][1:]
        ):
            end = start + len(wanted)
            is_glued = start and not words[start].space and words[start - 1].text.isalpha()
            is_link = (
                end - start == 1
                and own[0].lower() in FUNCTION_WORDS["en"]
                and own[0].lower() not in ("no", "one")
            )
            if not (is_glued and wanted[0][0].isdigit()) and not (
                is_link and (is_first or own[0].islower())
            ):
                yield start, end


def near_misses(words: Sequence[Word], statement: Statement) -> Iterator[_NearMiss]:
    """Find a roughly rounded number, or a text that is respelled, reordered or shortened."""
    if isinstance(statement.value, Items) and None not in map(number_of, statement.value):
        return _ranges(words, statement.value)
    if number := number_of(statement.value):
        return _roundings(words, float(number))
    return _respellings(words, statement)


def _ranges(words: Sequence[Word], numbers: Items) -> Iterator[_NearMiss]:
    spelled = [re.sub(r"\.0*$|(?<=\.\d)0$", "", word.text.replace(",", "")) for word in words]
    least, most = (f"{float(pick(numbers)):g}" for pick in (min, max))
    for i, text in enumerate(spelled):
        if text == least and most in spelled[i : i + 4]:
            between = '("–")' * (words[i + 1].key in "–-")
            yield i, spelled.index(most, i) + 1, f"{{}} | span{between}", 1.0


def _roundings(words: Sequence[Word], number: float) -> Iterator[_NearMiss]:
    for i, word in enumerate(words):
        if re.fullmatch(r"\d{1,3}(?:,\d{3})*,\d00", word.text):
            if abs(int(word.text.replace(",", "")) / number - 1) < _ROUGH:
                yield i, i + 1, "{} | compact", 0.0
        elif text_of(words[i : i + 2]) == f"{number / 1e6:.1f} million":
            yield i, i + 2, "{} | compact", 0.0


def _respellings(words: Sequence[Word], statement: Statement) -> Iterator[_NearMiss]:
    cell = statement.text
    stems = {stem(part) for part in re.findall(r"\w+", cell.lower().replace("_", " "))}
    for start, first in enumerate(words):
        lengths = [
            len(span)
            for span in _spans_near(words[start : start + _LONGEST], cell, stems)
            if _spells(span, statement, stems)
        ]
        if not lengths:
            continue
        end = start + lengths[-1]
        if end < len(words) - 1 and not words[end].space:
            end += words[end].text in ("+", ".") and words[end].text in cell
        if is_inverted(cell) and not _letters(cell).startswith(_letters(first.text)):
            yield start, end, _TURNED, -0.5
            continue
        written = text_of(words[start:end])
        filters = " | list" * (statement.shape is Shape.LIST and " and " in written)
        if text_of(words[start + (start == 0) : end] or [first]).islower():
            filters += " | common"
        elif cell.islower() or (cell.isupper() and re.search("[A-Z][a-z]{2}", written)):
            filters += " | title"
        yield start, end, "{}" + filters, -0.5


def _spans_near(words: Sequence[Word], cell: str, stems: set[str]) -> Iterator[Sequence[Word]]:
    """Give ever more of the first words, while all but one of them are the cell's."""
    foreign = 0
    for end, word in enumerate(words if words[0].is_content else (), 1):
        foreign += word.is_content and _known(stem(word.key), stems) not in stems
        if foreign > 1 or (word.text in (".", "(") and word.text not in cell):
            return
        yield words[:end]


def _spells(span: Sequence[Word], statement: Statement, stems: set[str]) -> bool:
    """Whether the words are the cell's start, its words in another order, or nearly its letters."""
    letters, written, last = _letters(statement.text), _letters(text_of(span)), span[-1]
    if not re.search(r"[^\W\d]", statement.text):
        # "6-4, 7-5" is the cell "6-4 7-5", but "20 Hz to 23 kHz" is not "20,23".
        return len(stems) > 2 and letters == written and (last.text.isdecimal() or last.text == ")")
    keys = [word.key for word in span if word.is_content]
    content = [_known(stem(key), stems) for key in keys]
    shared = len(stems.intersection(content))
    is_part = (
        shared >= max(2, len(stems) / 3)
        and {content[0], content[-1]} <= stems
        and (statement.shape is Shape.LIST or letters.startswith(written))
        and not all(refers_to(key, statement.header) for key in keys)
    )
    is_whole = len(stems) == shared == len(content) > 1
    if last.is_content and (is_part or is_whole):
        return True
    is_close = len(letters) > 4 and SequenceMatcher(None, letters, written).ratio() > 0.92
    return is_close and last.text[-1].isalnum()


def _known(word: str, own: set[str]) -> str:
    """Take "sandy" for a cell's "sand"."""
    return next((part for part in sorted(own) if len(part) > 3 and word[:-1] == part), word)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
