"""Coefficients of agreement among any number of raters, with gaps."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...core.mass import Array
from ...metrics.bins import sum_by
from ...metrics.formula import divide
from .ratings import Votes


class ItemSums:
    """Sums over items that count `times` each, over any leading axes. `values` are the classes as numbers, or NaN."""

    def __init__(self, k: int, votes: Votes, times: Array, values: Array) -> None:
        self.k, self.votes, self.times, self.values = k, votes, times, values
        self.sizes = votes.sizes
        self.paired = self.sizes > 1
        self.others = np.maximum(self.sizes - 1, 1)

    def by_class(self, amounts: Array) -> Array:
        """The sum for each class of an amount for each entry of the votes."""
        return sum_by(self.times[..., self.votes.item] * amounts, self.votes.label, self.k)

    def by_item(self, values: Array) -> Array:
        """The sum over each item's ratings of a value for each class."""
        item, label, count = self.votes
        return sum_by(count * values[..., label], item, len(self.sizes))

    @cached_property
    def agreeing(self) -> Array:
        """The share of each item's pairs of ratings that agree."""
        return self.votes.agreeing / (self.sizes * self.others)

    @cached_property
    def observed(self) -> Array:
        """That share, averaged over the items that have a pair."""
        return divide(self.times @ self.agreeing, self.times @ self.paired)

    @cached_property
    def shares(self) -> Array:
        """Each class's share of an item's ratings, averaged over all the items (Gwet 2014)."""
        totals = self.by_class(self.votes.ratings / self.sizes[self.votes.item])
        return totals / totals.sum(-1, keepdims=True)

    @cached_property
    def pairable(self) -> Array:
        """Each class's ratings on the items that have more than one."""
        return self.by_class(self.votes.ratings * self.paired[self.votes.item])

    @cached_property
    def disputed(self) -> Array:
        """Each class's coincidences with other classes: its off-diagonal sum in the coincidence matrix."""
        item, _, count = self.votes
        return self.by_class(count * (self.sizes[item] - count) / self.others[item])

    @property
    def ranks(self) -> Array:
        """Each class's mid-rank among the pairable ratings."""
        return self.pairable.cumsum(-1) - self.pairable / 2

    def centred(self, values: Array) -> Array:
        """Measured from the commonest class, so that their spread is exactly 0 where it is the only one."""
        values = np.broadcast_to(values, self.pairable.shape)
        return values - np.take_along_axis(values, self.pairable.argmax(-1)[..., None], -1)

    def spreads(self, values: Array) -> tuple[Array, Array]:
        """Squared differences in the classes' values: within each item, and among all the pairable ratings."""
        within = (self.sizes * self.by_item(values**2) - self.by_item(values) ** 2) / self.others
        n, total, squares = ((self.pairable * values**x).sum(-1) for x in range(3))
        return within, n * squares - total**2

    def alpha_on(self, values: Array) -> Array:
        """Krippendorff's alpha where the distance between two classes is their values' squared difference."""
        within, overall = self.spreads(self.centred(values))
        return 1 - (self.pairable.sum(-1) - 1) * divide((self.times * within).sum(-1), overall)


def _chance_corrected(observed: Array, chance: Array) -> Array:
    return divide(observed - chance, 1 - chance)


def nominal_alpha(disputed: Array, pairable: Array) -> Array:
    """Krippendorff's alpha from the disputed ratings in all, and the pairable ratings of each class."""
    n = pairable.sum(-1)
    return 1 - (n - 1) * divide(disputed, (pairable * (n[..., None] - pairable)).sum(-1))


Coefficient = Callable[[ItemSums], Array]

COEFFICIENTS: dict[str, Coefficient] = {
    "agreement": lambda x: x.observed,
    "fleiss_kappa": lambda x: _chance_corrected(x.observed, (x.shares**2).sum(-1)),
    "krippendorff_alpha": lambda x: nominal_alpha(x.disputed.sum(-1), x.pairable),
    "ordinal_alpha": lambda x: x.alpha_on(x.ranks),
    "interval_alpha": lambda x: x.alpha_on(x.values),
    "gwet_ac1": lambda x: _chance_corrected(
        x.observed, divide(1 - (x.shares**2).sum(-1), np.float64(x.k - 1))
    ),
}
