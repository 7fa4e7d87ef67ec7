"""Where the cells of a block of text are, and its columns cut out of it with no loop over the rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ...core.mass import Array
from ..memory.columns import Coded, arrow_numbers, encode, encode_by_hash
from . import bits
from .blocks import PADDING, QUOTE, Block

_FIRST_BYTES = np.tri(PADDING + 1, PADDING, -1, np.uint8) * np.uint8(255)
"""Row n is a mask of the first n bytes."""


def has_few_values(sample: Sequence[Hashable]) -> bool:
    """Whether a column that starts so is best held as codes: its later values are mostly among the earlier."""
    half = len(sample) // 2
    return 2 * sum(map(set(sample[:half]).__contains__, sample[half:])) > half


class Cells:
    """The rows of a block, without its empty lines. `ends` has, by row and column, the offset after each cell."""

    def __init__(self, block: Block, ends: Array, breaks: Array) -> None:
        self.block, self.ends, self._breaks = block, ends, breaks

    @cached_property
    def row_starts(self) -> Array:
        if bits.count(self._breaks) == len(self.ends):  # one byte ends each row
            return np.append(0, self.ends[:-1, -1] + 1)
        return bits.positions(bits.after(self._breaks, start=True) & ~self._breaks)[:-1]

    def starts(self, at: int) -> Array:
        return self.ends[:, at - 1] + 1 if at else self.row_starts

    def lines(self, rows: Array) -> Iterator[str]:
        """The text of these rows."""
        spans = zip(self.row_starts[rows].tolist(), self.ends[rows, -1].tolist(), strict=True)
        return (self.block.padded[start:end].decode() for start, end in spans)

    def drop(self, rows: Array) -> None:
        self.row_starts, self.ends = np.delete(self.row_starts, rows), np.delete(self.ends, rows, axis=0)

    def coded(self, at: int, parse: Callable[[str], Hashable]) -> Coded | None:
        """A column whose distinct cells are parsed once each, or None if they are too long or too many."""
        starts = self.starts(at)
        lengths = self.ends[:, at] - starts
        # Each cell keeps the byte that follows it, since NumPy would drop zero bytes from its end.
        width = int(lengths.max(initial=0)) // 8 * 8 + 8
        if width > PADDING or width * len(starts) > 8 * self.block.size:
            return None
        windows = np.ndarray(self.block.size, f"S{width}", self.block.padded, strides=(1,))
        cells = windows[starts]
        words = cells.view(np.uint64).reshape(-1, width // 8)
        words &= _FIRST_BYTES[1 : width + 1, :width].view(np.uint64).take(lengths, axis=0)
        raw = encode_by_hash(cells)
        if raw is None or len(raw.values) > 100 + len(cells) // 50:
            return None
        parsed = encode([parse(cell[:-1].decode()) for cell in raw.values.tolist()])
        alike = len(parsed.values) < len(raw.values)  # as "a" and a are
        return Coded(
            parsed.values, parsed.codes[raw.codes] if alike else raw.codes.astype(parsed.codes.dtype)
        )

    def text(self, places: Sequence[int], quoted: bool) -> Any:
        """The columns at these rising positions, end to end as Arrow text. If `quoted`, without quotes around cells."""
        import pyarrow as pa

        offsets = np.zeros(2 * len(self.ends) * len(places) + 1, np.int32)
        starts, ends = (offsets[first::2].reshape(-1, len(places)) for first in (1, 2))
        for column, at in enumerate(places):
            starts[:, column], ends[:, column] = self.starts(at), self.ends[:, at]
        if quoted:
            margins = self.block.letters.take(starts) == QUOTE
            starts += margins
            ends -= margins
        buffers = pa.py_buffer(offsets), pa.py_buffer(self.block.padded)
        gaps_and_cells = pa.StringArray.from_buffers(len(offsets) - 1, *buffers)
        cells = np.arange(1, len(offsets), 2, dtype=np.int32).reshape(starts.shape)
        return gaps_and_cells.take(arrow_numbers(cells.T.ravel()))


def cell_ends(block: Block, separators: Array, breaks: Array, width: int) -> Array | None:
    """`Cells.ends`, from the bits of the separators and line breaks that count. None if a row is ragged or open."""
    if bits.end(breaks) != block.size:
        return None
    row_ends = breaks & ~bits.after(breaks, start=True)
    ends = bits.positions(separators | row_ends)
    if not len(ends) or len(ends) != width * bits.count(row_ends):
        return None
    last = block.letters.take(ends[width - 1 :: width])
    return ends.reshape(-1, width) if ((last == ord("\n")) | (last == ord("\r"))).all() else None
