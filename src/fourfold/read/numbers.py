"""Columns of numbers: counts, weights and scores."""

from __future__ import annotations

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ..core.errors import InputError, quote
from ..core.labels import DASHES, clean
from ..core.mass import Array, Mass, check_total
from ..core.printed import unwrapped
from .memory.columns import Column, arrow_valid, arrow_view, encode

Place = Callable[[int], str]
"""From a row of the current batch to its location for a message, such as 'row 7'."""

LARGEST = 1e150
"""The bound on a weight, so that its square is finite."""

# Groups of three digits, then perhaps decimals after the other mark: '1,234.5', '1.234,5', '1 234,5'.
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([,.' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([,.])\d{3}")
_DECIMALS = re.compile(r"[+-]?\d*([,.])\d+([eE][+-]?\d+)? ?%?")
_NUMBER = re.compile(r"[+-]?(\d{1,3}([ '’]\d{3})+|\d[\d.,\u00a0\u202f]*|[.,]\d+)(e[+-]?\d+)? ?%?", re.I)


class KnownNumber(str):
    """Text such as '1.200' whose decimal mark is known. As a label it is still that text."""

    value: float

    def __float__(self) -> float:
        return self.value


def with_decimal(cell: Any, mark: str) -> Any:
    """The cell itself, or a `KnownNumber` if its value depends on which mark is the decimal one."""
    if not isinstance(cell, str) or not (found := _AMBIGUOUS.fullmatch(_plain(cell) or "")):
        return cell
    number = KnownNumber(cell)
    number.value = float(found[0].replace(found[1], "." if found[1] == mark else ""))
    return number


def column_with_decimal(column: Column, mark: str) -> Column:
    """`with_decimal` for each cell of a column."""
    if hasattr(column, "null_count"):
        import pyarrow.compute as pc

        text = column.cast("string")
        if not pc.any(pc.match_substring_regex(text, rf"^\s*{_AMBIGUOUS.pattern}\s*$")).as_py():
            return column
        column = column.to_pylist()
    read = cache(partial(with_decimal, mark=mark))
    return [read(cell) if type(cell) is str else cell for cell in column]


def is_number(cell: str) -> bool:
    """Whether the text spells a number, with either decimal mark and perhaps thousands marks or a percent sign."""
    return cell.isdecimal() or _NUMBER.fullmatch(cell) is not None


def is_numeric(column: Column) -> bool:
    """Whether the column is typed as numbers, as opposed to text, booleans or times."""
    if isinstance(column, np.ndarray):
        return column.dtype.kind in "iuf"
    if isinstance(column, list):
        return bool(column) and set(map(type, column)) <= {int, float}
    return str(getattr(column, "type", "")).startswith(
        ("int", "uint", "halffloat", "float", "double", "decimal")
    )


def as_numbers(column: Column, role: str, place: Place) -> Array:
    """The column as floats in their own precision, with NaN for an empty cell. Text is parsed."""
    if (floats := _as_floats(column, role)) is not None:
        return floats
    if any(_parse(_plain(value), role == "count") is None for value in encode(column[:20]).decode()):
        column = column[:20]  # it is refused for these, so the others need no parsing
    coded = encode(column)
    values = [_plain(value) for value in coded.values]
    parsed = [_parse(value, role == "count") for value in values]
    for unread, why in (
        ([number is None for number in parsed], ""),
        (
            _doubtful(values, role),
            ", which could be thousands or decimals. Name the file's decimal mark with decimal=, "
            "or save the column without thousands separators",
        ),
    ):
        if any(unread) and (rows := np.array([*unread, False])[coded.codes]).any():
            row = int(rows.argmax())
            found = quote(coded.values[coded.codes[row]])
            raise InputError(f"{role} must hold numbers, but {place(row)} has {found}{why}.")
    return np.array([*parsed, None], float)[coded.codes]


def numbers_or_nan(column: Column) -> Array:
    """As `as_numbers`, with NaN in place of a refusal."""
    if (floats := _as_floats(column, "")) is not None:
        return floats
    coded = encode(column)
    values = [_plain(value) for value in coded.values]
    thousands = "," not in _decimal_marks(values)
    return np.array([*(_parse(value, thousands) for value in values), None], float)[coded.codes]


def parse_count(value: Any) -> float | None:
    """One cell of a table of counts, where a dash is 0. None is no number."""
    if isinstance(value, list | tuple | dict):
        return None
    value = _plain(value)
    if isinstance(value, str) and _AMBIGUOUS.fullmatch(value) and value.endswith(".000"):
        return None  # one, or a thousand
    return 0.0 if value in (*DASHES, ".", "·") else _parse(value, True)


def parse_number(text: str, thousands: bool = False) -> float | None:
    """The value of one cell, or None. With `thousands`, '1,234' is 1234."""
    return _parse(_plain(text), thousands)


def _as_floats(column: Column, role: str) -> Array | None:
    """The column as floats by one vectorised cast, or None if its cells must be parsed one by one."""
    numbers = column
    with contextlib.suppress(TypeError, ValueError, OverflowError):  # Arrow's error is a ValueError
        if isinstance(column, list):
            numbers = _from_list(column, role)
        elif hasattr(column, "null_count"):
            numbers = _from_arrow(column, role)
    if not isinstance(numbers, np.ndarray) or numbers.dtype.kind not in "iufb":
        return None
    return numbers if numbers.dtype.kind == "f" else numbers.astype(float)


def _from_list(values: list[Any], role: str) -> Column:
    if not any(isinstance(value, str) for value in values[:1]):
        return np.array(values)
    if role == "count" or ("." not in _decimal_marks(values[:200]) and "." in "".join(values)):
        return values
    return np.array(list(map(float, values)))


def _from_arrow(column: Any, role: str) -> Column:
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_decimal(column.type):  # by way of text, so that 0.1 is the float nearest to it
        column = column.cast(pa.string()).cast(pa.float64())
    elif pa.types.is_string_view(column.type):
        column = column.cast(pa.large_string())
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = column.cast(pa.int64()) if role == "count" else _from_strings(column)
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        return column
    return (
        np.where(arrow_valid(column), arrow_view(column), np.nan) if column.null_count else arrow_view(column)
    )


def _from_strings(column: Any) -> Any:
    """Arrow text cast to floats, in the number format of its first cells. It stays text if that is unclear."""
    import pyarrow as pa
    import pyarrow.compute as pc

    first = [cell.strip() for cell in column[:200].to_pylist() if cell]
    marks = _decimal_marks(first)
    if marks != {"."} and pc.any(pc.match_substring(column, ".")).as_py():
        return column
    if "," not in marks:
        with contextlib.suppress(pa.ArrowInvalid):
            return column.cast(pa.float64())
    column = pc.ascii_trim_whitespace(column)
    if "," in marks:
        column = pc.replace_substring(column, ",", ".")
    if any("%" in cell for cell in first):
        column = pc.replace_substring(pc.replace_substring(column, " %", "%"), "%", "e-2")
    if pc.min(pc.binary_length(column)).as_py() == 0:
        column = pc.replace_substring_regex(column, "^$", "nan")
    return column.cast(pa.float64())


def _plain(value: Any) -> Any:
    """A cell as a number, as text with ASCII digits and signs, or as None if it is empty."""
    if isinstance(value, KnownNumber):
        return value.value
    if isinstance(value, str) and not value.isascii():
        value = unicodedata.normalize("NFKC", value).replace("−", "-").replace("’", "'")
    value = clean(value)
    return unwrapped(value) if isinstance(value, str) else value


def _parse(value: Any, thousands: bool) -> float | None:
    if value is None:
        return np.nan
    if isinstance(value, str):
        percent, value = value.endswith("%"), value.removesuffix("%").rstrip()
        either = _AMBIGUOUS.fullmatch(value)
        if (grouped := _GROUPED.fullmatch(value)) and (not either or (thousands and either[1] == ",")):
            value = f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}"
        value = {"true": "1", "false": "0"}.get(value.lower(), value).replace(",", ".") + "e-2" * percent
    with contextlib.suppress(ValueError, OverflowError):
        return float(value)
    return None


def _decimal_marks(values: Iterable[Any]) -> set[str]:
    """The marks that some cell proves to be decimal marks, as '0,5' does and '1,200' does not."""
    cells = [value for value in values if isinstance(value, str)]
    return {
        mark
        for mark in ",."
        if any(_DECIMALS.fullmatch(cell) and not _AMBIGUOUS.fullmatch(cell) for cell in cells if mark in cell)
    }


def _doubtful(values: Sequence[Any], role: str) -> list[bool]:
    """Which cells, like '1.200' beside '950', may be thousands to judge by the cells beside them."""
    marks = [x[1] if isinstance(v, str) and (x := _AMBIGUOUS.fullmatch(v)) else None for v in values]
    if not any(marks):
        return []
    cells = [value.lstrip("+-") for value in values if isinstance(value, str)]
    if role == "count":
        return [mark == "." and any(map(str.isdecimal, cells)) for mark in marks]
    shown = _decimal_marks(cells)
    whole = any(len(cell) > 1 and cell.isdecimal() for cell in cells)
    grouped = {x[2] for x in map(_GROUPED.fullmatch, cells) if x and not _AMBIGUOUS.fullmatch(x[0])}
    return [bool(mark and mark not in shown and (shown or whole or mark in grouped)) for mark in marks]


def as_mass(count: Column | None, weight: Column | None, place: Place) -> Mass | None:
    """The checked columns of counts and weights as a `Mass`. A row of weight 0 counts as no row."""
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
    if len(values) and not (values.min() >= 0 and values.max() < LARGEST):
        row = int((~((values >= 0) & (values < LARGEST))).argmax())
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
