"""A further pass over rows that have been counted, which gives each row its classes beside other columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...core.keys import CLUSTER, TRUTH, Key
from ...core.labels import Label, positions, spelling
from ...core.mass import Array, Mass
from ...core.table import CountTable
from ..counting import cluster_digests
from ..key_reader import KeyReader
from ..labels.cleaning import class_values, clean_values, named_classes
from ..memory.columns import Coded, Column, encode, objects
from ..opening import Bound
from ..options import Options
from ..scores.columns import ScoreColumns
from ..scores.counting import decided_labels
from ..scores.reader import ScoreReader
from ..table import as_objects

_FEW_ROWS = 10_000


class ClassifiedBatch(NamedTuple):
    """`classes` has each row's true class and then each model's answer, as indexes of the table's labels.

    They mean something only where the row is `counted`. `cluster` has each row's digest, where it was asked for.
    """

    classes: list[Array]
    counted: Array
    cluster: Array | None
    columns: Sequence[Column]
    mass: Mass | None

    def values(self, rows: Array) -> list[list[Any]]:
        """These rows of `columns`, as values that JSON can hold."""
        columns = [as_objects(_take(column, rows)) for column in self.columns]
        return [[_plain(column[at]) for column in columns] for at in range(len(rows))]


class CountedRows(NamedTuple):
    """A source, and the `table` that was counted from it.

    Where `scores` made the predictions, `scored` are the classes of their columns.
    """

    bound: Bound
    options: Options
    table: CountTable
    scores: ScoreColumns | None = None
    scored: Sequence[Label] = ()

    @property
    def keys(self) -> list[Key]:
        return [TRUTH, *self.table.keys("pred")]

    def batches(self, roles: Sequence[str], clusters: bool = False) -> Iterator[ClassifiedBatch]:
        """The rows again, with the columns of `roles` and, if `clusters`, any cluster."""
        clusters &= CLUSTER in self.table.columns
        return self._items(roles, clusters) if self.table.keys("id") else self._rows(roles, clusters)

    def _rows(self, roles: Sequence[str], clusters: bool) -> Iterator[ClassifiedBatch]:
        meta, options, scores = self.table.meta, self.options, self.scores
        keys = self.keys[:1] if scores else self.keys
        reader = KeyReader(self.bound, keys, options)
        places = [self._places(key) for key in self.keys]
        read = (
            (x[0] for x in ScoreReader(reader, scores).rows(roles)) if scores else reader.batches(roles, True)
        )
        for batch in read:
            raw = [encode(column) for column in batch.columns[: len(keys)]]
            true, *answers = class_values(raw, reader.text, options)
            counted = np.zeros(len(raw[0]), bool)
            counted[reader.counted(batch._replace(columns=raw))[1]] = True
            if scores:
                raw.append(batch.columns[-1])
                answers = [[*decided_labels(self.table, self.scored, scores), None]]
            elif options.match == "contains":
                answers = [named_classes(said, meta.labels, meta.names) for said in answers]
            classes = list(map(_classes, places, (true, *answers), raw))
            for side in classes:
                counted &= side >= 0
                if options.missing == "drop":  # only now is it known which sentences name no class
                    counted &= side < len(meta.labels)
            cluster = cluster_digests(encode(batch.columns[len(keys)]), reader.text) if clusters else None
            yield ClassifiedBatch(
                classes, counted, cluster, batch.columns[len(reader.keys) :][: len(roles)], batch.mass
            )

    def _items(self, roles: Sequence[str], clusters: bool) -> Iterator[ClassifiedBatch]:
        """The entries of a table that was made from a long one, each with the columns of its item's first row."""
        table, keys = self.table.counted(), self.table.keys("id")
        # The entries of one id are next to each other.
        starts = np.flatnonzero(np.diff([table.codes(key) for key in keys], prepend=-1).any(0))
        sizes = np.diff(starts, append=len(table))
        known = zip(*(table.columns[key].take(starts).decode().tolist() for key in keys), strict=True)
        waiting = dict(zip(known, range(len(starts)), strict=True))
        reader = KeyReader(self.bound, keys, self.options)
        for batch in reader.batches(roles, each_row=True):
            raw = map(encode, batch.columns[: len(keys)])
            ids = (objects(clean_values([x], reader.text)[0])[x.codes].tolist() for x in raw)
            item = np.array([waiting.pop(x, -1) for x in zip(*ids, strict=True)])
            if len(firsts := np.flatnonzero(item >= 0)):
                rows = np.repeat(firsts, sizes[item[firsts]])
                entries = table.where(starts[item[rows]] + np.arange(len(rows)) - rows.searchsorted(rows))
                yield ClassifiedBatch(
                    [entries.codes(key) for key in self.keys],
                    np.ones(len(rows), bool),
                    entries.columns[CLUSTER].decode() if clusters else None,
                    [_take(column, rows) for column in batch.columns[len(reader.keys) :]],
                    entries.mass,
                )
            if not waiting:
                return

    def _places(self, key: Key) -> dict[Any, int]:
        """Each label's class index, also under its typed form, since one batch may read 'true' as True."""
        values, _, classes = self.table.columns[key]
        own = dict(zip(values, range(len(values)) if classes is None else classes.tolist(), strict=True))
        return {**positions(self.table.meta.labels), **{spelling(x): at for x, at in own.items()}, **own}


def _classes(places: dict[Any, int], values: Sequence[Any], raw: Coded) -> Array:
    return np.array([places[x] if x in places else places.get(spelling(x), -1) for x in values]).take(
        raw.codes
    )


def _take(column: Column, rows: Array) -> Column:
    if isinstance(column, Coded | np.ndarray):
        return column[rows]
    if isinstance(column, list):
        return [column[row] for row in rows.tolist()]
    # Arrow's `take` imports pandas, and cannot take from Polars' string views.
    by_cell = len(rows) < _FEW_ROWS or "view" in str(column.type)
    return [column[row].as_py() for row in rows.tolist()] if by_cell else column.take(rows)


def _plain(value: Any) -> str | float | None:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return value if np.isfinite(value) else None if np.isnan(value) else str(value)
    return value if isinstance(value, str | int | None) else str(value)
