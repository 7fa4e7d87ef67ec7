"""Why a metric differs between two stretches of time: the mix of classes, the mix of groups, or the error rates.

The joint distribution is a product of those three, and each one's part is its Shapley value: the mean effect of
exchanging it, over every order of exchanging them (Das Gupta's standardisation).
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.keys import CLUSTER, PRED, SCORE, TRUTH, GroupName, by_value
from ...core.labels import Label
from ...core.mass import Array, Mass
from ...metrics.catalogue import Query
from ...metrics.formula import divide
from ...stats.levels import z_value
from .periods import PeriodTable
from .scored import counts_of, metric_value, score_influence
from .series import influence, value_of

Cause = Literal["class_mix", "group_mix", "error_rates"]

_FEWEST_GROUP_ROWS = 20
_LEAST_PART = 0.25


class Shift(NamedTuple):
    """A figure of one class or group, before and after: its share of the rows, its recall, or the metric itself."""

    name: Label | GroupName
    before: float
    after: float


class Attribution(NamedTuple):
    """The `parts` add up to the change. `label` and `group` are where the largest lies, if it clearly lies anywhere."""

    cause: Cause
    parts: Mapping[Cause, float]
    label: Shift | None
    group: Shift | None


def explain_change(periods: PeriodTable, before: Array, after: Array, query: Query) -> Attribution:
    """Why the metric differs between the periods with the indexes `before` and those `after`."""
    decomposition = _Decomposition(periods.within(np.append(before, after)), after, query)
    parts = decomposition.parts()
    direction = np.sign(sum(parts.values()))
    cause = max(parts, key=lambda name: direction * parts[name])
    label = group = None
    if cause == "class_mix":
        label = decomposition.class_share(direction)
    elif cause == "group_mix":
        group = decomposition.group_share(direction)
    else:
        label, group = decomposition.class_recall(direction), decomposition.group_metric(direction)
    return Attribution(cause, parts, label, group)


class _Decomposition:
    """Entries by group, truth and prediction, or score. `share` and `rows` have those before, then those after."""

    def __init__(self, periods: PeriodTable, after: Array, query: Query) -> None:
        table = periods.table
        self.query, self.counts = query, Counts.of(table)
        group, self.groups = _group_codes(periods)
        answer = SCORE if query.metric.needs_scores else PRED
        width = max(len(table.columns[answer].values), self.counts.k + 1)
        codes, first, entry = np.unique(
            (group * self.counts.k + table.codes(TRUTH)) * width + table.codes(answer), True, True
        )
        strata, self.pred = np.divmod(codes, width)
        self.entries = table.drop([CLUSTER]).where(first)
        self.group, self.truth = np.divmod(strata, self.counts.k)
        self.stratum = np.unique(strata, return_inverse=True)[1]
        mass = table.mass.sum_by(entry + len(codes) * np.isin(periods.index, after), 2 * len(codes))
        amount, squares = mass.amount.reshape(2, -1).astype(float), mass.second.reshape(2, -1)
        self.share = amount / amount.sum(1, keepdims=True)
        self.rows = divide(_totals(amount, self.stratum) ** 2, _totals(squares, self.stratum))
        self.score = np.zeros(len(codes))
        self.score[entry] = (
            score_influence(query, table)[1] if answer == SCORE else influence(query, self.counts, table)
        )
        self.strata = _totals(self.share, self.stratum)
        self.rates = _conditional(self.share, self.strata)

    def _value(self, amount: Array) -> float:
        if self.query.metric.needs_scores:
            table = replace(self.entries, mass=Mass(self.entries.mass.rows, amount, amount**2))
            return metric_value(self.query, counts_of(table.where(amount > 0)))
        return float(value_of(self.query, self.counts, self.truth, self.pred, amount))

    def parts(self) -> dict[Cause, float]:
        # A shift in either mix drags the other along, but never by more than its own divergence.
        by_group = self._divergence(self.group) > self._divergence(self.truth) and len(self.groups) > 1
        leading = _totals(self.share, self.group if by_group else self.truth)
        factors = (leading, _conditional(self.strata, leading), self.rates)
        values = [
            self._value(factors[0][a] * factors[1][b] * factors[2][c])
            for a, b, c in product((0, 1), repeat=3)
        ]
        cube, weights = np.reshape(values, (2, 2, 2)), np.array([[2, 1], [1, 2]]) / 6
        first, second, rates = (
            float(np.nansum(np.diff(cube, axis=at).squeeze() * weights)) for at in range(3)
        )
        classes, groups = (second, first) if by_group else (first, second)
        mixes: dict[Cause, float] = {"class_mix": classes, **({"group_mix": groups} if self.groups else {})}
        return mixes | {"error_rates": rates}

    def _divergence(self, unit: Array) -> float:
        """The chi-squared statistic for a change in the units' shares, less what chance alone gives."""
        before, after = (np.bincount(unit, side) for side in self.share)
        sizes = [np.nansum(side[np.unique(self.stratum, return_index=True)[1]]) for side in self.rows]
        distance = np.nansum(divide(2 * (after - before) ** 2, before + after))
        return float(distance / (1 / sizes[0] + 1 / sizes[1]) - np.count_nonzero(before + after))

    def _moved_most(self, unit: Array, direction: float) -> tuple[int, float, float]:
        """The class or group whose share explains most, preferring one that grew, with both its shares."""
        before, after = (np.bincount(unit, side) for side in self.share)
        score = self.score - self.score @ self.share.mean(0)
        mean = divide(np.bincount(unit, score * self.share.sum(0)), before + after)
        effect = np.nan_to_num(direction * (after - before) * mean)
        grew = (after > before) & (effect > _LEAST_PART * effect.sum())
        at = int(np.where(grew, effect, -np.inf).argmax() if grew.any() else effect.argmax())
        return at, float(before[at]), float(after[at])

    def class_share(self, direction: float) -> Shift:
        at = self._moved_most(self.truth, direction)[0]
        if self.counts.k == 2 and self.counts.positive_index is not None:
            at = self.counts.positive_index
        return Shift(self.counts.labels[at], *self.share[:, self.truth == at].sum(1).tolist())

    def group_share(self, direction: float) -> Shift | None:
        at, before, after = self._moved_most(self.group, direction)
        return Shift(self.groups[at], before, after) if at < len(self.groups) else None

    def _changed_most(self, unit: Array, direction: float) -> int | None:
        """The unit whose rates moved the metric clearly more, row for row, than those of the others did."""
        size, rates = self.strata.mean(0), self.rates.mean(0)
        residual = self.score - _totals(rates * self.score, self.stratum)
        own = (
            direction * size * self.score * (self.rates[1] - self.rates[0]),
            size**2 * rates * residual**2 * np.nan_to_num((1 / self.rows).sum(0)),
            size * rates * (self.score != 0),
        )
        effect, variance, rows = (np.bincount(unit, part) for part in own)
        other_effect, other_variance, other_rows = (x.sum() - x for x in (effect, variance, rows))
        if np.count_nonzero(rows) == 1:
            return int(rows.argmax())
        lead = divide(effect, rows) - divide(other_effect, other_rows)
        z = divide(lead, np.sqrt(divide(variance, rows**2) + divide(np.abs(other_variance), other_rows**2)))
        clear = (z > z_value(1 - 0.05 / len(z))) & (effect > _LEAST_PART / 2 * effect.sum())
        return int(np.where(clear, effect, -np.inf).argmax()) if clear.any() else None

    def class_recall(self, direction: float) -> Shift | None:
        if self.query.metric.needs_scores or (at := self._changed_most(self.truth, direction)) is None:
            return None
        own = self.share * (self.truth == at)
        return Shift(self.counts.labels[at], *divide(own @ (self.pred == at), own.sum(1)).tolist())

    def group_metric(self, direction: float) -> Shift | None:
        at = self._changed_most(self.group, direction) if len(self.groups) > 1 else None
        if at is None or at == len(self.groups):
            return None
        return Shift(self.groups[at], *map(self._value, self.share * (self.group == at)))


def _group_codes(periods: PeriodTable) -> tuple[Array, Sequence[Label | GroupName]]:
    """Each entry's group. Those too small to have rates of their own share the code past the last name."""
    table, keys = periods.table, periods.table.keys("group")
    groups = table.entries_by(keys) if keys else {}
    large = {name: own for name, own in groups.items() if table.mass.rows[own].sum() >= _FEWEST_GROUP_ROWS}
    codes = np.full(len(table), len(large))
    for at, entries in enumerate(large.values()):
        codes[entries] = at
    return codes, list(by_value(large))


def _totals(values: Array, unit: Array) -> Array:
    """For each entry on the last axis, the total of its unit."""
    return np.apply_along_axis(lambda own: np.bincount(unit, own)[unit], -1, values)


def _conditional(part: Array, whole: Array) -> Array:
    """`part / whole` before and after. A side with no such rows takes the other's, so a new class is mix."""
    shares = divide(part, whole)
    return np.where(np.isnan(shares), shares[::-1], shares)
