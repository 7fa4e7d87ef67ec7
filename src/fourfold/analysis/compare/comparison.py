"""Models set against each other on one metric. A pair is worked out when it is first asked for."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ...core.keys import GroupName
from ...metrics.catalogue import find
from ...stats.multiplicity import holm
from ..gate.evidence import Measured
from ..intervals.estimator import Estimate
from ..intervals.paired import Change
from .models import Models, Pair
from .row_changes import RecallChange, RowChanges, Scope, recall_changes

EVERY_PAIR = 10
"""Up to this many models, every pair is tested and shown. More are set against the best, so that time stays linear."""


class Difference(NamedTuple):
    """The second model less the first, with the p-value adjusted for all pairs of models.

    `winner` is 0 or 1 for the model that is clearly better (or higher), by both the test and the interval.
    """

    change: Estimate
    p_value: float
    test: str
    winner: int | None


@dataclass(frozen=True, eq=False)
class MetricComparison:
    """The models on one metric. `shown` has the indexes of those that are reported: all of them, or one pair."""

    models: Models
    metric: str
    level: float
    method: str
    shown: tuple[int, ...]
    _measured: dict[int, Measured] = field(default_factory=dict)
    _changes: dict[Pair, Change] = field(default_factory=dict)

    @classmethod
    def of(cls, models: Models, metric: str, level: float, method: str) -> MetricComparison:
        """With the first pair worked out, so that a metric that the models cannot give is refused at once."""
        comparison = cls(models, metric, level, method, tuple(range(len(models.names))))
        comparison._change(0, 1)
        return comparison

    @cached_property
    def name(self) -> str:
        return self.models.usual_name(self.metric)

    def narrowed(self, pair: Pair) -> MetricComparison:
        return replace(self, shown=pair)

    @cached_property
    def groups(self) -> dict[GroupName, MetricComparison]:
        settings: tuple[Any, ...] = self.metric, self.level, self.method, self.shown
        return {name: MetricComparison(part, *settings) for name, part in self.models.groups().items()}

    @property
    def groups_worst_first(self) -> list[GroupName]:
        """The groups, starting with the one in which the second of two models loses most."""
        first, second = self.shown
        settings = (first, second), self.metric, self.level, self.method
        changes = np.array([own.models.gain(*settings) for own in self.groups.values()])
        names = list(self.groups)
        return [
            names[at] for at in np.argsort(-changes if self.better == "lower" else changes, kind="stable")
        ]

    def _measure(self, model: int) -> Measured:
        if model not in self._measured:
            self._measured[model] = self.models.evidence(model, self.level, "auto").measure(self.metric)
        return self._measured[model]

    def estimate(self, model: int) -> Estimate:
        return self._measure(model).estimate

    @cached_property
    def better(self) -> str | None:
        return find(self.metric).metric.better if self.models.pairing else self._measure(self.shown[0]).better

    @cached_property
    def order(self) -> list[int]:
        """The models, best first. An undefined value comes last."""
        values = np.array([self.estimate(model).value for model in self.shown])
        return [
            self.shown[at] for at in np.argsort(values if self.better == "lower" else -values, kind="stable")
        ]

    @property
    def has_every_pair(self) -> bool:
        return len(self.models.names) <= EVERY_PAIR

    @property
    def pairs(self) -> list[Pair]:
        """Every pair or, of many models, the best with each other one."""
        if len(self.shown) <= EVERY_PAIR:
            return list(combinations(self.shown, 2))
        return [(self.order[0], other) for other in self.order[1:]]

    def _change(self, first: int, second: int) -> Change:
        if first > second:
            (value, low, high), p_value, test = self._change(second, first)
            return Change(Estimate(0.0 - value, -high, -low), p_value, test)
        if (first, second) not in self._changes:
            self._changes[first, second] = self.models.change(
                (first, second), self.metric, self.level, self.method
            )
        return self._changes[first, second]

    @cached_property
    def _holm(self) -> dict[Pair, float]:
        pairs = list(combinations(range(len(self.models.names)), 2))
        return dict(zip(pairs, holm([self._change(*pair).p_value for pair in pairs]).tolist(), strict=True))

    def difference(self, first: int, second: int) -> Difference:
        """The second model less the first, adjusted by Holm's method or, of many models, by Bonferroni's."""
        change, p_value, test = self._change(first, second)
        if self.has_every_pair:
            p_value = self._holm[min(first, second), max(first, second)]
        else:
            p_value = float(
                np.minimum(p_value * len(self.models.names) * (len(self.models.names) - 1) / 2, 1)
            )
        clear = p_value < 1 - self.level and not change.low <= 0 <= change.high
        winner = int((change.value > 0) != (self.better == "lower")) if clear else None
        return Difference(change, p_value, test, winner)

    @cached_property
    def close_to_best(self) -> list[int]:
        """The models that the best is not clearly better than."""
        best, *others = self.order
        return [other for other in others if self.difference(best, other).winner != 0]

    @property
    def winner(self) -> int | None:
        """The model that is clearly better than every other."""
        if len(self.shown) > 2:
            return None if self.close_to_best else self.order[0]
        place = self.difference(*self.shown).winner
        return None if place is None else self.shown[place]

    @cached_property
    def scope(self) -> Scope:
        return Scope.of(find(self.metric), self.models.counts)

    def row_changes(self, first: int, second: int) -> RowChanges | None:
        rows = self.models.rows((first, second))
        return rows and RowChanges.of(rows, self.scope, len(self.models.meta.labels))

    def recall_changes(self, first: int, second: int) -> list[RecallChange]:
        rows, k = self.models.rows((first, second)), len(self.models.meta.labels)
        return recall_changes(rows, k, self.level, self.method == "exact") if rows else []
