"""Metrics of scores over time, from a table that has the positive class's score as a key."""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.keys import CLUSTER, SCORE, TRUTH
from ...core.mass import Array
from ...core.ranking import Ranking
from ...core.scores import Scores
from ...core.table import CountTable
from ...metrics import compute
from ...metrics.catalogue import Query
from ..intervals.score_influence import linearise
from ..intervals.scores import ScoreEstimator

FOLLOWED = ("roc_auc", "average_precision", "log_loss", "brier")


def require_followed(query: Query, table: CountTable | None = None) -> None:
    """Refuse a metric of scores that a timeline cannot follow, or that its `table` has no scores for."""
    if query.name not in FOLLOWED or (table is not None and SCORE not in table.columns):
        raise InputError(
            f"A timeline cannot follow {query.name} here. Made from the rows, with one column as score= and the "
            f"metric as metric=, it follows {', '.join(FOLLOWED)}."
        )


def counts_of(table: CountTable) -> Counts:
    """The table's matrix, with its scores if it has any."""
    if SCORE not in table.columns or not len(rows := table.counted()):
        return Counts.of(table)
    keys = {"cluster": rows.columns[CLUSTER].decode()} if CLUSTER in rows.columns else {}
    ranking = Ranking.of(_scores(rows), _is_positive(rows), rows.mass, keys)
    assert table.meta.positive is not None
    return Counts.of(table.drop([SCORE]), Scores({table.meta.positive: ranking}))


def metric_value(query: Query, counts: Counts) -> float:
    """A metric of the matrix or of its scores."""
    if query.metric.needs_scores and counts.scores:
        return ScoreEstimator(counts.scores, counts).value(query)
    return np.nan if query.metric.needs_scores else compute.value(query, counts)


def score_influence(query: Query, table: CountTable) -> tuple[float, Array]:
    """The metric, and its derivative by the amount of each entry. Both are NaN where it is undefined."""
    table = table.drop([CLUSTER])
    counts, slopes = counts_of(table), np.full(len(table), np.nan)
    if np.isnan(value := metric_value(query, counts)) or not counts.scores:
        return value, slopes
    (ranking,), scores, positive = counts.scores.columns.values(), _scores(table), _is_positive(table)
    for chosen, influence in zip(
        (~positive, positive), linearise(query.base, ranking).influences, strict=True
    ):
        slopes[chosen] = influence.at(scores[chosen])
    return value, slopes


def pseudo_values(query: Query, table: CountTable, period: Array) -> Array:
    """For each entry, a value whose mean over its period is that period's own metric (Tukey's pseudo-values).

    A ranking's metric is far from linear in the rows, so scores that merely drift would move one linearisation of all.
    """
    found, order = np.empty(len(table)), np.argsort(period, kind="stable")
    for entries in np.split(order, np.flatnonzero(np.diff(period[order])) + 1):
        value, slopes = score_influence(query, own := table.where(entries))
        found[entries] = value + own.mass.amount.sum() * (
            slopes - np.average(slopes, weights=own.mass.amount)
        )
    return found


def _scores(table: CountTable) -> Array:
    values, codes, _ = table.columns[SCORE]
    return np.asarray(values, float)[codes]


def _is_positive(table: CountTable) -> Array:
    return table.codes(TRUTH) == table.meta.labels.index(table.meta.positive)
