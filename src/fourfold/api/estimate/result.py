"""The result of estimating figures for all the rows."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypedDict

from ...analysis.estimate.cell_counts import NEXT_LABELS, CellCount, CellCounts
from ...analysis.estimate.estimator import PartialEstimator, own_method
from ...analysis.estimate.evidence import EstimateEvidence
from ...analysis.estimate.rows import VERDICT
from ...analysis.estimate.summary import EstimateSummary, summarise
from ...analysis.gate.evidence import Evidence
from ...analysis.intervals.estimator import Estimate
from ...core.counts import Counts
from ...core.errors import InputError, whole_number
from ...core.keys import PRED, by_value
from ...core.labels import Label
from ...core.meta import Meta
from ...core.table import CountTable
from ...metrics.catalogue import Query, find
from ...render.document import Document
from ...render.locale import Locale
from ...render.records import estimate_record, estimate_records
from ...render.sections.estimate import estimate_document, verdict
from ...storage.estimate import estimator_record
from ...storage.header import header
from ...storage.json_text import plain
from ..matrix import ConfusionMatrix
from ..result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SampledCell(TypedDict):
    """The rows with one prediction, judge's label and group. `size` is their number, weight or population.

    `right` of the `labelled` rows have the predicted class, each stands for `weight` rows, and `label_next`
    is the cell's part of the further labels.
    """

    pred: Label | None
    judge: Label | None
    group: list[Any]
    size: float
    labelled: int
    right: int
    weight: float | None
    label_next: int


@dataclass(frozen=True, eq=False, repr=False)
class Estimation(Result):
    """A model's figures for all the rows, of which only some have a true label. `estimate` makes one.

    Estimates of shards add up to the estimate of all their rows together.
    """

    estimator: PartialEstimator
    asked: tuple[Query, ...] = ()

    def checked(self) -> Self:
        """The result, unless it asks for a metric that it cannot give."""
        for query in self.asked:
            each = query.per_class and query.label is None
            self.estimator.figure(replace(query, label=self.meta.labels[0]) if each else query)
        return self

    @cached_property
    def _summary(self) -> EstimateSummary:
        return summarise(self.estimator, self.asked)

    @property
    def meta(self) -> Meta:
        return self.estimator.table.meta

    def metric(
        self, name: str, label: Any = None, *, average: str | None = None, beta: float | None = None
    ) -> float:
        """Any metric or formula, named as for a matrix. It is NaN where rows that nobody labelled decide it."""
        return self.estimator.value(find(name, label=label, average=average, beta=beta))

    def interval(
        self,
        name: str,
        label: Any = None,
        *,
        average: str | None = None,
        beta: float | None = None,
        level: float | None = None,
        method: str | None = None,
    ) -> tuple[float, float]:
        """The metric's confidence interval, at the result's own level and by its own method unless given."""
        given: dict[str, Any] = {key: x for key, x in (("level", level), ("method", method)) if x is not None}
        estimator = replace(self.estimator, **given) if given else self.estimator
        return estimator.strict(find(name, label=label, average=average, beta=beta))

    def standard_error(self, name: str, label: Any = None) -> float:
        """The textbook standard error of a stratified sample. It is NaN where a stratum has too few labels."""
        return self.estimator.standard_error(find(name, label=label))

    @property
    def metrics(self) -> dict[str, Estimate]:
        """Each figure that the result shows, as (value, low, high)."""
        return {name: x.estimate for name, x in self._summary.metrics.items()}

    @property
    def totals(self) -> dict[Label, Estimate]:
        """Each class's true size among all the rows, or in the population, as (value, low, high)."""
        return {x: self.estimator.estimate(find("support", label=x)) for x in self.meta.labels}

    @property
    def rows(self) -> int:
        """All the rows, labelled or not."""
        return self.estimator.rows

    @property
    def labelled(self) -> int:
        """The rows that have a true label."""
        return self.estimator.counts.rows

    @property
    def effective_labels(self) -> int | None:
        """How many labels chosen at random, and used alone, would give as narrow an interval."""
        return None if self._summary.worth is None else self._summary.worth.labels

    @property
    def verdict(self) -> str:
        """The main estimate beside the uncorrected figures, in a few sentences."""
        return verdict(self._summary, self.locale())

    @property
    def naive(self) -> ConfusionMatrix:
        """The matrix of the labelled rows alone."""
        return ConfusionMatrix(self.estimator.uncorrected.matrix_alone(), lang=self.lang)

    @property
    def matrix(self) -> ConfusionMatrix:
        """The estimated matrix, without any cell that has no label. Take intervals from `interval`, not from it."""
        return ConfusionMatrix(self.estimator.matrix, lang=self.lang)

    @property
    def judge_matrix(self) -> ConfusionMatrix:
        """The truth against the judge on the labelled rows; with no `judge=`, against the predictions."""
        counts = self._summary.judge_counts
        return self.naive if counts is None else ConfusionMatrix(counts, lang=self.lang)

    @property
    def groups(self) -> dict[Any, Estimation]:
        """Each group's own estimates, by its value (a tuple, for several `by=` columns), if it has a label."""
        parts = by_value(self.estimator.groups)
        return {name: replace(self, estimator=part) for name, part in parts.items() if part.counts.rows}

    def next_labels(self, count: int = NEXT_LABELS, metric: str | None = None) -> list[SampledCell]:
        """The cells in which `count` more labels would narrow the metric's interval most, the neediest first."""
        query = find(metric) if metric else self._summary.metrics[self._summary.focus].query
        cells = CellCounts(self.estimator, query, whole_number("count", count))
        return self._cell_records(cells.neediest())

    def _cell_records(self, cells: list[CellCount]) -> list[SampledCell]:
        labels, groups = [*self.meta.labels, None], list(self.estimator.groups) or [()]
        column = self.estimator.table.columns.get(VERDICT)
        verdicts = column.values if column else [None]
        return [
            SampledCell(
                pred=labels[x.pred],
                judge=verdicts[x.judge],
                group=list(groups[x.group]),
                size=x.size,
                labelled=x.labelled,
                right=x.right,
                weight=plain(x.weight),
                label_next=x.wanted,
            )
            for x in cells
        ]

    def evidence(self, level: float, method: str) -> Evidence:
        """The measurements that `check`, `plan` and `compare` ask for."""
        return EstimateEvidence(replace(self.estimator, level=level, method=own_method(method)))

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Each metric for all the rows with its interval and, hollow below it, for the labelled rows alone."""
        from ...render.plots.intervals import Row, interval_plot

        locale, rows = self.locale(lang), []
        for x in self._summary.metrics.values():
            rows.append(Row(locale("estimate.plot_corrected", metric=x.query), *x.estimate))
            rows.append(Row(locale("estimate.plot_naive", metric=x.query), *x.naive, "too_few"))
        footnote = locale("plot.intervals", level=self.estimator.level)
        return interval_plot(rows, locale("title.estimate"), locale, ax, footnote=footnote, **style)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The saved form, from which `load` rebuilds the estimate."""
        summary, estimator, counts = self._summary, self.estimator, self.estimator.counts
        record = {
            "verdict": verdict(summary, self.locale(lang)),
            "positive": counts.positive_label,
            "level": estimator.level,
            "method": estimator.method,
            "lang": self.locale(lang).lang,
            "asked": [query.name for query in self.asked],
            "rows": self.rows,
            "labelled": self.labelled,
            "effective_labels": self.effective_labels,
            "metrics": {
                name: estimate_record(x.estimate)
                | {"naive": estimate_record(x.naive), "by_judge": x.by_judge}
                for name, x in summary.metrics.items()
            },
            "classes": [
                {"label": counts.labels[x.label], "metrics": estimate_records(x.metrics)}
                | ({} if estimator.population is None else {"standard_error": x.error})
                for x in summary.classes
            ],
            "by": estimator.table.names("group"),
            "groups": [{"group": name, "metrics": estimate_records(x)} for name, x in summary.groups.items()],
            "cells": self._cell_records(summary.cells.main(len(summary.cells))),
            "matrix": _cells(estimator.matrix),
            "labelled_matrix": _cells(counts),
            "judge": summary.judge_counts
            and {"metrics": estimate_records(summary.judge), "matrix": _cells(summary.judge_counts)},
        }
        return header("estimate") | estimator_record(estimator) | plain(record)

    def document(self, locale: Locale) -> Document:
        return estimate_document(self._summary, locale)

    def page(self, locale: Locale) -> Document:
        return estimate_document(self._summary, locale, full=True)

    def __add__(self, other: object) -> Self:
        if not isinstance(other, Estimation):
            return NotImplemented
        if any(part.estimator.population is not None for part in (self, other)):
            raise InputError(
                "Estimates with population= do not add up, since they may be of one population or of two. "
                "For samples of one population, add their matrices and pass the sum to estimate()."
            )
        table = _added(self.estimator.table, other.estimator.table)
        return replace(self, estimator=replace(self.estimator, table=table))


def _added(first: CountTable, second: CountTable) -> CountTable:
    """The sum, unless the parts differ in having a judge, or in whether rows with no prediction count."""
    if (VERDICT in first.columns) != (VERDICT in second.columns):
        raise InputError("Only one of these estimates has a judge. Pass judge= for every part, or for none.")
    table = first + second
    if "no_prediction" in table.left_out and (table.counted().codes(PRED) == len(table.meta.labels)).any():
        raise InputError(
            "One of these estimates counts rows with no prediction as wrong, and another left such rows out, so they "
            'do not add up. Estimate from all the rows together, or pass missing="drop" for each part.'
        )
    return table


def _cells(counts: Counts) -> list[dict[str, Any]]:
    return [{"truth": truth, "pred": pred, "count": size} for (truth, pred), size in counts.cells.items()]
