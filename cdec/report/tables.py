"""The tables that `cdec-score`, `cdec-rate` and `cdec-sweep` print."""

from collections.abc import Mapping, Sequence
from typing import Any

from cdec.report.controls import printable

_SCORES = {"bleu": "BLEU", "precision": "PARENT P", "recall": "PARENT R", "f1": "PARENT F1"}
_RATINGS = {
    "faithful": "faithful %",
    "coverage": "coverage",
    "fluent": "fluent %",
    "mostly_fluent": "or mostly %",
    "publishable": "publishable %",
    "ready": "ready %",
}


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lay out a table: the first column is aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]


def score_table(result: Mapping[str, Any]) -> str:
    """Format the result of `cdec-score --json`."""
    systems = result["systems"]
    names = list(systems[0]["interval"])
    rows = [["system", *(_SCORES[name] for name in names), "length"]]
    for system in systems:
        values = {"bleu": system["bleu"], **(system["parent"] or {})}
        margins = {name: (high - low) / 2 for name, (low, high) in system["interval"].items()}
        cells = [f"{values[name]:.2f} ±{margins[name]:.1f}" for name in names]
        rows.append([system["name"], *cells, f"{system['length']:.1f}"])
        if system is not systems[0]:
            rows.append(["", *(f"p={system['p'][name]:.3f}" for name in names), ""])
    lines = aligned(rows)
    lines += ["", f"{result['records']} records; ± is half the 95% bootstrap interval"]
    lines += _signatures(result)
    return "\n".join(lines)


def rating_table(result: Mapping[str, Any]) -> str:
    """Format the result of `cdec-rate read --json`."""
    rows = [["system", *_RATINGS.values()]]
    for i, system in enumerate(result["systems"]):
        rows.append([printable(system["name"]), *(_with_margin(system, name) for name in _RATINGS)])
        if i:
            rows.append(["", *(_p_value(system["p"][name]) for name in _RATINGS)])
    lines = [
        *aligned(rows),
        "",
        f"records: {result['records']}; raters: {result['raters']}; "
        "± is half the 95% bootstrap interval; p is against the first system",
    ]
    if result["agreement"] is None:
        return "\n".join([*lines, "No text has two raters, so agreement is unknown."])
    found = dict(result["agreement"])
    rows = [[f"agreement on {found.pop('texts')} texts", "same answer %", "Krippendorff's α"]]
    for name, figures in found.items():
        alpha = "-" if figures["alpha"] is None else f"{figures['alpha']:.2f}"
        rows.append([name, f"{figures['same']:.1f}", alpha])
    return "\n".join([*lines, "", *aligned(rows)])


def _with_margin(system: Mapping[str, Any], name: str) -> str:
    low, high = system["interval"][name]
    digits = 2 if name == "coverage" else 1
    return f"{system[name]:.{digits}f} ±{(high - low) / 2:.{digits}f}"


def _p_value(value: float) -> str:
    return "p<0.001" if value < 0.001 else f"p={value:.3f}"


def sweep_table(result: Mapping[str, Any]) -> str:
    """Format the result of `cdec-sweep --json`."""
    rows = [["threshold", *_SCORES.values(), "length", "words deleted %", "texts changed %"]]
    for point in result["thresholds"]:
        rows.append(
            [
                f"{point['threshold']:g}",
                *(f"{score:.2f}" for score in (point["bleu"], *point["parent"].values())),
                *(f"{point[name]:.1f}" for name in ("length", "words_deleted", "texts_changed")),
            ]
        )
    return "\n".join([*aligned(rows), "", f"{result['records']} records", *_signatures(result)])


def _signatures(result: Mapping[str, Any]) -> list[str]:
    return [f"{name.upper()}: {text}" for name, text in result["signatures"].items()]
