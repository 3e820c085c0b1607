"""Telling the record's subject from the other people that it names."""

from itertools import pairwise

from cdec.verify.rules.annotated import FIRM, Basis, Case, Expectation, Finding, differs
from cdec.verify.rules.lexicon import words
from cdec.verify.rules.lexicon.relations import Kind

_HE, _SHE = words("he him his himself mr"), words("she her hers herself mrs ms")
_WRONG_PRONOUNS = dict.fromkeys(words("female f woman"), _HE) | dict.fromkeys(
    words("male m man"), _SHE
)


def check_people(case: Case) -> None:
    if case.record.triples:  # any of its entities may be the subject
        return
    others = case.facts.of_kind(Kind.PERSON)
    if others and case.mentions:
        _check_splices(case, others)
        _check_subject(case, others)
    for fact in case.facts.all:
        if fact.name in ("gender", "sex", "sex_or_gender"):
            wrong = _WRONG_PRONOUNS.get(fact.text.lower(), ())
            # Once someone else is named, a pronoun may be theirs.
            end = next((m.start for m in case.mentions if m.facts <= others), len(case.keys))
            for i, key in enumerate(case.keys[:end]):
                if key in wrong and case.findings[i] is None:
                    case.findings[i] = differs(fact)


def _check_splices(case: Case, others: frozenset[int]) -> None:
    """One person's first name before another's surname."""
    people = others | case.facts.of_kind(Kind.NAME)
    for first, second in pairwise(case.mentions):
        if first.end != second.start or first.facts & second.facts:
            continue
        # A child listed by first name alone may well bear the subject's surname.
        cut = any(m.facts <= others and not m.whole for m in (first, second))
        if cut and first.facts | second.facts <= people:
            fact = case.facts.all[min(second.facts)]
            reason = f"joins {case.facts.all[min(first.facts)].name} to {fact.name}"
            case.mark(second.start, second.end, Finding(0.05, Basis.WRONG, reason, fact.source()))


def _check_subject(case: Case, others: frozenset[int]) -> None:
    """A text that opens with someone else must say who they are, or name its subject too."""
    first, names = case.mentions[0], case.facts.of_kind(Kind.NAME)
    if first.start or not names or not first.facts <= others:
        return
    wording = frozenset().union(*(case.facts.all[n].meaning.companions for n in first.facts))
    if not any(m.facts & names for m in case.mentions) and not any(
        term.stem in wording for term in case.terms
    ):
        first.expects.append(Expectation(names, others, FIRM, FIRM, "not the subject"))
