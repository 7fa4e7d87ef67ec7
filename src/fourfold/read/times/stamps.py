"""A column of times in any container, as arrays of seconds."""

from __future__ import annotations

import contextlib
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import InputError, quote
from ...core.labels import NO_VALUE, clean
from ...core.mass import Array
from ..memory.columns import Coded, Column, arrow_valid, arrow_view, encode
from ..numbers import Place, as_numbers, is_numeric
from .text import EITHER, Written, parse_time, split_hour

DAY, QUARTER_HOUR = 86_400, 900
EXCEL_DAYS = (20_000, 80_000)
EPOCH_UNITS = (1, 10**3, 10**6, 10**9)
EPOCH_SECONDS = (10**8, 10**10)
"""1973 to 2286. So narrow a range tells seconds, milliseconds, microseconds and nanoseconds apart."""

NO_OFFSET, SWAPPABLE, MISSING, UNREADABLE = 0, 1, 2, 3
UTC_CLOCK = 100
"""A stamp's kind is one of the above, or this plus its offset from UTC in quarters of an hour."""

_PLAUSIBLE = np.array(["1800", "2300"], "M8[Y]")
_EXCEL_1970 = 25_569
_PER_SECOND = dict(zip(("s", "ms", "us", "ns"), EPOCH_UNITS, strict=True))
_START = datetime(1970, 1, 1)
_SECOND = timedelta(seconds=1)


class Stamps(NamedTuple):
    """Each row's clock reading in `seconds` from 1970, and its kind. One kind may stand for all the rows."""

    seconds: Array
    kinds: Array | int


class StampReader:
    """Reads a column of times batch by batch, and records the time zones and date orders that it meets.

    Attributes:
        zones: The time zones that typed values had.
        orders: For "dmy", "mdy" and `EITHER`, where the first date of that sort is.
    """

    def __init__(self, date_order: str | None) -> None:
        self.date_order = date_order
        self.zones: set[str] = set()
        self.orders: dict[str, str] = {}

    def read(self, column: Column, place: Place) -> Stamps:
        stamps = self._read(column, place)
        first, last = _PLAUSIBLE.astype("M8[s]").view(np.int64)
        if stamps.seconds.min(initial=0) < first or stamps.seconds.max(initial=0) >= last:
            row = int(((stamps.seconds < first) | (stamps.seconds >= last)).argmax())
            raise InputError(
                f"time has {stamps.seconds.astype('M8[s]')[row].astype('M8[D]')} in {place(row)}, outside the years "
                f"{_PLAUSIBLE[0]} to {_PLAUSIBLE[1]}. If it stands for no time, leave that cell empty."
            )
        return stamps

    def _read(self, column: Column, place: Place) -> Stamps:
        if isinstance(column, np.ndarray) and column.dtype.kind == "M":
            return _from_datetime64(column)
        if hasattr(column, "null_count") and (stamps := self._from_arrow(column)):
            return stamps
        if not is_numeric(column):
            return self._from_values(encode(column), place)
        stamps = from_numbers(as_numbers(column, "time", place))
        if (unread := np.equal(stamps.kinds, UNREADABLE)).any():
            row = int(unread.argmax())
            raise _unreadable(clean(column[row]), place(row))
        return stamps

    def _from_arrow(self, column: Any) -> Stamps | None:
        """Dates, timestamps, and text that is all in one form of ISO 8601. None for anything else."""
        import pyarrow as pa

        column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        if pa.types.is_date(column.type):
            column = column.cast(pa.timestamp("ms"))
        if pa.types.is_timestamp(column.type):
            if column.type.tz:
                self.zones.add(column.type.tz)
            return _with_nulls(column, _arrow_seconds(column), UTC_CLOCK if column.type.tz else NO_OFFSET)
        return _from_iso(column) if "string" in str(column.type).partition("<")[0] else None

    def _from_values(self, coded: Coded, place: Place) -> Stamps:
        """Each distinct value is read once, and text once for each hour."""
        split = [*map(split_hour, coded.values.tolist()), (None, 0)]
        hours = encode([hour for hour, _ in split])
        values, codes = hours.values.tolist(), hours.codes[coded.codes]
        seconds, kinds = np.zeros(len(values), np.int64), np.full(len(values), MISSING)
        numbers: dict[int, float] = {}
        orders: dict[str, int] = {}
        for at in np.flatnonzero(np.bincount(codes)).tolist():
            match self._meaning(values[at]):
                case float(number):
                    numbers[at] = number
                case Written(clock, offset, order):
                    seconds[at], kinds[at] = (clock - _START) // _SECOND, _kind(offset, order)
                    orders.setdefault(order or "", at)
                case None:
                    kinds[at] = UNREADABLE
        seconds[list(numbers)], kinds[list(numbers)] = from_numbers(np.array(list(numbers.values())))
        if (unread := kinds[codes] == UNREADABLE).any():
            row = int(unread.argmax())
            raise _unreadable(coded.values.item(coded.codes[row]), place(row))
        for order, at in orders.items():
            if order and order not in self.orders:
                row = int((codes == at).argmax())
                self.orders[order] = f"{place(row)} has {quote(coded.values.item(coded.codes[row]))}"
        return Stamps(seconds[codes] + np.array([past for _, past in split])[coded.codes], kinds[codes])

    def _meaning(self, value: Any) -> Written | float | None:
        """A time; a number, which is NaN for an empty cell; or None for what is neither."""
        value = value.start_time if type(value).__name__ == "Period" else value
        if isinstance(value, date) and value == value:
            return self._from_object(value)
        with contextlib.suppress(InputError, ValueError, OverflowError):
            value = clean(value)
            if value is None or str(value).lower() in NO_VALUE:
                return np.nan
            written = parse_time(value, self.date_order) if isinstance(value, str) else None
            return written or float(value.replace(",", ".") if isinstance(value, str) else value)
        return None

    def _from_object(self, value: date) -> Written:
        if not isinstance(value, datetime):
            return Written(datetime(value.year, value.month, value.day))
        clock = datetime.combine(value.date(), value.time())
        if name := _zone_name(value.tzinfo):
            self.zones.add(name)
        return Written(clock, value.utcoffset())


