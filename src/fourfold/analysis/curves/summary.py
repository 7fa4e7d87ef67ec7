"""The points of each curve, and what a report says about scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, listing, one_of, quote
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Note
from ...core.ranking import Ranking, Steps
from ...core.scores import Scores
from ...metrics import score_metrics
from ...metrics.catalogue import Query, find
from ..intervals.estimator import Estimate, Interval
from ..intervals.matrix import Estimator
from ..intervals.scores import ScoreEstimator, binning_error, default_queries, score_findings
from ..matrix.groups import Group, GroupSummary, side_by_side
from .consistency import contradicted_rows
from .thresholds import along, margins_at, poor_default

AXES = {
    "roc": ("fpr", "recall"),
    "pr": ("recall", "precision"),
    "det": ("fpr", "fnr"),
    "gain": ("selection_rate", "recall"),
    "lift": ("selection_rate", "precision / prevalence"),
}
KINDS = (*AXES, "reliability")
_AREAS = {"roc": "roc_auc", "pr": "average_precision"}
_POINTS = 400


class Curve(NamedTuple):
    """Points from the highest threshold down. For "reliability", the thresholds are the bins' lower edges."""

    x: Array
    y: Array
    thresholds: Array


def curve(ranking: Ranking, kind: str, steps: Steps | None = None) -> Curve:
    """The points at every distinct score, or at these `steps`."""
    one_of("kind", kind, KINDS)
    if kind == "reliability":
        bins = score_metrics.reliability(ranking)
        return Curve(bins.stated, bins.observed, bins.bin / score_metrics.CALIBRATION_BINS)
    cuts, tp, fp = steps or ranking.steps
    if kind not in ("pr", "lift"):  # precision is undefined until some row is positive
        cuts, tp, fp = np.append(cuts.dtype.type(np.inf), cuts), np.append(0, tp), np.append(0, fp)
    x, y = (along(find(name), margins_at(ranking, tp, fp)) for name in AXES[kind])
    return Curve(x, y, cuts.copy())


def spread_out(ranking: Ranking, most: int) -> Steps:
    """Up to `most` of the steps, at even distances along the ROC curve."""
    cuts, tp, fp = steps = ranking.steps
    if len(cuts) <= most:
        return steps
    distance = tp / (tp[-1] or 1) + fp / (fp[-1] or 1)
    at = np.unique(np.minimum(distance.searchsorted(np.linspace(0, distance[-1], most)), len(cuts) - 1))
    return Steps(cuts[at], tp[at], fp[at])


class ScoreSummary(NamedTuple):
    """`shown` are the classes whose curves are drawn; `classes` has each class's figures, where there are several.

    `intervals` has the figures of `metrics`, each with its method. `hand_till_terms` has each of more than two
    classes' mean AUC over its pairs.
    """

    scores: Scores
    level: float
    metrics: Mapping[str, Estimate]
    intervals: Mapping[str, Interval]
    classes: Mapping[Label, Mapping[str, Estimate]]
    shown: Sequence[Label]
    findings: list[Note]
    binning_error: float | None
    hand_till_terms: Mapping[Label, float]


def summarise_scores(
    counts: Counts, level: float, asked: Sequence[Query] = (), of_matrix: bool = False, method: str = "auto"
) -> ScoreSummary:
    """The metrics and findings of the scores. With `of_matrix`, the scores are also checked against the predictions."""
    assert counts.scores is not None
    scores, decision = counts.scores.ungrouped(), counts.meta.decision
    estimator = ScoreEstimator(scores, counts, level, method)
    queries = {query.name: query for query in (*default_queries(scores), *asked)}
    intervals = dict(zip(queries, estimator.intervals(list(queries.values())), strict=True))
    metrics = {name: interval.estimate for name, interval in intervals.items()}
    single = estimator.single(find("roc_auc"))
    findings = [*counts.meta.sampling * (not of_matrix), *score_findings(estimator, metrics["roc_auc"])]
    classes = {}
    if single is None:
        names = ("roc_auc", "average_precision")
        classes = {
            x: {name: estimator.estimate(find(name, label=x)) for name in names}
            for x in counts.labels
            if x in scores.columns
        }
        weakest = lowest_auc_first(classes)[:6]
        shown = [label for label in classes if label in weakest]
    else:
        shown = [estimator.column(None, "A curve")]
        if of_matrix and decision and decision.default and not findings:
            findings += poor_default(single, Estimator(counts).estimate(find("f1")))
    if of_matrix and (rows := contradicted_rows(counts)) >= max(0.02 * counts.n, 2 * counts.n / counts.rows):
        findings.append(Note("scores_disagree", {"share": rows / counts.n}))
    return ScoreSummary(
        scores,
        level,
        metrics,
        intervals,
        classes,
        shown,
        findings,
        binning_error(scores) if scores.bits else None,
        estimator.hand_till_terms,
    )


