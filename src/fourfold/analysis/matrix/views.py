"""The matrix as tables and pictures show it: every cell, the most confused classes, or the errors alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array
from ...metrics import compute
from ...metrics.cells import Cells
from ...metrics.formula import divide
from .confusions import cell_amounts, class_shares, cluster_order, has_order, most_confused


def uncounted_class(counts: Counts) -> int | None:
    """The background of entities or boxes, whose cell on the diagonal nothing counts."""
    return None if counts.counts_negatives else counts.background_index


class DenseMatrix(NamedTuple):
    """Every cell, with truth in rows. The diagonal cell of an `uncounted` class is unknown, though it holds 0."""

    amounts: Array
    uncounted: int | None = None

    @classmethod
    def of(cls, counts: Counts) -> DenseMatrix:
        return cls(counts.dense(), uncounted_class(counts))

    @property
    def with_totals(self) -> Array:
        """The amounts, with a last row and a last column of totals."""
        cells = self.amounts
        return np.vstack([np.column_stack([cells, cells.sum(1)]), np.append(cells.sum(0), cells.sum())])

    def shares(self, of: str) -> Array:
        """Each cell's part of its row ("truth"), of its column ("pred") or of "all"."""
        return compute.shares(self.amounts, of)

    def rates(self, of: str) -> Array:
        """`shares`, but NaN in a row or column whose total lacks the uncounted cell."""
        shares = self.shares(of)
        if self.uncounted is not None and of != "all":
            (shares.T if of == "pred" else shares)[self.uncounted] = np.nan
        return shares


class ConfusedClasses(NamedTuple):
    """The cells among some `classes`, and their `shares` of each whole true class.

    `covered` is the part of all the matrix's `errors` that they hold.
    """

    classes: Sequence[int]
    amounts: Array
    shares: Array
    errors: float
    covered: float


def confused_classes(counts: Counts, most: int) -> ConfusedClasses:
    """The classes with most errors among them: in the user's order or else by cluster, with any background last."""
    classes = most_confused(counts, most)
    classes.sort(key=None if counts.ordered else lambda at: at == counts.background_index)
    truth, pred = np.meshgrid(classes, classes, indexing="ij")
    amounts, cells = cell_amounts(counts, truth, pred), Cells.of(counts)
    errors = cells.margins.FN.sum()
    shares, covered = divide(amounts, cells.support[truth]), divide(amounts[truth != pred].sum(), errors)
    return ConfusedClasses(classes, amounts, np.nan_to_num(shares), float(errors), float(covered))


class ErrorCells(NamedTuple):
    """The wrong cells, in ascending order of their `shares` of the true class. They add up to `total`.

    `order` has the classes side by side with those that they are confused with, unless they are `ordered`
    already, and then any column of missing predictions. `rows` and `columns` are positions in it.
    """

    order: Sequence[int]
    ordered: bool
    rows: Array
    columns: Array
    amounts: Array
    shares: Array
    total: float


def error_cells(counts: Counts) -> ErrorCells:
    order = [*cluster_order(counts), *[counts.k] * bool(counts.unanswered)]
    wrong, shares = np.flatnonzero(counts.truth != counts.pred), class_shares(counts)
    wrong = wrong[np.argsort(shares[wrong], kind="stable")]
    place, amounts = np.argsort(order), counts.amount[wrong]
    rows, columns = place[counts.truth[wrong]], place[counts.pred[wrong]]
    return ErrorCells(order, has_order(counts), rows, columns, amounts, shares[wrong], amounts.sum().item())
