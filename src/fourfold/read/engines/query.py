"""Counting by some keys inside an engine, with their bins applied there."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ...core.keys import Key
from ...core.scores import Arithmetic, bin_edges
from ..bins import Binning, Conversion, Numbers, converted
from ..opening import Bound
from ..table import Batch
from .engine import Engine

_BITS = 12


def _power_of_two_above(value: Any) -> Any:
    usable = (value.abs() > 1e-290) & (value.abs() < 1e290)
    return 2.0 ** (nw.when(usable).then(value.abs()).otherwise(1.0).log(2).floor() + 1)


_EXPRESSIONS = Arithmetic(
    lambda condition, one, other: (
        nw.when(condition).then(nw.lit(one, nw.Float64)).otherwise(nw.lit(other, nw.Float64))
    ),
    lambda value: value.floor(),
    _power_of_two_above,
)


def rounded_down(value: Any, bits: int) -> Any:
    """`bin_edges` inside the engine. What is not finite stays, to be refused by the rules of every source."""
    finite = value.abs() < 1e290
    return (
        nw.when(finite)
        .then(bin_edges(nw.when(finite).then(value).otherwise(0.0), bits, _EXPRESSIONS))
        .otherwise(value)
    )


@dataclass(frozen=True)
class _Rounding(Numbers):
    bits: int

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        return rounded_down(column.cast(nw.Float64), self.bits), self.apply


class Query:
    """`frame` has a column for each key (its name is in `alias`), and those of further roles, named in `more`."""

    def __init__(
        self, bound: Bound, keys: Sequence[Key], binnings: Mapping[Key, Binning], more: Sequence[str]
    ) -> None:
        assert isinstance(bound.table, Engine)
        self.engine = bound.table
        self.alias = {key: f"k{at}" for at, key in enumerate(keys)}
        self.more = [f"m{at}" for at in range(len(more))]
        self.amounts = {role: bound.names.get(role) for role in ("count", "weight")}
        roles = dict(zip([*self.alias.values(), *self.more], [*map(str, keys), *more], strict=True))
        self.frame = self.engine.select(
            {alias: bound.names[role] for alias, role in roles.items()}, self.amounts
        )
        self.schema = self.frame.collect_schema()
        self._conversions: dict[Key, Conversion] = {}
        for key, binning in binnings.items():
            alias = self.alias[key]
            expression, self._conversions[key] = binning.in_engine(nw.col(alias), self.schema[alias])
            self.frame = self.frame.with_columns(**{alias: expression})

    def count(self, frame: Any, more: Sequence[str], **limit: int | None) -> Iterator[Batch]:
        """The mass of each combination of the keys and of `more` columns of `frame`, which derives from ours."""
        batches = self.engine.aggregate(frame, [*self.alias.values(), *more], self.amounts, **limit)
        return (converted([self._conversions.get(key) for key in self.alias], batch) for batch in batches)

    def is_numeric(self, key: Key) -> bool:
        return self.schema[self.alias[key]].is_numeric()

    def distinct(self, keys: Sequence[Key]) -> Sequence[int]:
        """How many values each key has."""
        counts = [nw.col(self.alias[key]).n_unique() for key in keys]
        return self.frame.select(*counts).collect().row(0) if keys else ()

    def spread(self, column: str) -> tuple[int, int]:
        """A column's number of values, and the bits to keep of each if they are too many.

        Values with a large mean and a small spread get more bits, since their leading bits are all the same.
        """
        value = nw.col(column).cast(nw.Float64)
        found = self.frame.select(values=value.n_unique(), mean=value.mean(), deviation=value.std()).collect()
        values, mean, deviation = (float(x or 0) for x in found.row(0))
        crowding = abs(mean) / deviation if deviation > 0 else 0.0
        return int(values), _BITS + int(np.clip(np.nan_to_num(np.log2(max(crowding, 1.0))), 0, 36))

    def rounding(self, key: Key) -> Numbers:
        """Rounds the key's values to few enough to collect, and finely enough to find their quantiles."""
        return _Rounding("by", self.spread(self.alias[key])[1] + 4) if self.is_numeric(key) else Numbers("by")
