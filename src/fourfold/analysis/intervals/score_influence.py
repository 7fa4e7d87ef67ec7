"""How the rows of one ranking move a metric of scores: those that were seen, and the extremes that were not."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ...core.ranking import Ranking, Side
from ...metrics import score_metrics
from ...metrics.cells import Margins, row_unit
from ...stats import delong
from ...stats.delong import Influence
from ...stats.sample import ADDED_ROWS
from .shares import Tallies

LOSS_OF = {"log_loss": score_metrics.log_losses, "brier": score_metrics.squared_errors}
_CUTS = 50
_MISPLACED = 0.75
"""How far towards the wrong end of the ranking an unseen row is taken to lie, for the ROC AUC."""
_OUTRANKED = 0.85
"""The share of the positives that an unseen negative is taken to outrank, for average precision."""


class Linearised(NamedTuple):
    """A metric's `value`, each row's influence, and the least and greatest effect of one more row, and bias."""

    value: float
    influences: Sequence[Influence]
    unseen: tuple[float, float]
    bias: tuple[float, float] = (0.0, 0.0)

    def scaled(self, weight: float) -> Linearised:
        """As a part of a weighted mean."""
        influences = [Influence(side, values * weight) for side, values in self.influences]
        unseen, bias = ((least * weight, most * weight) for least, most in (self.unseen, self.bias))
        return Linearised(self.value * weight, influences, unseen, bias)


def linearise(name: str, ranking: Ranking, weights: Sequence[float] | None = None) -> Linearised:
    """For "average_precision", "calibration_error", a loss, or else the ROC AUC, which must be defined.

    `weights` replaces the ranking's own `unseen_weights`.
    """
    weights = weights or unseen_weights(ranking)
    if name == "calibration_error":
        return _linearise_calibration(ranking, max(weights))
    ranking = Ranking(*map(canonical, ranking.sides)) if _weighted(ranking) else ranking
    negative, positive = ranking.sides
    if name in LOSS_OF:
        sides = [(side, LOSS_OF[name](side.values, side is positive)) for side in ranking.sides]
        return linearise_loss(name, sides, max(weights))
    # The share of its side that one more row would have, were `ADDED_ROWS` added.
    shares = [
        weight / (side.total + ADDED_ROWS * weight)
        for side, weight in zip(ranking.sides, weights, strict=True)
    ]
    if name != "average_precision":
        value, influences = delong.placements(ranking)
        return Linearised(value, influences, (-_MISPLACED * value * max(shares), (1 - value) * max(shares)))
    value, influences, bias = delong.precision_influences(ranking)
    false_alarm = _false_alarm(ranking, weights[0], influences[0]) if negative.total else 0.0
    unseen = -max(value * shares[1], false_alarm), (1 - value) * shares[1]
    return Linearised(value, influences, unseen, bias)


def _false_alarm(ranking: Ranking, weight: float, seen: Influence) -> float:
    """What an unseen negative takes from average precision. It ranks at least as high as any `seen`."""
    positive = ranking.positive
    fp, tp = (side.at_least(positive.values) for side in ranking.sides)
    lost = (
        tp / (tp + fp) * weight / (tp + fp + ADDED_ROWS * weight) * (tp > (1 - _OUTRANKED) * positive.total)
    )
    return max(positive.weighted_sum(lost) / positive.total, -weight * float(seen.values.min()))


def linearise_loss(
    name: str, sides: Sequence[tuple[Side, Array]], weight: float, most: float = 1.0
) -> Linearised:
    """From each entry's loss. An unseen row of this `weight` is a confident mistake.

    It costs `most` in Brier score. In log loss it costs what the average answer would if it were wrong, or as much as
    the worst one seen.
    """
    value, influences = delong.loss_influences(sides)
    total = sum(side.total for side, _ in sides)
    if name == "log_loss":
        if_wrong = sum(side.weighted_sum(-np.log(-np.expm1(-losses))) for side, losses in sides) / total
        most = max(if_wrong, *(float(losses.max(initial=0)) for _, losses in sides))
    share = weight / (total + ADDED_ROWS * weight)
    return Linearised(value, influences, (-value * share, (most - value) * share))


def _linearise_calibration(ranking: Ranking, weight: float) -> Linearised:
    """The calibration error is a mean of each row's surprise, in the direction of its bin's gap.

    Noise only ever adds to a gap's size. So the bias is up to what noise alone would show, in the bins whose gap is
    within three standard errors of none. An unseen row has this `weight`.
    """
    sides = [canonical(side) for side in ranking.sides]
    sums, surprises = np.zeros((3, score_metrics.CALIBRATION_BINS)), []
    for happened, side in enumerate(sides):
        stated, bins, mass = side.values.astype(float), score_metrics.bin_of(side.values), side.masses
        surprise = happened - stated
        terms = surprise * mass.amount, surprise**2 * mass.second, stated * (1 - stated) * mass.second
        sums += [np.bincount(bins, term, sums.shape[1]) for term in terms]
        surprises.append((side, surprise, bins))
    gaps, noise = sums[0], np.sqrt(sums[1:].max(0))
    signed = [(side, surprise * np.sign(gaps)[bins]) for side, surprise, bins in surprises]
    found = linearise_loss("calibration_error", signed, weight)
    bias = (2 / np.pi) ** 0.5 * float(noise @ (abs(gaps) < 3 * noise)) / sum(side.total for side in sides)
    return found._replace(bias=(0.0, bias))


def canonical(side: Side) -> Side:
    """Tied weighted rows as one entry, so that skewness does not depend on how they were stored."""
    return side.compact() if side.mass is not None and side.mass.weight is not None else side


def side_weight(side: Side) -> float:
    """What a typical row of the side weighs."""
    return row_unit(side.mass) if side.mass else 1.0


def unseen_weights(ranking: Ranking, factors: Array | None = None) -> tuple[float, float]:
    """What one more negative with a high score would weigh, and one more positive with a low one.

    `factors` are what the two sides were multiplied by to reach another prevalence.
    """
    if factors is not None:
        high, low = unseen_weights(ranking.scaled(1 / factors))
        return high * factors[0], low * factors[1]
    negative, positive = ranking.sides
    if not (negative.total and positive.total and _weighted(ranking)):
        return side_weight(negative), side_weight(positive)
    cuts = np.sort(np.concatenate([_quantiles(side, np.linspace(0, 1, _CUTS)) for side in ranking.sides]))
    middle = cuts.searchsorted(_quantiles(positive, np.linspace(0, 1, _CUTS))[_CUTS // 2])
    tallies = Tallies.of_thresholds(*(_margins(ranking, cuts, part) for part in ("amount", "second", "rows")))
    return float(tallies.unseen_weight("FP")[middle]), float(tallies.unseen_weight("FN")[middle])


def _weighted(ranking: Ranking) -> bool:
    """By the positives, as Hand and Till's AUC reweights the negatives of plain rows too."""
    return ranking.positive.mass is not None and ranking.positive.mass.weight is not None


def _quantiles(side: Side, shares: Array) -> Array:
    rows = side.masses.rows.cumsum()
    return side.values[rows.searchsorted(shares * rows[-1])]


def _margins(ranking: Ranking, cuts: Array, part: str) -> Margins:
    """The margins of one part of the mass, at each of the ascending thresholds."""
    sums = []
    for side in ranking.sides:
        amounts, start = getattr(side.masses, part), side.values.searchsorted(cuts)
        sums.append(
            (np.append(amounts[::-1].cumsum()[::-1], 0)[start], np.append(0, amounts.cumsum())[start])
        )
    (fp, tn), (tp, fn) = sums
    return Margins(tp, fn, fp, tn)
