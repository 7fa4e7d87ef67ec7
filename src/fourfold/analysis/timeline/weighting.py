"""Weighting each period's rows where they were labelled unevenly, so that a change in who is labelled is no change."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...core.counts import Counts
from ...core.keys import PRED
from ...core.mass import Array
from ...core.table import CountTable
from ...metrics.catalogue import Query
from ...metrics.compute import class_index
from ...metrics.formula import divide
from ..estimate.rows import has_unlabelled, labelled_unevenly, lacks_truth, was_labelled
from ..estimate.sample import cells_by
from ..estimate.strata import find_strata
from ..estimate.weighting import table_weights
from ..plan.sample_size import row_kind
from .periods import PeriodTable

_MOST_STRATA = 8  # a period has few labels
_TOO_MUCH = (
    0.1  # a period has no value if it lacks labels in strata with this share of the rows, or of the labels
)


def weighted_periods(periods: PeriodTable, query: Query) -> PeriodTable:
    """The entries that `query` looks at, weighted by their rate of labelling overall and then within each period."""
    if not has_unlabelled(periods.table):
        return periods
    own = periods.where(_looked_at(periods, query))
    if not labelled_unevenly(own.all_within(own.complete)):
        return periods
    table = own.table
    if (weights := table_weights(table, cells_by(table, "pred"))) is None:
        return periods
    factor = weights.factor * _within_periods(table, own.index, weights.factor)
    weighted = replace(table, mass=table.mass.scaled(factor)).with_meta(unrepresented=weights.unrepresented)
    return replace(own, table=weighted).where(factor > 0)


def _looked_at(periods: PeriodTable, query: Query) -> Array:
    """Precision and its like need no label on a row that was not flagged."""
    table = periods.table
    chosen = (periods.index >= 0) & (was_labelled(table) | lacks_truth(table))
    if query.per_class and row_kind(query.name) == "flagged":
        return chosen & (table.codes(PRED) == class_index(query, Counts.of(table)))
    return chosen


def _within_periods(table: CountTable, period: Array, overall: Array) -> Array:
    """The further factor that brings each stratum of each period to its size. It is 0 where a period has no value."""
    rows, labelled = table.mass.rows, table.mass.rows * (overall > 0)
    pred, group = cells_by(table, "pred"), cells_by(table, "group")
    flags = np.tile(np.arange(len(table)), 2), np.append(pred, pred.max() + 1 + group)
    stratum = find_strata(labelled, rows, [], flags, _MOST_STRATA)
    shape = period.max() + 1, stratum.max() + 1
    sizes, found, labels = (
        np.bincount(period * shape[1] + stratum, x, shape[0] * shape[1]).reshape(shape)
        for x in (table.mass.amount, table.mass.amount * overall, labelled)
    )
    sizes = sizes * labels.any(0)  # a stratum with no label in any period is named by a finding
    lacking = (labels == 0) & (sizes > 0)
    share = np.fmax(divide((sizes * lacking).sum(1), sizes.sum(1)), lacking @ labels.sum(0) / labels.sum())
    return (np.nan_to_num(divide(sizes, found)) * (share <= _TOO_MUCH)[:, None])[period, stratum]
