"""Weighting the rows of a search, where they were labelled unevenly."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.keys import TRUTH
from ...core.mass import Mass
from ...core.table import CountTable
from ...read.features.coded_rows import Block, CodedRows
from ...read.features.reading import FeatureRows
from ..estimate.sample import number_combinations
from ..estimate.weighting import weighted_by_predictions


def weighted_rows(read: FeatureRows, table: CountTable) -> FeatureRows:
    """Each row with the mean weight of its cell of truth and predictions in `table`, which has all the rows."""
    weighted = weighted_by_predictions(table)
    if weighted is table:
        return read
    before, after, entries = table.counted(), weighted.counted(), read.entries
    keys = [TRUTH, *table.keys("pred")]
    cells = number_combinations([np.append(before.codes(key), entries.codes(key)) for key in keys])
    cell, of_entry = np.split(cells, [len(before)])
    factor = (np.bincount(cell, after.mass.amount) / np.bincount(cell, before.mass.amount))[of_entry]

    def scaled(block: Block) -> Block:
        mass = block.mass or Mass(np.ones(len(block.entry), np.int64))
        return block._replace(mass=mass.scaled(factor[block.entry]))

    entries = replace(entries, mass=entries.mass.scaled(factor)).with_meta(
        unrepresented=weighted.meta.unrepresented
    )
    return read._replace(rows=CodedRows(map(scaled, read.rows)), entries=entries)
