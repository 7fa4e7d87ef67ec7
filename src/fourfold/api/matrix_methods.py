"""What a confusion matrix and a report can both do."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..core.counts import Counts, require_rows
from ..core.labels import Label
from ..core.mass import Array
from ..core.meta import Meta
from ..metrics import compute
from ..metrics.catalogue import find
from ..metrics.cells import Cells
from ..read.options import as_list
from .result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..analysis.gate.evidence import Evidence
    from .confusions import Errors
    from .explanation import Explanation


class _metric:
    """A metric as an attribute."""

    def __init__(self, name: str, doc: str) -> None:
        self.name, self.__doc__ = name, doc

    def __get__(self, result: MatrixMethods | None, owner: type) -> float:
        return self if result is None else result.metric(self.name)  # type: ignore[return-value]


@dataclass(frozen=True, eq=False, repr=False)
class MatrixMethods(Result):
    """A subclass gives `counts`, `matrix`, `with_counts` and `+`."""

    if TYPE_CHECKING:

        @property
        def parts(self) -> tuple[Counts, ...]:
            """A matrix's `counts`, as partial sums that are added on first use."""

    @property
    def counts(self) -> Counts:
        """The table of counts that every figure is worked out from."""
        raise NotImplementedError

    @property
    def matrix(self) -> MatrixMethods:
        """The `ConfusionMatrix` alone, without groups or scores."""
        raise NotImplementedError

    def with_counts(self, counts: Counts) -> Self:
        """A result of the same kind and settings, of other counts."""
        raise NotImplementedError

    def report(
        self, *, metrics: Any = (), level: float = 0.95, method: str = "auto", lang: str | None = None
    ) -> MatrixMethods:
        """The `Report` with these settings."""
        raise NotImplementedError

    def __add__(self, other: object) -> MatrixMethods:
        raise NotImplementedError

    @property
    def meta(self) -> Meta:
        return self.counts.meta

    @cached_property
    def _cells(self) -> Cells:
        return Cells.of(self.counts)

    @property
    def labels(self) -> list[Label]:
        """The classes, in the order of the rows and columns."""
        return list(self.counts.labels)

    @property
    def names(self) -> dict[Label, str]:
        """How each class is shown."""
        return {label: self.counts.name(index) for index, label in enumerate(self.counts.labels)}

    @property
    def positive(self) -> Label | None:
        """The positive class, if there is one."""
        return self.counts.positive_label

    @property
    def n(self) -> int | float:
        """The sum of all cells: the rows counted or, under `weight=`, their total weight."""
        return self.counts.n

    @property
    def rows(self) -> int:
        """The rows counted, whatever they weigh."""
        return self.counts.rows

    @property
    def support(self) -> Array:
        """The size of each true class, in the order of `labels`."""
        return self._cells.support.astype(self.counts.amount.dtype)

    @property
    def left_out(self) -> dict[str, int]:
        """Rows that are in no cell, by reason."""
        return dict(self.counts.left_out)

    @property
    def unanswered(self) -> int:
        """Rows with no prediction. They count as wrong, in a last column of their own."""
        return self.counts.unanswered

    @property
    def cells(self) -> dict[tuple[Label, Label | None], int | float]:
        """The occupied cells by (truth, pred). A missing prediction is None."""
        return self.counts.cells

    def _cell(self, name: str) -> int | float:
        amount = getattr(self._cells.margins, name)[compute.positive_index(self.counts, name)]
        if name == "TN" and not self.counts.counts_negatives:
            return math.nan
        return float(amount) if self.counts.weighted else int(amount)

    @property
    def tp(self) -> int | float:
        """True positives: rows of the positive class, predicted so."""
        return self._cell("TP")

    @property
    def fn(self) -> int | float:
        """False negatives: rows of the positive class that were missed."""
        return self._cell("FN")

    @property
    def fp(self) -> int | float:
        """False positives: other rows, predicted as the positive class."""
        return self._cell("FP")

    @property
    def tn(self) -> int | float:
        """True negatives: other rows, predicted as another class."""
        return self._cell("TN")

    accuracy = _metric("accuracy", "The share of rows that are right.")
    precision = _metric("precision", "Of the rows predicted positive, the share that are.")
    recall = _metric("recall", "Of the positive rows, the share that are found.")
    f1 = _metric("f1", "The harmonic mean of precision and recall.")
    sensitivity = _metric("recall", "Another name for recall.")
    specificity = _metric("specificity", "Of the negative rows, the share predicted so.")
    ppv = _metric("precision", "The positive predictive value, another name for precision.")
    npv = _metric("npv", "The negative predictive value: of the rows predicted negative, the share that are.")
    mcc = _metric("mcc", "The Matthews correlation coefficient.")
    kappa = _metric("kappa", "Cohen's kappa.")

    def metric(
        self, name: str, label: Any = None, *, average: str | None = None, beta: float | None = None
    ) -> float:
        """Any metric by any of its names, or a formula of your own; NaN where undefined (`explain` says why).

        Args:
            name: Such as "mcc", "macro_f1", "f2", "recall[spam]" or "TP / (TP + 2*FN)".
            label: The class, for a metric of one class. The default is the positive class.
            average: "macro", "micro" or "weighted".
            beta: For "fbeta".
        """
        return compute.value(find(name, label=label, average=average, beta=beta), self.counts, self._cells)

    def per_class(self, name: str, *, beta: float | None = None) -> dict[Label, float]:
        """A metric for each class against the rest."""
        query = find(name, label="", beta=beta)
        return dict(
            zip(self.counts.labels, compute.per_class(query, self._cells.margins).tolist(), strict=True)
        )

    def interval(
        self,
        name: str,
        label: Any = None,
        *,
        level: float = 0.95,
        method: str = "auto",
        average: str | None = None,
        beta: float | None = None,
    ) -> tuple[float, float]:
        """The confidence interval of any metric, as (low, high). docs/intervals.md lists the choices of `method`."""
        from ..analysis.intervals.matrix import interval

        return interval(self.counts, find(name, label=label, average=average, beta=beta), level, method)

    def to_numpy(self, normalize: str | None = None) -> Array:
        """A copy with truth in rows; as shares of "truth" (rows), "pred" (columns) or "all" on request."""
        table = self.counts.dense()
        return table if normalize is None else compute.shares(table, normalize)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("Only occupied cells are stored, so an array is always a copy.")
        return np.asarray(self.to_numpy(), dtype)

    def to_pandas(self, normalize: str | None = None) -> Any:
        """The matrix as a DataFrame, with both axes named."""
        import pandas

        table, counts = self.to_numpy(normalize), self.counts
        shown = [counts.names.get(label, label) for label in counts.labels]
        columns = pandas.Index([*shown, None], object) if table.shape[1] > counts.k else pandas.Index(shown)
        return pandas.DataFrame(table, pandas.Index(shown, name="truth"), columns.rename("pred"))

    def with_positive(self, positive: Any) -> Self:
        """The same counts with another class as the positive one."""
        return self.with_counts(
            self.counts.with_meta(positive=self.labels[self.counts.locate(positive, "positive=")])
        )

    def merge(self, parents: Any, *, encoding: str | None = None) -> Self:
        """The result one level up. `parents` maps classes (or their names) to parents, or is a file that does.

        A report keeps its groups, and the scores of classes that are not merged with others.
        """
        from ..analysis.estimate.rows import refuse_reweighted
        from ..read.counting import absolute
        from ..read.labels.mappings import merge_classes

        refuse_reweighted(self.counts, "merged into fewer classes. Merge first, then set the prevalence")
        merged = merge_classes(self.counts, parents, encoding)
        return self.with_counts(merged.with_meta(paths=self.meta.paths | absolute(parents), reweighted_by={}))

    def at_prevalence(self, prevalence: float | Mapping[Any, float]) -> MatrixMethods:
        """The `ConfusionMatrix` to expect where the positive class has this share, or each class the share given."""
        from ..analysis.matrix.prevalence import reweight

        return self.matrix.with_counts(reweight(self.matrix.counts, prevalence))

    def explain(
        self, metric: Any = None, *, label: Any = None, positive: Any = None, lang: str | None = None
    ) -> Explanation:
        """The four cells in words and each metric worked out from them; or just the `metric` or metrics named."""
        from ..analysis.explain.lesson import work_out
        from ..render.sections.explanation import explanation_document
        from .explanation import Explanation

        require_rows(self.counts)
        chosen = positive if label is None else label
        counts = self.counts if chosen is None else self.matrix.with_positive(chosen).counts
        queries = [] if metric is None else [find(name) for name in as_list(metric)]
        return Explanation(
            partial(explanation_document, work_out(counts, queries)), counts.meta, lang=lang or self.lang
        )

    def evidence(self, level: float, method: str) -> Evidence:
        """The measurements that `check`, `plan` and `compare` ask for."""
        from ..analysis.estimate.evidence import matrix_evidence

        return matrix_evidence(self.counts, level, method)

    def errors(self, top: int = 20, *, lang: str | None = None) -> Errors:
        """The most confused pairs, the worst classes, and clusters of classes that are confused with each other."""
        from .confusions import Errors

        return Errors(self.counts, top, lang=lang or self.lang)

    def plot(self, ax: Axes | None = None, *, lang: str | None = None, **style: Any) -> Axes:
        """Draw the heatmap. With no `ax`, it goes on pyplot's current figure if that is empty, else on a new one.

        Args:
            ax: The Matplotlib Axes to draw on.
            lang: "en" or "zh-TW".
            **style: `normalize` ("truth", "pred", "all", or None for counts only), `rows` ("truth" or "pred"),
                `view` ("matrix", "confused" or "errors"), `title`, `cmap`, `figsize` and `dpi`.

        Returns:
            The Axes.
        """
        from ..render.plots.heatmap import heatmap

        return heatmap(self.counts, self.locale(lang), ax, **style)

    def __eq__(self, other: object) -> bool:
        """Equal matrices have the same classes in the same order, the same positive class and the same cells."""
        return (
            self.counts.identity == other.counts.identity
            if isinstance(other, MatrixMethods)
            else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(self.counts.identity)
