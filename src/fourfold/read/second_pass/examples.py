"""The first few rows behind each cell, from one more pass that holds no other rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ...core.mass import Array
from ..memory.columns import Column
from ..numbers import as_numbers
from .rows import CountedRows

Cell = tuple[int, int]


class Samples(NamedTuple):
    """For each (truth, pred) index pair, some rows of the named `columns`."""

    columns: Sequence[str]
    rows: Mapping[Cell, Sequence[Sequence[Any]]]


class Confidence(NamedTuple):
    """The `roles` of the scores. A lone score is for the class at `positive`; with None, for the predicted one."""

    roles: Sequence[str]
    positive: int | None

    def of(self, columns: Sequence[Column], pred: Array) -> Array:
        """How sure the model was of each prediction."""
        highest = np.max([as_numbers(column, "score", str) for column in columns], axis=0)
        return highest if self.positive is None else np.where(pred == self.positive, highest, 1 - highest)


def sample(
    source: CountedRows, roles: Sequence[str], wanted: Mapping[Cell, int]
) -> dict[Cell, list[list[Any]]]:
    """Up to `wanted[cell]` rows of each cell, with the columns of `roles`."""
    k = len(source.table.meta.labels)
    need = {truth * (k + 1) + pred: size for (truth, pred), size in wanted.items()}
    found: dict[Cell, list[list[Any]]] = {cell: [] for cell in wanted}
    for batch in source.batches(roles):
        flat = np.where(batch.counted, batch.classes[0] * (k + 1) + batch.classes[1], -1)
        chosen = _firsts(flat, need)
        for cell, values in zip(flat[chosen].tolist(), batch.values(chosen), strict=True):
            found[divmod(cell, k + 1)].append(values)
        if not need:
            break
    return found


def listed(
    source: CountedRows, roles: Sequence[str], cells: Array, top: int, confidence: Confidence | None = None
) -> list[list[Any]]:
    """The first `top` rows that are in any of `cells` (truth * (k + 1) + pred), or else the most confident."""
    k, scores = len(source.table.meta.labels), confidence.roles if confidence else ()
    found: list[tuple[float, list[Any]]] = []
    for batch in source.batches([*roles, *scores]):
        rows = np.flatnonzero(batch.counted & np.isin(batch.classes[0] * (k + 1) + batch.classes[1], cells))
        doubt = np.zeros(len(rows))
        if confidence:
            doubt = -confidence.of(batch.columns[len(roles) :], batch.classes[1])[rows]
        first = np.argsort(doubt, kind="stable")[:top]
        values = (row[: len(roles)] for row in batch.values(rows[first]))
        found = sorted([*found, *zip(doubt[first].tolist(), values, strict=True)], key=itemgetter(0))[:top]
        if len(found) == top and not confidence:
            break
    return [values for _, values in found]


def _firsts(flat: Array, need: dict[int, int]) -> Array:
    """The first `need[cell]` rows of each cell. `need` is reduced by the rows that were found."""
    candidates = np.flatnonzero(np.isin(flat, list(need)))
    candidates = candidates[np.argsort(flat[candidates], kind="stable")]
    cells, starts, sizes = np.unique(flat[candidates], return_index=True, return_counts=True)
    chosen: list[int] = []
    for cell, start, size in zip(cells.tolist(), starts.tolist(), sizes.tolist(), strict=True):
        chosen += candidates[start : start + min(size, need[cell])].tolist()
        need[cell] -= size
        if need[cell] <= 0:
            del need[cell]
    return np.array(chosen, np.int64)
