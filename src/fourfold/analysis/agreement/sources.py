"""Which classes and which raters the disagreement comes from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.mass import Array, Mass, collapse
from ...metrics.formula import divide
from ...stats.levels import two_sided
from ...stats.multiplicity import holm
from .coefficients import ItemSums, nominal_alpha
from .ratings import Ratings

_FEWEST_ITEMS = 10  # a rater with fewer items that two others also rated is not tested


class ClassAgreement(NamedTuple):
    """One class against the rest.

    `agreement` is how often another rater gives the class once one has (specific agreement), `alpha` is
    Krippendorff's, and `disputes` is the share of all disagreeing pairs of ratings that involve the class.
    """

    label: int
    ratings: int
    agreement: float
    alpha: float
    disputes: float


class Confusion(NamedTuple):
    """Two classes, and the share of all disagreeing pairs of ratings that are between them."""

    first: int
    second: int
    share: float


class RaterAgreement(NamedTuple):
    """One rater against the others.

    `agreement` is the rater's with another rater of the same item. On the items with three ratings or more,
    `gap` is that less the others' agreement among themselves, and `p_value` tests it (Holm). `favours` is
    the class that the rater gives most in excess of the others, and `excess` that excess as a share of items.
    """

    rater: int
    items: int
    agreement: float
    alpha_without: float
    gap: float
    p_value: float
    favours: int
    excess: float


def by_class(sums: ItemSums) -> list[ClassAgreement]:
    given = sums.by_class(sums.votes.ratings)
    pairable, disputed = sums.pairable, sums.disputed
    alpha = nominal_alpha(2 * disputed, np.column_stack([pairable, pairable.sum() - pairable]))
    figures = np.column_stack([1 - divide(disputed, pairable), alpha, divide(2 * disputed, disputed.sum())])
    return [ClassAgreement(at, int(given[at]), *row) for at, row in enumerate(figures.tolist())]


def confusions(sums: ItemSums, most: int) -> list[Confusion]:
    """The largest cells off the diagonal of Krippendorff's coincidence matrix."""
    item, label, count = sums.votes
    steps = range(1, int(np.bincount(item).max()))
    if not steps:
        return []
    starts = [np.flatnonzero(item[step:] == item[:-step]) for step in steps]
    a, b = np.concatenate(starts), np.concatenate([x + step for step, x in zip(steps, starts, strict=True)])
    pairs = sums.times[item[a]] * count[a] * count[b] / (sums.sizes[item[a]] - 1)
    (first, second), mass = collapse([label[a], label[b]], [sums.k] * 2, Mass(np.ones(len(a)), pairs))
    shares = mass.amount / pairs.sum()
    largest = np.argsort(-shares, kind="stable")[:most]
    return [Confusion(int(first[at]), int(second[at]), float(shares[at])) for at in largest]


def by_rater(ratings: Ratings, sums: ItemSums) -> list[RaterAgreement]:
    """A rating's figures depend only on its vote (its item and class), so they are worked out vote by vote."""
    from scipy.sparse import csr_array

    item, label, same = votes = ratings.votes
    size, agreeing, every = ratings.sizes[item], votes.agreeing[item], np.arange(len(item))
    cast = csr_array(
        (ratings.times[ratings.item], (ratings.rater, ratings.vote)), (ratings.raters, len(item))
    )
    rated = csr_array((cast.data, item[cast.indices], cast.indptr), (ratings.raters, len(ratings.times)))

    def total(values: Array) -> Array:
        return cast @ np.nan_to_num(values)

    def own_classes(amounts: Array) -> Array:
        """Raters by classes: the amounts of the rater's own ratings."""
        return (cast @ csr_array((amounts, (every, label)), (len(item), ratings.k))).toarray()

    def other_classes(amounts: Array) -> Array:
        """The same for the other ratings of the rater's items."""
        others = csr_array((amounts * same, (item, label)), (len(ratings.times), ratings.k))
        others.eliminate_zeros()
        return (rated @ others).toarray() - own_classes(amounts)

    own = divide(same - 1.0, size - 1)
    others = divide(agreeing - 2 * (same - 1), (size - 1) * (size - 2))
    n = total(size > 2)
    gap = divide(total(own - others), n)
    z = divide(gap * n, np.sqrt(total((own - others) ** 2)))
    tested = (n >= _FEWEST_ITEMS) & ~np.isnan(z)
    p_values = np.full(ratings.raters, np.nan)
    p_values[tested] = holm([two_sided(x) for x in z[tested]])

    given, beside = own_classes(1.0 * (size > 1)), other_classes((size > 1) / np.maximum(size - 1, 1))
    orphaned = other_classes(1.0 * (size == 2))  # ratings that would have no pair without the rater
    disputed = total((size - 1) * (1 - others)) - total(size - divide(agreeing, size - 1))
    alpha = nominal_alpha(sums.disputed.sum() + disputed, sums.pairable - given - orphaned)
    excess = divide(given - beside, total(size > 1)[:, None])
    favours = np.nan_to_num(excess).round(12).argmax(1)
    items, agreement = total(size > 0).astype(int), divide(total(own), total(size > 1))
    columns = (items, agreement, alpha, gap, p_values, favours, excess[np.arange(len(items)), favours])
    return list(map(RaterAgreement, range(ratings.raters), *(x.tolist() for x in columns)))


def odd_rater(raters: Sequence[RaterAgreement], level: float) -> RaterAgreement | None:
    """The rater who agrees least, among those who clearly agree less than the others do."""
    return min((x for x in raters if x.gap < 0 and x.p_value < 1 - level), key=lambda x: x.gap, default=None)
