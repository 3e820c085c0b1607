"""A sweep's PARENT precision against its recall, as SVG."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

_WIDTH, _HEIGHT = 720, 460
LEFT, RIGHT, TOP, BOTTOM = 70, 690, 72, 400
_INK, _SOFT, _GRID, _ACCENT = "#1c2026", "#5f6670", "#e8e6df", "#0b6e75"
_CHARACTER, _LINE = 7, 14  # about the size of a label's characters
_WORDING = (
    "PARENT precision against recall at each threshold",
    "Precision against recall",
    "Each point is a threshold. The ring marks the best F1.",
    "PARENT recall",
    "PARENT precision",
)


class Axis:
    """Round ticks that enclose the values, and the way from a value to a coordinate."""

    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        span = max(max(values) - min(values), 0.5)
        power = 10.0 ** math.floor(math.log10(span / 6))
        step = next(n * power for n in (1, 2, 5, 10) if n * power >= span / 6)
        first = math.floor(max(min(values) - span / 20, 0) / step)
        last = math.ceil(min(max(values) + span / 20, 100) / step)
        self.ticks = [round(n * step, 6) for n in range(first, last + 1)]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self._start + share * (self._end - self._start), 1)


def precision_recall_svg(points: Sequence[Mapping[str, Any]]) -> str:
    """`points` are `sweep`'s, by rising threshold."""
    x = Axis([point["parent"]["recall"] for point in points], LEFT, RIGHT)
    y = Axis([point["parent"]["precision"] for point in points], BOTTOM, TOP)

    def place(point: Mapping[str, Any]) -> tuple[float, float]:
        return x(point["parent"]["recall"]), y(point["parent"]["precision"])

    path = " ".join("{},{}".format(*place(point)) for point in points)
    best_x, best_y = place(max(points, key=lambda point: point["parent"]["f1"]))
    parts = [
        *frame(x, y, *_WORDING),
        f'<polyline points="{path}" fill="none" stroke="{_ACCENT}" stroke-width="2"/>',
        f'<circle cx="{best_x}" cy="{best_y}" r="8" fill="none" stroke="{_INK}"/>',
    ]
    taken: list[tuple[float, float, float]] = []
    for (cx, cy), group in groupby(points, place):
        thresholds = [f"{point['threshold']:g}" for point in group]
        label = "–".join(dict.fromkeys((thresholds[0], thresholds[-1])))
        parts.append(
            f'<circle cx="{cx}" cy="{cy}" r="4" fill="{_ACCENT}"><title>{label}</title></circle>'
        )
        parts += _label(label, cx, cy, taken)
    return "\n".join([*parts, "</svg>\n"])


def frame(x: Axis, y: Axis, title: str, heading: str, note: str, across: str, up: str) -> list[str]:
    """The start of a plot: all but its data and the closing tag."""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" '
        f'width="{_WIDTH}" height="{_HEIGHT}" font-family="Inter, system-ui, sans-serif" '
        f'font-size="12" fill="{_SOFT}" role="img">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="30" font-size="17" font-weight="600" fill="{_INK}">{heading}</text>',
        f'<text x="{LEFT}" y="50">{note}</text>',
        f'<text x="{(LEFT + RIGHT) // 2}" y="{BOTTOM + 42}" text-anchor="middle">{across}</text>',
        f'<text transform="translate(22 {(TOP + BOTTOM) // 2}) rotate(-90)" '
        f'text-anchor="middle">{up}</text>',
    ]
    for tick in x.ticks:
        parts.append(f'<path d="M{x(tick)} {TOP}V{BOTTOM}" stroke="{_GRID}"/>')
        parts.append(f'<text x="{x(tick)}" y="{BOTTOM + 20}" text-anchor="middle">{tick:g}</text>')
    for tick in y.ticks:
        parts.append(f'<path d="M{LEFT} {y(tick)}H{RIGHT}" stroke="{_GRID}"/>')
        parts.append(
            f'<text x="{LEFT - 10}" y="{y(tick)}" dy="4" text-anchor="end">{tick:g}</text>'
        )
    return parts


def _label(text: str, x: float, y: float, taken: list[tuple[float, float, float]]) -> list[str]:
    """At the first free corner of the point. In a crowd, only the point's tooltip names it."""
    width = _CHARACTER * len(text)
    right, left, above, below = x + 10, x - 10 - width, y - 8, y + 17
    for start, base in ((right, above), (left, above), (right, below), (left, below)):
        clash = any(start < b and a < start + width and abs(base - c) < _LINE for a, b, c in taken)
        if not clash and start + width < _WIDTH:
            taken.append((start, start + width, base))
            return [f'<text x="{start:.1f}" y="{base:.1f}" fill="{_INK}">{text}</text>']
    return []
