"""Cleaner labels for the long texts: what people and six large models agree on."""

from itertools import groupby

import numpy as np

from benchmarks.harness import DATA
from benchmarks.verifier_sets import labelled_path
from cdec.verify.training.datasets import read_rows, read_spans
from cdec.verify.training.labels import ANY, UNMARKED, UNSUPPORTED, LabelledSpan, LabelledText

_BY_VOTES = (UNMARKED, ANY, UNSUPPORTED)  # with no vote, one, and more


def agreed_labels(subject: str) -> list[LabelledText]:
    """Mark what two labellers mark, and teach nothing about what only one does."""
    texts, more = list(read_spans(labelled_path(subject))), _votes(subject)
    return [_relabelled(text, more[text.text]) if text.text in more else text for text in texts]


def _votes(subject: str) -> dict[str, list[list[dict[str, int]]]]:
    path = DATA / "labelled-more" / f"d2t-eval-{subject}.jsonl.gz"
    rows = (row for row, _ in read_rows(path)) if path.exists() else ()
    return {row["text"]: [row["spans"], *row["model_spans"].values()] for row in rows}


def _relabelled(labelled: LabelledText, labellers: list[list[dict[str, int]]]) -> LabelledText:
    marked = np.zeros((len(labellers), len(labelled.text)), bool)
    for own, spans in zip(marked, labellers, strict=True):
        for span in spans:
            own[span["start"] : span["end"]] = True
    spans, start = [], 0
    for votes, run in groupby(marked.sum(0).clip(max=2).tolist()):
        end = start + len(list(run))
        spans.append(LabelledSpan(start, end, _BY_VOTES[votes]))
        start = end
    return labelled._replace(spans=spans)
