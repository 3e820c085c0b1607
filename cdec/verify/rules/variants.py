"""Other forms of a value: rounded numbers, inflections, synonyms, initials."""

import re

from cdec.verify.grammar import SCALES
from cdec.verify.rules.annotated import Basis, Case, Finding, Mention
from cdec.verify.rules.facts import ROOT
from cdec.verify.rules.field_names import LINKING, STATES, SYNONYMS
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.rules.quantities import ROUNDING
from cdec.verify.values.terms import Sort, Term, is_year

_ADJECTIVE = re.compile(r"(?<=...)(?:n?ese|i?an|ish|ic)s?$")
_GERMAN_ADJECTIVE = re.compile(r"sche[mnrs]?$")
_MOST_INITIALS = 6


def loose_number(case: Case, i: int) -> Finding | None:
    term = case.terms[i]
    beside = {t.stem for t in case.terms[max(i - 1, 0) : i + 2]} - {term.stem}
    if term.stem in case.facts.companions and not beside.isdisjoint(case.facts.name_stems):
        return _field_word(case, i)  # "first aired", "ISO 3166 code"
    said = _amount(term)
    if said is None:
        return None
    scale = SCALES.get(case.key(i + 1), 1)
    decimals = len(term.key.partition(".")[2])
    for number, fact in enumerate(case.facts.all):
        for position, other in enumerate(fact.value.terms):
            if other.sort is not Sort.NUMBER or position in fact.value.dated:
                continue
            known = _amount(other)
            if known is None:
                continue
            reason = None
            if is_year(other):
                reason = _shortened_year(case, i, other)
            elif round(known / scale, decimals) == said != 0:
                near = scale > 1 or abs(known - said) <= ROUNDING * abs(known)
                reason = "rounded" if near else None
            elif known == -said and case.key(i - 1) in ("minus", "-"):
                reason = "same number"
            elif other.spelling.replace(".", "") == term.key and term.spelling != term.key:
                reason = "same number"  # 1.200 beside 1,200
            if reason:
                finding = Finding(0.85, Basis.VALUE, reason, fact.source(position))
                case.mark(i, i + 1 + (scale > 1), finding)
                case.mentions.append(Mention(i, i + 1, frozenset([number]), False))
                return finding
    return None


def _shortened_year(case: Case, i: int, year: Term) -> str | None:
    term = case.terms[i]
    if term.spelling.endswith("0s") and year.key[:3].endswith(term.key[:-1]):
        return "decade of a year"
    in_range = any(is_year(t) for t in case.terms[max(i - 2, 0) : i]) and case.key(i - 1) != ","
    return "short for a year" if in_range and term.spelling == year.key[2:] else None


def _amount(term: Term) -> float | None:
    try:
        return float(term.key)
    except ValueError:  # 1.2.3
        return None


def loose_word(case: Case, i: int) -> Finding | None:
    term, facts = case.terms[i], case.facts
    named = case.is_capitalised(i) and not case.starts_sentence(i)
    place = facts.stems.get(term.stem)
    if place:
        fact = facts.all[place[0]]
        other = fact.value.terms[place[1]].key
        # Names do not inflect: Martine is not Martin.
        if not (named or fact.kind is Kind.NAME) or other.rstrip("s") == term.key.rstrip("s"):
            return Finding(0.9, Basis.VALUE, f"a form of {other}", fact.source(place[1]))
    if term.key in STATES and case.words[case.owners[i]].isupper() and (state := _state(case, i)):
        return state
    for synonym in sorted(SYNONYMS.get(term.stem, ())):
        if synonym != term.stem and (place := facts.stems.get(synonym)):
            fact = facts.all[place[0]]
            reason = f"means {fact.value.terms[place[1]].key}"
            return Finding(0.85, Basis.VALUE, reason, fact.source(place[1]))
    if term.stem in facts.companions:
        return _field_word(case, i)
    if len(term.stem) >= ROOT and (number := facts.name_roots.get(term.stem[:ROOT])) is not None:
        return Finding(0.8, Basis.FIELD, f"words the field {facts.all[number].name}")
    return None if term.stem in LINKING else _respelling(case, i) or _derivation(case, i)


def _field_word(case: Case, i: int) -> Finding:
    fact = next(fact for fact in case.facts.all if case.terms[i].stem in fact.meaning.companions)
    return Finding(0.9, Basis.FIELD, f"words the field {fact.name}")


def _state(case: Case, i: int) -> Finding | None:
    """The postal code of a state that the record spells out."""
    keys = STATES[case.key(i)].split("_")
    for number, position in case.facts.places.get(keys[0], ()):
        fact = case.facts.all[number]
        if [term.key for term in fact.value.terms[position : position + len(keys)]] == keys:
            return Finding(0.9, Basis.VALUE, "its postal code", fact.source(position))
    return None


def _respelling(case: Case, i: int) -> Finding | None:
    """Two terms of the text that are one in the record."""
    for start in (i, i - 1):
        pair = case.key(start), case.key(start + 1)
        if all(pair) and (places := case.facts.places.get("".join(pair))):
            number, position = places[0]
            finding = Finding(
                0.9, Basis.VALUE, "respelled", case.facts.all[number].source(position)
            )
            case.mark(start, start + 2, finding)
            return finding
    return None


def _derivation(case: Case, i: int) -> Finding | None:
    """One term made from a value's: two of them joined, their initials, or a place's adjective."""
    key = case.key(i)
    root = key if i in case.countries else _ADJECTIVE.sub("", key)
    german = case.lang == "de" and _GERMAN_ADJECTIVE.search(key)
    short = len(key) <= _MOST_INITIALS and (case.words[case.owners[i]].isupper() or not case.cased)
    for number, position in case.facts.by_initial.get(key[0], ()):
        fact = case.facts.all[number]
        if not short and not key.startswith(fact.value.terms[position].key[:3]):
            continue
        terms = fact.value.terms[position : position + 2 * _MOST_INITIALS]
        other = terms[0].key
        if len(terms) > 1 and key == other + terms[1].key:
            return Finding(0.9, Basis.VALUE, "respelled", fact.source(position))
        english = root != key and other.startswith(root) and len(other) <= len(root) + 2
        if english or (german and fact.kind is Kind.PLACE and other[:3] == key[:3]):
            return Finding(0.8, Basis.INFERRED, f"adjective of {other}", fact.source(position))
        if short:
            initials = "".join(term.key[0] for term in terms if term.sort is Sort.WORD)
            if initials.startswith(key) and (case.cased or key in (initials, key[0])):
                return Finding(0.8, Basis.INFERRED, "initials", fact.source(position))
    return None
