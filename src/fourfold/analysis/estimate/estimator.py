"""Any metric of the catalogue, or a difference between two models in one, for all the rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, one_of
from ...core.keys import CLUSTER, TRUTH, GroupName
from ...core.mass import Array, Mass
from ...core.table import CountTable
from ...metrics.bins import sum_by
from ...metrics.catalogue import Query
from ...metrics.cells import Cells
from ...metrics.compute import class_index, evaluate
from ...metrics.families import totals
from ...metrics.formula import divide
from ...stats import bootstrap
from ...stats.levels import check_level, z_value
from ..intervals.estimator import CAUTIOUS, UNDEFINED, Estimate, Interval, MetricEstimator
from ..intervals.matrix import Estimator
from ..intervals.resampling import Entries, Resampler
from ..matrix.prevalence import as_sampled, reweight
from .averages import FEW_CLASSES, draws_fall_short, has_small_classes, may_be_biased
from .entries import Figure
from .rows import VERDICT, all_rows, has_unlabelled, is_ignored, labelled_unevenly
from .sample import PartialSample, cells_by
from .stratified import Stratified
from .within_cells import weighted_within_cells

METHODS = ("auto", "exact", "wald")
_MANY_LABELS, _NORMAL_DRAWS = 100, 300
"""Over many classes and labels a figure is near normal, and the spread of this many draws gives its limits."""


@dataclass(eq=False)
class PartialEstimator(MetricEstimator):
    """Estimates from a `table` made by `all_rows`. `population` has the size of each predicted class.
    `naive` is the matrix of the labelled rows, where the table has them weighted.

    The method "exact" counts the whole further label against each limit, as Clopper and Pearson's interval
    does, and "wald" is the textbook's multiple of the standard error.
    """

    table: CountTable
    level: float = 0.95
    method: str = "auto"
    population: Array | None = None
    most: int = bootstrap.MOST
    naive: Counts | None = None

    def __post_init__(self) -> None:
        check_level(self.level)
        one_of("method", self.method, METHODS)

    @cached_property
    def _rows(self) -> CountTable:
        """The table, less the cells whose rows are all known to be ignored."""
        if not (ignored := is_ignored(self.table)).any():
            return self.table
        cells = cells_by(self.table, "pred", "verdict", "group")
        return self.table.where(np.bincount(cells, ~ignored)[cells] > 0)

    @cached_property
    def sample(self) -> PartialSample:
        table, k = self._rows, len(self.table.meta.labels)
        sample = PartialSample.of(
            k,
            np.where(is_ignored(table), k + 1, table.codes(TRUTH)),
            [table.codes(key) for key in table.keys("pred")],
            table.mass,
            table.codes(VERDICT) if VERDICT in table.columns else None,
            cells_by(table, "group"),
            table.codes(CLUSTER) if CLUSTER in table.columns else None,
        )
        if VERDICT in table.columns:
            gone = set(table.columns[TRUTH].take(is_ignored(table)).decode())
            classes = [
                k if x in gone else self.counts.positions.get(x, k) for x in table.columns[VERDICT].values
            ]
            sample = replace(sample, verdicts=np.array(classes))
        return sample if self.population is None else sample.with_population(self.population)

    @property
    def rows(self) -> int:
        """All the rows, labelled or not, less those that are known to be ignored."""
        return int(self.table.counted().mass.rows.sum())

    @cached_property
    def stratified(self) -> Stratified:
        return Stratified(self.sample)

    @cached_property
    def counts(self) -> Counts:
        """The first model's matrix on the labelled rows alone."""
        known = self.table.codes(TRUTH) < len(self.table.meta.labels)
        return Counts.of(self.table.where(known), pred=self.table.keys("pred")[0])

    @cached_property
    def uncorrected(self) -> Counts:
        """The matrix that an ordinary report gives for the labelled rows, at any prevalence that was set."""
        shares = self.table.meta.prevalence
        return self.naive or (reweight(self.counts, shares) if shares else self.counts)

    @cached_property
    def _seen(self) -> Cells:
        return Cells.of(self.counts)

    @cached_property
    def matrix(self) -> Counts:
        """The first model's matrix, scaled up to all the rows."""
        return self._matrix_of(self.stratified, None)

    def _matrix_of(self, stratified: Stratified, answers: Array | None) -> Counts:
        truth, cell, mass = self._weighted(stratified)
        pred = self.sample.preds[0] if answers is None else answers
        return Counts.of_codes(
            truth, pred[cell], mass, self.table.meta._replace(left_out=self.table.left_out)
        )

    def _weighted(self, stratified: Stratified) -> tuple[Array, Array, Mass]:
        """The truth, cell and mass of the labelled entries that count, weighted to stand for all the rows."""
        (truth, cell, amounts), mass = stratified.table, self.sample.mass.take(self.sample.known)
        kept = truth < self.counts.k
        return truth[kept], cell[kept], mass.scaled(amounts / mass.amount).take(kept)

    @cached_property
    def groups(self) -> dict[GroupName, Self]:
        """An estimator for each group, in the order of the sample's group codes."""
        parts = self._rows.with_meta(positive=self.counts.positive_label).split()
        most = bootstrap.share_of_draws(len(parts))
        return {name: replace(self, table=part, most=most) for name, part in parts.items()}

    def figure(self, query: Query, answers: Array | None = None) -> Figure:
        """The metric of each cell's `answers`, which are the first model's unless given."""
        if not query.metric.estimate and query.metric not in totals.ENTRIES:
            raise InputError(
                f"{query.name} is a test statistic of the rows at hand, so it cannot be estimated."
            )
        counts, index, seen = self.counts, class_index(query, self.counts), self._seen
        pred, mix = self.sample.preds[0] if answers is None else answers, counts.meta.prevalence
        unit = float(self.sample.sizes.sum()) / max(counts.rows, 1)

        def compute(truth: Array, cell: Array, amounts: Array) -> Array:
            if self.sample.ignores:
                truth, amounts = truth * (truth < counts.k), amounts * (truth < counts.k)
            if mix:
                amounts = _at_prevalence({counts.positions[x]: mix[x] for x in mix}, counts.k, truth, amounts)
            cells = Cells(counts.k, truth, pred[cell], amounts, seen.classes, unit, seen.background)
            return evaluate(query, cells, index)

        if index is None or counts.k == 2 or mix or self.sample.ignores or query.metric.needs_cells:
            return Figure(compute, index)
        said = np.select([pred == index, pred == counts.k], [1, 2], 0)

        def against_rest(truth: Array, cell: Array, amounts: Array) -> Array:
            return evaluate(query, Cells(2, (truth == index) * 1, said[cell], amounts, np.arange(2), unit), 1)

        return Figure(against_rest, index, said > 0)

    @cached_property
    def _by_prediction(self) -> Stratified:
        return Stratified(replace(self.sample, pools_predictions=False))

    def _stratified_for(self, query: Query) -> Stratified:
        """The strata that suit the query.

        Where disputed rows were labelled first, a small class may have labels only on its errors. Letting other
        classes stand for its other rows would then bias an average over classes.
        """
        biased = has_small_classes(query, self.counts) and self.sample.labelled_by_dispute
        return self._by_prediction if biased else self.stratified

    def value(self, query: Query) -> float:
        figure = self.figure(query)
        return self._stratified_for(query).value(figure) if self.counts.rows else np.nan

    def standard_error(self, query: Query) -> float:
        return self._stratified_for(query).standard_error(self.figure(query))

    def fits(self, query: Query) -> bool:
        return True

    def intervals(self, queries: Sequence[Query], answers: Array | None = None) -> list[Interval]:
        """Each query's estimate. One that depends on cells with no label has limits, and NaN as its value."""
        found: dict[Query, Interval] = {}
        suited = {query: self._stratified_for(query) for query in queries}
        for stratified in dict.fromkeys(suited.values()):
            own = [query for query in queries if suited[query] is stratified]
            found |= zip(own, self._intervals(stratified, own, answers), strict=True)
        return [found[query] for query in queries]

    def _intervals(
        self, stratified: Stratified, queries: Sequence[Query], answers: Array | None
    ) -> list[Interval]:
        figures = [self.figure(query, answers) for query in queries]
        if not self.counts.rows:
            return [Interval(UNDEFINED)] * len(queries)
        values = [stratified.value(figure) for figure in figures]
        if self.method == "wald":
            halves = [z_value(self.level) * stratified.standard_error(figure) for figure in figures]
            return [
                Interval.of(query, value, (value - half, value + half), "wald")
                for query, value, half in zip(queries, values, halves, strict=True)
            ]
        cautious = self.method == "exact"
        many = min(len(self._seen.classes), self.counts.rows / _MANY_LABELS) > FEW_CLASSES
        normal = many and not any(query.per_class for query in queries) and self.sample.units is None
        drawn = stratified.draws(figures, cautious, min(self.most, _NORMAL_DRAWS) if normal else self.most)
        limits = np.array([draws.limits(self.level)[::2] for draws in drawn])
        if averages := [at for at, query in enumerate(queries) if may_be_biased(query, self.counts)]:
            matrix = Estimator(
                self._matrix_of(stratified, answers), self.level, CAUTIOUS if cautious else "auto"
            )
            for at in averages:
                query, (low, high) = queries[at], limits[at]
                if draws_fall_short(query, self.counts, matrix.resampler, high - low):
                    own = matrix.estimates([query])[0]
                    limits[at] = np.minimum(low, own.low), np.maximum(high, own.high)
        return [
            _interval(stratified, *each)
            for each in zip(queries, figures, values, limits.tolist(), strict=True)
        ]

    def difference(self, query: Query, first: int, second: int) -> tuple[Estimate, float]:
        """The second model's metric less the first's, and its p-value."""
        stratified = self._stratified_for(query)
        one, other = (self.figure(query, self.sample.preds[at]) for at in (first, second))
        figure = Figure(lambda *table: other.compute(*table) - one.compute(*table), one.label)
        value = stratified.value(figure)
        spread = stratified.draws([figure], self.method == "exact", self.most)[0].uncertainty()
        if spread is None or (np.isnan(value) and not stratified.sample.unseen.any()):
            return UNDEFINED, np.nan
        (low, high), p_value = spread.limits(self.level), spread.p_value()
        if may_be_biased(query, self.counts) and self.counts.k > 1 and not np.isnan(value):
            truth, cell, mass = self._weighted(stratified)
            entries = Entries(self.counts.k, truth, tuple(self.sample.preds[[first, second]][:, cell]), mass)
            paired = Resampler(
                entries._replace(background=self.counts.background_index), self.method == "exact"
            )
            if paired.prefers_jackknife(query) and draws_fall_short(query, self.counts, paired, high - low):
                own = paired.jackknife(query, value)
                (least, most), p_value = own.limits(self.level), float(np.maximum(p_value, own.p_value()))
                low, high = float(np.minimum(low, least)), float(np.maximum(high, most))
        return Estimate(value, float(np.fmin(low, value)), float(np.fmax(high, value))), p_value

    def by_judge(self, query: Query) -> float:
        """The metric if the judge's labels were the truth; NaN with no judge."""
        if (judged := self.sample.judged) is None:
            return np.nan
        cells = np.flatnonzero(judged < self.counts.k)
        return float(self.figure(query).compute(judged[cells], cells, self.sample.sizes[cells]))


