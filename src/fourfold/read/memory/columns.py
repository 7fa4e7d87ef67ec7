"""One column from any library, as NumPy or Arrow memory, and then as codes into its distinct values."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from math import gcd
from operator import iadd
from typing import Any

import numpy as np

from ...core.errors import InputError, quote
from ...core.mass import Array

_FEW_ROWS = 500


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as codes into raw `values`. The code `len(values)` is a null.

    `ordered` says that `values` is an order the user declared, unused values included.
    """

    values: Array
    codes: Array
    ordered: bool = False

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: Any) -> Coded:
        return replace(self, codes=self.codes[index])

    def decode(self) -> Array:
        """The values row by row, with None for a null."""
        return np.append(self.values.astype(object), objects([None]))[self.codes]


class Opaque:
    """A column that only its maker can read. Tables measure and slice it, and pass it on."""


Column = Any
"""A 1-D NumPy array, a list, an Arrow array or a `Coded`: anything with a length and slices."""


def library(thing: object) -> str:
    """The package that defines the object, or the nearest ancestor of its class that we can read."""
    packages = [kind.__module__.partition(".")[0] for kind in type(thing).__mro__]
    return next((name for name in packages if name in ("pandas", "polars", "pyarrow", "torch")), packages[0])


def is_array(thing: object) -> bool:
    """Whether it is an array or tensor with at least one axis."""
    return bool(getattr(thing, "ndim", 0))


def objects(values: Iterable[Any]) -> Array:
    return np.fromiter(values, object)


def to_ndarray(thing: Any) -> Array:
    """A tensor or array of any shape as NumPy, whatever its device, gradient or float format."""
    if library(thing) == "torch":
        thing = thing.detach().cpu().to_dense()
        standard = not thing.is_floating_point() or str(thing.dtype).startswith(
            ("torch.float16", "torch.float64")
        )
        return (thing if standard else thing.float()).numpy()
    array = np.asarray(thing.get() if library(thing) == "cupy" else thing)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def as_column(thing: Any, role: str) -> Column:
    """What the user passed as `role`, without a copy where the container allows."""
    if isinstance(thing, Coded | Opaque):
        return thing
    if type(thing) is list:
        return _from_list(thing, role)
    if type(thing) is np.ndarray:
        return _flat(thing, role)
    home = library(thing)
    if home in ("pandas", "polars", "pyarrow") and hasattr(thing, "columns"):
        if len(thing.columns) != 1:
            _flat(np.broadcast_to(0, thing.shape), role)
        thing = thing.iloc[:, 0] if home == "pandas" else thing[:, 0] if home == "polars" else thing[0]
    if home == "pandas":
        return _from_pandas(thing)
    if home == "polars":
        return _from_polars(thing)
    if home == "pyarrow":
        return thing
    if home == "narwhals":
        return as_column(thing.to_native(), role)
    if isinstance(thing, np.ndarray) and isinstance(thing, np.ma.MaskedArray):
        coded = encode(_flat(np.asarray(thing.data), role))
        return Coded(
            coded.values, np.where(np.ma.getmaskarray(thing).ravel(), len(coded.values), coded.codes)
        )
    if home in ("dask", "pyspark", "duckdb", "_duckdb") and not hasattr(thing, "numblocks"):
        raise InputError(f"{role} is a column of a lazy frame. Pass the frame as data= and name its columns.")
    if hasattr(thing, "tocsr"):
        return _flat(
            thing.toarray() if thing.shape[1:] in ((), (1,)) else np.broadcast_to(0, thing.shape), role
        )
    if hasattr(thing, "__array__"):
        return _flat(to_ndarray(thing), role)
    if isinstance(thing, str):
        raise InputError(
            f"{role} is the text {quote(thing)}. To name a column, also pass data= (a frame or a file)."
        )
    if isinstance(thing, bytes | Mapping | Set) or not isinstance(thing, Iterable):
        raise InputError(f"{role} must be a list, array or Series with one value a row, not {quote(thing)}.")
    return _from_list(thing if isinstance(thing, list) else list(thing), role)


