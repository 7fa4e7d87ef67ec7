"""A metric over time: what changed, a table of the periods, and the chart."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import numpy as np

from ...analysis.timeline.changes import Change, Trend
from ...analysis.timeline.periods import Period, Start
from ...storage.json_text import Record, plain
from ..charts import round_ticks
from ..document import Block, Cell, Chart, Document, Heading, Line, Points, Row, Table, Text
from ..locale import Locale, amount, capital
from ..records import estimate_record
from .matrix import account, count_cell, estimate_cell, share_cell

MOST_LINES = 60
_MOST_TICKS, _MOST_DOTS = 7, 60
_TRUTH_SHIFT = 0.05


def period_name(trend: Trend, start: Start) -> str:
    """A period in a table or on an axis, the same in every language."""
    if isinstance(start, int):
        return amount(start + 1)
    formats = {
        "hour": "%Y-%m-%d %H:00",
        "month": "%Y-%m",
        "quarter": f"%Y Q{(start.month + 2) // 3}",
        "year": "%Y",
    }
    return start.strftime(formats.get(str(trend.table.every), "%Y-%m-%d"))


def _unit(trend: Trend) -> str:
    return trend.table.every if isinstance(trend.table.every, str) else "rows"


def _when(trend: Trend, start: Start, locale: Locale) -> str:
    return locale(f"timeline.when.{_unit(trend)}", name=period_name(trend, start))


def _periods(trend: Trend, count: int, locale: Locale) -> str:
    return locale(f"timeline.count.{_unit(trend)}", count=count)


def timeline_title(trend: Trend, locale: Locale) -> str:
    return capital(locale(f"chart.by_{_unit(trend)}", metric=trend.query, rows=trend.table.every))


def headline(trend: Trend, change: Change, locale: Locale) -> str:
    verb = ("drifted_" if change.gradual else "") + ("up" if change.after > change.before else "down")
    when = _when(trend, change.start, locale)
    return capital(
        locale(f"timeline.{verb}", metric=trend.query, before=change.before, after=change.after, when=when)
    )


def change_text(trend: Trend, change: Change, locale: Locale) -> str:
    """When the metric changed, by how much and why."""
    size, span = (
        locale.number(change.after - change.before, sign=True),
        locale.span(*change.interval, sign=True),
    )
    parts = [
        headline(trend, change, locale),
        locale("timeline.size", size=size, span=span, level=trend.level, p=change.p_value),
    ]
    if change.earliest != change.latest and not change.gradual:
        earliest, latest = (period_name(trend, start) for start in (change.earliest, change.latest))
        parts.append(locale("timeline.dated", earliest=earliest, latest=latest))
    if change.periods == 1 and change is trend.changes[-1]:
        parts.append(locale("timeline.too_soon"))
    parts += _cause(trend, change, locale)
    before, after = change.with_truth
    if abs(after - before) > _TRUTH_SHIFT:
        parts.append(locale("timeline.truth_moved", before=before, after=after))
    return locale.join(parts)


def _cause(trend: Trend, change: Change, locale: Locale) -> Iterator[str]:
    shares = [
        locale(f"timeline.part.{cause}", size=locale.number(round(size, 4), sign=True))
        for cause, size in change.parts.items()
    ]
    yield locale(f"timeline.cause.{change.cause}", parts=locale.series(shares))
    kind = "rate" if change.cause == "error_rates" else "share"
    if (label := change.label) and not math.isclose(label.before, change.before):  # else it is the metric
        yield locale(f"timeline.class_{kind}", label=label.name, before=label.before, after=label.after)
    if group := change.group:
        facts = {"by": trend.counts.table.names("group"), "metric": trend.query}
        yield locale(
            f"timeline.group_{kind}",
            group=group.name if isinstance(group.name, tuple) else [group.name],
            before=group.before,
            after=group.after,
            **facts,
        )
    if kind == "rate" and not label and not group:
        yield locale("timeline.spread_out")


def verdict(trend: Trend, locale: Locale) -> str:
    return locale.join([_outcome(trend, locale), *map(locale.finding, trend.caveats)])


def _outcome(trend: Trend, locale: Locale) -> str:
    if trend.judged < 2:
        return locale("timeline.too_few", metric=trend.query)
    periods = _periods(trend, trend.judged, locale)
    if trend.changes:
        return capital(
            locale("timeline.changed", metric=trend.query, count=len(trend.changes), periods=periods)
        )
    if len(trend.levels) > 1:
        return locale("timeline.undefined", metric=trend.query)
    steady = locale("timeline.steady", metric=trend.query, periods=periods, value=trend.levels[0][1])
    size = f"{trend.detectable:.2g}"
    return locale.join([steady, locale("timeline.detectable", size=size) if trend.detectable < 1 else ""])


def summary_blocks(trend: Trend, locale: Locale) -> Iterator[Block]:
    yield Text(verdict(trend, locale), "lead")
    points = [change_text(trend, change, locale) for change in trend.changes]
    for start, value, usual in trend.spikes:
        when = _when(trend, start, locale)
        points.append(
            capital(locale("timeline.spike", metric=trend.query, when=when, value=value, usual=usual))
        )
    if points:
        yield Points(points, "finding")
    if trend.wobble:
        yield Text(locale("timeline.wobble", metric=trend.query, size=f"{trend.wobble:.2g}"))


def period_blocks(trend: Trend, locale: Locale, most: int = 0) -> Iterator[Block]:
    """Every period or, where there are more than `most`, the latest; then what was not judged."""
    table = trend.table
    remarks = {spike.start: "spike" for spike in trend.spikes} | {x.start: "change" for x in trend.changes}
    lines = list(zip(table.periods[-most:], trend.latest(most), strict=True))
    rows: list[Row] = []
    for period, estimate in lines:
        remark = remarks.get(period.start, period.state)
        rows.append(
            [
                Cell(period_name(trend, period.start), locale(f"timeline.remark.{remark}")),
                count_cell(period.rows),
                share_cell(period.with_truth),
                estimate_cell(estimate, locale),
            ]
        )
    header = [locale(f"chart.axis_{_unit(trend)}"), locale("word.rows"), locale("timeline.with_truth")]
    yield Table([*header, locale.metric(trend.query)], rows)
    small = [locale("timeline.intervals", level=trend.level)]
    if len(lines) < len(table.periods):
        small.append(locale("timeline.latest_only", shown=len(lines), count=len(table.periods)))
    yield Text(locale.join([*small, *_period_notes(trend, locale)]), "quiet")


def _period_notes(trend: Trend, locale: Locale) -> Iterator[str]:
    table = trend.table
    if table.zone:
        yield locale("timeline.zone", zone=table.zone)
    for state in ("partial", "labels_arriving"):
        if names := [period_name(trend, x.start) for x in table.periods if x.state == state]:
            yield locale(f"timeline.{state}", names=locale.series(names[:4], len(names)), count=len(names))
    if table.untimed:
        yield locale("timeline.untimed", rows=table.untimed)


def timeline_document(trend: Trend, locale: Locale, chart: Sequence[Block] = (), most: int = 0) -> Document:
    blocks = [
        *summary_blocks(trend, locale),
        *chart,
        Heading(locale("timeline.periods")),
        *period_blocks(trend, locale, most),
        Text(account(trend.counts, locale)),
    ]
    return Document(timeline_title(trend, locale), blocks)


def timeline_chart(trend: Trend, locale: Locale) -> Chart:
    """The metric within its interval, the level of each segment, and apart from them the periods not judged."""
    periods = trend.table.periods
    places = np.array([period.place for period in periods], float)
    value, low, high = np.array(trend.estimates, float).T
    low, high = np.where(np.isnan(low), value, low), np.where(np.isnan(high), value, high)
    complete = np.array([period.state == "complete" for period in periods])
    judged, waiting = ~np.isnan(value) & complete, ~np.isnan(value) & ~complete
    name = locale("chart.with_interval", metric=trend.query, level=trend.level)
    band = {"low": low[judged].tolist(), "high": high[judged].tolist()}
    lines = [Line(name, places[judged].tolist(), value[judged].tolist(), **band)]
    if waiting.any():
        points = places[waiting].tolist(), value[waiting].tolist()
        lines.append(Line(locale("chart.not_judged"), *points, scattered=True))
    if levels := [(own, level) for own, level in trend.levels if not math.isnan(level)]:
        x = [edge for own, _ in levels for edge in (places[own[0]] - 0.5, places[own[-1]] + 0.5)]
        steps = [level for _, level in levels for _ in range(2)]
        lines.append(Line(locale("chart.level"), np.clip(x, places[0], places[-1]).tolist(), steps, True))
    shown = np.concatenate([low[judged], high[judged], value[waiting]])
    ticks = _time_ticks(trend, periods), round_ticks(*((shown.min(), shown.max()) if len(shown) else (0, 1)))
    axes = locale(f"chart.axis_{_unit(trend)}"), locale.metric(trend.query)
    return Chart(timeline_title(trend, locale), *axes, lines, ticks, len(periods) <= _MOST_DOTS, wide=True)


def _time_ticks(trend: Trend, periods: Sequence[Period]) -> list[tuple[float, str]]:
    """The first period, the last, and some between that are far enough apart to read."""
    gap = (periods[-1].place - periods[0].place) / (_MOST_TICKS - (trend.table.every == "hour"))
    chosen = [periods[0]]
    for period in periods[1:-1]:
        if min(period.place - chosen[-1].place, periods[-1].place - period.place) >= gap:
            chosen.append(period)
    return [(float(period.place), period_name(trend, period.start)) for period in (*chosen, periods[-1])]


def timeline_record(trend: Trend, locale: Locale) -> Record:
    periods = [
        {"start": period.start, "rows": period.rows, "with_truth": period.with_truth, "state": period.state}
        | estimate_record(estimate)
        for period, estimate in zip(trend.table.periods, trend.estimates, strict=True)
    ]
    return {
        "metric": trend.query.name,
        "every": trend.table.every,
        "timezone": trend.table.zone,
        "untimed": trend.table.untimed,
        "verdict": verdict(trend, locale),
        "changes": [_record(x) | {"message": change_text(trend, x, locale)} for x in trend.changes],
        "wobble": trend.wobble,
        "spikes": list(map(_record, trend.spikes)),
        "periods": list(map(_record, periods)),
    }


def _record(value: Any) -> Any:
    """Plain data, with named tuples as mappings and times as ISO text."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {key: _record(item) for key, item in value.items()}
    return value.isoformat() if isinstance(value, date) else plain(value)
