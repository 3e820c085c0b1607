"""Stemming English words, so that "played" meets "player"."""

import re
from functools import lru_cache

from Stemmer import Stemmer

_IRREGULAR = {
    "wrote": "write", "written": "write", "built": "build", "led": "lead", "won": "win",
    "spoke": "speak", "spoken": "speak", "sang": "sing", "sung": "sing", "fought": "fight",
    "taught": "teach", "died": "die", "dies": "die", "dying": "die", "children": "child",
    "men": "man", "women": "woman", "used": "use", "uses": "use", "using": "use", "flew": "fly",
    "began": "begin", "begun": "begin", "chosen": "choose", "drew": "draw", "drawn": "draw",
    "eaten": "eat", "movies": "movie", "bought": "buy", "feet": "foot", "aged": "age",
    "ages": "age",
}  # fmt: skip
# Snowball would reduce a "personality" to "person", and a "representative" to "represent".
_KEPT_WHOLE = re.compile(r"(?:ality|alities|atives?)$")
_AGENT_SUFFIX = re.compile(r"(?:(?<=...)er|(?<=....)(?:or|ist|ian))s?$")


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """Return the Snowball stem of a lower-case word.

    Snowball keeps "guitarist" apart from "guitar", but a record and its text use one for the
    other. So a noun for a person is stemmed as the activity, "guitaring".
    """
    if _KEPT_WHOLE.search(word):
        return word.replace("alities", "ality").removesuffix("s")
    word = _AGENT_SUFFIX.sub("ing", _IRREGULAR.get(word, word))
    return str(Stemmer("english", 0).stemWord(word))  # threads cannot share one


def is_agent(word: str) -> bool:
    """Does the word end like a noun for a person who does something?"""
    return _AGENT_SUFFIX.search(word) is not None
