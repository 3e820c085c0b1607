"""The one rule by which `--threshold` chooses among whole texts.

A writer offers a record's *choices*: its best text, then ever surer ones that say less. A threshold
takes the first choice that has no word under it, or failing that the last. Each choice records the
highest threshold that takes it, so the sweep and the page's slider need not know the rule.
"""

from collections.abc import Iterable
from dataclasses import replace

from cdec.results import Generation

NEVER = -1.0  # in place of the highest threshold, for a choice that even 0 passes over


def weakest(generation: Generation) -> float:
    return min((token.confidence for token in generation.tokens if not token.deleted), default=1.0)


def choose(choices: Iterable[Generation], threshold: float, keep_all: bool) -> Generation | None:
    """Return the text for `threshold`, with all the choices in it if `keep_all`.

    Without `keep_all`, no choice is asked for after the one that is taken.
    """
    seen: list[Generation] = []
    for choice in choices:
        seen.append(choice if choice.up_to is not None else replace(choice, up_to=weakest(choice)))
        if not keep_all and threshold <= (seen[-1].up_to or 0):
            break
    if not seen:
        return None
    seen = [*(c for c in seen[:-1] if c.up_to != NEVER), replace(seen[-1], up_to=1.0)]
    chosen = next(choice for choice in seen if threshold <= (choice.up_to or 0))
    return replace(chosen, up_to=None, by_threshold=tuple(seen) if keep_all else ())
