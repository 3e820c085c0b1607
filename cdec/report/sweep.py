"""What each threshold would score. It deletes words after the search, so one run tells all."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cdec.metrics.scoring import Scorer, summary
from cdec.records import Record
from cdec.report.lines import text_at, words_of


def sweep(
    rows: Iterable[tuple[Record, Mapping[str, Any]]], thresholds: Sequence[float], scorer: Scorer
) -> list[dict[str, Any]]:
    """For each threshold, `summary`'s scores and the shares of words deleted and texts changed.

    Each record needs a reference, and `scorer` must be new.
    """
    scored = total = 0
    chosen, deleted = [], []  # (records, thresholds): the scorer's row, and the words lost
    for record, line in rows:
        words = words_of(line)
        losses = [sum(word.value < threshold for word in words) for threshold in thresholds]
        # Most thresholds leave a text as the last one did, and scoring is the slow part.
        row_of: dict[int, int] = {}
        for threshold, lost in zip(thresholds, losses, strict=True):
            if lost not in row_of:
                scorer.add(record, text_at(line, threshold))
                row_of[lost] = scored
                scored += 1
        chosen.append([row_of[lost] for lost in losses])
        deleted.append(losses)
        total += len(words)
    statistics = scorer.statistics()
    return [
        {"threshold": threshold}
        | summary(statistics[indices])
        | {"words_deleted": 100 * int(lost.sum()) / max(total, 1)}
        | {"texts_changed": 100 * float((lost > 0).mean())}
        for threshold, indices, lost in zip(
            thresholds, np.transpose(chosen), np.transpose(deleted), strict=True
        )
    ]
