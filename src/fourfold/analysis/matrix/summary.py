"""A report's figures: the metrics of a matrix and of each class, with their intervals, and the findings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts, require_rows
from ...core.meta import Note
from ...metrics.catalogue import AVERAGES, Query, find
from ..intervals.estimator import Estimate, Interval
from ..intervals.matrix import Estimator
from .findings import findings
from .skill import Skill, judge_skill

TABLE = ("precision", "recall", "f1")
_BY_CLASS = (*TABLE, "specificity", "npv", "jaccard")
_OVERALL = ("accuracy", "no_information_rate", "balanced_accuracy", "mcc", "kappa")
_POSITIVE = (
    *_BY_CLASS,
    "fpr",
    "fnr",
    "fdr",
    "for",
    "lr_plus",
    "lr_minus",
    "dor",
    "informedness",
    "markedness",
    "prevalence",
)


class Summary(NamedTuple):
    """`metrics` are of the whole matrix, averaged, or of the positive class. `asked` names those the user added.

    `intervals` has the same figures, each with the method of its interval or the reason why it has none.
    """

    counts: Counts
    level: float
    method: str
    queries: Mapping[str, Query]
    metrics: Mapping[str, Estimate]
    intervals: Mapping[str, Interval]
    asked: tuple[str, ...]
    support: np.ndarray
    classes: Mapping[str, Estimate]
    skill: Skill
    findings: list[Note]

    @property
    def majority(self) -> int:
        return int(self.support.argmax())

    @property
    def weakest(self) -> list[int]:
        """The classes but any background, from the one whose recall is surest to be low."""
        return [at for at in lowest_first(self.classes["recall"]) if at != self.counts.background_index]

    @property
    def true_classes(self) -> int:
        """How many classes occur in the truth."""
        return int(np.count_nonzero(self.support))

    @property
    def headline(self) -> tuple[str, ...]:
        """The figures of the whole that a report leads with."""
        if not self.counts.counts_negatives:
            return ("micro_precision", "micro_recall", "micro_f1")
        overlap = ("macro_jaccard", "macro_f1") if self.counts.meta.unit == "pixel" else ()
        return (*overlap, "accuracy", "balanced_accuracy", "mcc", "kappa", "quadratic_kappa")


def lowest_first(by_class: Estimate) -> list[int]:
    """The positions in arrays of shares, in the order of their upper limits. Undefined ones come last."""
    return np.argsort(np.nan_to_num(by_class.high, nan=2.0), kind="stable").tolist()


def summarise(
    counts: Counts,
    asked: Sequence[Query] = (),
    level: float = 0.95,
    method: str = "auto",
) -> Summary:
    require_rows(counts)
    estimator = Estimator(counts, level, method)
    names = [*_OVERALL, *(f"{average}_{name}" for average in AVERAGES for name in TABLE)]
    names += ["macro_jaccard"] * (counts.meta.unit == "pixel")
    if counts.positive_index is not None:
        names += _POSITIVE
    if counts.k > 2 and counts.ordered and not counts.alphabetical:
        names += ["linear_kappa", "quadratic_kappa"]
    # With no positive class, a metric of one class is given for every class.
    each = [q for q in asked if q.per_class and q.label is None and counts.positive_index is None]
    single = [query for query in asked if query not in each]
    queries = {query.name: query for query in (*map(find, names), *single)}
    intervals = dict(zip(queries, estimator.intervals(list(queries.values())), strict=True))
    metrics = {name: interval.estimate for name, interval in intervals.items()}
    by_class = {query.name: query for query in (*map(find, _BY_CLASS), *each)}
    classes = dict(zip(by_class, estimator.by_classes(list(by_class.values())), strict=True))
    skill = judge_skill(
        classes["recall"], metrics["accuracy"], float(estimator.cells.support.max() / counts.n)
    )
    found = findings(estimator, skill)
    support = estimator.cells.support.astype(counts.amount.dtype)
    wanted = tuple(query.name for query in asked)
    return Summary(
        counts, level, method, by_class | queries, metrics, intervals, wanted, support, classes, skill, found
    )
