"""How many labelled rows a question takes, if a metric stays as it was measured or is as expected."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...metrics.catalogue import find
from ...stats import power as sizes
from ..gate.evidence import Measured
from ..gate.requirements import Requirement
from ..intervals.shares import Share, as_share

POWER = 0.8
"""The chance of settling a question that a plan has, unless the user asks for another."""
_KINDS = {"FN TP": "positives", "FP TN UN": "negatives", "FP TP": "flagged", "FN FP TN TP UN": "all_rows"}


class SampleSize(NamedTuple):
    """The rows to label in all and, for a share, the `trials` among them: those that it is a share of."""

    rows: int
    trials: int | None = None


def rows_to_settle(
    requirement: Requirement, measured: Measured, level: float, power: float = POWER
) -> SampleSize | None:
    """The size at which an interval at `level` clears the bar with this power, on the side where the value lies.

    A share takes the exact binomial test's power. Any other interval narrows with the square root of the rows.
    None where the value is at the bar, or too near it.
    """
    value, low, high = measured.estimate
    lead, alpha = value - requirement.target, (1 - level) / 2
    if not abs(lead) > 1e-9:
        return None
    if measured.trials:
        share, observed, counted = measured.trials
        bar = share_at(share, requirement.target)
        trials = sizes.exact_trials(*((bar, observed) if lead > 0 else (1 - bar, 1 - observed)), alpha, power)
        return None if trials is None else SampleSize(round_up(trials * measured.rows / counted), trials)
    if math.isinf(value):  # a ratio whose denominator is 0: its lower limit grows as the rows do
        return SampleSize(round_up(measured.rows * requirement.target / low)) if low > 0 else None
    reach = value - low if lead > 0 else high - value
    rows = measured.rows * (reach / lead) ** 2 * sizes.normal_factor(alpha, power)
    return SampleSize(round_up(rows)) if 0 < rows <= sizes.MOST_TRIALS else None


def rows_for_width(measured: Measured, width: float, level: float, method: str) -> SampleSize | None:
    """The size at which the interval is this wide, or None where that is out of reach."""
    if not measured.trials:
        rows = measured.rows * ((measured.estimate.high - measured.estimate.low) / width) ** 2
        return SampleSize(round_up(rows)) if 0 < rows <= sizes.MOST_TRIALS else None
    share, observed, counted = measured.trials
    trials = sizes.trials_for_width(observed, width, level, method, lambda x: float(share.metric_at(x)))
    return (
        None if trials is None else SampleSize(round_up(trials * measured.rows / counted), round_up(trials))
    )


def row_kind(metric: str) -> str:
    """The rows that a metric is a share of, as a key of the locales' words."""
    query = find(metric)
    share = as_share(query) if query.per_class else None
    if share is None:
        return "all_rows"
    return _KINDS.get(" ".join(sorted(share.hits + share.misses)), "counted_rows")


@lru_cache(maxsize=256)
def share_at(share: Share, value: float) -> float:
    """The share of hits at which the metric has this value."""
    low, high = 0.0, 1.0
    for _ in range(5):
        grid = np.linspace(low, high, 1025)
        at = int(np.clip(share.metric_at(grid).searchsorted(value), 1, 1024))
        low, high = grid[at - 1], grid[at]
    return round(float(high), 13)


def round_up(rows: float) -> int:
    """The ceiling, allowing for rounding error."""
    return math.ceil(rows * (1 - 1e-12))
