"""Limits and p-values from the mean, variance and skewness of an estimate's error.

For a weighted sum of counts, adding one pseudo-row of the largest effect gives the gamma interval of Fay and
Feuer (1997). Quantiles use Wilson and Hilferty's (1931) cube-root form of the gamma distribution.
"""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np

from ..core.mass import Array
from .clusters import INDEPENDENT, Clustering, with_bursts
from .levels import t_value, two_sided

_MOST_SKEW = 2.5  # beyond about this, the cube-root form gives shorter tails for more skew


class Cumulants(NamedTuple):
    """The first three cumulants of a distribution."""

    mean: float
    variance: float
    third: float = 0.0

    @classmethod
    def of_draws(cls, values: Array) -> Cumulants:
        centred = values - values.mean()
        squares = centred * centred
        return cls(float(values.mean()), float(squares.mean()), float((squares * centred).mean()))

    def plus(self, effect: float, rows: float) -> Cumulants:
        """With a gamma-distributed number of further rows, each of which has this effect."""
        return Cumulants(
            self.mean + rows * effect, self.variance + rows * effect**2, self.third + 2 * rows * effect**3
        )

    def in_clusters(self, effect: float) -> Cumulants:
        """With `effect` times fewer rows, each of which counts that many times."""
        return Cumulants(self.mean, self.variance * effect, self.third * effect**2)

    @property
    def skew(self) -> float:
        scale = self.variance**1.5
        return max(-_MOST_SKEW, min(self.third / scale, _MOST_SKEW)) if scale else 0.0

    def quantile(self, z: float) -> float:
        """The quantile that matches the standard normal's `z`."""
        skew = self.skew
        y = z - skew / 6
        return float(self.mean + self.variance**0.5 * (y + skew * y**2 / 6 + skew**2 * y**3 / 108))

    def z_of(self, value: float) -> float:
        """The inverse of `quantile`."""
        x = (value - self.mean) / self.variance**0.5
        root = np.cbrt(1 + self.skew * x / 2)
        return float(3 * x / (root * root + root + 1) + self.skew / 6)


class Uncertainty(NamedTuple):
    """Where the true value may lie: one distribution for the lower limit, and one for the upper.

    `freedom` is the degrees of freedom of their variance.
    """

    lower: Cumulants
    upper: Cumulants
    freedom: float = inf

    @classmethod
    def around(
        cls,
        observed: Cumulants,
        unseen: tuple[float, float],
        cautious: bool = False,
        clustering: Clustering = INDEPENDENT,
        bias: tuple[float, float] = (0.0, 0.0),
    ) -> Uncertainty:
        """`observed` is for independent rows. `unseen` is the least and the greatest effect of one more row, and
        `bias` the least and the greatest bias.

        Each limit allows for half a row against it, as Jeffreys' do. The one on the short tail also gets half a row
        of the usual effect, which makes it accurate to the second order. A `cautious` limit allows for a whole row,
        and takes no credit for a short tail.
        """
        effect, freedom = clustering
        skew = observed.in_clusters(effect).skew

        def side(sign: int, adverse: float, shift: float) -> Cumulants:
            own = observed.in_clusters(float(with_bursts(effect, sign * skew)) if cautious else effect)
            if sign * skew < 0:
                own = own._replace(third=0.0) if cautious else own.plus(own.third / own.variance / 2, 0.5)
            return own._replace(mean=own.mean - shift).plus(adverse * effect, 1.0 if cautious else 0.5)

        return cls(side(-1, unseen[0], bias[1]), side(1, unseen[1], bias[0]), freedom)

    @property
    def centre(self) -> float:
        return (self.lower.mean + self.upper.mean) / 2

    def limits(self, level: float) -> tuple[float, float]:
        t = t_value(level, self.freedom)
        return self.lower.quantile(-t), self.upper.quantile(t)

    def without_short_tails(self) -> Uncertainty:
        """For skewness that is too roughly known to bring a limit closer: it may only move one further out."""
        lower, upper = self.lower, self.upper
        return self._replace(
            lower=lower._replace(third=min(lower.third, 0)), upper=upper._replace(third=max(upper.third, 0))
        )

    def p_value(self) -> float:
        """Two-sided, for a true value of 0: one less the level at which a limit reaches it."""
        if not (self.lower.variance > 0 and self.upper.variance > 0):
            return 1.0
        return two_sided(max(-self.lower.z_of(0), self.upper.z_of(0), 0), self.freedom)
