"""A column held in memory, from which a join picks rows in any order."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ...core.mass import Array
from .. import tally
from ..memory.columns import Coded, Column, arrow_numbers, encode, objects
from .keys import arrow_text

Lookup = Callable[[Array], Column]
"""From row numbers to those rows of a column. The row -1 is missing."""


def lookup(parts: Sequence[Column]) -> Lookup:
    """The lookup for a column that was read in `parts`."""
    import pyarrow as pa

    kinds = {part.type for part in parts if isinstance(part, pa.Array | pa.ChunkedArray)}
    if len(kinds) == 1 and not pa.types.is_dictionary(kind := kinds.pop()) and kind != pa.string_view():
        # Scores, free text and lists stay in Arrow. A reader may give some rows of text as Python lists.
        as_text = kind in (pa.string(), pa.large_string())
        chunks = [chunk for part in parts for chunk in getattr(part, "chunks", [part])]
        if all(isinstance(x, pa.Array) or (as_text and _is_text(x)) for x in chunks):
            kind = pa.large_string() if as_text else kind
            whole = pa.concat_arrays(
                [(arrow_text(x) if isinstance(x, list) else x).cast(kind) for x in chunks]
            )
            return lambda rows: whole.take(arrow_numbers(rows, rows >= 0))
    if any(map(_holds_lists, parts)):  # label sets or probabilities, which have no codes
        cells = [x for part in parts for x in (part.to_pylist() if hasattr(part, "to_pylist") else part)]
        return lambda rows: [cells[row] if row >= 0 else None for row in rows.tolist()]
    return _by_code(tally.join([encode(part) for part in parts] or [Coded(objects(()), np.empty(0, int))]))


def _is_text(part: Column) -> bool:
    return isinstance(part, list) and all(type(cell) is str for cell in part)


def _holds_lists(part: Column) -> bool:
    if isinstance(part, list) or (isinstance(part, np.ndarray) and part.dtype == object):
        first = next((cell for cell in part if cell is not None), None)
        return isinstance(first, list | tuple | set | frozenset | np.ndarray)
    return "list<" in str(getattr(part, "type", ""))


def _by_code(whole: Coded) -> Lookup:
    values, ordered = whole.values, whole.ordered
    codes = np.empty(len(whole) + 1, np.min_scalar_type(-len(values) - 1))  # small codes stay in the cache
    codes[:-1], codes[-1] = whole.codes, len(values)
    if values.dtype.kind == "f":  # scores keep their precision
        numbers = np.append(values, values.dtype.type("nan"))
        return lambda rows: numbers.take(codes.take(rows))

    def pick(rows: Array) -> Coded:
        if 16 * len(values) < len(rows) or ordered:
            return Coded(values, codes.take(rows), ordered)
        used, inverse = np.unique(codes.take(rows), return_inverse=True)
        return Coded(values[used[used < len(values)]], inverse)

    return pick
