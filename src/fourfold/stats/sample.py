"""What the bootstrap and the jackknife resample: cells of rows, any clusters, and rows that may have been missed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..core.mass import Array, Mass

ADDED_ROWS = 2.0
"""An unseen row's effect is taken as the mean over this many, about as many as a limit allows for."""

_SIZE_POWER = 1.75
"""A cluster's variance grows as its size if its rows are unrelated, and soon nears the square if they are not."""


class Units(NamedTuple):
    """Rows that vary together: entry i puts `amount[i]` in `cell[i]`, in each of `times[unit[i]]` equal units.

    Weighted clusters also have each entry's sum of squared weights.
    """

    unit: Array
    cell: Array
    amount: Array
    times: Array
    squares: Array | None = None

    @classmethod
    def of_clusters(cls, cluster: Array, cell: Array, mass: Mass) -> Units:
        """Clusters with the same entries become one unit, so that a million small clusters cost little."""
        amount = mass.amount
        salt = np.random.default_rng(0).integers(2**64, size=int(cell.max()) + 1, dtype=np.uint64)
        marks = salt[cell] ^ amount.astype(float).view(np.uint64)
        marks = (marks ^ (marks >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
        keys = np.zeros(int(cluster.max()) + 1, np.uint64)
        np.add.at(keys, cluster, marks ^ (marks >> np.uint64(29)))
        _, first, times = np.unique(keys, return_index=True, return_counts=True)
        order = np.argsort(first)
        kept = np.isin(cluster, first)
        unit = first[order].searchsorted(cluster[kept])
        squares = None if mass.squares is None else mass.squares[kept]
        return cls(unit, cell[kept], amount[kept].astype(float), times[order], squares)

    @classmethod
    def of_rows(cls, mass: Mass) -> Units:
        """Each cell as equal rows, with the sum and the sum of squares of its own weights."""
        cells, weight = np.arange(len(mass.rows)), mass.second / mass.amount
        weight = np.where(weight > 0, weight, mass.amount)  # the square of a tiny weight is 0
        return cls(cells, cells, weight, mass.amount / weight)

    @property
    def sizes(self) -> Array:
        return np.bincount(self.unit, self.amount, len(self.times))

    @property
    def kish(self) -> float:
        """Kish's effective number of units."""
        sizes = self.sizes / self.sizes.max()
        return float((self.times @ sizes) ** 2 / (self.times @ sizes**2))

    @property
    def effective(self) -> float:
        """How many equal units would estimate a variance as well (Satterthwaite 1946); at least 2."""
        variances = (self.sizes / self.sizes.max()) ** _SIZE_POWER
        return max(float((self.times @ variances) ** 2 / (self.times @ variances**2)), 2.0)


class PseudoRows(NamedTuple):
    """Outcomes that the sample may lack by luck: how many `rows` of each to allow for, and what one weighs.

    `right` marks those that a lower limit needs least and an upper limit most.
    """

    rows: Array
    weight: Array
    right: Array


def adverse_share(cautious: bool) -> float:
    """How much of a pseudo-row counts against a limit; the rest counts for it.

    For a binomial share, 1 gives Clopper and Pearson's limits and 1/2 Jeffreys'. With 0.7, a count of 0
    gets the upper limit of the mid-p interval.
    """
    return 1.0 if cautious else 0.7


class Sample(NamedTuple):
    """The `mass` of each cell. Pseudo-rows are further cells, after those.

    `strata` is each cell's true class where classes were reweighted to given shares, which then do not vary.
    """

    mass: Mass
    pseudo: PseudoRows
    clusters: Units | None = None
    strata: Array | None = None

    @property
    def unequal(self) -> bool:
        """Whether the rows' weights differ."""
        return self.mass.weight is not None and self.mass.design_effect > 1 + 1e-9

    @property
    def one_cluster(self) -> bool:
        return self.clusters is not None and self.clusters.times.sum() < 2

    @property
    def pseudo_weight(self) -> Array:
        """For draws of clusters, a pseudo-row is the geometric mean of one row and one cluster."""
        if self.clusters is None:
            return self.pseudo.weight
        rows = float(self.mass.amount.sum()) ** 2 / float(self.mass.second.sum())
        return self.pseudo.weight * max(rows / self.clusters.kish, 1.0) ** 0.5
