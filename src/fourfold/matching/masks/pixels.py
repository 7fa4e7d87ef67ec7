"""Counting the pixels of two masks by their pair of values."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array

_PIXELS_AT_ONCE = 1 << 20
_DENSE_CELLS = 1 << 16  # so that a cell fits 16 bits


class PixelCounts(NamedTuple):
    """Each (true value, predicted value) that occurs, and how many pixels have it."""

    truth: Array
    pred: Array
    count: Array  # type: ignore[assignment]


def count_pixels(truth: Array, pred: Array) -> PixelCounts:
    """The pixel counts of two integer masks of one shape. Working memory does not grow with their size."""
    truth, pred = truth.reshape(-1), pred.reshape(-1)
    starts = range(0, max(len(truth), 1), _PIXELS_AT_ONCE)
    parts = [_count_block(truth[at : at + _PIXELS_AT_ONCE], pred[at : at + _PIXELS_AT_ONCE]) for at in starts]
    return parts[0] if len(parts) == 1 else _add_up(*map(np.concatenate, zip(*parts, strict=True)))


def _count_block(truth: Array, pred: Array) -> PixelCounts:
    # Masks are mostly long runs of one value, and finding where they end is far cheaper than counting each pixel.
    opens = np.ones(len(truth), bool)
    np.not_equal(truth[1:], truth[:-1], out=opens[1:])
    opens[1:] |= pred[1:] != pred[:-1]
    if np.count_nonzero(opens) > len(truth) // 8:
        return _add_up(truth, pred, None)
    starts = np.flatnonzero(opens)
    return _add_up(truth[starts], pred[starts], np.diff(starts, append=len(truth)))


def _add_up(truth: Array, pred: Array, lengths: Array | None) -> PixelCounts:
    if not len(truth):
        return PixelCounts(*np.empty((3, 0), np.int64))
    (true_values, true_codes), (said_values, said_codes) = _codes(truth), _codes(pred)
    size = len(true_values) * len(said_values)
    cell: Array = true_codes.astype(np.uint16 if size < _DENSE_CELLS else np.int64)
    cell *= len(said_values)
    np.add(cell, said_codes, out=cell, casting="unsafe")
    if size < _DENSE_CELLS:
        count = np.bincount(cell, lengths)
        count = count[cells := np.flatnonzero(count)]
    else:
        cells, cell = np.unique(cell, return_inverse=True)
        count = np.bincount(cell, lengths)
    rows, columns = np.divmod(cells, len(said_values))
    return PixelCounts(true_values[rows], said_values[columns], count.astype(np.int64))


def _codes(values: Array) -> tuple[Array, Array]:
    """Candidate values, and each pixel's index into them."""
    low, high = int(values.min()), int(values.max())
    if low >= 0 and high < 1 << 12:
        return np.arange(high + 1), values
    if high - low < 1 << 12:
        return np.arange(low, high + 1), values.astype(np.int64) - low
    distinct, codes = np.unique(values, return_inverse=True)
    return distinct.astype(np.int64), codes
