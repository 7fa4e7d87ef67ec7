"""The two axes of a matrix: class names that fit the room there is, axis labels, title and footnote."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.axes import Axes

from ..wrapping import columns_in, is_chinese, width_of, wrap, wraps_whole
from .canvas import Size, keep_inside, room_for
from .fonts import Fonts
from .titles import add_footnote, add_title, text_scale

_LONGEST_NAME = 44
_SMALLEST_FONT = 3.5
_LINE = 1.25 / 72
"""The height of a line in inches, for each point of font size."""
_MARGINS = 0.65, 1.45
"""The inches, across and down, that axis labels, title and footnote take."""


class Side(NamedTuple):
    """The rows or the columns of a matrix: what they are, their names, and where each name goes."""

    label: str
    names: Sequence[str]
    places: Sequence[float]


class _Ticks(NamedTuple):
    texts: list[str]
    angles: list[int]
    depth: float
    """The inches that the texts reach out from the axis."""


def natural_size(grid: Size, rows: Side, columns: Side, fonts: Fonts) -> Size:
    """The size of a figure in which the cells together are of the size `grid`."""
    size = _font_size(grid, rows, 1)
    down = _row_ticks(rows, grid[1], 3.6, size, fonts)
    across = _column_ticks(columns, grid[0], 3.6, size, fonts)
    warning = 0.4 if fonts.warning else 0
    return max(grid[0] + down.depth + _MARGINS[0], 4.6), grid[1] + across.depth + _MARGINS[1] + warning


def label_matrix(
    ax: Axes, rows: Side, columns: Side, title: str, footnote: Sequence[str], fonts: Fonts
) -> None:
    """Write everything that stands around the cells, as large as the room for this Axes allows."""
    room = room_for(ax)
    scale = text_scale(room)
    width, height = (max(side - margin * scale, 0.3) for side, margin in zip(room, _MARGINS, strict=True))
    grid = width, height
    for _ in range(3):  # the names' size depends on the cells', and the cells get what the names leave
        size = _font_size(grid, rows, scale)
        down = _row_ticks(rows, min(grid[1], 1.2 * grid[0]), 0.42 * width, size, fonts)
        across = _column_ticks(columns, grid[0], 0.38 * height, size, fonts)
        grid = max(width - down.depth, 0.3), max(height - across.depth, 0.3)
    if grid[1] > 1.2 * grid[0]:  # a tall, narrow subplot
        ax.set_box_aspect(1)
    fonts.ticks(ax.yaxis, rows.places, down.texts, size)
    fonts.ticks(ax.xaxis, columns.places, across.texts, size)
    for text, angle in zip(ax.get_xticklabels(), across.angles, strict=False):
        if angle:
            text.set(rotation=angle, ha="right", va="center", rotation_mode="anchor")
    fonts.write(ax.set_ylabel, rows.label, 11 * scale, labelpad=7 * scale)
    fonts.write(ax.set_xlabel, columns.label, 11 * scale, labelpad=7 * scale)
    add_title(ax, title, grid[0], scale, fonts)
    add_footnote(ax, footnote, grid[0], scale, fonts)
    keep_inside(ax)


def _font_size(grid: Size, rows: Side, scale: float) -> float:
    count = max(len(rows.names), 1)
    return max(min((11 if count <= 8 else 9) * scale, 0.92 * min(grid) / count / _LINE), _SMALLEST_FONT)


def _row_ticks(rows: Side, length: float, depth: float, size: float, fonts: Fonts) -> _Ticks:
    """Names beside rows that are `length` inches in all: on one line, or on up to three where rows are tall."""
    lines = int(min(max(length / max(len(rows.names), 1) / (size * _LINE) - 0.5, 1), 3))
    width = min(max(columns_in(depth, size), 8), _LONGEST_NAME if lines == 1 else 26)
    texts = _wrapped(rows.names, width, lines, fonts)
    return _Ticks(texts, [], width_of(texts, size))


def _wrapped(names: Sequence[str], width: int, lines: int, fonts: Fonts) -> list[str]:
    """The names, shortened as little as will let each wrap into so many lines."""
    for total in range(width * lines, width, -2):
        texts = [wrap(name, width) for name in fonts.names(names, total)]
        if all(text.count("\n") < lines for text in texts):
            return texts
    return fonts.names(names, width)


def _column_ticks(columns: Side, length: float, depth: float, size: float, fonts: Fonts) -> _Ticks:
    """Names under columns that are `length` inches in all: upright if all fit, else slanted.

    Chinese names are upright in any case, if need be with one character a line.
    """
    pitch = length / max(len(columns.names), 1)
    width, lines = max(columns_in(pitch * 0.95, size), 2), max(int(depth / (size * _LINE)), 2)
    names = [fonts.drawable(name) for name in columns.names]
    chinese = [is_chinese(name) and wraps_whole(name, width) for name in names]
    fitting = [
        wraps_whole(name, width)
        and (text := wrap(name, width)).count("\n") < min(lines, 3)
        and fonts.width(text, size) < 0.97 * pitch
        for name in names
    ]
    if any(chinese[:-1]) or all(fitting[:-1]):  # the last may be "Total", which can turn by itself
        upright, angle = [one or other for one, other in zip(chinese, fitting, strict=True)], 90
    else:
        upright, angle = [all(fitting)] * len(names), 45 if pitch > 1.5 * size * _LINE else 90
    rise = 1 if angle == 90 else 0.72
    turned = fonts.names(names, min(max(columns_in(depth / rise, size), 8), _LONGEST_NAME))
    stacked = _wrapped(names, width, min(lines, 12), fonts) if any(upright) else turned
    texts = [stacked[at] if upright[at] else turned[at] for at in range(len(names))]
    depths = (
        (text.count("\n") + 1) * size * _LINE if level else rise * width_of([text], size)
        for text, level in zip(texts, upright, strict=True)
    )
    return _Ticks(texts, [0 if level else angle for level in upright], max(depths, default=0))
