"""Cutting words into terms: the normalised units in which a text and a record are compared."""

import re
import unicodedata
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from babel.numbers import NumberFormatError, parse_decimal
from text_to_num import alpha2digit

from cdec.text.dates import ISO_DATE
from cdec.text.words import fold
from cdec.verify.grammar import CARDINALS, FUNCTION_WORDS, MONTHS, NUMBER_WORDS
from cdec.verify.values.stemming import stem


class TokenType(Enum):
    PUNCTUATION = "punctuation"
    FUNCTION = "function word"
    NUMBER = "number"
    WORD = "word"


class Term(NamedTuple):
    key: str  # equal for `Zürich` and `zurich`, `1,200.0` and `1200`, `3rd` and `three`
    stem: str
    type: TokenType
    spelling: str  # folded, but as written
    content: bool  # a word or a number; comparing types is too slow for the inner loops
    month: int = 0  # 1-12 if the term can name a month

    @property
    def amount(self) -> float | None:
        """The value of a number; None for a word, or for digits such as 1.2.3."""
        is_number = self.type is TokenType.NUMBER and _DECIMAL.fullmatch(self.key)
        return float(self.key) if is_number else None


_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"−": "-", "–": "-", "—": "-"}
    | dict.fromkeys(map(chr, range(0x300, 0x370)), "")
)
SCIENTIFIC = r"(?<![\w.,])\d(?:\.\d+)?e[+-]\d\d(?!\w)"  # 1.4E+01, as a spreadsheet writes 14
_SCIENTIFIC = re.compile(SCIENTIFIC)
_PIECE = re.compile(
    r"""(?P<number>(?:^-(?!\d{4}\b))?(?>\d+(?:[.,]\d+)*|^\.\d+))(?:st|nd|rd|th|'?s)?(?![a-z])
      | (?P<glued>\d+(?:[.,]\d+)*)
      | (?P<initials>(?:[a-z]\.)+[a-z](?![a-z])\.?)
      | (?P<word>n't|'(?:s|t|re|ve|ll|d|m)\b|[\u3040-\u9fff]|
          [^\W\d_][^\s\d!-@\[-`{-¿\u2000-\u206f]*)
      | (?P<sign>[£$€¥₹%*†&])""",
    re.VERBOSE,
)
_DEGREES = re.compile(r"°[cf]\b|[℃℉]")
_NUMERIC_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4})")
_SHORT_RANGE = re.compile(r"\b(1[5-9]|20)(\d\d)[-/](\d\d)(?![\d-])")
_ISO_MONTH = re.compile(r"(20[1-9]\d)-(0[1-9]|1[0-2])")
_GLUED_BRACKET = re.compile("-[lr][rsc]b-")
_WHOLE = re.compile(r"(\d+)(?:st|nd|rd|th)?")
_DECIMAL = re.compile(r"-?\d*\.?\d+")
_MONTH_KEYS = {number: name for name, number in reversed(MONTHS.items()) if len(name) == 3}


@lru_cache(maxsize=1 << 17)
def terms_of(word: str, lang: str) -> tuple[Term, ...]:
    """Cut a word into terms: `family-friendly` has two, `1815-12-10` three, a comma one."""
    word = fold(word)
    if word.isascii() and word.isalpha():
        return (_word(word, lang),)
    if word.partition("-")[0] in CARDINALS and (
        number := _WHOLE.fullmatch(alpha2digit(word, "en"))
    ):
        return (_number(number[1], word),)  # forty-five, twenty-first
    if not word.isascii():
        word = _DEGREES.sub(lambda m: " celsius" if m[0][-1] in "c℃" else " fahrenheit", word)
        word = unicodedata.normalize("NFKD", word).translate(_LETTERS)
    bare = word.strip('.,;()"')
    if (iso := ISO_DATE.fullmatch(bare.upper().replace("/", "-"))) and 1 <= int(iso[2]) <= 12:
        return _date(iso[3], iso[2], iso[1], bare)
    if date := _NUMERIC_DATE.fullmatch(bare):
        day, month = (date[1], date[3]) if int(date[3]) <= 12 else (date[3], date[1])
        if 1 <= int(month) <= 12:
            return _date(day, month, date[4], bare)
    if (iso := _ISO_MONTH.fullmatch(bare)) and int(iso[2]) != int(iso[1]) % 100 + 1:  # no season
        return _date("1", iso[2], iso[1], bare)[1:]
    word = _SHORT_RANGE.sub(_full_range, _GLUED_BRACKET.sub("", word)) or word
    word = _SCIENTIFIC.sub(lambda number: f"{Decimal(number[0]):f}", word)
    terms = []
    for piece in _PIECE.finditer(word):
        if digits := piece["number"] or piece["glued"]:
            terms.append(_number(digits, piece[0]))
        elif piece[0] == "&":
            terms.append(Term("and", "and", TokenType.FUNCTION, "&", False))
        else:
            terms.append(_word(piece[0].replace(".", ""), lang))
    return tuple(terms) or (Term(word, word, TokenType.PUNCTUATION, word, False),)


def is_punctuation(word: str) -> bool:
    return terms_of(word, "en")[0].type is TokenType.PUNCTUATION


def is_year(term: Term) -> bool:
    return len(term.spelling) == 4 and term.spelling.isdecimal() and "1000" <= term.key < "2200"


def either_order(term: Term) -> bool:
    """Is this the month of a date such as 06/01/2009, whose day may be the month?"""
    return _NUMERIC_DATE.fullmatch(term.spelling) is not None


def _full_range(years: re.Match[str]) -> str:
    """Expand 2014-15 to 2014-2015."""
    century, first, last = years.groups()
    return f"{century}{first}-{century}{last}" if last > first else years[0]


def _word(word: str, lang: str) -> Term:
    if word in NUMBER_WORDS:
        key = str(NUMBER_WORDS[word])
        return Term(
            key, key, TokenType.FUNCTION if word == "one" else TokenType.NUMBER, word, word != "one"
        )
    month = MONTHS.get(word, 0)
    if word in FUNCTION_WORDS[lang] or "ぁ" <= word <= "ゖ":  # hiragana: particles and endings
        return Term(word, word, TokenType.FUNCTION, word, False, month)
    return Term(word, stem(word), TokenType.WORD, word, True, month)


def _number(digits: str, spelling: str) -> Term:
    if "," in digits or digits.count(".") > 1:
        digits = without_grouping(digits)
    if digits.count(".") == 1:
        digits = digits.rstrip("0").rstrip(".")
    key = digits.lstrip("0")
    key = "0" + key if key[:1] in ("", ".") else key
    return Term(key, key, TokenType.NUMBER, spelling, True)


def without_grouping(digits: str) -> str:
    """Read `1,200.5` or `1.200,5` as `1200.5`. Leave what is no number, such as `1.2.3`."""
    for locale in ("en", "de", "en_IN"):
        with suppress(NumberFormatError, ArithmeticError):  # the latter for too many digits
            return f"{parse_decimal(digits, locale, strict=True):f}"
    return digits


def _date(day: str, month: str, year: str, spelling: str) -> tuple[Term, ...]:
    name = _MONTH_KEYS[int(month)]
    return (
        _number(day, day),
        Term(name, name, TokenType.WORD, spelling, True, int(month)),
        _number(year, year),
    )
