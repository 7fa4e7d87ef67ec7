"""How a metric moves when each row or cluster is left out, at a cost in proportion to the cells.

It serves metrics that are built from sums over classes: averages, kappa and MCC. A row changes the terms of only
the classes that it names; to every other class it is one true negative, whose effect is taken as linear.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...core.mass import Array
from ...metrics import formula
from ...metrics.catalogue import Query, term
from ...metrics.cells import Margins
from ...metrics.compute import per_class
from ...metrics.formula import divide
from ...stats.sample import Units
from .average_bias import Bias, ClassSizes, average_bias, class_weights

_QUANTITIES = {"N", "correct", "by_chance", "chance", "truth_spread", "pred_spread"}
_LAST = len(Bias._fields) + 1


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


def has_leave_out(query: Query) -> bool:
    """Whether the query is built from sums over classes."""
    if query.average or query.per_class or not query.metric.overall:
        return bool(query.average) and not query.metric.needs_cells
    terms = map(term, formula.names(formula.parse(query.metric.overall)))
    return all(has_leave_out(x) if isinstance(x, Query) else x in _QUANTITIES for x in terms)


class LeaveOut:
    """`classes` are those of macro and weighted averages, and `pooled` those of micro averages."""

    def __init__(
        self, margins: Margins, removed: UnitMargins, classes: Array, pooled: Array, sizes: ClassSizes
    ) -> None:
        k, self.sizes = len(margins.TP), sizes
        self.margins, self.removed = Margins(*(part + np.zeros(k) for part in margins)), removed
        self.classes, self.pooled = (np.bincount(x, minlength=k) > 0 for x in (classes, pooled))
        self.margins.TP[np.isnan(self.margins.TP)] = 0  # the uncounted background, which is in no average
        before = self.margins.take(removed.own)
        # Subtraction leaves dust under fractional weights, and dust would pass for a defined denominator.
        self.after = Margins(
            *(
                np.where(abs(x - y) < 1e-12 * x, 0.0, x - y)
                for x, y in zip(before, removed.named, strict=True)
            )
        )
        self._totals: dict[str, Array] = {}

    def changes(self, query: Query) -> tuple[Array, Bias]:
        """The query without each unit, less the query on all the rows; 0 where undefined. And its further bias."""
        with np.errstate(all="ignore"):
            values = self._values(query)
        changes = values[:-1] - values[-1]
        return np.nan_to_num(changes[: 1 - _LAST], posinf=0, neginf=0), Bias(*changes[1 - _LAST :].tolist())

    def _values(self, query: Query) -> Array:
        """The query without each unit, then with each part of its `Bias` added, and last as it is."""
        if query.average == "micro":
            sums = (self._total(lambda m, _, at=at: m[at], self.pooled) for at in range(len(Margins._fields)))  # type: ignore[misc]
            return per_class(query, Margins(*sums), averaging=True)
        if query.average:
            return self._average(query)
        assert query.metric.overall is not None

        def lookup(name: str) -> Array:
            meaning = term(name)
            return self._values(meaning) if isinstance(meaning, Query) else self._quantity(meaning)

        return formula.compute(formula.parse(query.metric.overall), lookup)

    def _average(self, query: Query) -> Array:
        margins = self.margins
        values = np.nan_to_num(per_class(query, margins, averaging=True))
        kept = (margins.TP + margins.FP == 0) & (query.metric.unpredicted is not None)

        def weighted(m: Margins, own: Any) -> Array:
            """A class keeps its value where it has none before or after."""
            changed = per_class(query, m)
            return class_weights(query, m) * np.where(np.isfinite(changed) & ~kept[own], changed, values[own])

        total_weight = self._total(lambda m, _: class_weights(query, m), self.classes, negatives=False)
        averages = divide(self._total(weighted, self.classes), total_weight)
        weights = class_weights(query, margins) * self.classes / total_weight[-1]
        averages[-_LAST:-1] += average_bias(query, margins, values, weights, self.sizes)
        return averages

    def _quantity(self, name: str) -> Array:
        if not self._totals:
            terms: dict[str, Callable[[Margins, Any], Array]] = {
                "N": lambda m, _: m.TP + m.FN,
                "answered": lambda m, _: m.TP + m.FP,
                "correct": lambda m, _: m.TP,
                "by_chance": lambda m, _: (m.TP + m.FN) * (m.TP + m.FP),
                "true_squares": lambda m, _: (m.TP + m.FN) ** 2,
                "predicted_squares": lambda m, _: (m.TP + m.FP) ** 2,
            }
            every = np.ones_like(self.classes)
            sums = {key: self._total(function, every, negatives=False) for key, function in terms.items()}
            square, blank = sums["N"] ** 2, sums["N"] - sums["answered"]
            self._totals = sums | {
                "chance": sums["by_chance"] / square,
                "truth_spread": square - sums["true_squares"],
                "pred_spread": square - sums["predicted_squares"] - blank**2,
            }
        return self._totals[name]

    def _total(
        self, function: Callable[[Margins, Any], Array], chosen: Array, negatives: bool = True
    ) -> Array:
        """The sum of a function of the chosen classes' margins and indexes: laid out as in `_values`."""
        unit, own, _, other = self.removed
        before = np.where(chosen, function(self.margins, slice(None)), 0.0)
        changes = np.where(chosen[own], function(self.after, own) - before[own], 0.0)
        linear = np.zeros(len(other.TN))
        for name in ("TN", "UN") if negatives else ():
            amounts = getattr(other, name)
            if step := abs(amounts).max():
                more = self.margins._replace(**{name: getattr(self.margins, name) + step})
                slope = np.where(chosen, function(more, slice(None)) - before, 0.0) / step
                if slope.any():
                    linear -= slope.sum() * amounts
                    changes += slope[own] * amounts[unit]
        return before.sum() + np.append(linear + np.bincount(unit, changes, len(linear)), np.zeros(_LAST))
