"""A feature column as numbers, times, durations or categories."""

from __future__ import annotations

import contextlib
from datetime import timedelta
from numbers import Number
from typing import Any, Literal

import numpy as np

from ...core.errors import InputError
from ...core.labels import NO_VALUE, clean, spelling
from ...core.mass import Array
from ..memory.columns import Coded, Column, encode
from ..numbers import as_numbers, is_numeric
from ..times.stamps import MISSING, StampReader

Kind = Literal["number", "time", "duration", "category"]

KINDS: tuple[Kind, ...] = ("number", "time", "duration", "category")
"""A column is of the first kind that fits all its values."""

_FIRST_CELLS = 100


def read_as(kind: Kind, column: Column, text: bool, stamps: StampReader) -> Array | Coded | None:
    """The column as that kind, or None if some value is not.

    Numbers are floats with NaN for an empty cell. Times and durations are seconds, and `stamps` reads each time off
    its own clock, whatever its zone. `text` says that the source is untyped, so that '1.5' is a number.
    """
    if kind == "category":
        return encode(column)
    if isinstance(column, Coded):  # declared as categories
        return None
    if hasattr(column, "combine_chunks"):
        column = column.combine_chunks()
    # Most columns that are not of this kind show it in their first cells.
    if len(column) > _FIRST_CELLS and read_as(kind, column[:_FIRST_CELLS], text, stamps) is None:
        return None
    if kind == "number":
        return _numbers(column, text)
    # A number is no date, but empty cells are of any kind.
    if (numbers := _numbers(column, True)) is not None:
        return numbers if np.isnan(numbers).all() else None
    return _times(column, stamps) if kind == "time" else _durations(column)


def categories(values: Array) -> list[Any]:
    """Raw values as categories, the same from a file as from a frame. None is an empty cell."""
    return [*map(spelling, values.tolist())]


def _numbers(column: Column, text: bool) -> Array | None:
    if isinstance(column, np.ndarray) and column.dtype.kind in "bMm":
        return None
    if is_numeric(column) and not isinstance(column, list):
        numbers = as_numbers(column, "features", str)
        return numbers if numbers.dtype in (np.float32, np.float64) else numbers.astype(float)
    if isinstance(column, list | np.ndarray) or hasattr(column, "dictionary"):
        coded = encode(column)
        found = _from_objects(coded.values.tolist(), text)
        return None if found is None else np.append(found, np.nan)[coded.codes]
    if column.null_count == len(column):
        return np.full(len(column), np.nan)
    is_text = str(column.type) in ("string", "large_string", "string_view")
    return _from_strings(column.cast("large_string")) if text and is_text else None


def _from_objects(values: list[Any], text: bool) -> Array | None:
    """Distinct Python values as numbers. Where some are text, by way of the text that spells them all."""
    cleaned = [None if isinstance(x, str) and x.strip().lower() in NO_VALUE else clean(x) for x in values]
    present = [x for x, own in zip(values, cleaned, strict=True) if own is not None]
    if not all(
        text if isinstance(x, str) else isinstance(x, Number) and not isinstance(x, bool) for x in present
    ):
        return None
    if not any(isinstance(x, str) for x in present):
        return np.array(cleaned, float)
    import pyarrow as pa

    return _from_strings(pa.array(["" if x is None else str(x) for x in cleaned], pa.large_string()))


def _from_strings(column: Any) -> Array | None:
    import pyarrow as pa
    import pyarrow.compute as pc

    with contextlib.suppress(pa.ArrowInvalid):
        return as_numbers(column.cast(pa.float64()), "features", str)
    column = pc.utf8_trim_whitespace(column)
    column = pc.if_else(pc.is_in(pc.ascii_lower(column), pa.array(NO_VALUE, column.type)), None, column)
    if column.null_count == len(column):
        return np.full(len(column), np.nan)
    with contextlib.suppress(InputError):
        # `as_numbers` would take the words true and false for 1 and 0.
        if not pc.any(pc.match_substring_regex(column, r"^\pL.{3}")).as_py():
            return as_numbers(column, "features", str)
    return None


def _times(column: Column, stamps: StampReader) -> Array | None:
    if getattr(getattr(column, "type", None), "tz", None):
        import pyarrow.compute as pc

        column = pc.local_timestamp(column)
    try:
        seconds, kinds = stamps.read(column, str)
    except InputError:
        return None
    return np.where(kinds == MISSING, np.nan, seconds)


def _durations(column: Column) -> Array | None:
    if isinstance(column, np.ndarray) and column.dtype.kind == "m":
        return column / np.timedelta64(1, "s")
    coded = encode(column)
    spans = [x for x in coded.values.tolist() if isinstance(x, timedelta) or clean(x) is None]
    if len(spans) < len(coded.values):
        return None
    seconds = [x.total_seconds() if isinstance(x, timedelta) else None for x in spans]
    return np.array([*seconds, None], float)[coded.codes]
