"""Turning a template's marked output into sentences, each a run of own words and values."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from cdec.records import Fact
from cdec.text.inflection import is_countable, is_participle, lemmas
from cdec.verify.grammar import FUNCTION_WORDS, article_before
from cdec.verify.values.units import spellings
from cdec.writers.wording.template.marks import (
    ARTICLE,
    CALCULATED,
    CAPITAL,
    CLOSE,
    HOLE,
    HOLES,
    MIDDLE,
    OPEN,
    PARAGRAPH,
    VALUE,
    unmarked,
)

TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ABBREVIATIONS = "".join(
    rf"(?<!\b{word})" for word in ("Dr", "St", "Mr", "Mrs", "No", "Rs", "approx")
)
_ENDING = re.compile(
    rf"""{OPEN}[^{CLOSE}]*{CLOSE} | ^\d+\.[ ]  # neither a value nor an item's number ends one
      | ({_ABBREVIATIONS}[.!?]["”’)]*[ ]+(?![a-z]) | [。！？] | \n+
         | (?:</(?:p|li|h\d|t[dhr]|div)>|<br[ /]*>)\n*)""",
    re.VERBOSE | re.MULTILINE,
)
_EMPTY = re.compile(r"<(?!t[dh]|span|div)(\w+)>\s*</\1>|^[ \t]*[-*•][ \t]*$", re.MULTILINE)
_FIRST_WORD = re.compile(
    rf"{CAPITAL}((?:[\s“\"(]|{TAG.pattern}|{CAPITAL}|{OPEN}[^{MIDDLE}]*{MIDDLE})*)(\w*)"
)
_ARTICLE = re.compile(f"([aA]){ARTICLE} ([^{ARTICLE}]*){ARTICLE}")
_NEXT_WORD = re.compile(rf"(?:[ -]|{TAG.pattern}|{OPEN}[^{MIDDLE}]*{MIDDLE})*(\w*)")
_UNIT = re.compile(r"(?<=\d)\s?([^\d\s.,][^\d]{0,20})$")
_SYMBOL = re.compile(r"[$£€¥₹]")
_ECHO = re.compile(r"(?<=[^\W\d]) ([^\W\d]{3,})\x00 \1(s?)\b", re.IGNORECASE)
_MOST_NESTED = 4
_BULLET = re.compile(r"\s+(?:[-*•]|\d+\.) |\s+<")


class Piece(NamedTuple):
    """Some of the template's own words, or a value."""

    text: str
    facts: tuple[Fact, ...] = ()  # a value's
    is_calculated: bool = False


Sentence = list[Piece]  # with the space or the line break after it


def finish(output: str, facts: Mapping[str, Fact]) -> tuple[list[Sentence], list[str]]:
    """Return the sentences, and the names of the empty cells for which others were left out.

    `facts` are the record's, by their positions as the marks spell them.
    """
    empty = HOLES.findall(output) if HOLE in output else []
    if empty:
        output = _without_holes(output)
    for _ in range(_MOST_NESTED if "</" in output or "\n" in output else 0):
        output = _EMPTY.sub("", output)  # an element or a bullet that has lost its words
    if "</" in output:
        output = re.sub(r"(?<=\S) +(?=</(?:p|li)>)|(?<=<p>) +", "", output)
    if ARTICLE in output:
        output = _ARTICLE.sub(_fitted, output)
    if CAPITAL in output:
        output = _FIRST_WORD.sub(_capitalised, output)
    return [_pieces(sentence, facts) for sentence in _sentences(_laid_out(output))], empty


def _laid_out(output: str) -> str:
    """Drop the lines that conditions have emptied, and any indentation but a list's."""
    if "\n" not in output:
        return output.strip()
    lines = (line if _BULLET.match(line) else line.lstrip() for line in output.split("\n"))
    text = "\n".join(filter(None, map(str.rstrip, lines))).replace(PARAGRAPH, "")
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _sentences(output: str) -> Iterator[str]:
    start = 0
    for ending in _ENDING.finditer(output):
        if ending[1]:
            yield output[start : ending.end()]
            start = ending.end()
    if start < len(output):
        yield output[start:]


def _without_holes(output: str) -> str:
    """Leave out each sentence that prints an empty cell, but keep its HTML in balance."""
    output = TAG.sub(lambda tag: HOLES.sub("", tag[0]), output)
    return "".join(
        "".join(re.findall(f"{TAG.pattern}|\n", sentence)) if HOLE in sentence else sentence
        for sentence in _sentences(output)
    )


def _fitted(found: re.Match[str]) -> str:
    """Choose the article. A plural or a mass noun gets none, unless another noun follows it."""
    phrase = found[2].strip()
    words = unmarked(TAG.sub("", phrase))
    if re.match(r"(?i)(?:an?|the) [a-z]", words):
        return CAPITAL * (found[1] == "A") + phrase
    following = _NEXT_WORD.match(found.string, found.end())
    if not (following and following[1] and not _ends_phrase(following[1])) and not is_countable(
        words.replace(",", "")
    ):
        return CAPITAL * (found[1] == "A") + phrase
    return f"{found[1]}{article_before(words)[1:]} {phrase}"


def _ends_phrase(word: str) -> bool:
    is_adverb = word == "today" or lemmas(word).keys() == {"ADV"}
    return word in FUNCTION_WORDS["en"] or (word.islower() and (is_adverb or is_participle(word)))


def _capitalised(found: re.Match[str]) -> str:
    """Capitalise a word, unless it has a capital of its own, as "iPod" has."""
    word = found[2]
    return found[1].replace(CAPITAL, "") + (word.capitalize() if word.islower() else word)


def _pieces(sentence: str, facts: Mapping[str, Fact]) -> Sentence:
    parts = VALUE.split(sentence)  # own words, and then each value's positions, text and sequel
    before, pieces = _tidy(parts[0]), list[Piece]()
    for i in range(1, len(parts), 3):
        before, value, after = _said_once(before, parts[i + 1], _tidy(parts[i + 2]))
        own = tuple([facts[at] for at in parts[i].lstrip(CALCULATED).split(",") if at in facts])
        pieces += Piece(before), Piece(value, own, parts[i][0] == CALCULATED)
        before = after
    return [piece for piece in (*pieces, Piece(before)) if piece.text]


@lru_cache(maxsize=1 << 12)
def _tidy(words: str) -> str:
    """Close the gaps that a phrase leaves when it is left out."""
    words = re.sub(r"(?<!^)(?<=\S)[ \t]{2,}|^[ \t]{2,}(?![-*•<\d \t])", " ", unmarked(words))
    words = re.sub(r"(?<! ) +(?=[,.)](?:\s|$))|(?<=\() +", "", words)
    return re.sub(r",(?=[,.](?:\s|$))", "", words)


@lru_cache(maxsize=1 << 12)
def _said_once(before: str, value: str, after: str) -> tuple[str, str, str]:
    """Give a unit, a currency, a noun or a full stop once, if both value and template have it."""
    if value.endswith(".") and after.startswith(".") and not after.startswith(".."):
        return before, value, after[1:]
    if value.startswith("The ") and before.endswith(("The ", " the ")):
        before = before[:-4]
    if echo := _ECHO.search(f"{value}\0{after}"):  # "Fast Food food", "a quarter cask casks"
        noun, plural_ending = echo.groups()
        if plural_ending:
            return before, value[: echo.start()], after
        return before, value, after[len(noun) + 1 :]
    if re.match(r" [mb]illion\b", after):
        value = re.sub(r"(?<=\.\d)0$", "", value)  # the cents of $4.50
    if (sign := _SYMBOL.search(value)) and len(value) < 24 and _SYMBOL.fullmatch(before[-1:]):
        before = before[:-1]
    unit = sign or _UNIT.search(value)
    if unit and (rival := _rival_unit(after, unit[0].strip())):
        end, is_same = rival
        is_one = value[: unit.start()] == "1" and after[0] != "-"
        if is_same and unit is not sign and not is_one:
            value = value[: unit.start()]  # the template's spelling suits its sentence
        else:
            after = after[end:]  # the cell knows its own unit best
    return before, value, after


@lru_cache(maxsize=1 << 12)
def _rival_unit(words: str, unit: str) -> tuple[int, bool] | None:
    """If the words start with a unit like this one, return its end, and whether it is the same."""
    stem = re.escape(unit.removesuffix("s")) + "s?" if len(unit) > 3 else re.escape(unit)
    if same := re.match(rf"[ \xa0-]?{stem}(?![\w/])", words):
        return same.end(), True
    first = re.match(r"[ \xa0-]?([^\s.,;:!?)<-]+) ?(\w*)", words)
    if not first or first[1] in FUNCTION_WORDS["en"]:
        return None
    words_of_unit = (first[1], "inch" if unit in '"″' else unit)
    theirs, own = (spellings().get(word.lower(), frozenset()) for word in words_of_unit)
    if {one.dimension for one in theirs}.isdisjoint(one.dimension for one in own):
        return None
    is_same = bool(theirs & own) and first[1].lower() != unit.lower()  # Mb is not MB
    is_noun = len(first[1]) > 3 and lemmas(first[2]).keys() & {"NOUN", "ADJ"} == {"NOUN"}
    return None if is_noun and not is_same else (first.end(1), is_same)  # "a 500 g pound cake"
