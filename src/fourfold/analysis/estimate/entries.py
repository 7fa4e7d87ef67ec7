"""What a post-stratified estimate is made from: a sample's entries, supposed labels, and the figure to work out."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...core.mass import Array, Mass
from ...stats.sample import Units
from .sample import PartialSample

Table = tuple[Array, Array, Array]
"""The truth, the cell and the amounts of some entries."""


class Figure(NamedTuple):
    """A number worked out from a table, given as (truth, cell, amounts); `label` is the class it is about.

    Where `cells` is given, the figure takes the rows of other classes in any other cell as all alike: true negatives.
    """

    compute: Callable[[Array, Array, Array], Array]
    label: int | None = None
    cells: Array | None = None


class Labels(NamedTuple):
    """Labels, observed or hypothetical: the cell of each, and its truth."""

    cell: Array
    truth: Array

    def take(self, index: Array | slice) -> Labels:
        return Labels(self.cell[index], self.truth[index])

    def join(self, other: Labels) -> Labels:
        return Labels(*map(np.concatenate, zip(self, other, strict=True)))


class Entries(NamedTuple):
    """A sample's entries, with one for all the unlabelled rows of a stratum: only their number matters."""

    cell: Array
    known: Array
    mass: Mass
    units: Units | None

    @classmethod
    def of(cls, sample: PartialSample, strata: Array) -> Entries:
        merged_into, unknown = np.arange(len(sample.cell)), np.flatnonzero(~sample.known)
        _, first, stratum = np.unique(strata[sample.cell[unknown]], return_index=True, return_inverse=True)
        merged_into[unknown] = unknown[first][stratum]
        kept, entry = np.unique(merged_into, return_inverse=True)
        units = sample.units and sample.units._replace(cell=entry[sample.units.cell])
        return cls(sample.cell[kept], sample.known[kept], sample.mass.sum_by(entry, len(kept)), units)
