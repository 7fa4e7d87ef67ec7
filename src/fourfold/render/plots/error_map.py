"""Every error of a matrix as a mark, which needs no dense table and stays visible among any number of classes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ...analysis.matrix.views import ErrorCells, error_cells
from ...core.counts import Counts
from ..locale import Locale, amount
from .canvas import axes_for, room_for
from .class_axes import Side, label_matrix, natural_size
from .colours import GRID, MUTED, WRONG_SCALE, colormap
from .fonts import Fonts
from .style import HeatmapStyle
from .titles import chosen_title, text_scale

MOST_NAMED = 120
"""The most classes whose names are written along the axes."""
_CALLOUTS = 8


def error_map(counts: Counts, locale: Locale, ax: Axes | None, style: HeatmapStyle) -> Axes:
    """Draw a square for each wrong cell, with the classes in their own order or else by cluster."""
    found = error_cells(counts)  # the largest come last, and so are drawn on top
    order, x, y = found.order, found.columns, found.rows
    fonts = Fonts(locale, [style.get("title"), "→", *map(counts.name, range(counts.k))])
    locale, scale = fonts.locale, colormap(style) or WRONG_SCALE
    strength = (found.shares / found.shares.max(initial=1e-300)) ** 0.7
    names = [locale.class_name(counts, at) for at in order] if counts.k <= MOST_NAMED else []
    rows, columns = (Side(locale(key), names, range(len(names))) for key in ("plot.truth", "plot.pred"))
    if style.get("rows") == "pred":
        x, y, rows, columns = y, x, columns, rows

    side = min(max(counts.k * 0.11, 5), 12) if names else 8
    ax = axes_for(ax, natural_size((side, side), rows, columns, fonts), style)
    cell_points = 0.65 * min(room_for(ax)) * 72 / len(order)
    areas = np.maximum(cell_points, 1 + 6 * strength) ** 2
    ax.scatter(x, y, areas, scale(0.22 + 0.78 * strength), marker="s", linewidths=0, rasterized=len(x) > 5000)
    ax.axline((0, 0), slope=1, color=GRID, linewidth=0.8, zorder=0)
    ax.set(xlim=(-0.5, len(order) - 0.5), ylim=(len(order) - 0.5, -0.5), facecolor="none")
    ax.grid(False)
    ax.spines[:].set_color(GRID)
    ax.tick_params(length=0)
    if not names:
        largest = sorted(range(len(x))[-_CALLOUTS:], key=lambda at: y[at])
        texts = [_describe(counts, found, at, locale) for at in largest]
        _add_callouts(ax, texts, [(x[at], y[at]) for at in largest], fonts)
    title = locale("plot.errors", errors=amount(found.total), classes=counts.k)
    footnote = [] if found.ordered else [locale("plot.clustered")]
    label_matrix(
        ax, rows, columns, chosen_title(style, title, ax), [*footnote, locale("plot.errors_only")], fonts
    )
    return ax


def _describe(counts: Counts, found: ErrorCells, cell: int, locale: Locale) -> str:
    truth, pred = (locale.class_name(counts, found.order[side[cell]]) for side in (found.rows, found.columns))
    return f"{truth} → {pred}: {amount(found.amounts[cell].item())}"


def _add_callouts(
    ax: Axes, texts: Sequence[str], points: Sequence[tuple[float, float]], fonts: Fonts
) -> None:
    """List the texts in the top right corner, which is the emptiest, each with a line to its point."""
    size = 8 * text_scale(room_for(ax))
    for rank, (text, point) in enumerate(zip(fonts.names(texts, 56), points, strict=True)):
        ax.annotate(
            text,
            point,
            (0.98, 0.96 - 0.04 * rank),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "relpos": (0, 0.5)},
            bbox={"facecolor": ax.figure.get_facecolor(), "edgecolor": "none", "pad": 1},
            **fonts.keywords(text, size, ha="right"),
        )
