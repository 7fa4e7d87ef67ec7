"""Which rows a second model fixed and which it broke, in all and class by class."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array
from ...metrics.catalogue import Query
from ...metrics.compute import class_index
from ...stats.multiplicity import holm
from ...stats.paired import mcnemar
from ..intervals.paired import Rows, discordant
from ..intervals.shares import as_share


class Scope(NamedTuple):
    """The rows that a metric's test counts: all, or those of the class at `place`, or those of the other classes."""

    rows: Literal["all", "class", "rest"] = "all"
    place: int | None = None

    @classmethod
    def of(cls, query: Query, counts: Counts) -> Scope:
        share = as_share(query) if query.per_class else None
        if not (share and share.within_class):
            return cls()
        return cls("class" if "TP" in share.hits + share.misses else "rest", class_index(query, counts))

    def moves(self, truth: Array, first: Array, second: Array, k: int) -> Array:
        """For each row, 1 where it was fixed, -1 where it was broken, else 0. An answer of `k` is none."""
        if self.rows == "rest":
            was, now = ((truth != self.place) & (x != self.place) & (x != k) for x in (first, second))
        else:
            was, now = ((x == truth) & (self.rows == "all" or truth == self.place) for x in (first, second))
        return now.astype(np.int8) - was


class RowChanges(NamedTuple):
    """Within the `scope`, the rows that only the second model got right, and those that only the first did."""

    fixed: int
    broken: int
    scope: Scope

    @classmethod
    def of(cls, rows: Rows, scope: Scope, k: int) -> RowChanges:
        moves = scope.moves(rows.truth, rows.first, rows.second, k)
        return cls(int(rows.mass.rows[moves > 0].sum()), int(rows.mass.rows[moves < 0].sum()), scope)


class RecallChange(NamedTuple):
    """The recall of the class at index `truth` under each model. `p_value` is adjusted over all classes (Holm)."""

    truth: int
    rows: int
    first: float
    second: float
    fixed: int
    broken: int
    p_value: float
    clear: bool


def recall_changes(rows: Rows, k: int, level: float, exact: bool) -> list[RecallChange]:
    """Each true class: those that clearly got worse, those that clearly got better, then the rest from the worst."""
    was, now = rows.first == rows.truth, rows.second == rows.truth
    classes = np.unique(rows.truth)

    def total(values: Array) -> Array:
        return np.bincount(rows.truth, values, k)[classes]

    gained, lost, _ = (x[classes] for x in discordant(rows, rows.truth, k, was, now))
    p_values = holm(mcnemar(gained, lost, exact))
    before, after = (total(rows.mass.amount * right) / total(rows.mass.amount) for right in (was, now))
    size, fixed, broken = (total(rows.mass.rows * x).astype(int) for x in (True, now & ~was, was & ~now))
    clear, change = p_values < 1 - level, after - before
    order = np.lexsort((np.where(clear, -abs(change), change), change > 0, change == 0, ~clear))
    columns = (classes, size, before, after, fixed, broken, p_values, clear)
    return list(map(RecallChange, *(column[order].tolist() for column in columns)))
