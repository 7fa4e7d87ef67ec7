"""Rows inside Dask, Spark, DuckDB or lazy Polars: counted there, in one aggregation."""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from ...core import limits
from ...core.errors import InputError, quote
from ...core.mass import Mass, check_total
from ..memory.columns import Coded, Column, as_column, encode, library, objects
from ..numbers import LARGEST, as_mass, as_numbers
from ..table import BLOCK, Batch, Table, is_saved_index

_MOST_ENTRIES = 5 * limits.LABELS


class Engine(Table):
    """`frame` is a Narwhals lazy frame."""

    lazy = True

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.frame: Any = _wrap(frame.to_spark() if hasattr(type(frame), "to_spark") else frame).lazy()
        self.kind = library(self.frame.to_native()).lstrip("_").removesuffix("_expr")
        self.schema = self.frame.collect_schema()
        self.columns = [name for name in self.schema if not is_saved_index(name)]
        self.hidden = [name for name in self.schema if is_saved_index(name)]

    def peek(self, name: Any) -> Sequence[Any]:
        return []  # looking would start a job

    def pick(self, columns: Mapping[str, Any]) -> Any:
        """The columns under plain aliases: each engine has its own ideas about dots, stars and letter case."""
        native, kind = self.frame.to_native(), self.kind
        aliases, names = list(columns), list(columns.values())
        places = [list(self.schema).index(name) for name in names]
        if kind == "dask":
            native = native[list(dict.fromkeys(names))]
            native = native.rename(columns={name: f"own{at}" for name, at in zip(names, places, strict=True)})
        else:
            own = [f"own{at}" for at in range(len(self.schema))]
            if kind == "pyspark":
                native = native.toDF(*own)
            elif kind == "duckdb":
                native = native.project(", ".join(f"#{at + 1} AS {name}" for at, name in enumerate(own)))
            else:
                native = native.rename(dict(zip(self.schema, own, strict=True)))
        picked = (nw.col(f"own{at}").alias(alias) for at, alias in zip(places, aliases, strict=True))
        return _wrap(native).select(*picked)

    def read(self, names: Sequence[Any], count: Any = None, weight: Any = None) -> Iterator[Batch]:
        columns, amounts = _aliased(names), {"count": count, "weight": weight}
        return self.aggregate(self.select(columns, amounts), list(columns), amounts)

    def select(self, columns: Mapping[str, Any], amounts: Mapping[str, Any]) -> Any:
        """The columns to count by, beside any "count" and "weight"."""
        for name in columns.values():
            if self.schema[name].is_nested():
                raise InputError(
                    f"Column {quote(name)} holds lists or records, but it takes one value a row."
                )
        return self.pick({**columns, **{role: name for role, name in amounts.items() if name is not None}})

    def aggregate(
        self, frame: Any, keys: Sequence[str], amounts: Mapping[str, Any], most: int | None = _MOST_ENTRIES
    ) -> Iterator[Batch]:
        """The mass of each combination of `keys`, in one query.

        A count or weight that the engine cannot sum, being text or unsound, is one more key. So it is parsed, or
        refused, by the rules of every other source.
        """
        schema = frame.collect_schema()
        roles = [role for role, name in amounts.items() if name is not None]
        named = " or ".join(quote(amounts[role]) for role in roles)
        factors, unsummed = {}, {}
        for role in roles:
            if schema[role].is_numeric() or schema[role] == nw.Boolean:
                value = nw.col(role).cast(nw.Float64)
                # Some engines sort NaN above every number and others compare it as false: this holds for both.
                sound = (value >= 0) & (value < LARGEST)
                sound = (sound & (value == value.round(0)) if role == "count" else sound).fill_null(False)
                factors[role] = nw.when(sound).then(value).otherwise(1.0)
                unsummed[role] = nw.when(sound).then(1.0).otherwise(value)
        parts = _summands(factors)
        frame = (
            frame.with_columns(**{f"sum_{name}": x for name, x in parts.items()}, **unsummed)
            if parts
            else frame
        )
        sums = [nw.col(f"sum_{name}").sum() for name in parts] or [nw.len().alias("sum_rows")]
        for batch in _collect(frame.group_by(*keys, *roles, drop_null_keys=False).agg(*sums), most):
            mass = Mass(*(as_numbers(batch[f"sum_{name}"], name, self.place) for name in parts or ["rows"]))
            if each := as_mass(batch.get("count"), batch.get("weight"), lambda _: f"a row of column {named}"):
                weighted = (
                    () if "weight" not in roles else (mass.amount * each.amount, mass.second * each.second)
                )
                mass = Mass(mass.rows * each.rows, *weighted)
            check_total(mass.rows)
            columns = [self._in_order(batch[key], schema[key]) for key in keys]
            yield Batch(columns, mass._replace(rows=mass.rows.astype(np.int64)), self.place)

    def _in_order(self, column: Column, dtype: Any) -> Column:
        """An enum's values under their declared order, which DuckDB does not pass on to Arrow."""
        if self.kind != "duckdb" or dtype != nw.Enum:
            return column
        order = {value: at for at, value in enumerate(dtype.categories)}
        coded = encode(column)
        places = np.array([*(order[value] for value in coded.values), len(order)])
        return Coded(objects(order), places[coded.codes], ordered=True)

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        """The rows themselves, a batch or a partition at a time, by each engine's own API since Narwhals has none."""
        native, kind = self.pick(_aliased(names)).to_native(), self.kind
        if kind == "pyspark":
            rows = native.toLocalIterator()
            while some := list(islice(rows, 1 << 14)):
                yield [list(column) for column in zip(*some, strict=True)]
            return
        if kind == "dask":
            batches = (part.compute() for part in native.partitions)
        elif kind == "duckdb":
            batches = (getattr(native, "to_arrow_reader", None) or native.fetch_arrow_reader)(BLOCK)
        else:
            batches = native.collect_batches(chunk_size=BLOCK)
        for batch in batches:
            yield [as_column(batch[f"c{at}"], str(name)) for at, name in enumerate(names)]

    def place(self, row: int) -> str:
        return "a row"  # an engine's rows have no order


