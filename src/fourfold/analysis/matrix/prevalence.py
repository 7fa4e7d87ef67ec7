"""The matrix that the same model would give on another mix of classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, quote
from ...core.keys import LEFT_OUT, TRUTH
from ...core.mass import Array, Mass
from ...core.meta import Meta
from ...core.ranking import Ranking, Side
from ...core.scores import Scores
from ...core.table import CountTable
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
    shares = {counts.labels[index]: share for index, share in given.items()}
    in_all = factor * _factors(counts.meta)
    table = _reweight_table(counts.table, factor).with_meta(
        prevalence=shares,
        reweighted_by={counts.labels[at]: float(in_all[at]) for at in np.flatnonzero(support)},
    )
    return Counts.of(table, counts.scores and _reweight_scores(counts.scores, counts, factor))


def as_sampled(counts: Counts) -> Counts:
    """The counts and their scores from before any `reweight`."""
    if not counts.fixed_mix:
        return counts
    scores = counts.scores and _reweight_scores(counts.scores, counts, 1 / _factors(counts.meta))
    return Counts.of(with_sampled_weights(counts.table).with_meta(prevalence=None), scores)


def with_sampled_weights(table: CountTable) -> CountTable:
    """The table with the weights from before any `reweight`; or with none, where the factors were not kept."""
    mass = _reweight_table(table, 1 / _factors(table.meta)).mass
    if not table.meta.reweighted_by or np.allclose([mass.amount, mass.second], mass.rows, 1e-9, 0):
        mass = Mass(mass.rows)
    return replace(table, mass=mass).with_meta(reweighted_by={})


def _factors(meta: Meta) -> Array:
    return np.array([meta.reweighted_by.get(label, 1.0) for label in meta.labels])


def _reweight_table(table: CountTable, factor: Array) -> CountTable:
    scale = np.append(factor, [1.0, 1.0])[table.codes(TRUTH)]
    if LEFT_OUT in table.columns:
        scale[table.codes(LEFT_OUT) > 0] = 1
    return replace(table, mass=table.mass.scaled(scale))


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
    of_rows = replace(scores, columns={}, unlabelled=()).map_all(lambda side: scaled(side, every))
    return replace(of_rows, columns=columns, unlabelled=scores.unlabelled)
