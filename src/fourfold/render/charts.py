"""Curves as charts, which Matplotlib and the HTML page each draw."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from ..analysis.curves.summary import AXES, CurveSet
from ..core.mass import Array
from ..metrics.catalogue import Query
from .document import Chart, Line
from .locale import Locale, number

_UNIT = [(at / 5, f"{at / 5:g}") for at in range(6)]
_DET = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)


def score_chart(found: CurveSet, locale: Locale) -> Chart:
    """The chart of these curves. Its title says if they are only the weakest classes'."""
    kind = found.kind
    chart = _curve_chart(found, kind, locale) if isinstance(kind, str) else _metric_chart(found, kind, locale)
    if not found.out_of:
        return chart
    title = locale("chart.weakest", title=chart.title, shown=len(found.curves), classes=found.out_of)
    return chart._replace(title=title)


def _curve_chart(found: CurveSet, kind: str, locale: Locale) -> Chart:
    lines = []
    for label, (x, y, _) in found.curves.items():
        if kind == "pr":  # each precision holds back to the recall before it, as in average precision
            x, y = np.append(0, np.repeat(x, 2)[:-1]), np.repeat(y, 2)
        elif kind == "det":
            x, y = _probit(x), _probit(y)
        area = f" ({locale(f'chart.{kind}_figure')} {number(found.areas[label], 3)})" if found.areas else ""
        lines.append(_line(locale.name(label) + area, x, y))
    across, up, guide = _UNIT, _UNIT, [0.0, 1.0]
    if kind == "det":
        across = up = [
            (z, f"{x * 100:g}%") for z, x in zip(_probit(np.array(_DET)).tolist(), _DET, strict=True)
        ]
    elif kind == "lift":
        up, guide = round_ticks(0, max(max(line.y, default=1) for line in lines)), [1.0, 1.0]
    elif kind == "pr":
        guide = [found.prevalence] * 2
    binned = kind == "reliability"
    if kind != "det" and (kind != "pr" or len(lines) == 1):
        lines.append(Line(locale("chart.perfect" if binned else "chart.chance"), [0.0, 1.0], guide, True))
    axes = ["stated", "observed"] if binned else [x if x.isidentifier() else "lift" for x in AXES[kind]]
    x_label, y_label = (locale(f"chart.{name}") for name in axes)
    return Chart(locale(f"chart.{kind}_title"), x_label, y_label, lines, (across, up), binned, kind)


def _line(name: str, x: Array, y: Array) -> Line:
    known = np.isfinite(x) & np.isfinite(y)
    return Line(name, x[known].tolist(), y[known].tolist())


def _probit(shares: Array) -> Array:
    return np.array(
        [NormalDist().inv_cdf(x) if x == x else x for x in np.clip(shares, _DET[0], _DET[-1]).tolist()]
    )


def round_ticks(low: float, high: float) -> list[tuple[float, str]]:
    """About five round values that span the range."""
    span = high - low or 1.0
    step = next(x for x in 10 ** np.floor(np.log10(span / 5)) * np.array([1, 2, 5, 10]) if span / x <= 6)
    first = np.floor(low / step)
    return [
        (float(x), f"{x:.10g}") for x in np.arange(first, max(np.ceil(high / step), first + 1) + 1) * step
    ]


def _metric_chart(found: CurveSet, query: Query, locale: Locale) -> Chart:
    lines = [_line(locale.name(label), x, y) for label, (x, y, _) in found.curves.items()]
    x, y = [x for line in lines for x in line.x] or [0.0], [y for line in lines for y in line.y] or [0.0]
    ticks = round_ticks(min(x), max(x)), round_ticks(min(0, *y), max(y))
    return Chart(
        locale("chart.along", metric=query), locale("word.threshold"), locale.metric(query), lines, ticks
    )
