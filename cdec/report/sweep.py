"""Score one run of `cdec-generate` at many thresholds, from its `jsonl` lines alone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cdec.metrics.scoring import Scorer, summary
from cdec.records import Record
from cdec.report.lines import text_at, words_lost


def sweep(
    rows: Iterable[tuple[Record, Mapping[str, Any]]], thresholds: Sequence[float], scorer: Scorer
) -> list[dict[str, Any]]:
    """For each threshold, `summary`'s scores and the shares of words deleted and texts changed.

    Each record needs a reference, and `scorer` must be new.
    """
    scored = total = 0
    # Each is (records, thresholds): the scorer's row, the words lost, and whether the text moved.
    chosen, deleted, changed = [], [], []
    for record, line in rows:
        texts, start = [text_at(line, threshold) for threshold in thresholds], text_at(line, 0)
        # Most thresholds leave a text as the last one did, and scoring is the slow part.
        row_of: dict[str, int] = {}
        for text in dict.fromkeys(texts):
            scorer.add(record, text)
            row_of[text] = scored
            scored += 1
        chosen.append([row_of[text] for text in texts])
        deleted.append([words_lost(line, threshold) for threshold in thresholds])
        changed.append([text != start for text in texts])
        total += len((line.get("by_threshold") or [line])[0]["tokens"])
    statistics = scorer.statistics()
    columns = np.transpose(chosen), np.transpose(deleted), np.transpose(changed)
    return [
        {"threshold": threshold}
        | summary(statistics[indices])
        | {"words_deleted": 100 * int(lost.sum()) / max(total, 1)}
        | {"texts_changed": 100 * float(moved.mean())}
        for threshold, indices, lost, moved in zip(thresholds, *columns, strict=True)
    ]
