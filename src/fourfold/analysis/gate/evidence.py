"""What a gate, a plan or an unpaired comparison asks of a result: any metric by name, with its interval."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts, require_rows
from ...core.errors import InputError
from ...core.keys import GroupName
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Note
from ...core.patterns import Patterns
from ...metrics.catalogue import Query, find
from ...metrics.cells import Cells
from ...metrics.compute import class_index
from ...metrics.formula import divide
from ..estimate.rows import UNLABELLED
from ..estimate.weighting import weighted_scores
from ..estimator import UNDEFINED, Estimate
from ..intervals import Estimator
from ..multilabel_intervals import MultilabelEstimator, find_multilabel
from ..score_intervals import ScoreEstimator
from ..shares import Share, as_share
from .requirements import Requirement, Status


class Measured(NamedTuple):
    """A metric with its interval, the `rows` behind it, its range, and whether "higher" or "lower" is `better`.

    `trials` is (share, observed, rows) where the metric is a binomial share. Where the estimate is a change,
    `baseline` is the value that it changed from.
    """

    estimate: Estimate
    rows: int
    span: tuple[float, float]
    better: str | None
    trials: tuple[Share, float, float] | None = None
    baseline: float | None = None

    @classmethod
    def of(
        cls, query: Query, estimate: Estimate, rows: int, trials: tuple[Share, float, float] | None = None
    ) -> Measured:
        return cls(estimate, rows, query.metric.range, query.metric.better, trials)


class Evidence:
    """The measurements of one result at one confidence level. A subclass gives `counted` and `of_metric`.

    Attributes:
        counted: The rows behind the measurements.
        default_metrics: What may not drop from a baseline, where the user names no metric.
        in_catalogue: Whether its metrics go by the catalogue's names, and not by names of its own.
        has_baseline: Whether `change` is given.
        unchanged: Whether the result is the same as its baseline, so that a change is judged by its value.
        notes: What to tell the reader beside the outcome.
        advice: What to add where a change is inconclusive.
    """

    counted: Counts | Patterns
    default_metrics: Sequence[str] = ("accuracy", "macro_f1")
    in_catalogue = True
    has_baseline = False
    unchanged = False
    notes: Sequence[Note] = ()
    advice: Sequence[Note] = ()

    def measure(self, name: str) -> Measured:
        """A metric by any of its names, or "labelled": the share of rows that have a truth, which is known exactly."""
        if is_labelled(name):
            return Measured(Estimate(*[self.labelled] * 3), self.counted.rows, (0.0, 1.0), "higher")
        measured = self.of_metric(name)
        return (
            measured._replace(estimate=UNDEFINED, trials=None)
            if self.counted.meta.unrepresented
            else measured
        )

    def of_metric(self, name: str) -> Measured:
        raise NotImplementedError

    @property
    def labelled(self) -> float:
        rows, left_out = self.counted.rows, self.counted.meta.left_out
        return rows / max(rows + sum(left_out.get(reason, 0) for reason in UNLABELLED), 1)

    def change(self, name: str) -> Measured:
        """The metric less its baseline."""
        raise InputError("There is no baseline to measure a change from.")

    def status(self, requirement: Requirement, estimate: Estimate) -> Status:
        """Whether the estimate shows that the requirement is met."""
        return requirement.status(estimate.low, estimate.high)

    def groups(self) -> Mapping[GroupName, Evidence]:
        """The same for each group of `by=`."""
        return {}

    @property
    def group_columns(self) -> tuple[str, ...]:
        return tuple(key.name for key in self.counted.table.keys("group"))

    def supports(self) -> dict[Label, float]:
        """The size of each class that occurs, the background aside."""
        counts = self.counted
        assert isinstance(counts, Counts)
        sizes = zip(counts.labels, Cells.of(counts).support.tolist(), strict=True)
        return {label: size for label, size in sizes if size and label != counts.meta.background}

    def classes(self) -> list[Label]:
        """What `[*]` stands for: the classes that occur, and those that the user listed or that 0/1 implies."""
        meta = self.counted.meta
        expected = meta.labels if meta.ordered or len(meta.labels) == 2 else self.supports()
        return [label for label in expected if label != meta.background]

    def each_class(self, metric: str) -> list[str]:
        """The metric's name; or, where it ends in `[*]`, a name for each class."""
        if not metric.endswith("[*]") or "*" in self.counted.labels:
            return [metric]
        return [f"{metric[:-3]}[{label}]" for label in self.classes()]

    def with_classes_of(self, counts: Counts) -> Evidence:
        """The same with the classes and the positive class of `counts`, whose classes include these."""
        return self

    def same_counts(self, other: Evidence) -> bool:
        """Whether the two hold the very same counts, scores included."""
        return False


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
        own = self.counted
        if own.labels != counts.labels:
            table = own.table.relabel(own.labels, listed=counts.labels, ordered=counts.ordered, decision=None)
            own = replace(Counts.of(table), scores=own.scores)
        return type(self)(own.with_meta(positive=counts.positive), self.level, self.method)

    def same_counts(self, other: Evidence) -> bool:
        if not isinstance(other, MatrixEvidence):
            return False
        ours, theirs = self.counted.scores, other.counted.scores
        same_scores = not ours or not theirs or ours.bounded().same_as(theirs.bounded())
        return _cells(self.counted) == _cells(other.counted) and same_scores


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
        """Only plain rows are taken as binomial trials here."""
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
        return tuple(key.name for key in self.patterns.table.keys("group"))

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


def is_labelled(name: str) -> bool:
    return isinstance(name, str) and name.lower() in ("labelled", "labeled")


def measure_query(estimator: Estimator, query: Query) -> Measured:
    estimate = estimator.estimate(query)
    if not query.metric.estimate:  # a count or a test statistic is what it is
        estimate = Estimate(*[estimate.value] * 3)
    if (query.average or query.metric.name == "balanced_accuracy") and len(estimator.cells.classes) < 2:
        estimate = UNDEFINED  # an average over one class says nothing of the others
    trials = estimator.share_of(query, class_index(query, estimator.counts))
    return Measured.of(query, estimate, estimator.counts.rows, trials)


def _cells(counts: Counts) -> dict[tuple[Label | None, ...], float]:
    labels = [*counts.labels, None]
    cells = zip(counts.truth.tolist(), counts.pred.tolist(), counts.amount.tolist(), strict=True)
    return {(labels[truth], labels[pred]): amount for truth, pred, amount in cells}


def _outcomes(patterns: Patterns) -> tuple[object, ...]:
    return patterns.labels, patterns.pattern.tolist(), patterns.mark.tolist(), patterns.mass.amount.tolist()
