"""The design effect of clusters: how many of their rows are worth one independent row.

Among clusters, a share, a jackknife or a metric of scores gets the interval of this many times fewer independent rows
(Korn and Graubard 1998). The effect is estimated twice, and the larger is used:

- from the squared sums of the clusters' influences, which assumes nothing, but rests on the few largest clusters;
- from one correlation between any two rows of a cluster, to which the small clusters add as well. This one counts
  only within three standard errors of the first, so that with many clusters the two agree.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any, NamedTuple

import numpy as np

from ..core.mass import Array
from ..metrics.formula import divide

_MOST_FREEDOM = 1e9
_DAMPING = 1.5
"""A cluster's variance grows as its size to a power from 1 to 2, so its square is divided by a power between them."""


class Clustering(NamedTuple):
    """A design `effect` and its degrees of `freedom`, as numbers or as arrays of them."""

    effect: Any = 1.0
    freedom: Any = inf

    @classmethod
    def of(
        cls, variance: float, influences: Array, deviations: Array, variances: Array, times: Any = 1.0
    ) -> Clustering:
        """For an estimate that would have this `variance` with independent rows.

        The arrays are sums over each cluster's rows: of their influences, and of their expected standard deviations
        and variances, which may be in any unit. A cluster occurs `times` times.
        """
        sizes = cluster_sizes(deviations, variances)
        terms = (influences**2, influences**2 * damping(sizes), *size_terms(sizes, variances))
        return cls(*map(float, cls.of_sums(variance, [(term * times).sum() for term in terms])))

    @classmethod
    def of_sums(cls, variance: Any, sums: Sequence[Any]) -> Clustering:
        """From sums over clusters: of their squared influences, of those times `damping`, and of `size_terms`."""
        squares, damped, total, total_squares, paired, damped_total, damped_paired, damped_squares = sums
        with np.errstate(all="ignore"):
            clusters, size = np.fmax(total**2 / total_squares, 2), paired / total
            informative = np.fmax(damped_paired**2 / damped_squares, 2)
            between = squares / variance * clusters / (clusters - 1)
            excess = damped / variance * informative / (informative - 1) * total - damped_total
            correlation = np.minimum(excess / (damped_paired - damped_total), 1)
            plausible = between * np.exp(3 * np.sqrt(2 / (clusters - 1)))
            effect = np.fmax(between, np.minimum(1 + correlation * (size - 1), plausible))
            # One part in `size` of the variance is the rows' own, which is known however few the clusters are.
            freedom = np.fmin((informative - 1) * (size / (size - 1)) ** 2, _MOST_FREEDOM)
        # Where no row has any influence, or in one cluster, nothing shows how alike rows are: assume wholly.
        unknown = ~np.greater(variance, 1e-24) | (total**2 < 1.001 * total_squares)
        return cls(np.fmax(np.where(unknown, size, effect), 1), np.where(np.isnan(size), 1, freedom))


INDEPENDENT = Clustering()


def cluster_sizes(deviations: Array, variances: Array) -> Array:
    """Kish's effective number of rows in each cluster; 1 where it has none."""
    return np.fmax(divide(deviations**2, variances), 1)


def damping(sizes: Array) -> Array:
    """How much each cluster counts towards the correlation."""
    return sizes**-_DAMPING


def size_terms(sizes: Array, variances: Array) -> Iterator[Array]:
    """What `Clustering.of_sums` needs of each cluster's size, and of the variance that its rows have by themselves."""
    damped = variances * damping(sizes)
    yield from (variances, variances**2, variances * sizes, damped, damped * sizes, (damped * sizes) ** 2)


def with_bursts(effect: Any, skew: Any) -> Any:
    """The design effect for a bound on the side to which the estimate has this skewness.

    Errors that come in bursts have a longer tail than fewer independent rows would, and a sample that has missed the
    bursts shows too small an effect.
    """
    return effect + (effect - 1) * np.clip(np.nan_to_num(skew, posinf=0, neginf=0), 0, 2.5)
