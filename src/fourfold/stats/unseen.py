"""Rows that a sample may lack by luck: which cells they would fall in, and what they would weigh."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core.mass import Array, Mass
from ..metrics.formula import divide
from .sample import PseudoRows

_ALL_PAIRS = 8


class WeightBasis(NamedTuple):
    """Whether weights may have been set by the true class, and whether by the prediction.

    Where classes were reweighted afterwards, that is about the weights before, and `factors` are the classes'.
    Among several models, `model` is the one whose predictions the weights follow best.
    """

    truth: Any = True
    pred: Any = True
    factors: Array | None = None
    model: int = 0

    @classmethod
    def of(cls, within_truth: Any, within_pred: Any) -> WeightBasis:
        """From each key's `dispersion`. A key is ruled out where the other leaves under half as much."""
        return cls(2 * within_pred + 1e-9 >= within_truth, 2 * within_truth + 1e-9 >= within_pred)

    def as_sampled(self, truth: Array, mass: Mass) -> Mass:
        """The mass of cells of these classes, before any reweighting."""
        return mass if self.factors is None else mass.scaled(1 / self.factors[truth])

    def weight(self, of_class: Array, of_prediction: Array) -> Array:
        """What an unseen row weighs, given the typical weights of its class and its prediction (NaN if unknown)."""
        heavier = np.fmax(np.where(self.truth, of_class, np.nan), np.where(self.pred, of_prediction, np.nan))
        return np.where(np.isnan(heavier), np.fmax(of_class, of_prediction), heavier)


def dispersion(groups: Mass) -> Array:
    """The squared coefficient of variation of weights within the groups on the last axis, averaged over rows."""
    spread = divide(groups.rows * groups.second, groups.amount**2) - 1
    return divide(np.nansum(groups.rows * spread, -1), groups.rows.sum(-1))


def typical_weight(groups: Mass) -> Array:
    """The mean weight of each group, with heavy rows counting for more."""
    return divide(groups.second, groups.amount)


def weight_basis(
    truth: Array, answers: Sequence[Array], mass: Mass, k: int, factors: Array | None = None
) -> WeightBasis:
    """What the weights of cells go by, given each model's `answers`. `factors` are as in `WeightBasis`."""
    if mass.weight is None:
        return WeightBasis()
    basis = WeightBasis(factors=factors)
    mass = basis.as_sampled(truth, mass)
    spreads = [float(dispersion(mass.sum_by(pred, k + 1))) for pred in answers]
    # Answers that are all right cannot be told from the truth, so another model's come first.
    model = min(range(len(answers)), key=lambda at: ((answers[at] == truth).all(), spreads[at]))
    return WeightBasis.of(dispersion(mass.sum_by(truth, k)), spreads[model])._replace(
        factors=factors, model=model
    )


def unseen_cells(
    truth: Array, answers: Sequence[Array], model: int, mass: Mass, k: int, basis: WeightBasis
) -> tuple[Array, Array, PseudoRows]:
    """The truth and prediction of one `model`'s pseudo-rows, and those. Any other model is right on them.

    They add up to one right row and two wrong ones however many classes there are, and go mostly to the rare
    classes, where one more row would move a metric most. Where the truth has one class, they are of a second too,
    since nothing else could be a false alarm.
    """
    mass = basis.as_sampled(truth, mass)
    by_class = mass.sum_by(truth, k + 1)
    classes = np.flatnonzero(by_class.rows)
    given_classes = classes if k > 1 else np.arange(2)
    if len(classes) == 1 < k:
        by_class = by_class.take(classes.repeat(k + 1))
        classes = np.union1d(classes, _likeliest_other(classes[0], answers[basis.model], mass, k))
        given_classes = np.union1d(classes, [0, k - 1])
    own = np.searchsorted(given_classes, classes)[:, None]
    weights = typical_weight(by_class), typical_weight(mass.sum_by(answers[basis.model], k + 1))
    if len(given_classes) <= _ALL_PAIRS:
        places = own + np.arange(len(given_classes))
    else:  # the next class, the far end (which matters where classes are ordered), and the heaviest answer
        places = np.hstack([own, own + 1, np.where(2 * own < len(given_classes), -1, 0)])
        if mass.weight is not None:
            places = np.hstack([places, np.full_like(own, np.nan_to_num(weights[1][given_classes]).argmax())])
    true, given = np.broadcast_arrays(classes[:, None], given_classes[places % len(given_classes)])
    weight = basis.weight(weights[0][true], weights[1][given if model == basis.model else true])
    rarity = np.zeros(k + 1)
    rarity[classes] = weight.max(1) / by_class.amount[classes]
    right, rows = (true == given).ravel(), (rarity[true] + rarity[given]).ravel()
    rows *= np.where(right, 1 / rows[right].sum(), 2 / rows[~right].sum())
    weight = weight if basis.factors is None else weight * basis.factors[true]
    return true.ravel(), given.ravel(), PseudoRows(rows, weight.ravel(), right)


def _likeliest_other(own: int, answers: Array, mass: Mass, k: int) -> int:
    """Of the classes other than `own`, the one that is answered most often."""
    rows = np.bincount(answers, mass.rows, k + 1)[:k]
    return int(np.where(np.arange(k) == own, -1, rows).argmax())
