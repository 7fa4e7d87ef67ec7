"""Metrics of multilabel rows. Intervals of averages resample whole rows, as a row's labels err together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.counts import Counts
from ...core.errors import InputError, quote
from ...core.mass import Array, Mass
from ...core.meta import Meta
from ...core.patterns import Patterns
from ...metrics.bins import sum_by
from ...metrics.catalogue import Query, find
from ...metrics.cells import Margins
from ...metrics.compute import average, per_class
from ...metrics.entry import Metric
from ...metrics.formula import divide
from ...stats import bootstrap
from ...stats.jackknife import Jackknife
from ...stats.sample import Sample, Units
from .average_bias import Bias, ClassSizes
from .estimator import CAUTIOUS, Estimate, Interval, MetricEstimator, check_settings
from .heavy_rows import HeavyRows
from .leave_out import LeaveOut
from .matrix import Estimator
from .outcomes import Outcomes
from .resampling import FEW_CLASSES
from .shares import ClusterMargins, ShareCounter, Tallies, as_share
from .unseen_label_sets import UnseenRows, unseen_rows

EXACT_MATCH = Query(Metric("exact_match"))
_TRUTH, _PRED = np.array([1, 0, 1, 0]), np.array([0, 1, 1, 2])  # of each of patterns.OUTCOMES
_EXACT = ("exact_match", "exact_match_ratio", "subset_accuracy", "accuracy")


def label_counts(patterns: Patterns, index: int) -> Counts:
    """One label's own two-class matrix."""
    own = np.flatnonzero(patterns.mark // 4 == index)
    truth, pred = np.zeros((2, len(patterns.mass.rows)), np.int64)
    truth[patterns.pattern[own]], pred[patterns.pattern[own]] = (
        x[patterns.mark[own] % 4] for x in (_TRUTH, _PRED)
    )
    name = patterns.names.get(patterns.labels[index], str(patterns.labels[index]))
    return _two_by_two(patterns, truth, pred).with_meta(names={0: rules.rest_of(name), 1: name})


def _two_by_two(patterns: Patterns, truth: Array, pred: Array) -> Counts:
    meta = Meta((0, 1), 1, left_out=patterns.meta.left_out, paths=patterns.meta.paths)
    return Counts.of_codes(truth, pred, patterns.mass, meta, patterns.cluster)


def find_multilabel(name: str, label: Any = None, average: str | None = None) -> Query:
    """`EXACT_MATCH`, or a query for one label or an average, which may also be "samples"."""
    folded = re.sub(r"[ -]", "_", name.strip().lower()) if isinstance(name, str) else ""
    if label is None and average is None and folded in _EXACT:
        return EXACT_MATCH
    if folded in ("hamming", "hamming_loss"):
        return find("error_rate", label=label, average=None if label is not None else "micro")
    rows = re.fullmatch(r"samples?_(.+)|(.+)_samples?", folded)
    if rows or average == "samples":
        query = find(rows[1] or rows[2] if rows else name, average="macro")
    else:
        query = find(name, label=label, average=average)
    if query.metric.needs_scores:
        raise InputError(
            f"A multilabel result keeps no scores. For {name}, pass one label's two columns to curves()."
        )
    if query.average is None and query.label is None:
        raise InputError(
            f"{quote(name)} is for one label or an average, as in '{query.name}[LABEL]' or 'micro_{query.name}'."
        )
    return replace(query, average="samples") if rows or average == "samples" else query


class MultilabelEstimator(MetricEstimator):
    """Averages get the jackknife's interval over whole rows, or the bootstrap's under the method "draws"."""

    def __init__(self, patterns: Patterns, level: float = 0.95, method: str = "auto") -> None:
        self.level, self.method = check_settings(level, method)
        self.patterns, self.size = patterns, len(patterns.labels)
        self._positions = rules.positions(patterns.labels)
        self.margins = self.margins_of(patterns.mass.amount)
        self.true = np.flatnonzero(self.margins.TP + self.margins.FN)

    def margins_of(self, amount: Array) -> Margins:
        """Each label's margins, from an amount for each pattern."""
        weights = None if amount.min() == amount.max() == 1 else amount[self.patterns.pattern]
        sums = np.bincount(self.patterns.mark, weights, 4 * self.size).astype(float)
        return _as_margins(sums, amount.sum(dtype=float))

    def locate(self, label: Any) -> int:
        return rules.locate(label, self._positions, self.patterns.names, "label=")

    def value(self, query: Query) -> float:
        if query == EXACT_MATCH:
            return float(np.average(self._all_right, weights=self.patterns.mass.amount))
        if query.average == "samples":
            mean = float(np.average(self._row_values(query, self._by_row), weights=self.patterns.mass.amount))
            return mean if np.isfinite(mean) else np.nan
        if query.average:
            return float(self._averaged(query, self.margins))
        return float(per_class(query, self.margins.take(self.locate(query.label))))

    def single(self, query: Query) -> tuple[Estimator, Query] | None:
        """The two-class matrix that answers the query, and the query of it, where one does."""
        if query.average:
            return None
        if query == EXACT_MATCH:
            right = self._all_right.astype(np.int64)
            counts, query = _two_by_two(self.patterns, np.ones_like(right), right), find("recall")
        else:
            counts = label_counts(self.patterns, self.locate(query.label))
        return Estimator(counts, self.level, self.method), replace(query, label=1)

    def fits(self, query: Query) -> bool:
        one = self.single(query)
        return one[0].fits(one[1]) if one else self.method == "draws"

    def intervals(self, queries: Sequence[Query]) -> list[Interval]:
        return [
            one[0].intervals([one[1]])[0] if (one := self.single(x)) else self._of_average(x) for x in queries
        ]

    def by_label(self, query: Query) -> Estimate:
        """The query for every label, as arrays."""
        share = as_share(query)
        if share is None or self.method == "draws":
            labelled = [replace(query, label=label) for label in self.patterns.labels]
            return Estimate(*np.array(self.estimates(labelled)).T)
        return self._shares.by_class(share, self.method)

    def _of_average(self, query: Query) -> Interval:
        value = self.value(query)
        if np.isnan(value) or not query.metric.estimate:
            return Interval.without_limits(value, "count")
        if self._sample.one_cluster:
            return Interval.without_limits(value, "one_cluster")
        if self.method != "draws":
            found = self._by_jackknife(query, value)
            # Few labels have little bias, so a limit at the value means that single rows show too little.
            if len(self.true) > FEW_CLASSES or not _stops_at_value(found.estimate, query):
                return found
        (draws,) = bootstrap.draw(
            self._sample, partial(self._drawn, query), self.method == CAUTIOUS, width=len(self._outcomes.mark)
        )
        return Interval.of(query, value, draws.limits(self.level)[::2], "draws")

    def _by_jackknife(self, query: Query, value: float) -> Interval:
        jackknife, left_out = self._left_out
        if query.average == "samples":
            removed, total = jackknife.removals, float(self.patterns.mass.amount.sum())
            gaps = (value - self._cell_values(query))[removed.cell] * removed.amount
            changes, bias = (
                np.nan_to_num(divide(np.bincount(removed.unit, gaps), total - removed.sizes)),
                Bias(),
            )
        else:
            changes, bias = left_out.changes(query)
        span = bias.span(
            jackknife.bias(changes), random=True, fixed=False, weighted=left_out.heavy is not None
        )
        limits = jackknife.uncertainty(value, changes, span, self.method == CAUTIOUS).limits(self.level)
        return Interval.of(query, value, limits, "jackknife")

    def _drawn(self, query: Query, amounts: Array) -> list[Array]:
        if query.average == "samples":
            return [amounts @ self._cell_values(query) / amounts.sum(-1)]
        sums = sum_by(amounts[..., self._outcomes.cell], self._outcomes.mark, 4 * self.size)
        return [self._averaged(query, _as_margins(sums, amounts.sum(-1, keepdims=True)))]

    def _averaged(self, query: Query, margins: Margins) -> Array:
        return average(query, margins if query.average == "micro" else margins.take(self.true))

    def _row_values(self, query: Query, rows: Margins) -> Array:
        """The metric over each row's labels. Undefined is the best value on a row that is right, else the worst."""
        best, worst = query.metric.range[:: -1 if query.metric.better == "higher" else 1]
        values = per_class(query, rows)
        return np.where(np.isnan(values), np.where(self.size == rows.TN + rows.TP, best, worst), values)

    def _cell_values(self, query: Query) -> Array:
        """`_row_values` of the patterns, and then of the pseudo-rows."""
        cell, mark, blank = self._outcomes
        return self._row_values(query, self._over_labels(cell, mark, len(blank)))

    @cached_property
    def _by_row(self) -> Margins:
        return self._over_labels(self.patterns.pattern, self.patterns.mark, len(self.patterns.mass.rows))

    def _over_labels(self, row: Array, mark: Array, rows: int) -> Margins:
        """Each row's outcomes, counted over its labels."""
        sums = np.bincount(row * 4 + mark % 4, minlength=4 * rows)
        return _as_margins(sums.astype(float), np.float64(self.size))

    @property
    def _all_right(self) -> Array:
        return self.size == self._by_row.TP + self._by_row.TN

    @cached_property
    def _tallies(self) -> Tallies:
        mass = self.patterns.mass
        if mass.squares is None:
            return Tallies(self.margins)
        return Tallies.of_labels(self.margins, self.margins_of(mass.squares), self.margins_of(mass.rows))

    @cached_property
    def _shares(self) -> ShareCounter:
        clusters = self._sample.clusters
        by_cluster = clusters and ClusterMargins.of(self._outcomes, clusters, self.size)
        return ShareCounter(self._tallies, self.level, by_cluster)

    @cached_property
    def _unseen(self) -> UnseenRows:
        return unseen_rows(self._tallies, self.patterns.mass)

    @cached_property
    def _outcomes(self) -> Outcomes:
        """Those of the patterns, and then of the pseudo-rows."""
        p, unseen, seen = self.patterns, self._unseen, len(self.patterns.mass.rows)
        return Outcomes(
            np.append(p.pattern, seen + unseen.row),
            np.append(p.mark, unseen.mark),
            np.zeros(seen + len(unseen.pseudo.rows), bool),
        )

    @cached_property
    def _sample(self) -> Sample:
        mass, cluster, pseudo = self.patterns.mass, self.patterns.cluster, self._unseen.pseudo
        if cluster is None:
            return Sample(mass, pseudo)
        codes = np.unique(cluster, return_inverse=True)[1]
        return Sample(mass, pseudo, Units.of_clusters(codes, np.arange(len(codes)), mass))

    @cached_property
    def _left_out(self) -> tuple[Jackknife, LeaveOut]:
        jackknife = Jackknife(self._sample)
        removed = self._outcomes.by_unit(jackknife.removals, self.size)
        rows = self.margins_of(self.patterns.mass.rows)
        sizes = ClassSizes(Mass(rows.TP + rows.FN))
        heavy = HeavyRows(jackknife, removed, sizes.mass.rows) if self._sample.unequal else None
        return jackknife, LeaveOut(self.margins, removed, self.true, np.arange(self.size), sizes, heavy)


def _stops_at_value(estimate: Estimate, query: Query) -> bool:
    """Whether a limit equals the value, other than at an end of the metric's range."""
    (value, low, high), (least, most) = estimate, query.metric.range
    return bool(least < value <= low or high <= value < most)


def _as_margins(sums: Array, n: Any) -> Margins:
    fn, fp, tp, un = (sums[..., at::4] for at in range(4))
    tn = n - tp - fn - fp - un
    return Margins(tp, fn, fp, np.where(tn > 1e-13 * n, tn, 0.0), un)
