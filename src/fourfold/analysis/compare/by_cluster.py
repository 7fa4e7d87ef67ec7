"""Two taggers, detectors or segmenters on the same sentences or images, paired by those.

Their rows differ, since each has false alarms of its own. What can be paired is each cluster's whole matrix.
"""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...core.keys import CLUSTER, PRED, TRUTH
from ...core.mass import Array, Mass
from ..intervals.paired import Rows


def joint_rows(first: Counts, second: Counts) -> Rows | None:
    """Rows of (truth, first answer, second answer) that add up to each model's matrix in every cluster.

    The two must share their labels. The result is None unless each cluster has the same truth in both.
    Which answer stands beside which within a cluster is arbitrary, and no test by cluster depends on it. Where one
    model has fewer false alarms, the rest of its side is background rightly left alone, which no metric counts.
    """
    if first.clusters is None or second.clusters is None:
        return None
    tables, k = [first.clusters, second.clusters], first.k
    ids = np.unique(np.concatenate([table.columns[CLUSTER].values for table in tables]))
    strata = [
        np.searchsorted(ids, table.columns[CLUSTER].decode()) * k + table.codes(TRUTH) for table in tables
    ]
    every, inverse = np.unique(np.concatenate(strata), return_inverse=True)
    places = np.split(inverse, [len(strata[0])])
    sums = [table.mass.sum_by(place, len(every)) for table, place in zip(tables, places, strict=True)]
    cluster, truth = np.divmod(every, k)
    free = (truth == first.background_index) & (not first.counts_negatives)
    if ((sums[0].rows != sums[1].rows) | ~np.isclose(sums[0].amount, sums[1].amount))[~free].any():
        return None
    pooled = Mass.join(sums).sum_by(np.tile(np.arange(len(every)), 2), len(every))
    if not np.allclose(pooled.amount.astype(float) ** 2, pooled.rows * pooled.second.astype(float), 1e-9, 0):
        return None  # unequal weights inside a cluster cannot be dealt out to rows
    size = np.maximum(sums[0].rows, sums[1].rows)
    (ours, our_ends), (theirs, their_ends) = (
        _sorted_answers(truth, size - own.rows, place, table.codes(PRED), table.mass.rows)
        for own, place, table in zip(sums, places, tables, strict=True)
    )
    ends = np.setdiff1d(np.concatenate([our_ends, their_ends]), [0])
    stratum, rows = np.searchsorted(size.cumsum(), ends), np.diff(ends, prepend=0)
    mass = Mass(rows) if pooled.weight is None else Mass(rows).scaled((pooled.weight / pooled.rows)[stratum])
    answers = ours[np.searchsorted(our_ends, ends)], theirs[np.searchsorted(their_ends, ends)]
    return Rows(truth[stratum], *answers, mass, cluster[stratum])


def _sorted_answers(
    truth: Array, padding: Array, stratum: Array, pred: Array, rows: Array
) -> tuple[Array, Array]:
    """One model's answers sorted by cluster and true class, right ones first, with their cumulative rows."""
    stratum, pred = np.append(np.arange(len(truth)), stratum), np.append(truth, pred)
    order = np.lexsort((pred, pred != truth[stratum], stratum))
    return pred[order], np.append(padding, rows)[order].cumsum()