def lowest_auc_first(classes: Mapping[Label, Mapping[str, Estimate]]) -> list[Label]:
    return sorted(classes, key=lambda label: np.nan_to_num(classes[label]["roc_auc"].value, nan=2))


def scores_by_group(counts: Counts, level: float) -> GroupSummary | None:
    """The main metrics of scores in each group, if there are groups."""
    assert counts.scores is not None
    queries = [
        x for x in default_queries(counts.scores) if x.base in ("roc_auc", "average_precision", "brier")
    ]

    def metrics(part: Counts) -> dict[str, Estimate]:
        estimator = part.scores and ScoreEstimator(part.scores, part, level)
        return {query.name: estimator.estimate(query) for query in queries} if estimator else {}

    groups = [Group(name, part.rows, metrics(part)) for name, part in counts.groups.items()]
    summary = side_by_side(counts.table.names("group"), groups)
    return summary and summary.naming_classes(list(counts.scores.columns), counts.positive_label)


class CurveSet(NamedTuple):
    """The curves of one chart. `kind` is one of `KINDS`, or a metric to be drawn against the threshold.

    `areas` has each curve's ROC AUC or average precision, and `prevalence` is that of the first curve's class.
    `out_of` is the number of scored classes where these are only the weakest of them, and otherwise 0.
    """

    kind: str | Query
    curves: Mapping[Label, Curve]
    areas: Mapping[Label, float]
    prevalence: float
    out_of: int


def curve_set(summary: ScoreSummary, kind: str, label: Label | None = None) -> CurveSet:
    """The curve of one class or of those that the summary shows, with as many points as a picture needs."""
    rankings = {x: summary.scores.columns[x] for x in (summary.shown if label is None else [label])}
    if kind in KINDS:
        curves = {x: curve(ranking, kind, spread_out(ranking, _POINTS)) for x, ranking in rankings.items()}
        return with_figures(summary, kind, curves, label is None)
    try:
        query = find(kind)
    except InputError as error:
        raise InputError(f"{quote(kind)} is none of the curves {listing(KINDS)}. {error}") from None
    curves = {x: _metric_curve(ranking, query) for x, ranking in rankings.items()}
    return with_figures(summary, query, curves, label is None)


def with_figures(
    summary: ScoreSummary, kind: str | Query, curves: Mapping[Label, Curve], weakest: bool
) -> CurveSet:
    """The curves with the figures that their chart states. `weakest` says that the user did not choose them."""
    area = _AREAS.get(kind) if isinstance(kind, str) else None
    areas = {x: summary.classes.get(x, summary.metrics)[area].value for x in curves} if area else {}
    negative, positive = summary.scores.columns[next(iter(curves))].sides
    out_of = len(summary.classes) if weakest and len(curves) < len(summary.classes) else 0
    return CurveSet(kind, curves, areas, positive.total / (positive.total + negative.total), out_of)


def _metric_curve(ranking: Ranking, query: Query) -> Curve:
    cuts, tp, fp = spread_out(ranking, _POINTS)
    return Curve(cuts.astype(float), along(query, margins_at(ranking, tp, fp)), cuts)
