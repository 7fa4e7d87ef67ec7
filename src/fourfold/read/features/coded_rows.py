"""Rows as a byte for each feature, kept for many passes: in memory while small, else in a temporary file."""

from __future__ import annotations

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np

from ...core.mass import Array, Mass

_IN_MEMORY = 16 << 20
_BLOCK_BYTES = 8 << 20


class Block(NamedTuple):
    """`codes` has a line for each feature. `entry` is each row's place in the table of counts.

    With no `mass`, each is one row of weight 1.
    """

    codes: Array
    entry: Array
    mass: Mass | None

    @property
    def masses(self) -> Mass:
        return self.mass or Mass(np.ones(len(self.entry), np.int64))

    def take(self, rows: Array) -> Block:
        return Block(self.codes.take(rows, 1), self.entry.take(rows), self.mass and self.mass.take(rows))

    def arrays(self) -> list[Array]:
        return [self.codes, self.entry, *(part for part in self.mass or () if part is not None)]

    @staticmethod
    def of(arrays: Sequence[Array]) -> Block:
        return Block(arrays[0], arrays[1], Mass(*arrays[2:]) if arrays[2:] else None)


class _Stored(NamedTuple):
    offset: int
    dtype: np.dtype
    shape: tuple[int, ...]


class CodedRows:
    """Blocks that can be read again and again. The file has no name, and goes when this object does."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._held: list[Block] = []
        self._stored: list[list[_Stored]] = []
        self._file: IO[bytes] | None = None
        size = 0
        for arrays in _joined(blocks):
            size += sum(array.nbytes for array in arrays)
            if size <= _IN_MEMORY:
                self._held.append(Block.of(arrays))
            else:
                self._stored.append([self._write(array) for array in arrays])

    def _write(self, array: Array) -> _Stored:
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        offset = self._file.seek(-self._file.tell() % 8, 1)
        self._file.write(array.data)
        self._file.flush()
        return _Stored(offset, array.dtype, array.shape)

    def __iter__(self) -> Iterator[Block]:
        yield from self._held
        for parts in self._stored:
            assert self._file is not None
            # Mapped one block at a time, so that a pass reads only the features that it looks at.
            yield Block.of(
                [np.asarray(np.memmap(self._file, x.dtype, "r", x.offset, x.shape)) for x in parts]
            )

    def where(self, keep: Callable[[Block], Array]) -> CodedRows:
        """The rows for which `keep` is true."""
        return CodedRows(block.take(np.flatnonzero(keep(block))) for block in self)

    def only(self, features: Sequence[int]) -> CodedRows:
        """The same rows with these features alone."""
        return CodedRows(block._replace(codes=block.codes[features]) for block in self)


def _joined(blocks: Iterable[Block]) -> Iterator[list[Array]]:
    """Small blocks end to end, so that a pass costs the same however the source was split."""
    waiting: list[list[Array]] = []
    size = 0
    for block in blocks:
        if len(block.entry):
            waiting.append(block.arrays())
            size += sum(array.nbytes for array in waiting[-1])
        if 2 * size >= _BLOCK_BYTES:
            yield [np.concatenate(parts, -1) for parts in zip(*waiting, strict=True)]
            waiting, size = [], 0
    if waiting:
        yield [np.concatenate(parts, -1) for parts in zip(*waiting, strict=True)]