def _interval(
    stratified: Stratified, query: Query, figure: Figure, value: float, limits: Sequence[float]
) -> Interval:
    if not np.isnan(value):
        return Interval.of(query, value, limits, "stratified")
    if not stratified.sample.unseen.any():
        return Interval(UNDEFINED)
    least, most = stratified.span(figure)
    held = np.clip([min(limits[0], least), max(limits[1], most)], *query.metric.range)
    return Interval(Estimate(value, *held.tolist()), "stratified")


def _at_prevalence(shares: dict[int, float], k: int, truth: Array, amounts: Array) -> Array:
    """The amounts with these classes at their shares, and the others splitting the rest."""
    targets = np.array([*shares.values(), 1 - sum(shares.values())])
    part = np.full(k, len(shares))
    part[list(shares)] = np.arange(len(shares))
    factors = divide(targets * amounts.sum(-1, keepdims=True), sum_by(amounts, part[truth], len(targets)))
    return amounts * np.nan_to_num(factors)[..., part[truth]]


def own_method(method: str) -> str:
    """The `PartialEstimator` method that corresponds to a matrix's interval method."""
    return "exact" if method in ("exact", CAUTIOUS) else "auto"


def for_uneven_labels(counts: Counts, level: float, method: str) -> PartialEstimator | None:
    """The estimator to use in place of the matrix's own, where its rows are clearly not a random sample."""
    if not has_unlabelled(counts.table):
        return None
    rows = all_rows(counts.table)
    if (weighted := weighted_within_cells(rows, as_sampled(counts))) is not None:
        return PartialEstimator(weighted, level, own_method(method), naive=counts)
    return PartialEstimator(rows, level, own_method(method)) if labelled_unevenly(counts.table) else None
