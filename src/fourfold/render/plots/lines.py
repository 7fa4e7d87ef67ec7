"""A chart of curves. Charts drawn on one Axes share it, with a colour for each curve and one legend."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import Unpack

from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType, LineStyleType

from ...core.errors import InputError, quote
from ..document import Chart, Line
from ..locale import Locale
from ..wrapping import columns_in
from .canvas import axes_for, keep_inside, light_grid, room_for
from .colours import GRID, MUTED, colormap, series_colours
from .fonts import Fonts
from .style import CurveStyle, check_style
from .titles import add_title, chosen_title, text_scale

_DASHES: tuple[LineStyleType, ...] = ("-", "--", "-.", (0, (1, 1)), (0, (5, 1)), (0, (3, 1, 1, 1)))
_GUIDE = {"color": MUTED, "linestyle": ":", "linewidth": 1}


def line_plot(
    compose: Callable[[Locale], Chart], locale: Locale, ax: Axes | None = None, **style: Unpack[CurveStyle]
) -> Axes:
    """Draw the chart that `compose` makes in a language, and return the Axes."""
    check_style(style, CurveStyle)
    colour, name = style.get("color"), style.get("name")
    if colour is not None and not is_color_like(colour):
        raise InputError(
            f"color= takes a Matplotlib colour, such as 'black' or '#1660a8', not {quote(colour)}."
        )
    palette = series_colours(colormap(style)) if colour is None else [colour]
    chart = compose(locale)
    earlier = ax.get_legend_handles_labels()[1] if isinstance(ax, Axes) else []
    texts = [style.get("title"), name, chart.title, chart.x_label, chart.y_label, *earlier]
    fonts = Fonts(locale, [*texts, *(line.name for line in chart.lines)])
    chart = chart if fonts.locale is locale else compose(fonts.locale)
    ax = axes_for(ax, (9, 4.4) if chart.wide else (5.2, 4.9), style)
    room = room_for(ax)
    scale, shared = text_scale(room), bool(ax.lines)
    looks = _looks(ax, palette)
    for line in chart.lines:
        if line.guide:
            _draw_guide(ax, line)
            continue
        label = fonts.locale("plot.named", model=name, curve=line.name) if name else line.name
        look, dashes = next(looks)
        marker, dashes = "o" if chart.dots or line.scattered else "", "none" if line.scattered else dashes
        ax.plot(line.x, line.y, color=look, linestyle=dashes, linewidth=2, marker=marker, ms=5, label=label)
        if line.low:
            ax.fill_between(line.x, line.low, line.high, color=look, alpha=0.18, linewidth=0)
    _set_axes(ax, chart, shared, 9 * scale, fonts)
    add_title(ax, chosen_title(style, chart.title, ax), room[0] - 0.9 * scale, scale, fonts)
    fonts.write(ax.set_xlabel, chart.x_label, 11 * scale)
    fonts.write(ax.set_ylabel, chart.y_label, 11 * scale)
    _add_legend(ax, room[0] - 1.5 * scale, 9 * scale, fonts)
    keep_inside(ax)
    return ax


def _is_guide(line: Line2D) -> bool:
    return line.get_color() == _GUIDE["color"] and line.get_linestyle() == _GUIDE["linestyle"]


def _looks(ax: Axes, palette: list[str] | list[ColorType]) -> Iterator[tuple[ColorType, LineStyleType]]:
    """Colours and dashes for further curves, which go on from those that the Axes already has."""
    for at in count(sum(not _is_guide(line) for line in ax.lines)):
        yield palette[at % len(palette)], _DASHES[at % len(_DASHES)]


def _draw_guide(ax: Axes, guide: Line) -> None:
    """Draw a reference line, such as that of guessing, unless an earlier chart drew the same."""
    points = [list(point) for point in zip(guide.x, guide.y, strict=True)]
    if not any(_is_guide(line) and line.get_xydata().tolist() == points for line in ax.lines):  # type: ignore[union-attr]
        ax.plot(guide.x, guide.y, label=guide.name, **_GUIDE)  # type: ignore[arg-type]


def _set_axes(ax: Axes, chart: Chart, shared: bool, size: float, fonts: Fonts) -> None:
    """Set ticks and limits. On a `shared` Axes they only widen, so that no earlier curve is cut off."""
    light_grid(ax, "both")
    for axis, ticks in zip((ax.xaxis, ax.yaxis), chart.ticks, strict=True):
        places, texts = zip(*ticks, strict=True)
        margin = (places[-1] - places[0]) * 0.015
        low, high = places[0] - margin, places[-1] + margin
        before = tuple(axis.get_view_interval()) if shared else (low, high)
        if high - low >= before[1] - before[0]:
            fonts.ticks(axis, places, [fonts.drawable(text) for text in texts], size, color=MUTED)
        ax.set(**{"xlim" if axis is ax.xaxis else "ylim": (min(low, before[0]), max(high, before[1]))})


def _add_legend(ax: Axes, inches: float, size: float, fonts: Fonts) -> None:
    """List every named line of the Axes, with the reference lines last."""
    lines = sorted(
        (line for line in ax.lines if not str(line.get_label()).startswith("_child")), key=_is_guide
    )
    names = fonts.names((str(line.get_label()) for line in lines), max(columns_in(inches, size), 16))
    # The names are set afterwards, since Matplotlib would leave out any that begins with an underscore.
    legend = ax.legend(lines, ["x"] * len(lines), loc="best", fontsize=size, handlelength=2.6)
    legend.get_frame().set(facecolor=ax.figure.get_facecolor(), edgecolor=GRID)
    legend.set_in_layout(False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **fonts.keywords(name, size))
