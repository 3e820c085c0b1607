"""Faithfulness: every sign that a text departs from its record, added up."""

import math
from collections import Counter
from collections.abc import Sequence

from cdec.verify.confidence import DOUBTFUL
from cdec.verify.rules.annotated import Basis, Case

# What each sign costs. Only the first two mark words: the rest are too weak to accuse any one.
WEIGHTS = {
    "unsupported": 0.5,
    "misplaced": 0.35,
    "unsure": 2.3,
    "misfit": 0.15,
    "flawed": 0.1,
    "clipped": 0.2,
    "overused": 0.25,
    "unconfirmed": 0.15,
    "orphaned": 0.3,
    "unconfident": 0.5,
    "unentailed": 0.4,
}
_SHORT = 3  # values stated


def faithfulness(case: Case, spans: Sequence[tuple[float, Basis]], flawed: bool) -> float:
    """1 when nothing is in doubt. `spans` describes the weakest word of each unsupported span."""
    return math.exp(-sum(WEIGHTS[name] * size for name, size in signs(case, spans, flawed).items()))


def signs(case: Case, spans: Sequence[tuple[float, Basis]], flawed: bool) -> dict[str, float]:
    bases = [f.basis for t, f in zip(case.terms, case.findings, strict=True) if t.content and f]
    misplaced = sum(basis is Basis.MISPLACED for _, basis in spans)
    misfit = sum(max(0, -sum(e.weigh(m) for e in m.expects)) for m in case.mentions)
    doubted = sum(token.confidence < DOUBTFUL for token in case.scored.values())
    # A long text has more chances to show a weak sign, and is no worse for it.
    length = math.sqrt(max(1, len(case.mentions) / _SHORT))
    found = {
        "unsupported": sum(1 - support for support, basis in spans if basis is not Basis.MISPLACED),
        # A predicate often does not show which way it points, so triples get benefit of the doubt.
        "misplaced": misplaced / (3 if case.record.triples else 1),
        "unsure": bases.count(Basis.UNSURE) / max(1, len(bases)),
        "misfit": misfit / length,
        "flawed": flawed,
        "unconfident": doubted / max(1, len(case.scored)),
        "unentailed": 0 if case.entailment is None else 1 - case.entailment,
    }
    if case.record.triples:  # each value is one name, with its own subject and predicate
        found |= {
            "clipped": _clipped(case) / length,
            "overused": math.sqrt(_overused(case)) / length,
            "unconfirmed": _unconfirmed(case),
            "orphaned": _orphaned(case),
        }
    return found


def _clipped(case: Case) -> int:
    """Pieces of names. "Shepard" after "Alan Shepard" is not one."""
    introduced: set[int] = set()
    pieces = 0
    for mention in case.mentions:
        if mention.whole:
            introduced |= mention.facts
        else:
            endings = {case.facts.all[n].value.terms[-1].key for n in mention.facts & introduced}
            pieces += case.key(mention.end - 1) not in endings
    return pieces


def _overused(case: Case) -> int:
    """Uses of values' words beyond the times that the triples hold them."""
    used = Counter(
        term.key
        for term, finding in zip(case.terms, case.findings, strict=True)
        if term.content and finding and finding.basis is Basis.VALUE
    )
    held = case.facts.places
    return sum(max(0, count - len(held[key])) for key, count in used.items() if key in held)


def _unconfirmed(case: Case) -> float:
    """The share of triples whose object no wording of their predicate leads to."""
    confirmed = {
        number
        for mention in case.mentions
        if any(e.of_field and e.weigh(mention) > 0 for e in mention.expects)
        for number in mention.facts
        if number % 2
    }
    return 1 - len(confirmed) / len(case.record.triples)


def _orphaned(case: Case) -> float:
    """The share of triples whose object is stated without its subject."""
    said = {case.facts.all[n].text for mention in case.mentions for n in mention.facts}
    orphans = sum(o in said and s not in said for s, _, o in case.record.triples)
    return orphans / len(case.record.triples)
