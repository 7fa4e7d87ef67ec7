"""Each metric of scores or of label sets as a sum divided by a number of rows, pairs or classes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...core.counts import Counts
from ...core.scores import Scores
from ...metrics.catalogue import Query
from ..intervals.estimator import Estimate
from ..intervals.scores import LOSSES, ScoreEstimator, default_queries


class ScoreWorking(NamedTuple):
    """`value` is `total` over the product of `sizes`: N rows, K classes or labels, positives or negatives.

    `name`, `base` and `k` are as on a `Query`. `over_classes` says that the total sums a figure of each class.
    """

    name: str
    base: str
    k: int | None
    value: float
    total: float
    sizes: Mapping[str, float]
    over_classes: bool


def score_workings(scores: Scores, counts: Counts, queries: Sequence[Query] = ()) -> list[ScoreWorking]:
    """The workings of these metrics or, with none, of those that a report gives."""
    estimator = ScoreEstimator(scores, counts)
    return [
        score_working(estimator, query, estimator.value(query))
        for query in queries or default_queries(scores)
    ]


def label_set_workings(metrics: Mapping[str, Estimate], rows: float, labels: int) -> list[ScoreWorking]:
    """The workings of exact match and Hamming loss, from their values among `metrics`."""
    over = {"exact_match": {"N": rows}, "hamming_loss": {"N": rows, "K": labels}}
    values = {name: metrics[name].value for name in over}
    return [
        ScoreWorking(name, name, None, values[name], _total(values[name], sizes), sizes, False)
        for name, sizes in over.items()
    ]


def _total(value: float, sizes: Mapping[str, float]) -> float:
    return round(value * math.prod(sizes.values()), 4)


def score_working(estimator: ScoreEstimator, query: Query, value: float) -> ScoreWorking:
    """The working of a metric whose `value` is known."""
    ranking = estimator.single(query)
    over_rows = query.base in LOSSES or bool(query.k)
    if over_rows or (ranking is None and query.base == "weighted_roc_auc"):
        sizes = {"N": sum(side.total for side in estimator.scores.sides[:2])}
    elif ranking is None:
        sizes = {"K": float(sum(bool(x.positive.total) for x in estimator.scores.columns.values()))}
    elif query.base == "average_precision":
        sizes = {"positives": ranking.positive.total}
    else:
        sizes = {"positives": ranking.positive.total, "negatives": ranking.negative.total}
    return ScoreWorking(
        query.name, query.base, query.k, value, _total(value, sizes), sizes, ranking is None and not over_rows
    )
