"""The variance and skewness of a metric of scores, from each row's influence on it.

For the area under the ROC curve the variance is that of DeLong, DeLong and Clarke-Pearson (1988). With clusters,
influences are summed within each before squaring (Obuchowski 1997).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.mass import Array
from ..core.ranking import Ranking, Side
from ..metrics import score_metrics
from ..metrics.formula import divide
from .clusters import INDEPENDENT, Clustering
from .cumulants import Cumulants


class Influence(NamedTuple):
    """How much each row of a side's entries moves a metric, per unit of its weight."""

    side: Side
    values: Array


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
    """Kish's effective number of the side's rows, or of its clusters."""
    if "cluster" in side.keys:
        sizes = np.bincount(np.unique(side.keys["cluster"], return_inverse=True)[1], side.masses.amount)
        return float(side.total**2 / (sizes @ sizes))
    return side.total if side.mass is None else float(side.total**2 / side.mass.second.sum())


def placements(ranking: Ranking, auc: float) -> list[Influence]:
    """DeLong's components: the share of the other side that each row is rightly ordered against."""
    negative, positive = ranking.sides
    below_positives = score_metrics.outranked(positive, negative.values) / positive.total
    above_negatives = 1 - score_metrics.outranked(negative, positive.values) / negative.total
    return [
        Influence(negative, (below_positives - auc) / negative.total),
        Influence(positive, (above_negatives - auc) / positive.total),
    ]


def precision_influences(ranking: Ranking, value: float) -> list[Influence]:
    """For average precision. A row adds its own precision if positive, and shifts that of positives below it."""
    negative, positive = ranking.sides
    fp, tp = (side.at_least(positive.values).astype(float) for side in ranking.sides)
    pull = positive.masses.amount / (tp + fp) ** 2

    def below(terms: Array, side: Side) -> Array:
        return np.append(0, terms.cumsum())[positive.values.searchsorted(side.values, "right")]

    return [
        Influence(negative, -below(pull * tp, negative) / positive.total),
        Influence(positive, (tp / (tp + fp) - value + below(pull * fp, positive)) / positive.total),
    ]


def precision_bias(ranking: Ranking, value: float) -> float:
    """How much average precision gains from each positive being counted in its own precision."""
    positive = ranking.positive
    fp, tp = (side.at_least(positive.values).astype(float) for side in ranking.sides)
    own = positive.masses.second / positive.masses.amount
    others = np.where(tp + fp > own * (1 + 1e-9), divide(tp - own, tp + fp - own), (1 + value) / 2)
    return value - positive.weighted_sum(others) / positive.total


def loss_influences(sides: Sequence[tuple[Side, Array]]) -> tuple[float, list[Influence]]:
    """The mean of each entry's loss, and the influences on it."""
    total = sum(side.total for side, _ in sides)
    mean = sum(side.weighted_sum(losses) for side, losses in sides) / total
    return mean, [Influence(side, (losses - mean) / total) for side, losses in sides]
