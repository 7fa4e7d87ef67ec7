"""Whether a model beats guessing and always giving one answer: the one test behind the verdict and the findings."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from ..intervals.estimator import Estimate

_USEFUL, _NEGLIGIBLE = 0.25, 0.02
_TO_99_PERCENT = 1.3


class Skill(NamedTuple):
    """`balanced` is the mean recall, and `chance` what any answers that ignore the rows would score at most.

    Neither moves with the classes' shares, so a good test for a rare class is never taken for a poor one.
    `guessing` says that the two cannot be told apart, and `beats_guessing` that the mean recall is clearly higher.
    `against_majority` is "above", "near" or "below" for accuracy against always answering the largest class; or
    "rare_class" where accuracy cannot show the model's skill, and the recalls do.
    """

    balanced: float
    chance: float
    guessing: bool
    beats_guessing: bool
    against_majority: Literal["above", "near", "below", "rare_class"]


def judge_skill(recalls: Estimate, accuracy: Estimate, majority: float) -> Skill:
    """From each class's recall, the accuracy and the largest class's share."""
    value, low, high = (part[~np.isnan(recalls.value)] for part in recalls)
    if not len(value):
        return Skill(np.nan, np.nan, False, False, "above")
    balanced, chance = float(value.mean()), 1 / len(value)
    # Youden's index, from 0 for guessing to 1, with the classes' own limits squared and added.
    index = (balanced - chance) / (1 - chance or 1)
    reach = float(np.linalg.norm(value - low if index > 0 else high - value)) / max(len(value) - 1, 1)
    guessing = abs(index) < _NEGLIGIBLE or abs(index) < min(_TO_99_PERCENT * reach, _USEFUL)
    skill = Skill(balanced, chance, guessing, not guessing and index > reach, "above")
    if accuracy.value > majority + 1e-12 and not accuracy.low <= majority:
        return skill
    if index - reach >= _USEFUL:
        return skill._replace(against_majority="rare_class")
    return skill._replace(against_majority="below" if accuracy.value <= majority + 1e-12 else "near")
