"""The table that `cdec-score` prints."""

from typing import Any

from cdec.report.tables import aligned

_HEADS = {"bleu": "BLEU", "precision": "PARENT P", "recall": "PARENT R", "f1": "PARENT F1"}


def score_table(result: dict[str, Any]) -> str:
    """`result` is what `cdec-score --json` prints."""
    systems = result["systems"]
    names = list(systems[0]["interval"])
    rows = [["system", *(_HEADS[name] for name in names), "length"]]
    for system in systems:
        values = {"bleu": system["bleu"], **(system["parent"] or {})}
        margins = {name: (high - low) / 2 for name, (low, high) in system["interval"].items()}
        cells = [f"{values[name]:.2f} ±{margins[name]:.1f}" for name in names]
        rows.append([system["name"], *cells, f"{system['length']:.1f}"])
        if system is not systems[0]:
            rows.append(["", *(f"p={system['p'][name]:.3f}" for name in names), ""])
    lines = aligned(rows)
    lines += ["", f"{result['records']} records; ± is half the 95% bootstrap interval"]
    lines += [f"{name.upper()}: {signature}" for name, signature in result["signatures"].items()]
    return "\n".join(lines)
