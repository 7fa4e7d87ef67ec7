"""Ids from any source in one spelling, so that 7, 7.0 and ' 7' find each other, and then as integer codes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ...core import labels as rules
from ...core.mass import Array
from ..memory.columns import Column, arrow_bytes, arrow_numbers, arrow_view, encode

if TYPE_CHECKING:
    import pyarrow as pa

Keys: TypeAlias = "Array | pa.Array"
"""Some ids: NumPy integers if all are whole numbers, else Arrow text in which '' is a missing id."""

# Text that the label rules might respell.
_RESPELT = r"[^ -~]|^[+ ]| $|^-0$|^-?[0-9]+[.,][0-9e+]+$"
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HASHED_BYTES = 64
_STEP = 1 << 15


def as_keys(column: Column) -> Keys:
    """A column of any source as ids."""
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if isinstance(column, pa.Array) and not column.null_count:
        if pa.types.is_dictionary(column.type) and 0 < len(column.dictionary) <= len(column):
            if isinstance(keys := as_keys(column.dictionary), np.ndarray):
                return keys.take(arrow_view(column.indices))
            return keys.take(column.indices)
        if pa.types.is_integer(column.type):
            column = arrow_view(column)
        elif column.type in (pa.string(), pa.large_string(), pa.string_view()):
            text = column.cast(pa.large_string()) if column.type == pa.string_view() else column
            if isinstance(keys := _as_integers(text), np.ndarray) or not _may_be_respelt(text):
                return keys
    if isinstance(column, np.ndarray) and column.dtype.kind in "iu":
        return _narrow(column) if column.max(initial=0) < 2**63 else as_text(column)
    coded = encode(column)
    missing = [""] * bool(coded.codes.max(initial=0) == len(coded.values))
    distinct = _as_integers(arrow_text([*map(_respell, coded.values.tolist()), *missing]))
    if isinstance(distinct, np.ndarray):
        return distinct.take(coded.codes)
    return distinct.take(arrow_numbers(coded.codes))


def _respell(value: object) -> str:
    label = rules.clean(value)
    return "" if label is None else str(rules.from_text(label) if isinstance(label, str) else label)


def _as_integers(text: pa.Array) -> Keys:
    """The text as integers, if that is how each would be written: '007' stays text."""
    import pyarrow as pa

    offsets, data = arrow_bytes(text)
    if not len(data) or data.min() < ord("0") or data.max() > ord("9"):
        return text
    zeros = np.flatnonzero(data.take(offsets[:-1], mode="clip") == ord("0"))
    if (offsets[zeros + 1] - offsets[zeros] != 1).any():
        return text
    try:
        return _narrow(arrow_view(text.cast(pa.int64())))
    except pa.ArrowInvalid:  # one is empty, or too large
        return text


def _narrow(numbers: Array) -> Array:
    most = numbers.max(initial=0) if numbers.min(initial=0) >= 0 else 2**31
    return numbers.astype(np.int8 if most < 2**7 else np.int32 if most < 2**31 else np.int64, copy=False)


def _may_be_respelt(text: pa.Array) -> bool:
    import pyarrow.compute as pc

    offsets, data = arrow_bytes(text)
    # Most ids are cleared by their bytes alone: printable ASCII, and a letter first or no decimal mark.
    if len(data) and data.min() > ord(",") and data.max() <= ord("~"):
        first = data.take(offsets[:-1], mode="clip").min()
        if first > ord("9") or (first > ord("-") and not (data == ord(".")).any()):
            return False
    return bool(pc.any(pc.match_substring_regex(text, _RESPELT)).as_py())


def arrow_text(texts: Iterable[str]) -> pa.Array:
    import pyarrow as pa

    encoded = [text.encode("utf-8", "replace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    return pa.LargeStringArray.from_buffers(len(encoded), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded)))


def as_text(keys: Keys) -> pa.Array:
    """Ids as Arrow text."""
    return (arrow_numbers(keys) if isinstance(keys, np.ndarray) else keys).cast("large_string")


def first_missing(keys: Keys) -> int | None:
    """The first row that has no id."""
    if isinstance(keys, np.ndarray):
        return None
    lengths = np.diff(arrow_bytes(keys)[0])
    return None if lengths.all() else int(lengths.argmin())


def factorize(parts: list[Keys]) -> Array:
    """For the ids end to end, codes that are equal where the ids are, and less than four times their number.

    `parts` is emptied, to free its memory early.
    """
    import pyarrow as pa

    parts[:] = filter(len, parts)
    if all(isinstance(part, np.ndarray) for part in parts):
        ids = np.concatenate(parts or [np.empty(0, np.int8)])
    else:
        narrow = (
            all(getattr(x, "type", None) == "string" for x in parts) and sum(x.nbytes for x in parts) < 2**31
        )
        ids = pa.concat_arrays(parts if narrow else [as_text(part) for part in parts])
    parts.clear()
    pa.default_memory_pool().release_unused()
    return _codes(ids)


def combine(columns: Sequence[Array]) -> Array:
    """One code for each combination of several columns' codes. The first column is overwritten."""
    codes, *others = columns
    for other in others:
        width = int(other.max(initial=0)) + 1
        small = (int(codes.max(initial=0)) + 1) * width < 2**31
        codes = codes.astype(np.int32 if small else np.int64, copy=False)
        codes *= width
        codes += other
        codes = _codes(codes)
    return codes


