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
from ..labels.cleaning import class_values, named_classes
from ..memory.columns import Coded, Column, encode
from ..opening import Bound
from ..options import Options
from ..scores.columns import ScoreColumns
from ..scores.counting import decided_labels
from ..scores.reader import ScoreReader


class ClassifiedBatch(NamedTuple):
    """`classes` has each row's true class and then each model's answer, as indexes of the table's labels.

    They mean something only where the row is `counted`. `cluster` is the column as it was read, if there is one.
    """

    classes: list[Array]
    counted: Array
    cluster: Column | None
    columns: Sequence[Column]
    mass: Mass | None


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

    def batches(self, roles: Sequence[str]) -> Iterator[ClassifiedBatch]:
        """The rows again, with the columns of `roles`."""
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
            cluster = batch.columns[len(keys)] if CLUSTER in reader.keys else None
            yield ClassifiedBatch(
                classes, counted, cluster, batch.columns[len(reader.keys) :][: len(roles)], batch.mass
            )

    def digests(self, cluster: Column) -> Array:
        """A batch's clusters as the table has them."""
        return cluster_digests(encode(cluster), self.bound.table.text)

    def _places(self, key: Key) -> dict[Any, int]:
        """The class of each value. A batch of text may spell a label otherwise than all the rows together did."""
        values, _, classes = self.table.columns[key]
        own = dict(zip(values, range(len(values)) if classes is None else classes.tolist(), strict=True))
        return {**positions(self.table.meta.labels), **{spelling(x): at for x, at in own.items()}, **own}


def _classes(places: dict[Any, int], values: Sequence[Any], raw: Coded) -> Array:
    return np.array([places[x] if x in places else places.get(spelling(x), -1) for x in values]).take(
        raw.codes
    )
