"""The influence of each item on a coefficient of agreement: its derivative by the number of such items."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...core.mass import Array
from .coefficients import ItemSums


def _of_observed(sums: ItemSums) -> Array:
    return (sums.agreeing - sums.observed * sums.paired) / (sums.times @ sums.paired)


def _of_chance_corrected(sums: ItemSums, base: float, slope: float) -> Array:
    """Where the agreement by chance is `base`, plus `slope` times the sum of the classes' squared shares."""
    squares = sums.shares @ sums.shares
    of_chance = 2 * slope * (sums.by_item(sums.shares) / sums.sizes - squares) / sums.times.sum()
    room = 1 - base - slope * squares
    return (_of_observed(sums) - (1 - sums.observed) / room * of_chance) / room


def _of_alpha(sums: ItemSums, within: Array, overall: Array, of_within: Array, of_overall: Array) -> Array:
    """From the disagreement within items and among all ratings, and each item's influence on those."""
    ratio, others = within / overall, sums.pairable.sum() - 1
    return -sums.paired.astype(float) * (
        sums.sizes * ratio + others * (of_within - ratio * of_overall) / overall
    )


def _of_nominal_alpha(sums: ItemSums) -> Array:
    differing, own = sums.pairable.sum() - sums.pairable, sums.sizes * (1 - sums.agreeing)
    return _of_alpha(sums, sums.disputed.sum(), sums.pairable @ differing, own, 2 * sums.by_item(differing))


def _of_alpha_on(sums: ItemSums, values: Array, ranked: bool = False) -> Array:
    """Where the `values` are `ranked`, an item also moves them."""
    values, pairable = sums.centred(values), sums.pairable
    (own, overall), n, total = sums.spreads(values), pairable.sum(), pairable @ values
    of_within, of_overall = own, sums.by_item(n * values**2 - 2 * total * values + pairable @ values**2)
    if ranked:
        item, label, count = sums.votes
        apart = sums.sizes[item] * values[label] - sums.by_item(values)[item]
        of_within = own + _through_ranks(sums, 2 * sums.by_class(count * apart / sums.others[item]))
        of_overall += _through_ranks(sums, 2 * pairable * (n * values - total))
    return _of_alpha(sums, sums.times @ own, overall, of_within, of_overall)


def _through_ranks(sums: ItemSums, slopes: Array) -> Array:
    """From a derivative by each class's mid-rank. A rating raises its own by a half, and those above it by one."""
    return sums.by_item(slopes.sum() - np.cumsum(slopes) + slopes / 2)


INFLUENCES: dict[str, Callable[[ItemSums], Array]] = {
    "agreement": _of_observed,
    "fleiss_kappa": lambda x: _of_chance_corrected(x, 0, 1),
    "krippendorff_alpha": _of_nominal_alpha,
    "ordinal_alpha": lambda x: _of_alpha_on(x, x.ranks, ranked=True),
    "interval_alpha": lambda x: _of_alpha_on(x, x.values),
    "gwet_ac1": lambda x: _of_chance_corrected(x, 1 / (x.k - 1), -1 / (x.k - 1)),
}
