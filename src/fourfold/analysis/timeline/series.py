"""Any metric, period by period, as a series of binomial shares.

Each cell is scored by its influence on the metric (the delta method), and a period by the mean score of its rows.
That is rescaled to the binomial share with the same skewness. For accuracy, recall and their like, it is the metric.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import CLUSTER, PRED, TRUTH
from ...core.mass import Array, Mass
from ...core.table import CountTable
from ...metrics.catalogue import Query
from ...metrics.cells import Cells
from ...metrics.compute import class_index, evaluate, value
from ...metrics.formula import divide
from ...stats.changepoints import Series
from ...stats.sample import Units
from ..intervals.average_bias import ClassSizes
from ..intervals.leave_out import LeaveOut, has_leave_out
from ..intervals.outcomes import Outcomes
from ..intervals.resampling import FEW_CLASSES
from ..intervals.shares import as_share, pooled_share
from .periods import PeriodTable
from .scored import pseudo_values, require_followed

MOST_CELLS = 20_000
_STEP, _DUST, _BLOCK = 0.01, 1e-14, 1 << 20


def value_of(query: Query, counts: Counts, truth: Array, pred: Array, amount: Array) -> Array:
    """The metric of other cells under the classes of `counts`. `amount` may have leading axes."""
    cells = Cells(counts.k, truth, pred, amount, None, 1.0, counts.background_index, counts.counts_negatives)
    return evaluate(query, cells, class_index(query, counts))


def require_rate(query: Query, counts: Counts) -> None:
    """Refuse a metric that periods of different sizes cannot be compared by."""
    if query.metric.needs_scores:
        return require_followed(query, counts.table)
    once, twice = value_of(query, counts, counts.truth, counts.pred, np.outer([1, 2], counts.amount))
    if not query.metric.estimate or not np.isclose(once, twice, 1e-6, equal_nan=True):
        raise InputError(
            f"{query.name} depends on the number of rows, so periods cannot be compared by it. "
            "Choose a rate, such as accuracy or recall, or divide a formula by N."
        )


def influence(query: Query, counts: Counts, table: CountTable) -> Array:
    """For each entry of a table of the same rows, the metric's derivative by the amount in its cell."""
    width = counts.k + 1
    cell = (counts.truth * width + counts.pred).searchsorted(table.codes(TRUTH) * width + table.codes(PRED))
    by_sums = has_leave_out(query) and not _is_share(query, counts) and counts.k > FEW_CLASSES
    return (_slopes_of_sums if by_sums else _slopes)(query, counts)[cell]


def _slopes_of_sums(query: Query, counts: Counts) -> Array:
    """For a metric that is built from sums over classes, at a cost in proportion to the cells."""
    cells, every, step = Cells.of(counts), np.arange(len(counts.truth)), _STEP * counts.amount
    outcomes, sizes = (
        Outcomes.of_matrix(counts.truth, counts.pred, counts.k),
        ClassSizes(Mass(counts.class_rows)),
    )
    more, less = (
        LeaveOut(cells.margins, removed, cells.classes, cells.pooled_classes, sizes).changes(query)[0]
        for removed in (outcomes.by_unit(Units(every, every, x, 0 * every), counts.k) for x in (-step, step))
    )
    return np.where(np.abs(more - less) > _DUST, more - less, 0) / (2 * step)


