"""Matching other forms of a value's words: inflections, respellings, initials and places."""

import re

from cdec.verify.matching.runs import MOST_PLACES
from cdec.verify.matching.text import Kind, Match, MatchedText
from cdec.verify.values.places import find_places, states
from cdec.verify.values.stemming import is_agent
from cdec.verify.values.terms import TokenType

_ADJECTIVE = re.compile(r"(?<=....)(?:n?ese|i?an|ish|ic|i?sche[mnrs]?)s?$")
_MOST_INITIALS = 6
_ROOT = 4  # letters that "temp" and "temperature" share


def match_places(text: MatchedText) -> None:
    """Match a country that a place in the record lies in, and a state by its postal code."""
    for span, place in find_places(text.terms):
        if not any(map(text.is_open, span)) or text.words[text.word_of[span.start]] == "us":
            continue
        name = tuple(text.keys[span.start : span.stop])
        code = next((state.code for state in states() if state.name == name), "")
        if coded := [p for p in text.index.places.get(code, ()) if _is_state_code(text, *p)]:
            text.mark(span, text.found(Kind.NEAR, f"{code.upper()} in full", coded))
        elif place.country in text.index.countries:
            number, position = text.index.countries[place.country]
            message = f"follows from {text.index.entries[number].fact.name}"
            text.mark(span, text.found(Kind.PLACE, message, [(number, position)]))
        else:
            text.mark(filter(text.is_open, span), Match(Kind.NEW_NAME))


def _is_state_code(text: MatchedText, number: int, position: int) -> bool:
    entry = text.index.entries[number]
    written = entry.fact.value.split()[entry.value.indices[position]]
    return written.isupper() and "country" not in entry.label


def other_form(text: MatchedText, i: int) -> Match | None:
    """Match a word that is in no value as it stands."""
    term, index = text.terms[i], text.index
    if places := index.stems.get(term.stem, [])[:MOST_PLACES]:
        other = index.entries[places[0][0]].value.terms[places[0][1]].key
        # Names do not inflect: Martine is not Martin.
        # Nor is one agent another: a physicist is no physician.
        apart = text.is_name(i) or (is_agent(other) and is_agent(term.key))
        if not apart or other.rstrip("s") == term.key.rstrip("s"):
            return text.found(Kind.NEAR, f"a form of {other}", places)
    return _field_word(text, i) or _respelling(text, i) or _derivation(text, i)


def _field_word(text: MatchedText, i: int) -> Match | None:
    """Match a word of a field's name, or one that such a word abbreviates or runs together."""
    term, labels = text.terms[i], text.index.labels
    joined = text.key(i - 1) + term.key, term.key + text.key(i + 1)
    prefixes = (term.key[:end] for end in range(_ROOT, min(len(term.key), 12)))
    stem = next((stem for stem in (term.stem, *joined, *prefixes) if stem in labels), None)
    if stem is None and len(term.stem) >= _ROOT:
        # "Place" is a part of `birthplace`, but "serve" is none of `reservations`.
        known = list(labels)[:MOST_PLACES]
        stem = next((s for s in known if s.startswith(term.stem) or term.stem in s[3:]), None)
    if stem is None:  # the name `WiFi` was read as two words
        cuts = ((term.key[:at], term.key[at:]) for at in range(2, min(len(term.key) - 1, 12)))
        stem = next((b for a, b in cuts if {*labels.get(a, ())} & {*labels.get(b, ())}), None)
    if stem is None:
        return None
    entries = tuple(labels[stem][:MOST_PLACES])
    message = f"refers to the {text.index.entries[entries[0]].fact.name} column"
    return Match(Kind.FIELD, message, None, entries)


def _respelling(text: MatchedText, i: int) -> Match | None:
    """Match two terms of the text that are one in the record, or a state's postal code."""
    for start in (i, i - 1):
        pair = text.key(start), text.key(start + 1)
        if all(pair) and (places := text.index.places.get("".join(pair))):
            return text.found(Kind.NEAR, "respelled", places[:MOST_PLACES])
    if len(text.keys[i]) == 2 and text.words[text.word_of[i]].isupper():
        name = next((state.name for state in states() if state.code == text.keys[i]), ())
        if name and all(word in text.index.places for word in name):
            return text.found(Kind.NEAR, "its postal code", text.index.places[name[0]][:1])
    return None


def _derivation(text: MatchedText, i: int) -> Match | None:
    """Match a term made from a value's: two joined, their initials, or a place's adjective."""
    key, index = text.keys[i], text.index
    root = _ADJECTIVE.sub("", key)
    for place in index.by_prefix.get(key[:_ROOT], ())[:MOST_PLACES]:
        first, *rest = (term.key for term in index.entries[place[0]].value.terms[place[1] :][:2])
        if rest and key == first + rest[0]:
            return text.found(Kind.NEAR, "respelled", [place])
        proper = text.is_name(i) or not text.cased or text.lang == "de"
        if proper and root != key and first.startswith(root) and len(first) <= len(root) + 4:
            return text.found(Kind.PLACE, f"adjective of {first}", [place])
    if len(key) <= _MOST_INITIALS and (text.words[text.word_of[i]].isupper() or not text.cased):
        for number, position in index.by_prefix.get(key[0], ())[:MOST_PLACES]:
            terms = index.entries[number].value.terms[position : position + 2 * _MOST_INITIALS]
            initials = "".join(term.key[0] for term in terms if term.type is TokenType.WORD)
            if initials.startswith(key) and (text.cased or key in (initials, key[0])):
                return text.found(Kind.NEAR, "initials", [(number, position)])
    return None
