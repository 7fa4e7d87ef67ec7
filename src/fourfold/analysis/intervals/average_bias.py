"""The bias of an average over small classes. It does not shrink as classes are added, while the interval does."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...core.mass import Array, Mass, collapse
from ...metrics.catalogue import Query
from ...metrics.cells import Margins
from ...metrics.compute import per_class
from ...metrics.formula import divide

_MANY_SINGLES = 30
_STEP = 1e-4  # of a row, for a derivative


class Bias(NamedTuple):
    """The parts of an average's bias that the jackknife does not measure.

    `dropouts` corrects its count of the classes that the sample lacks. `fixed_near` and `fixed_far` are two
    estimates of the whole bias where class sizes are fixed, which part as classes get smaller. `predicted_near` and
    `predicted_far` are those where the predicted classes' sizes are. `unpredicted` is the most that the stand-in
    values of classes with no prediction take away, and `heavy` is that of `HeavyRows`. NaN stands for a bias that
    is unknown.
    """

    dropouts: float = 0.0
    fixed_near: float = 0.0
    fixed_far: float = 0.0
    predicted_near: float = 0.0
    predicted_far: float = 0.0
    unpredicted: float = 0.0
    heavy: float = 0.0

    def span(
        self, jackknife: float, random: bool, fixed: bool, weighted: bool, predicted: bool = False
    ) -> tuple[float, float]:
        """The least and the greatest bias, if class sizes may be `random`, or `fixed`, or fixed as `predicted`.

        Where the rows are `weighted` unequally, `jackknife` is from rows that are spread, and so includes `heavy`.
        """
        biases = [jackknife - self.heavy + self.dropouts] * random + [self.fixed_near, self.fixed_far] * fixed
        biases += [self.heavy] * weighted + [self.predicted_near, self.predicted_far] * predicted
        if np.isnan(self).any():
            return np.nan, np.nan
        return min(biases) + min(self.unpredicted, 0), max(biases) + max(self.unpredicted, 0)


class ClassSizes(NamedTuple):
    """Each class's true rows and, for fixed sizes, the variance of its FP and the weight of one.

    Where so many rows of each prediction may have been drawn, `predicted` is the same for the transposed matrix.
    """

    mass: Mass
    fp_variance: Any = None
    fp_weight: Any = None
    predicted: ClassSizes | None = None

    @classmethod
    def of_matrix(
        cls, truth: Array, pred: Array, mass: Mass, k: int, by_prediction: bool = False
    ) -> ClassSizes:
        """A class's FP is a sum of binomial counts, one from each other class."""
        if by_prediction and (answered := pred < k).any():
            transposed = cls.of_matrix(pred[answered], truth[answered], mass.take(answered), k)
            return cls.of_matrix(truth, pred, mass, k)._replace(predicted=transposed)
        (truth, pred), mass = collapse([truth, pred], [k, k + 1], mass)
        sizes, wrong = mass.sum_by(truth, k), np.where(truth == pred, k, pred)
        rows = sizes.rows[truth]
        finite = np.where(
            rows > 1, (1 - mass.amount / sizes.amount[truth]) * rows / np.maximum(rows - 1, 1), 1
        )
        errors = mass.sum_by(wrong, k + 1).take(slice(k))
        return cls(
            sizes, np.bincount(wrong, mass.second * finite, k + 1)[:k], divide(errors.second, errors.amount)
        )


def class_weights(query: Query, margins: Margins) -> Array:
    """Each class's weight in a macro or weighted average, before dividing by their sum."""
    support = margins.TP + margins.FN
    return support if query.average == "weighted" else (support > 0).astype(float)


def average_bias(query: Query, margins: Margins, values: Array, weights: Array, sizes: ClassSizes) -> Bias:
    """`values` and `weights` are each class's; the weights add up to 1. Call under `np.errstate`."""
    singles, doubles = (sizes.mass.rows == rows for rows in (1, 2))
    if singles.sum() > _MANY_SINGLES and weights @ singles > 0.5:  # one row shows nothing of a class's bias
        return Bias(np.nan)
    # The jackknife takes as many classes to be missing as have one row. Chao (1984) takes f1^2 / 2 f2.
    excess = max(1 - singles.sum() / (2 * doubles.sum() + 2), 0) * (query.average == "macro")
    emptied = per_class(query, margins._replace(TP=0 * margins.TP, FN=0 * margins.FN))
    dropouts = excess * float(
        (weights * singles) @ (np.where(np.isfinite(emptied), emptied, values) - weights @ values)
    )
    bias = Bias(dropouts, unpredicted=_unpredicted_bias(query, margins, values, weights))
    if sizes.fp_variance is not None:
        near, far = _fixed_bias(partial(per_class, query), margins, sizes) @ weights
        bias = bias._replace(fixed_near=near, fixed_far=far)
    if sizes.predicted is not None:

        def term(transposed: Margins) -> Array:
            own = _transposed(transposed)
            return per_class(query, own) * class_weights(query, own) / class_weights(query, margins)

        near, far = _fixed_bias(term, _transposed(margins), sizes.predicted) @ weights
        bias = bias._replace(predicted_near=near, predicted_far=far)
    return bias


def _transposed(margins: Margins) -> Margins:
    return margins._replace(FN=margins.FP, FP=margins.FN)


def _fixed_bias(metric: Callable[[Margins], Array], margins: Margins, sizes: ClassSizes) -> Array:
    """For each class, twice: the stratified jackknife over its own rows, plus the curvature in FP times its variance.

    The curvature is taken over the last false positive, from its near end and from its far end.
    """
    tp, fn, fp, tn, un = margins
    support, weight = tp + fn, sizes.fp_weight
    rows = support**2 / sizes.mass.second
    zero, step = np.zeros(len(tp)), _STEP * weight
    more_tp = np.array([zero, -fn / (rows - 1), tp / (rows - 1), zero, zero, zero])
    more_fp = np.array([zero, zero, zero, step, -weight, step - weight])
    more_tp = np.clip(more_tp, -tp, fn)
    changed = metric(Margins(tp + more_tp, fn - more_tp, np.maximum(fp + more_fp, 0), tn - more_fp, un))
    value, no_hit, no_miss, raised, lowered, lowered_raised = changed
    own = np.nan_to_num((rows - 1) / support * np.array([tp * (no_hit - value), fn * (no_miss - value)])).sum(
        0
    )
    slope = value - lowered
    curvatures = np.array([(raised - value) / _STEP - slope, slope - (lowered_raised - lowered) / _STEP])
    return own + np.nan_to_num(curvatures * sizes.fp_variance / weight**2, posinf=0, neginf=0)


def _unpredicted_bias(query: Query, margins: Margins, values: Array, weights: Array) -> float:
    """One class that was never predicted may have any value, and many have about the mean of the others."""
    unpredicted = margins.TP + margins.FP == 0
    unknown, known = weights[unpredicted], ~unpredicted & (weights > 0)
    if query.metric.unpredicted is None or not unknown.any():
        return 0.0
    best = query.metric.range[query.metric.better == "higher"]
    mean = values[known].mean() if known.any() else best
    return -float(
        unknown.sum() * (mean - query.metric.unpredicted) + np.sqrt(unknown @ unknown) * (best - mean)
    )
