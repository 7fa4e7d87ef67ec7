"""The pictures of a comparison and of a gate."""

from __future__ import annotations

from typing import Unpack

from matplotlib.axes import Axes

from ...analysis.compare.comparison import MetricComparison
from ...analysis.gate.outcomes import GateResult, worst_first
from ..locale import Locale, capital
from ..sections.gate import MOST_LINES, subject
from .fonts import Fonts
from .intervals import Mark, Row, interval_plot
from .style import PlotStyle

_MARKS: dict[str, Mark] = {"pass": "plain", "fail": "flagged", "inconclusive": "too_few"}


def comparison_plot(
    comparison: MetricComparison, locale: Locale, ax: Axes | None = None, **style: Unpack[PlotStyle]
) -> Axes:
    """Draw each model's value with its interval, the best on top, and return the Axes."""
    locale = Fonts(locale, []).locale
    rows = [Row(comparison.models.names[model], *comparison.estimate(model)) for model in comparison.order]
    footnote = locale("plot.intervals", level=comparison.level)
    return interval_plot(
        rows, capital(locale.metric(comparison.metric)), locale, ax, footnote=footnote, **style
    )


def gate_plot(gate: GateResult, locale: Locale, ax: Axes | None = None, **style: Unpack[PlotStyle]) -> Axes:
    """Draw each requirement's value and bounds less its bar, and return the Axes."""
    outcomes = [*gate.outcomes, *(() if gate.settings.each_group else gate.failing_groups)]
    shown = outcomes if len(outcomes) <= MOST_LINES else worst_first(outcomes)[:MOST_LINES]
    locale = Fonts(locale, []).locale
    rows = [Row(subject(x, gate, locale), *x.above_bar, _MARKS[x.status]) for x in shown]
    footnote = [locale("plot.gate_footnote"), locale("gate.by_bound", level=gate.settings.level)]
    footnote += [locale("gate.cut", shown=len(shown), total=len(outcomes))] * (len(shown) < len(outcomes))
    heading = locale("plot.gate_title", status=locale(f"gate.{gate.status}"))
    return interval_plot(rows, heading, locale, ax, reference=0.0, footnote=locale.join(footnote), **style)
