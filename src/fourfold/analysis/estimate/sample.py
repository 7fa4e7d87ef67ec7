"""A table known for all the rows, with the truth for a sample within its cells."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from ...core.mass import Array, Mass, collapse, rank_combinations
from ...core.table import CountTable
from ...stats.sample import Units
from ...stats.sampling import equal_rates
from .strata import deviance, find_strata

_SPARSE = 5  # a cell that expects fewer labels may be pooled
_EXPECTED_IF_SKIPPED = 7  # rows that expect this many labels get none about once in 1,000 samples
_CLEAR_Z = 3
_UNEQUAL = 0.01  # the p-value below which cells are taken as labelled at different rates, and never pooled


@dataclass(frozen=True, eq=False)
class PartialSample:
    """Rows counted by their cell and their truth.

    A cell is a combination of what is known for every row: `preds` (a line for each model), `judge` and
    `group` hold each cell's codes. `cell`, `truth` and `mass` describe the entries, and a class code of `k`
    means missing, and a truth of `k + 1` ignored. `population` has the cells' sizes where those were given
    rather than counted. `verdicts` has the class of each of the judge's codes, or `k` where the judge named none.
    Without `pools_predictions`, no stratum has more than one prediction.
    """

    k: int
    preds: Array
    judge: Array
    group: Array
    cell: Array
    truth: Array
    mass: Mass
    units: Units | None = None
    population: Array | None = None
    verdicts: Array | None = None
    pools_predictions: bool = True

    @classmethod
    def of(
        cls,
        k: int,
        truth: Array,
        preds: Sequence[Array],
        mass: Mass,
        judge: Array | None = None,
        group: Array | None = None,
        cluster: Array | None = None,
    ) -> PartialSample:
        """From columns of codes, which may repeat."""
        keys = [np.zeros_like(truth) if key is None else key for key in (*preds, judge, group)]
        cell = number_combinations(keys)
        first = np.unique(cell, return_index=True)[1]
        (cells, truths), merged = collapse([cell, truth], [len(first), k + 2], mass)
        units = None
        if cluster is not None:
            entry = np.searchsorted(cells * (k + 2) + truths, cell * (k + 2) + truth)
            units = Units.of_clusters(number_combinations([cluster]), entry, mass)
        codes = np.array([key[first] for key in keys], np.int64)
        return cls(k, codes[:-2], codes[-2], codes[-1], cells, truths, merged, units)

    def with_population(self, sizes: Array) -> PartialSample:
        """The sample of one model, whose predicted classes have these sizes. An unsampled class gets a cell."""
        cells = np.append(self.preds[0], np.setdiff1d(np.flatnonzero(sizes), self.preds[0]))
        none = np.zeros_like(cells)
        return replace(self, preds=cells[None], judge=none, group=none, population=sizes[cells])

    @cached_property
    def known(self) -> Array:
        """Which entries have a truth, even an ignored one."""
        return self.truth != self.k

    @cached_property
    def ignores(self) -> bool:
        return bool((self.truth > self.k).any())

    def by_cell(self, values: Array) -> Array:
        return np.bincount(self.cell, values, len(self.group))

    @cached_property
    def labelled(self) -> Array:
        """Each cell's rows with a truth."""
        return self.by_cell(self.mass.rows * self.known)

    @cached_property
    def rows(self) -> Array:
        """Each cell's rows. A population is taken as too large to run out."""
        counted = self.by_cell(self.mass.rows)
        return counted if self.population is None else np.full(len(counted), np.inf)

    @cached_property
    def sizes(self) -> Array:
        """What each cell stands for: its rows, their weight, or its population."""
        return self.by_cell(self.mass.amount) if self.population is None else self.population

    @cached_property
    def answers(self) -> Array:
        """A number for each cell, shared by the cells that have the same predictions."""
        return number_combinations(list(self.preds))

    @cached_property
    def judged(self) -> Array | None:
        """Each cell's class by the judge."""
        return None if self.verdicts is None else self.verdicts[self.judge]

    @cached_property
    def _disputed(self) -> Array:
        """Whether the judge differs from the first model. With two classes, their own codes say as much."""
        if self.judged is None or self.k <= 2:
            return np.zeros_like(self.group)
        return (self.judged != self.preds[0]).astype(np.int64)

    @cached_property
    def labelled_by_dispute(self) -> bool:
        """Whether disputed rows clearly have more or fewer labels than the other rows of their predictions."""
        rate = (np.bincount(self.answers, self.labelled) / np.bincount(self.answers, self.rows))[self.answers]
        expected = float(self._disputed @ (rate * self.rows)) if self._disputed.any() else 0.0
        return bool((self._disputed @ self.labelled - expected) ** 2 > _CLEAR_Z**2 * expected)

    @cached_property
    def strata(self) -> Array:
        """Each cell's stratum, within which the labelled rows stand for all.

        A cell is its own stratum, unless the cells with no label hold more rows than one label stands for.
        Then the sparse cells are pooled across as few keys as mends that, but never across a key on which
        the rate of labelling clearly depends. Cells that the judge disputes are the last to join the others.
        """
        best = np.arange(len(self.group))
        if self.population is not None or self.labelled.all() or not self.labelled.any():
            return best
        tolerated = self.rows.sum() / self.labelled.sum()
        # Pooling the cells that were merely unlucky would bias the pool, so sizes decide.
        bands = self._rate_bands()
        rate = np.bincount(bands, self.labelled) / np.bincount(bands, self.rows)
        sparse = self.rows * rate[bands] < _SPARSE
        apart = [bands] if self.pools_predictions else [bands, self.answers]
        fewer_keys = (x for size in (2, 1, 0) for x in combinations(self._keys, size))
        for kept in [*((*x, self._disputed) for x in fewer_keys), ()]:
            if self._unrepresented(best) <= tolerated:
                break
            pools = number_combinations([np.where(sparse, 0, np.arange(len(best)) + 1), *apart, *kept])
            mends = self._unrepresented(pools) < self._unrepresented(best)
            if mends and self._at_one_rate(pools):
                best = pools
        return best

    @cached_property
    def _keys(self) -> tuple[Array, ...]:
        """What labelling may go by. Of several models, one alone often chose the rows: the one that fits best."""
        if len(self.preds) == 1:
            return self.answers, self.judge, self.group

        def misfit(pred: Array) -> float:
            return float(deviance(np.bincount(pred, self.labelled), np.bincount(pred, self.rows)).sum())

        return self.answers, min(self.preds, key=misfit), self.judge, self.group

    def _rate_bands(self) -> Array:
        """The cells in bands of clearly different rates: by a key's value, by how common that is, or by dispute."""
        cells, keys = np.arange(len(self.group)), self._keys
        levels = [self._disputed, *(np.bincount(key, self.rows)[key] for key in keys)]
        values = np.concatenate([len(keys) * key + at for at, key in enumerate(keys)])
        return find_strata(self.labelled, self.rows, levels, (np.tile(cells, len(keys)), values))

    def _at_one_rate(self, pools: Array) -> bool:
        """Whether the cells of each pool may have been labelled at one rate.

        They are also tested by each key alone, since many tiny cells would drown a difference between its values.
        """
        cells = np.arange(len(pools))
        by_key = (number_combinations([pools, key]) for key in (*self._keys, self._disputed))
        splits = [cells, *(parts for parts in by_key if pools.max() < parts.max() < cells[-1])]

        def p_value(parts: Array) -> float:
            family = pools[np.unique(parts, return_index=True)[1]]
            return equal_rates(np.bincount(parts, self.labelled), np.bincount(parts, self.rows), family)

        return min(map(p_value, splits)) * len(splits) > _UNEQUAL

    @cached_property
    def weights(self) -> Array:
        """For each cell, how many rows a labelled one stands for."""
        labelled = np.bincount(self.strata, self.by_cell(self.mass.amount * self.known))
        return (np.bincount(self.strata, self.sizes) / np.where(labelled, labelled, 1))[self.strata]

    def _unrepresented(self, strata: Array) -> float:
        return float(self.rows[np.bincount(strata, self.labelled)[strata] == 0].sum())

    @cached_property
    def unseen(self) -> Array:
        """Which cells are in a stratum with no label."""
        return np.bincount(self.strata, self.labelled)[self.strata] == 0

    @property
    def unseen_share(self) -> float:
        return float(self.sizes[self.unseen].sum() / self.sizes.sum())

    @property
    def pooled(self) -> int:
        """How many cells share their stratum with another."""
        return int((np.bincount(self.strata)[self.strata] > 1).sum())

    @property
    def skipped(self) -> bool:
        """Whether the unseen cells were passed over: they hold more rows than a random sample would miss."""
        if self.population is not None:
            return bool(self.unseen.any())
        expected = self.rows[self.unseen].sum() * self.labelled.sum() / self.rows.sum()
        return bool(expected > _EXPECTED_IF_SKIPPED)


def cells_by(table: CountTable, *roles: str) -> Array:
    """For each entry, the number of its combination of the keys with these roles. With no such key, it is 0."""
    codes = (table.codes(key) + 1 for key in table.keys(*roles))  # a label that is no class has the code -1
    return number_combinations([np.zeros(len(table), np.int64), *codes])


def number_combinations(keys: Sequence[Array]) -> Array:
    """Number the distinct combinations of the keys from 0, in sorted order."""
    return rank_combinations(keys, [int(key.max(initial=0)) + 1 for key in keys])
