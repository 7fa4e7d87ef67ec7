"""The jackknife and the bootstrap of a matrix's metrics, or of their difference between two models."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.keys import CLUSTER, PRED, TRUTH
from ...core.mass import Array, Mass, collapse
from ...metrics.bins import sum_by
from ...metrics.catalogue import Query
from ...metrics.cells import Cells, row_unit
from ...metrics.compute import evaluate
from ...metrics.formula import divide
from ...stats import bootstrap
from ...stats.cumulants import Uncertainty
from ...stats.jackknife import Jackknife
from ...stats.sample import PseudoRows, Sample, Units
from ...stats.unseen import WeightBasis, unseen_cells, weight_basis
from .average_bias import Bias, ClassSizes
from .heavy_rows import HeavyRows
from .leave_out import LeaveOut, has_leave_out
from .outcomes import Outcomes

FEW_CLASSES = 8
"""Up to here draws are cheap, and a metric's bias is lost in its interval's width."""

_MOST_ROWS = 10**10  # beyond this, one row's effect drowns in rounding error


class Entries(NamedTuple):
    """Rows by their true class, each model's answer (`k` for none) and any cluster. Places may repeat.

    The last three fields are those of `Counts`.
    """

    k: int
    truth: Array
    answers: tuple[Array, ...]
    mass: Mass
    cluster: Array | None = None
    class_factors: Array | None = None
    background: int | None = None
    counts_negatives: bool = True

    @classmethod
    def of(cls, counts: Counts) -> Entries:
        settings = counts.class_factors, counts.background_index, counts.counts_negatives
        if not (split := counts.clusters):
            return cls(counts.k, counts.truth, (counts.pred,), counts.mass, None, *settings)
        return cls(
            counts.k, split.codes(TRUTH), (split.codes(PRED),), split.mass, split.codes(CLUSTER), *settings
        )

    def against_rest(self, index: int, factors: Array | None) -> Entries:
        """Two classes, with these `class_factors`: 1 is the class at `index`, and 0 is all the others."""
        move = np.append(np.arange(self.k) == index, 2)
        answers = tuple(move[x] for x in self.answers)
        return Entries(2, move[self.truth], answers, self.mass, self.cluster, factors)


def tables_against_rest(entries: Entries) -> Mass:
    """For each class, the first model's entries in the six cells of `against_rest`, row by row."""
    k, truth, pred = entries.k, entries.truth, entries.answers[0]
    said = (pred == truth) + 2 * (pred == k)

    def tables(amounts: Array) -> Array:
        own = np.bincount(3 * truth + said, amounts, 3 * k).reshape(k, 3)
        rest, false_alarms = own.sum(0) - own, np.bincount(pred, amounts * (said == 0), k)[:k]
        negatives = np.maximum(rest[:, 0] + rest[:, 1] - false_alarms, 1e-16 * own.sum())  # despite rounding
        return np.column_stack([negatives, false_alarms, rest[:, 2], own])

    rows, *weighted = entries.mass
    return Mass(tables(rows).astype(np.int64), *(None if x is None else tables(x) for x in weighted))


