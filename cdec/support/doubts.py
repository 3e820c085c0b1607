"""Faithfulness: every sign that a text departs from its record, added up."""

import math
from collections import Counter
from collections.abc import Sequence

from cdec.support.case import Basis, Case
from cdec.support.confidence import DOUBTFUL
from cdec.support.lexicon.relations import Kind
from cdec.support.meanings import RELATION_WORDS

# What each sign costs. Only the first two mark words: the rest are too weak to accuse any one.
WEIGHTS = {
    "unsupported": 0.6,
    "misplaced": 0.25,  # these come in pairs
    "unsure": 0.12,
    "foreign": 0.3,
    "misfit": 0.06,
    "restated": 0.3,
    "clipped": 0.2,
    "unworded": 0.2,
    "orphaned": 0.5,
    "flawed": 0.1,
    "unconfident": 0.5,
    "unentailed": 0.45,
}


def faithfulness(case: Case, spans: Sequence[tuple[float, Basis]], flawed: bool) -> float:
    """1 when nothing is in doubt. `spans` describes the weakest word of each unsupported span."""
    return math.exp(-sum(WEIGHTS[name] * size for name, size in signs(case, spans, flawed).items()))


def signs(case: Case, spans: Sequence[tuple[float, Basis]], flawed: bool) -> dict[str, float]:
    unsure = [
        term.stem
        for term, finding in zip(case.terms, case.findings, strict=True)
        if finding and finding.basis is Basis.UNSURE
    ]
    found = {
        "unsupported": sum(1 - support for support, basis in spans if basis is not Basis.MISPLACED),
        "misplaced": sum(basis is Basis.MISPLACED for _, basis in spans),
        "unsure": math.sqrt(len(unsure)),
        # "died" or "produced" where the record has no such field.
        "foreign": math.sqrt(sum(stem in RELATION_WORDS for stem in unsure)),
        "misfit": sum(max(0, -sum(e.weigh(m) for e in m.expects)) for m in case.mentions),
        "flawed": flawed,
        "unconfident": _unconfident(case),
        "unentailed": 0 if case.entailment is None else 1 - case.entailment,
    }
    if case.record.triples:  # each value is one name, and has its own subject and predicate
        found |= {
            "restated": _restated(case),
            "clipped": _clipped(case),
            "unworded": _unworded(case),
            "orphaned": _orphaned(case),
        }
    return found


def _unconfident(case: Case) -> float:
    """The share of words that a trained model doubts."""
    doubted = sum(token.confidence < DOUBTFUL for token in case.scored.values())
    return doubted / max(1, len(case.scored))


def _restated(case: Case) -> float:
    """Values stated more often than the record holds them, the subject's name aside."""
    names = case.facts.of_kind(Kind.NAME)
    counts = Counter(m.facts for m in case.mentions if m.whole and m.facts.isdisjoint(names))
    return math.sqrt(sum(max(0, count - len(facts)) for facts, count in counts.items()))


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


def _unworded(case: Case) -> float:
    """The share of stated values whose field the text has no word for."""
    facts = case.facts
    said = {term.stem for term in case.terms}
    wordless = facts.of_kind(Kind.NAME, Kind.CLASS, Kind.PLACE)  # "is a" and "in" will do for these
    stated = {mention.facts - wordless for mention in case.mentions if mention.whole} - {
        frozenset()
    }
    bare = sum(all(said.isdisjoint(facts.all[n].meaning.companions) for n in s) for s in stated)
    return bare / max(1, len(stated))


def _orphaned(case: Case) -> float:
    """The share of triples whose object is stated without its subject."""
    said = {case.facts.all[n].text for mention in case.mentions for n in mention.facts}
    return sum(o in said and s not in said for s, _, o in case.record.triples) / len(
        case.record.triples
    )
