"""The interval of a share of hits, under sampling weights and clusters too."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.mass import Array
from ..metrics.formula import divide
from . import binomial
from .clusters import Clustering, cluster_sizes, damping, size_terms, with_bursts
from .levels import student_factor

_HEAVY_STEP = 0.3
"""A continuity correction for an outcome of heavy rows, as Wilson's lower limit is too high for one or two."""


class Tally(NamedTuple):
    """Weighted rows of one outcome: the sum of their weights and squares, and what one more would weigh."""

    amount: Any
    squares: Any
    unseen: Any

    def plus(self, rows: float) -> Tally:
        """With further rows of the unseen weight."""
        return Tally(self.amount + rows * self.unseen, self.squares + rows * self.unseen**2, self.unseen)

    def as_equal_rows(self, allowing_for_unseen: bool) -> tuple[Array, Array]:
        """The number of equal rows with the same mean and variance, and the weight of each.

        To allow for an unseen row, it is added and one row is taken off (Fay and Feuer 1997).
        """
        amount, squares, _ = self.plus(allowing_for_unseen)
        weight = np.where(amount > 0, divide(squares, amount), self.unseen)
        return np.maximum(divide(amount, weight) - allowing_for_unseen, 0), weight


class Trials(NamedTuple):
    """The amounts of hits and misses, as arrays of any shape.

    `weights` has the two again under sampling weights. `design_effect` is how many times clusters, or their
    small number, multiply the variance.
    """

    hits: Any
    misses: Any
    weights: tuple[Tally, Tally] | None = None
    design_effect: Any = 1.0

    @property
    def share(self) -> Array:
        return divide(self.hits, self.hits + self.misses)

    @property
    def size(self) -> Array:
        """The number of independent, equal rows that would tell as much."""
        if self.weights is None:
            return (self.hits + self.misses) / self.design_effect
        hits, misses = (side.plus(0.5) for side in self.weights)
        rows = binomial.effective_rows(hits.amount, misses.amount, hits.squares, misses.squares) - 1
        return np.where(self.hits + self.misses > 0, np.fmax(rows, 1), 0) / self.design_effect

    def take(self, index: Any) -> Trials:
        """The trials at this index of the last axis."""

        def taken(part: Any) -> Any:
            return part[..., index] if np.ndim(part) else part

        weights = self.weights and (Tally(*map(taken, self.weights[0])), Tally(*map(taken, self.weights[1])))
        return Trials(taken(self.hits), taken(self.misses), weights, taken(self.design_effect))

    def pooled(self, index: Any) -> Trials:
        """Those at this index as one. An unseen row may belong to whichever of them has the heaviest."""

        def summed(side: Tally) -> Tally:
            return Tally(side.amount.sum(), side.squares.sum(), np.fmax.reduce(side.unseen, initial=np.nan))

        hits, misses, weights, _ = self.take(index)
        return Trials(hits.sum(), misses.sum(), weights and (summed(weights[0]), summed(weights[1])))

    def limits(self, level: float, method: str = "wilson") -> tuple[Array, Array]:
        """The "wilson", "exact" or "wald" interval. Weighted rows are counted as equal ones, and the odds rescaled."""
        interval = {"wilson": binomial.wilson, "exact": binomial.exact, "wald": binomial.wald}[method]
        bursts = method == "exact" and np.any(self.design_effect != 1)
        if method == "wald" or not (self.weights or bursts):
            return interval(self.share, self.size, level)
        share = self.share
        skew = divide(2 - 4 * share, np.sqrt(self.size * share * (1 - share))) * bursts

        def least(own: Tally, other: Tally, outward: Array) -> Array:
            """The lower limit of one outcome's share."""
            (rows, weight), (others, other_weight) = own.as_equal_rows(False), other.as_equal_rows(True)
            if method == "wilson":
                rows = np.maximum(rows - _HEAVY_STEP * np.maximum(1 - other_weight / weight, 0), 0)
            size = (rows + others) / with_bursts(self.design_effect, outward)
            low = interval(divide(rows, rows + others), size, level)[0]
            return divide(low * weight, low * weight + (1 - low) * other_weight)

        hits, misses = self.weights or (
            Tally(self.hits, self.hits, 1.0),
            Tally(self.misses, self.misses, 1.0),
        )
        return np.minimum(least(hits, misses, -skew), share), np.maximum(1 - least(misses, hits, skew), share)

    def in_clusters(self, sums: Sequence[Array], level: float) -> Trials:
        """With the design effect that the sums over clusters of `cluster_terms` show."""
        hit_squares, miss_squares = [side.squares for side in self.weights] if self.weights else self[:2]
        share = self.share
        by_share = (1 - share) ** 2, -2 * share * (1 - share), share**2
        squares = (sum(x * y for x, y in zip(by_share, own, strict=True)) for own in (sums[:3], sums[3:6]))
        variance = hit_squares * by_share[0] + miss_squares * by_share[2]
        effect, freedom = Clustering.of_sums(variance, [*squares, *sums[6:]])
        effect = effect / student_factor(freedom + 1, level)
        return self._replace(design_effect=np.fmin(effect, np.fmax(self.size, 1)))


def cluster_terms(hits: Array, misses: Array, squares: Array | None = None) -> Iterator[Array]:
    """What `Trials.in_clusters` needs of each cluster's hits and misses, and of the sum of their squared weights."""
    squares = hits + misses if squares is None else squares
    sizes = cluster_sizes(hits + misses, squares)
    for factor in (1.0, damping(sizes)):
        yield from (factor * hits * hits, factor * hits * misses, factor * misses * misses)
    yield from size_terms(sizes, squares)
