"""The delete-one jackknife: a metric's variance, skewness, bias and design effect, with no draws."""

from __future__ import annotations

import numpy as np

from ..core.mass import Array
from ..metrics.formula import divide
from .clusters import INDEPENDENT, Clustering
from .cumulants import Cumulants, Uncertainty
from .sample import ADDED_ROWS, Sample, Units


class Jackknife:
    """`removals` lists what to take out of the cells, one unit at a time, and the methods read the results.

    The units are a row of each cell, then each pseudo-row, which is added rather than removed, and then each distinct
    cluster. `classes` is each cell's true class, if there is one.
    """

    def __init__(self, sample: Sample, classes: Array | None = None) -> None:
        self.sample, self.rows = sample, Units.of_rows(sample.mass)
        self.classes = np.zeros(len(self.rows.times), int) if classes is None else classes
        cells = np.arange(len(self.rows.times) + len(sample.pseudo.rows))
        amounts = np.append(self.rows.amount, -ADDED_ROWS * sample.pseudo.weight)
        self.removals, self._cells = Units(cells, cells, amounts, 0 * cells), len(cells)
        if (clusters := sample.clusters) is not None:
            clusters = clusters._replace(unit=clusters.unit + len(cells))
            self.removals = Units(*map(np.append, self.removals[:4], clusters[:4]))

    def bias(self, changes: Array) -> float:
        """Quenouille's estimate. `changes` is how far each of `removals` moves the metric."""
        clusters = self.sample.clusters
        units, start = (self.rows, 0) if clusters is None else (clusters, self._cells)
        return float((units.times * _rest(units)) @ changes[start : start + len(units.times)])

    def uncertainty(
        self, value: float, changes: Array, bias: tuple[float, float], cautious: bool
    ) -> Uncertainty:
        """`bias` is the least and the greatest that the value may have."""
        removed, unseen, by_cluster = np.split(changes, [len(self.classes), self._cells])
        if (strata := self.sample.strata) is not None:
            rows, sums = (np.bincount(strata, self.rows.times * x)[strata] for x in (1, removed))
            removed = removed - (rows > 1) * sums / rows
        squares = self.rows.times * _rest(self.rows) * removed * removed
        observed = Cumulants(value, float(squares.sum()), -2 * float(squares @ removed))
        effects = float(unseen.min()) / ADDED_ROWS, float(unseen.max()) / ADDED_ROWS
        return Uncertainty.around(observed, effects, cautious, self._clustering(squares, by_cluster), bias)

    def _clustering(self, squares: Array, changes: Array) -> Clustering:
        """From each cell's part of the variance. A row is expected to vary as the others of its class do."""
        if (clusters := self.sample.clusters) is None:
            return INDEPENDENT
        variance, second = float(squares.sum()), self.sample.mass.second
        by_class = divide(
            *(np.bincount(self.classes, x) for x in (squares if variance > 1e-24 else second, second))
        )
        expected = by_class[self.classes[clusters.cell]]
        own_squares = clusters.amount if clusters.squares is None else clusters.squares
        deviations, variances = (
            np.bincount(clusters.unit, x) for x in (expected**0.5 * clusters.amount, expected * own_squares)
        )
        return Clustering.of(variance, changes * _rest(clusters), deviations, variances, clusters.times)


def _rest(units: Units) -> Array:
    """The share of the sample that is left without each unit."""
    sizes = units.sizes
    return 1 - sizes / (units.times @ sizes)
