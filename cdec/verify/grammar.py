"""Closed classes of words, in lower case and without accents."""

import re
import unicodedata
from typing import Literal

from babel.dates import get_month_names


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


AND = word_set("and und")
RELATIVES = word_set("who which that")
ARTICLES = word_set("a an the ein eine einer eines einem einen der das dem")
INDEFINITE = word_set("a an ein eine")
DETERMINERS = ARTICLES | word_set(
    "its his her their our your my this that these those some any each every another whose no"
)
COPULAS = word_set("is are was were be been being became becomes remains ist war sind waren")
AUXILIARIES = (COPULAS - word_set("be been being")) | word_set(
    "has have had does do did can could will would should must wird wurde wurden hat hatte"
)
PREPOSITIONS = word_set(
    """of in on at by for from to with as into onto near about over under between during through
    throughout within without across along alongside among amongst around above below beside behind
    against towards toward upon via per than like since until till after before inside outside
    von vom im am bei beim fur aus mit zu zum zur nach auf als bis seit uber unter"""
)
CONJUNCTIONS = word_set("and or but nor und oder sowie aber")
# Each of these starts a new statement.
CLAUSE_OPENERS = CONJUNCTIONS | word_set(
    """who whom whose which that where when while whilst whereas although though because after
    before despite with so if welcher welche"""
)
NEGATIONS = word_set("not no non never without nor neither cannot nicht kein keine ohne")

_ENGLISH = word_set(
    """a an the its his her their our your my this that these those some any each every another
    whose no is are was were be been being has have had having do does did done can could may might
    will would shall should must cannot of in on at by for from to with as into onto about over
    under between during through throughout within without across along alongside among amongst
    around above below behind against towards toward upon via per than like since until till after
    before inside and or but nor who whom which what where when while whilst whereas although though
    because despite so if how why not non neither either both he she it they we you i me him them
    there here itself himself herself themselves also too then thus therefore however yet still just
    only even very quite rather such same other others all more less much out up down off one ones
    's 't n't 're 've 'll 'd 'm etc well now own else isn aren wasn weren doesn didn hasn haven"""
)
_GERMAN = word_set(
    """der die das des dem den ein eine einer eines einem einen ist war sind waren wird wurde wurden
    hat hatte von vom im in am an bei beim fur aus mit zu zum zur nach auf als bis seit uber unter
    und oder sowie aber er sie es sein seine seiner seinem seinen ihr ihre ihrer ihren sich auch
    nicht kein keine ohne welcher welche durch um vor wie noch dort"""
)
FUNCTION_WORDS = {"en": _ENGLISH, "de": _GERMAN}

_MONTH_FORMS: list[tuple[str, Literal["abbreviated", "wide"]]] = [
    ("en", "abbreviated"), ("en_GB", "abbreviated"), ("en", "wide"), ("de", "wide"),
    ("es", "wide"), ("fr", "wide"), ("it", "wide"), ("nl", "wide"), ("pt", "wide"),
]  # fmt: skip
MONTHS = {
    unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode(): number
    for locale, width in _MONTH_FORMS
    for number, name in get_month_names(width, locale=locale).items()
}

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen twenty"""
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "thirty forty fifty sixty seventy eighty ninety"
CARDINALS = {
    **{word: i for i, word in enumerate(_CARDINALS.split())},
    **{word: 10 * i for i, word in enumerate(_TENS.split(), 3)},
}
ORDINALS = {word: i for i, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
NUMBER_WORDS = CARDINALS | ORDINALS
SCALES = {
    "dozen": 12.0, "hundred": 1e2, "thousand": 1e3, "lakh": 1e5, "lakhs": 1e5, "million": 1e6,
    "crore": 1e7, "crores": 1e7, "billion": 1e9, "trillion": 1e12,
}  # fmt: skip

YES = word_set("yes true ja")
NO = word_set("no false nein")

NO_LONGER = word_set("former formerly ex retired defunct")
# Left out, each of these changes what the value after it means.
QUALIFIERS = (
    NEGATIONS
    | NO_LONGER
    | word_set(
        """less more under over below above before after about around approximately
    approx circa c ca possibly probably almost nearly up"""
    )
)

# Only where spelling tells: not "hour", "European", "one" or "unit", nor "NBA".
_SOUND = re.compile(
    r"(?P<vowel>[AaIi]|[Ee](?![uw])|[Oo](?!n[ce]))[a-z]|(?![Hh])[^\W\daeiouAEIOU][lrh]?[aeiouy]"
)


_LETTERS = re.compile(r"(?:[A-Z]{1,4}|[b-df-hj-np-tv-xz]+|[a-z])(?![a-z])|[a-z](?=[A-Z])")
_ACRONYM = re.compile(r"[^AEIOU]{1,2}[AEIOU][A-Z]{2}|[B-DF-HJ-KMNP-RT-Z][AO][A-Z]")  # NASA, RAM
_VOWEL_SOUND = re.compile(
    r"""8 | 1[18](?:\d{3})*(?!\d) | 1[18]\d\d(?![\d,])  # eighteen hundred
      | h(?:our|onest|onou?r|eir) | [ai] | e(?![uw]) | o(?!nce|ne\b)
      | u(?!ni(?![mn]|de)|[bfkrstv][aeiou]|kr|nan|gan)""",
    re.VERBOSE,
)


def article_before(word: str, otherwise: str = "") -> str:
    """Choose "a" or "an" by sound. Where spelling leaves a doubt, any `otherwise` is taken."""
    if sound := _SOUND.match(word):
        return "an" if sound["vowel"] else "a"
    if otherwise:
        return otherwise
    word = unicodedata.normalize("NFKD", re.sub(r"^\W+", "", word))
    letters = _LETTERS.match(word)
    if letters and not _ACRONYM.fullmatch(letters[0]):
        return "an" if word[0].upper() in "AEFHILMNORSX" else "a"
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"
