"""Weighting the rows of a search, where they were labelled unevenly."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...core.keys import TRUTH
from ...core.mass import Array, Mass
from ...core.meta import Meta
from ...core.table import CountTable
from ...metrics.formula import divide
from ...read.features.coded_rows import Block, CodedRows
from ...read.features.reading import FeatureRows
from ..estimate.sample import number_combinations
from ..estimate.weighting import ignores_many, weighted_by_predictions
from .labelling import LabellingStrata


def weighted_rows(read: FeatureRows, table: CountTable) -> FeatureRows:
    """Each row with the mean weight of its cell of truth and predictions in `table`, which has all the rows.

    Where the chance of a label depends on the features too, each stratum of those is then brought to its size.
    """
    weighted = weighted_by_predictions(table)
    if weighted is table or not read.features:
        return read
    before, after, entries = table.counted(), weighted.counted(), read.entries
    keys = [TRUTH, *table.keys("pred")]
    cells = number_combinations([np.append(before.codes(key), entries.codes(key)) for key in keys])
    cell, of_entry = np.split(cells, [len(before)])
    factor = (np.bincount(cell, after.mass.amount) / np.bincount(cell, before.mass.amount))[of_entry]
    meta = entries.meta._replace(unrepresented=weighted.meta.unrepresented)
    if ignores_many(table) or (strata := LabellingStrata.of(read)) is None:
        return _scaled(read, lambda block: factor[block.entry], meta)
    sizes, found = np.zeros((2, strata.size))
    for block, own, labelled in strata.blocks():
        sizes += np.bincount(own, block.masses.amount, strata.size)
        if labelled:
            found += np.bincount(own, block.masses.amount * factor[block.entry], strata.size)
    further, passed_over = divide(sizes, found), int(strata.rows()[1][found == 0].sum())
    meta = meta._replace(unrepresented=max(meta.unrepresented or 0, passed_over))
    return _scaled(read, lambda block: factor[block.entry] * further[strata.of_rows(block)], meta)


def _scaled(read: FeatureRows, factors: Callable[[Block], Array], meta: Meta) -> FeatureRows:
    """The rows with their weights multiplied, and the entries summed from them again."""
    rows = CodedRows(block._replace(mass=block.masses.scaled(factors(block))) for block in read.rows)
    amount, squares = np.zeros((2, size := len(read.entries)))
    for block in rows:
        amount += np.bincount(block.entry, block.masses.amount, size)
        squares += np.bincount(block.entry, block.masses.second, size)
    mass = Mass(read.entries.mass.rows, amount, squares)
    return read._replace(rows=rows, entries=CountTable(read.entries.columns, mass, meta))
