"""A text file in blocks of whole lines, and those blocks parsed on several cores."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from ...core import limits
from ...core.mass import Array
from .. import tally
from ..memory.columns import Coded, Column
from ..table import BLOCK
from . import bits
from .streams import Source, line_ends

T = TypeVar("T")

SMALL = 1 << 18
"""Up to this many bytes, Python has read a file before Arrow would have been imported."""

PADDING = 256
QUOTE, LINE_FEED, RETURN = b'"\n\r'
_BLOCKS_IN_A_BATCH = 8


class Block:
    """Text that starts on `line`. In `padded`, at least `PADDING` zeros follow its `size` bytes."""

    def __init__(self, line: int, *parts: bytes | memoryview) -> None:
        self.line, self.size = line, sum(map(len, parts))
        self.padded = b"".join([*parts, bytes(PADDING + -self.size % bits.WORD)])
        self.letters = np.frombuffer(self.padded, np.uint8)
        self._marks: dict[int, Array] = {}

    @property
    def data(self) -> bytes:
        return self.padded[: self.size]

    @property
    def last(self) -> int:
        return self.padded[self.size - 1]

    def __contains__(self, text: int | bytes) -> bool:
        return self.padded.find(text, 0, self.size) >= 0

    def marks(self, byte: int) -> Array:
        """The bits of the places that hold this byte."""
        if byte not in self._marks:
            self._marks[byte] = (
                bits.pack(self.letters == byte)
                if byte in self
                else np.zeros(len(self.letters) // bits.WORD, np.uint64)
            )
        return self._marks[byte]

    @property
    def breaks(self) -> Array:
        """The bits of the line feeds and carriage returns."""
        return self.marks(LINE_FEED) | self.marks(RETURN)

    @property
    def lines(self) -> int:
        """The number of line ends."""
        feeds, returns = self.marks(LINE_FEED), self.marks(RETURN)
        return bits.count(returns | feeds & ~bits.after(returns) if returns.any() else feeds)

    def split(self, at: int) -> tuple[Block, Block]:
        """The text before and from this offset, which follows a line end."""
        text = memoryview(self.padded)
        first = Block(self.line, text[:at])
        return first, Block(self.line + first.lines, text[at : self.size])


def blocks(source: Source, quoted: bool, told: bool = False) -> Iterator[Block]:
    """The text, cut at line ends: if `quoted`, then where possible at one that is outside quotes."""
    # glibc keeps freed memory up to twice the largest array freed so far. Without this one, it would hand each
    # block's working arrays back to the system, and getting them again doubles the time.
    np.empty(30 << 20, np.uint8)
    rest, line = b"", 1
    for fresh in source.text(told):
        long = len(rest) + len(fresh) > limits.LINE_BYTES
        if long and not line_ends((rest + fresh)[: limits.LINE_BYTES + 1]):
            raise source.too_long(line)
        stop = len(fresh) - fresh.endswith(b"\r")  # that may be half of a CRLF
        if not (end := fresh.rfind(b"\n", 0, stop) + 1 or fresh.rfind(b"\r", 0, stop) + 1):
            rest += fresh
            continue
        block, rest = Block(line, rest, memoryview(fresh)[:end]), fresh[end:]
        if quoted and not long and bits.count(block.marks(QUOTE)) % 2:
            block, open_row = block.split(bits.end(block.marks(LINE_FEED) & ~bits.parity(block.marks(QUOTE))))
            rest = open_row.data + rest
        if block.size:
            line += block.lines
            yield block
    if rest:
        yield Block(line, rest)


def in_parallel(work: Callable[[Block], T], items: Iterable[Block]) -> Iterator[tuple[Block, T | None]]:
    """Each block with its result, in order. Only a few are in memory at once, and small ones get None."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(4, cores)
    pool = None
    waiting: deque[tuple[Block, Any]] = deque()
    try:
        for block in items:
            job = None
            if block.size > SMALL:
                from concurrent.futures import ThreadPoolExecutor

                pool = pool or ThreadPoolExecutor(workers, "fourfold")
                job = pool.submit(work, block)
            waiting.append((block, job))
            while waiting and (len(waiting) > 2 * workers or waiting[0][1] is None):
                block, job = waiting.popleft()
                yield block, job and job.result()
        for block, job in waiting:
            yield block, job and job.result()
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def joined(pieces: Iterable[Sequence[Column]]) -> Iterator[Sequence[Column]]:
    """The columns of several blocks at a time, since each batch costs something for each distinct value."""
    for kinds, run in groupby(pieces, lambda columns: list(map(type, columns))):
        held: list[Sequence[Column]] = []
        for columns in run:
            held.append(columns)
            if list in kinds or len(held) == _BLOCKS_IN_A_BATCH or sum(len(x[0]) for x in held) >= BLOCK:
                yield list(map(_end_to_end, zip(*held, strict=True)))
                held = []
        if held:
            yield list(map(_end_to_end, zip(*held, strict=True)))


def _end_to_end(parts: Sequence[Column]) -> Column:
    if len(parts) == 1:
        return parts[0]
    if isinstance(parts[0], Coded):
        return tally.join(parts)
    import pyarrow as pa

    return pa.chunked_array([chunk for part in parts for chunk in getattr(part, "chunks", [part])])
