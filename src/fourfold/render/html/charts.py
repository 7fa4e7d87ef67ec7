"""Charts in the coordinates of a page's SVG."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..document import Chart, Line

_WIDTH, _WIDE = 360, 720
Ticks = tuple[tuple[float, str], ...]


class Frame(NamedTuple):
    """A chart's axes in a box that is `width` wide and 320 high. The other numbers bound the plotting area."""

    x_label: str
    y_label: str
    x_ticks: Ticks
    y_ticks: Ticks
    width: int
    right: int
    left: int = 56
    top: int = 10
    bottom: int = 270

    def across(self, values: Sequence[float]) -> list[float]:
        return _places(values, self.x_ticks, self.left, self.right)

    def up(self, values: Sequence[float]) -> list[float]:
        return _places(values, self.y_ticks, self.bottom, self.top)

    def points(self, x: Sequence[float], y: Sequence[float]) -> list[tuple[float, float]]:
        return list(zip(self.across(x), self.up(y), strict=True))

    def path(self, x: Sequence[float], y: Sequence[float]) -> str:
        """The `points` attribute of a line."""
        return " ".join([f"{across:.1f},{up:.1f}" for across, up in self.points(x, y)])

    def band(self, line: Line) -> str:
        """The outline of the band around a line."""
        return self.path([*line.x, *line.x[::-1]], [*line.low, *line.high[::-1]])


def frame_of(chart: Chart) -> Frame:
    width, margin = (_WIDE, 40) if chart.wide else (_WIDTH, 14)
    x_ticks, y_ticks = map(tuple, chart.ticks)
    return Frame(chart.x_label, chart.y_label, x_ticks, y_ticks, width, width - margin)


def _places(values: Sequence[float], ticks: Ticks, start: float, end: float) -> list[float]:
    """A value that is beyond the ticks goes to the nearer end, and an undefined one to the last."""
    low, high = ticks[0][0], ticks[-1][0]
    scale = (end - start) / (high - low or 1)
    return [start if x < low else start + (x - low) * scale if x < high else end for x in values]
