"""Columns of numbers: counts, weights and scores."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from ..counts import Array, Mass, check_total
from ..errors import InputError, quote
from ..labels import clean
from .columns import Column, arrow_valid, arrow_view, encode

Place = Callable[[int], str]
"""Words for where a row of the current batch is, such as 'row 7'."""


def as_numbers(column: Column, role: str, place: Place) -> Array:
    """The column as floats in their own precision, with NaN for an empty cell. Text is parsed."""
    if isinstance(column, list):
        with contextlib.suppress(TypeError, ValueError):
            if (array := np.array(column)).dtype.kind in "iufb":
                column = array
    elif hasattr(column, "null_count"):
        column = _from_arrow(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "iufb":
        return column if column.dtype.kind == "f" else column.astype(float)
    coded = encode(column)
    parsed = [_parse(value) for value in coded.values]
    unread = np.array([*(number is None for number in parsed), False])[coded.codes]
    if unread.any():
        row = int(unread.argmax())
        raise InputError(
            f"{role} must hold numbers, but {place(row)} has {quote(coded.values[coded.codes[row]])}."
        )
    return np.array([*parsed, None], float)[coded.codes]


def _from_arrow(column: Any) -> Any:
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        with contextlib.suppress(pa.ArrowInvalid):
            column = column.cast(pa.float64())
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return column
    return (
        np.where(arrow_valid(column), arrow_view(column), np.nan) if column.null_count else arrow_view(column)
    )


def _parse(value: Any) -> float | None:
    value = clean(value)
    if value is None:
        return np.nan
    with contextlib.suppress(ValueError, OverflowError):
        return float(value.replace(",", ".") if isinstance(value, str) else value)
    return None


def as_mass(count: Column | None, weight: Column | None, place: Place) -> Mass | None:
    """What each row stands for. A row of weight 0 stands for no rows."""
    counts = None if count is None else _checked(count, "count", place)
    if weight is None:
        return None if counts is None else Mass(counts.astype(np.int64))
    weights = _checked(weight, "weight", place)
    if counts is None:
        return Mass((weights > 0).astype(np.int64), weights, weights * weights)
    return Mass(
        np.where(weights > 0, counts, 0).astype(np.int64), counts * weights, counts * weights * weights
    )


def _checked(column: Column, role: str, place: Place) -> Array:
    values = as_numbers(column, role, place).astype(float, copy=False)
    if len(values) and not (values.min() >= 0 and values.max() < 1e150):
        row = int((~((values >= 0) & (values < 1e150))).argmax())
        found = "no value" if np.isnan(values[row]) else f"{values[row]:g}"
        raise InputError(
            f"{role} must be finite and not negative, but {place(row)} has {found}. Fix or drop that row."
        )
    if role == "count":
        if (broken := values != np.floor(values)).any():
            row = int(broken.argmax())
            raise InputError(
                f"count must hold whole numbers, but {place(row)} has {values[row]:g}. "
                "For sampling weights, use weight=."
            )
        check_total(values)
    return values
