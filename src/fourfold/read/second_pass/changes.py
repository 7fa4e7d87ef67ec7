"""The first few rows that one model got right and another wrong, from one more pass that holds no other rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.keys import TRUTH
from ...core.mass import Array
from ...core.table import CountTable
from ..key_reader import KeyReader
from ..labels.cleaning import clean_values
from ..memory.columns import encode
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


def changed_items(
    source: CountedRows, shown: Sequence[str], pairs: Sequence[Pair], moves: Moves
) -> ChangedRows:
    """The same where the table came from a long one, and has its "id" keys. An item shows its first row."""
    table = source.table
    classes = [table.codes(key) for key in (TRUTH, *table.keys("pred"))]
    found: dict[Pair, list[ChangedRow]] = {way: [] for pair in pairs for way in (pair, pair[::-1])}
    chosen = dict(_firsts(classes, np.ones(len(table), bool), found, moves))
    ids = {pair: _ids(table.where(entries)) for pair, entries in chosen.items()}
    values = _first_rows(source, shown, {item for own in ids.values() for item in own})
    for pair, entries in chosen.items():
        own = _labels(table, classes, entries)
        found[pair] += [ChangedRow(row, values[item]) for row, item in zip(own, ids[pair], strict=True)]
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


def _ids(table: CountTable) -> list[tuple[Any, ...]]:
    return list(zip(*(table.columns[key].decode().tolist() for key in table.keys("id")), strict=True))


def _first_rows(
    source: CountedRows, shown: Sequence[str], wanted: set[tuple[Any, ...]]
) -> dict[tuple[Any, ...], Sequence[Any]]:
    """The `shown` columns in the first row of each of the `wanted` items."""
    keys, found = source.table.keys("id"), dict.fromkeys(wanted, [None] * len(shown))
    reader, waiting = KeyReader(source.bound, keys, source.options), set(wanted)
    for batch in reader.batches([f"show {name}" for name in shown], each_row=True):
        raw = [encode(column) for column in batch.columns[: len(keys)]]
        ids = (np.array(clean_values([x], reader.text)[0], object)[x.codes].tolist() for x in raw)
        for row, item in enumerate(zip(*ids, strict=True)):
            if item in waiting:
                waiting.remove(item)
                found[item] = [plain_values(x, np.array([row]))[0] for x in batch.columns[len(reader.keys) :]]
        if not waiting:
            break
    return dict(found)
