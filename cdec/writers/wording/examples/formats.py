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
_TURNED = '{} | reverse | join(" ")'  # "Doig, Peter" as "Peter Doig"
_TEXTS = (
    AS_IT_PRINTS, "{} | common", "{} | title", "{} | lower", "{} | capitalize", "{} | upper",
    '{} | common | replace(" ", "-")', "{} | words", _TURNED,
    "{} | span", '{} | span("–")', "{} | apart", "{} | apart | common", "{} | apart | title",
    "{} | month",
    "{} | weekday", "{} | list | weekday", "{} | list | weekday | plural",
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
        formats = dict.fromkeys((AS_IT_PRINTS, "{} | month", "{} | span", '{} | span("–")'), 1.0)
        formats |= {f'{{}} | date("{pattern}")': 1.0 for pattern in _DATES}
        if not value.reading.day:
            columns += [Column(format=order) for order in ("mdy", "dmy")]
    elif isinstance(value, Value):
        is_list = len(value.items()) > 1
        texts = dict.fromkeys(_TEXTS, 1.0) | dict.fromkeys(_NOUNS, 0.5)
        # One item says nothing of how a list is joined, so it agrees with any way.
        formats |= {'{} | list | common | map("a") | series': 1.0} if is_list else {}
        formats = formats | texts if is_list or statement.shape is Shape.LIST else texts | formats
    if ":" in statement.text:
        spanned = "{} | span" if re.search(r"\d ?[-–] ?\d\d?:", statement.text) else "{}"
        formats |= {own.replace("{}", spanned): 1.0 for own in _TIMES}
    for column in columns:
        version = value.explained(format=column.format) if column.format else value  # type: ignore[union-attr]
        for format, score in formats.items():
            text = _printer(format, lang).fill(record, {"value": version}).text
            is_same = text == statement.text
            is_letter = len(text) < 3 and text.isalpha() and not is_same
            is_idle = is_same and (
                column.format or re.search(r"\| (time|month|weekday|apart)", format)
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


def near_misses(
    words: Sequence[Word], statement: Statement
) -> Iterator[tuple[int, int, str, float]]:
    """Find a roughly rounded number, or a text that is respelled, reordered or shortened."""
    if isinstance(statement.value, Items) and None not in map(number_of, statement.value):
        spelled = [re.sub(r"\.0*$|(?<=\.\d)0$", "", w.text.replace(",", "")) for w in words]
        least, most = (f"{float(pick(statement.value)):g}" for pick in (min, max))
        for i in (
            i for i, text in enumerate(spelled) if text == least and most in spelled[i : i + 4]
        ):
            between = '("–")' * (words[i + 1].key in "–-")
            yield i, spelled.index(most, i) + 1, f"{{}} | span{between}", 1.0
        return
    if number := number_of(statement.value):
        for i, word in enumerate(words):
            if re.fullmatch(r"\d{1,3}(?:,\d{3})*,\d00", word.text):
                if abs(int(word.text.replace(",", "")) / float(number) - 1) < _ROUGH:
                    yield i, i + 1, "{} | compact", 0.0
            elif text_of(words[i : i + 2]) == f"{float(number) / 1e6:.1f} million":
                yield i, i + 2, "{} | compact", 0.0
        return
    has_words = re.search(r"[^\W\d]", statement.text) is not None
    own = {stem(part) for part in re.findall(r"\w+", statement.text.lower().replace("_", " "))}
    letters, is_list = _letters(statement.text), statement.shape is Shape.LIST
    for start, first in enumerate(words):
        best = None
        for end in range(start + 1, min(start + 40, len(words)) + 1):
            span, last = words[start:end], words[end - 1]
            content = [_known(stem(word.key), own) for word in span if word.is_content]
            if (
                not first.is_content
                or sum(word not in own for word in content) > 1
                or (last.text in (".", "(") and last.text not in statement.text)
            ):
                break
            shared = len(set(content) & own)
            is_part = (
                shared >= max(2, len(own) / 3)
                and content[0] in own
                and last.is_content
                and content[-1] in own
            )
            is_part &= statement.shape is Shape.LIST or letters.startswith(_letters(text_of(span)))
            is_part &= not all(refers_to(w.key, statement.header) for w in span if w.is_content)
            is_whole = len(own) == shared == len(content) > 1 and last.is_content
            is_respelled = (
                len(letters) > 4
                and SequenceMatcher(None, letters, _letters(text_of(span))).ratio() > 0.92
            )
            is_like = is_part or is_whole or (is_respelled and last.text[-1].isalnum())
            # "6-4, 7-5" is the cell "6-4 7-5", but "20 Hz to 23 kHz" is not "20,23".
            is_same = len(own) > 2 and letters == _letters(text_of(span))
            if is_like if has_words else is_same and (last.text.isdecimal() or last.text == ")"):
                best = end
        if best:
            ending = [w.space + w.text for w in words[best : best + 1]]
            best += (
                ending in (["+"], ["."]) and ending[0] in statement.text and best < len(words) - 1
            )
            if (
                is_inverted(statement.text)
                and _letters(first.text) != letters[: len(_letters(first.text))]
            ):
                yield start, best, _TURNED, -0.5
                continue
            is_lower = text_of(words[start + (start == 0) : best] or [first]).islower()
            is_shouted = statement.text.isupper() and re.search(
                "[A-Z][a-z]{2}", text_of(words[start:best])
            )
            is_title = bool(statement.text.islower() or is_shouted) and not is_lower
            case = " | common" if is_lower else " | title" * is_title
            yield (
                start,
                best,
                f"{{}}{' | list' * (is_list and ' and ' in text_of(words[start:best]))}{case}",
                -0.5,
            )


def _known(word: str, own: set[str]) -> str:
    """Take "sandy" for a cell's "sand"."""
    return next((part for part in sorted(own) if len(part) > 3 and word[:-1] == part), word)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
