"""The options `time=` and `every=`, as a column and the way to count by it."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...core.errors import InputError
from ...core.periods import TIME, read_every
from ..opening import Bound
from .binning import Periods
from .row_blocks import InSourceOrder, InTimeOrder


class Times(NamedTuple):
    """`column` is None where the rows are taken as they come."""

    column: Any
    binning: Periods | InSourceOrder

    @classmethod
    def of(cls, time: Any, every: Any, zone: str | None, date_order: str | None) -> Times:
        length = read_every(every)
        if time is not None:
            return cls(time, (InTimeOrder if isinstance(length, int) else Periods)(length, zone, date_order))
        if not isinstance(length, int) or zone or date_order:
            raise InputError("time is missing. Pass each row's time, or the name of that column, as time=.")
        return cls(None, InSourceOrder(length))

    @classmethod
    def of_calendar(cls, time: Any, every: Any, zone: str | None, date_order: str | None) -> Times:
        """As `of`, but only for periods of the calendar, so that reports made with it can be added."""
        if isinstance(read_every(every), int):
            raise InputError("A report takes periods of the calendar. For every n rows, make a timeline.")
        return cls.of(time, every, zone, date_order)

    def bind(self, bound: Bound) -> Bound:
        """The source with a column for `TIME`. To number the rows, any will do."""
        if self.column is None and "count" in bound.names:
            raise InputError("Rows that are already counted have no order. Pass their times as time=.")
        if isinstance(self.binning, Periods):
            self.binning.engine = getattr(bound.table, "kind", None)
        return bound._replace(names={str(TIME): bound.names["truth"], **bound.names})
