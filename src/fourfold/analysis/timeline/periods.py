"""A table's rows by period, and which periods are complete enough to judge."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal, NamedTuple

import numpy as np

from ...core import periods as calendar
from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import LEFT_OUT, REASONS
from ...core.mass import Array
from ...core.table import CountTable
from ...metrics.formula import divide
from ..estimate.rows import labelled_unevenly
from ..estimate.sample import cells_by
from .scored import counts_of

Start = date | int
"""A period's first day; its first hour, as a datetime; or the position of its first row, counted from 0."""
State = Literal["complete", "partial", "labels_arriving"]

_MOST_AUTO, _FEWEST_AUTO, _FEWEST_AUTO_ROWS = 75, 6, 30
_NEIGHBOURS, _LONGEST_DELAY = 7, 8
_LEAST_MISSING, _LEAST_SHORTFALL = 0.1, 0.005
"""The share of a period's length that makes it partial, and of its true labels that makes them late."""


class Period(NamedTuple):
    """`place` counts periods, empty ones too. `with_truth` is the share of the `rows` that have a true label."""

    start: Start
    place: int
    rows: int
    with_truth: float
    state: State

    @property
    def opening(self) -> str:
        """Its start for a sentence, where rows count from 1."""
        return f"{self.start + 1:,}" if isinstance(self.start, int) else str(self.start)


@dataclass(frozen=True, eq=False)
class PeriodTable:
    """A table without its period key, and the index in `periods` of each entry, which is -1 where it has no time.

    `every` is a unit of the calendar or a number of rows, and `zone` the time zone of that calendar.
    """

    table: CountTable
    index: Array
    periods: Sequence[Period]
    every: calendar.Every
    zone: str | None

    @property
    def complete(self) -> Array:
        """The indexes of the periods that are judged."""
        return np.flatnonzero([period.state == "complete" for period in self.periods])

    @property
    def untimed(self) -> int:
        return int(self.table.mass.rows[self.index < 0].sum())

    def where(self, entries: Array) -> PeriodTable:
        return replace(self, table=self.table.where(entries), index=self.index[entries])

    def without_groups(self) -> PeriodTable:
        return replace(self, table=self.table.ungrouped())

    def within(self, periods: Array | Sequence[int]) -> PeriodTable:
        """The entries of these periods that count."""
        chosen = np.isin(self.index, periods)
        if LEFT_OUT in self.table.columns:
            chosen &= self.table.codes(LEFT_OUT) == 0
        return self.where(np.flatnonzero(chosen))

    def all_within(self, periods: Array | Sequence[int]) -> CountTable:
        """The entries of these periods, with those that are left out."""
        return self.table.where(np.isin(self.index, periods))

    def counts(self, periods: Array | Sequence[int]) -> Counts:
        """The matrix of these periods together."""
        return counts_of(self.within(periods).table)

    def each(self, latest: int = 0) -> list[Counts]:
        """The matrix of each period, or of the `latest` so many, with the rows that it left out."""
        order = np.argsort(self.index, kind="stable")
        parts = np.split(order, self.index[order].searchsorted(np.arange(len(self.periods))))[1:]
        return [counts_of(self.table.where(entries)) for entries in parts[-latest:]]


def by_period(counts: Counts) -> PeriodTable:
    """The counts, whose table has a period key, in periods of the length that the key asks for."""
    table, key = counts.table, calendar.key_of(counts.table)
    assert key is not None
    (every, zone), (values, codes, _) = calendar.every_and_zone(key), table.columns[key]
    rows = np.bincount(codes, table.mass.rows, len(values))
    timed = np.flatnonzero((rows > 0) & [value is not None for value in values])
    if isinstance(every, int):
        times = np.array([values[at] for at in timed], np.int64)
        numbers = times // every
    else:
        times = calendar.as_hours(values)[timed]
        every = _usual_unit(times, rows[timed]) if every == calendar.AUTO else every
        numbers = calendar.period_numbers(times, every)
    places, period = np.unique(numbers, return_inverse=True)
    if len(places) > calendar.MOST_PERIODS:
        raise InputError(
            f"every={every!r} makes {len(places):,} periods, more than the limit of "
            f"{calendar.MOST_PERIODS:,}. Choose a longer period."
        )
    of_value = np.full(len(values), -1)
    of_value[timed] = period
    shares = _shares_with_truth(table, of_value[codes])
    periods = _described(times, period, places, rows[timed], shares, every) if len(times) else []
    rest = table.drop([key]).with_meta(
        listed=table.lasting_classes(), positive=counts.positive_label, left_out={}, notes=(), prevalence=None
    )
    return PeriodTable(rest, of_value[codes], periods, every, zone)


