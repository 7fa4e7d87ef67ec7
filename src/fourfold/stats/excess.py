"""One-sided tests that a subset of rows has more errors than the rest, accurate far into the tail.

Rows are summed by outcome into an array of shape (planes, outcomes, ...). Plane 0 has the weights and the last
plane their squares, so rows without weights need only one. For one model the outcomes are right and wrong. For
two they are unchanged, broken (only the new model is wrong) and fixed.
"""

from __future__ import annotations

import numpy as np

from ..core.mass import Array
from .binomial import effective_rows

LOSS = np.array([0.0, 1.0, -1.0])
"""What each outcome adds to the count of errors."""

_TINY = 1e-300


def excess_z(inside: Array, total: Array, design_effect: float = 1.0) -> Array:
    """The normal deviate for "the subset is worse than the rest", or 0 where it is not.

    It is the signed root of the likelihood ratio with a continuity correction, which follows Fisher's and
    McNemar's exact tests. Weights and the `design_effect` of clusters reduce the rows to their effective number.
    For two models, the new one must lose more there than elsewhere, and be worse there than the old one.
    """
    total = total.reshape(total.shape[:2] + (1,) * (inside.ndim - 2))
    outside = np.maximum(total - inside, 0) / design_effect
    inside = np.maximum(inside, 0) / design_effect
    # A row's weight as met by a random unit of weight: a subset may lack a heavy row by chance alone.
    heavy = np.where(
        total[0] > 0, total[-1] / (total[0] + _TINY), total[-1].sum(0) / (total[0].sum(0) + _TINY)
    )
    with np.errstate(all="ignore"):
        ratio = (_two_shares if len(heavy) == 2 else _two_changes)(inside, outside, heavy)
    return np.sqrt(2 * np.fmax(ratio, 0))


def _corrected(sums: Array, heavy: Array, less: int, more: int) -> tuple[Array, Array, Array, Array]:
    """The weights of two outcomes and then their squares, with half a row moved from the first to the second.

    The second is the one that a finding needs to be scarce. Heavy rows are the likeliest to be lacking by chance, so
    it counts as made of rows no lighter than those.
    """
    weight, squares = sums[0], sums[-1]
    kept = np.fmax(1 - 0.5 * squares[less] / weight[less] ** 2, 0)
    gained = (
        weight[more] + heavy[more] / 2,
        np.fmax(squares[more], weight[more] * heavy[more]) + heavy[more] ** 2 / 2,
    )
    return weight[less] * kept, gained[0], squares[less] * kept, gained[1]


def _effective(
    first: Array, second: Array, first_squares: Array, second_squares: Array
) -> tuple[Array, Array]:
    scale = effective_rows(first, second, first_squares, second_squares) / (first + second)
    return first * scale, second * scale


def _deviance(observed: Array, expected: Array) -> Array:
    return observed * np.log(observed / (expected + _TINY) + _TINY) - observed + expected


def _two_shares(inside: Array, outside: Array, heavy: Array) -> Array:
    """The log likelihood ratio of a 2x2 table."""
    wrong, right = _effective(*_corrected(inside, heavy, 1, 0))
    rest_right, rest_wrong = _effective(*_corrected(outside, heavy, 0, 1))
    rows, rest = wrong + right, rest_wrong + rest_right
    rate = (wrong + rest_wrong) / (rows + rest)
    ratio = _deviance(wrong, rows * rate) + _deviance(right, rows * (1 - rate))
    ratio += _deviance(rest_wrong, rest * rate) + _deviance(rest_right, rest * (1 - rate))
    return np.where(wrong > rows * rate, ratio, 0.0)


def _two_changes(inside: Array, outside: Array, heavy: Array) -> Array:
    """The smaller of two log likelihood ratios for broken less fixed: against 0, and against its mean."""
    broken, fixed, *squares = _corrected(inside, heavy, 1, 2)
    unit = np.fmax(sum(squares) / (broken + fixed), squares[1] / fixed)
    share = inside[0].sum(0) / (inside[0].sum(0) + outside[0].sum(0))
    net = inside[0, 1] - inside[0, 2] + outside[0, 1] - outside[0, 2]
    # The mean is itself estimated, partly from these rows. The rest count as at least as noisy as they are.
    noise = np.fmax(outside[-1, 1:].sum(0) / sum(squares), (1 - share) / share)
    variance = (1 - share) ** 2 + share**2 * noise
    broken, fixed = broken / unit, fixed / unit
    against_mean = _poisson_difference(broken, fixed, share * net / unit) / variance
    return np.where(share < 1, np.minimum(_poisson_difference(broken, fixed, 0.0), against_mean), 0.0)


