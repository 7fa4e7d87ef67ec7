"""Values with their confidence intervals, one to a line (a forest plot): of groups, models or anything else."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Unpack

from matplotlib.axes import Axes

from ...analysis.matrix.groups import GroupSummary
from ...analysis.matrix.summary import Summary
from ...core.errors import InputError
from ..locale import DASH, Locale, capital
from ..sections.matrix import positive_sentence
from ..wrapping import columns_in, width_of
from .canvas import axes_for, figure_of, is_alone, keep_inside, light_grid, room_for, split
from .colours import MUTED, colormap, series_colours
from .fonts import Fonts
from .style import PlotStyle, check_style
from .titles import add_title, chosen_title, footnote_text, text_scale

_MOST_GROUPS = 40
_LONGEST_NAME = 48

Mark = Literal["plain", "flagged", "too_few"]


class Row(NamedTuple):
    """A value and its interval. A "flagged" one is an orange diamond, and one with "too_few" rows is hollow."""

    name: str
    value: float
    low: float
    high: float
    mark: Mark = "plain"
    further_lines: Sequence[str] = ()


class _Panel(NamedTuple):
    heading: str
    rows: Sequence[Row]
    reference: float | None


def interval_plot(
    rows: Iterable[Row | tuple[str, float, float, float]],
    heading: str,
    locale: Locale,
    ax: Axes | None = None,
    *,
    reference: float | None = None,
    footnote: str = "",
    **style: Unpack[PlotStyle],
) -> Axes:
    """Draw each (name, value, low, high) from the top down, with a dotted line at `reference`; return the Axes.

    `heading` is the title unless `style` gives one. An undefined (NaN) value is drawn as a dash.
    """
    check_style(style)
    panel = _Panel(heading, [Row(*row) for row in rows], reference)
    fonts = Fonts(
        locale,
        [style.get("title"), heading, footnote, *("".join([x.name, *x.further_lines]) for x in panel.rows)],
    )
    return _draw([panel], "", [footnote], ax, style, fonts)


def by_group_plot(
    found: GroupSummary,
    whole: Summary,
    metric: str | None,
    locale: Locale,
    ax: Axes | None = None,
    **style: Unpack[PlotStyle],
) -> Axes:
    """Draw `metric` by group, with a dotted line at its value on the `whole`, and return the first panel.

    With neither `metric` nor `ax`, each main metric gets a panel.
    """
    check_style(style)
    overall, counts, level = whole.metrics, whole.counts, whole.level
    if metric and metric not in found.queries:
        raise InputError(
            f"{metric} depends on which class is positive. Pass positive=, or name a class or an average."
        )
    usual = [name for name in ("recall", "fpr", "selection_rate") if name in found.queries]
    usual = usual or [name for name in ("accuracy", "macro_f1") if name in found.queries]
    metrics = [metric] if metric else usual or list(found.queries)[:2]
    groups = found.groups if len(found.groups) <= _MOST_GROUPS else found.weakest(_MOST_GROUPS)
    texts = [
        *found.columns,
        positive_sentence(counts, locale),
        *(locale.group(group.key) for group in groups),
    ]
    fonts = Fonts(locale, [style.get("title"), *texts, *(locale.metric(found.queries[x]) for x in metrics)])
    locale = fonts.locale

    def panel(name: str) -> _Panel:
        gaps = (note.facts for note in whole.findings if note.code == "group_gap")
        flagged = [gap["group"] for gap in gaps if gap["metric"] == name]
        rows = [
            Row(
                f"{locale.group(group.key)}  (n={group.rows})",
                *group.metrics[name],
                "too_few" if group.too_few else "flagged" if list(group.key) in flagged else "plain",
            )
            for group in groups
        ]
        reference = overall[name].value if name in overall else None
        return _Panel(capital(locale.metric(found.queries[name])), rows, reference)

    panels = [panel(name) for name in (metrics if ax is None else metrics[:1])]
    marks = {row.mark for panel in panels for row in panel.rows}
    footnote = [locale("plot.intervals", level=level), locale("plot.overall")]
    footnote += [locale(f"plot.{mark}") for mark in sorted(marks - {"plain"})]
    footnote.append(positive_sentence(counts, locale))
    if len(groups) < len(found.groups):
        footnote.append(locale("plot.weakest_groups", shown=len(groups), groups=len(found.groups)))
    return _draw(panels, " / ".join(found.columns), footnote, ax, style, fonts)


def _draw(
    panels: Sequence[_Panel], label: str, footnote: list[str], ax: Axes | None, style: PlotStyle, fonts: Fonts
) -> Axes:
    """Draw panels with the same rows side by side. A subplot among others gets only the first panel."""
    colours, rows = series_colours(colormap(style)), panels[0].rows
    lines = 1 + max((len(row.further_lines) for row in rows), default=0)
    width = width_of(_names(rows, _LONGEST_NAME, fonts), 10) + 0.6 + max(2.6 * len(panels), 4.4)
    ax = axes_for(ax, (width, 1.7 + (0.14 + 0.18 * lines) * len(rows)), style)
    figure, (width, height) = figure_of(ax), room_for(ax)
    panels = panels if is_alone(ax) else panels[:1]
    scale = text_scale((width / len(panels) ** 0.5, math.inf))
    size = min(10 * scale, max(55 * (height - 1.2 * scale) / max(lines * len(rows), 1), 3.5))
    names = _names(rows, min(max(columns_in(0.42 * width, size), 12), _LONGEST_NAME), fonts)
    inches = (width - width_of(names, size) - 0.5 * scale) / len(panels)
    title = chosen_title(style, panels[0].heading if len(panels) == 1 else "", ax)
    axes = [ax] if len(panels) == 1 else split(ax, 1, len(panels), len(panels))
    for panel_ax, panel in zip(axes, panels, strict=True):
        _draw_panel(panel_ax, panel, colours, size)
        panel_ax.tick_params(axis="x", labelsize=9 * scale)
        add_title(panel_ax, title if len(panels) == 1 else panel.heading, inches, 0.92 * scale, fonts)
    fonts.ticks(axes[0].yaxis, range(len(names)), names, size)
    fonts.write(axes[0].set_ylabel, label, 11 * scale)
    below, span = (ax.set_xlabel, inches) if len(panels) == 1 else (figure.supxlabel, width)
    fonts.write(below, footnote_text(footnote, 8.5 * scale, span, fonts), 8.5 * scale, color=MUTED)
    if len(panels) > 1 and title:
        fonts.write(figure.suptitle, fonts.paragraph(title, 13, width), 13)
    for panel_ax in axes:
        keep_inside(panel_ax)
    return axes[0]


def _names(rows: Sequence[Row], width: int, fonts: Fonts) -> list[str]:
    firsts = fonts.names([row.name for row in rows], width)
    return [
        "\n".join([x, *fonts.names(row.further_lines, width)]) for x, row in zip(firsts, rows, strict=True)
    ]


def _draw_panel(ax: Axes, panel: _Panel, colours: Sequence[str], size: float) -> None:
    for at, row in enumerate(panel.rows):
        if not math.isfinite(row.value) and not math.isfinite(row.low + row.high):
            ax.text(0.02, at, DASH, transform=ax.get_yaxis_transform(), va="center", color=MUTED, size=size)
            continue
        colour = {"plain": colours[0], "flagged": colours[1 % len(colours)], "too_few": MUTED}[row.mark]
        ax.plot([row.low, row.high], [at, at], color=colour, linewidth=0.2 * size, solid_capstyle="butt")
        marker, fill = "D" if row.mark == "flagged" else "o", "white" if row.mark == "too_few" else colour
        ax.plot(row.value, at, marker, color=colour, markerfacecolor=fill, markersize=0.7 * size)
    if panel.reference is not None:
        ax.axvline(panel.reference, color=MUTED, linestyle=":", linewidth=1)
    light_grid(ax, "x")
    ax.set(ylim=(len(panel.rows) - 0.4, -0.6), yticks=[])
    ax.locator_params(axis="x", steps=[1, 2, 5, 10])
    ax.ticklabel_format(axis="x", useOffset=False)
