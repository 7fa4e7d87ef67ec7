"""Coefficients of agreement among any number of raters, with gaps, and their intervals over items."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ...core.mass import Array, Mass
from ...metrics.bins import sum_by
from ...metrics.formula import divide
from ...stats import bootstrap
from ...stats.sample import Sample
from ...stats.sampling import draws_for, extreme_rows
from .ratings import Ratings, Votes

_AMPLE_DISPUTES = 1000  # beside this many kinds of disputed item, a further one moves no limit


class ItemSums:
    """Sums over items that count `times` each, over any leading axes. `values` are the classes as numbers."""

    def __init__(self, k: int, votes: Votes, times: Array, values: Array | None = None) -> None:
        self.k, self.votes, self.times, self.values = k, votes, times, values
        self.sizes = votes.sizes
        self.paired = self.sizes > 1
        self._others = np.maximum(self.sizes - 1, 1)

    def by_class(self, amounts: Array) -> Array:
        """The sum for each class of an amount for each entry of the votes."""
        return sum_by(self.times[..., self.votes.item] * amounts, self.votes.label, self.k)

    @cached_property
    def observed(self) -> Array:
        """The share of an item's pairs of ratings that agree, averaged over the items that have a pair."""
        return divide(
            self.times @ (self.votes.agreeing / (self.sizes * self._others)), self.times @ self.paired
        )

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
        return self.by_class(count * (self.sizes[item] - count) / self._others[item])

    def alpha_on(self, values: Array) -> Array:
        """Krippendorff's alpha where the distance between two classes is their values' squared difference."""
        item, label, count = self.votes
        n = self.pairable.sum(-1)
        # Measured from the commonest class, so that the spread is exactly 0 where it is the only one.
        values = np.broadcast_to(values, self.pairable.shape)
        values = values - np.take_along_axis(values, self.pairable.argmax(-1)[..., None], -1)
        sums, squares = (sum_by(count * values[..., label] ** x, item, len(self.sizes)) for x in (1, 2))
        within = (self.times * (self.sizes * squares - sums**2) / self._others).sum(-1)
        overall = n * (self.pairable * values**2).sum(-1) - (self.pairable * values).sum(-1) ** 2
        return 1 - (n - 1) * divide(within, overall)


def _chance_corrected(observed: Array, chance: Array) -> Array:
    return divide(observed - chance, 1 - chance)


def nominal_alpha(disputed: Array, pairable: Array) -> Array:
    """Krippendorff's alpha from the disputed ratings in all, and the pairable ratings of each class."""
    n = pairable.sum(-1)
    return 1 - (n - 1) * divide(disputed, (pairable * (n[..., None] - pairable)).sum(-1))


def _interval_alpha(sums: ItemSums) -> Array:
    assert sums.values is not None
    return sums.alpha_on(sums.values)


Coefficient = Callable[[ItemSums], Array]

COEFFICIENTS: dict[str, Coefficient] = {
    "agreement": lambda x: x.observed,
    "fleiss_kappa": lambda x: _chance_corrected(x.observed, (x.shares**2).sum(-1)),
    "krippendorff_alpha": lambda x: nominal_alpha(x.disputed.sum(-1), x.pairable),
    "ordinal_alpha": lambda x: x.alpha_on(x.pairable.cumsum(-1) - x.pairable / 2),
    "interval_alpha": _interval_alpha,
    "gwet_ac1": lambda x: _chance_corrected(
        x.observed, divide(1 - (x.shares**2).sum(-1), np.float64(x.k - 1))
    ),
}


class ItemBootstrap:
    """Coefficients on the items as they are, and on Bayesian-bootstrap draws of them.

    The draws share one further item between the kind that lowers a coefficient most and the kind that raises
    it most. Raters who never differed thus still get an interval.
    """

    def __init__(self, ratings: Ratings, values: Array | None = None) -> None:
        self.k, self.values = ratings.k, values
        self.votes, self.times = ratings.distinct
        self.sums = ItemSums(self.k, self.votes, self.times.astype(float), values)

    @cached_property
    def _further(self) -> Votes:
        """The votes, followed by pseudo-items of the mean size: unanimous ones, and ones with a single dissent."""
        sums = self.sums
        size = round(float(np.average(sums.sizes, weights=self.times * sums.paired)))
        by_use = [x for x in np.argsort(-sums.pairable, kind="stable").tolist() if sums.pairable[x]]
        by_use += [x for x in range(2) if len(by_use) < 2 and x not in by_use]
        first, *rest = by_use
        items = [{first: size}, {by_use[-1]: size}, *({first: size - 1, x: 1} for x in rest[:1] + rest[-1:])]
        entries = [(at, *vote) for at, item in enumerate(items) for vote in sorted(item.items())]
        return self.votes.join(Votes(*np.array(entries).T))

    def _with(self, times: Array, further: Array) -> ItemSums:
        times = np.broadcast_to(times, (*further.shape[:-1], len(self.times)))
        return ItemSums(max(self.k, 2), self._further, np.concatenate([times, further], -1), self.values)

    def draws(self, coefficients: Sequence[Coefficient]) -> list[bootstrap.Draws]:
        kinds = np.eye(self._further.item[-1] + 1 - len(self.times))
        with_each = self._with(self.times, kinds)
        extremes = [tuple(np.argsort(x(with_each))[[0, -1]].tolist()) for x in coefficients]

        ample = (self.votes.agreeing < self.sums.sizes * (self.sums.sizes - 1)).sum() > _AMPLE_DISPUTES

        def statistics(times: Array) -> list[Array]:
            if ample:
                sums = ItemSums(self.k, self.votes, times[0, :, :-2], self.values)
                return [np.broadcast_to(coefficient(sums), times.shape[:-1]) for coefficient in coefficients]
            with_further = {
                x: self._with(times[..., :-2], times[..., -2:] @ kinds[list(x)]) for x in set(extremes)
            }
            return [
                coefficient(with_further[x]) for coefficient, x in zip(coefficients, extremes, strict=True)
            ]

        # Resampling n items finds (n - 1) / (n + 1) of their variance.
        items = max(float(self.times @ self.sums.paired), 2.0)
        mass = Mass(self.times, self.times, self.times * (items + 1) / (items - 1))
        sample, entries = Sample(mass, extreme_rows(False)), len(self.votes.item)
        return bootstrap.draw(sample, statistics, False, draws_for(entries), entries + self.k)
