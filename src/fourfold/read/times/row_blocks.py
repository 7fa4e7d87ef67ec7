"""Periods of a fixed number of rows. The key's values are the position of each period's first row."""

from __future__ import annotations

from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.keys import KeyColumn
from ...core.mass import Array
from ...core.periods import TIME, period_key
from ...core.table import CountTable
from ..bins import Conversion, Numbers
from ..memory.columns import Column
from ..numbers import Place, as_numbers
from ..table import SAMPLE
from .binning import Periods, as_utc, pack, with_period
from .stamps import MISSING


class InSourceOrder(Numbers):
    """The `Binning` that numbers the rows as they come, whatever column it is given."""

    def __init__(self, rows: int) -> None:
        super().__init__("time")
        self.rows, self.seen = rows, 0

    def start(self) -> Conversion:
        self.seen = 0
        return self.apply

    def apply(self, column: Column, place: Place) -> Array:
        start, self.seen = self.seen, self.seen + len(column)
        return np.arange(start, self.seen) // self.rows

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        raise InputError("The rows of a lazy frame have no order. Name a column that orders them with time=.")

    def settle(self, table: CountTable) -> CountTable:
        blocks, codes, _ = table.columns[TIME]
        starts = tuple(None if np.isnan(block) else int(block) * self.rows for block in blocks)
        return with_period(table, period_key(self.rows, None), KeyColumn(starts, codes))


class InTimeOrder(Periods):
    """The `Binning` that orders the rows by their second, or by any number. Rows that tie stay together."""

    numeric: bool | None = None

    def apply(self, column: Column, place: Place) -> Array:
        if self.numeric is None:
            self.numeric = _holds_numbers(column[:SAMPLE])
        if self.numeric:
            return as_numbers(column, "time", place)
        return pack(*self.stamps.read(column, place))

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        return column, self.apply

    def settle(self, table: CountTable) -> CountTable:
        times = np.asarray(table.columns[TIME].values)
        if not self.numeric:
            seconds, kinds = self.unpacked(times, 1)
            times = np.where(kinds == MISSING, np.nan, as_utc(seconds, kinds))
        instants, instant = np.unique(times, return_inverse=True)
        codes = instant[table.codes(TIME)]
        rows = np.bincount(codes, table.mass.rows, len(instants)).astype(np.int64)
        earlier = rows.cumsum() - rows
        blocks = np.where(np.isnan(instants), np.inf, earlier // int(self.every))
        _, first, block = np.unique(blocks, return_index=True, return_inverse=True)
        starts = [None if np.isnan(instants[at]) else int(earlier[at]) for at in first]
        return with_period(table, period_key(self.every, None), KeyColumn.of(starts, block[codes]))


def _holds_numbers(column: Column) -> bool:
    try:
        return not np.isnan(as_numbers(column, "time", str)).all()
    except InputError:
        return False
