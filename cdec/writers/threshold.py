"""`--threshold` for a model that keeps sentences whole: search again, and delete no word.

A record's choices are its best text, then the best found as doubtful words are barred, level by
level. A threshold takes the first choice that has no word under it. The levels are fixed, so one
run's choices tell what any threshold would print.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cdec.results import Generation

LEVELS = (0.0, 0.0625, 0.125, 0.25, 0.375, 0.5, 0.75)
Candidates = list[Generation]  # of one search, best first


def weakest(generation: Generation) -> float:
    return min((token.confidence for token in generation.tokens), default=1.0)


def search_levels(
    search: Callable[[list[int], float], Sequence[Candidates]], count: int, enough: float
) -> list[list[Candidates]]:
    """Return the choices of `count` records, up to the first with no word under `enough`.

    `search` takes the numbers of some records, and the least confidence that a word may have.
    """
    choices: list[list[Candidates]] = [[] for _ in range(count)]
    reached = dict.fromkeys(range(count), -1.0)  # for the records that may yet do better
    for level in LEVELS:
        wanted = [i for i, confidence in reached.items() if confidence < min(level, enough)]
        for i, found in zip(wanted, search(wanted, level), strict=True):
            if not found:
                del reached[i]
            elif weakest(found[0]) > reached[i]:
                reached[i] = weakest(found[0])
                choices[i].append(found)
    return choices


def choose(choices: Sequence[Candidates], threshold: float) -> Candidates:
    """Return the texts that pass; if none does, the surest text with all its words deleted."""
    for found in choices:
        if weakest(found[0]) >= threshold:
            return [candidate for candidate in found if weakest(candidate) >= threshold]
    if not choices:
        return []
    surest = choices[-1][0]
    return [replace(surest, text="", tokens=tuple(replace(t, deleted=True) for t in surest.tokens))]
