"""The value and interval of each metric of scores."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, listing, quote
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Note
from ...core.ranking import Ranking, Side
from ...core.scores import Scores
from ...metrics import score_metrics
from ...metrics.catalogue import Query, find
from ...metrics.compute import positive_index
from ...stats import delong
from ...stats.cumulants import Cumulants, Uncertainty
from ...stats.levels import t_value, z_value
from ...stats.trials import Trials
from .estimator import CAUTIOUS, Estimate, Interval, MetricEstimator, check_settings
from .score_influence import (
    LOSS_OF,
    Linearised,
    canonical,
    linearise,
    linearise_loss,
    side_weight,
    unseen_weights,
)
from .shares import binomial_method

LOSSES = (*LOSS_OF, "calibration_error")


class ScoreEstimator(MetricEstimator):
    """`counts` holds the labels. The methods "delong" and "wald" give the symmetric interval that papers print."""

    def __init__(self, scores: Scores, counts: Counts, level: float = 0.95, method: str = "auto") -> None:
        self.level, self.method = check_settings(level, method)
        self.scores, self.counts = scores, counts

    @cached_property
    def binning_error(self) -> float:
        return binning_error(self.scores)

    @cached_property
    def hand_till_terms(self) -> dict[Label, float]:
        """Of more than two scored classes, each one's mean AUC over its pairs. Their mean is Hand and Till's AUC."""
        present = [label for label, ranking in self.scores.columns.items() if ranking.positive.total]
        if len(self.scores.columns) <= 2 or len(present) < 2:
            return {}
        return dict(zip(present, map(score_metrics.roc_auc, self.averaged(find("roc_auc"))[0]), strict=True))

    def column(self, label: Any, what: str) -> Label:
        """The scored class that `label` names, else the positive class."""
        counts, columns = self.counts, self.scores.columns
        if label is None and len(columns) == 1:
            return next(iter(columns))
        found = counts.labels[positive_index(counts, what) if label is None else counts.locate(label)]
        if found not in columns:
            raise InputError(f"There are scores for {listing(columns)}, but none for {quote(found)}.")
        return found

    def single(self, query: Query) -> Ranking | None:
        """The one ranking that the query is about, or None where it is about all classes."""
        columns = self.scores.columns
        if query.k and self.scores.rank is None:
            raise InputError("Top-k accuracy needs a score column for each class.")
        if query.base in LOSSES and not self.scores.probabilities:
            low, high = np.array([ranking.span for ranking in columns.values()]).T
            found = (
                "rows do not add up to 1"
                if low.min() >= 0 and high.max() <= 1
                else f"scores run from {low.min():g} to {high.max():g}"
            )
            raise InputError(
                f"{query.base} needs probabilities, but these {found}. Apply the model's sigmoid or softmax first."
            )
        two = len(columns) == 2 and self.counts.positive_index is not None
        if (
            query.label is not None
            or len(columns) == 1
            or (two and query.base in ("roc_auc", "average_precision", *LOSSES))
        ):
            return columns[self.column(query.label, query.base)]
        return None

    def value(self, query: Query) -> float:
        ranking = self.single(query)
        if query.base == "calibration_error":
            return score_metrics.calibration_error(ranking or self._confidence)
        if ranking is not None:
            return _value(query.base, ranking)
        if query.k or query.base in LOSSES:
            return delong.loss_influences([self._row_losses(query)])[0]
        if query.base in ("roc_auc", "hand_till") and self.hand_till_terms:
            return min(float(np.mean(list(self.hand_till_terms.values()))), 1.0)
        rankings, weights = self.averaged(query)
        return (
            min(float(weights @ [_value(query.base, x) for x in rankings]), 1.0)
            if len(rankings) > 1
            else np.nan
        )

    def fits(self, query: Query) -> bool:
        if self.method == "delong":
            return query.base == "roc_auc" and self.single(query) is not None
        if self.method == "wald":
            return query.base != "calibration_error"
        return self.method in ("wilson", "exact") and bool(query.k)

    def intervals(self, queries: Sequence[Query]) -> list[Interval]:
        return [self._interval(query) for query in queries]

    def _interval(self, query: Query) -> Interval:
        value = self.value(query)
        if np.isnan(value) or (self._clusters is not None and len(self._clusters) < 2 and not query.k):
            return Interval.without_limits(value, "one_cluster")
        if query.k:
            method = binomial_method(self.method)
            return Interval.of(query, value, self._top_k(query, value).limits(self.level, method), method)
        observed, (_, influences, unseen, bias) = self._linearised(query, value)
        clustering = delong.clustering(observed.variance, influences, self._clusters)
        if query.base == "calibration_error":  # whose bias is noise, and grows with it
            bias = 0.0, bias[1] * clustering.effect**0.5
        if self.fits(query) and observed.variance > 1e-24:
            half = t_value(self.level, clustering.freedom) * (observed.variance * clustering.effect) ** 0.5
            method, (low, high) = self.method, (value - half, value + half)
        else:
            method = "influence" if query.base in ("average_precision", *LOSSES) else "placements"
            found = Uncertainty.around(observed, unseen, self.method == CAUTIOUS, clustering, bias)
            low, high = found.limits(self.level)
        if self.scores.bits and query.base not in LOSSES:  # the interval also spans what binning changed
            low, high = low - self.binning_error, high + self.binning_error
        if query.base == "brier" and (len(self.scores.columns) <= 2 or query.label is not None):
            high = min(high, 1.0)
        return Interval.of(query, value, (low, high), method)

    def _linearised(self, query: Query, value: float) -> tuple[Cumulants, Linearised]:
        """The estimate's cumulants for independent rows, and what moves it."""
        ranking = self.single(query)
        if ranking is not None or query.base in LOSSES:
            if ranking is not None:
                index = self.counts.positions[self.column(query.label, query.base)]
                factors = self.counts.factors_against_rest(index)
                one = linearise(query.base, ranking, unseen_weights(ranking, factors))
            elif query.base == "calibration_error":
                one = linearise(query.base, self._confidence)
            else:
                one = self._linearised_loss(query)
            return delong.cumulants(value, one.influences), one
        rankings, weights = self.averaged(query)
        parts = [
            linearise(query.base, x, [side_weight(side) for side in x.sides]).scaled(weight)
            for x, weight in zip(rankings, weights, strict=True)
        ]
        _, variances, thirds = np.array(
            [[delong.cumulants(0, [x]) for x in part.influences] for part in parts]
        ).T
        # A row's parts as a positive and as a negative move together, so their errors are added in full.
        observed = Cumulants(value, float(np.sqrt(variances.sum(1)).sum() ** 2), float(thirds.sum()))
        unseen, influences = (
            np.array([x.unseen for x in parts]),
            [x for part in parts for x in part.influences],
        )
        return observed, Linearised(
            value, influences, (unseen.min(), unseen.max()), tuple(np.sum([x.bias for x in parts], 0))
        )

    def _linearised_loss(self, query: Query) -> Linearised:
        side, losses = self._row_losses(query)
        return linearise_loss(
            query.base, [(side, losses)], side_weight(side), 2.0 if len(self.scores.columns) > 2 else 1.0
        )

    def _row_losses(self, query: Query) -> tuple[Side, Array]:
        """With a score for every class: each row's log loss, its Brier score, or whether it is in the top k."""
        scores = self.scores
        assert scores.rank and scores.squared_error
        if query.k:
            return scores.rank, (scores.rank.values <= query.k).astype(float)
        if query.base == "brier":
            side = canonical(scores.squared_error)
            return side, side.values * (0.5 if len(scores.columns) == 2 else 1.0)
        side = canonical(Side.join([ranking.positive for ranking in scores.columns.values()]))
        return side, score_metrics.log_losses(side.values, True)

    def _top_k(self, query: Query, value: float) -> Trials:
        side, hits = self._row_losses(query)
        influences = delong.loss_influences([(side, hits)])[1]
        variance = delong.cumulants(value, influences).variance
        effect, freedom = delong.clustering(variance, influences, self._clusters)
        rows = delong.effective_rows(side)
        if variance > 1e-24:
            rows = min(value * (1 - value) / variance + 1, float(side.masses.rows.sum()))
        rows *= (z_value(self.level) / t_value(self.level, freedom)) ** 2 / effect
        return Trials(np.float64(min(value, 1) * rows), np.float64(max(1 - value, 0) * rows))

    @property
    def _confidence(self) -> Ranking:
        assert self.scores.confidence
        return self.scores.confidence

    @cached_property
    def _clusters(self) -> Array | None:
        return delong.cluster_keys(self.scores.sides[:2])

    def averaged(self, query: Query) -> tuple[list[Ranking], Array]:
        """The rankings of the classes that occur, and their weights in the mean.

        Hand and Till's (2001) AUC weighs every other class equally.
        """
        sizes = np.array([ranking.positive.total for ranking in self.scores.columns.values()])
        rankings = [ranking for ranking in self.scores.columns.values() if ranking.positive.total]
        if query.base in ("roc_auc", "hand_till") and len(sizes) > 2:
            rankings = [replace(ranking, negative=_levelled(ranking.negative, sizes)) for ranking in rankings]
        weights = sizes[sizes > 0] if query.base == "weighted_roc_auc" else np.ones(len(rankings))
        return rankings, weights / weights.sum()


