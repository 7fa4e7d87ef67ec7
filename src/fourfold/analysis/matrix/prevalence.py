"""The matrix that the same model would give on another mix of classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, quote
from ...core.keys import TRUTH
from ...core.mass import Array
from ...core.ranking import Ranking, Side
from ...core.scores import Scores
from ...metrics.compute import positive_index


def check_share(share: Any) -> float:
    if isinstance(share, bool) or not isinstance(share, int | float | np.floating) or not 0 < share < 1:
        raise InputError(
            f"prevalence= is a share above 0 and below 1, such as 0.02 for 2%, not {quote(share)}."
        )
    return float(share)


def reweight(counts: Counts, prevalence: float | Mapping[Any, float]) -> Counts:
    """Scale each true class to its share. Classes without a given share split the rest as they do now."""
    if counts.meta.unit != "row":
        raise InputError(
            "prevalence= reweights rows that were sampled, so it is not for entities, boxes or masks."
        )
    if isinstance(prevalence, Mapping):
        given = {
            counts.locate(label, "prevalence="): check_share(share) for label, share in prevalence.items()
        }
    else:
        given = {positive_index(counts, "A prevalence"): check_share(prevalence)}
    support = np.bincount(counts.truth, counts.amount, counts.k)
    for index in given:
        if not support[index]:
            raise InputError(
                f"Class {quote(counts.name(index))} has no rows, so nothing says how it would fare."
            )
    others = np.delete(support, list(given)).sum()
    rest = 1 - sum(given.values())
    if rest < -1e-6 or (rest > 1e-6) != (others > 0):
        raise InputError(
            f"The shares in prevalence= add up to {1 - rest:g}. They must add up to 1 when they name every class "
            "that has rows, and to less when they do not."
        )
    factor = np.full(counts.k, rest * counts.n / others if others else 0.0)
    factor[list(given)] = np.array(list(given.values())) * counts.n / support[list(given)]
    table = counts.table
    scale = np.append(factor, [1.0, 1.0])[table.codes(TRUTH)]  # rows with no class are left out anyway
    table = replace(table, mass=table.mass.scaled(scale))
    shares = {counts.labels[index]: share for index, share in given.items()}
    scores = counts.scores and _reweight_scores(counts.scores, counts, factor)
    return Counts.of(table.with_meta(prevalence=shares), scores)


def _reweight_scores(scores: Scores, counts: Counts, factor: Array) -> Scores:
    """Each entry scaled by the `factor` of its true class."""
    own = [counts.positions[label] for label in scores.columns]

    def scaled(side: Side, classes: Iterable[int]) -> Side:
        """`classes` are those that the side may hold."""
        factors = factor[[at for at in classes if counts.class_rows[at]]]
        if "class" in side.keys:
            return replace(side, mass=side.masses.scaled(factor[own][side.keys["class"]]))
        if len(factors) and not np.allclose(factors, factors[0]):
            raise InputError(
                "These scores do not say which of the other classes each row is of, so those cannot be given "
                "different shares. Give one class's share, or evaluate again with a score column for each class."
            )
        return replace(side, mass=side.masses.scaled(factors[:1] if len(factors) else np.ones(1)))

    every = range(counts.k)
    columns = {
        label: Ranking(scaled(ranking.negative, set(every) - {at}), scaled(ranking.positive, [at]))
        for at, (label, ranking) in zip(own, scores.columns.items(), strict=True)
    }
    return replace(
        replace(scores, columns={}, unlabelled=()).map_all(lambda side: scaled(side, every)), columns=columns
    )
