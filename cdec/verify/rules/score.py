"""The penalty for weak signs of unfaithfulness, which lower a text's score but mark no word."""

import math
from collections import Counter

from cdec.verify.rules.annotated import AnnotatedText
from cdec.verify.verifier import Code

_WEIGHTS = {
    "unsure": 2.3,
    "misfit": 0.15,
    "clipped": 0.2,
    "overused": 0.25,
    "unconfirmed": 0.15,
    "orphaned": 0.3,
}
_SHORT = 3  # values stated


def penalty(text: AnnotatedText) -> float:
    codes = [label.code for i, label in enumerate(text.labels) if label and text.terms[i].content]
    misfit = sum(max(0, -sum(e.weigh(m) for e in m.expects)) for m in text.mentions)
    # A long text has more chances to show a weak sign, and is no worse for it.
    length = math.sqrt(max(1, len(text.mentions) / _SHORT))
    signs = {"unsure": codes.count(Code.UNSURE) / max(1, len(codes)), "misfit": misfit / length}
    if text.record.triples:  # each value is one name, with its own subject and predicate
        signs |= {
            "clipped": _clipped(text) / length,
            "overused": math.sqrt(_overused(text)) / length,
            "unconfirmed": _unconfirmed(text),
            "orphaned": _orphaned(text),
        }
    return sum(_WEIGHTS[name] * size for name, size in signs.items())


def _clipped(text: AnnotatedText) -> int:
    """Count the names given only in part. "Shepard" after "Alan Shepard" is not one."""
    introduced: set[int] = set()
    pieces = 0
    for mention in text.mentions:
        if mention.whole:
            introduced |= mention.facts
        else:
            endings = {text.facts.all[n].value.terms[-1].key for n in mention.facts & introduced}
            pieces += text.key(mention.end - 1) not in endings
    return pieces


def _overused(text: AnnotatedText) -> int:
    """Count the uses of values' words beyond the times that the triples hold them."""
    used = Counter(
        term.key
        for term, label in zip(text.terms, text.labels, strict=True)
        if term.content and label and label.code is Code.VALUE
    )
    held = text.facts.places
    return sum(max(0, count - len(held[key])) for key, count in used.items() if key in held)


def _unconfirmed(text: AnnotatedText) -> float:
    """Return the share of triples whose object follows no wording of their predicate."""
    confirmed = {
        number
        for mention in text.mentions
        if any(e.of_field and e.weigh(mention) > 0 for e in mention.expects)
        for number in mention.facts
        if number % 2
    }
    return 1 - len(confirmed) / len(text.record.triples)


def _orphaned(text: AnnotatedText) -> float:
    """Return the share of triples whose object is stated without its subject."""
    said = {text.facts.all[n].text for mention in text.mentions for n in mention.facts}
    orphans = sum(o in said and s not in said for s, _, o in text.record.triples)
    return orphans / len(text.record.triples)
