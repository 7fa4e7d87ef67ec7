"""The heatmap of a confusion matrix, or of its most confused classes."""

from __future__ import annotations

from itertools import product
from typing import NamedTuple, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from ...analysis.matrix.views import ConfusedClasses, DenseMatrix, confused_classes, uncounted_class
from ...core.counts import Counts, require_rows
from ...core.errors import one_of
from ...core.mass import Array
from ..locale import Locale, amount, percent
from ..sections.matrix import caveat, positive_sentence, role
from .canvas import Size, axes_for
from .cells import Caption, Captions, cell_edges, centres, draw_cells
from .class_axes import Side, label_matrix, natural_size
from .colours import BLANK_CELL, TOTAL_CELL, cell_colours, colormap
from .error_map import MOST_NAMED, error_map
from .fonts import Fonts
from .style import HeatmapStyle, check_style
from .titles import chosen_title

_MOST_WHOLE = 24
"""Past this many classes, the default view shows only so many of them."""
_MOST_CAPTIONED = 40
_MOST_WITH_PIXELS = 8
"""Past this many classes, counts of pixels would make the cells too wide, so they hold shares alone."""


class _Content(NamedTuple):
    """What a heatmap shows, with truth in rows. With `totals`, the last row and column hold them."""

    colours: Array
    captions: Captions
    truth_names: list[str]
    pred_names: list[str]
    title: str
    footnote: list[str]
    totals: bool = False


def heatmap(counts: Counts, locale: Locale, ax: Axes | None = None, **style: Unpack[HeatmapStyle]) -> Axes:
    """Draw the matrix in the view that `style` names, and return the Axes."""
    check_style(style, HeatmapStyle)
    require_rows(counts)
    rows, view, normalize = (
        style.get("rows", "truth"),
        style.get("view", "auto"),
        style.get("normalize", "truth"),
    )
    one_of("rows", rows, ("truth", "pred"))
    one_of("view", view, ("auto", "matrix", "confused", "errors"))
    if view == "errors":
        return error_map(counts, locale, ax, style)
    most = _MOST_CAPTIONED if counts.ordered else _MOST_WHOLE
    if view == "matrix" or (view == "auto" and counts.k <= most):
        fonts = Fonts(locale, [style.get("title"), *map(counts.name, range(min(counts.k, MOST_NAMED)))])
        content = _whole(counts, None if normalize == "none" else normalize, colormap(style), fonts.locale)
    else:
        found = confused_classes(counts, _MOST_WHOLE)
        fonts = Fonts(locale, [style.get("title"), *map(counts.name, found.classes)])
        content = _confused(counts, found, colormap(style), fonts.locale)
    return _draw(content, ax, style, fonts)


def _whole(counts: Counts, normalize: str | None, cmap: Colormap | None, locale: Locale) -> _Content:
    matrix, k = DenseMatrix.of(counts), counts.k
    table, uncounted, portions = matrix.amounts, matrix.uncounted, matrix.rates(normalize or "truth")
    # Colour follows each class's own share, so that a rare class shows beside a large one.
    own_share = matrix.shares("pred" if normalize == "pred" else "truth")
    colours = cell_colours(np.eye(*table.shape, dtype=bool), own_share, cmap)
    names = [locale.class_name(counts, at) for at in range(table.shape[1])]
    title, footnote = locale("title.matrix"), _footnote(counts, locale)
    if uncounted is not None:
        colours[uncounted, uncounted] = BLANK_CELL
        footnote.append(locale("plot.uncounted"))
    if k > _MOST_CAPTIONED:
        return _Content(colours, {}, names[:k], names, title, footnote)
    captions = {
        place: _cell_captions(
            table[place].item(),
            portions[place].item() if normalize else None,
            role(counts, *place),
            k,
            locale,
        )
        for place in np.ndindex(table.shape)
    }
    size = 0.13 if k <= 2 else 0.2 if k <= 4 else 0.27 if k <= 8 else 0.32
    for place, total in np.ndenumerate(matrix.with_totals):
        captions.setdefault(place, [Caption(amount(total.item()), 0, size)])
    if uncounted is not None:  # that cell, and the three totals that would include it
        for place in product((uncounted, k), (uncounted, len(names))):
            del captions[place]
    framed = np.tile(np.array(TOTAL_CELL), (k + 1, len(names) + 1, 1))
    framed[:-1, :-1] = colours
    if normalize:
        footnote.append(locale(f"plot.share_{normalize.replace('true', 'truth')}"))
    if normalize and counts.meta.unit == "pixel" and k > _MOST_WITH_PIXELS:
        captions = {
            x: [Caption(percent(portions[x].item()), 0, 0.3)] for x in np.ndindex(table.shape) if table[x]
        }
        return _Content(colours, captions, names[:k], names, title, footnote)
    last = locale("word.total")
    return _Content(framed, captions, [*names[:k], last], [*names, last], title, footnote, totals=True)


