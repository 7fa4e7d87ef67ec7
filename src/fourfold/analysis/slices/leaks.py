"""Features that give the answer away: the truth, a prediction, or whether the two agree."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from ...core.keys import TRUTH
from ...core.mass import Array
from ...read.features.profile import FEWEST_ROWS, OTHER, Feature
from ...read.features.reading import FeatureRows
from ...read.features.usable import Reason
from .counting import Outcomes, by_code

_MOST_CLASSES = 255
_LEFT_UNEXPLAINED = 0.05
_FLAGS = {
    "1",
    "true",
    "yes",
    "y",
    "correct",
    "right",
    "wrong",
    "error",
    "ok",
    "pass",
    "hit",
    "match",
    "是",
    "對",
    "正確",
}


def without_giveaways(read: FeatureRows) -> FeatureRows:
    """The same rows, with the columns that give the answer away among the skipped."""
    entries, features = read.entries, read.features
    truth, predictions = entries.codes(TRUTH), [entries.codes(key) for key in entries.keys("pred")]
    targets: list[tuple[Reason, Array]] = [("truth", truth)]
    targets += [("pred", pred) for pred in predictions]
    targets += [("errors", (pred != truth).astype(int)) for pred in predictions]
    found: dict[Hashable, Reason] = {}
    for reason, target in targets:
        kinds = min(int(target.max()) + 1, _MOST_CLASSES)
        outcomes = Outcomes(target % _MOST_CLASSES, kinds, entries.mass.weight is not None)
        for feature, sums in zip(
            features, by_code(read.rows, outcomes, (), range(len(features))), strict=True
        ):
            if (reason != "errors" or _may_be_made_of_errors(feature)) and _determines(
                np.delete(sums, OTHER, -1)
            ):
                found.setdefault(feature.column, reason)
    if not found:
        return read
    kept = [at for at, feature in enumerate(features) if feature.column not in found]
    return FeatureRows(
        [features[at] for at in kept], read.rows.only(kept), entries, {**read.skipped, **found}
    )


def _may_be_made_of_errors(feature: Feature) -> bool:
    """Whether the feature looks like a right-or-wrong flag or a loss, and so may be derived from the errors."""
    if feature.cuts is None:
        return len(feature.values) == 2 and any(str(value).casefold() in _FLAGS for value in feature.values)
    return feature.facet == "number" and (len(feature.rows) == 2 or bool((feature.cuts.points % 1).any()))


def _determines(sums: Array) -> bool:
    """Whether knowing the code removes nearly all errors in guessing the target (Goodman and Kruskal's lambda)."""
    weights = sums[0]
    rows = weights.sum(0) ** 2 / (sums[-1].sum(0) + 1e-300)
    weights = weights[:, rows >= 2]  # a code with one row determines anything
    blind = weights.sum() - weights.sum(1).max()
    informed = weights.sum() - weights.max(0, initial=0).sum()
    enough = (
        blind > 0 and blind >= FEWEST_ROWS * sums[0].sum() / rows.sum() and 2 * weights.sum() > sums[0].sum()
    )
    return bool(enough and informed <= _LEFT_UNEXPLAINED * blind)
