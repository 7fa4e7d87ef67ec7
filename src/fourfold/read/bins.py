"""Measurements put into ranges, before they are counted."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from numbers import Integral
from typing import Any, Protocol

import numpy as np

from ..core.errors import InputError, quote
from ..core.mass import Array
from .memory.columns import Coded, Column, objects
from .numbers import Place, as_numbers
from .table import Batch

Conversion = Callable[[Column, Place], Column]


class Binning(Protocol):
    """A conversion of a key's column, such as into ranges or periods, that comes before counting."""

    def apply(self, column: Column, place: Place) -> Column: ...

    def start(self) -> Conversion:
        """The conversion for one pass over the rows."""
        return self.apply

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        """A Narwhals expression that reduces the column inside an engine, and the conversion of its results."""
        ...


@dataclass(frozen=True, eq=False)
class Bins(Binning):
    """Ranges between ascending `edges`. Each includes its lower edge."""

    edges: Array

    @property
    def names(self) -> tuple[str, ...]:
        shown = [f"{edge:.15g}" for edge in self.edges]
        return (f"<{shown[0]}", *(f"[{low}, {high})" for low, high in pairwise(shown)), f"≥{shown[-1]}")

    def apply(self, column: Column, place: Place) -> Coded:
        values = as_numbers(column, "by", place).astype(float, copy=False)
        return self._named(
            np.where(np.isnan(values), np.nan, self.edges.searchsorted(values, "right")), place
        )

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        import narwhals.stable.v2 as nw

        if not dtype.is_numeric():
            return column, self.apply
        value = column.cast(nw.Float64)
        passed = nw.sum_horizontal(
            *((value >= edge).fill_null(False).cast(nw.Int32) for edge in self.edges.tolist())
        )
        return nw.when((~value.is_nan() & ~value.is_null()).fill_null(False)).then(passed), self._named

    def _named(self, indexes: Column, place: Place) -> Coded:
        codes = np.nan_to_num(as_numbers(indexes, "by", place), nan=len(self.edges) + 1)
        return Coded(objects(self.names), codes.astype(np.int32), ordered=True)


@dataclass(frozen=True)
class Numbers(Binning):
    """Text parsed as numbers, so that they are counted by value and not by spelling."""

    role: str

    def apply(self, column: Column, place: Place) -> Array:
        return as_numbers(column, self.role, place)

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        return column, self.apply


def converted(conversions: Sequence[Conversion | None], batch: Batch) -> Batch:
    """The batch with each of its first columns converted, where it has a conversion."""
    pairs = zip_longest(conversions, batch.columns)
    return batch._replace(columns=[convert(x, batch.place) if convert else x for convert, x in pairs])


def read_bins(bins: Any) -> Bins | int | None:
    """`bins=` as ranges, or as their number, which is 0 for none."""
    if bins is None or (isinstance(bins, Integral) and (bins == 0 or 1 < int(bins) <= 1000)):
        return bins if bins is None else int(bins)
    try:
        edges = np.unique(np.array(list(bins), float))
    except (TypeError, ValueError):
        edges = np.array([])
    if not len(edges) or np.isnan(edges).any():
        raise InputError(f"bins= takes a number of bins (0 for none) or a list of edges, not {quote(bins)}.")
    return Bins(edges)


def quantile_bins(values: Array, rows: Array, count: int) -> Bins:
    """Up to `count` ranges with about as many rows each."""
    shares = np.arange(1, count) / count
    exact = np.quantile(values, shares, weights=rows, method="inverted_cdf")
    # Edges are cut to what a reader can type back, but no further than keeps them apart.
    cut = ([float(f"{edge:.{digits}g}") for edge in exact] for digits in range(3, 18))
    width = np.diff(np.unique([*exact, values.min()])).min(initial=np.inf)
    edges = np.unique(next(e for e in cut if np.abs(np.nan_to_num(np.array(e) - exact)).max() <= width / 50))
    if len(edges) > 1 and edges[0] <= values.min():
        edges = edges[1:]
    elif edges[0] <= values.min() < values.max():
        edges = np.array([values[values > edges[0]].min()])
    return Bins(edges)
