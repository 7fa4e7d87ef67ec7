"""A metric over time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Unpack

from ..analysis.gate.evidence import Evidence
from ..analysis.timeline.changes import Change, Spike, Trend
from ..analysis.timeline.periods import Start
from ..analysis.timeline.scored import require_followed
from ..core import periods as calendar
from ..core.counts import Counts, require_rows
from ..core.errors import InputError
from ..core.meta import Meta, Note
from ..core.summing import partial_sums, total
from ..metrics.catalogue import find
from ..read.times.reading import Times
from ..render.document import Document, charts_widget
from ..render.locale import Locale
from ..render.sections.timeline import (
    MOST_LINES,
    period_name,
    timeline_chart,
    timeline_document,
    timeline_record,
)
from ..storage.counts import counts_record
from ..storage.header import header
from .inputs.options import ALREADY_COUNTED, Shared, group_columns, refuse_given
from .inputs.predictions import count_predictions
from .matrix import ConfusionMatrix
from .report import Report
from .result import Result, language
from .sections.base import Settings

if TYPE_CHECKING:
    from collections.abc import Sequence

    from matplotlib.axes import Axes

    from ..render.plots.style import CurveStyle


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Result):
    """A metric period by period, with its lasting changes. `timeline` makes one.

    Timelines of the calendar add up, and `check` judges a timeline's latest periods against its earlier ones.
    """

    parts: tuple[Counts, ...]
    settings: Settings

    @cached_property
    def counts(self) -> Counts:
        return total(self.parts)

    def checked(self) -> Timeline:
        """The timeline, unless it has fewer than two periods."""
        require_rows(self.counts)
        periods = self._trend.table.periods
        if not periods:
            raise InputError("time is empty in every row. Name the column that holds the dates.")
        if len(periods) == 1:
            fix = "fewer rows" if isinstance(self.every, int) else "a shorter period, or a number of rows,"
            raise InputError(
                f"With every={self.every!r}, all the rows fall in a single period "
                f"({period_name(self._trend, periods[0].start)}), and a timeline needs two. Pass {fix} as every=."
            )
        return self

    @cached_property
    def _trend(self) -> Trend:
        return Trend(self.counts, find(self.settings.metrics[0]), self.settings.level, self.settings.method)

    @property
    def meta(self) -> Meta:
        return self.counts.meta

    @property
    def _sampling(self) -> list[Note]:
        return self._trend.weighted.table.meta.sampling

    @property
    def metric(self) -> str:
        """The name of the metric that is followed."""
        return self._trend.query.name

    @property
    def every(self) -> str | int:
        """The length of a period: "hour", "day", "week", "month", "quarter", "year" or a number of rows."""
        return self._trend.table.every

    @property
    def periods(self) -> dict[Start, Report]:
        """The report of each period that has labelled rows, in order, by its first day as a `datetime.date`.

        Hours are keyed by a `datetime` on the local clock, and periods of n rows by the position of their first row.
        """
        return dict(self._reports)

    @cached_property
    def _reports(self) -> dict[Start, Report]:
        parts = zip(self._trend.table.periods, self._trend.table.each(), strict=True)
        return {
            period.start: Report(ConfusionMatrix(part, lang=self.lang), self.settings, lang=self.lang)
            for period, part in parts
            if part.rows
        }

    @property
    def changes(self) -> list[Change]:
        """The lasting changes, in order. With none, the differences between periods could be chance."""
        return [change._replace(parts=dict(change.parts)) for change in self._trend.changes]

    @property
    def spikes(self) -> list[Spike]:
        """The single periods that stand clearly apart, after which the metric came back."""
        return list(self._trend.spikes)

    def evidence(self, level: float, method: str) -> Evidence:
        """For `check`: the latest periods, with the earlier ones as their baseline."""
        from ..analysis.timeline.monitor import TimelineEvidence

        return TimelineEvidence(self._trend.table, self._trend.query, level, method)

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Unpack[CurveStyle]) -> Axes:
        """The metric in each period with its interval, and its level between changes."""
        from ..render.plots.lines import line_plot

        return line_plot(partial(timeline_chart, self._trend), self.locale(lang), ax, **style)

    def document(self, locale: Locale) -> Document:
        return timeline_document(self._trend, locale, most=MOST_LINES)

    def page(self, locale: Locale) -> Document:
        return timeline_document(self._trend, locale, [charts_widget(timeline_chart(self._trend, locale))])

    def to_csv(self, lang: str | None = None) -> str:
        """Every period, as CSV that Excel opens rightly."""
        from ..render.spreadsheet import document_csv

        return document_csv(timeline_document(self._trend, self.locale(lang)))

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The saved form, from which `load` rebuilds the timeline."""
        locale, (asked, level, method) = self.locale(lang), self.settings
        figures = {"level": level, "method": method, "lang": locale.lang, "asked": list(asked)}
        figures |= timeline_record(self._trend, locale)
        if self.counts.groups:
            figures["groups"] = [{"group": list(name)} for name in self.counts.groups]
        return header("timeline") | counts_record(self.counts, figures)

    def __add__(self, other: object) -> Timeline:
        """The timeline of both sets of rows, by this one's metric."""
        if not isinstance(other, Timeline):
            return NotImplemented
        keys = (key for each in (self, other) for key in each.parts[0].table.keys("period"))
        if any(isinstance(calendar.every_and_zone(key)[0], int) for key in keys):
            raise InputError("Timelines of every n rows do not add up. Make one from all the rows.")
        return replace(self, parts=partial_sums([*self.parts, *other.parts]))


