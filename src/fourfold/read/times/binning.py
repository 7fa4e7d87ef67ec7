"""Times rounded down before rows are counted, and then made the period key of the table.

What a cell means can depend on the rest of its column: 01/02/2024 on whether a later row has 13/02/2024, and an
offset from UTC on whether other rows have others. So rows are counted by a number that holds the rounded clock
reading and its kind, and `settle` decides once all of them have been seen.
"""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

import numpy as np

from ...core import periods
from ...core.errors import InputError, one_of, quote, suggestion
from ...core.keys import Key, KeyColumn
from ...core.mass import Array
from ...core.periods import TIME
from ...core.table import CountTable
from ..bins import Conversion, Numbers
from ..memory.columns import Column
from ..numbers import Place
from .stamps import (
    DAY,
    EPOCH_SECONDS,
    EPOCH_UNITS,
    MISSING,
    QUARTER_HOUR,
    SWAPPABLE,
    UTC_CLOCK,
    StampReader,
)
from .text import DATE_ORDERS, EITHER

_HOUR = 3600
_KIND = 1 << 40
_BEFORE_1970 = _KIND // 2
_MINUTES = {"00": r"(0\d|1[0-4])", "15": r"(1[5-9]|2\d)", "30": r"(3\d|4[0-4])", "45": r"(4[5-9]|5\d)"}