def from_numbers(numbers: Array) -> Stamps:
    """Excel's serial dates, dates such as 20240131, and Unix time in any unit. Their ranges do not overlap."""
    epochs = {unit: (EPOCH_SECONDS[0] * float(unit), EPOCH_SECONDS[1] * float(unit)) for unit in EPOCH_UNITS}
    low, high = (numbers.min(), numbers.max()) if len(numbers) else (np.nan, np.nan)
    for unit, (least, most) in epochs.items():
        if least <= low and high < most:
            return Stamps((numbers / unit).astype(np.int64), UTC_CLOCK)
    numbers = numbers.astype(float, copy=False)
    seconds, kinds = np.zeros(len(numbers), np.int64), np.where(np.isnan(numbers), MISSING, UNREADABLE)

    def within(least: float, most: float) -> Array:
        return np.flatnonzero(not (low >= most or high < least) and (numbers >= least) & (numbers < most))

    for unit, (least, most) in epochs.items():
        rows = within(least, most)
        seconds[rows], kinds[rows] = numbers[rows] / unit, UTC_CLOCK
    rows = within(*EXCEL_DAYS)
    seconds[rows], kinds[rows] = np.floor((numbers[rows] - _EXCEL_1970) * DAY + 1e-3), NO_OFFSET
    rows = within(19_000_101, 22_000_101)
    dates = encode(numbers[rows])
    written = [parse_time(f"{number:.12g}") for number in dates.values.tolist()]
    seconds[rows] = np.array([(x.clock - _START) // _SECOND if x else 0 for x in written])[dates.codes]
    kinds[rows] = np.array([NO_OFFSET if x else UNREADABLE for x in written])[dates.codes]
    return Stamps(seconds, kinds)


def _from_datetime64(times: Array) -> Stamps:
    unit, steps = np.datetime_data(times.dtype)
    if unit in _PER_SECOND and steps == 1:  # several times faster than a cast
        seconds = times.view(np.int64) // _PER_SECOND[unit]
    else:
        seconds = times.astype("M8[s]").view(np.int64)
    missing = np.isnat(times)
    return Stamps(seconds * ~missing, missing * MISSING) if missing.any() else Stamps(seconds, NO_OFFSET)


def _from_iso(text: Any) -> Stamps | None:
    import pyarrow as pa
    import pyarrow.compute as pc

    text = text.cast(pa.large_string())
    if (filled := pc.binary_length(text).cast(pa.bool_())).false_count:
        text = pc.if_else(filled, text, pa.nulls(len(text), text.type))
    for zone in (None, "UTC"):
        with contextlib.suppress(pa.ArrowInvalid):
            text[:100].cast(pa.timestamp("ns", zone))  # Arrow is slow to fail on a whole batch
            seconds = _arrow_seconds(text.cast(pa.timestamp("ns", zone)))
            if zone is None:
                return _with_nulls(text, seconds, NO_OFFSET)
            clock = _arrow_seconds(pc.utf8_slice_codeunits(text, 0, 16).cast(pa.timestamp("s")))
            quarters = (clock - seconds + 60) // QUARTER_HOUR
            return _with_nulls(text, seconds + quarters * QUARTER_HOUR, UTC_CLOCK + quarters)
    return None


def _arrow_seconds(times: Any) -> Array:
    import pyarrow as pa

    return arrow_view(times.view(pa.int64())) // _PER_SECOND[times.type.unit]


def _with_nulls(column: Any, seconds: Array, kinds: Array | int) -> Stamps:
    if not column.null_count:
        return Stamps(seconds, kinds)
    known = arrow_valid(column)
    return Stamps(seconds * known, np.where(known, kinds, MISSING))


def _kind(offset: timedelta | None, order: str | None) -> int:
    if offset is None:
        return SWAPPABLE if order == EITHER else NO_OFFSET
    if order == EITHER:
        raise InputError(
            "time has dates with an offset from UTC whose day and month could be swapped. "
            'Pass date_order="dmy" or "mdy".'
        )
    return UTC_CLOCK + round(offset.total_seconds() / QUARTER_HOUR)


def _zone_name(zone: tzinfo | None) -> str | None:
    """The name in the time zone database, as zoneinfo and pytz keep it."""
    return "UTC" if zone is UTC else getattr(zone, "key", None) or getattr(zone, "zone", None)


def _unreadable(value: Any, where: str) -> InputError:
    return InputError(
        f"time must hold dates or times, but {where} has {quote(value)}. It takes datetimes, text such as "
        "2024-01-31 or 2024-01-31T09:30+08:00, Excel dates and Unix time. For numbers that only give an order, "
        "pass every= a number of rows, or by= for a figure for each."
    )