def timeline(
    truth: Any = None,
    pred: Any = None,
    *,
    time: Any = None,
    every: str | int | None = None,
    metric: str | None = None,
    score: Any = None,
    threshold: float | None = None,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    timezone: str | None = None,
    date_order: str | None = None,
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
    **options: Unpack[Shared],
) -> Timeline:
    """A metric period by period: when it changed, by how much, and why.

    A last period that is partial, or whose labels are still arriving, is shown but is never a change.

    Args:
        truth, pred, lang, **options: As for `confusion_matrix`. `truth` may also be a timeline, or a report that was
            made with `time=`, to follow another metric or a longer period without reading the rows again.
        time: Each row's time, as datetimes, text, Excel dates or Unix time.
        every: "hour", "day", "week" (from Monday), "month", "quarter", "year", or a number of rows. The default
            suits the span of the times. Rows are taken in the order of `time` or, without it, as they come.
        metric: Any metric of the matrix, or a formula; with `score`, also "roc_auc", "average_precision", "log_loss"
            or "brier". The default is accuracy.
        score, threshold: As for `evaluate`.
        by, bins: As for `evaluate`. A change may then be traced to the groups' mix, or to one group.
        timezone: Whose calendar to use, such as "Asia/Taipei". By default it is the times' own, and UTC for Unix time.
            Times with no zone or offset are taken as they are.
        date_order: "dmy", "mdy" or "ymd", for dates such as 01/02/2024 where no row shows the order.
        level: The confidence level of the intervals. A stable model shows a change with a chance below `1 - level`.
        method: The intervals' method, as for `evaluate`.

    Returns:
        The timeline, with its `periods` and `changes`. It prints, plots, saves and adds up.

    Example:
        >>> days = [f"2024-03-{day:02}" for day in range(1, 11) for _ in range(200)]
        >>> pred = [int(row % 200 >= (10 if row < 1200 else 50)) for row in range(2000)]
        >>> change = timeline([1] * 2000, pred, time=days).changes[0]
        >>> str(change.start), change.before, change.after, change.cause
        ('2024-03-07', 0.95, 0.75, 'error_rates')
    """
    if metric is None:
        metric = truth.settings.metrics[0] if isinstance(truth, Timeline) else "accuracy"
    if scored := find(metric).metric.needs_scores:
        require_followed(find(metric))
    settings, lang = Settings.checked([metric], level, method), language(lang)
    if isinstance(truth, Timeline | Report):
        refuse_given(
            ALREADY_COUNTED, pred=pred, time=time, score=score, threshold=threshold, by=by, bins=bins
        )
        refuse_given(ALREADY_COUNTED, timezone=timezone, date_order=date_order, **options)
        table = calendar.with_every(truth.counts.table, calendar.read_every(every))
    else:
        times, groups = Times.of(time, every, timezone, date_order), group_columns(by, bins, options)
        counts, _ = count_predictions(
            truth, pred, options, score, threshold, None, groups, bins, times=times, score_key=scored
        )
        table = counts.table
    return Timeline((Counts.of(table),), settings, lang=lang).checked()