class Resampler:
    """With one model, resamples its metrics; with two, the second's less the first's."""

    def __init__(self, entries: Entries, cautious: bool) -> None:
        self.k = k = entries.k
        self.cautious = cautious
        self._settings = row_unit(entries.mass), entries.background, entries.counts_negatives
        sides, sizes = [entries.truth, *entries.answers], [k, *[k + 1] * len(entries.answers)]
        (truth, *answers), mass = collapse(sides, sizes, entries.mass)
        clusters = None
        if entries.cluster is not None:
            cell = np.ravel_multi_index((truth, *answers), sizes).searchsorted(
                np.ravel_multi_index(sides, sizes)
            )
            clusters = Units.of_clusters(entries.cluster, cell, entries.mass)
        self._basis = weight_basis(truth, answers, mass, k, entries.class_factors)
        own, given, pseudo = _pseudo_cells(truth, answers, mass, k, self._basis)
        self.sample = Sample(mass, pseudo, clusters, None if entries.class_factors is None else truth)
        self.truth = np.append(truth, own)
        self.answers = [np.append(seen, unseen) for seen, unseen in zip(answers, given, strict=True)]
        self.observed = [Cells(k, truth, pred, mass.amount, None, *self._settings) for pred in answers]

    def prefers_jackknife(self, query: Query) -> bool:
        """Whether the jackknife serves this query of the whole matrix better than draws."""
        (mass, _, clusters, strata), classes = self.sample, self.observed[0].classes
        if not has_leave_out(query) or mass.rows.sum() >= _MOST_ROWS or (clusters and strata is not None):
            return False
        if len(classes) > FEW_CLASSES:
            return True
        # Among few classes, the jackknife is thrown by a class of one row, or by a few heavy rows.
        if (np.bincount(self.observed[0].truth, mass.rows, self.k)[classes] < 2).any():
            return False
        return bool(clusters) or (len(classes) > 2 and not self.sample.unequal)

    def jackknife(self, query: Query, value: float) -> Uncertainty:
        """Around `value`, which is the query's or, with two models, the difference."""
        return self._left_out[0].uncertainty(value, *self.changes(query), self.cautious)

    def changes(self, query: Query) -> tuple[Array, tuple[float, float]]:
        """How far each of the jackknife's removals moves the query, and its least and greatest bias."""
        jackknife, models = self._left_out
        changes, bias = models[-1].changes(query)
        rows = models[0].sizes.mass.rows[self.observed[0].classes]
        # Only a test set built class by class has sizes far more even than chance. Others may be fixed or not.
        fixed = self.sample.clusters is None
        random = not fixed or (self.sample.strata is None and bool(4 * rows.var() > rows.mean()))
        for first in models[:-1]:
            before, its_bias = first.changes(query)
            changes, bias = changes - before, Bias(*np.subtract(bias, its_bias))
        predicted = fixed and any(model.sizes.predicted for model in models)
        return changes, bias.span(jackknife.bias(changes), random, fixed, self.sample.unequal, predicted)

    @cached_property
    def _left_out(self) -> tuple[Jackknife, list[LeaveOut]]:
        jackknife, models = Jackknife(self.sample, self.observed[0].truth), []
        unequal, basis = self.sample.unequal, self._basis
        for at, (pred, cells) in enumerate(zip(self.answers, self.observed, strict=True)):
            removed = Outcomes.of_matrix(self.truth, pred, self.k).by_unit(jackknife.removals, self.k)
            by_prediction = unequal and basis.pred and at == basis.model
            sizes = ClassSizes.of_matrix(cells.truth, cells.pred, self.sample.mass, self.k, by_prediction)
            heavy = HeavyRows(jackknife, removed, sizes.mass.rows, basis) if unequal else None
            models.append(LeaveOut(cells.margins, removed, cells.classes, cells.pooled_classes, sizes, heavy))
        return jackknife, models

    def draws(
        self, queries: Sequence[tuple[Query, int | None]], most: int = bootstrap.MOST
    ) -> list[bootstrap.Draws]:
        """For each query, with the class that it is about."""
        observed = self.observed[0]

        def statistics(amounts: Array) -> list[Array]:
            if self.sample.strata is not None:
                amounts = (
                    amounts * divide(observed.support, sum_by(amounts, self.truth, self.k))[..., self.truth]
                )
                amounts = np.nan_to_num(amounts)
            models = [
                Cells(self.k, self.truth, pred, amounts, observed.classes, *self._settings)
                for pred in self.answers
            ]
            values = [[evaluate(query, cells, index) for cells in models] for query, index in queries]
            with np.errstate(invalid="ignore"):
                return [x[0] if len(x) == 1 else x[1] - x[0] for x in values]

        return bootstrap.draw(self.sample, statistics, self.cautious, most)


def _pseudo_cells(
    truth: Array, answers: Sequence[Array], mass: Mass, k: int, basis: WeightBasis
) -> tuple[Array, list[Array], PseudoRows]:
    """For two models, they are rows on which only the first is wrong, and rows on which only the second is."""
    found = [unseen_cells(truth, answers, model, mass, k, basis) for model in range(len(answers))]
    if len(found) == 1:
        return found[0][0], [found[0][1]], found[0][2]
    wrong = ~np.concatenate([pseudo.right for _, _, pseudo in found])
    columns = zip(*((own, given, *pseudo[:2]) for own, given, pseudo in found), strict=True)
    own, given, rows, weight = (np.concatenate(column)[wrong] for column in columns)
    fixed = np.flatnonzero(wrong) < len(found[0][0])
    return (
        own,
        [np.where(fixed, given, own), np.where(fixed, own, given)],
        PseudoRows(rows, weight, fixed),
    )
