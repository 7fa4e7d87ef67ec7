"""How a metric moves when each row or cluster is left out, at a cost in proportion to the cells.

It serves metrics that are built from sums over classes: averages, kappa and MCC. A row changes the terms of only
the classes that it names; to every other class it is one true negative, whose effect is taken as linear.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.mass import Array
from ...metrics import formula
from ...metrics.catalogue import Query, term
from ...metrics.cells import Margins
from ...metrics.compute import per_class
from ...metrics.formula import divide
from .average_bias import Bias, ClassSizes, average_bias, class_weights
from .heavy_rows import HeavyRows
from .outcomes import UnitMargins

_QUANTITIES = {"N", "correct", "by_chance", "chance", "truth_spread", "pred_spread"}
_LAST = len(Bias._fields) + 1


def has_leave_out(query: Query) -> bool:
    """Whether the query is built from sums over classes."""
    if query.average or query.per_class or not query.metric.overall:
        return bool(query.average) and not query.metric.needs_cells
    terms = map(term, formula.names(formula.parse(query.metric.overall)))
    return all(has_leave_out(x) if isinstance(x, Query) else x in _QUANTITIES for x in terms)


class LeaveOut:
    """`classes` are those of macro and weighted averages, and `pooled` those of micro averages.

    With `heavy`, the changes of an average are those of rows that are spread over the classes.
    """

    def __init__(
        self,
        margins: Margins,
        removed: UnitMargins,
        classes: Array,
        pooled: Array,
        sizes: ClassSizes,
        heavy: HeavyRows | None = None,
    ) -> None:
        k, self.sizes, self.heavy = len(margins.TP), sizes, heavy
        self.margins, self.removed = Margins(*(part + np.zeros(k) for part in margins)), removed
        self.classes, self.pooled = (np.bincount(x, minlength=k) > 0 for x in (classes, pooled))
        self.margins.TP[np.isnan(self.margins.TP)] = 0  # the uncounted background, which is in no average
        self.after = removed.left_of(self.margins)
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
        bias = average_bias(query, margins, values, weights, self.sizes)
        if self.heavy:

            def term(m: Margins, own: Any) -> Array:
                return np.where(self.classes[own], weighted(m, own), 0.0) / total_weight[-1]

            excess, heavy = self.heavy.seen(term, self.after)
            changes = self.heavy.with_unseen(term, margins, averages[:-_LAST] - averages[-1] + excess)
            averages[:-_LAST], bias = averages[-1] + changes, bias._replace(heavy=heavy)
        averages[-_LAST:-1] += bias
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
