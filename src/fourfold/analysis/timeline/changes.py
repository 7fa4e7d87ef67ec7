"""When a metric changed, and by how much."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array
from ...core.meta import Note
from ...metrics.catalogue import Query
from ...stats import binomial
from ...stats.bootstrap import share_of_draws
from ...stats.changepoints import Cut, find_cuts, fit_noise, spikes, wobble
from ...stats.levels import student_factor
from ...stats.mover import combine
from ..intervals.estimator import UNDEFINED, Estimate
from ..intervals.matrix import Estimator
from ..intervals.scores import ScoreEstimator
from .causes import Cause, Shift, explain_change
from .periods import PeriodTable, Start, by_period
from .scored import metric_value
from .series import MetricSeries, metric_series, require_rate
from .weighting import weighted_periods


class Change(NamedTuple):
    """A lasting change in a timeline's metric.

    Attributes:
        start: The first period after the change, as a key of `Timeline.periods`.
        before, after: The metric over the periods since the change before this one, and up to the next.
        cause: "class_mix", "group_mix" or "error_rates": whichever of `parts` is largest.
        interval: For `after - before`, taking the date as given.
        p_value: Allows for the search over dates, and for periods that vary by more than chance.
        earliest, latest: The range of periods that `start` could be.
        gradual: Whether the metric drifted, so that `start` is only a point on the way.
        periods: How many periods `after` rests on.
        parts: How much of `after - before` each cause accounts for.
        label, group: The class and the group in which the cause clearly lies, or None. Each has a `name`, and a
            figure `before` and `after`: for a mix its share of the rows, else the class's recall or the group's metric.
        with_truth: The share of rows that have a true label, before and after.
    """

    start: Start
    before: float
    after: float
    cause: Cause
    interval: tuple[float, float]
    p_value: float
    earliest: Start
    latest: Start
    gradual: bool
    periods: int
    parts: Mapping[Cause, float]
    label: Shift | None
    group: Shift | None
    with_truth: tuple[float, float]


class Spike(NamedTuple):
    """A single period whose `value` stands clearly apart from the `usual` one before and after it."""

    start: Start
    value: float
    usual: float


class Segments(NamedTuple):
    """A metric's series without its `spikes` (indexes of periods), and the `cuts` that divide it."""

    metric: MetricSeries
    cuts: Sequence[Cut]
    spikes: Sequence[int]

    @property
    def edges(self) -> list[int]:
        return [0, *(cut.at for cut in self.cuts), len(self.metric.periods)]

    def difference(self, before: slice, after: slice, level: float) -> tuple[float, float]:
        """How far below and above its estimate the limits lie for the metric's change between two runs of periods."""
        noise = fit_noise(self.metric.series, sorted({*self.edges, after.start}))
        series = noise.discounted(self.metric.series)
        # Autocorrelation takes several periods on each side to have its effect.
        inflation = 1 + (noise.inflation - 1) * (1 - 1 / min(x.stop - x.start for x in (before, after)))
        worth = student_factor(noise.df + 1, level) / max(inflation, self.metric.inflation(before, after))
        sides = [series.take(own).pooled() for own in (before, after)]
        low, high = combine(*((x, *map(float, binomial.exact(x, n * worth, level))) for x, n in sides))
        change = sides[1][0] - sides[0][0]
        return (change - low) * self.metric.scale, (high - change) * self.metric.scale


def segment(periods: PeriodTable, query: Query, alpha: float) -> Segments:
    """The change points of the metric's series. Spikes would blur them, so the search is repeated without those."""
    metric, apart = metric_series(periods, query), []
    while odd := spikes(metric.series, cuts := find_cuts(metric.series, alpha, metric.inflation)):
        apart += metric.periods[odd].tolist()
        metric = metric.without(odd)
    return Segments(metric, cuts, sorted(apart))


