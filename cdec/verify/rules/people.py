"""Telling the record's subject from the other people that it names."""

from itertools import pairwise

from cdec.verify.grammar import word_set
from cdec.verify.rules.annotated import FIRM, AnnotatedText, Expectation, Label, contradicts
from cdec.verify.rules.lexicon.relations import Kind
from cdec.verify.verifier import Code

_HE, _SHE = word_set("he him his himself mr"), word_set("she her hers herself mrs ms")
_WRONG_PRONOUNS = dict.fromkeys(word_set("female f woman"), _HE) | dict.fromkeys(
    word_set("male m man"), _SHE
)


def check_people(text: AnnotatedText) -> None:
    if text.record.triples:  # any of its entities may be the subject
        return
    others = text.facts.of_kind(Kind.PERSON)
    if others and text.mentions:
        _check_splices(text, others)
        _check_subject(text, others)
    for fact in text.facts.all:
        if fact.name in ("gender", "sex", "sex_or_gender"):
            wrong = _WRONG_PRONOUNS.get(fact.text.lower(), ())
            # Once someone else is named, a pronoun may be theirs.
            end = next((m.start for m in text.mentions if m.facts <= others), len(text.keys))
            for i, key in enumerate(text.keys[:end]):
                if key in wrong and text.labels[i] is None:
                    text.labels[i] = contradicts(fact)


def _check_splices(text: AnnotatedText, others: frozenset[int]) -> None:
    """Mark one person's surname after another's first name."""
    people = others | text.facts.of_kind(Kind.NAME)
    for first, second in pairwise(text.mentions):
        if first.end != second.start or first.facts & second.facts:
            continue
        # A child listed by first name alone may well bear the subject's surname.
        cut = any(m.facts <= others and not m.whole for m in (first, second))
        if cut and first.facts | second.facts <= people:
            fact = text.facts.all[min(second.facts)]
            message = f"joins {text.facts.all[min(first.facts)].name} to {fact.name}"
            text.mark(
                second.start, second.end, Label(0.05, Code.CONTRADICTED, message, fact.source())
            )


def _check_subject(text: AnnotatedText, others: frozenset[int]) -> None:
    """Object to a text that opens with someone else, and names neither role nor subject."""
    first, names = text.mentions[0], text.facts.of_kind(Kind.NAME)
    if first.start or not names or not first.facts <= others:
        return
    wording = frozenset().union(*(text.facts.all[n].meaning.companions for n in first.facts))
    if not any(m.facts & names for m in text.mentions) and not any(
        term.stem in wording for term in text.terms
    ):
        first.expects.append(Expectation(names, others, FIRM, FIRM, "not the subject"))
