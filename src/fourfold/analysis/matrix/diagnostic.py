"""The measures of a diagnostic test, each with the counts that it is a share of."""

from __future__ import annotations

from typing import NamedTuple

from ...core.counts import Counts
from ...metrics.catalogue import find
from ...metrics.cells import Cells
from ...metrics.compute import positive_index
from ..intervals.estimator import Interval
from ..intervals.matrix import Estimator

_RATIOS = ("lr_plus", "lr_minus", "dor")


class Measure(NamedTuple):
    """`fraction` is a share's (n, N), where those are rows; a ratio is not `share`."""

    metric: str
    interval: Interval
    share: bool
    fraction: tuple[int, int] | None = None


def diagnostic_measures(counts: Counts, level: float, method: str) -> list[Measure]:
    """In the order in which such studies report them."""
    own = Cells.of(counts).margins.take(positive_index(counts, 'style="diagnostic"'))
    tp, fn, fp, tn, un = (round(float(count)) for count in own)
    fractions = {
        "recall": (tp, tp + fn),
        "specificity": (tn, tn + fp + un),
        "precision": (tp, tp + fp),
        "npv": (tn, tn + fn),
        **dict.fromkeys(_RATIOS),
        "accuracy": (int(counts.mass.rows[counts.truth == counts.pred].sum()), counts.rows),
        "prevalence": (tp + fn, counts.rows),
    }
    if counts.fixed_mix:
        del fractions["prevalence"]  # the user gave it, so it is no estimate
    intervals = Estimator(counts, level, method).intervals([find(name) for name in fractions])
    return [
        Measure(name, interval, name not in _RATIOS, None if counts.weighted else fraction)
        for (name, fraction), interval in zip(fractions.items(), intervals, strict=True)
    ]
