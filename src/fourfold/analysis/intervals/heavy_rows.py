"""What rows of unequal weight do to an average over classes.

A heavy row stands for many rows, which are of many classes. In the sample they all fall in one, whose value can drop
only so far. So the average is biased, and leaving a row out understates its effect.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.mass import Array
from ...metrics.cells import Margins
from ...metrics.formula import divide
from ...stats.jackknife import Jackknife
from ...stats.unseen import WeightBasis
from .outcomes import UnitMargins

Term = Callable[[Margins, Any], Array]
"""From the margins of some classes and their indexes, to what each adds to the average."""


class HeavyRows:
    """Takes each row as many rows of its class's usual weight, each in another class that is like this one.

    `removed` is for the jackknife's removals, and `rows` are each class's true rows. Without a `basis`, unseen rows
    are left as they are.
    """

    def __init__(
        self, jackknife: Jackknife, removed: UnitMargins, rows: Array, basis: WeightBasis | None = None
    ) -> None:
        self.jackknife, self.removed, self.rows, self.basis = jackknife, removed, rows, basis

    def seen(self, term: Term, after: Margins) -> tuple[Array, float]:
        """How much further each removal moves the average when its rows are spread, and the bias that this shows.

        `after` is what each removal leaves of the classes that it names.
        """
        (unit, own, named, _), rows, removals = self.removed, self.jackknife.rows, self.jackknife.removals
        usual = divide(after.TP + after.FN, self.rows[own] - (named.TP + named.FN > 0))
        part = np.maximum(divide(usual, named.TP + named.FN + named.FP), 1 / np.count_nonzero(self.rows))
        at = np.flatnonzero((unit < len(rows.times)) & (usual > 0) & (part < 1))
        left, row, part = after.take(at), named.take(at), part[at]
        none, some, whole = (
            term(Margins(*(x + share * y for x, y in zip(left, row, strict=True))), own[at])
            for share in (0, part, 1)
        )
        excess = np.bincount(unit[at], whole - none - (some - none) / part, len(rows.times))
        by_weight = np.append(excess / rows.amount, np.zeros(len(self.jackknife.sample.pseudo.rows)))
        return np.bincount(removals.unit, removals.amount * by_weight[removals.cell]), float(
            rows.times @ excess
        )

    def with_unseen(self, term: Term, margins: Margins, changes: Array) -> Array:
        """`changes`, where the heaviest unseen error is shared among the other classes by size if that moves more.

        Under weights by prediction it is their miss, and under weights by class their false alarm.
        """
        if self.basis is None:
            return changes
        (unit, own, named, _), every, changes = self.removed, slice(None), changes.copy()
        for applies, added, name in ((self.basis.pred, -named.FP, "FN"), (self.basis.truth, -named.FN, "FP")):
            if applies and added[at := added.argmax()] > 0:
                others = np.where(np.arange(len(self.rows)) == own[at], 0, margins.TP + margins.FN)
                more = getattr(margins, name) + added[at] * others / others.sum()
                effect = (term(margins._replace(**{name: more}), every) - term(margins, every)).sum()
                changes[unit[at]] = max(changes[unit[at]], effect, key=abs)
        return changes