@dataclass(frozen=True, eq=False)
class Trend:
    """A metric over the periods of some counts. Each part is worked out when it is first asked for."""

    counts: Counts
    query: Query
    level: float = 0.95
    method: str = "auto"

    def __post_init__(self) -> None:
        require_rate(self.query, self.counts)

    @cached_property
    def table(self) -> PeriodTable:
        return by_period(self.counts)

    @cached_property
    def weighted(self) -> PeriodTable:
        """The table that every figure is worked out from."""
        return weighted_periods(self.table, self.query)

    @cached_property
    def estimates(self) -> list[Estimate]:
        """The metric in each period."""
        return [self._estimate(part) for part in self.weighted.each()]

    def latest(self, most: int) -> list[Estimate]:
        """The last `most` of the `estimates`, without working out the others; with 0, all of them."""
        if not 0 < most < len(self.table.periods):
            return self.estimates
        return [self._estimate(part) for part in self.weighted.each(most)]

    def _estimate(self, counts: Counts) -> Estimate:
        if not counts.rows:
            return UNDEFINED
        if self.query.metric.needs_scores and counts.scores:
            return ScoreEstimator(counts.scores, counts, self.level, self.method).estimate(self.query)
        return Estimator(counts, self.level, self.method, share_of_draws(len(self.table.periods))).estimate(
            self.query
        )

    @cached_property
    def segments(self) -> Segments:
        """The change points, tested at half of `1 - level` since the model of how periods vary is only approximate."""
        return segment(self.weighted, self.query, (1 - self.level) / 2)

    @property
    def judged(self) -> int:
        """How many periods were compared."""
        return len(self.segments.metric.periods) + len(self.segments.spikes)

    def _value(self, periods: Array) -> float:
        return metric_value(self.query, self.weighted.counts(periods))

    @cached_property
    def levels(self) -> list[tuple[Array, float]]:
        """The indexes of each segment's periods, and the metric over them."""
        parts = (self.segments.metric.periods[start:end] for start, end in pairwise(self.segments.edges))
        return [(own, self._value(own)) for own in parts if len(own)]

    @cached_property
    def spikes(self) -> list[Spike]:
        firsts = [own[0] for own, _ in self.levels]
        usual = [self.levels[np.searchsorted(firsts, at) - 1][1] for at in self.segments.spikes]
        return [
            Spike(self.table.periods[at].start, self._value(np.array([at])), level)
            for at, level in zip(self.segments.spikes, usual, strict=True)
        ]

    @cached_property
    def changes(self) -> list[Change]:
        """The lasting changes. Cuts in one direction merge if they are steps of a drift, or one period apart."""
        cuts, runs = self.segments.cuts, list[list[int]]()
        rises = np.diff([level for _, level in self.levels]) > 0
        for at, cut in enumerate(cuts):
            joined = at and (cut.at == cuts[at - 1].at + 1 or (cut.gradual and cuts[at - 1].gradual))
            if joined and rises[at] == rises[at - 1]:
                runs[-1].append(at)
            else:
                runs.append([at])
        return [change for run in runs if (change := self._change(run[0], run[-1]))]

    def _change(self, first: int, last: int) -> Change | None:
        """From the segment before the cut `first` to that after the cut `last`. None where either is undefined."""
        (earlier, before), (later, after) = self.levels[first], self.levels[last + 1]
        if np.isnan(after - before):
            return None
        segments, edges, cuts = self.segments, self.segments.edges, self.segments.cuts[first : last + 1]
        sides = slice(*edges[first : first + 2]), slice(*edges[last + 1 : last + 3])
        below, above = segments.difference(*sides, self.level)
        start, earliest, latest = (
            self.table.periods[segments.metric.periods[at]].start
            for at in (cuts[0].at, cuts[0].earliest, cuts[-1].latest)
        )
        why = explain_change(self.weighted, earlier, later, self.query)
        return Change(
            start,
            before,
            after,
            why.cause,
            (after - before - below, after - before + above),
            min(cut.p_value for cut in cuts),
            earliest,
            latest,
            any(cut.gradual for cut in cuts),
            len(later),
            why.parts,
            why.label,
            why.group,
            (self._with_truth(earlier), self._with_truth(later)),
        )

    def _with_truth(self, periods: Array) -> float:
        own = [self.table.periods[at] for at in periods]
        return float(np.average([x.with_truth for x in own], weights=[x.rows for x in own]))

    @cached_property
    def wobble(self) -> float:
        """How much the metric itself differs from period to period between changes, beyond sampling error."""
        metric = self.segments.metric
        return wobble(metric.series, self.segments.edges) * metric.scale if self.judged > 1 else 0.0

    @cached_property
    def detectable(self) -> float:
        """About the smallest change halfway through that would have been found four times in five."""
        size = len(self.segments.metric.periods)
        halves = slice(0, size // 2), slice(size // 2, size)
        return 1.25 * max(self.segments.difference(*halves, 1 - (1 - self.level) / 2 / size**0.5))

    @property
    def caveats(self) -> list[Note]:
        """The finding about uneven labelling, if there is one."""
        return self.weighted.table.meta.sampling

    @property
    def findings(self) -> list[Note]:
        """The latest change, where it is for the worse or the metric has no better side."""
        for change in self.changes[-1:]:
            if self.query.metric.better != ("higher" if change.after > change.before else "lower"):
                facts = {"metric": self.query.name, "before": change.before, "after": change.after}
                when = {"every": self.table.every, "start": str(change.start), "cause": change.cause}
                return [Note("changed_over_time", facts | when | {"p": change.p_value})]
        return []
