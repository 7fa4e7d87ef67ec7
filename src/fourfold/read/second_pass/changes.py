"""The first few rows that one model got right and another wrong, from one more pass that holds no other rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.mass import Array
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
    labels = [*source.table.meta.labels, None]
    for batch in source.batches([f"show {name}" for name in shown]):
        truth, *answers = batch.classes
        for (first, second), rows in found.items():
            fixed = batch.counted & (moves(truth, answers[first], answers[second]) > 0)
            chosen = np.flatnonzero(fixed)[: MOST_ROWS - len(rows)]
            classes = ([labels[side[row]] for side in batch.classes] for row in chosen)
            rows += map(ChangedRow, classes, batch.values(chosen))
        if all(len(rows) == MOST_ROWS for rows in found.values()):
            break
    return ChangedRows(shown, found)
