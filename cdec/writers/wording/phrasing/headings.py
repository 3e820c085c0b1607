"""Reading a heading as words, and a value as one of the kinds that phrases are kept for."""

import re
from functools import lru_cache

from babel.numbers import list_currencies

from cdec.text import inflection
from cdec.verify.grammar import FUNCTION_WORDS
from cdec.verify.values.units import spellings
from cdec.writers.wording.shapes import Shape

_CAMEL_CASE = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_OWN_UNIT = re.compile(r"^-?([^\w\s<>~(-])|^([A-Z]{3}) ?\d|\d ?([^\d\s,.-][^\d]*)$")
FLAG, MONEY = "flag", "amount money"


@lru_cache(maxsize=1 << 12)
def in_words(header: str) -> str:
    """Spell a header as running text has it: `NumImages` gives "num images", and `RAM` stays."""
    text = _CAMEL_CASE.sub(" ", header.replace("(s)", "").replace("_", " "))
    text = re.sub(r"(?<=[^\W\d])\.(?=[^\W\d])|\.(?= |$)|(?<=\w)(?=[(\[%])", " ", text)
    words = re.sub(r"[{}:?]|(?<=[(\[]) | (?=[)\]])", "", text).split()
    shouted = text.isupper() and len(text) > 4
    words = [
        word if not shouted and any(map(str.isupper, word.lstrip("([°")[1:])) else word.lower()
        for word in words
    ]
    return " ".join(words).replace("[", "(").replace("]", ")")


def kind_of(shape: Shape, value: str, unit: str = "") -> str:
    """Tell amounts apart by what they measure: a length of 90 minutes is not 90 minutes long."""
    if shape in (Shape.YES, Shape.NO):
        return FLAG
    if shape is Shape.AMOUNT:
        own = _OWN_UNIT.search(value)
        unit = own[own.lastindex or 0] if own else ""
    elif not (unit and shape in (Shape.NUMBER, Shape.YEAR)):
        return shape
    return f"{Shape.AMOUNT} {dimension_of(unit)}"


@lru_cache(maxsize=1 << 10)
def dimension_of(unit: str) -> str:
    if is_currency(unit):
        return "money"
    known = spellings().get("inch" if unit in ("in", '"') else unit.lower(), ())
    return min((one.dimension for one in known), default=unit.lower())


@lru_cache(maxsize=1 << 10)
def is_currency(code: str) -> bool:
    return len(code) == 3 and code.isupper() and code in list_currencies()


@lru_cache(maxsize=1 << 12)
def outline(words: str) -> str:
    """Abstract some words to the classes of the first and the last, and to any preposition."""
    first, *others = words.split()
    inner = [word for word in others[:-1] if word in FUNCTION_WORDS["en"]][:1]
    if inner or (others and others[-1] in FUNCTION_WORDS["en"]):
        head = inflection.head_of(words)[1] if inner else others[-2] if others[:-1] else first
        return " ".join([_class_of(head), *inner, _class_of(others[-1])])
    opening = _class_of(first) if others else "NOUN"
    is_telling = opening in ("PLURAL", "PARTICIPLE") or opening.islower()
    return f"{opening} " * is_telling + _class_of([first, *others][-1])


def _class_of(word: str) -> str:
    classes = inflection.lemmas(last := word.rpartition("-")[2])
    if word in FUNCTION_WORDS["en"]:
        return word
    if inflection.is_participle(word):
        return "PARTICIPLE"
    if inflection.is_plural(word):
        return "PLURAL"
    if last in classes.get("ADJ", ()) or last.endswith(("able", "proof", "less")):
        return "EITHER" if "NOUN" in classes else "ADJECTIVE"
    if "NOUN" in classes:
        is_mass = not inflection.is_countable(last) or last.endswith("ing")
        return "MASS" if is_mass else "NOUN"
    return "VERB" if "VERB" in classes else "UNKNOWN"