def _footnote(counts: Counts, locale: Locale) -> list[str]:
    """What was counted: the rows, the positive class, weights, and what was left out."""
    # The cells of entities or boxes add up to neither the true ones nor the predicted ones.
    sentences = [locale("account.rows", rows=counts.rows, classes=counts.k)] * counts.counts_negatives
    sentences.append(positive_sentence(counts, locale))
    if counts.weighted and not counts.fixed_mix:
        sentences.append(locale("account.weighted", total=amount(counts.n)))
    sentences += [locale.note(note) for note in counts.notes if note.code in ("prevalence", "threshold")]
    sentences += [locale(f"left_out.{reason}", rows=rows) for reason, rows in counts.left_out.items()]
    return [*sentences, caveat(counts, locale)]


def _cell_captions(
    count: float, share: float | None, name: str, classes: int, locale: Locale
) -> list[Caption]:
    """The count, under the cell's name (such as TP) if it has one, and over its share."""
    part = [] if share is None or (classes > 8 and not count) else [percent(share)]
    if name:
        return [
            Caption(name, 0.35, 0.125, True),
            Caption(locale(f"word.{name}"), 0.21, 0.095),
            Caption(amount(count), -0.04, 0.22, True),
            *(Caption(text, -0.29, 0.12) for text in part),
        ]
    size = 0.24 if classes <= 4 else 0.42 if share is None and classes > 8 else 0.31
    return [
        Caption(amount(count), 0.15 * len(part), size, bool(count)),
        *(Caption(text, -0.2, size * 0.75) for text in part),
    ]


def _confused(counts: Counts, found: ConfusedClasses, cmap: Colormap | None, locale: Locale) -> _Content:
    shown, table, share, errors, covered = found
    right = np.eye(len(shown), dtype=bool)
    if cmap is None:
        # Errors are the subject here, so they take their whole scale and the diagonal stays pale.
        share = np.where(right, 0.17 * share, share / (share[~right].max(initial=0) or 1))
    captions = {
        place: [Caption(amount(table[place].item()), 0, 0.42)]
        for place in np.ndindex(table.shape)
        if table[place]
    }
    names = [locale.class_name(counts, at) for at in shown]
    title = locale("plot.confused" if errors else "plot.largest", shown=len(shown), classes=counts.k)
    footnote = (
        locale("plot.confused_says", share=covered, errors=amount(errors))
        if errors
        else locale("errors.none")
    )
    colours = cell_colours(right, share, cmap)
    colours[right & (np.array(shown) == uncounted_class(counts))] = BLANK_CELL
    return _Content(colours, captions, names, names, title, [footnote])


def _draw(content: _Content, ax: Axes | None, style: HeatmapStyle, fonts: Fonts) -> Axes:
    colours, captions = content.colours, content.captions
    down = fonts.locale("plot.truth"), content.truth_names
    across = fonts.locale("plot.pred"), content.pred_names
    if style.get("rows") == "pred":
        colours, down, across = colours.transpose(1, 0, 2), across, down
        captions = {(column, row): lines for (row, column), lines in captions.items()}
    last = (1, 1) if not content.totals else (0.5, 0.36) if len(colours) <= 3 else (0.8, 0.6)
    x, y = cell_edges(len(across[1]), last[0]), cell_edges(len(down[1]), last[1])
    rows, columns = (
        Side(label, names, centres(edges)) if len(content.truth_names) <= MOST_NAMED else Side(label, [], [])
        for (label, names), edges in ((down, y), (across, x))
    )
    width, height = _cell_size(captions, len(across[1]), last[0])
    ax = axes_for(ax, natural_size((width * np.ptp(x), height * np.ptp(y)), rows, columns, fonts), style)
    draw_cells(ax, colours, captions, (x, y), fonts)
    label_matrix(ax, rows, columns, chosen_title(style, content.title, ax), content.footnote, fonts)
    return ax


def _cell_size(captions: Captions, columns: int, narrowest: float) -> Size:
    """A cell that is large enough for its captions, even in a column that is `narrowest` times as wide."""
    if not captions:
        side = min(0.16, 12 / columns)
        return side, side
    lines = max(map(len, captions.values()))
    digits = max(len(first.text) for first, *_ in captions.values())
    width = 1.7 if columns <= 3 or lines > 2 else 0.95 if columns <= 8 else 0.56 if lines == 2 else 0.34
    return max(width, 0.085 * digits / narrowest), width * (0.8 if columns <= 8 else 0.9)
