"""A small heatmap for each label of a multilabel result."""

from __future__ import annotations

import math
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.figure import Figure

from ...analysis.matrix.views import DenseMatrix
from ...analysis.multilabel import MultilabelSummary
from ..locale import Locale, amount, number
from ..wrapping import columns_in
from .canvas import axes_for, figure_of, is_alone, keep_inside, room_for, shown_once, split
from .cells import Caption, cell_edges, draw_cells
from .colours import MUTED, cell_colours, colormap
from .fonts import Fonts
from .style import PlotStyle, check_style
from .titles import chosen_title

_MOST_PANELS = 24
_PANEL = 2.4, 2.2


def label_grid(
    summary: MultilabelSummary, locale: Locale, ax: Axes | None = None, **style: Unpack[PlotStyle]
) -> Figure:
    """Draw each label's two-by-two table, or those of the weakest of many labels, and return the Figure."""
    check_style(style)
    shown, labels, cmap = summary.weakest(_MOST_PANELS), summary.patterns.labels, colormap(style)
    names = [locale.name(labels[at]) for at in shown]
    fonts = Fonts(locale, [style.get("title"), *names])
    locale = fonts.locale
    columns = min(len(shown), 3 if len(shown) <= 9 else 4 if len(shown) <= 16 else 6)
    rows = math.ceil(len(shown) / columns)
    ax = axes_for(ax, (max(_PANEL[0] * columns + 0.5, 3.6), _PANEL[1] * rows + 1), style)
    figure, (width, height) = figure_of(ax), room_for(ax)
    scale = min(max(min(width / columns / _PANEL[0], height / rows / _PANEL[1]) * 1.2, 0.45), 1)
    alone = is_alone(ax)
    title = chosen_title(style, figure.get_suptitle() or locale("title.multilabel"), ax)
    names = fonts.names(names, max(columns_in(0.75 * width / columns, 10.5 * scale), 8))
    panels = split(ax, rows, columns, len(shown))
    for panel, at, name in zip(panels, shown, names, strict=True):
        _draw_table(panel, summary.matrix(at), cmap, scale, fonts)
        fonts.write(panel.set_title, f"{name}\nF1 {number(summary.labels['f1'].value[at], 3)}", 10.5 * scale)
    for panel in panels[::columns]:
        fonts.write(panel.set_ylabel, locale("word.truth"), 10 * scale)
    for panel in panels[-columns:]:
        fonts.write(panel.set_xlabel, locale("word.pred"), 10 * scale)
    if len(shown) < len(labels):
        title += "\n" + locale("multilabel.weakest_only", shown=len(shown), size=len(labels))
    if alone:
        size = 13 * max(scale, 0.75)
        fonts.write(figure.suptitle, fonts.paragraph(title.strip(), size, width), size)
    for panel in panels:
        keep_inside(panel)
    return shown_once(figure)


def _draw_table(ax: Axes, matrix: DenseMatrix, cmap: Colormap | None, scale: float, fonts: Fonts) -> None:
    captions = {
        (row, column): [
            Caption(name, 0.25, 0.17),
            Caption(amount(matrix.amounts[row, column].item()), -0.1, 0.25, True),
        ]
        for (row, column), name in zip(np.ndindex(2, 2), ("TP", "FN", "FP", "TN"), strict=True)
    }
    colours = cell_colours(np.eye(2, dtype=bool), matrix.shares("truth"), cmap)
    draw_cells(ax, colours, captions, (cell_edges(2), cell_edges(2)), fonts)
    answers = [fonts.locale("plot.present"), fonts.locale("plot.absent")]
    for axis in (ax.xaxis, ax.yaxis):
        fonts.ticks(axis, range(2), answers, 9 * scale, color=MUTED)
