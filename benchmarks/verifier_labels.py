"""Cleaner labels for the long texts: what people and six large models agree on."""

from itertools import groupby

import numpy as np

from benchmarks.harness import DATA
from benchmarks.verifier_sets import labelled_path
from cdec.verify.training.datasets import read_rows, read_spans
from cdec.verify.training.labels import ANY, UNMARKED, UNSUPPORTED, LabelledSpan, LabelledText

_PERSON = 3  # votes, where a model has one
_BY_VOTES = [(UNMARKED, 1.0)] * _PERSON + [(ANY, 1.0), (UNSUPPORTED, 2.0)]  # answers, and weight


def agreed_labels(subject: str) -> list[LabelledText]:
    """Mark what the person and a model mark, or four models. One vote fewer teaches nothing."""
    texts, more = list(read_spans(labelled_path(subject))), _votes(subject)
    return [_relabelled(text, more[text.text]) if text.text in more else text for text in texts]


def _votes(subject: str) -> dict[str, list[list[dict[str, int]]]]:
    path = DATA / "labelled-more" / f"d2t-eval-{subject}.jsonl.gz"
    rows = (row for row, _ in read_rows(path)) if path.exists() else ()
    return {row["text"]: [row["spans"]] * _PERSON + [*row["model_spans"].values()] for row in rows}


def _relabelled(labelled: LabelledText, labellers: list[list[dict[str, int]]]) -> LabelledText:
    marked = np.zeros((len(labellers), len(labelled.text)), bool)
    for own, spans in zip(marked, labellers, strict=True):
        for span in spans:
            own[span["start"] : span["end"]] = True
    spans, start = [], 0
    for votes, run in groupby(marked.sum(0).clip(max=_PERSON + 1).tolist()):
        end = start + len(list(run))
        answers, weight = _BY_VOTES[votes]
        spans.append(LabelledSpan(start, end, answers, weight=weight))
        start = end
    return labelled._replace(spans=spans)
