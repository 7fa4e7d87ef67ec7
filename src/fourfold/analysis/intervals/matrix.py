"""An interval for any metric of a matrix. docs/intervals.md gives the methods and their coverage."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array, Mass
from ...metrics.catalogue import Query, find
from ...metrics.cells import Cells
from ...metrics.compute import class_index, evaluate, per_class
from ...metrics.families.everyday import CORE
from ...stats import bootstrap, ratios
from ...stats.levels import z_value
from ...stats.trials import Trials
from .estimator import CAUTIOUS, Estimate, Interval, MetricEstimator, check_settings
from .outcomes import Outcomes
from .resampling import Entries, Resampler, tables_against_rest
from .shares import ClusterMargins, Share, ShareCounter, Tallies, as_share, binomial_method, pooled_share

_RATIOS = {
    ("koopman", "lr_plus"): (ratios.koopman, "recall", "fpr"),
    ("koopman", "lr_minus"): (ratios.koopman, "fnr", "specificity"),
    ("log", "lr_plus"): (ratios.log_ratio, "recall", "fpr"),
    ("log", "lr_minus"): (ratios.log_ratio, "fnr", "specificity"),
    ("woolf", "dor"): (ratios.woolf, "recall", "fpr"),
}
"""For a method and a metric, the interval and the two shares that it sets against each other."""


class Estimator(MetricEstimator):
    """The estimates of one matrix, which share its margins and its resampling.

    A share of rows gets a binomial interval. Any other metric gets the jackknife's or the bootstrap's, the
    latter from `most` draws at the most.
    """

    def __init__(
        self, counts: Counts, level: float = 0.95, method: str = "auto", most: int = bootstrap.MOST
    ) -> None:
        self.level, self.method = check_settings(level, method)
        self.counts, self.cells, self.most = counts, Cells.of(counts), most

    def value(self, query: Query) -> float:
        return float(evaluate(query, self.cells, class_index(query, self.counts)))

    def fits(self, query: Query) -> bool:
        index = class_index(query, self.counts)
        if self.method in ("wilson", "exact", "wald"):
            return (
                bool(self._as_share(query, index))
                or self._is_largest_share(query)
                or self._is_wald_kappa(query)
            )
        return self.method == "draws" or self._is_ratio(query)

    def intervals(self, queries: Sequence[Query]) -> list[Interval]:
        found: dict[int, Interval] = {}
        to_draw: dict[int | None, dict[int, tuple[Query, int | None, float]]] = {}
        for at, query in enumerate(queries):
            index = class_index(query, self.counts)
            value = float(evaluate(query, self.cells, index))
            if interval := self._without_draws(query, index, value):
                found[at] = interval
            elif index is None or self.counts.k == 2 or query.metric.needs_cells:
                to_draw.setdefault(None, {})[at] = query, index, value
            else:  # one class is drawn against the rest, so that it gets all the pseudo-rows and not a k-th
                to_draw.setdefault(index, {})[at] = query, 1, value
        most = min(self.most, bootstrap.share_of_draws(len(to_draw)))
        for index, asked in to_draw.items():
            resampler = self.resampler if index is None else self._against_rest(index)
            draws = resampler.draws([(query, place) for query, place, _ in asked.values()], most)
            for (at, (query, place, value)), drawn in zip(asked.items(), draws, strict=True):
                found[at] = Interval.of(query, value, self._drawn_limits(query, place, value, drawn), "draws")
        return [found[at] for at in range(len(queries))]

    def by_class(self, query: Query) -> Estimate:
        """The query for every class, as arrays."""
        return self.by_classes([query])[0]

    def by_classes(self, queries: Sequence[Query]) -> list[Estimate]:
        """The same for several queries, which share each class's draws."""
        found = [self._by_class_without_draws(query) for query in queries]
        rest = [query for query, estimate in zip(queries, found, strict=True) if estimate is None]
        drawn = iter(self._by_class_in_turn(rest) if rest else ())
        return [estimate or next(drawn) for estimate in found]

    def _by_class_without_draws(self, query: Query) -> Estimate | None:
        if not query.metric.estimate:
            values = per_class(query, self.cells.margins)
            return Estimate(values, values * np.nan, values * np.nan)
        share = self._class_share(query)
        return share and self._shares.by_class(share, self.method)

    def _by_class_in_turn(self, queries: Sequence[Query]) -> list[Estimate]:
        first = same = np.arange(self.counts.k)
        # Classes of plain rows with equal margins have equal limits.
        if not (self.counts.weighted or self._clustered or any(x.metric.needs_cells for x in queries)):
            margins = np.nan_to_num(np.broadcast_arrays(*self.cells.margins), nan=-1)
            _, first, same = np.unique(margins, axis=1, return_index=True, return_inverse=True)
        labelled = [replace(query, label=self.counts.labels[index]) for query in queries for index in first]
        figures = np.reshape(self.estimates(labelled), (len(queries), -1, 3))
        return [Estimate(*own[same.ravel()].T) for own in figures]

    def trials(self, share: Share) -> tuple[Array, Array]:
        """Each class's share of hits, and its effective number of independent rows."""
        trials = self._shares.trials(share)
        return trials.share, trials.size

    def share_of(self, query: Query, index: int | None) -> tuple[Share, float, float] | None:
        """Where the query is a function of one binomial share: that, its value and its effective rows."""
        found = self._as_share(query, index)
        return found and (found[0], float(found[1].share), float(found[1].size))

    @property
    def effective_clusters(self) -> float | None:
        """Kish's effective number of clusters, where there are any."""
        clusters = self.resampler.sample.clusters if self._clustered else None
        return clusters and clusters.kish

    def _without_draws(self, query: Query, index: int | None, value: float) -> Interval | None:
        if np.isnan(value) or not query.metric.estimate:
            return Interval.without_limits(value, "count")
        method = binomial_method(self.method)
        if found := self._as_share(query, index):
            share, trials = found
            # With no predictions, micro precision is 0 by convention, and its true value may be any.
            limits = trials.limits(self.level, method) if trials.hits + trials.misses else (0.0, 1.0)
            return Interval.of(query, value, share.metric_at(np.array(limits)).tolist(), method)
        if self._is_largest_share(query):
            return Interval.of(query, value, self._largest_share(method), method)
        if self._clustered and self.resampler.sample.one_cluster:
            return Interval.without_limits(value, "one_cluster")
        if self._is_ratio(query):
            return Interval.of(query, value, self._ratio(query, index), self.method)
        if self._is_wald_kappa(query):
            half = z_value(self.level) * float(evaluate(find(f"{query.name}_standard_error"), self.cells))
            return Interval.of(query, value, (value - half, value + half), "wald")
        if index is None and self.method != "draws" and self.resampler.prefers_jackknife(query):
            return Interval.of(
                query, value, self.resampler.jackknife(query, value).limits(self.level), "jackknife"
            )
        return None

    def _drawn_limits(
        self, query: Query, index: int | None, value: float, draws: bootstrap.Draws
    ) -> tuple[float, float]:
        """Over many cells, a metric such as entropy is biased, and draws repeat that bias: it counts twice."""
        low, centre, high = draws.limits(self.level)
        if index is not None or len(self.cells.classes) <= 2:
            return low, high
        bias = 2 * (centre - value)
        if abs(bias) > high - low and not query.average and query.metric not in CORE:
            return np.nan, np.nan
        return low - max(bias, 0), high - min(bias, 0)

    def _class_share(self, query: Query) -> Share | None:
        share = None if self.method == "draws" else as_share(query)
        return share if share and (share.within_class or not self.counts.fixed_mix) else None

    def _as_share(self, query: Query, index: int | None) -> tuple[Share, Trials] | None:
        if index is not None:
            share = self._class_share(query)
            return share and (share, self._shares.trials(share).take(index))
        found = None if self.counts.fixed_mix or self.method == "draws" else pooled_share(query, self.cells)
        return found and (found[0], self._shares.trials(*found))

    def _is_largest_share(self, query: Query) -> bool:
        return query.metric.name == "no_information_rate" and not self.counts.fixed_mix

    def _largest_share(self, method: str) -> tuple[float, float]:
        """The largest class was picked for being largest, so its lower limit allows for all of them."""
        found = self._as_share(find("prevalence"), int(self.cells.support.argmax()))
        if found is None:
            return np.nan, np.nan
        low = found[1].limits(1 - (1 - self.level) / max(len(self.cells.classes), 1))[0]
        return max(float(low), 1 / self.counts.k), float(found[1].limits(self.level, method)[1])

    def _is_wald_kappa(self, query: Query) -> bool:
        return self.method == "wald" and query.name in ("kappa", "linear_kappa", "quadratic_kappa")

    def _is_ratio(self, query: Query) -> bool:
        return (self.method, query.metric.name) in _RATIOS and query.per_class and not self._clustered

    def _ratio(self, query: Query, index: int | None) -> tuple[float, float]:
        limits, *names = _RATIOS[self.method, query.metric.name]
        shares = [found for name in names if (found := self.share_of(find(name), index))]
        (_, share, n), (_, other, other_n) = shares
        return limits(share * n, n, other * other_n, other_n, self.level)

    @cached_property
    def _clustered(self) -> bool:
        return bool(self.counts.clusters)

    @cached_property
    def _shares(self) -> ShareCounter:
        counts, tallies = self.counts, Tallies.of(self.counts, self.cells.margins)
        if self._clustered and (clusters := self.resampler.sample.clusters):
            outcomes = Outcomes.of_matrix(counts.truth, counts.pred, counts.k)
            return ShareCounter(tallies, self.level, ClusterMargins.of(outcomes, clusters, counts.k))
        return ShareCounter(tallies, self.level)

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(Entries.of(self.counts), self.method == CAUTIOUS)

    @cached_property
    def _tables_against_rest(self) -> Mass:
        return tables_against_rest(Entries.of(self.counts))

    def _against_rest(self, index: int) -> Resampler:
        """Without clusters, the cost does not grow with the other classes."""
        factors = self.counts.factors_against_rest(index)
        if self._clustered:
            entries = Entries.of(self.counts).against_rest(index, factors)
        else:
            mass = self._tables_against_rest.take(index)
            truth, pred = np.divmod(occupied := np.flatnonzero(mass.rows), 3)
            entries = Entries(2, truth, (pred,), mass.take(occupied), None, factors)
        return Resampler(entries, self.method == CAUTIOUS)


def interval(counts: Counts, query: Query, level: float, method: str) -> tuple[float, float]:
    """One metric's limits, by a method that must fit it."""
    return Estimator(counts, level, method).strict(query)