def _slopes(query: Query, counts: Counts) -> Array:
    """For any metric, by changing each kind of cell in turn."""
    index, truth, pred = class_index(query, counts), counts.truth, counts.pred
    if index is not None and not query.metric.needs_cells:
        kinds = 3 * (truth == index) + (pred == index) + 2 * (pred == counts.k)
    elif _is_share(query, counts) and counts.background_index is None:
        kinds = truth == pred
    elif len(truth) <= MOST_CELLS:
        kinds = np.arange(len(truth))
    else:
        raise InputError(
            f"A timeline of {query.name} takes up to {MOST_CELLS:,} occupied cells, and this matrix has "
            f"{len(truth):,}. Follow accuracy, an average or one class's metric, or merge classes."
        )
    kind = np.unique(kinds, return_inverse=True)[1]
    effects = []
    for block in np.array_split(np.arange(kind.max() + 1), (kind.max() + 1) * len(kind) // _BLOCK + 1):
        step = _STEP * (kind == block[:, None])
        more, less = (value_of(query, counts, truth, pred, counts.amount * (1 + x)) for x in (step, -step))
        effects.append(np.nan_to_num(more - less))
    effect = np.concatenate(effects)
    return (np.where(np.abs(effect) > _DUST, effect, 0) / (2 * _STEP * np.bincount(kind, counts.amount)))[
        kind
    ]


def _is_share(query: Query, counts: Counts) -> bool:
    return (as_share(query) if query.per_class else pooled_share(query, Cells.of(counts))) is not None


class ClusterTotals(NamedTuple):
    """Each cluster's total residual in each period that it has rows in, and the amount of each period."""

    cluster: Array
    period: Array
    residual: Array
    amounts: Array


@dataclass(frozen=True, eq=False)
class MetricSeries:
    """The `series` of some `periods`, given by their indexes. A step of 1 in its share is `scale` in the metric."""

    periods: Array
    series: Series
    scale: float
    clusters: ClusterTotals | None = None

    def without(self, places: list[int]) -> MetricSeries:
        kept = np.delete(np.arange(len(self.periods)), places)
        return MetricSeries(self.periods[kept], self.series.take(kept), self.scale, self.clusters)

    def inflation(self, before: slice, after: slice) -> float:
        """By how much the clusters that span periods raise the variance of the difference between two runs."""
        if self.clusters is None:
            return 1.0
        cluster, period, residual, amounts = self.clusters
        contrast = np.zeros(len(amounts))
        for sign, side in ((-1, self.periods[before]), (1, self.periods[after])):
            contrast[side] = sign / amounts[side].sum()
        terms = contrast[period] * residual
        return float(np.fmax(divide((np.bincount(cluster, terms) ** 2).sum(), terms @ terms), 1))


_EMPTY = MetricSeries(np.zeros(0, int), Series(np.zeros(0), np.zeros(0)), 1.0)


def metric_series(periods: PeriodTable, query: Query) -> MetricSeries:
    """The metric's series over the complete periods that have any of the rows that it looks at."""
    own = periods.within(periods.complete)
    counts = Counts.of(own.table)
    if counts.rows and query.metric.needs_scores:
        return _of_scores(own, query)
    if not counts.rows or np.isnan(value(query, counts)):
        return _EMPTY
    score = influence(query, counts, own.table)
    if not ((score > 0).any() and (score < 0).any()):  # with no errors, say, no period can differ
        return _constant(own)
    own = own.where(np.flatnonzero(score))
    # The variance of other metrics than shares depends on each period's mix of classes.
    stratum = np.zeros(len(own.table), int) if _is_share(query, counts) else own.table.codes(TRUTH)
    return _as_shares(own, score[score != 0], stratum)


def _of_scores(periods: PeriodTable, query: Query) -> MetricSeries:
    values = pseudo_values(query, periods.table, periods.index)
    own, values = periods.where(~np.isnan(values)), values[~np.isnan(values)]
    if not len(values) or np.ptp(values) < 1e-12:
        return _constant(own)
    return _as_shares(own, values / own.table.mass.amount.sum(), own.table.codes(TRUTH))


def _constant(periods: PeriodTable) -> MetricSeries:
    seen, period = np.unique(periods.index, return_inverse=True)
    return MetricSeries(seen, Series(np.ones(len(seen)), np.bincount(period, periods.table.mass.rows)), 1.0)


def _as_shares(periods: PeriodTable, score: Array, stratum: Array) -> MetricSeries:
    """The series of each period's mean `score`, whose variance is pooled over the periods within each stratum."""
    table, period, size = periods.table, periods.index, len(periods.periods)
    amount, squares = table.mass.amount.astype(float), table.mass.second.astype(float)
    score = score - np.average(score, weights=amount)
    spread = np.sqrt(np.average(score**2, weights=amount))
    score = score / spread
    skewness = np.average(score**3, weights=amount)
    share = 0.5 - skewness / (2 * np.hypot(skewness, 2))
    pooled = divide(np.bincount(stratum, squares * score**2), np.bincount(stratum, squares))
    amounts, variances = (np.bincount(period, x, size) for x in (amount, squares * pooled[stratum]))
    means = divide(np.bincount(period, amount * score, size), amounts)
    clusters, effect = None, 1.0
    if CLUSTER in table.columns:
        clusters = _cluster_totals(table.codes(CLUSTER), period, amount * (score - means[period]), amounts)
        effect = _design_effect(clusters, variances.sum())
    seen, deviation = np.flatnonzero(amounts), np.sqrt(share * (1 - share))
    series = Series(share + deviation * means[seen], amounts[seen] ** 2 / variances[seen] / effect)
    return MetricSeries(seen, series, float(spread * amount.sum() / deviation), clusters)


def _cluster_totals(cluster: Array, period: Array, residual: Array, amounts: Array) -> ClusterTotals:
    pairs, pair = np.unique(cluster.astype(np.int64) * len(amounts) + period, return_inverse=True)
    return ClusterTotals(pairs // len(amounts), pairs % len(amounts), np.bincount(pair, residual), amounts)


def _design_effect(totals: ClusterTotals, independent: float) -> float:
    """The cluster-robust variance of the periods over what it would be for independent rows."""
    clusters = np.bincount(totals.period)[totals.period]
    return max(float((totals.residual**2 * clusters / np.maximum(clusters - 1, 1)).sum()) / independent, 1.0)