def _wrap(native: Any) -> Any:
    with warnings.catch_warnings():
        # Narwhals announces that Dask is moving to a plugin; this works with it and without.
        warnings.filterwarnings("ignore", "Dask support is moving", FutureWarning)
        try:
            return nw.from_native(native)
        except TypeError:
            if not library(native).startswith("dask"):
                raise
            raise InputError(
                "This release of Narwhals reads Dask through a plugin: pip install narwhals-dask"
            ) from None


def _aliased(names: Sequence[Any]) -> dict[str, Any]:
    return {f"c{at}": name for at, name in enumerate(names)}


def _summands(factors: Mapping[str, Any]) -> dict[str, Any]:
    """What each row adds to the parts of a `Mass`."""
    rows, weight = factors.get("count"), factors.get("weight")
    if weight is None:
        return {} if rows is None else {"rows": rows}
    parts = {"rows": (weight > 0).cast(nw.Float64), "weight": weight, "squares": weight * weight}
    return {name: x if rows is None else rows * x for name, x in parts.items()}


def _collect(frame: Any, most: int | None) -> Iterator[dict[str, Column]]:
    counted = (frame if most is None else frame.head(most + 1)).collect()
    if most is not None and len(counted) > most:
        raise InputError(
            f"The columns have more than the limit of {most:,} distinct combinations, so one "
            "of them looks like an id or a score. Choose the column of classes, or pass scores as score=."
        )
    for start in range(0, len(counted), BLOCK):
        part = counted[start : start + BLOCK]
        yield {name: as_column(part[name].to_native(), name) for name in part.columns}
