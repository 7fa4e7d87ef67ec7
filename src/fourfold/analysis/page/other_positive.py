"""A summary under another positive class, which a page can switch to. Most of its figures stay as they are."""

from __future__ import annotations

from ...core.counts import Counts
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator
from ..matrix.summary import Summary


def for_positive(summary: Summary, counts: Counts) -> Summary:
    """Of the positive class of `counts`, it has only the metrics that were asked for or are given for every class."""
    of_positive = {name: x for name, x in summary.queries.items() if x.per_class and x.label is None}
    metrics = {name: x for name, x in summary.metrics.items() if name not in of_positive}
    intervals = {name: summary.intervals[name] for name in metrics}
    for name, by_class in summary.classes.items():
        metrics[name] = Estimate(*(float(part[counts.positive_index]) for part in by_class))
    if asked := [name for name in summary.asked if name in of_positive]:
        found = Estimator(counts, summary.level, summary.method).intervals([of_positive[x] for x in asked])
        intervals |= zip(asked, found, strict=True)
        metrics |= {name: intervals[name].estimate for name in asked}
    return summary._replace(counts=counts, metrics=metrics, intervals=intervals)
