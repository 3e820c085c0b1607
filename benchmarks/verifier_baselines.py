"""What the verifier is set beside: marking everything, matching, a second person."""

from collections.abc import Sequence

from benchmarks import harness
from benchmarks import verifier_sets as sets
from benchmarks.verifier_sets import FIGURES, SUBJECTS, Item, Result
from cdec.verify.matching_verifier import MatchingVerifier


def second_person(items: Sequence[Item]) -> dict[str, float] | None:
    twice = [item for item in items if item.row.get("second_spans") is not None]
    results = [Result(sets.marks_of(item.row["second_spans"]), 0) for item in twice]
    return sets.span_figures(twice, results) | {"texts": len(twice)} if twice else None


def main() -> None:
    items = {name: sets.read_items(name) for name in SUBJECTS}
    everything = {
        name: sets.span_figures(own, [Result([(0, len(item.text))], 0) for item in own])
        for name, own in items.items()
    }
    figures = {
        "marking_everything": everything,
        "second_person": {name: second_person(own) for name, own in items.items()},
        "matching": {name: sets.figures(MatchingVerifier(), name) for name in FIGURES},
    }
    harness.record("verifier-baselines", figures)


if __name__ == "__main__":
    main()
