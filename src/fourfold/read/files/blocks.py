"""A text file in blocks of whole lines, and those blocks parsed on several cores."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ...core import limits
from ...core.mass import Array
from ..memory.columns import Column
from ..table import BLOCK
from .streams import Source, line_end_mask, line_ends

T = TypeVar("T")

SMALL = 1 << 18
"""Up to this many bytes, Python has read a file before Arrow would have been imported."""

QUOTE = ord('"')
_BLOCKS_IN_A_BATCH = 4


class Block(NamedTuple):
    """Text that starts on `line` and holds `lines` line ends."""

    data: bytes
    line: int
    lines: int


def blocks(source: Source, quoted: bool, told: bool = False) -> Iterator[Block]:
    """The text, cut at line ends: if `quoted`, then where possible at one that is outside quotes."""
    rest, line = b"", 1
    for fresh in source.text(told):
        if long := len(rest) + len(fresh) > limits.LINE_BYTES:
            rest, fresh = b"", rest + fresh
            if not line_ends(fresh[: limits.LINE_BYTES + 1]):
                raise source.too_long(line)
        stop = len(fresh) - fresh.endswith(b"\r")  # that may be half of a CRLF
        if not (end := fresh.rfind(b"\n", 0, stop) + 1 or fresh.rfind(b"\r", 0, stop) + 1):
            rest += fresh
            continue
        data, rest = rest + memoryview(fresh)[:end], fresh[end:]
        if (
            quoted
            and not long
            and b'"' in data
            and np.count_nonzero(np.frombuffer(data, np.uint8) == QUOTE) % 2
        ):
            end = _last_outside_quotes(data)
            data, rest = data[:end], data[end:] + rest
        if data:
            yield (block := Block(data, line, line_ends(data)))
            line += block.lines
    if rest:
        yield Block(rest, line, line_ends(rest))


def _last_outside_quotes(data: bytes) -> int:
    """The offset after the last line feed that follows an even number of quotes, or 0."""
    quotes = np.flatnonzero(np.frombuffer(data, np.uint8) == QUOTE)
    starts, stops = np.append(0, quotes[1::2] + 1), quotes[::2]
    found = (data.rfind(b"\n", starts[at], stops[at]) + 1 for at in np.flatnonzero(starts < stops)[::-1])
    return next(filter(None, found), 0)


def record_ends(data: bytes, quoted: bool) -> Array:
    """The offset after each line end: if `quoted`, each that follows an even number of quotes."""
    letters = np.frombuffer(data, np.uint8)
    ends = np.flatnonzero(line_end_mask(data))
    if quoted:
        ends = ends[np.flatnonzero(letters == QUOTE).searchsorted(ends) % 2 == 0]
    return ends + 1


def in_parallel(work: Callable[[Block], T], items: Iterable[Block]) -> Iterator[tuple[Block, T | None]]:
    """Each block with its result, in order. Only a few are in memory at once, and small ones get None."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(4, cores)
    pool = None
    waiting: deque[tuple[Block, Any]] = deque()
    try:
        for block in items:
            job = None
            if len(block.data) > SMALL:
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
    """Arrow's columns of several blocks at a time, since each batch costs something for each distinct value."""
    for by_rows, run in groupby(pieces, lambda columns: isinstance(columns[0], list)):
        yield from (iter if by_rows else _in_batches)(run)


def _in_batches(pieces: Iterator[Sequence[Column]]) -> Iterator[Sequence[Column]]:
    import pyarrow as pa

    while True:
        held: list[Sequence[Column]] = []
        for columns in pieces:
            held.append(columns)
            if len(held) == _BLOCKS_IN_A_BATCH or sum(len(x[0]) for x in held) >= BLOCK:
                break
        if not held:
            return
        yield [
            pa.chunked_array([x for part in parts for x in part.chunks]) for parts in zip(*held, strict=True)
        ]
