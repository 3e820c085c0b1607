"""Choosing the few rows that show most of a table, or of a template."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from cdec.records import Record


def covering(
    records: Sequence[Record], features: Callable[[Record], Iterable[Hashable]], most: int
) -> list[Record]:
    """Take the record with most features not yet seen, until none is left or there are `most`."""
    kinds = {frozenset(features(record)): record for record in reversed(records)}
    chosen: list[Record] = []
    seen: set[Hashable] = set()
    while kinds and len(chosen) < most:
        best = max(reversed(kinds), key=lambda own: len(own - seen))
        if chosen and best <= seen:
            break
        chosen.append(kinds.pop(best))
        seen |= best
    return chosen
