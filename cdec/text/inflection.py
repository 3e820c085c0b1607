"""The classes and forms of English words, from LemmInflect's dictionary."""

import re
from functools import lru_cache

_AFTER_HEAD = re.compile(r" (?:of|in|for|per|at|by|on|to|from|with) .*| ?[(,].*")
# The dictionary does not tell these from nouns that cannot be counted.
_SAME_IN_PLURAL = re.compile(
    r"series|species|chassis|works|sheep|deer|moose|bison|salmon|trout|cod|\w*(?:fish|craft)"
)
_COUNTED_ACTS = re.compile(
    r"(?:build|paint|draw|ceil|open|list|meet|sett|rat|coat|record|dwell|cross|bear|fitt|carv|ear)ing"
)
_MASS_ENDINGS = ("ware", "wear", "equipment")


@lru_cache(maxsize=1 << 14)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Map each class that a word can have, such as NOUN, VERB, ADJ or ADV, to its base forms."""
    import lemminflect

    return dict(lemminflect.getAllLemmas(word.lower()))


@lru_cache(maxsize=1 << 14)
def forms(lemma: str, tag: str) -> tuple[str, ...]:
    """Return a base form's spellings for a Penn Treebank tag, the usual one first."""
    import lemminflect

    return tuple(lemminflect.getInflection(lemma, tag))


def is_verb_form(word: str, tag: str) -> bool:
    return any(word.lower() in forms(lemma, tag) for lemma in lemmas(word).get("VERB", ()))


def is_participle(word: str) -> bool:
    """Whether it is a past participle that differs from its verb, as "cut" does not."""
    word = word.rpartition("-")[2].lower()
    if not lemmas(word):
        return word.endswith("ed") and len(word) > 4
    return word not in lemmas(word).get("VERB", ()) and is_verb_form(word, "VBN")


def conjugated(verb: str, tag: str) -> str:
    """Put a verb such as "has" in the plural (VBP) or the past (VBD). Any other form stays."""
    if verb == "is" or verb == "was":
        return "was" if tag == "VBD" else "are" if verb == "is" else "were"
    return forms(lemmas(verb)["VERB"][0], tag)[0] if is_verb_form(verb, "VBZ") else verb


def head_of(phrase: str) -> tuple[str, str, str]:
    """Split a noun phrase around its main noun: "first ", "place" and " of birth"."""
    tail = found[0] if (found := _AFTER_HEAD.search(phrase, 1)) else ""
    start, space, head = phrase.removesuffix(tail).rpartition(" ")
    return start + space, head, tail


@lru_cache(maxsize=1 << 14)
def is_plural(phrase: str) -> bool:
    head = re.split("[-/]", head_of(phrase)[1])[-1]
    if nouns := lemmas(head).get("NOUN"):
        return nouns[0] != head.lower() or (head.endswith("s") and _is_mass(head.lower()))
    return not lemmas(head) and re.fullmatch(r"[a-z]{2,}[^siu]s|[A-Z]{2,}s", head) is not None


@lru_cache(maxsize=1 << 14)
def is_countable(phrase: str) -> bool:
    """Whether "a" can stand before it, as it cannot before "furniture" or "headphones"."""
    return not (is_plural(phrase) or _is_mass(head_of(phrase)[1].lower()))


def may_be_mass(noun: str) -> bool:
    """Whether a noun is also used with no article, as "storage" and "glass" are."""
    return noun in forms(noun, "NNS")


def _is_mass(noun: str) -> bool:
    if noun.endswith(_MASS_ENDINGS):
        return True
    if noun.endswith("ing") and is_verb_form(noun, "VBG"):
        return not _COUNTED_ACTS.fullmatch(noun)
    is_known = noun in lemmas(noun).get("NOUN", ()) and "ADJ" not in lemmas(noun)
    return is_known and forms(noun, "NNS")[0] == noun and not _SAME_IN_PLURAL.fullmatch(noun)


@lru_cache(maxsize=1 << 12)
def plural(phrase: str) -> str:
    start, head, tail = head_of(phrase)
    is_other = bool(lemmas(head)) and "NOUN" not in lemmas(head)
    if is_plural(phrase) or head == "people" or is_other or not head[-1:].isalpha():
        return phrase
    return start + (f"{head}s" if head.isupper() else forms(head, "NNS")[0]) + tail


@lru_cache(maxsize=1 << 12)
def singular(phrase: str) -> str:
    start, head, tail = head_of(phrase)
    if head == "people":  # which the dictionary takes for a singular
        return f"{start}person{tail}"
    if not is_plural(phrase):
        return phrase
    one = lemmas(head).get("NOUN", (re.sub(r"(?:(?<=x)e|(?<=[cs]h)e)?s$", "", head),))[0]
    return start + head[0] + one[1:] + tail
