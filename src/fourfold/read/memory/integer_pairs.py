"""The fast path: two arrays of small whole numbers, counted in blocks that stay in the CPU's cache."""

from __future__ import annotations

from functools import reduce
from threading import Lock

import numpy as np

from ...core.mass import Array
from ...core.ranking import both

_FEW, _BLOCK, _THREADED = 1 << 12, 1 << 17, 1 << 21  # rows
_WAITING = 1 << 20  # cells
_MOST_BITS = 11
_TYPES = frozenset(map(np.dtype, "?" + np.typecodes["AllInteger"] + np.typecodes["Float"]))
_any_bit = np.bitwise_or.reduce


def count_pairs(truth: object, pred: object) -> Array | None:
    """The dense table over the labels 0, 1, 2, ..., or None where the arrays are not of that kind."""
    if type(truth) is not np.ndarray or type(pred) is not np.ndarray:
        return None
    if truth.ndim != 1 or truth.shape != pred.shape or truth.dtype not in _TYPES or pred.dtype not in _TYPES:
        return None
    rows = len(truth)
    short = rows <= _FEW and truth.dtype is pred.dtype and truth.dtype.kind != "f"
    if short and _any_bit(either := truth | pred) == 1:
        return _count_bits(truth, pred, either)
    tables = _Tables(rows)
    if rows < _THREADED:
        counted = rows > 0 and tables.add(truth, pred)
    else:
        halves = slice(rows // 2), slice(rows // 2, None)
        counted = all(both(lambda half: tables.add(truth[half], pred[half]), *halves, threaded=True))
    return tables.total() if counted else None


class _Tables:
    """A table for each side that some block needs. Threads share them, since two large ones overflow the cache."""

    def __init__(self, rows: int) -> None:
        self.rows, self.lock = rows, Lock()
        self.by_side: dict[int, Array] = {}
        self.waiting: list[tuple[Array, int]] = []

    def add(self, truth: Array, pred: Array) -> bool:
        """Count the pairs, or return False where some label is no small whole number."""
        for start in range(0, len(truth), _BLOCK):
            t, p = _whole(truth[start : start + _BLOCK]), _whole(pred[start : start + _BLOCK])
            if t is None or p is None:
                return False
            # One OR over a block bounds its values, and shows any negative one by its sign.
            bits = int(_any_bit(t)) | int(_any_bit(p)) | 1
            side = 1 << bits.bit_length()
            if bits < 0 or bits >> _MOST_BITS or side * side > 8 * self.rows + 4096:
                return False
            self._add_block(t, p, side)
        return True

    def total(self) -> Array:
        self._add_waiting()
        return reduce(_added, self.by_side.values())

    def _add_block(self, truth: Array, pred: Array, side: int) -> None:
        if side == 2:
            truth, pred = truth.astype(np.uint8, copy=False), pred.astype(np.uint8, copy=False)
            counts = _count_bits(truth, pred, truth | pred)
        elif side <= 16 and self.rows >= _THREADED and len(truth) % 4 == 0:
            counts = _count_bytes(truth, pred, side)
        elif side * side <= len(truth) // 4:  # bincount lets other threads run, but makes a table each time
            counts = np.bincount(_cells(truth, pred, side), minlength=side * side).reshape(side, side)
        elif side > 512 and self.rows >= _THREADED and (truth[:_FEW] == pred[:_FEW]).mean() > 0.5:
            return self._add_mostly_right(truth.astype(np.int64, copy=False), pred, side)
        else:
            cells = _cells(truth, pred, side)
            with self.lock:
                return self._add_cells(cells, side)
        with self.lock:
            _added(counts, self._table(side))

    def _add_mostly_right(self, truth: Array, pred: Array, side: int) -> None:
        """Each block pushes a large table out of the cache, so the wrong rows of many wait to be counted together."""
        wrong = (truth != pred).nonzero()[0]
        missed = truth.take(wrong)
        right = np.bincount(truth, minlength=side) - np.bincount(missed, minlength=side)
        cells = _cells(missed, pred.take(wrong), side)
        with self.lock:
            table = self._table(side).reshape(-1)
            table[:: side + 1] += right.astype(table.dtype)
            self.waiting.append((cells, side))
            if sum(len(x) for x, _ in self.waiting) > _WAITING:
                self._add_waiting()

    def _add_waiting(self) -> None:
        while self.waiting:
            self._add_cells(*self.waiting.pop())

    def _add_cells(self, cells: Array, side: int) -> None:
        table = self._table(side).reshape(-1)
        np.add.at(table, cells, table.dtype.type(1))

    def _table(self, side: int) -> Array:
        if side not in self.by_side:
            self.by_side[side] = np.zeros(
                (side, side), np.uint32 if side > 256 and self.rows < 2**32 else np.int64
            )
        return self.by_side[side]


def _cells(truth: Array, pred: Array, side: int) -> Array:
    cells: Array = truth.astype(np.int64, copy=False) << (side.bit_length() - 1)
    cells |= pred.astype(np.int64, copy=False)
    return cells


def _count_bits(truth: Array, pred: Array, either: Array) -> Array:
    """The table of labels that are all 0 or 1. `either` is `truth | pred`."""
    ones, said, some = map(int, map(np.count_nonzero, (truth, pred, either)))
    cells = len(truth) - some, some - ones, some - said, ones + said - some
    return np.array(cells, np.int64).reshape(2, 2)


def _count_bytes(truth: Array, pred: Array, side: int) -> Array:
    """The table of a block whose cells fit a byte. Pillow counts bytes four at a time, where bincount widens each."""
    from PIL import Image

    cells = truth.astype(np.uint8)
    cells *= side
    cells |= pred.astype(np.uint8, copy=False)
    bands = Image.frombuffer("RGBA", (len(cells) // 4, 1), cells, "raw", "RGBA", 0, 1).histogram()
    return np.fromiter(bands, np.int64).reshape(4, -1).sum(0)[: side * side].reshape(side, side)


def _added(first: Array, second: Array) -> Array:
    """The larger table, or else the second, with the other added to its corner in place."""
    small, large = (first, second) if len(first) <= len(second) else (second, first)
    large[: len(small), : len(small)] += small.astype(large.dtype, copy=False)
    return large


def _whole(block: Array) -> Array | None:
    if block.dtype.kind != "f":
        return block
    with np.errstate(invalid="ignore"):
        whole = block.astype(np.int32)
    return whole if (whole == block).all() else None


def occupied(table: Array) -> tuple[Array, Array, Array]:
    """(truth, pred, rows) of the occupied cells of a table from `count_pairs`, whose side is a power of two."""
    flat = table.reshape(-1)
    cells = (flat != 0).nonzero()[0]
    rows = flat.take(cells).astype(np.int64, copy=False)
    return cells >> (len(table).bit_length() - 1), np.bitwise_and(cells, len(table) - 1, out=cells), rows
