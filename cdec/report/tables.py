"""The tables that `cdec-rate` and `cdec-sweep` print."""

from collections.abc import Mapping, Sequence
from typing import Any

from cdec.report.terminal import printable

_RATINGS = {
    "faithful": "faithful %",
    "coverage": "coverage",
    "fluent": "fluent %",
    "mostly_fluent": "or mostly %",
    "publishable": "publishable %",
}


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lines with the first column to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in rows
    ]


def rating_table(result: Mapping[str, Any]) -> str:
    """`result` is what `cdec-rate read --json` prints."""
    rows = [["system", *_RATINGS.values()]]
    for i, system in enumerate(result["systems"]):
        rows.append([printable(system["name"]), *(_estimate(system, name) for name in _RATINGS)])
        if i:
            rows.append(["", *(_p(system["p"][name]) for name in _RATINGS)])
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


def _estimate(system: Mapping[str, Any], name: str) -> str:
    low, high = system["interval"][name]
    digits = 2 if name == "coverage" else 1
    return f"{system[name]:.{digits}f} ±{(high - low) / 2:.{digits}f}"


def _p(value: float) -> str:
    return "p<0.001" if value < 0.001 else f"p={value:.3f}"


def sweep_table(result: Mapping[str, Any]) -> str:
    """`result` is what `cdec-sweep --json` prints."""
    scores = ["BLEU", "PARENT P", "PARENT R", "PARENT F1", "length"]
    rows = [["threshold", *scores, "words deleted %", "texts changed %"]]
    for point in result["thresholds"]:
        rows.append(
            [
                f"{point['threshold']:g}",
                *(f"{score:.2f}" for score in (point["bleu"], *point["parent"].values())),
                *(f"{point[name]:.1f}" for name in ("length", "words_deleted", "texts_changed")),
            ]
        )
    signatures = [f"{name.upper()}: {text}" for name, text in result["signatures"].items()]
    return "\n".join([*aligned(rows), "", f"{result['records']} records", *signatures])
