"""Negation: of a value, of a field, and of a yes-or-no field, stated by its name."""

from cdec.verify import grammar
from cdec.verify.rules.annotated import SENTENCE_ENDS, Basis, Case, Finding, differs
from cdec.verify.rules.facts import Fact
from cdec.verify.rules.lexicon import words
from cdec.verify.values.terms import Sort

_DENIALS = grammar.NEGATIONS | words("n't adult adults unfriendly unsuitable lacks unavailable")
_NOT = words("not never n't 't nicht")
_WITHOUT = words("no without lacks lacking ohne kein keine")
_NOTHING = words("0 none no not non n nil null without unknown")
_REACH_BACK, _REACH_ON = 8, 3


def check_truths(case: Case) -> None:
    for mention in case.mentions:  # "is not a painter"
        i = mention.start - 1
        while case.key(i) in grammar.ARTICLES | {"in", "from"}:
            i -= 1
        if case.key(i) in _NOT and case.findings[i] is None and mention.whole:
            case.findings[i] = differs(case.facts.all[min(mention.facts)])
    if not (_WITHOUT.isdisjoint(case.keys) and _NOT.isdisjoint(case.keys)):
        _check_absences(case)
    for fact in case.facts.all:
        if fact.truth is None:
            continue
        named = [
            i
            for i, (term, finding) in enumerate(zip(case.terms, case.findings, strict=True))
            if term.stem in fact.meaning.cues and finding and finding.basis is Basis.FIELD
        ]
        # A text may name the field twice and deny it once: "not for kids or families".
        denials = [j for i in named for j in _denials(case, i)]
        denials += [
            j for i in named if case.keys[i - 2 : i] == ["out", "of"] for j in (i - 2, i - 1)
        ]
        agrees = fact.truth != bool(denials)
        for i in named + denials:
            case.findings[i] = _stated(fact) if agrees else differs(fact)


def _check_absences(case: Case) -> None:
    """A text says "no warranty" or "does not have a warranty" of a record that has one."""
    for i, key in enumerate(case.keys):
        having = key in _NOT and case.key(i + 1) in ("have", "include", "offer")
        if case.findings[i] or not (having or key in _WITHOUT):
            continue
        j = i + 1 + having
        j += case.key(j) in grammar.ARTICLES or case.key(j) == "any"
        following = case.findings[j + 1] if case.is_content(j + 1) else None
        if not case.is_content(j) or (following and following.basis is Basis.FIELD):
            continue
        named = [f for f in case.facts.all if case.terms[j].stem in f.meaning.cues]
        # "no children" may be about `family_friendly`, and is true of `children: 0`.
        if named and not any(
            f.truth is not None or not f.value.terms or f.value.terms[0].key in _NOTHING
            for f in named
        ):
            case.findings[i] = differs(named[0])


def _stated(fact: Fact) -> Finding:
    return Finding(1.0, Basis.VALUE, f"{fact.name} is {fact.text}", fact.source())


def _denials(case: Case, i: int) -> list[int]:
    near = []
    for j in range(i - 1, max(i - _REACH_BACK, -1), -1):
        if case.key(j) in SENTENCE_ENDS or case.key(j) in (",", "but", "and"):
            break
        near.append(j)
    for j in range(i + 1, min(i + 1 + _REACH_ON, len(case.terms))):
        colon = case.key(j) == ":"
        if not colon and (case.terms[j].sort is Sort.MARK or case.key(j) in grammar.CLAUSE_OPENERS):
            break
        near.append(j)
    return [j for j in near if _denies(case, j)]


def _denies(case: Case, i: int) -> bool:
    key = case.key(i)
    if key in grammar.NEGATIONS and case.key(i + 1) in ("far", "only"):
        return False
    return key in _DENIALS or key == "'t"
