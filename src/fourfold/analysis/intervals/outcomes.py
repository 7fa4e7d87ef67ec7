"""What each cell, row or cluster counts as for the classes that it names."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ...metrics.cells import Margins
from ...stats.sample import Units


class Outcomes(NamedTuple):
    """Cell `cell[i]` has the outcome `mark[i] % 4` (FN, FP, TP or UN) for the class `mark[i] // 4`. Cells ascend.

    For the classes that it does not name a cell is a TN, or a UN where it is `blank`.
    """

    cell: Array
    mark: Array
    blank: Array

    @classmethod
    def of_matrix(cls, truth: Array, pred: Array, k: int) -> Outcomes:
        marks = np.column_stack([4 * truth + 2 * (truth == pred), 4 * pred + 1]).ravel()
        kept = np.flatnonzero(np.column_stack([np.ones(len(truth), bool), (truth != pred) & (pred < k)]))
        return cls(kept // 2, marks[kept], pred == k)

    def by_unit(self, units: Units, k: int) -> UnitMargins:
        marks = np.bincount(self.cell, minlength=len(self.blank))
        repeats = marks[units.cell]
        entry = np.repeat(np.arange(len(repeats)), repeats)
        mark = self.mark[(marks.cumsum()[units.cell] - repeats.cumsum())[entry] + np.arange(len(entry))]
        pairs, pair = np.unique(units.unit[entry].astype(np.int64) * k + mark // 4, return_inverse=True)
        unit, own = np.divmod(pairs, k)
        amount = units.amount[entry]
        sums: Array = np.bincount(mark % 4 * len(pairs) + pair, amount, 4 * len(pairs))
        fn, fp, tp, un = sums.astype(float, copy=False).reshape(4, -1)
        sizes = units.sizes
        blanks: Array = np.zeros(len(sizes))
        if self.blank.any():
            blanks = np.bincount(units.unit, units.amount * self.blank[units.cell], len(sizes))
            un = un + blanks[unit] - np.bincount(pair, amount * self.blank[units.cell[entry]], len(pairs))
        named = Margins(tp, fn, fp, sizes[unit] - tp - fn - fp - un, un)
        return UnitMargins(unit, own, named, Margins(0.0, 0.0, 0.0, sizes - blanks, blanks))


class UnitMargins(NamedTuple):
    """The `named` margins of `unit[i]` for the class `own[i]`, and each unit's margins for all its `other` classes."""

    unit: Array
    own: Array
    named: Margins
    other: Margins

    def left_of(self, margins: Margins) -> Margins:
        """What is left of the class `own[i]` without `unit[i]`."""
        pairs = zip(margins.take(self.own), self.named, strict=True)
        # Subtraction leaves dust under fractional weights, and dust would pass for a defined denominator.
        return Margins(*(np.where(abs(x - y) < 1e-12 * x, 0.0, x - y) for x, y in pairs))
