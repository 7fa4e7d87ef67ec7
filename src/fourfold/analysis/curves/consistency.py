"""Whether the predictions could have been made from the scores that came with them."""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.ranking import Side


def contradicted_rows(counts: Counts) -> float:
    """The least amount of rows whose prediction no single rule on the scores would give.

    Predictions made by a threshold lie on the ROC curve, and those of the highest score are right as often as it is.
    """
    scores = counts.scores
    if scores is None or counts.meta.decision or counts.unanswered or scores.bits:
        return 0.0
    if scores.rank is not None and len(scores.columns) > 2:
        right = counts.amount[counts.truth == counts.pred].sum()
        return abs(scores.rank.weighted_sum(scores.rank.values == 1) - float(right))
    label = next(
        (x for x in scores.columns if counts.positions[x] == counts.positive_index),
        next(iter(scores.columns)),
    )
    flagged, (negative, positive) = counts.pred == counts.positions[label], scores.columns[label].sides
    if flagged.all() or not flagged.any():  # a threshold beyond every score explains nothing: judge by 0.5
        above = sum(
            float(side.at_least(np.array([0.5], side.values.dtype))[0]) for side in (negative, positive)
        )
        return (counts.n - above if flagged.any() else above) * scores.probabilities
    tp = float(counts.amount[flagged & (counts.truth == counts.pred)].sum())
    fp = float(counts.amount[flagged].sum()) - tp
    return (
        min(_distance(positive, tp, negative, fp), _distance(negative, fp, positive, tp))
        if counts.k == 2
        else 0.0
    )


def _distance(side: Side, amount: float, other: Side, other_amount: float) -> float:
    """How far `other_amount` is from what any threshold flags of `other`, among those that flag `amount` of `side`."""
    tails = side.tail(np.arange(len(side.values) + 1))
    slack = 1e-9 * side.total
    at = min(int(np.searchsorted(-tails, -amount - slack)), len(side.values))
    high = side.values[at] if at < len(side.values) else np.inf
    low = side.values[at - 1] if at else -np.inf
    fewest, most = other.tail(
        np.array([other.values.searchsorted(high, "right"), other.values.searchsorted(low)])
    )
    return float(max(fewest - other_amount, other_amount - most, 0))


def refuse_confidence(counts: Counts) -> None:
    """Refuse a score that is never below 0.5 and that the predictions do not follow: it is their confidence."""
    if counts.scores is None or len(counts.scores.columns) > 1 or counts.k != 2 or counts.rows < 10:
        return
    low, high = next(iter(counts.scores.columns.values())).span
    if low >= 0.5 and high <= 1 and contradicted_rows(counts) > 0:
        raise InputError(
            "score is never below 0.5, even where the prediction is negative, so it looks like the confidence in "
            "the predicted class and not the positive class's score. Pass it as confidence= in place of score=."
        )