def _value(name: str, ranking: Ranking) -> float:
    if name in LOSS_OF:
        return score_metrics.mean_loss(ranking, LOSS_OF[name])
    return (score_metrics.average_precision if name == "average_precision" else score_metrics.roc_auc)(
        ranking
    )


def _levelled(side: Side, sizes: Array) -> Side:
    return replace(side, mass=side.masses.scaled(1 / sizes[side.keys["class"]]))


def binning_error(scores: Scores) -> float:
    """The most that binning can have moved any class's ROC AUC: half of the pairs that share a bin."""

    def shared(ranking: Ranking) -> float:
        negative, positive = ranking.sides
        tied = 2 * (negative.at_least(positive.values) - score_metrics.outranked(negative, positive.values))
        return positive.weighted_sum(tied) / (positive.total * negative.total) / 2

    return max(
        (shared(r) for r in scores.columns.values() if r.negative.total and r.positive.total), default=0.0
    )


def default_queries(scores: Scores) -> list[Query]:
    many = len(scores.columns) > 2
    names = [
        "roc_auc",
        *(["macro_roc_auc"] if many else []),
        "average_precision",
        *(LOSSES if scores.probabilities else ()),
    ]
    tops = [find("top_k_accuracy", k=k) for k in (2, 5) if k < len(scores.columns)][-1:]
    return [*map(find, names), *tops]


def score_findings(estimator: ScoreEstimator, auc: Estimate) -> Iterator[Note]:
    scores = estimator.scores
    if auc.high < 0.5:
        yield Note(
            "inverted_scores" if len(scores.columns) < 3 else "misbound_scores",
            {"auc": auc.value, "after": 1 - auc.value},
        )
    elif auc.low <= 0.5 and auc.value < 0.6 and estimator.counts.rows >= 20:
        yield Note("chance_scores", {"auc": auc.value})
    ends = {float(x) for side in scores.sides if len(side.values) for x in side.values[[0, -1]]}
    if (
        not scores.bits
        and scores.distinct <= 2 * len(scores.sides)
        and len(ends) <= 2
        and all(x.is_integer() for x in ends)
    ):
        yield Note("hard_labels", {"auc": auc.value})
