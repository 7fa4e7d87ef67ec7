"""The values of `by=` columns as groups. A column of measurements is put into bins."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import labels
from ..core.errors import InputError
from ..core.keys import Key, KeyColumn, in_order
from ..core.meta import Note
from ..core.table import CountTable
from .bins import Bins, quantile_bins
from .labels.cleaning import clean_values
from .memory.columns import Coded

QUARTILES = 4
_MOST_WHOLE, _MOST_FRACTIONS = 30, 10
_DATE = re.compile(r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})([T ]\d\d?:\d\d.*)?")


def value_column(raw: Coded, text: bool) -> KeyColumn:
    """A key's values, cleaned and in order: as they were declared, else sorted."""
    (values,) = clean_values([raw], text)
    column = KeyColumn.of(values, raw.codes)
    if raw.ordered:
        return column
    numbers = as_measurements(column.values, text)
    order = [*sorted(numbers, key=numbers.__getitem__), None] if numbers else in_order(column.values)
    place = labels.positions(order)  # type: ignore[arg-type]
    return KeyColumn(tuple(order), np.array([place[value] for value in column.values])[column.codes])


def as_measurements(values: Collection[Any], text: bool) -> dict[Any, float]:
    """Each cleaned value as a number; empty unless all of them are numbers."""
    found = {}
    for value in values:
        if isinstance(value, str) and not (text and labels.is_fraction(value)):
            return {}
        if value is not None:
            found[value] = float(value.replace(",", ".").rstrip(" %") if isinstance(value, str) else value)
    return found


def with_bins(
    table: CountTable, bins: Bins | int | None, text: bool, declared: Collection[Key] = ()
) -> CountTable:
    """The same entries, with the group keys that hold measurements put into bins.

    `declared` keys are categories in an order, which stay as they are unless `bins` is given.
    """
    columns, counted = {}, table.counted()
    for key, column in table.columns.items():
        if key.role == "group" and not key.bins and bins != 0 and (bins or key not in declared):
            rows = np.bincount(counted.codes(key), counted.mass.rows, len(column.values))
            numbers = as_measurements([x for x, size in zip(column.values, rows, strict=True) if size], text)
            most = _MOST_FRACTIONS if any(map(labels.is_fraction, numbers)) else _MOST_WHOLE
            if len(numbers) > (0 if bins else most):
                values = np.array([as_measurements([x], text).get(x) for x in column.values], float)
                known = ~np.isnan(values) & (rows > 0)
                own = (
                    bins
                    if isinstance(bins, Bins)
                    else quantile_bins(values[known], rows[known], bins or QUARTILES)
                )
                codes = own.apply(values, str).codes[column.codes]
                key, column = key._replace(bins=own.names), KeyColumn((*own.names, None), codes)
        columns[key] = column
        if key.role == "group" and bins != 0 and _holds_times(key, column, table):
            table = table.with_meta(notes=(*table.meta.notes, Note("by_holds_times", {"column": key.name})))
    if bins and len(counted) and not any(key.bins for key in columns):
        raise InputError(
            "bins= applies to a by= column of numbers, and none holds only numbers. Leave it out."
        )
    return replace(table, columns=columns)


def _holds_times(key: Key, column: KeyColumn, table: CountTable) -> bool:
    """Whether the groups are a series of dates. Instants with hardly more than a row each are refused."""
    sample = [_DATE.fullmatch(str(value)) for value in column.values[:100] if value is not None]
    if len(sample) < 5 or not all(sample):
        return False
    if any(x and x[1] for x in sample) and len(column.values) > max(table.mass.rows.sum() / 3, _MOST_WHOLE):
        raise InputError(
            f"{key} holds times, which would make a group of each instant. To follow the metric over time, "
            "pass them as time=; to keep those groups, pass bins=0."
        )
    return True
