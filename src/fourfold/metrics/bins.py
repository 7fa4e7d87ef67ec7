"""Sums over groups of cells, with any leading axes."""

from __future__ import annotations

from math import prod

import numpy as np

from ..core.mass import Array

_ONE_THREAD = 1 << 17  # BLAS gives a larger product to its threads, which then spin between these short calls


def sum_by(values: Array, index: Array, size: int) -> Array:
    """Sum the last axis into `size` bins."""
    if values.ndim == 1:
        return np.bincount(index, values, size).astype(float, copy=False)
    if len(index) * size <= 1 << 14:
        # Each bin is stored as one block, as NumPy is slow to sum over a short axis that varies fastest.
        members = (index == np.arange(size)[:, None]).astype(float)
        lines = values.reshape(prod(values.shape[:-1]), len(index))
        sums, step = np.empty((size, len(lines))), _ONE_THREAD // max(members.size, 1)
        for start in range(0, len(lines), step):
            sums[:, start : start + step] = members @ lines[start : start + step].T
        return np.moveaxis(sums.reshape(size, *values.shape[:-1]), 0, -1)
    if len(index) >= 2000:  # long rows count faster one by one
        rows = [np.bincount(index, row, size) for row in values.reshape(-1, len(index))]
        return np.reshape(rows, (*values.shape[:-1], size))
    starts = np.arange(values.size // len(index))[:, None] * size
    return np.bincount((starts + index).ravel(), values.ravel(), len(starts) * size).reshape(
        *values.shape[:-1], size
    )
