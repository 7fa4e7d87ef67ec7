"""The cells of an estimate: their rows, their labels, and where to label next."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ...metrics.catalogue import Query
from .estimator import PartialEstimator

NEXT_LABELS = 100


class CellCount(NamedTuple):
    """A cell's keys, its size, its labels and how many of them agree with the prediction.

    Each label stands for `weight` rows, which is NaN where nothing stands for the cell. `wanted` is the cell's
    part of the next labels.
    """

    pred: int
    judge: int
    group: int
    size: float
    labelled: int
    right: int
    weight: float
    wanted: int


class CellCounts:
    """Every cell, with its part of the `budget` of further labels that would narrow `focus` most."""

    def __init__(self, estimator: PartialEstimator, focus: Query, budget: int = NEXT_LABELS) -> None:
        self.sample = estimator.sample
        self.wanted = estimator.stratified.next_labels(estimator.figure(focus), budget)

    def __len__(self) -> int:
        return len(self.wanted)

    def main(self, most: int) -> list[CellCount]:
        """In their own order, the cells that want the most further labels, and then the largest."""
        return self._at(np.sort(np.lexsort((-self.sample.sizes, -self.wanted))[:most]))

    def neediest(self) -> list[CellCount]:
        """The cells that want any further labels, the most first."""
        return self._at(np.argsort(-self.wanted, kind="stable")[: np.count_nonzero(self.wanted)])

    def _at(self, cells: Array) -> list[CellCount]:
        sample = self.sample
        right = sample.known & (sample.truth == sample.preds[0, sample.cell])
        columns = (
            sample.preds[0],
            sample.judge,
            sample.group,
            sample.sizes,
            sample.labelled.astype(np.int64),
            sample.by_cell(sample.mass.rows * right).astype(np.int64),
            np.where(sample.unseen, np.nan, sample.weights),
            self.wanted,
        )
        return list(map(CellCount, *(x[cells].tolist() for x in columns)))
