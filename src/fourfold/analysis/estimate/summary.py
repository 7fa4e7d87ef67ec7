"""The figures of an estimate: corrected metrics, classes, groups, workings, and where to label next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.keys import GroupName
from ...core.mass import Array
from ...metrics.catalogue import Query, find
from ...metrics.cells import Cells
from ...metrics.compute import class_index
from ...stats.sampling import equivalent_rows
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator
from .cell_counts import CellCounts
from .estimator import PartialEstimator

MOST_CLASSES = MOST_GROUPS = 20
_WITH_POSITIVE = ("prevalence", "accuracy", "recall", "precision", "specificity", "f1")
_WITHOUT_POSITIVE = ("accuracy", "balanced_accuracy", "macro_f1")
_MOST_TERMS = 6


class Corrected(NamedTuple):
    """A metric on the labelled rows alone, for all the rows, and with the judge taken for the truth."""

    query: Query
    naive: Estimate
    estimate: Estimate
    by_judge: float


Term = tuple[float, float, float]
"""A stratum's size, its labels of some kind, and all its labels."""


class Worked(NamedTuple):
    """A metric as one sum of terms over another. Where there is no `below`, it is over all the rows."""

    query: Query
    above: Sequence[Term]
    below: Sequence[Term] | None


class EffectiveLabels(NamedTuple):
    """The number of randomly chosen labels that would give the metric an interval as narrow."""

    query: Query
    labels: int


class ClassEstimate(NamedTuple):
    """A class's metrics by name. Under a population, `error` is the standard error of its estimated total."""

    label: int
    metrics: Mapping[str, Estimate]
    error: float


class EstimateSummary(NamedTuple):
    """`focus` names the metric that leads, and that the next labels are chosen for.

    Where that is a prevalence, `predicted` is the predictions' own rate.
    `judge` has the judge's own metrics, and `judge_counts` its matrix on the labelled rows.
    """

    estimator: PartialEstimator
    metrics: Mapping[str, Corrected]
    focus: str
    predicted: float
    classes: Sequence[ClassEstimate]
    cells: CellCounts
    workings: Sequence[Worked]
    worth: EffectiveLabels | None
    judge: Mapping[str, Estimate]
    judge_counts: Counts | None
    groups: Mapping[GroupName, Mapping[str, Estimate]]


def corrected(
    estimator: PartialEstimator, asked: Sequence[Query], usual: Sequence[str]
) -> dict[str, Corrected]:
    """The metrics asked for and the usual ones, but for those that need a positive class where there is none."""
    counts = estimator.counts
    queries = {x.name: x for x in (*asked, *map(find, usual)) if not _of_each_class(x, counts)}
    naive = Estimator(estimator.uncorrected, estimator.level).estimates(list(queries.values()))
    found = estimator.estimates(list(queries.values()))
    return {
        name: Corrected(query, alone, estimate, estimator.by_judge(query))
        for (name, query), alone, estimate in zip(queries.items(), naive, found, strict=True)
    }


def _of_each_class(query: Query, counts: Counts) -> bool:
    return query.per_class and query.label is None and counts.positive_index is None


def summarise(estimator: PartialEstimator, asked: Sequence[Query]) -> EstimateSummary:
    counts, judged = estimator.counts, estimator.sample.judged
    positive, main = counts.positive_index is not None, _main_share(estimator)
    metrics = corrected(estimator, [*asked, main], _WITH_POSITIVE if positive else _WITHOUT_POSITIVE)
    queries = [x.query for x in metrics.values()]
    focus, worked = queries[0], [main, find("recall")] if positive else [main]
    is_rate = focus.metric.name == "prevalence" and focus.per_class
    by_class = not positive or counts.k > 2 or estimator.population is not None
    return EstimateSummary(
        estimator,
        metrics,
        focus=focus.name,
        predicted=estimator.value(find("selection_rate", label=focus.label)) if is_rate else np.nan,
        classes=_classes(estimator, [x for x in asked if _of_each_class(x, counts)]) if by_class else [],
        cells=CellCounts(estimator, focus),
        workings=[x for query in worked if (x := _worked(estimator, query))],
        worth=_effective_labels(metrics[main.name], estimator.level),
        judge={} if judged is None else _of_judge(estimator, judged),
        judge_counts=None if judged is None else _judge_counts(estimator, judged),
        groups=group_estimates(estimator, metrics),
    )


