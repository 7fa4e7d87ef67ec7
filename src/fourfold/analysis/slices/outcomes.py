"""What counts as an error for a metric, and how much of a slice's excess its mix of classes explains."""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import CLUSTER, TRUTH
from ...core.mass import Array
from ...core.table import CountTable
from ...metrics.catalogue import Query
from ...metrics.cells import Cells, Margins
from ...metrics.compute import class_index
from ...stats.excess import LOSS
from ..intervals.shares import Share, as_share, pooled_share
from .counting import Outcomes


def metric_outcomes(entries: CountTable, query: Query) -> tuple[Outcomes, bool]:
    """Each entry's outcome, and whether the metric is a function of those outcomes alone.

    It is not where two models are judged on different rows, as for precision, or on a metric that is no share.
    The outcomes then follow the rows that the new model gets wrong, and the metric must confirm each slice.
    """
    models, truth = entries.keys("pred"), entries.codes(TRUTH)
    counts = Counts.of(entries, pred=models[-1])
    index = class_index(query, counts)
    if index is None:
        share, classes = pooled_share(query, Cells.of(counts)) or (None, np.arange(counts.k))
    else:
        share, classes = as_share(query), np.array([index])
    if query.metric.better is None or (share is None and len(models) == 1):
        raise InputError(
            f"Slices are found for a share of right or wrong answers, and {query.name} is not one. Use accuracy, "
            'or one class\'s recall, precision, fpr, specificity or f1, such as metric="recall[cat]".'
        )
    sides = [_cells(truth, entries.codes(key), classes, counts.k) for key in models]
    direct = share is not None and (len(models) == 1 or share.fixed_rows)
    judged = [_judged(cells, share if direct else None) for cells in sides]
    wrong, counted = judged[-1]
    if len(models) == 2:
        wrong = (wrong - judged[0][0]) % 3  # broken is 1, and fixed is 2
    cluster = (
        np.unique(entries.codes(CLUSTER), return_inverse=True)[1] if CLUSTER in entries.columns else None
    )
    return Outcomes(
        np.where(counted, wrong, -1).astype(np.int8), len(models) + 1, counts.weighted, cluster
    ), direct


def _cells(truth: Array, pred: Array, classes: Array, k: int) -> Margins:
    """A 1 for what each entry is to these classes. Among several, an error may be both a miss and a false alarm."""
    actual, said, right = np.isin(truth, classes), np.isin(pred, classes), truth == pred
    negative = ~actual & ~said
    cells = {"TP": actual & right, "FN": actual & ~right, "FP": said & ~right}
    cells |= {"TN": negative & (pred != k), "UN": negative & (pred == k)}
    return Margins(**{name: cell.astype(int) for name, cell in cells.items()})


def _judged(cells: Margins, share: Share | None) -> tuple[Array, Array]:
    """Which entries are errors, and which the share looks at. With no share, it is the class's accuracy."""
    good, bad = (cells.TP + cells.TN, cells.FN + cells.FP + cells.UN) if share is None else share.split(cells)
    if share is not None and share.query.metric.better == "lower":
        good, bad = bad, good
    return np.minimum(bad, 1), good + bad > 0


def class_mix(truth: Array, outcomes: Outcomes, inside: Array, outside: Array) -> tuple[float, int]:
    """The part of a slice's excess of errors that is due to its classes, and the class that adds most to it.

    `inside` and `outside` are the weights of the entries. The slice's classes are given the outcomes that they have
    outside it (indirect standardisation), or in all the rows where they hardly occur outside.
    """
    width, k = outcomes.kinds + 1, int(truth.max()) + 1
    cell = truth * width + outcomes.of_entry % width  # the last column is for rows that the metric leaves out
    own, rest = (np.bincount(cell, side, k * width).reshape(k, width) for side in (inside, outside))
    usual = np.where(rest.sum(1, keepdims=True) > 0.02 * own.sum(1, keepdims=True), rest, own + rest)
    expected = usual * (own.sum(1) / (usual.sum(1) + 1e-300))[:, None]
    loss = LOSS[: outcomes.kinds]
    with np.errstate(all="ignore"):
        seen, mixed, elsewhere = (x[:, :-1].sum(0) @ loss / x[:, :-1].sum() for x in (own, expected, rest))
        return float((mixed - elsewhere) / (seen - elsewhere)), int(
            (expected[:, :-1] @ (loss - elsewhere)).argmax()
        )
