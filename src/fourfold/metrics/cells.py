"""The quantities that formulas name, over any leading axes (draws, groups, thresholds)."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..counts import Array, Counts
from .formula import divide


class Margins(NamedTuple):
    """Each class against the rest, with classes on the last axis.

    A row of the class with no prediction is an FN. A row of another class with no prediction is a UN
    (unanswered negative): it is no false alarm, but it is not right either.
    """

    TP: Any
    FN: Any
    FP: Any
    TN: Any
    UN: Any = 0.0

    def take(self, index: Any) -> Margins:
        return Margins(*(part[..., index] if np.ndim(part) else part for part in self))

    def pooled(self) -> Margins:
        """The classes summed, for micro averages."""
        return Margins(*(part.sum(-1) if np.ndim(part) else part for part in self))


def sum_by(values: Array, index: Array, size: int) -> Array:
    """Sum the last axis into `size` bins."""
    if values.ndim == 1:
        return np.bincount(index, values, size).astype(float, copy=False)
    if len(index) * size <= 1 << 14:
        return values @ (index[:, None] == np.arange(size)).astype(float)
    order = np.argsort(index, kind="stable")
    bins, starts = np.unique(index[order], return_index=True)
    sums = np.zeros((*values.shape[:-1], size))
    if len(bins):
        sums[..., bins] = np.add.reduceat(values[..., order], starts, axis=-1)
    return sums


class Cells:
    """Cells at fixed places, whose `amount` has them on its last axis. Column `k` is 'no prediction'.

    `classes` are those that averages run over: by default, the ones with any true rows.
    """

    def __init__(
        self, k: int, truth: Array, pred: Array, amount: Array, classes: Array | None = None
    ) -> None:
        self.k, self.truth, self.pred, self.amount = k, truth, pred, amount.astype(float, copy=False)
        self.support = sum_by(self.amount, truth, k)
        self.columns = sum_by(self.amount, pred, k + 1)
        self.n = self.support.sum(-1)
        if classes is None:
            classes = np.flatnonzero(self.support.any(axis=tuple(range(self.support.ndim - 1))))
        self.classes = classes

    @classmethod
    def of(cls, counts: Counts) -> Cells:
        return cls(counts.k, counts.truth, counts.pred, counts.amount)

    @classmethod
    def binary(cls, tp: Any, fn: Any, fp: Any, tn: Any) -> Cells:
        """Two classes, of which the one at index 1 is positive."""
        amount = np.stack(np.broadcast_arrays(tn, fp, fn, tp), axis=-1)
        return cls(2, np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), amount)

    @property
    def predicted(self) -> Array:
        return self.columns[..., :-1]

    def row_sums(self, where: Array) -> Array:
        """For each true class, the sum of its cells among those chosen."""
        return sum_by(self.amount[..., where], self.truth[where], self.k)

    @cached_property
    def margins(self) -> Margins:
        right, blank = self.truth == self.pred, self.pred == self.k
        tp, fn = self.row_sums(right), self.row_sums(~right)
        fp = sum_by(self.amount[..., ~right], self.pred[~right], self.k + 1)[..., :-1]
        un = self.columns[..., -1:] - self.row_sums(blank) if blank.any() else 0.0
        tn = self.n[..., None] - self.support - fp - un
        # Subtraction leaves dust under fractional weights, and dust would pass for a defined denominator.
        return Margins(tp, fn, fp, np.where(tn > 4e-16 * self.n[..., None], tn, 0.0), un)


def _chance(cells: Cells) -> Any:
    return divide((cells.support * cells.predicted).sum(-1), cells.n * cells.n)


def _spread(totals: Array) -> Any:
    """N squared less the sum of squared totals, which is exactly zero where one class has every row."""
    return (totals * (totals.sum(-1, keepdims=True) - totals)).sum(-1)


def _observed_distance(cells: Cells, power: int) -> Any:
    """Mean distance between truth and prediction. No prediction is as far off as a class can be."""
    steps = np.where(cells.pred == cells.k, cells.k - 1, np.abs(cells.truth - cells.pred))
    return divide(cells.amount @ steps.astype(float) ** power, cells.n)


def _expected_distance(cells: Cells, power: int) -> Any:
    """The same for independent truth and predictions, by running sums and not a k by k table."""
    place, predicted = np.arange(cells.k, dtype=float), cells.predicted
    count, moment = predicted.cumsum(-1), (predicted * place).cumsum(-1)
    if power == 1:
        distance = place * (2 * count - count[..., -1:]) + moment[..., -1:] - 2 * moment
    else:
        mean = np.nan_to_num(divide(moment[..., -1:], count[..., -1:]))
        distance = count[..., -1:] * (place - mean) ** 2 + (predicted * (place - mean) ** 2).sum(
            -1, keepdims=True
        )
    distance = np.where(np.abs(distance) < 1e-13 * cells.n[..., None], 0.0, distance)
    distance = distance + cells.columns[..., -1:] * (cells.k - 1.0) ** power
    return divide((cells.support * distance).sum(-1), cells.n * cells.n)


QUANTITIES: dict[str, Callable[[Cells], Any]] = {
    "N": lambda cells: cells.n,
    "K": lambda cells: np.float64(len(cells.classes)),
    "correct": lambda cells: cells.margins.TP.sum(-1),
    "largest_class": lambda cells: cells.support.max(-1, initial=0),
    "chance": _chance,
    "by_chance": lambda cells: (cells.support * cells.predicted).sum(-1),
    "truth_spread": lambda cells: _spread(cells.support),
    "pred_spread": lambda cells: _spread(cells.columns),
    "distance": lambda cells: _observed_distance(cells, 1),
    "chance_distance": lambda cells: _expected_distance(cells, 1),
    "squared_distance": lambda cells: _observed_distance(cells, 2),
    "chance_squared_distance": lambda cells: _expected_distance(cells, 2),
}
"""What the formula of a whole-matrix metric may name, besides other metrics."""
