"""The cells of a matrix as counts."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from ...core.errors import InputError, quote
from ...core.mass import Array, check_total
from ..numbers import LARGEST, parse_count

SHARES = (
    "It looks like shares or percentages, but whole counts are needed to say how sure a figure is. "
    "Multiply each row's shares by its number of examples, and round. "
    'If a point groups thousands, pass decimal=",".'
)
_NUMBERS = (int, float, np.integer)


def with_decimal_mark(cells: list[list[str]], decimal: str) -> list[list[str]]:
    """Cells of text with their thousands ungrouped, now that the decimal mark is known."""
    grouping = re.compile(rf"(?<=\d){'[.]' if decimal == ',' else ','}(?=\d{{3}}(?!\d))")
    # A last 0 keeps three decimals from being taken for thousands.
    fraction = re.compile(r"^(\d+)[.,](\d+)$")
    return [[fraction.sub(r"\1.\g<2>0000", grouping.sub("", cell)) for cell in row] for row in cells]


def could_be_count(cell: Any) -> bool:
    """Whether the cell is no word, percentage or fraction. '1.684' could be thousands."""
    number = parse_count(cell)
    return (
        number is not None
        and "%" not in str(cell)
        and (number % 1 == 0 or (number > 1 and len(str(cell).partition(".")[2]) == 3))
    )


def as_floats(cells: Any) -> Any:
    """The cells as floats, with NaN for an empty one. A sparse matrix stays sparse."""
    if hasattr(cells, "tocoo") or (isinstance(cells, np.ndarray) and cells.dtype.kind in "iufb"):
        return cells.astype(float)
    if getattr(cells, "ndim", 2) != 2:
        return np.zeros(cells.shape)
    for at, row in enumerate(cells):
        if len(row) != len(cells[0]):
            raise InputError(
                f"The table is ragged: row {at + 1} has {len(row)} counts, but row 1 has {len(cells[0])}."
            )
    return np.array([[_parse(cell, at) for cell in row] for at, row in enumerate(cells)], float)


def _parse(cell: Any, row: int) -> float:
    if (isinstance(cell, str) and cell.isdecimal()) or (isinstance(cell, _NUMBERS) and 0 <= cell < LARGEST):
        return float(cell)
    if isinstance(cell, str) and cell.endswith(("%", "％")):
        raise InputError(f"The table has {quote(cell)}. {SHARES}")
    if (number := parse_count(cell)) is None:
        raise InputError(
            f"The table must hold counts, but row {row + 1} has {quote(cell)}. "
            "For rows of (truth, prediction, count), use count= in place of rows=."
        )
    return number


def occupied(table: Any) -> list[Array]:
    """The row, column and count of each cell that is not 0."""
    if hasattr(table, "tocoo"):
        down, across, values = table.row, table.col, table.data
    else:
        down, across = table.nonzero()
        values = table[down, across]
    for bad, fix in (
        (
            ~np.isfinite(values) | (values < 0),
            "Counts are finite and not negative; write 0 in an empty cell.",
        ),
        (values != np.floor(values), SHARES),
    ):
        if bad.any():
            at = int(bad.argmax())
            value = "no number (NaN)" if np.isnan(values[at]) else f"{values[at]:g}"
            raise InputError(f"The table has {value} in row {down[at] + 1}, column {across[at] + 1}. {fix}")
    check_total(values)
    return [part[values > 0] for part in (down, across, values.astype(np.int64))]


def adds_up_to_100(places: Array, counts: Array) -> bool:
    """Whether the counts at each place add up to 100, within what rounding each to a whole number explains."""
    sums, cells = np.bincount(places, counts), np.bincount(places)
    return bool(cells.any() and (abs(sums - 100) <= cells / 2)[cells > 0].all())
