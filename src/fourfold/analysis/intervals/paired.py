"""The difference in a metric between two models' answers on the same rows: its interval and p-value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array, Mass, collapse
from ...metrics.catalogue import Query
from ...metrics.cells import Cells
from ...metrics.compute import class_index, evaluate
from ...metrics.formula import divide
from ...stats.bootstrap import MOST
from ...stats.cumulants import Uncertainty
from ...stats.paired import mcnemar, tango
from ...stats.unseen import weight_basis
from .estimator import CAUTIOUS, UNDEFINED, Estimate
from .resampling import Entries, Resampler
from .shares import Share, as_share, pooled_share


class Rows(NamedTuple):
    """Entries with their true class, each model's answer, their mass and any cluster."""

    truth: Array
    first: Array
    second: Array
    mass: Mass
    cluster: Array | None


class Change(NamedTuple):
    """The second model less the first, with the two-sided p-value of no difference and the name of its test."""

    estimate: Estimate
    p_value: float
    test: str

    @classmethod
    def of(
        cls, query: Query, value: float, uncertainty: Uncertainty | None, level: float, test: str
    ) -> Change:
        """With no `uncertainty`, the difference has no limits and no p-value."""
        if uncertainty is None or np.isnan(uncertainty.centre):
            return cls(Estimate(value, np.nan, np.nan) if np.isfinite(value) else UNDEFINED, np.nan, test)
        (low, high), widest = uncertainty.limits(level), query.metric.range[1] - query.metric.range[0]
        estimate = Estimate(value, min(max(low, -widest), value), max(min(high, widest), value))
        # A correction for bias may move the limits past 0, but never makes the other model the better one.
        p_value = 1.0 if value * uncertainty.centre <= 0 else uncertainty.p_value()
        return cls(estimate, p_value, test)


def paired_change(
    rows: Rows, counts: Sequence[Counts], query: Query, level: float, method: str = "auto", most: int = MOST
) -> Change:
    """`counts` are the two models' matrices.

    A share of the same rows gets McNemar's test (the exact one under that `method`) and Tango's interval.
    Any other metric is resampled over the joint cells of the truth and both answers, with `most` draws at the most.
    """
    index, cells = class_index(query, counts[0]), [Cells.of(part) for part in counts]
    value = float(evaluate(query, cells[1], index)) - float(evaluate(query, cells[0], index))
    if not np.isfinite(value):
        return Change.of(query, value, None, level, "draws")
    # Where weights go by a prediction, the heavy rows that differ may all be unseen, and McNemar's test would fail.
    basis = weight_basis(
        rows.truth, (rows.first, rows.second), rows.mass, counts[0].k, counts[0].class_factors
    )
    if basis.truth and (hits := _shared_trials(rows, cells, query, index)):
        looked, was, now = hits
        gained, lost, n = (float(x[0]) for x in discordant(rows, np.where(looked, 0, 1), 2, was, now))
        p_value = float(mcnemar(gained, lost, method == "exact"))
        return Change(
            Estimate(value, *tango(gained, lost, n, level)),
            p_value,
            "exact" if method == "exact" else "mid_p",
        )
    first = counts[0]
    settings = first.class_factors, first.background_index, first.counts_negatives
    entries = Entries(first.k, rows.truth, (rows.first, rows.second), rows.mass, rows.cluster, *settings)
    if index is not None and not query.metric.needs_cells:
        entries, index = entries.against_rest(index, first.factors_against_rest(index)), 1
    resampler = Resampler(entries, method == CAUTIOUS)
    if resampler.sample.one_cluster:
        return Change.of(query, value, None, level, "draws")
    if resampler.prefers_jackknife(query):
        return Change.of(query, value, resampler.jackknife(query, value), level, "jackknife")
    return Change.of(query, value, resampler.draws([(query, index)], most)[0].uncertainty(), level, "draws")


def _shared_trials(rows: Rows, cells: Sequence[Cells], query: Query, index: int | None) -> list[Array] | None:
    """Where the query is a plain share of the same rows: which entries those are, and each model's hits."""
    if index is not None:
        share: Share | None = as_share(query)
        own, blank = rows.truth == index, cells[0].k
        outcomes = [
            np.select(
                [own & (pred == index), own, pred == index, pred == blank], ["TP", "FN", "FP", "UN"], "TN"
            )
            for pred in (rows.first, rows.second)
        ]
        looked = np.ones(len(own), bool)
    else:
        first, second = (pooled_share(query, part) for part in cells)
        if not (first and second and first[0] == second[0]):
            return None
        share, looked = first[0], np.isin(rows.truth, first[1])
        outcomes = [np.where(pred == rows.truth, "TP", "FN") for pred in (rows.first, rows.second)]
    if not (share and share.fixed_rows):
        return None
    return [
        looked & np.isin(outcomes[0], share.hits + share.misses),
        *(np.isin(x, share.hits) for x in outcomes),
    ]


def discordant(rows: Rows, part: Array, size: int, was: Array, now: Array) -> tuple[Array, Array, Array]:
    """For each of `size` parts: hits gained, hits lost and rows, as effective numbers of independent rows.

    McNemar's statistic on these equals the one whose variance sums each cluster's net change before squaring.
    """
    amount, move = rows.mass.amount.astype(float), now.astype(int) - was

    def total(values: Array) -> Array:
        return np.bincount(part, values, size)

    def variance(sign: Array) -> Array:
        alone = total(rows.mass.second * sign**2)
        if rows.cluster is None:
            return alone
        (parts, _), sums = collapse(
            [part, rows.cluster], [size, int(rows.cluster.max()) + 1], Mass(rows.mass.rows, amount * sign)
        )
        return np.maximum(alone, np.bincount(parts, sums.amount**2, size))

    gained, lost, n = total(amount * (move > 0)), total(amount * (move < 0)), total(amount)
    unit = np.where(
        gained + lost > 0, divide(variance(move), gained + lost), divide(variance(np.ones(len(move))), n)
    )
    return gained / unit, lost / unit, n / unit
