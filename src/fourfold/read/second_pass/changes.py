"""The first few rows that one model got right and another wrong, from one more pass that holds no other rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.mass import Array
from ...core.table import CountTable
from .examples import plain_values
from .rows import CountedRows

Pair = tuple[int, int]
Moves = Callable[[Array, Array, Array], Array]
"""From the true classes and two models' answers to 1 for each row that was fixed, -1 if broken, else 0."""

MOST_ROWS = 50
"""How many fixed rows are kept, and how many broken ones."""


class ChangedRow(NamedTuple):
    """`labels` are the truth and every model's answer, and `values` the columns to show."""

    labels: Sequence[Any]
    values: Sequence[Any]


class ChangedRows(NamedTuple):
    """By (first model, second model): some rows that only the second got right."""

    columns: Sequence[str]
    fixed: Mapping[Pair, Sequence[ChangedRow]]


def changed_rows(
    source: CountedRows, shown: Sequence[str], pairs: Sequence[Pair], moves: Moves
) -> ChangedRows:
    """For each of the `pairs`, both ways round. The `shown` columns are bound as "show NAME"."""
    found: dict[Pair, list[ChangedRow]] = {way: [] for pair in pairs for way in (pair, pair[::-1])}
    for batch in source.batches([f"show {name}" for name in shown]):
        for pair, chosen in _firsts(batch.classes, batch.counted, found, moves):
            values = zip(*(plain_values(column, chosen) for column in batch.columns), strict=True)
            found[pair] += map(ChangedRow, _labels(source.table, batch.classes, chosen), values)
        if all(len(rows) == MOST_ROWS for rows in found.values()):
            break
    return ChangedRows(shown, found)


def _firsts(
    classes: Sequence[Array], counted: Array, found: Mapping[Pair, Sequence[ChangedRow]], moves: Moves
) -> Iterator[tuple[Pair, Array]]:
    """For each pair, the first rows that its second model fixed, as many as it still has room for."""
    for (first, second), rows in found.items():
        fixed = counted & (moves(classes[0], classes[1 + first], classes[1 + second]) > 0)
        yield (first, second), np.flatnonzero(fixed)[: MOST_ROWS - len(rows)]


def _labels(table: CountTable, classes: Sequence[Array], rows: Array) -> list[list[Any]]:
    labels = [*table.meta.labels, None]
    return [[labels[side[row]] for side in classes] for row in rows.tolist()]
