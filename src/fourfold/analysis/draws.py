"""Plausible other tables: seeded Bayesian-bootstrap draws over cells, or over whole clusters."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..counts import Array, Mass
from ..metrics.cells import sum_by
from .binomial import student_factor, z_value

_MOST, _FEWEST = 4000, 120
_BUDGET = 1 << 21


class Units(NamedTuple):
    """Entries that vary together: entry i adds `amount[i]` to `cell[i]` and belongs to `unit[i]`."""

    unit: Array
    cell: Array
    amount: Array

    @property
    def sizes(self) -> Array:
        return np.bincount(self.unit, self.amount)

    @property
    def effective(self) -> float:
        """Kish's effective number of units."""
        sizes = self.sizes
        return float(sizes.sum() ** 2 / (sizes @ sizes))


def draw(mass: Mass, prior: Array, units: Units | None = None, width: int = 0) -> Iterator[tuple[Array, Array]]:
    """Draws of the cells' amounts, and of `prior` pseudo-rows for some further cells, a block at a time.

    Large tables get fewer draws, as their metrics are near normal. `width` is the size of what the caller
    makes of one draw, where that is more than the cells.
    """
    random = np.random.default_rng(20240229)
    cells = len(mass.rows)
    work = max(cells + len(prior), width, 0 if units is None else len(units.cell))
    total, block = min(_MOST, max(_FEWEST, _BUDGET // work)), max(1, _BUDGET // work)
    amount = mass.amount.astype(float)
    squares = amount if mass.squares is None else mass.squares
    # A gamma with the mean and variance of a sum of exponentially reweighted rows. Rounding keeps the
    # generator on the same path when weights are scaled, or summed in another order.
    shape = (amount * amount / squares).astype(np.float32).astype(float)
    typical = squares.sum() / amount.sum()
    if units is not None:
        typical = max(typical, (amount.sum() / units.effective) ** 0.5 * typical**0.5)
    for start in range(0, total, block):
        size = min(block, total - start)
        if units is None:
            data = random.standard_gamma(shape, (size, cells)) * (amount / shape)
        else:
            multipliers = random.standard_exponential((size, int(units.unit.max()) + 1))
            data = sum_by(multipliers[:, units.unit] * units.amount, units.cell, cells)
        yield data, random.standard_gamma(prior, (size, len(prior))) * typical


def cluster_stretch(units: Units | None, level: float) -> float:
    """How much wider the draws must be for few clusters: the resampled variance is low, and uncertain."""
    if units is None:
        return 1.0
    count = max(units.effective, 2.0)
    return float(((count + 1) / (count - 1) / student_factor(count, level)) ** 0.5)


def limits(values: Array, level: float) -> tuple[float, float]:
    """The central interval of the draws; from their mean and spread where too few reach into the tails."""
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return np.nan, np.nan
    tail = (1 - level) / 2
    if len(values) * tail >= 15 or len(values) > _MOST / 2:
        low, high = np.quantile(values, [tail, 1 - tail])
        return float(low), float(high)
    half = z_value(level) * values.std(ddof=1)
    return float(values.mean() - half), float(values.mean() + half)


def prior_cells(support: Array, unanswered: bool = False) -> tuple[Array, Array, Array]:
    """(truth, pred, pseudo-rows) for outcomes that the sample may have missed by luck.

    The total stays near two rows however many classes there are, and leans to the rare ones, where one
    more row would move a metric most.
    """
    k, classes = len(support), np.flatnonzero(support)
    lean = np.zeros(k + 1)
    lean[classes] = (support[classes].min() / support[classes]) ** LEAN
    lean /= lean.sum() ** NORM
    others = classes if len(classes) > 1 else np.arange(k + (k == 1))
    steps = np.arange(1, len(others)) if len(others) <= 8 else np.array([1, -1])
    truth = np.repeat(classes, len(steps))
    pred = others[(np.searchsorted(others, classes)[:, None] + steps) % len(others)].ravel()
    wrong = WRONG * (lean[truth] + lean[pred]) / len(steps)
    return np.append(classes, truth), np.append(classes, pred), np.append(RIGHT * lean[classes], wrong)


LEAN, NORM, WRONG, RIGHT = 1, 1, 0.5, 0.5
