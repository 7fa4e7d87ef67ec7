"""When the draws of an estimate miss the variance or the bias of an average over classes.

The same rows then also get the limits of an ordinary weighted matrix. `labelled` is their matrix before weighting.
"""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...metrics.catalogue import Query
from ..intervals.resampling import Resampler

FEW_CLASSES, _SMALL_CLASS = 5, 8
_HEAVY = 2  # beyond this design effect, one unseen row may stand for the errors of many classes
# Of the width. The draws add the bias again, which makes half a standard error, at which coverage is still 92%.
_SLIGHT_BIAS = 1 / 16
_POOLED = ("accuracy", "error_rate", "mcc", "kappa")  # sums over all the rows


def may_be_biased(query: Query, labelled: Counts) -> bool:
    """Whether it is an average over many classes. With one class too, since a further label could be of no other."""
    pooled = query.average == "micro" or (query.metric.name in _POOLED and not query.average)
    many = int(np.count_nonzero(labelled.class_rows)) > FEW_CLASSES
    return query.metric.estimate and (labelled.k == 1 or (many and not query.per_class and not pooled))


def has_small_classes(query: Query, labelled: Counts) -> bool:
    """Whether it may be biased, and its classes have few labels each or there is only one."""
    rows = labelled.class_rows[labelled.class_rows > 0]
    return may_be_biased(query, labelled) and bool(labelled.k == 1 or 1 / np.mean(1 / rows) < _SMALL_CLASS)


def draws_fall_short(query: Query, labelled: Counts, weighted: Resampler, width: float) -> bool:
    """For a query that may be biased, whose draws give an interval of this width."""
    if has_small_classes(query, labelled) or weighted.sample.mass.design_effect > _HEAVY:
        return True
    bias = weighted.changes(query)[1] if weighted.prefers_jackknife(query) else 0
    return not np.abs(bias).max() <= _SLIGHT_BIAS * width
