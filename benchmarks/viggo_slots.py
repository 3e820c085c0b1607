"""Count the values of ViGGO records that texts state, by patterns that know that corpus.

It shares nothing with cdec's models or checks, so it can judge them.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

_FEATURES = {
    "available_on_steam": "steam",
    "has_linux_release": "linux",
    "has_mac_release": r"\bmac",
    "has_multiplayer": "multi-?player",
}
_DENIAL = r"\b(?:not|no|without|nor|neither|lacks?)\b|n't"
_CLAUSE_END = r"[.;]|\b(?:but|however|though|although|yet|and (?:it|is|has|can)|with)\b"
_RATINGS = {
    "excellent": "excellent|great|amazing|outstanding|fantastic|highly|best|top",
    "good": "good|well[- ]|positive|favorabl|popular",
    "average": "average|decent|mediocre|okay|mixed|moderate",
    "poor": "poor|bad|negative|terrible|low",
}


def states(name: str, value: str, text: str) -> bool:
    """Whether `text` gives the value; a list counts only if it gives every item."""
    value, text = value.lower(), text.lower()
    if name in _FEATURES:
        if name == "has_multiplayer" and value == "no" and re.search("single[- ]player", text):
            return True
        found = (re.search(f"(.*){_FEATURES[name]}", part) for part in re.split(_CLAUSE_END, text))
        said = {"no" if re.search(_DENIAL, match[1]) else "yes" for match in found if match}
        return said == {value}
    if name == "rating":
        return bool(re.search(_RATINGS[value], text))
    if name == "esrb":
        letter, audience = re.findall(r"^\w+|(?<=for )\w+", value)
        return bool(re.search(rf"\b{letter}\b|{audience}", text))
    for item in value.split(", "):
        options = (re.findall(r"\w+", option) for option in item.split("/"))
        if not any(all(word[:5] in text for word in words) for words in options):
            return False
    return True


def stated_shares(tables: Iterable[Mapping[str, str]], texts: Iterable[str]) -> dict[str, float]:
    """In percent, for each field and for `all`."""
    stated: Counter[str] = Counter()
    present: Counter[str] = Counter()
    for table, text in zip(tables, texts, strict=True):
        for name, value in table.items():
            present.update([name, "all"])
            stated.update([name, "all"] * states(name, value, text))
    return {name: 100 * stated[name] / count for name, count in present.items()}
