"""The strata of predictions and features within which rows were labelled at one rate.

If more of the unflagged rows were labelled from some date on, the rows before it hold more than their share of false
alarms, and would pass for a weak slice.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ...read.features.coded_rows import Block, CodedRows
from ...read.features.reading import FeatureRows, prediction_cells
from ..estimate.strata import best_feature, find_strata

_CODES = 256
_MOST_PARTS, _DEPTH = 8, 2


class _Split(NamedTuple):
    """For each stratum, the `feature` that divides it, and the new stratum of each of that feature's codes."""

    feature: Array
    strata: Array


@dataclass(frozen=True, eq=False)
class LabellingStrata:
    """A tree that divides the rows by their predictions, and then by up to two features.

    `cells` are the sorted combinations of predictions, and `roots` their first strata. `of_entry` has the cell of
    each entry of the `labelled` rows.
    """

    labelled: CodedRows
    unlabelled: CodedRows
    of_entry: Array
    cells: Array
    roots: Array
    splits: tuple[_Split, ...] = ()

    @classmethod
    def of(cls, read: FeatureRows) -> LabellingStrata | None:
        """None where no feature clearly adds to what the predictions say about having a label."""
        if read.unlabelled is None:
            return None
        entries, unlabelled = read.entries, read.unlabelled()
        of_entry = prediction_cells([entries.codes(key) for key in entries.keys("pred")], entries)
        cells = np.unique(np.concatenate([of_entry, *(np.unique(block.entry) for block in unlabelled)]))
        each = np.arange(len(cells))
        tree = cls(read.rows, unlabelled, of_entry, cells, each)
        tree = replace(tree, roots=find_strata(*tree.rows(), [], (each, each), _MOST_PARTS))
        while len(tree.splits) < _DEPTH and (split := tree._further_split(len(read.features))):
            tree = replace(tree, splits=(*tree.splits, split))
        return tree if tree.splits else None

    @property
    def size(self) -> int:
        """The number of strata."""
        return int((self.splits[-1].strata if self.splits else self.roots).max()) + 1

    def of_rows(self, block: Block, labelled: bool = True) -> Array:
        """Each row's stratum."""
        strata = self.roots[self.cells.searchsorted(self.of_entry[block.entry] if labelled else block.entry)]
        for split in self.splits:
            strata = split.strata[strata, block.codes[split.feature[strata], np.arange(len(strata))]]
        return strata

    def blocks(self) -> Iterator[tuple[Block, Array, bool]]:
        """Every block, with its rows' strata and whether those rows are labelled."""
        for labelled, rows in ((True, self.labelled), (False, self.unlabelled)):
            yield from ((block, self.of_rows(block, labelled), labelled) for block in rows)

    def rows(self) -> tuple[Array, Array]:
        """Each stratum's labelled rows, and all its rows."""
        counts = np.zeros((2, self.size))
        for block, strata, labelled in self.blocks():
            counts[int(labelled)] += np.bincount(strata, block.masses.rows, self.size)
        return counts[1], counts.sum(0)

    def _further_split(self, features: int) -> _Split | None:
        size = self.size
        counts = np.zeros((2, size, features, _CODES))
        for block, strata, labelled in self.blocks():
            rows = block.mass and block.mass.rows
            for at, codes in enumerate(block.codes):
                found = np.bincount(strata * _CODES + codes, rows, size * _CODES)
                counts[int(labelled), :, at] += found.reshape(size, _CODES)
        best = [best_feature(*own, _MOST_PARTS) for own in zip(counts[1], counts.sum(0), strict=True)]
        feature, parts = map(np.array, zip(*best, strict=True))
        sizes = parts.max(1) + 1
        return _Split(feature, parts + (sizes.cumsum() - sizes)[:, None]) if parts.any() else None
