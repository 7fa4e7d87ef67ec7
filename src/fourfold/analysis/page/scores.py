"""What a page shows of scores beyond their summary: curves that single out no row, and the slider's stops."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.labels import Label
from ...core.ranking import Ranking, Steps
from ...metrics import score_metrics
from ...metrics.catalogue import find
from ...metrics.cells import Cells, Margins
from ..curves.round_thresholds import (
    FEWEST_ROWS,
    USUAL,
    quantile_steps,
    round_between,
    round_thresholds,
    rows_at_least,
    steps_at,
    threshold_flagging,
)
from ..curves.summary import Curve, CurveSet, ScoreSummary, curve, lowest_auc_first, with_figures
from ..curves.thresholds import margins_at, two_class_meta
from ..explain.lesson import RATES
from ..explain.score_workings import ScoreWorking, score_working
from ..explain.workings import RateTable, rate_table
from ..intervals.scores import ScoreEstimator

SLIDER_METRICS = ("accuracy", *RATES)
_MOST_SLIDERS, _MOST_CURVES = 12, 100
_RESOLUTION, _COARSE_PARTS = 0.015, 20


class Slider(NamedTuple):
    """The `rates` at each of the ascending `thresholds`, of which it opens at `start`.

    `labels` are the two classes in the order of the page's matrix. `relation` is how the start stands to that
    matrix: "same", or why not: "binned", "alone" (one class of several) or "differs". It is None with no matrix.
    """

    thresholds: Sequence[float]
    start: int
    rates: RateTable
    labels: Sequence[Label]
    relation: str | None


class ClassCurves(NamedTuple):
    """One class's curves, ROC and precision-recall first. Of many classes, only the positive one has a `slider`."""

    label: Label
    curves: Sequence[CurveSet]
    slider: Slider | None


class PageScores(NamedTuple):
    """`classes` are by class index. Where there are several, `together` has the weakest on shared charts."""

    summary: ScoreSummary
    counts: Counts
    workings: Sequence[ScoreWorking]
    classes: Mapping[int, ClassCurves]
    together: Sequence[CurveSet]


def page_scores(summary: ScoreSummary, counts: Counts, with_matrix: bool) -> PageScores:
    """`with_matrix` says that the page shows the matrix of `counts` too, where each slider should start."""
    estimator = ScoreEstimator(summary.scores, counts)
    workings = [
        score_working(estimator, find(name), summary.metrics[name].value)
        for name in ("roc_auc", "average_precision")
    ]
    margins = Cells.of(counts).margins if with_matrix else None
    labels, flagged = _charted(summary, counts), np.bincount(counts.pred, counts.mass.rows, counts.k)
    classes = {}
    for label in labels:
        index = counts.positions[label]
        if len(labels) <= _MOST_SLIDERS or index == counts.positive_index:
            classes[index] = _with_slider(summary, counts, label, margins and margins.take(index))
        else:
            steps = quantile_steps(summary.scores.columns[label], _COARSE_PARTS, int(flagged[index]))
            classes[index] = ClassCurves(label, _curves(summary, label, ("roc", "pr"), steps), None)
    shown = [classes[counts.positions[x]].curves for x in summary.shown] if len(labels) > 1 else []
    together = [
        with_figures(summary, sets[0].kind, {x: c for one in sets for x, c in one.curves.items()}, True)
        for sets in zip(*shown, strict=False)
    ]
    return PageScores(summary, counts, workings, classes, together)


def _charted(summary: ScoreSummary, counts: Counts) -> list[Label]:
    """Every scored class or, of very many, the positive one and the weakest.

    Two classes get one curve: their scores mirror each other, so two sets of stops could single out a row.
    """
    if len(summary.scores.columns) <= 2:
        return [summary.shown[-1]]
    positive = [x for x in summary.classes if counts.positions[x] == counts.positive_index]
    return list(dict.fromkeys([*positive, *summary.shown, *lowest_auc_first(summary.classes)[:_MOST_CURVES]]))


def _curves(summary: ScoreSummary, label: Label, kinds: Sequence[str], steps: Steps) -> list[CurveSet]:
    ranking = summary.scores.columns[label]
    flagging = Steps(*(part[steps.tp + steps.fp > 0] for part in steps))
    points = (_reliability(ranking) if x == "reliability" else curve(ranking, x, flagging) for x in kinds)
    return [with_figures(summary, kind, {label: x}, False) for kind, x in zip(kinds, points, strict=True)]


def _with_slider(summary: ScoreSummary, counts: Counts, label: Label, own: Margins | None) -> ClassCurves:
    """All four curves, through the slider's stops. `own` are the class's cells in the page's matrix."""
    ranking = summary.scores.columns[label]
    start = _start(ranking, counts, own)
    thresholds = round_thresholds(ranking, start, _RESOLUTION, USUAL if ranking.probabilities else ())
    steps = steps_at(ranking, thresholds)
    kinds = "roc", "pr", "reliability" if summary.scores.probabilities else "det", "gain"
    curves = _curves(summary, label, kinds, steps)
    cells, at = margins_at(ranking, steps.tp[::-1], steps.fp[::-1]), thresholds.index(start)
    relation = None
    if own is not None:
        why_not = "alone" if counts.k > 2 else "binned" if summary.scores.bits else "differs"
        relation = "same" if np.allclose(cells.take(at), own, 1e-9, 1e-9 * counts.n) else why_not
    rates = rate_table(cells, (*SLIDER_METRICS, "fpr"))
    return ClassCurves(
        label, curves, Slider(thresholds, at, rates, two_class_meta(counts, label).labels, relation)
    )


def _start(ranking: Ranking, counts: Counts, own: Margins | None) -> float:
    """The threshold that made the predictions, else one that gives their cells `own`, else a middle one."""
    (low, high), decision = ranking.span, counts.meta.decision
    if decision and decision.threshold is not None and (own is not None or low <= decision.threshold <= high):
        return float(decision.threshold)
    reach = (high - low) / 4 or 1.0
    middle = (
        0.5 if ranking.probabilities else round_between((low + high) / 2 - reach, (low + high) / 2 + reach)
    )
    if own is None:
        return middle
    _, tp, fp = ranking.steps
    near = 1e-9 * counts.n
    steps = int(np.searchsorted(tp + fp, own.TP + own.FP + near))
    for threshold in (middle, threshold_flagging(ranking, steps)):
        if np.allclose(np.ravel(steps_at(ranking, [threshold])[1:]), [own.TP, own.FP], 0, near):
            return threshold
    return middle


def _reliability(ranking: Ranking) -> Curve:
    """The reliability curve, with each bin of very few rows joined to its neighbour."""
    bins = score_metrics.reliability(ranking)
    edges = bins.bin / score_metrics.CALIBRATION_BINS
    above = rows_at_least(ranking, edges.astype(ranking.steps.thresholds.dtype))
    starts = [0] if above[0] >= FEWEST_ROWS else []
    for at in range(1, len(edges) * len(starts)):
        if min(above[starts[-1]] - above[at], above[at]) >= FEWEST_ROWS:
            starts.append(at)
    amount, stated, observed = (
        np.add.reduceat(bins.amount * x, np.array(starts, int)) for x in (1, bins.stated, bins.observed)
    )
    return Curve(stated / amount, observed / amount, edges[starts])