def _shares_with_truth(table: CountTable, index: Array) -> tuple[Array, Array]:
    """Each period's share of rows with a truth, as it is and standardised to one mix of predictions.

    Where flagged rows are labelled first, a model that flags fewer would otherwise pass for labels that are late.
    """
    table, index = table.where(index >= 0), index[index >= 0]
    rows = table.mass.rows
    labelled = (
        rows * (table.codes(LEFT_OUT) != REASONS.index("no_truth")) if LEFT_OUT in table.columns else rows
    )
    shares = np.bincount(index, labelled) / np.bincount(index, rows)
    if not labelled_unevenly(table):
        return shares, shares
    pred = cells_by(table, "pred")
    expected = np.bincount(index, rows * divide(np.bincount(pred, labelled), np.bincount(pred, rows))[pred])
    ratios = np.nan_to_num(divide(np.bincount(index, labelled), expected))
    return shares, np.minimum(ratios * labelled.sum() / rows.sum(), 1)


def _described(
    times: Array,
    period: Array,
    places: Array,
    rows: Array,
    shares: tuple[Array, Array],
    every: calendar.Every,
) -> list[Period]:
    """The periods at `places`, from the index of each time's `period` among them and its rows."""
    sizes, last = np.bincount(period, rows).astype(np.int64), len(places) - 1
    with_truth, standardised = shares
    if isinstance(every, int):
        starts = np.sort(times)
        partial = [last] if (starts[-1] + sizes[-1]) // every == places[-1] else []
    else:
        starts = calendar.period_starts(places, every).astype("M8[h]" if every == "hour" else "M8[D]")
        partial = _partial_ends(times, period, places, sizes, every)
    arriving = _first_arriving(standardised, sizes, len(places) - (last in partial))
    states: list[State] = [
        "labels_arriving" if at >= arriving else "partial" if at in partial else "complete"
        for at in range(len(places))
    ]
    return list(map(Period, starts.tolist(), places.tolist(), sizes.tolist(), with_truth.tolist(), states))


def _usual_unit(times: Array, rows: Array) -> str:
    """The shortest unit that gives few enough periods to read, with enough rows in each where that is possible."""
    if not len(times):
        return "day"
    numbers = [calendar.period_numbers(times, unit) for unit in calendar.UNITS]
    sizes = [np.bincount(np.unique(own, return_inverse=True)[1], rows) for own in numbers]
    for unit, own, size, longer in zip(calendar.UNITS, numbers, sizes, sizes[1:], strict=False):
        thin = np.median(size) < _FEWEST_AUTO_ROWS and len(longer) >= _FEWEST_AUTO
        # A longer unit with as many periods is the one that the times were given in.
        given_longer = len(longer) == len(size) and np.ptp(own) >= len(size)
        if len(longer) == 1 or not (np.ptp(own) >= _MOST_AUTO or thin or given_longer):
            return unit
    return calendar.UNITS[-1]


def _partial_ends(times: Array, period: Array, places: Array, rows: Array, unit: str) -> list[int]:
    """The first period if its rows start later than its neighbours' do, and the last if they stop earlier.

    So is either of them if it has far fewer rows than its neighbours, and the times cannot tell or those are many.
    """
    if len(places) < 2:
        return []
    hours = (times if unit in ("hour", "day") else times.astype("M8[D]").astype("M8[h]")).view(np.int64)
    starts, ends = (calendar.period_starts(places + after, unit).view(np.int64) for after in (0, 1))
    first, last = ends.copy(), starts.copy()
    np.minimum.at(first, period, hours)
    np.maximum.at(last, period, hours)
    after, before = slice(1, 1 + _NEIGHBOURS), slice(-1 - _NEIGHBOURS, -1)

    def beyond(values: Array, at: int, neighbours: slice) -> bool:
        return bool(values[at] > values[neighbours].max() + _LEAST_MISSING * (ends - starts)[at])

    def small(at: int, neighbours: slice) -> bool:
        telling = len(places) > 4 or (first == last)[neighbours].all()
        return telling and rows[at] < min(np.median(rows[neighbours]) / 2, rows[neighbours].min())

    late = beyond(first - starts, 0, after)
    early = beyond(ends - last, -1, before) and beyond(starts - last, -1, before)
    return [0] * bool(late or small(0, after)) + [len(places) - 1] * bool(early or small(-1, before))


def _first_arriving(share: Array, rows: Array, whole: int) -> int:
    """Where the last run of periods begins that have clearly fewer true labels than is usual.

    The first `whole` periods are not partial at their end. A long run at one steady share is taken as a new
    usual share, so the search starts again within it.
    """
    earlier = share[: max(len(share) // 2, 1)]
    if len(share) < 2 or not earlier.any():
        return len(share)
    usual = float(np.median(earlier[earlier > 0]))
    spread = 1.05 * np.median(np.abs(np.diff(earlier))) if len(earlier) > 1 else 0.0
    spread = np.maximum(np.sqrt(divide(usual * (1 - usual), rows)), spread)
    short = share < usual - np.maximum(2.5 * spread, _LEAST_SHORTFALL)
    short[whole:] |= short[whole - 1]
    start = int(np.flatnonzero(~short)[-1]) + 1 if not short.all() else len(share)
    run = share[start:]
    if len(run) > max(len(share) / 4, _LONGEST_DELAY):
        opening, later = np.median(run[: len(run) // 3]), np.median(run[len(run) // 3 : 2 * len(run) // 3])
        if later > 0.95 * opening > 0:
            return start + _first_arriving(run, rows[start:], whole - start)
    return start
