"""The post-stratified estimate of any figure of a table, and its interval. docs/estimate-method.md has the method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.mass import Array, Mass
from ...metrics.bins import sum_by
from ...stats import bootstrap
from ...stats.sample import Sample
from ...stats.sampling import draws_for, extreme_rows, neyman_allocation
from .entries import Entries, Figure, Labels, Table
from .sample import PartialSample, number_combinations

_BLOCK, _ALL = 1 << 20, slice(None)
_ALL_CLASSES = 8  # up to this many, every class is tried as the truth of a further label
_CELLS_TRIED, _CELLS_ADVISED, _CELLS_FOR_AN_ANSWER = 16, 100, 6
_UNSEEN_TRIED = 12  # among many classes, further unseen strata are tried together
_UNSETTLED = 0.05  # a figure has no value where skipped cells could move it by more than this


_NONE = Labels(np.empty(0, np.int64), np.empty(0, np.int64))


class _Weighted(NamedTuple):
    """The `labelled` entries times their weights, what those add up to in each stratum, and what they should.

    `total` is the size of the strata that have any.
    """

    labelled: Array
    found: Array
    sizes: Array
    total: Array


class Stratified:
    """Scales each stratum's labelled rows up to the stratum's size, in the data and in resamplings of it."""

    def __init__(self, sample: PartialSample) -> None:
        self.sample = sample
        strata, mass = sample.strata, sample.mass
        self._labels = np.bincount(strata, sample.labelled)[strata]
        # One label shows no variance, so the strata that have one vary together (collapsed strata).
        # Those with none matter only by their predictions.
        count = len(strata)
        merged = np.select(
            [self._labels == 0, self._labels == 1], [count + 1 + sample.answers, count], strata
        )
        self._stratum = np.unique(merged, return_inverse=True)[1]
        self._row_weight = sample.by_cell(mass.second) / np.maximum(sample.by_cell(mass.amount), 1e-300)
        self._row_weight[self._row_weight == 0] = 1
        self._entries = Entries.of(sample, self._stratum)
        self._data = self._entries.mass.amount.astype(float)
        self._given = Labels(sample.cell[sample.known], sample.truth[sample.known])
        self._observed = self._weigh(self._data)

    def _weigh(self, data: Array) -> _Weighted:
        """The post-stratification sums of `data`, which has an amount for each entry, over any leading axes."""
        sample, count = self.sample, int(self._stratum.max()) + 1
        if sample.population is None:
            sizes = sum_by(data, self._stratum[self._entries.cell], count)
            sizes *= sample.sizes.sum() / sizes.sum(-1, keepdims=True)
        else:
            sizes = sum_by(sample.population, self._stratum, count)
        labelled = data[..., self._entries.known] * self.sample.weights[self._given.cell]
        found = sum_by(labelled, self._stratum[self._given.cell], count)
        return _Weighted(labelled, found, sizes, (sizes * (found > 0)).sum(-1))

    def _expand(
        self,
        base: _Weighted,
        more: Labels = _NONE,
        amounts: Array = _NONE.cell,
        entries: Array | slice = _ALL,
    ) -> Table:
        """The table of all the rows, or its `entries`, with these `amounts` of `more` labels beside those of `base`."""
        given = self._given.take(entries)
        cell, truth = given.join(more)
        strata, stratum = np.unique(self._stratum[cell], return_inverse=True)
        added = amounts * (self._row_weight * self.sample.weights)[more.cell]
        found = base.found[..., strata] + sum_by(added, stratum[len(given.cell) :], len(strata))
        scaled = (base.sizes[..., strata] / np.where(found > 0, found, np.inf))[..., stratum]
        scaled[..., : len(given.cell)] *= base.labelled[..., entries]
        scaled[..., len(given.cell) :] *= added
        return truth, cell, scaled

    def _computed(self, figure: Figure, base: _Weighted, more: Labels, amounts: Array) -> Array:
        """The figure of `_expand`'s table. True negatives are one entry, so that one class costs its own few."""
        if figure.cells is None or figure.cells.all():
            return figure.compute(*self._expand(base, more, amounts))
        entries = np.flatnonzero(figure.cells[self._given.cell] | (self._given.truth == figure.label))
        truth, cell, scaled = self._expand(base, more, amounts, entries)
        rest = base.total - scaled[..., ~self.sample.unseen[cell]].sum(-1)
        scaled = np.concatenate([scaled, np.where(rest > 1e-12 * base.total, rest, 0)[..., None]], -1)
        return figure.compute(
            np.append(truth, not figure.label), np.append(cell, figure.cells.argmin()), scaled
        )

    @cached_property
    def table(self) -> Table:
        """The estimated (truth, cell, amounts). Unseen cells are left out."""
        return self._expand(self._observed)

    @cached_property
    def _rarest_and_commonest(self) -> tuple[int, int]:
        support = np.bincount(self.table[0], self.table[2], self.sample.k)[: self.sample.k]
        return int(np.where(support > 0, support, np.inf).argmin()), int(support.argmax())

    def _candidate_labels(self, figure: Figure, cells: Array) -> Labels:
        """For each of the cells, the truths that could move the figure most."""
        k = self.sample.k
        if k <= _ALL_CLASSES:
            truths = np.tile(np.arange(k), (len(cells), 1))
        else:
            usual = np.tile([0, k - 1, *self._rarest_and_commonest, figure.label or 0], (len(cells), 1))
            truths = np.hstack([np.minimum(self.sample.preds[:, cells].T, k - 1), usual])
        return Labels(np.repeat(cells, truths.shape[1]), truths.ravel())

    def _with_each(
        self, figure: Figure, labels: Labels, others: float = 0.0, trial: Array | None = None
    ) -> Array:
        """The figure after each label is added, or all those of each `trial`, while the rest count as `others`."""
        trial = np.arange(len(labels.cell)) if trial is None else trial
        values = [
            self._computed(figure, self._observed, labels, np.where(chosen[:, trial], 1.0, others))
            for chosen in _identity(trial.max() + 1, len(trial) + len(self._data) + self.sample.k)
        ]
        return np.concatenate(values)

    @cached_property
    def _by_weight(self) -> tuple[Array, Array, Array]:
        """What one more label would weigh in each cell; the cells by prediction and weight; and their ranks there."""
        sample = self.sample
        weight = sample.weights * self._row_weight * self._labels / (self._labels + 1)
        order = np.lexsort((-sample.sizes, -weight, sample.answers))
        rank = np.arange(len(order)) - np.searchsorted(sample.answers[order], sample.answers[order])
        return weight, order, rank

    def _influential(self, figure: Figure, most: int) -> Array:
        """The cells in which one more label weighs most, some for each prediction."""
        sample, (weight, order, rank) = self.sample, self._by_weight
        cells = order[
            (rank < max(most // (sample.answers.max() + 1), _CELLS_FOR_AN_ANSWER)) & ~sample.unseen[order]
        ]
        about = (sample.preds[:, cells] == figure.label).any(0)
        return cells[np.lexsort((-weight[cells], ~about))[:most]]

    def _bounds(self, figure: Figure) -> list[Labels]:
        """The truths for the unseen cells that make the figure lowest, and those that make it highest.

        Among many classes, only the largest strata and those that predict the figure's class are tried one by one.
        The others are one `part`, and all take the same kind of truth.
        """
        sample, unseen = self.sample, np.flatnonzero(self.sample.unseen)
        if not len(unseen):
            return [_NONE]
        cells = unseen[np.unique(self._stratum[unseen], return_index=True)[1]]
        labels, part = self._candidate_labels(figure, cells), np.arange(len(cells))
        if sample.k > _ALL_CLASSES:
            of_class = (sample.preds[:, cells] == figure.label).any(0)
            order = np.lexsort((-self._observed.sizes[self._stratum[cells]], ~of_class))
            part = np.minimum(order.argsort(), _UNSEEN_TRIED + of_class.sum())
        choices = len(labels.cell) // len(cells)
        trial = (choices * part[:, None] + np.arange(choices)).ravel()
        values = self._with_each(figure, labels, 1e-6, trial).reshape(-1, choices)
        return [labels.take(np.arange(len(cells)) * choices + at[part]) for at in _extremes(values)]

    def span(self, figure: Figure) -> list[float]:
        """The least and the greatest estimate that the truths of the unseen cells could give."""
        bounds = self._bounds(figure)
        return sorted(float(self._computed(figure, self._observed, x, np.ones(len(x.cell)))) for x in bounds)

    def value(self, figure: Figure) -> float:
        """The estimate. It is NaN where it would rest on a guess about cells that were skipped."""
        value = float(figure.compute(*self.table))
        if not self.sample.unseen.any():
            return value
        low, high = self.span(figure)
        if self.sample.skipped and not high - low <= _UNSETTLED * max(1.0, abs(high)):
            return np.nan
        return value if np.isnan(low + high) else float(np.clip(value, low, high))

    def draws(self, figures: Sequence[Figure], cautious: bool, most: int) -> list[bootstrap.Draws]:
        """Bayesian-bootstrap draws of each figure.

        The draws share one further label between where it lowers the figure most and where it raises it most.
        That allows for outcomes that the sample missed by luck, without piling up over the cells as a prior
        on each would. Unseen cells take their worst truth for the lower limit, and their best for the upper.
        """
        supposed = [(x, self._extreme_labels(x).join(bound)) for x in figures for bound in self._bounds(x)]
        unseen = len(supposed[0][1].cell) - 2

        def statistics(amounts: Array) -> list[Array]:
            more = np.concatenate([amounts[..., -2:], np.ones((*amounts.shape[:-1], unseen))], -1)
            base = self._weigh(amounts[0, :, :-2])  # the two limits' draws differ only in the further label
            return [self._computed(x, base, labels, more) for x, labels in supposed]

        sample = Sample(self._resampled, extreme_rows(cautious), self._entries.units)
        most = min(most, draws_for(len(self._data)))
        whole = any(figure.cells is None for figure in figures)
        drawn = bootstrap.draw(sample, statistics, cautious, most, 5 * self.sample.k * whole)
        pairs = zip(drawn[::2], drawn[1::2], strict=True) if unseen else zip(drawn, drawn, strict=True)
        return [worst._replace(upper=best.upper) for worst, best in pairs]

    def _extreme_labels(self, figure: Figure) -> Labels:
        """The one further label that would lower the figure most, and the one that would raise it most."""
        labels = self._candidate_labels(figure, self._influential(figure, _CELLS_TRIED))
        return labels.take(np.array(_extremes(self._with_each(figure, labels))))

    @cached_property
    def _resampled(self) -> Mass:
        """The entries, with the variance to resample them at."""
        sample = self.sample
        # Resampling n labels finds (n - 1) / (n + 1) of their variance. The further label makes that up
        # for a few strata, so many are resampled as if each had up to two labels fewer.
        strata = len(np.unique(sample.strata[self._labels > 1]))
        fewer = (2 - 4 / max(strata, 2)) * (1 - sample.labelled / sample.rows)
        factor = np.where(self._labels > 1, self._labels / np.maximum(self._labels - fewer, 0.5), 1.0)
        cell, known, mass, _ = self._entries
        return Mass(mass.rows, self._data, mass.second * np.where(known, factor[cell], 1.0))

    def standard_error(self, figure: Figure) -> float:
        """The textbook standard error of a stratified sample, by linearisation (Cochran 1977, chapter 5)."""
        sample, (cell, known, mass, units) = self.sample, self._entries
        stratum, sizes, amounts = self._stratum[cell], self._observed.sizes, self.table[2]
        labels = np.bincount(self._stratum, sample.labelled)[stratum[known]]
        if (labels < 2).any() or sample.unseen.any():
            return np.nan
        slopes = self._slopes(figure)
        means = np.bincount(stratum[known], slopes * amounts, len(sizes)) / sizes
        # A row adds to its stratum's size, unless that was given. A label also shifts the stratum's mean.
        influence = (means - np.average(means, weights=sizes))[stratum] * (sample.population is None)
        influence[known] += (slopes - means[stratum[known]]) * amounts / self._data[known]
        influence[known] *= np.sqrt(labels / (labels - 1))
        if units is None:
            return float(np.sqrt(influence**2 @ mass.second))
        return float(
            np.sqrt(units.times @ np.bincount(units.unit, influence[units.cell] * units.amount) ** 2)
        )

    def _slopes(self, figure: Figure) -> Array:
        """The figure's derivative by each amount of the estimated table."""
        truth, cell, amounts = self.table
        keys = (
            [truth, cell]
            if figure.cells is None
            else [truth == figure.label, (cell + 1) * figure.cells[cell]]
        )
        kind = number_combinations(keys)
        first, sums = np.unique(kind, return_index=True)[1], np.bincount(kind, amounts)
        changes = [
            np.subtract(
                *(figure.compute(truth[first], cell[first], sums * (1 + x * chosen)) for x in (1e-5, -1e-5))
            )
            for chosen in _identity(len(sums), len(sums) + self.sample.k)
        ]
        return (np.concatenate(changes) / (2e-5 * sums))[kind]

    def next_labels(self, figure: Figure, budget: int) -> Array:
        """How many of `budget` more labels each cell should get, to narrow the figure's interval most."""
        sample, spread = self.sample, np.zeros(len(self.sample.weights))
        unseen = np.flatnonzero(sample.unseen)
        cells = np.append(
            self._influential(figure, _CELLS_ADVISED),
            unseen[np.argsort(-sample.sizes[unseen])[:_CELLS_ADVISED]],
        )
        labels = self._candidate_labels(figure, cells)
        values = np.nan_to_num(self._with_each(figure, labels, 1e-6)).reshape(len(cells), -1)
        seen = (sample.cell * (sample.k + 2) + sample.truth, labels.cell * (sample.k + 2) + labels.truth)
        at = np.minimum(np.searchsorted(*seen), len(sample.cell) - 1)
        chances = np.where(seen[0][at] == seen[1], sample.mass.rows[at], 0).reshape(values.shape)
        chances = chances + 1 / values.shape[1]
        chances /= chances.sum(1, keepdims=True)
        deviations = values - (chances * values).sum(1, keepdims=True)
        share = sample.sizes / np.bincount(self._stratum, sample.sizes)[self._stratum]
        stratum_labels = np.bincount(self._stratum, sample.labelled)[self._stratum]
        spread[cells] = np.sqrt((chances * deviations**2).sum(1)) * (share * (stratum_labels + 1))[cells]
        spread[spread < 1e-5 * spread.max()] = 0
        return neyman_allocation(
            spread, sample.labelled, np.minimum(sample.rows - sample.labelled, budget), budget
        )


def _extremes(values: Array) -> tuple[Array, Array]:
    """Where the lowest and the highest defined values are, along the last axis."""
    undefined = np.isnan(values)
    return np.where(undefined, np.inf, values).argmin(-1), np.where(undefined, -np.inf, values).argmax(-1)


def _identity(count: int, width: int) -> Iterator[Array]:
    """The lines of an identity matrix, in blocks that stay small when each line becomes `width` numbers."""
    size = max(_BLOCK // width, 1)
    for start in range(0, count, size):
        yield np.eye(min(size, count - start), count, start, dtype=bool)
