"""Round cut points at the quantiles of a column, from a histogram of bounded size."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ..times.stamps import DAY

BINS = 250
_BUCKETS = 1 << 13
_SLOTS = 1 << 15
_MAGNITUDE = np.int64(2**63 - 1)


class Histogram:
    """Counts of each finite value or, once there are too many, of the values with their last bits dropped.

    It drops the fewest bits that keep to its size, so it does not depend on the order or batching of the rows.
    """

    def __init__(self) -> None:
        self.keys, self.rows = np.empty(0, np.int64), np.empty(0)
        self.dropped_bits = 0
        self.missing = self.infinite = False
        self.dtype: np.dtype = np.dtype(np.float32)

    def add(self, values: Array, rows: Array | None = None) -> None:
        """Count a batch. Each value stands for one row, or for `rows`."""
        if rows is None:
            values = np.sort(values)
        else:
            order = np.flatnonzero(rows)
            order = order[values[order].argsort()]
            values, rows = values[order], rows[order]
        start, end, known = values.searchsorted(
            np.array([-np.finfo(values.dtype).max, np.inf, np.nan], values.dtype)
        )
        self.missing |= bool(known < len(values))
        self.infinite |= bool(end - start < known)
        if start == end:
            return
        self.dtype = np.promote_types(self.dtype, values.dtype)
        finite = np.add(values[start:end], 0.0, dtype=float)  # adding 0 turns -0 into 0
        keys = _ordered(finite.view(np.int64))
        before = self.dropped_bits
        keys, rows = self._shrunk(keys >> before, None if rows is None else rows[start:end])
        keys = np.concatenate([self.keys >> (self.dropped_bits - before), keys])
        order = keys.argsort(kind="stable")
        self.keys, self.rows = self._shrunk(keys[order], np.concatenate([self.rows, rows])[order])

    def _shrunk(self, keys: Array, rows: Array | None) -> tuple[Array, Array]:
        """The distinct sorted keys and their rows, after dropping as many low bits as the histogram's size needs."""
        changes = (keys[1:] ^ keys[:-1]).view(np.uint64)
        bits = 0
        if np.count_nonzero(changes) >= _BUCKETS:
            bits = min(int(np.partition(changes, -_BUCKETS)[-_BUCKETS]).bit_length(), 63)
        self.dropped_bits += bits
        starts = np.append(0, np.flatnonzero(changes >= np.uint64(1 << bits)) + 1)
        counted = np.diff(starts, append=len(keys)) if rows is None else np.add.reduceat(rows, starts)
        return keys[starts] >> bits, counted.astype(float)

    @property
    def values(self) -> Array:
        """The distinct values in order, or the lowest of each bucket."""
        return _ordered(self.keys << self.dropped_bits).view(float)

    @property
    def discrete(self) -> bool:
        """Whether each value can have a bin to itself."""
        return len(self.keys) <= BINS and not self.dropped_bits and not self.infinite


def _ordered(bits: Array) -> Array:
    """The bit patterns of floats as integers that sort as the floats do. It is its own inverse."""
    return bits ^ ((bits >> 63) & _MAGNITUDE)


class Cuts(NamedTuple):
    """Bin i holds points[i - 1] <= x < points[i]. Each point is a multiple of its step; larger is rounder."""

    points: Array
    steps: Array


def position(share: Array) -> Array:
    """A quantile on the arcsine scale, from 0 to 1. Even steps on it are finer in the tails."""
    return np.arcsin(np.sqrt(np.clip(share, 0, 1))) * (2 / np.pi)


