"""How much each entry of a table holds, and summing the entries that share their keys."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import limits
from .errors import InputError

Array = NDArray[Any]


class Mass(NamedTuple):
    """How much each cell holds: its rows and, under sampling weights, the sums of weights and squares."""

    rows: Array
    weight: Array | None = None
    squares: Array | None = None

    @property
    def amount(self) -> Array:
        """What metrics count: weight where there is any, else rows."""
        return self.rows if self.weight is None else self.weight

    @property
    def second(self) -> Array:
        """The sum of squared weights, where an unweighted row weighs 1."""
        return self.rows if self.squares is None else self.squares

    @property
    def design_effect(self) -> float:
        """Kish's: the rows over the number of equal rows that would be as precise."""
        return float(self.rows.sum()) * float(self.second.sum()) / float(self.amount.sum()) ** 2

    def scaled(self, factor: Array) -> Mass:
        """The same rows, with each entry's weights multiplied."""
        return Mass(self.rows, self.amount * factor, self.second * factor**2)

    def take(self, index: Any) -> Mass:
        return Mass(self.rows[index], *(None if part is None else part[index] for part in self[1:]))

    def sum_by(self, index: Array, size: int) -> Mass:
        rows = np.bincount(index, self.rows, size).astype(np.int64)
        return Mass(rows, *(None if part is None else np.bincount(index, part, size) for part in self[1:]))

    @staticmethod
    def join(parts: Sequence[Mass]) -> Mass:
        """The parts end to end. Beside weighted rows, an unweighted row weighs 1."""
        rows = np.concatenate([part.rows for part in parts])
        if all(part.weight is None for part in parts):
            return Mass(rows)
        weight = np.concatenate([part.amount for part in parts], dtype=float)
        squares = [part.second for part in parts]
        return Mass(rows, weight, np.concatenate(squares, dtype=float))


def rank_combinations(codes: Sequence[Array], sizes: Sequence[int]) -> Array:
    """Number the distinct combinations of any number of codes from 0, in sorted order."""
    flat, space = np.zeros(len(codes[0]), np.int64), 1
    for code, size in zip(codes, sizes, strict=True):
        if space * size >= 2**63:
            distinct, flat = np.unique(flat, return_inverse=True)
            space = len(distinct)
        flat, space = flat * size + code.astype(np.int64, copy=False), space * size
    return np.unique(flat, return_inverse=True)[1]


def collapse(codes: Sequence[Array], sizes: Sequence[int], mass: Mass | None) -> tuple[list[Array], Mass]:
    """Sum the entries that share every code, and sort them by code. With no `mass`, an entry is one row."""
    space = prod(sizes)
    if space >= 2**63:
        rank = rank_combinations(codes, sizes)
        (kept,), mass = collapse([rank], [len(rank)], mass)
        entry = np.empty(len(rank), np.int64)
        entry[rank] = np.arange(len(rank))
        return [code[entry[kept]].astype(np.int64) for code in codes], mass
    flat = codes[0].astype(np.int64)
    for code, size in zip(codes[1:], sizes[1:], strict=True):
        flat *= size
        flat += code
    if mass is not None and (flat[1:] > flat[:-1]).all() and mass.rows.all():  # already summed and sorted
        sums = (None if part is None else part.astype(float) for part in mass[1:])
        return [code.astype(np.int64) for code in codes], Mass(mass.rows.astype(np.int64), *sums)
    if space <= 4 * len(flat) + 256:
        dense = Mass(np.bincount(flat, minlength=space)) if mass is None else mass.sum_by(flat, space)
        cells = dense.rows.nonzero()[0]
        mass = dense.take(cells)
    elif mass is None:
        cells, rows = np.unique(flat.astype(np.uint32) if space < 2**32 else flat, return_counts=True)
        mass = Mass(rows)
    else:
        cells, index = np.unique(flat, return_inverse=True)
        mass = mass.sum_by(index, len(cells))
    return list(np.unravel_index(cells.astype(np.int64), [max(size, 1) for size in sizes])), mass


def check_total(rows: Array) -> None:
    """Refuse totals that float64, in which cells are summed, would no longer hold exactly."""
    if rows.sum(dtype=float) >= limits.TOTAL_COUNT:
        raise InputError(f"The counts add up to more than the limit of {limits.TOTAL_COUNT:,} rows.")
