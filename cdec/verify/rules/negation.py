"""Checking negation: of a value, of a field, and of a yes-or-no field that the text names."""

from cdec.verify import grammar
from cdec.verify.grammar import SENTENCE_ENDS, word_set
from cdec.verify.rules.annotated import AnnotatedText, Label, contradicts
from cdec.verify.rules.facts import IndexedFact
from cdec.verify.values.terms import TokenType
from cdec.verify.verifier import Code

_DENIALS = grammar.NEGATIONS | word_set("n't adult adults unfriendly unsuitable lacks unavailable")
_NOT = word_set("not never n't 't nicht")
_WITHOUT = word_set("no without lacks lacking ohne kein keine")
_NOTHING = word_set("0 none no not non n nil null without unknown")
_REACH_BACK, _REACH_ON = 8, 3


def check_negation(text: AnnotatedText) -> None:
    for mention in text.mentions:  # "is not a painter"
        i = mention.start - 1
        while text.key(i) in grammar.ARTICLES | {"in", "from"}:
            i -= 1
        if text.key(i) in _NOT and text.labels[i] is None and mention.whole:
            text.labels[i] = contradicts(text.facts.all[min(mention.facts)])
    if not (_WITHOUT.isdisjoint(text.keys) and _NOT.isdisjoint(text.keys)):
        _check_absences(text)
    for fact in text.facts.all:
        if fact.truth is None:
            continue
        named = [
            i
            for i, (term, label) in enumerate(zip(text.terms, text.labels, strict=True))
            if term.stem in fact.meaning.cues and label and label.code is Code.FIELD
        ]
        # A text may name the field twice and deny it once: "not for kids or families".
        denials = [j for i in named for j in _denials(text, i)]
        denials += [
            j for i in named if text.keys[i - 2 : i] == ["out", "of"] for j in (i - 2, i - 1)
        ]
        agrees = fact.truth != bool(denials)
        for i in named + denials:
            text.labels[i] = _stated(fact) if agrees else contradicts(fact)


def _check_absences(text: AnnotatedText) -> None:
    """Mark "no warranty" or "does not have a warranty" if the record has one."""
    for i, key in enumerate(text.keys):
        having = key in _NOT and text.key(i + 1) in ("have", "include", "offer")
        if text.labels[i] or not (having or key in _WITHOUT):
            continue
        j = i + 1 + having
        j += text.key(j) in grammar.ARTICLES or text.key(j) == "any"
        following = text.labels[j + 1] if text.is_content(j + 1) else None
        if not text.is_content(j) or (following and following.code is Code.FIELD):
            continue
        named = [f for f in text.facts.all if text.terms[j].stem in f.meaning.cues]
        # "no children" may be about `family_friendly`, and is true of `children: 0`.
        if named and not any(
            f.truth is not None or not f.value.terms or f.value.terms[0].key in _NOTHING
            for f in named
        ):
            text.labels[i] = contradicts(named[0])


def _stated(fact: IndexedFact) -> Label:
    return Label(1.0, Code.VALUE, f"{fact.name} is {fact.text}", fact.source())


def _denials(text: AnnotatedText, i: int) -> list[int]:
    near = []
    for j in range(i - 1, max(i - _REACH_BACK, -1), -1):
        if text.key(j) in SENTENCE_ENDS or text.key(j) in (",", "but", "and"):
            break
        near.append(j)
    for j in range(i + 1, min(i + 1 + _REACH_ON, len(text.terms))):
        colon = text.key(j) == ":"
        if not colon and (
            text.terms[j].type is TokenType.PUNCTUATION or text.key(j) in grammar.CLAUSE_OPENERS
        ):
            break
        near.append(j)
    return [j for j in near if _denies(text, j)]


def _denies(text: AnnotatedText, i: int) -> bool:
    key = text.key(i)
    if key in grammar.NEGATIONS and text.key(i + 1) in ("far", "only"):
        return False
    return key in _DENIALS or key == "'t"