def _poisson_difference(first: Array, second: Array, difference: Array | float) -> Array:
    """The profile log likelihood ratio that two Poisson means differ by more than `difference`."""
    half = (first + second) / 2 - difference
    mean = (half + np.sqrt(np.fmax(half**2 + 2 * second * difference, 0))) / 2
    ratio = _deviance(first, mean + difference) + _deviance(second, mean)
    return np.where(first - second > difference, ratio, 0.0)


def surprise(z: Array | float) -> Array:
    """Minus the log of a normal deviate's one-sided p-value."""
    from scipy.special import log_ndtr

    return -log_ndtr(-np.asarray(z))


def deviate(surprise: float) -> float:
    """The inverse of `surprise`."""
    from scipy.special import ndtri_exp

    return -float(ndtri_exp(-surprise))


class ClusteredTest:
    """The same test where rows of one cluster tend to share their outcome. Sums have a last axis of clusters.

    A subset must pass twice. Once with the design effect that the intraclass correlation of all rows implies,
    which holds when its few clusters happen to agree. And once with its own cluster-robust variance and
    Student's t on Satterthwaite's degrees of freedom, which holds when a few clusters are far worse than most.
    """

    def __init__(self, total: Array) -> None:
        self.total = total
        weight, squares = total[0].sum(0), total[-1].sum(0)
        residuals, spread = _residuals(total)
        pairs = (weight**2 - squares).sum()
        together = (residuals @ residuals - spread) * squares.sum() / (spread * pairs + _TINY)
        self.correlation = float(np.clip(together, 0, 1)) if pairs > 1e-9 * squares.sum() else 0.0
        self.design_effect = 1 + self.correlation * pairs / (squares.sum() + _TINY)

    def __call__(self, inside: Array) -> tuple[float, float]:
        """The subset's `surprise`, and the larger of its design effects."""
        from scipy.special import stdtr

        outside = np.maximum(self.total - inside, 0)
        if not inside[0].any() or not outside[0].any():
            return 0.0, 1.0
        effects = [self._effects([inside, outside])]
        if inside.shape[1] == 3:  # two models are also compared within the subset alone
            effects.append(self._effects([inside]))
        implied, robust, _ = np.fmax(np.max(effects, 0), 1)
        freedom = max(min(effect[2] for effect in effects), 1e-3)
        z, t = (excess_z(inside.sum(-1), self.total.sum(-1), effect) for effect in (implied, robust))
        with np.errstate(divide="ignore"):
            return float(min(surprise(z), -np.log(stdtr(freedom, -t)))), float(max(implied, robust))

    def _effects(self, sides: list[Array]) -> tuple[float, float, float]:
        """The implied and the robust design effect of a mean or a difference of two, and the degrees of freedom."""
        shares, squares, residuals = np.zeros((3, self.total.shape[-1]))
        independent = 0.0
        for sign, sums in zip((1, -1), sides, strict=False):
            size = sums[0].sum()
            own, spread = _residuals(sums)
            shares += sums[0].sum(0) * (sign / size)
            squares += sums[-1].sum(0) / size**2
            residuals += own * (sign / size)
            independent += spread / size**2
        variances = (1 - self.correlation) * squares + self.correlation * shares**2
        # Each cluster's part in the variance if there is some correlation, however little was estimated.
        parts = np.maximum(variances, squares)
        units = parts.sum() ** 2 / (parts @ parts)
        robust = residuals @ residuals / (independent + _TINY) * units / max(units - 1, 1e-3)
        return variances.sum() / squares.sum(), robust, units - 1


def _residuals(sums: Array) -> tuple[Array, float]:
    """Each cluster's loss beyond the mean, and the variance of their sum if rows were independent."""
    loss, weight = LOSS[: sums.shape[1]], sums[0].sum(-1)
    centred = loss - loss @ weight / (weight.sum() + _TINY)
    return centred @ sums[0], float(centred**2 @ sums[-1].sum(-1))


def selection_margin(z: float, needed: float, cuts: int, level: float) -> float:
    """How many standard errors an interval must reach back for an effect that was chosen for being large.

    `z` is the effect's deviate, and `needed` the least that would have been reported. The margin inverts the
    normal distribution truncated there (Zhong and Prentice 2008), and adds what tuning the `cuts` gains: about
    three units of log likelihood each. It is at most `needed`, which holds for all candidates at once.
    """
    tail = -np.log((1 - level) / 2)
    usual = deviate(tail)
    margins = np.linspace(usual, max(needed, usual), 200)
    enough = surprise(margins) - surprise(margins - (z - needed)) >= tail - 1e-6
    truncated = margins[enough.argmax()] if enough.any() else margins[-1]
    return float(min(truncated + 3 * cuts / z, margins[-1]))
