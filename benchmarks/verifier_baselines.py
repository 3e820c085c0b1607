"""What the verifier is set beside: marking everything, matching, entailment, a second person."""

from collections.abc import Sequence
from random import Random

from benchmarks import harness
from benchmarks import verifier_sets as sets
from benchmarks.verifier_sets import FIGURES, SUBJECTS, Item, Result
from cdec.verify.combiner import Auditor
from cdec.verify.entailment import DEFAULT_MODEL, EntailmentVerifier, load_judge
from cdec.verify.matching_verifier import MatchingVerifier
from cdec.verify.verdict import ENTAILED

_SAMPLES = dict.fromkeys(SUBJECTS, 16) | {"infotabs": 150, "webnlg": 150, "viggo": 100}


def entailment(auditor: Auditor, name: str) -> dict[str, float]:
    """The model judges a text as a whole, so it marks all of it or none. It is slow: sample."""
    items = sets.read_items(name)
    if name in _SAMPLES:
        items = Random(0).sample(items, _SAMPLES[name])
    verdicts = auditor.audit_all((item.record, item.text) for item in items)
    results = [
        Result([(0, len(v.text))] * ((v.entailment or 0) < ENTAILED), v.entailment or 0)
        for v in verdicts
    ]
    return FIGURES[name](items, results) | {"texts": len(items)}


def second_person(items: Sequence[Item]) -> dict[str, float] | None:
    twice = [item for item in items if item.row.get("second_spans") is not None]
    results = [Result(sets.marks_of(item.row["second_spans"]), 0) for item in twice]
    return sets.span_figures(twice, results) | {"texts": len(twice)} if twice else None


def main() -> None:
    items = {name: sets.read_items(name) for name in SUBJECTS}
    matching = MatchingVerifier()
    asking = Auditor(matching, EntailmentVerifier(load_judge(DEFAULT_MODEL)))
    everything = {
        name: sets.span_figures(own, [Result([(0, len(item.text))], 0) for item in own])
        for name, own in items.items()
    }
    figures = {
        "marking_everything": everything,
        "second_person": {name: second_person(own) for name, own in items.items()},
        "matching": {name: sets.figures(Auditor(matching), name) for name in FIGURES},
        "entailment": {name: entailment(asking, name) for name in (*_SAMPLES, "twins")},
    }
    harness.record("verifier-baselines", figures)


if __name__ == "__main__":
    main()
