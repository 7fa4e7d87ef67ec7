"""The evidence of a matrix, of scores and of multilabel rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...core.counts import Counts, require_rows
from ...core.errors import InputError
from ...core.keys import GroupName
from ...core.labels import Label
from ...core.mass import Array
from ...core.patterns import Patterns
from ...core.table import CountTable
from ...metrics.catalogue import Query, find
from ...metrics.compute import class_index
from ...metrics.formula import divide
from ..estimate.weighting import weighted_scores
from ..intervals.estimator import UNDEFINED, Estimate
from ..intervals.matrix import Estimator
from ..intervals.multilabel import MultilabelEstimator, find_multilabel
from ..intervals.scores import ScoreEstimator
from ..intervals.shares import Share, as_share
from .evidence import Evidence, Measured


class MatrixEvidence(Evidence):
    """The metrics of a matrix and of any scores."""

    counted: Counts

    def __init__(self, counts: Counts, level: float, method: str) -> None:
        require_rows(counts)
        self.counted, self.level, self.method = counts, level, method
        self._shares = _ClassShares(counts.labels, self._of_each_class)
        if not counts.counts_negatives:
            self.default_metrics = ("micro_f1",)
        elif counts.meta.unit == "pixel":
            self.default_metrics = ("macro_jaccard" if counts.positive_index is None else "jaccard",)

    @cached_property
    def estimator(self) -> Estimator:
        return Estimator(self.counted, self.level, self.method)

    @cached_property
    def _scores(self) -> ScoreEvidence:
        return ScoreEvidence(self.counted, self.level, self.method)

    def of_metric(self, name: str) -> Measured:
        if measured := self._shares.get(name):
            return measured
        if find(name).metric.needs_scores and self.counted.scores:
            return self._scores.measure(name)
        return measure_query(self.estimator, find(name))

    def _of_each_class(self, name: str) -> list[Measured]:
        query = replace(find(name), label=None)
        if not query.metric.estimate or not (found := self.estimator.share_of(query, 0)):
            return []
        return _measurements(
            found[0], self.estimator.by_class(query), self.counted.rows, *self.estimator.trials(found[0])
        )

    def groups(self) -> Mapping[GroupName, Evidence]:
        return {name: type(self)(part, self.level, self.method) for name, part in self.counted.groups.items()}

    def with_classes_of(self, counts: Counts) -> Evidence:
        own = Counts.of(under_classes_of(counts, self.counted.table), self.counted.scores)
        return type(self)(own, self.level, self.method)

    def same_counts(self, other: Evidence) -> bool:
        if not isinstance(other, MatrixEvidence):
            return False
        ours, theirs = self.counted.scores, other.counted.scores
        same_scores = not ours or not theirs or ours.bounded().same_as(theirs.bounded())
        return self.counted.cells == other.counted.cells and same_scores


class ScoreEvidence(MatrixEvidence):
    """The metrics of scores, for which no threshold was chosen."""

    def __init__(self, counts: Counts, level: float, method: str) -> None:
        super().__init__(weighted_scores(counts), level, method)
        self.default_metrics = ("roc_auc" if counts.counts_negatives else "average_precision",)

    @cached_property
    def _of_scores(self) -> ScoreEstimator:
        if self.counted.scores is None:  # of a group, where the groups were too many
            raise InputError("There are no scores for these rows.")
        return ScoreEstimator(self.counted.scores.ungrouped(), self.counted, self.level, self.method)

    def of_metric(self, name: str) -> Measured:
        if not (query := find(name)).metric.needs_scores:
            raise InputError(
                f"{query.name} depends on the threshold, and these are scores alone. "
                "Use the matrix .at(threshold), or a metric of scores such as roc_auc."
            )
        return Measured.of(query, self._of_scores.estimate(query), self.counted.rows)


class MultilabelEvidence(Evidence):
    """The metrics of rows with several labels each."""

    counted: Patterns
    default_metrics = ("exact_match", "macro_f1")
    in_catalogue = False

    def __init__(self, patterns: Patterns, level: float, method: str) -> None:
        self.patterns, self.level, self.method = patterns, level, method
        self.counted = patterns.counted().ungrouped().distinct()
        self.estimator = MultilabelEstimator(self.counted, level, method)
        self._shares = _ClassShares(self.counted.labels, self._of_each_label)

    def of_metric(self, name: str) -> Measured:
        if measured := self._shares.get(name):
            return measured
        query = find_multilabel(name)
        if one := self.estimator.single(query):
            return measure_query(*one)
        return Measured.of(query, self.estimator.estimate(query), self.counted.rows)

    def _of_each_label(self, name: str) -> list[Measured]:
        """A share for every label, or nothing if the metric is no share. Only plain rows give `trials`."""
        query = replace(find_multilabel(name), label=None)
        if not query.metric.estimate or not (share := as_share(query)):
            return []
        hits, misses = share.split(self.estimator.margins)
        trials = (hits + misses) * (self.counted.mass.weight is None and self.counted.cluster is None)
        return _measurements(
            share, self.estimator.by_label(query), self.counted.rows, divide(hits, trials), trials
        )

    def groups(self) -> Mapping[GroupName, Evidence]:
        return {
            name: type(self)(part, self.level, self.method) for name, part in self.patterns.groups().items()
        }

    @property
    def group_columns(self) -> tuple[str, ...]:
        return self.patterns.table.names("group")

    def supports(self) -> dict[Label, float]:
        sizes = (self.estimator.margins.TP + self.estimator.margins.FN).tolist()
        return {label: size for label, size in zip(self.counted.labels, sizes, strict=True) if size}

    def same_counts(self, other: Evidence) -> bool:
        return isinstance(other.counted, Patterns) and _outcomes(self.counted) == _outcomes(other.counted)


class _ClassShares:
    """Shares such as "recall[spam]", each worked out for all classes at once, which costs little more than for one."""

    def __init__(self, labels: Sequence[Label], of_each: Callable[[str], list[Measured]]) -> None:
        self.places = {f"{label}]": at for at, label in enumerate(labels)}
        self.of_each, self.found = of_each, dict[str, list[Measured]]()

    def get(self, name: str) -> Measured | None:
        base, _, label = name.partition("[")
        if label not in self.places:
            return None
        if base not in self.found:
            self.found[base] = self.of_each(name)
        return self.found[base][self.places[label]] if self.found[base] else None


def _measurements(
    share: Share, estimates: Estimate, rows: int, observed: Array, trials: Array
) -> list[Measured]:
    return [
        Measured.of(share.query, Estimate(value, low, high), rows, (share, own, n) if n > 0 else None)
        for value, low, high, own, n in np.transpose([*estimates, observed, trials]).tolist()
    ]


def averages_one_class(query: Query, counts: Counts) -> bool:
    """Whether it is an average over classes of which only one occurs, which says nothing of the others.

    A single class beside a background, as for a detector of faces, has no others.
    """
    if counts.background_index is not None and counts.k == 2:
        return False
    classes = np.flatnonzero(counts.class_rows)
    averaged = bool(query.average) or query.metric.name == "balanced_accuracy"
    return averaged and len(classes[classes != counts.background_index]) < 2


def under_classes_of(counts: Counts, table: CountTable) -> CountTable:
    """The table with the classes and the positive class of `counts`, whose classes include its own."""
    if (own := table.meta.labels) != counts.labels:
        table = table.relabel(own, listed=counts.labels, ordered=counts.ordered, decision=None)
    return table.with_meta(positive=counts.positive)


def measure_query(estimator: Estimator, query: Query) -> Measured:
    """One metric of a matrix. A count or a test statistic is its own limits."""
    estimate = estimator.estimate(query)
    if not query.metric.estimate:
        estimate = Estimate(*[estimate.value] * 3)
    if averages_one_class(query, estimator.counts):
        estimate = UNDEFINED
    trials = estimator.share_of(query, class_index(query, estimator.counts))
    return Measured.of(query, estimate, estimator.counts.rows, trials)


def _outcomes(patterns: Patterns) -> tuple[object, ...]:
    return patterns.labels, patterns.pattern.tolist(), patterns.mark.tolist(), patterns.mass.amount.tolist()
