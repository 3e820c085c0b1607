"""The rows' results as tables, beside the paper's figures."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from cdec.experiments.rows import Experiment
from cdec.experiments.runs import save_result
from cdec.experiments.systems import BASELINE, ROWS, TABLES
from cdec.files import replacing
from cdec.metrics.scoring import compare, summary

_AUDIT = {
    "divergent": "unsupported %",
    "ill_formed": "ill-formed %",
    "fields_covered": "fields",
}


def write_tables(experiment: Experiment, rows: list[str]) -> str:
    """Train and score the missing rows, write tables.json and tables.md, and return the latter."""
    report = {
        "preset": experiment.preset,
        "machine": _machine(),
        "records": len(experiment.records),
        "signatures": experiment.new_scorer().signatures(),
        "rows": _figures(experiment.results(rows)),
    }
    save_result(experiment.folder / "tables.json", report)
    text = _markdown(report)
    with replacing(experiment.folder / "tables.md") as draft:
        draft.write_text(text, encoding="utf-8")
    return text


def _figures(results: Mapping[str, Sequence[Mapping[str, Any]]]) -> dict[str, dict[str, Any]]:
    """Compute each row's scores. Statistics are averaged over seeds, then records resampled."""
    means = {row: np.mean([r["statistics"] for r in seeds], 0) for row, seeds in results.items()}
    found = {}
    for row, seeds in results.items():
        against = "seq2seq" if row in TABLES["Beyond the paper"] else BASELINE
        against = against if against in means and against != row else ""
        scores = compare([means[name] for name in (against, row) if name])[-1]
        audits = [seed["audit"] for seed in seeds]
        found[row] = scores | {
            "against": against or None,
            "audit": {
                key: None if any(a[key] is None for a in audits) else fmean(a[key] for a in audits)
                for key in audits[0]
            },
            "paper": ROWS[row].paper,
            "seeds": [
                {key: value for key, value in seed.items() if key not in ("texts", "statistics")}
                | summary(np.array(seed["statistics"]))
                for seed in seeds
            ],
        }
    return found


def _machine() -> str:
    import torch

    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    return f"{cpu_name()}, {os.cpu_count()} cores"


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor()


def _markdown(report: Mapping[str, Any]) -> str:
    rows, lines = report["rows"], []
    audit = {
        k: v for k, v in _AUDIT.items() if any(r["audit"][k] is not None for r in rows.values())
    }
    head = ["system", "BLEU", "PARENT P", "R", "F1", "length", *audit.values(), "κ", "seeds"]
    head += ["minutes", "paper: BLEU, P / R / F1, length"]
    for title, names in TABLES.items():
        shown = [name for name in names if name in rows]
        if title == "Table 3" and set(shown) <= set(TABLES["Table 2"]):
            continue
        if shown:
            table = [head, ["---"] * len(head), *(_cells(n, rows[n], list(audit)) for n in shown)]
            lines += [f"## {title}", "", *(f"| {' | '.join(cells)} |" for cells in table), ""]
    lines += [
        f"{report['records']} test records; preset `{report['preset']}`; {report['machine']}. "
        "± is half the 95% bootstrap interval over records. * marks a precision that differs from "
        "the plain model's at p < 0.01. The paper's figures are for the whole of WikiBio."
    ]
    return "\n".join(lines) + "\n"


def _cells(name: str, row: Mapping[str, Any], audit: list[str]) -> list[str]:
    def score(key: str, value: float) -> str:
        low, high = row["interval"][key]
        marked = key == "precision" and row["against"] and row["p"][key] < 0.01
        return f"{value:.1f} ±{(high - low) / 2:.1f}{'*' if marked else ''}"

    seeds = row["seeds"]
    kappas = [seed["kappa"] for seed in seeds if seed["kappa"] is not None]
    return [
        ROWS[name].title,
        score("bleu", row["bleu"]),
        *(score(key, value) for key, value in row["parent"].items()),
        f"{row['length']:.1f}",
        *("" if (value := row["audit"][key]) is None else f"{value:.1f}" for key in audit),
        f"{fmean(kappas):+.3f}" if kappas and ROWS[name].calibrated else "",
        str(len(seeds)),
        f"{fmean(seed['minutes'] for seed in seeds):.0f}",
        "{:.2f}, {:.2f} / {:.2f} / {:.2f}, {:.1f}".format(*row["paper"]) if row["paper"] else "",
    ]
