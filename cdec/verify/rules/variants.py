"""Matching other forms of a value: rounded numbers, inflections, synonyms, initials."""

import re

from cdec.verify.grammar import SCALES
from cdec.verify.rules.annotated import AnnotatedText, Label, Mention
from cdec.verify.rules.facts import ROOT
from cdec.verify.rules.field_names import LINKING, SYNONYMS
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.quantities import ROUNDING
from cdec.verify.values.places import states
from cdec.verify.values.terms import Term, TokenType, is_year
from cdec.verify.verifier import Code

_ADJECTIVE = re.compile(r"(?<=...)(?:n?ese|i?an|ish|ic)s?$")
_GERMAN_ADJECTIVE = re.compile(r"sche[mnrs]?$")
_MOST_INITIALS = 6


def loose_number(text: AnnotatedText, i: int) -> Label | None:
    term = text.terms[i]
    beside = {t.stem for t in text.terms[max(i - 1, 0) : i + 2]} - {term.stem}
    if term.stem in text.facts.companions and not beside.isdisjoint(text.facts.name_stems):
        return _field_word(text, i)  # "first aired", "ISO 3166 code"
    said = term.amount
    if said is None:
        return None
    scale = SCALES.get(text.key(i + 1), 1)
    decimals = len(term.key.partition(".")[2])
    for number, fact in enumerate(text.facts.all):
        for position, other in enumerate(fact.value.terms):
            known = other.amount
            if known is None or position in fact.value.dated:
                continue
            message = None
            if is_year(other):
                message = _shortened_year(text, i, other)
            elif round(known / scale, decimals) == said != 0:
                near = scale > 1 or abs(known - said) <= ROUNDING * abs(known)
                message = "rounded" if near else None
            elif known == -said and text.key(i - 1) in ("minus", "-"):
                message = "same number"
            elif other.spelling.replace(".", "") == term.key and term.spelling != term.key:
                message = "same number"  # 1.200 beside 1,200
            if message:
                label = Label(0.85, Code.VALUE, message, fact.source(position))
                text.mark(i, i + 1 + (scale > 1), label)
                text.mentions.append(Mention(i, i + 1, frozenset([number]), False))
                return label
    return None


def _shortened_year(text: AnnotatedText, i: int, year: Term) -> str | None:
    term = text.terms[i]
    if term.spelling.endswith("0s") and year.key[:3].endswith(term.key[:-1]):
        return "decade of a year"
    in_range = any(is_year(t) for t in text.terms[max(i - 2, 0) : i]) and text.key(i - 1) != ","
    return "short for a year" if in_range and term.spelling == year.key[2:] else None


def loose_word(text: AnnotatedText, i: int) -> Label | None:
    term, facts = text.terms[i], text.facts
    named = text.is_capitalised(i) and not text.starts_sentence(i)
    place = facts.stems.get(term.stem)
    if place:
        fact = facts.all[place[0]]
        other = fact.value.terms[place[1]].key
        # Names do not inflect: Martine is not Martin.
        if not (named or fact.kind is Kind.NAME) or other.rstrip("s") == term.key.rstrip("s"):
            return Label(0.9, Code.VALUE, f"a form of {other}", fact.source(place[1]))
    if text.words[text.word_of[i]].isupper() and (state := _state(text, i)):
        return state
    for synonym in sorted(SYNONYMS.get(term.stem, ())):
        if synonym != term.stem and (place := facts.stems.get(synonym)):
            fact = facts.all[place[0]]
            message = f"means {fact.value.terms[place[1]].key}"
            return Label(0.85, Code.VALUE, message, fact.source(place[1]))
    if term.stem in facts.companions:
        return _field_word(text, i)
    if len(term.stem) >= ROOT and (number := facts.name_roots.get(term.stem[:ROOT])) is not None:
        return _words_field(facts.all[number].name, 0.8)
    return None if term.stem in LINKING else _respelling(text, i) or _derivation(text, i)


def _field_word(text: AnnotatedText, i: int) -> Label:
    fact = next(fact for fact in text.facts.all if text.terms[i].stem in fact.meaning.companions)
    return _words_field(fact.name, 0.9)


def _words_field(name: str, support: float) -> Label:
    return Label(support, Code.FIELD, f"words the field {name}", field=name)


def _state(text: AnnotatedText, i: int) -> Label | None:
    """Match the postal code of a state that the record spells out."""
    name = next((state.name for state in states() if state.code == text.key(i)), ())
    for number, position in text.facts.places.get(name[0], ()) if name else ():
        fact = text.facts.all[number]
        if tuple(term.key for term in fact.value.terms[position : position + len(name)]) == name:
            return Label(0.9, Code.VALUE, "its postal code", fact.source(position))
    return None


def _respelling(text: AnnotatedText, i: int) -> Label | None:
    """Match two terms of the text that are one in the record."""
    for start in (i, i - 1):
        pair = text.key(start), text.key(start + 1)
        if all(pair) and (places := text.facts.places.get("".join(pair))):
            number, position = places[0]
            label = Label(0.9, Code.VALUE, "respelled", text.facts.all[number].source(position))
            text.mark(start, start + 2, label)
            return label
    return None


def _derivation(text: AnnotatedText, i: int) -> Label | None:
    """Match a term made from a value's: two joined, their initials, or a place's adjective."""
    key = text.key(i)
    root = key if i in text.countries else _ADJECTIVE.sub("", key)
    german = text.lang == "de" and _GERMAN_ADJECTIVE.search(key)
    short = len(key) <= _MOST_INITIALS and (text.words[text.word_of[i]].isupper() or not text.cased)
    for number, position in text.facts.by_initial.get(key[0], ()):
        fact = text.facts.all[number]
        if not short and not key.startswith(fact.value.terms[position].key[:3]):
            continue
        terms = fact.value.terms[position : position + 2 * _MOST_INITIALS]
        other = terms[0].key
        if len(terms) > 1 and key == other + terms[1].key:
            return Label(0.9, Code.VALUE, "respelled", fact.source(position))
        english = root != key and other.startswith(root) and len(other) <= len(root) + 2
        if english or (german and fact.kind is Kind.PLACE and other[:3] == key[:3]):
            return Label(0.8, Code.INFERRED, f"adjective of {other}", fact.source(position))
        if short:
            initials = "".join(term.key[0] for term in terms if term.type is TokenType.WORD)
            if initials.startswith(key) and (text.cased or key in (initials, key[0])):
                return Label(0.8, Code.INFERRED, "initials", fact.source(position))
    return None
