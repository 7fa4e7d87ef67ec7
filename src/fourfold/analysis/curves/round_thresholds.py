"""Short thresholds that cover a ROC curve evenly and single out no row.

Counts at two thresholds with one row between them would give that row's label and nearly its score. So each
threshold is a round number, with several rows between it and the next.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Decimal
from functools import partial
from itertools import count, pairwise

import numpy as np

from ...core.mass import Array, Mass
from ...core.ranking import Ranking, Side, Steps, in_precision, printed

FEWEST_ROWS = 5
"""The fewest rows between two thresholds."""

USUAL = list(dict.fromkeys(at / 100 for step in (10, 5, 1) for at in range(step, 100, step)))
"""The thresholds that people try on probabilities, roundest first."""


def round_between(low: float, high: float) -> float:
    """The roundest decimal that is above `low` and at most `high`."""
    bottom, top = Decimal(repr(low)), Decimal(repr(high))
    largest = max(abs(bottom), abs(top)).adjusted() + 1
    units = (Decimal(size).scaleb(-power) for power in count(-largest) for size in (1, "0.5"))
    multiples = ((top / unit).to_integral_value(ROUND_FLOOR) * unit for unit in units)
    return float(next(x for x in multiples if x > bottom)) + 0.0


def roundest_like(ranking: Ranking, threshold: float) -> float:
    """The roundest threshold that gives the same counts as this one."""
    return threshold_flagging(ranking, _steps_flagged(ranking, threshold))


def _steps_flagged(ranking: Ranking, threshold: float) -> int:
    """How many distinct scores are at or above the threshold."""
    cuts = ranking.steps.thresholds
    return len(cuts) - int(cuts[::-1].searchsorted(in_precision(threshold, cuts)))


def threshold_flagging(ranking: Ranking, steps: int) -> float:
    """A round threshold at which just the `steps` highest distinct scores are positive."""
    return _threshold_within(ranking, steps, steps)


def _threshold_within(ranking: Ranking, fewest: int, most: int) -> float:
    """The roundest threshold that leaves from `fewest` to `most` of the distinct scores at or above it."""
    cuts, (lowest, highest) = ranking.steps.thresholds, ranking.span
    room = max(highest - lowest, abs(highest) * 1e-6) or 1.0
    if not fewest:
        return 1.0 if ranking.probabilities and highest < 1 else round_between(highest, highest + room)
    if most == len(cuts):
        return 0.0 if ranking.probabilities else round_between(lowest - room, printed(cuts[fewest - 1]))
    return round_between(printed(cuts[most]), printed(cuts[fewest - 1]))


def round_thresholds(
    ranking: Ranking, start: float, resolution: float, wanted: Sequence[float] = ()
) -> list[float]:
    """Ascending thresholds from all rows positive to none, with `start` and what `FEWEST_ROWS` allows of `wanted`.

    From one to the next, recall and the false positive rate move by at most `resolution`, where rows allow.
    """
    cuts, tp, fp = ranking.steps
    weighted = any(side.mass and side.mass.weight is not None for side in ranking.sides)
    rows = np.append(0, rows_at_least(ranking, cuts[::-1])[::-1] if weighted else tp + fp)
    recall, fpr = (np.append(0, x / (x[-1] or 1)) for x in (tp, fp))
    distance = recall + fpr

    place = partial(_steps_flagged, ranking)
    chosen = {at: threshold_flagging(ranking, at) for at in (0, len(cuts))} | {place(start): start}
    taken = sorted(rows[list(chosen)].tolist())
    for threshold in wanted:
        size = rows.item(at := place(threshold))
        if bisect_right(taken, size - FEWEST_ROWS) == bisect_left(taken, size + FEWEST_ROWS):
            chosen[at] = threshold
            insort(taken, size)
    gaps = list(pairwise(sorted(chosen)))
    while gaps:
        above, below = gaps.pop()
        if max(recall[below] - recall[above], fpr[below] - fpr[above]) <= resolution:
            continue
        first, beyond = rows.searchsorted((rows[above] + FEWEST_ROWS, rows[below] - FEWEST_ROWS + 1)).tolist()
        if first > (last := beyond - 1):
            continue
        begin, length = distance[above], distance[below] - distance[above]
        middle = distance.searchsorted((begin + 0.3 * length, begin + 0.7 * length)).tolist()
        threshold = _threshold_within(ranking, *(min(max(at, first), last) for at in middle))
        if first <= (at := place(threshold)) <= last:
            chosen[at] = threshold
            gaps += [(above, at), (at, below)]
    return sorted(chosen.values())


def quantile_steps(ranking: Ranking, parts: int, flagged: int) -> Steps:
    """For a curve that shows no thresholds: the counts at the scores that cut each side into equal `parts`.

    They keep `FEWEST_ROWS` from each other, and from the `flagged` rows whose counts the reader already has.
    """

    def quantiles(side: Side) -> Array:
        below = side.masses.amount.cumsum()
        return side.values[below.searchsorted(np.arange(parts) / parts * side.total)]

    cuts = np.unique(np.concatenate([quantiles(side) for side in ranking.sides if len(side.values)]))
    rows, kept = rows_at_least(ranking, cuts).tolist(), [0]
    for at, size in enumerate(rows):
        if min(rows[kept[-1]] - size, size, abs(size - flagged) or FEWEST_ROWS) >= FEWEST_ROWS:
            kept.append(at)
    fp, tp = (side.at_least(cuts[kept])[::-1] for side in ranking.sides)
    return Steps(cuts[kept][::-1], tp, fp)


def rows_at_least(ranking: Ranking, thresholds: Array) -> Array:
    """The rows, whatever they weigh, at or above each of the ascending thresholds."""
    negative, positive = (Side(side.values, side.mass and Mass(side.mass.rows)) for side in ranking.sides)
    return negative.at_least(thresholds) + positive.at_least(thresholds)


def steps_at(ranking: Ranking, thresholds: Sequence[float]) -> Steps:
    """The counts at each of the ascending thresholds, from the highest down as steps are."""
    cuts = in_precision(thresholds, ranking.steps.thresholds)  # type: ignore[arg-type]
    fp, tp = (side.at_least(cuts)[::-1] for side in ranking.sides)
    return Steps(cuts[::-1], tp, fp)