def round_cuts(histogram: Histogram, times: bool = False) -> Cuts:
    """The roundest number (or date) in each of up to `BINS` - 1 stretches of the distribution."""
    values = histogram.values
    if len(values) < 2:
        return Cuts(np.empty(0), np.empty(0))
    gaps = np.arange(len(values) - 1)
    if not histogram.discrete:
        below = histogram.rows.cumsum()[:-1] / histogram.rows.sum()
        gaps = np.unique((position(below) * (BINS - 1.001)).astype(int), return_index=True)[1]
    low, high = values[gaps], values[np.append(gaps[1:], len(values) - 1)]
    middle = low / 2 + high / 2
    # A step too large or small for floats gives a candidate that does not fit.
    with np.errstate(all="ignore"):
        candidates, steps = _round_times(middle) if times else _round_numbers(middle, np.fmax(-low, high))
        # A float32 column is compared in its own precision, where 0.7 is not less than 0.7.
        held = candidates.astype(histogram.dtype)
        fits = np.vstack([(held > low) & (held <= high), np.ones(len(low), bool)])
    first = fits.argmax(0), np.arange(len(low))
    return Cuts(np.vstack([candidates, high])[first], np.vstack([steps, np.zeros(len(low))])[first])


def _round_numbers(near: Array, size: Array) -> tuple[Array, Array]:
    """The nearest multiples of 10, 5, 1, 0.5 and so on, starting from a step above `size`."""
    tries = np.arange(34)[:, None]
    power = np.ceil(np.log10(size)) + 1 - (tries + 1) // 2
    lead = np.where(tries % 2, 5.0, 1.0)
    step = lead * 10.0**power
    whole = np.floor(near / step + 0.5) * lead
    found = np.where(power < 0, whole / 10.0**-power, whole * 10.0**power) + 0.0
    return found, np.where(found == 0, np.inf, step)


def _round_times(near: Array) -> tuple[Array, Array]:
    """The starts of years, quarters and months on either side, then the nearest day, hour, minute and second."""
    month = near.astype(np.int64).astype("M8[s]").astype("M8[M]").astype(np.int64)
    found = [
        (
            ((month // months + side) * months).astype("M8[M]").astype("M8[s]").astype(np.int64),
            months * 30 * DAY,
        )
        for months in (120, 12, 3, 1)
        for side in (0, 1)
    ]
    found += [(np.floor(near / step + 0.5) * step, step) for step in (DAY, 21_600, 3600, 900, 60, 1)]
    return np.array([at for at, _ in found], float), np.array(
        [np.full(len(near), x) for _, x in found], float
    )


def bin_codes(values: Array, points: Array, missing: int) -> Array:
    """Each value's bin as a byte, with the code `missing` for NaN.

    Most values are looked up on an even grid, which is several times faster than a binary search.
    """
    points = points.astype(values.dtype)
    if len(points) < 2 or len(values) < _SLOTS // 4:
        return _searched(values, points, missing)
    low, high = points[[len(points) // 50, -1 - len(points) // 50]]

    def slots(x: Array) -> Array:
        with np.errstate(all="ignore"):
            place = (x - low) * x.dtype.type(min((_SLOTS - 3) / np.float64(high - low), 1e30)) + 1
        # Slot 0 takes NaN as well as the lowest values.
        return np.minimum(np.fmax(place, 0, out=place), _SLOTS - 1, out=place).astype(np.intp)

    # A slot knows how many cuts lie before it, and the one within it. Slots with several are searched.
    cut_slots = slots(points)
    within = np.bincount(cut_slots, minlength=_SLOTS)
    before = np.where(within > 1, missing, within.cumsum() - within).astype(np.uint8)
    own_cut = np.full(_SLOTS, np.nan, values.dtype)
    before[0], own_cut[cut_slots] = missing, points
    own_cut[before == missing] = np.nan
    codes = np.empty(len(values), np.uint8)
    for at in range(0, len(values), _SLOTS):
        slot = slots(some := values[at : at + _SLOTS])
        np.add(before.take(slot), some >= own_cut.take(slot), out=codes[at : at + _SLOTS])
    doubtful = np.flatnonzero(codes == missing)
    codes[doubtful] = _searched(values[doubtful], points, missing)
    return codes


def _searched(values: Array, points: Array, missing: int) -> Array:
    return np.where(np.isnan(values), missing, points.searchsorted(values, "right")).astype(np.uint8)