def _of_judge(estimator: PartialEstimator, judged: Array) -> dict[str, Estimate]:
    names = ("accuracy", "recall", "specificity")[: 1 if estimator.counts.positive_index is None else 3]
    intervals = estimator.intervals([find(name) for name in names], judged)
    return {name: interval.estimate for name, interval in zip(names, intervals, strict=True)}


def group_estimates(
    estimator: PartialEstimator, metrics: Mapping[str, Corrected]
) -> dict[GroupName, dict[str, Estimate]]:
    """The first three of the metrics in each of the largest groups, which keep their own order."""
    queries = [x.query for x in metrics.values()][:3]
    parts, names = estimator.groups, [query.name for query in queries]
    largest = set(sorted(parts, key=lambda group: -parts[group].rows)[:MOST_GROUPS])
    return {x: dict(zip(names, parts[x].estimates(queries), strict=True)) for x in parts if x in largest}


def _main_share(estimator: PartialEstimator) -> Query:
    """Accuracy; but the true rate where there are two classes and the predictions may be a judge's verdicts."""
    counts = estimator.counts
    true = np.flatnonzero(counts.class_rows).tolist()
    binary = counts.k == 2 or (counts.positive_index is not None and len(true) <= 2)
    if not binary or estimator.sample.judged is not None or estimator.population is not None:
        return find("accuracy")
    return find("prevalence", label=counts.labels[1] if counts.positive_index is None else None)


def _classes(estimator: PartialEstimator, asked: Sequence[Query]) -> list[ClassEstimate]:
    """Every class or, of many, those with the most errors."""
    counts, margins = estimator.counts, Cells.of(estimator.matrix).margins
    shown = np.arange(counts.k)
    if counts.k > MOST_CLASSES:
        shown = np.argsort(-(margins.FN + margins.FP), kind="stable")[: MOST_CLASSES // 2]
    totals = estimator.population is not None
    queries = [*map(find, ("support" if totals else "prevalence", "precision", "recall")), *asked]
    names = [query.name for query in queries]
    own = [[replace(query, label=counts.labels[at]) for query in queries] for at in shown]
    estimates = iter(estimator.estimates([query for line in own for query in line]))
    return [
        ClassEstimate(
            at,
            {name: next(estimates) for name in names},
            estimator.standard_error(line[0]) if totals else np.nan,
        )
        for at, line in zip(shown.tolist(), own, strict=True)
    ]


def _worked(estimator: PartialEstimator, query: Query) -> Worked | None:
    """Accuracy, prevalence or recall, as sums over the strata; None where those are too many to read."""
    sample, index = estimator.sample, class_index(query, estimator.counts)
    if sample.unseen.any() or sample.ignores or estimator.counts.fixed_mix:
        return None
    strata, amount = sample.strata[sample.cell], sample.mass.amount * sample.known
    right, own = sample.truth == sample.preds[0, sample.cell], sample.truth == index

    def terms(chosen: Array) -> list[Term]:
        sizes, labels = np.bincount(sample.strata, sample.sizes), np.bincount(strata, amount)
        hits = np.bincount(strata, amount * chosen)
        return [(float(sizes[at]), float(hits[at]), float(labels[at])) for at in np.flatnonzero(hits)]

    name = query.metric.name
    above = terms({"accuracy": right, "prevalence": own, "recall": right & own}[name])
    below = terms(own) if name == "recall" else None
    readable = above and len(above) + len(below or ()) <= _MOST_TERMS
    return Worked(query, above, below) if readable else None


def _effective_labels(share: Corrected, level: float) -> EffectiveLabels | None:
    value, low, high = share.estimate
    if np.isnan(value) or not high > low:
        return None
    return EffectiveLabels(share.query, max(round(equivalent_rows(value, high - low, level)), 1))


def _judge_counts(estimator: PartialEstimator, judged: Array) -> Counts:
    sample = estimator.sample
    kept = sample.truth < sample.k
    return Counts.of_codes(
        sample.truth[kept], judged[sample.cell[kept]], sample.mass.take(kept), estimator.table.meta
    )