def _flat(array: Array, role: str) -> Array:
    if array.ndim == 1:
        return array
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim == 0:
        raise InputError(f"{role} is a single value. Pass a list or array with one value a row.")
    raise InputError(
        f"{role} has shape {array.shape}, but it takes one value a row. For one-hot rows or probabilities, "
        "take .argmax(axis=1) or pass them as score=; for masks or sequences, .ravel() both sides; "
        "for several labels a row, use multilabel()."
    )


def _from_list(values: list[Any], role: str) -> Column:
    first = values[0] if values else None
    if isinstance(first, list | tuple) or is_array(first):
        widths = {len(row) if hasattr(row, "__len__") and not isinstance(row, str) else -1 for row in values}
        if len(widths) > 1:
            raise InputError(
                f"{role} is a list of lists or arrays of different lengths. For batches or sequences, join them "
                "first (np.concatenate, torch.cat); for several labels a row, use multilabel()."
            )
        _flat(np.broadcast_to(0, (len(values), *widths)), role)
        return _from_list([row[0] for row in values], role)
    if type(first) is int:
        try:
            return np.frombuffer(bytearray(values), np.uint8)  # several times faster than np.array
        except (TypeError, ValueError):
            pass
    return values


def _from_pandas(series: Any) -> Column:
    if series.dtype.name == "category":
        array = getattr(series, "array", series)
        codes = array.codes
        if len(codes) and codes.min() < 0:
            codes = np.where(codes < 0, np.int32(len(array.categories)), codes)
        return Coded(objects(array.categories), codes, bool(array.ordered))
    array = getattr(series, "array", series)
    if getattr(series.dtype, "storage", None) == "pyarrow" or series.dtype.name[:3] in ("Int", "UIn", "Flo"):
        return array.__arrow_array__()
    if getattr(series.dtype, "tz", None):  # NumPy would make an object of each
        import pyarrow as pa

        return pa.array(array)
    return np.asarray(series)


def _from_polars(series: Any) -> Column:
    polars = sys.modules["polars"]
    if series.dtype == polars.Enum:
        values = objects(series.dtype.categories)
        return Coded(values, series.to_physical().cast(polars.UInt32).fill_null(len(values)).to_numpy(), True)
    if series.dtype == polars.Object or series.dtype == polars.Int128:
        return series.to_list()
    if (series.dtype.is_integer() or series.dtype.is_float()) and not series.null_count():
        return series.to_numpy()
    return series.to_arrow(compat_level=polars.CompatLevel.newest())


def encode(column: Column) -> Coded:
    """The column as codes. The values may include some that do not occur."""
    if isinstance(column, Coded):
        return column
    if isinstance(column, list):
        return _encode_objects(column)
    if not isinstance(column, np.ndarray):
        return _encode_arrow(column)
    kind = column.dtype.kind
    if kind == "b":
        return Coded(objects([False, True]), column.astype(np.uint8))
    if kind in "iuf" and len(column):
        low, high = column.min().item(), column.max().item()
        if high - low <= min(2 * len(column), 1 << 16) and abs(low) < 2**52:
            whole = column.astype(np.int64, copy=False)
            if kind != "f" or (whole == column).all():
                return Coded(np.arange(int(low), int(high) + 1), whole - int(low) if low else whole)
    if kind in "iuUS" and len(column) > _FEW_ROWS and (coded := _encode_by_hash(column)):
        return replace(coded, values=coded.values.astype(object)) if kind in "US" else coded
    if kind in "iuf":
        return Coded(*np.unique(column, return_inverse=True))
    if kind in "Mm":
        values, codes = np.unique(column, return_inverse=True)
        return Coded(objects(values), codes)
    return _encode_objects(column if kind == "O" else column.tolist())


def _encode_objects(values: list[Any] | Array) -> Coded:
    index: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        try:
            codes = np.frombuffer(
                bytearray(map(index.__getitem__, getattr(values, "flat", values))), np.uint8
            )
        except ValueError:  # more than a byte's worth of values
            codes = np.fromiter(map(index.__getitem__, values), np.int32, len(values))
    except TypeError:
        return _encode_objects([_hashable(value) for value in values])
    return Coded(objects(index), codes)


