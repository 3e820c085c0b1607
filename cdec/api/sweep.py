"""Score one run of `cdec-generate` at many thresholds."""

from collections.abc import Iterable
from typing import Any

from cdec.api.scoring import EvaluationSet
from cdec.errors import CdecError
from cdec.metrics.hypotheses import read_outputs
from cdec.metrics.scoring import Scorer
from cdec.report.lines import has_words
from cdec.report.sweep import sweep


def sweep_thresholds(data: EvaluationSet, path: str, thresholds: Iterable[float]) -> dict[str, Any]:
    """Return what `cdec-sweep --json` prints. `path` is the `jsonl` output for `data`."""
    lines = read_outputs(path, data.records, data.name)
    for number, line in enumerate(lines, 1):
        if not has_words(line):
            raise CdecError(
                f"{path}, line {number}: has no words with confidences; "
                "write the file with cdec-generate --output-format jsonl"
            )
    if not data.referenced:
        raise CdecError(f"{data.name}: has no references; name them with --text-field")
    rows = [(data.records[i], lines[i]) for i in data.referenced]
    scorer = Scorer(data.normaliser())
    points = sweep(rows, sorted(set(thresholds)), scorer)
    return {"thresholds": points, "records": len(rows), "signatures": scorer.signatures()}
