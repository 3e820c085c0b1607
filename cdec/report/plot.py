"""Plot a threshold sweep: PARENT precision against recall."""

import io
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import matplotlib
from matplotlib.figure import Figure

ACCENT = "#0b6e75"


def precision_recall_plot(points: Sequence[Mapping[str, Any]]) -> Figure:
    """`points` are those of `sweep`, by rising threshold."""
    figure = Figure(figsize=(7.2, 4.6), layout="constrained")
    axes = figure.add_subplot(xlabel="PARENT recall", ylabel="PARENT precision")
    axes.set_title("Precision against recall at each threshold", loc="left")
    axes.grid(alpha=0.3)
    axes.margins(0.12)
    axes.plot(*zip(*map(_position, points), strict=True), "o-", color=ACCENT, label="threshold")
    best = max(points, key=lambda point: point["parent"]["f1"])
    axes.plot(*_position(best), "ko", markersize=13, fillstyle="none", label="best F1")
    axes.legend()
    # Thresholds that give the same texts share a point, and so a label.
    for position, group in groupby(points, _position):
        first, *rest = (f"{point['threshold']:g}" for point in group)
        label = f"{first}–{rest[-1]}" if rest else first
        axes.annotate(label, position, xytext=(7, 7), textcoords="offset points", fontsize="small")
    return figure


def to_svg(figure: Figure) -> str:
    """Render a figure with its text kept as text, and the same bytes on every run."""
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "cdec"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def _position(point: Mapping[str, Any]) -> tuple[float, float]:
    return point["parent"]["recall"], point["parent"]["precision"]
