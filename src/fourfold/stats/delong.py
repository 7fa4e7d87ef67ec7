"""The variance and skewness of a metric of scores, from each row's influence on it.

For the area under the ROC curve the variance is that of DeLong, DeLong and Clarke-Pearson (1988). With clusters,
influences are summed within each before squaring (Obuchowski 1997).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.mass import Array, Mass
from ..core.ranking import Ranking, Side, ascending_order, positions
from ..metrics import score_metrics
from ..metrics.formula import divide
from .clusters import INDEPENDENT, Clustering
from .cumulants import Cumulants


class Influence(NamedTuple):
    """How much each row of a side's entries moves a metric, per unit of its weight."""

    side: Side
    values: Array

    def at(self, scores: Array) -> Array:
        """That of rows with these scores, which are the side's in any order."""
        order, found = ascending_order(scores), np.empty(len(scores))
        found[order] = self.values[positions(self.side.values, scores[order])]
        return found


def cumulants(value: float, influences: Sequence[Influence]) -> Cumulants:
    """Of an estimate with this `value`, were its rows independent."""
    variance = third = 0.0
    for side, values in influences:
        terms, rows = values * values, float(len(values))
        if (mass := side.mass) is not None:
            terms, values, rows = (
                terms * mass.second,
                values * (mass.second / mass.amount),
                float(mass.rows.sum()),
            )
        variance += float(terms.sum()) * rows / max(rows - 1, 1)
        third += 2 * float((terms * values).sum())
    return Cumulants(value, variance, third)


def clustering(variance: float, influences: Iterable[Influence], clusters: Array | None) -> Clustering:
    """What the `clusters` of `cluster_keys` do to a variance. A row is expected to vary as its side does."""
    if clusters is None:
        return INDEPENDENT
    sums = np.zeros((3, len(clusters)))
    for side, values in influences:
        if side.total:
            place, mass = clusters.searchsorted(side.keys["cluster"]), side.masses
            expected = values**2 @ mass.second / mass.second.sum() if variance > 1e-24 else side.total**-2
            terms = values * mass.amount, expected**0.5 * mass.amount, expected * mass.second
            sums += [np.bincount(place, term, len(clusters)) for term in terms]
    return Clustering.of(variance, *sums)


def cluster_keys(sides: Sequence[Side]) -> Array | None:
    """The distinct clusters of these sides, if they have any."""
    if "cluster" not in sides[0].keys:
        return None
    return np.unique(np.concatenate([side.keys["cluster"] for side in sides]))


def effective_rows(side: Side) -> float:
    """Kish's effective number of the side's rows."""
    return side.total if side.mass is None else float(side.total**2 / side.mass.second.sum())


def placements(ranking: Ranking) -> tuple[float, list[Influence]]:
    """The ROC AUC, and DeLong's components: the share of the other side that each row is rightly ordered against."""
    negative, positive = ranking.sides
    below_positives = score_metrics.outranked(positive, negative.values) / positive.total
    above_negatives = 1 - score_metrics.outranked(negative, positive.values) / negative.total
    auc = positive.weighted_sum(above_negatives) / positive.total
    return auc, [
        Influence(negative, (below_positives - auc) / negative.total),
        Influence(positive, (above_negatives - auc) / positive.total),
    ]


def precision_influences(ranking: Ranking) -> tuple[float, list[Influence], tuple[float, float]]:
    """Average precision, the influences on it, and its least and greatest bias.

    A row adds its own precision if positive, and shifts that of the positives below it. The shifts are the
    jackknife's, as one heavy row can be much of a precision near the top. Each positive is counted in its own
    precision, which is a bias. Heavy negatives add another, which the shifts show only roughly.
    """
    negative, positive = ranking.sides
    fp, tp = (side.at_least(positive.values).astype(float) for side in ranking.sides)
    flagged, own = tp + fp, positive.masses.second / positive.masses.amount
    value = positive.weighted_sum(tp / flagged) / positive.total
    fp_shift, tp_shift = (
        np.nan_to_num(divide(other / flagged, flagged - _weight_above(side, positive.values, same)), posinf=0)
        for side, same, other in ((negative, fp, tp), (positive, tp, fp))
    )

    def below(shifts: Array, side: Side) -> Array:
        totals = np.append(0, (shifts * positive.masses.amount).cumsum())
        return totals[positive.values.searchsorted(side.values, "right")]

    influences = [
        Influence(negative, -below(fp_shift, negative) / positive.total),
        Influence(positive, (tp / flagged - value + below(tp_shift, positive)) / positive.total),
    ]
    others = np.where(flagged > own * (1 + 1e-9), divide(tp - own, flagged - own), (1 + value) / 2)
    bias = value - positive.weighted_sum(others) / positive.total
    from_weights = positive.weighted_sum(fp * fp_shift - tp * tp_shift) / positive.total
    return value, influences, (bias + min(from_weights, 0), bias + max(from_weights, 0))


def _weight_above(side: Side, cuts: Array, amounts: Array) -> Array | float:
    """The typical weight of the side's rows at or above each cut, which come to these `amounts`."""
    if side.masses.weight is None:
        return 1.0
    return np.nan_to_num(divide(Side(side.values, Mass(side.masses.second)).at_least(cuts), amounts))


def loss_influences(sides: Sequence[tuple[Side, Array]]) -> tuple[float, list[Influence]]:
    """The mean of each entry's loss, and the influences on it."""
    total = sum(side.total for side, _ in sides)
    mean = sum(side.weighted_sum(losses) for side, losses in sides) / total
    return mean, [Influence(side, (losses - mean) / total) for side, losses in sides]
