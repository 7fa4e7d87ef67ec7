"""Inverse probability weights, for the results that go by more than a matrix: scores, label sets, slices, periods.

The rule is that of a report. Where having a true label clearly depends on a row's prediction, score or group, each
labelled row is weighted by the rows of its stratum that it stands for. Rows that no labelled row stands for are
counted in `Meta.unrepresented`, and a result that has any settles no requirement.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.labels import Label
from ...core.mass import Array, Mass
from ...core.patterns import OUTCOMES, Patterns
from ...core.ranking import Ranking, Side
from ...core.scores import UNLABELLED_BITS, Scores, binned
from ...core.table import CountTable
from ..curves.consistency import contradicted_rows
from ..matrix.prevalence import as_sampled
from .rows import UNLABELLED, has_unlabelled, labelled_unevenly, lacks_truth, rates_differ, was_labelled
from .sample import PartialSample, cells_by, number_combinations
from .strata import find_strata

_FEW_IGNORED = 0.02


class Weights(NamedTuple):
    """What to multiply each entry's mass by, which is 0 for an unlabelled one."""

    factor: Array
    unrepresented: int


def inverse_weights(cell: Array, group: Array, known: Array, mass: Mass) -> Weights | None:
    """For entries with these codes, of which the `known` have a truth. None where those are a fair sample."""
    cells = number_combinations([cell, group])
    if not known.any() or not any(rates_differ(x, known, mass) for x in (cell, cells)):
        return None
    sample = PartialSample.of(1, (~known).astype(np.int64), [cell], mass, group=group)
    return Weights(sample.weights[cells] * known, int(sample.rows[sample.unseen].sum()) * sample.skipped)


def table_weights(table: CountTable, cell: Array) -> Weights | None:
    """For a table whose entries are in these cells. Those left out for another reason stand for nothing."""
    known = was_labelled(table)
    kept, factor = known | lacks_truth(table), np.zeros(len(table))
    rows = table.where(kept)
    if (weights := inverse_weights(cell[kept], cells_by(rows, "group"), known[kept], rows.mass)) is None:
        return None
    factor[kept] = weights.factor
    return weights._replace(factor=factor)


def _labelled_and_all(table: CountTable) -> tuple[Array, Array]:
    """Each entry's labelled rows, and those together with the rows that only lack a truth."""
    labelled = table.mass.rows * was_labelled(table)
    return labelled, labelled + table.mass.rows * lacks_truth(table)


def _applied(table: CountTable, weights: Weights | None) -> CountTable:
    if weights is None:
        return table
    return CountTable(
        table.columns,
        table.mass.scaled(weights.factor),
        table.meta._replace(unrepresented=weights.unrepresented),
    )


def weighted_by_predictions(table: CountTable) -> CountTable:
    """The table with its rows weighted for uneven labelling, by their predictions and groups."""
    if not labelled_unevenly(table):
        return table
    return _applied(table, table_weights(table, cells_by(table, "pred")))


def weighted_by_score_keys(table: CountTable) -> CountTable:
    """The same for a table that has each model's scores as a key."""
    if not has_unlabelled(table):
        return table
    labelled, rows = _labelled_and_all(table)
    scores = [table.columns[key].decode() for key in table.keys("score")]
    scored = np.isfinite(scores).all(0) | (labelled > 0)
    strata = find_strata(labelled, rows * scored, [binned(np.nan_to_num(x), UNLABELLED_BITS) for x in scores])
    table = table.where(scored).with_meta(left_out=table.where(~scored).left_out)
    return _applied(table, table_weights(table, strata[scored]))


def weighted_patterns(patterns: Patterns) -> Patterns:
    """The same for multilabel rows, by which labels were predicted, and how many."""
    if not has_unlabelled(table := patterns.table) or table.meta.unrepresented is not None:
        return patterns
    said = np.isin(patterns.mark % 4, [OUTCOMES.index("TP"), OUTCOMES.index("FP")])
    entry, label = patterns.pattern[said], patterns.mark[said] // 4
    strata = find_strata(
        *_labelled_and_all(table), [np.bincount(entry, minlength=len(table))], (entry, label)
    )
    return replace(patterns, table=_applied(table, table_weights(table, strata)))


def weighted_scores(counts: Counts) -> Counts:
    """The counts with their scores weighted for uneven labelling, by ranges of the score and by groups.

    That takes one score that the predictions follow. Of several, a ranking does not know its rows' other scores.
    """
    scores, table = counts.scores, counts.table
    if scores is None or not has_unlabelled(table):
        return counts
    uneven, label, sampled = labelled_unevenly(table), _only_score(scores, counts), as_sampled(counts)
    found = None
    if (
        label is not None
        and not ignores_many(table)
        and not (uneven and contradicted_rows(sampled) > 0.01 * sampled.n)
    ):
        assert sampled.scores is not None
        unlabelled = scores.unlabelled[list(scores.columns).index(label)]
        found = _weighted_ranking(sampled.scores.columns[label], unlabelled)
    if found is None and not uneven:
        return counts
    unrepresented = sum(counts.left_out.get(reason, 0) for reason in UNLABELLED)
    if found is not None and label is not None:
        ranking, unrepresented = found
        if counts.fixed_mix:
            ranking = _with_totals_of(scores.columns[label], ranking)
        scores = Scores({label: ranking}, bits=scores.bits)
    return Counts.of(replace(table.counted(), meta=counts.meta._replace(unrepresented=unrepresented)), scores)


def ignores_many(table: CountTable) -> bool:
    """Whether ignored rows, whose scores and features are not kept, are too many to tell the rates of labelling."""
    return bool(table.left_out.get("ignored", 0) > _FEW_IGNORED * table.counted().mass.rows.sum())


def _with_totals_of(wanted: Ranking, ranking: Ranking) -> Ranking:
    """The ranking with its positives and its negatives each scaled to weigh what those of `wanted` do."""
    pairs = zip(ranking.sides, wanted.sides, strict=True)
    return ranking.scaled(np.array([target.total / (side.total or 1) for side, target in pairs]))


def _only_score(scores: Scores, counts: Counts) -> Label | None:
    """The class whose score says all that the scores do, where that is known for the unlabelled rows too."""
    if len(scores.unlabelled) != len(scores.columns):
        return None
    if len(scores.columns) == 1:
        return next(iter(scores.columns))
    return (
        counts.labels[counts.positive_index]
        if scores.sums_to_one and counts.positive_index is not None
        else None
    )


def _weighted_ranking(ranking: Ranking, unlabelled: Side) -> tuple[Ranking, int] | None:
    sides = *ranking.sides, unlabelled
    mass, ends = Mass.join([side.masses for side in sides]), np.cumsum([len(side.values) for side in sides])
    known = np.arange(ends[-1]) < ends[1]
    edges = np.concatenate([binned(side.values, UNLABELLED_BITS) for side in sides])
    group = np.concatenate([side.keys.get("group", np.zeros(len(side.values), np.uint64)) for side in sides])
    strata = find_strata(mass.rows * known, mass.rows, [edges])
    if (weights := inverse_weights(strata, np.unique(group, return_inverse=True)[1], known, mass)) is None:
        return None
    factors = np.split(weights.factor, ends[:2])
    weighted = (
        replace(side, mass=side.masses.scaled(x)) for side, x in zip(ranking.sides, factors, strict=False)
    )
    return Ranking(*weighted), weights.unrepresented
