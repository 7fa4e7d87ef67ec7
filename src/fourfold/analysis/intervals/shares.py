"""Metrics that are a function of one share of rows, and so have a binomial interval.

Recall is TP among TP + FN, and F1 rises with TP among TP + FP + FN. The formula itself is probed for
this, so that no entry has to say so and a user's own formula gets the same interval.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array, Mass
from ...metrics.catalogue import Query, find
from ...metrics.cells import Cells, Margins
from ...metrics.compute import per_class
from ...metrics.formula import divide
from ...stats.sample import Units
from ...stats.trials import Tally, Trials, cluster_terms
from ...stats.unseen import WeightBasis, dispersion, weight_basis
from .estimator import CAUTIOUS, Estimate
from .outcomes import Outcomes, UnitMargins

_BY_TRUTH = (("TP", "FN"), ("FP", "TN", "UN"))
_BY_PRED = (("TP", "FP"), ("FN", "TN", "UN"))


class Share(NamedTuple):
    """The quantities that count as hits and as misses. The metric rises with the share of hits."""

    query: Query
    hits: tuple[str, ...]
    misses: tuple[str, ...]

    def split(self, margins: Margins) -> tuple[Any, Any]:
        return _sum(margins, self.hits), _sum(margins, self.misses)

    def metric_at(self, share: Any) -> Array:
        parts = dict.fromkeys(Margins._fields, 0.0) | {self.hits[0]: share, self.misses[0]: 1 - share}
        return per_class(self.query, Margins(**parts))

    @property
    def within_class(self) -> bool:
        """Whether the rows it looks at are chosen by the truth alone: the positives, or the negatives."""
        return {*self.hits, *self.misses} in map(set, _BY_TRUTH)

    @property
    def fixed_rows(self) -> bool:
        """Whether every model is judged on the same rows, and the metric is the plain share of them."""
        same_rows = self.within_class or len(self.hits) + len(self.misses) == len(Margins._fields)
        return same_rows and bool(np.allclose(self.metric_at(np.array([0.2, 0.7])), [0.2, 0.7]))


RECALL = Share(find("recall"), ("TP",), ("FN",))
"""Pooled over the classes, this share is accuracy."""


def binomial_method(method: str) -> str:
    """The interval that shares get under an estimator's `method`."""
    return {"exact": "exact", CAUTIOUS: "exact", "wald": "wald"}.get(method, "wilson")


def pooled_share(query: Query, cells: Cells) -> tuple[Share, Array] | None:
    """For a query of the whole matrix that is a share of rows, that share and the classes that it pools."""
    name = query.metric.name
    if not query.average:
        shares = {"accuracy": RECALL, "error_rate": Share(find("fnr"), ("FN",), ("TP",))}
        return (shares[name], np.arange(cells.k)) if name in shares else None
    if query.average == "macro":
        return None
    # Where every answer is a class of the average, each miss is also a false alarm, and these are accuracy.
    accuracy = name in ("precision", "f1", "fbeta") and cells.background is None and not cells.columns[-1]
    if name == "recall" or (accuracy and query.average == "micro"):
        return RECALL, cells.pooled_classes
    share = as_share(query) if query.average == "micro" else None
    once_a_row = share and {*share.hits, *share.misses} in ({"TP", "FN"}, {"TP", "FP"})
    return (share, cells.pooled_classes) if share and once_a_row else None


def as_share(query: Query) -> Share | None:
    """The share that one class's formula rises with, if there is one."""
    return _probe(replace(query, label=None, average=None)) if query.metric.formula else None


@lru_cache(maxsize=256)
def _probe(query: Query) -> Share | None:
    points = np.array([[31.0, 7, 11, 53, 2], [3, 17, 29, 5, 13], [101, 59, 2, 7, 3]])
    base = per_class(query, Margins(*points.T))
    effects = per_class(query, Margins(*(points + 1.5 * np.eye(5)[:, None, :]).transpose(2, 0, 1))) - base
    names = np.array(Margins._fields)
    hits, misses = tuple(names[effects[:, 0] > 1e-12].tolist()), tuple(names[effects[:, 0] < -1e-12].tolist())
    if not hits or not misses:
        return None
    share = Share(query, hits, misses)
    good, bad = share.split(Margins(*points.T))
    rising = np.diff(share.metric_at(np.linspace(0, 1, 41))) > 0
    return (
        share if rising.all() and np.allclose(share.metric_at(good / (good + bad)), base, 1e-9, 0) else None
    )