def _codes(ids: Keys) -> Array:
    """Integers that lie close together become their own codes, in place."""
    if isinstance(ids, np.ndarray):
        least, most = (ids.min(), ids.max()) if len(ids) else (0, 0)
        if int(most) - int(least) < max(4 * len(ids), 1):
            return np.subtract(ids, least, out=ids) if least else ids
        ids = arrow_numbers(ids)
    return _mend_collisions(ids, _first_of_hash(ids))


def rows_by_code(codes: Array, size: int) -> Array:
    """For each of `size` codes, the last row that has it, or -1."""
    rows: Array = np.full(size, -1, np.int32 if len(codes) < 2**31 else np.int64)
    for start in range(0, len(codes), _STEP):
        own = codes[start : start + _STEP].astype(np.intp)  # narrower indexes are several times slower
        rows[own] = np.arange(start, start + len(own), dtype=rows.dtype)
    return rows


def _hashes(ids: pa.Array) -> Array:
    """64 bits of each id. Of text, its length and its end are hashed, since paths and URLs start alike."""
    if ids.type not in ("string", "large_string"):
        total = np.multiply(arrow_view(ids), _MIX, dtype=np.uint64, casting="unsafe")
        total ^= total >> 32
        return total * _MIX
    offsets, data = arrow_bytes(ids)
    lengths = np.diff(offsets)
    padded = np.concatenate([np.zeros(_HASHED_BYTES, np.uint8), data])
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))  # the 8 bytes from each position
    total = lengths.astype(np.uint64)
    for back in range(8, min(int(lengths.max()), _HASHED_BYTES) + 8, 8):
        word = eights[offsets[1:] + (_HASHED_BYTES - back)]
        if back > lengths.min():  # shift out the bytes of the id before
            word >>= (8 * np.clip(back - lengths, 0, 8)).astype(np.uint64)
        word *= _MIX + np.uint64(back << 20)
        total += word ^ (word >> 29)
    return total * _MIX


def _first_of_hash(ids: pa.Array) -> Array:
    """For each id, the first row with the same hash.

    Sorting hashes with their row numbers in the low bits is several times faster than a hash table or argsort.
    """
    size = len(ids)
    bits = size.bit_length()
    packed, low = np.empty(size, np.uint64), np.uint64((1 << bits) - 1)
    for start in range(0, size, _STEP):
        hashes = _hashes(ids[start : start + _STEP])
        hashes &= ~low
        np.bitwise_or(
            hashes, np.arange(start, start + len(hashes), dtype=np.uint64), packed[start : start + _STEP]
        )
    packed.sort()
    codes = np.arange(size, dtype=np.int32 if size < 2**31 else np.int64)
    start = 0
    while start < size:
        last = packed[min(start + _STEP, size) - 1] | low
        block = packed[start : int(packed.searchsorted(last, "right"))]  # whole runs of one hash
        rows, hashes = (block & low).view(np.int64), block >> bits
        later = np.flatnonzero(hashes[1:] == hashes[:-1]) + 1
        opens = np.where(np.diff(later, prepend=-1) > 1, later - 1, 0)  # where each run of `later` starts
        codes[rows.take(later)] = rows.take(np.maximum.accumulate(opens)).astype(codes.dtype)
        start += len(block)
    return codes


def _mend_collisions(ids: pa.Array, codes: Array) -> Array:
    """The codes, with ids that only share a hash told apart."""
    import pyarrow.compute as pc

    clashes = []
    for start in range(0, len(codes), _STEP):
        firsts = codes[start : start + _STEP]
        later = np.flatnonzero(firsts != np.arange(start, start + len(firsts), dtype=codes.dtype))
        own = ids[start : start + _STEP]
        if len(later) < len(own):
            own, firsts = own.take(arrow_numbers(later)), firsts.take(later)
        differs = pc.not_equal(own, ids.take(arrow_numbers(firsts)))
        clashes.append(start + later[arrow_view(differs.cast("uint8")).view(bool)])
    rows = np.concatenate([np.empty(0, np.int64), *clashes])
    codes[rows] = len(codes) + arrow_view(ids.take(arrow_numbers(rows)).dictionary_encode().indices)
    return codes