def _hashable(value: Any) -> Any:
    if value is np.ma.masked:
        return None
    if isinstance(value, np.ndarray) and value.size == 1:
        return value.item()
    if isinstance(value, list) and len(value) == 1:
        return _hashable(value[0])
    try:
        hash(value)
    except TypeError:
        raise InputError(
            f"{quote(value)} cannot be a label. For several labels a row, use multilabel(); "
            "for probabilities, take the argmax or pass them as score=."
        ) from None
    return value


def _encode_by_hash(column: Array) -> Coded | None:
    """Scattered integers and fixed-width text, hashed in place: cheaper than a sort, or a string for each row.

    The table is filled from a sample of the rows, and those that it misses are encoded in turn. None if most are.
    """
    if len(column) <= _FEW_ROWS:
        return Coded(*np.unique(column, return_inverse=True))
    words: Array = np.ascontiguousarray(column).view(f"u{gcd(column.itemsize, 8)}").reshape(len(column), -1)
    sample = np.arange(0, len(column), min(17, len(column) // 1000 + 1))
    bits = len(sample).bit_length() + 2
    slots = _hashes(words, bits)
    table = np.full(1 << bits, -1)
    table[slots[sample]] = sample
    used = np.flatnonzero(table >= 0)
    examples = table[used]
    table[used] = np.arange(len(used))
    values, codes = column[examples], table.take(slots)
    if not (differs := words[examples].take(codes, axis=0) != words).any():
        return Coded(values, codes)
    missed = np.flatnonzero(differs) // words.shape[1]
    missed = missed[np.diff(missed, prepend=-1) > 0]
    if 4 * len(missed) > 3 * len(column) or (rest := _encode_by_hash(column[missed])) is None:
        return None
    codes[missed] = len(values) + rest.codes
    return Coded(np.append(values, rest.values), codes)


def _hashes(words: Array, bits: int) -> Array:
    """A multiplicative hash of each row, of so many bits."""
    kind = np.promote_types(words.dtype, np.uint32)
    mix = np.cumprod(np.full(words.shape[1], 0x9E3779B97F4A7C15 >> 64 - 8 * kind.itemsize, kind), dtype=kind)
    hashes: Array = (
        reduce(iadd, map(np.multiply, words.T, mix)) if len(mix) <= 4 else np.einsum("ij,j->i", words, mix)
    )
    hashes >>= 8 * kind.itemsize - bits
    return hashes.view(f"i{kind.itemsize}")


def _encode_arrow(column: Any) -> Coded:
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
            column = column.dictionary_encode()
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    kind = column.type
    if pa.types.is_nested(kind):
        return _encode_objects(column.to_pylist())
    if pa.types.is_null(kind) or not len(column):
        return Coded(objects(()), np.zeros(len(column), np.uint8))
    if (pa.types.is_integer(kind) or pa.types.is_floating(kind)) and not column.null_count:
        return encode(arrow_view(column))
    if pa.types.is_float16(kind):
        column = column.cast(pa.float32())
    if not pa.types.is_dictionary(kind):
        column = column.dictionary_encode()
    values, codes = column.dictionary, arrow_view(column.indices)
    if column.null_count:
        codes = np.where(arrow_valid(column), codes, np.int64(len(values)))
    numeric = (
        pa.types.is_integer(values.type) or pa.types.is_floating(values.type)
    ) and not values.null_count
    return Coded(arrow_view(values) if numeric else objects(values.to_pylist()), codes, column.type.ordered)


def arrow_view(array: Any) -> Array:
    """The numbers of an Arrow array, nulls aside. Arrow's own `to_numpy` would import pandas."""
    dtype = {"halffloat": "float16", "float": "float32"}.get(str(array.type), str(array.type))
    if not len(array):
        return np.empty(0, dtype)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)


def arrow_valid(array: Any) -> Array:
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def arrow_numbers(numbers: Array, valid: Array | None = None) -> Any:
    """A NumPy array as Arrow. `pyarrow.array` would import pandas."""
    import pyarrow as pa

    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bits, pa.py_buffer(np.ascontiguousarray(numbers))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), buffers)


def arrow_bytes(text: Any) -> tuple[Array, Array]:
    """The offsets of Arrow text, from 0, and its bytes."""
    _, ends, data = text.buffers()
    width = 8 if text.type == "large_string" else 4
    offsets = np.frombuffer(ends, f"i{width}", len(text) + 1, width * text.offset)
    return offsets - offsets[0], np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
