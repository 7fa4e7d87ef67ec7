"""What matrices, scores and label sets all offer: the value and the interval of any of their metrics."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ...core.errors import InputError, one_of, warn
from ...metrics.catalogue import Query
from ...stats.levels import check_level

METHODS = ("auto", "wilson", "exact", "draws", "wald", "koopman", "log", "woolf", "delong")
"""What users may pass as `method=`."""

CAUTIOUS = "cautious"
"""The method behind a pass or a promise: exact limits for shares, and a whole pseudo-row against any other."""

_USES = {
    "wilson": "shares of rows, such as recall",
    "exact": "shares of rows, such as recall",
    "draws": "metrics of labels",
    "wald": "shares of rows, kappa and metrics of scores",
    "koopman": "likelihood ratios, without cluster=",
    "log": "likelihood ratios, without cluster=",
    "woolf": "the odds ratio, without cluster=",
    "delong": "the ROC AUC of one class",
}
_REASONS = {
    "sparse": "with so few rows for so many classes it is biased, and has no honest interval.",
    "one_cluster": "it rests on one cluster, sentence or image, which cannot show how much it varies.",
}


class Estimate(NamedTuple):
    """A value with its interval. All three are NaN where the value is undefined."""

    value: Any
    low: Any
    high: Any


UNDEFINED = Estimate(np.nan, np.nan, np.nan)


class Interval(NamedTuple):
    """An estimate with the name of its `method` or, where a defined value has no limits, the `reason`.

    The locales word a method under `method.`. A reason is "count", "sparse" or "one_cluster".
    """

    estimate: Estimate
    method: str | None = None
    reason: str | None = None

    @classmethod
    def of(cls, query: Query, value: float, limits: Sequence[Any], method: str) -> Interval:
        """The limits widened to hold the value, and cut to the metric's range."""
        if np.isnan(limits).any():
            return cls.without_limits(value, "sparse")
        least, most = query.metric.range
        low, high = min(max(limits[0], least), value), max(min(limits[1], most), value)
        return cls(Estimate(value, float(low), float(high)), method)

    @classmethod
    def without_limits(cls, value: float, reason: str) -> Interval:
        return cls(Estimate(value, np.nan, np.nan), None, None if np.isnan(value) else reason)


def check_settings(level: float, method: str) -> tuple[float, str]:
    if method != CAUTIOUS:
        one_of("method", method, METHODS)
    return check_level(level), method


class MetricEstimator(Protocol):
    """Estimates at one confidence `level`. `method` applies to the metrics that it fits, and "auto" to the rest."""

    level: float
    method: str

    def value(self, query: Query) -> float:
        """The metric alone, which costs less than its interval."""

    def intervals(self, queries: Sequence[Query]) -> list[Interval]:
        """Each query's estimate and method. Queries asked together share their work."""

    def fits(self, query: Query) -> bool:
        """Whether `method` is one for this metric."""

    def estimates(self, queries: Sequence[Query]) -> list[Estimate]:
        return [interval.estimate for interval in self.intervals(queries)]

    def estimate(self, query: Query) -> Estimate:
        return self.intervals([query])[0].estimate

    def strict(self, query: Query) -> tuple[float, float]:
        """The limits, for a user who asked for just these: a method that does not fit is refused."""
        if self.method in _USES and not self.fits(query):
            raise InputError(
                f"{query.name} has no {self.method} interval, which is for {_USES[self.method]}. Leave out method=."
            )
        ((estimate, _, reason),) = self.intervals([query])
        if reason in _REASONS:
            warn(f"The interval of {query.name} is left out: {_REASONS[reason]}")
        return estimate.low, estimate.high