class Periods(Numbers):
    """The `Binning` of `time=` for periods of the calendar. `engine` names the one that holds the rows, if any."""

    engine: str | None = None

    def __init__(self, every: periods.Every, zone: str | None, date_order: str | None) -> None:
        super().__init__("time")
        if date_order is not None:
            one_of("date_order", date_order, DATE_ORDERS)
        if zone is not None:
            find_zone(zone)
        self.every, self.zone, self.stamps = every, zone, StampReader(date_order)

    def apply(self, column: Column, place: Place) -> Array:
        seconds, kinds = self.stamps.read(column, place)
        in_utc = np.all(kinds == UTC_CLOCK) and {self.zone, *self.stamps.zones} <= {None, "UTC"}
        if np.any(kinds > MISSING) and not in_utc:  # every zone is a whole number of quarter hours from UTC
            slots = seconds // QUARTER_HOUR
        else:
            step = _HOUR if self.every in (periods.AUTO, "hour", "day") else DAY
            slots = seconds // step
            slots *= step // QUARTER_HOUR
        return pack(slots, kinds)

    def in_engine(self, column: Any, dtype: Any) -> tuple[Any, Conversion]:
        import narwhals.stable.v2 as nw

        if dtype == nw.Datetime and dtype.time_zone:
            self.zone = self.zone or dtype.time_zone
            # pandas, and so Dask, cannot round a time in the hour that the clocks repeat.
            exact = column.dt.convert_time_zone("UTC") if self.engine == "dask" else column
            hour = exact.dt.truncate("1h")  # DuckDB and Spark have no quarter hours
            # Of an hour that is repeated, DuckDB always gives the second.
            column = hour = nw.when(hour > exact).then(hour.dt.offset_by("-1h")).otherwise(hour)
            for past in (15, 30, 45):
                column = (
                    nw.when(exact.dt.minute() >= past).then(hour.dt.offset_by(f"{past}m")).otherwise(column)
                )
        elif dtype == nw.Datetime:
            column = column.dt.truncate("1h")
        elif dtype == nw.String:
            for quarter, minutes in _MINUTES.items():
                column = column.str.replace_all(rf":{minutes}(:\d\d([.,]\d+)?)?", f":{quarter}")
        elif dtype.is_numeric():
            value = column.cast(nw.Float64)
            column = (value * 96 + 1e-6).floor() / 96  # the quarter hours of an Excel date
            for unit in EPOCH_UNITS:
                step = float(QUARTER_HOUR * unit)
                middle = ((value / step).floor() + 0.5) * step
                column = nw.when(value >= float(EPOCH_SECONDS[0] * unit)).then(middle).otherwise(column)
            column = nw.when(value.is_finite()).then(column).otherwise(value)
        return column, self.apply

    def settle(self, table: CountTable) -> CountTable:
        """The table with `TIME` replaced by its period key."""
        seconds, kinds = self.unpacked(np.asarray(table.columns[TIME].values), QUARTER_HOUR)
        zone = self._zone(kinds)
        if zone:
            aware = kinds > MISSING
            seconds[aware] = _on_clock(as_utc(seconds, kinds)[aware], find_zone(zone))
        hours = np.where(kinds == MISSING, np.datetime64("NaT"), (seconds // _HOUR).astype("M8[h]"))
        hours, codes = np.unique(self._rounded(hours), return_inverse=True)
        names = np.datetime_as_string(hours).tolist()
        values = tuple(None if name == "NaT" else name.removesuffix("T00") for name in names)
        column = KeyColumn(values, codes[table.codes(TIME)])
        return with_period(table, periods.period_key(self.every, zone), column)

    def unpacked(self, packed: Array, step: int) -> tuple[Array, Array]:
        """The seconds and the kinds that were counted, with each day and month in the column's order."""
        kinds, slots = np.divmod(np.nan_to_num(packed, nan=MISSING * _KIND).astype(np.int64), _KIND)
        seconds = (slots - _BEFORE_1970) * step
        if self._has_month_first():
            seconds[kinds == SWAPPABLE] = _swapped(seconds[kinds == SWAPPABLE])
        return seconds, kinds

    def _has_month_first(self) -> bool:
        orders = self.stamps.orders
        if "dmy" in orders and "mdy" in orders:
            raise InputError(
                f"time has dates in two orders: {orders['dmy']}, and {orders['mdy']}. "
                "Write them all as 2024-01-31."
            )
        if list(orders) == [EITHER]:
            raise InputError(
                f"The day and the month in time could be swapped: {orders[EITHER]}, and no date settles it. "
                'Pass date_order="dmy" if the day is first, "mdy" if the month is, or "ymd" if the year is.'
            )
        return "mdy" in orders

    def _zone(self, kinds: Array) -> str | None:
        """The zone whose calendar is used, or None where each time is taken as it is written."""
        offsets = kinds[kinds > MISSING]
        if self.zone or not len(offsets):
            return self.zone
        if len(self.stamps.zones) == 1:
            return next(iter(self.stamps.zones))
        # Offsets within an hour of each other are one place's summer and winter time.
        one_place = not self.stamps.zones and np.ptp(offsets) <= _HOUR // QUARTER_HOUR
        return None if one_place and (offsets != UTC_CLOCK).any() else "UTC"

    def _rounded(self, hours: Array) -> Array:
        days = hours.astype("M8[D]").astype("M8[h]")
        if self.every in (periods.AUTO, "day") and len(known := hours[~np.isnat(hours)]):
            return np.where(days > known.max() - np.timedelta64(periods.RECENT_HOURS, "h"), hours, days)
        return hours if self.every == "hour" else days


def pack(slots: Array, kinds: Array | int) -> Array:
    """A clock reading and its kind packed into one integer that a float holds exactly. It overwrites `slots`."""
    slots += kinds * _KIND + _BEFORE_1970
    return slots


def with_period(table: CountTable, key: Key, column: KeyColumn) -> CountTable:
    table = replace(table, columns={**table.drop([TIME]).columns, key: column})
    return table.project(table.columns)


def as_utc(seconds: Array, kinds: Array) -> Array:
    """Clock readings less their offsets, where they have any."""
    return seconds - np.where(kinds > MISSING, kinds - UTC_CLOCK, 0) * QUARTER_HOUR


def find_zone(name: Any) -> tzinfo:
    """A zone of the time zone database, or a fixed offset such as '+08:00'."""
    if name == "UTC":
        return UTC
    if fixed := re.fullmatch(r"(?:UTC)?([+-])([01]?\d):?(00|15|30|45)?", str(name)):
        offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3] or 0))
        return timezone(offset if fixed[1] == "+" else -offset)
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError):
        known = available_timezones()
        hint = suggestion(str(name), known) if known else " This computer has none: pip install tzdata."
        raise InputError(
            f"timezone= takes a name such as 'Asia/Taipei', or an offset such as '+08:00', not {quote(name)}.{hint}"
        ) from None


def _on_clock(utc: Array, zone: tzinfo) -> Array:
    """What the zone's clocks read at these instants. Only on days when its offset changes is each looked up."""

    def offsets(instants: Array) -> Array:
        start = datetime(1970, 1, 1, tzinfo=UTC)
        found = ((start + timedelta(seconds=x)).astimezone(zone).utcoffset() for x in instants.tolist())
        return np.array([x.total_seconds() if x else 0 for x in found], np.int64)

    days, day = np.unique(utc // DAY * DAY, return_inverse=True)
    offset = offsets(days)[day]
    changing = offset != offsets(days + DAY)[day]
    offset[changing] = offsets(utc[changing])
    return utc + offset


def _swapped(seconds: Array) -> Array:
    """The same times with day and month exchanged."""
    days, clock = np.divmod(seconds, DAY)
    months = days.astype("M8[D]").astype("M8[M]")
    day = days - months.astype("M8[D]").astype(np.int64)
    year, month = np.divmod(months.astype(np.int64), 12)
    first = (year * 12 + day).astype("M8[M]").astype("M8[D]").astype(np.int64)
    return (first + month) * DAY + clock