class Tallies(NamedTuple):
    """Margins over any axes (classes, thresholds) and, under sampling weights, those of the squared weights.

    Where classes were reweighted, `as_sampled` has the two as they were before.
    """

    margins: Margins
    squares: Margins | None = None
    basis: WeightBasis = WeightBasis()
    as_sampled: tuple[Margins, Margins] | None = None

    @classmethod
    def of(cls, counts: Counts, margins: Margins) -> Tallies:
        """Those of a matrix with these `margins`."""
        if counts.mass.squares is None:
            return cls(margins)

        def sums(amounts: Array) -> Margins:
            return Cells(counts.k, counts.truth, counts.pred, amounts).margins

        basis = weight_basis(counts.truth, [counts.pred], counts.mass, counts.k, counts.class_factors)
        before = basis.as_sampled(counts.truth, counts.mass)
        as_sampled = (sums(before.amount), sums(before.second)) if counts.fixed_mix else None
        return cls(margins, sums(counts.mass.squares), basis, as_sampled)

    @classmethod
    def of_thresholds(cls, margins: Margins, squares: Margins, rows: Margins) -> Tallies:
        """The weighted margins of one ranking. Weights may go by the prediction at any of the thresholds."""
        within_truth, within_pred = (x.min() for x in _dispersions(margins, squares, rows))
        return cls(margins, squares, WeightBasis.of(within_truth, within_pred))

    @classmethod
    def of_labels(cls, margins: Margins, squares: Margins, rows: Margins) -> Tallies:
        """The weighted margins of separate yes-or-no questions."""
        return cls(margins, squares, WeightBasis.of(*_dispersions(margins, squares, rows)))

    def unseen_weight(self, outcome: str) -> Array:
        """What one more row with this outcome, such as "FN", would weigh."""
        if self.squares is None:
            return np.ones(np.shape(self.margins.TP))
        groups = [next(group for group in key if outcome in group) for key in (_BY_TRUTH, _BY_PRED)]
        margins, squares = self.as_sampled or (self.margins, self.squares)
        typical = [divide(_sum(squares, x), _sum(margins, x)) for x in groups]
        if self.as_sampled is None:
            return self.basis.weight(*typical)
        reweighted = divide(_sum(self.squares, groups[0]), _sum(self.margins, groups[0]))
        return self.basis.weight(*typical) * divide(reweighted, typical[0])

    def trials(self, share: Share) -> Trials:
        """The share's hits and misses, whose `limits` are its interval."""
        amounts = share.split(self.margins)
        if self.squares is None:
            return Trials(*amounts)
        unseen = (reduce(np.fmax, map(self.unseen_weight, side)) for side in (share.hits, share.misses))
        hits, misses = map(Tally, amounts, share.split(self.squares), unseen)
        return Trials(*amounts, (hits, misses))


def _sum(margins: Margins, outcomes: Sequence[str]) -> Any:
    return sum(getattr(margins, name) for name in outcomes)


def _dispersions(margins: Margins, squares: Margins, rows: Margins) -> list[Array]:
    """How much weights vary within true classes, and within predictions."""
    return [
        dispersion(Mass(*(np.stack([_sum(x, group) for group in key], -1) for x in (rows, margins, squares))))
        for key in (_BY_TRUTH, _BY_PRED)
    ]


class ClusterMargins(NamedTuple):
    """The margins of each distinct cluster, those of its squared weights, and how many `times` it occurs."""

    amounts: UnitMargins
    squares: UnitMargins | None
    times: Array

    @classmethod
    def of(cls, outcomes: Outcomes, clusters: Units, k: int) -> ClusterMargins:
        squares = None if clusters.squares is None else clusters._replace(amount=clusters.squares)
        return cls(outcomes.by_unit(clusters, k), squares and outcomes.by_unit(squares, k), clusters.times)

    def sums(self, share: Share, k: int, pooled: Array | None) -> list[Array]:
        """The sums of `cluster_terms` for each class, or for the `pooled` ones together."""
        unit, own, times = self.amounts.unit, self.amounts.own, self.times
        named = self._sides(share, "named", len(unit))
        if pooled is not None:
            chosen = np.isin(own, pooled)
            return [
                x @ times for x in cluster_terms(*(np.bincount(unit, x * chosen, len(times)) for x in named))
            ]
        unnamed = cluster_terms(*self._sides(share, "other", len(times)))
        return [
            rest @ times + np.bincount(own, (term - rest[unit]) * times[unit], k)
            for term, rest in zip(cluster_terms(*named), unnamed, strict=True)
        ]

    def _sides(self, share: Share, part: str, size: int) -> list[Array]:
        sides = [*share.split(getattr(self.amounts, part))]
        if self.squares is not None:
            sides.append(sum(share.split(getattr(self.squares, part))))
        return [np.maximum(side, np.zeros(size)) for side in sides]


class ShareCounter:
    """The trials of any share of one table."""

    def __init__(self, tallies: Tallies, level: float, clusters: ClusterMargins | None = None) -> None:
        self.tallies, self.level, self.clusters = tallies, level, clusters
        self._found: dict[tuple[object, ...], Trials] = {}

    def trials(self, share: Share, pooled: Array | None = None) -> Trials:
        """Of each class, or of the `pooled` ones together."""
        key = share.hits, share.misses, None if pooled is None else pooled.tobytes()
        if key not in self._found:
            trials = self.tallies.trials(share)
            trials = trials if pooled is None else trials.pooled(pooled)
            if self.clusters:
                sums = self.clusters.sums(share, len(self.tallies.margins.TP), pooled)
                trials = trials.in_clusters(sums, self.level)
            self._found[key] = trials
        return self._found[key]

    def by_class(self, share: Share, method: str) -> Estimate:
        """The share's metric for every class, as arrays."""
        values = per_class(share.query, self.tallies.margins)
        low, high = map(share.metric_at, self.trials(share).limits(self.level, binomial_method(method)))
        return Estimate(values, np.minimum(low, values), np.maximum(high, values))
