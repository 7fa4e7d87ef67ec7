"""Scores: curves, their metrics, and the matrix at any threshold."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ...analysis.curves import thresholds
from ...analysis.curves.summary import (
    Curve,
    ScoreSummary,
    curve,
    curve_set,
    scores_by_group,
    summarise_scores,
)
from ...analysis.curves.threshold_choice import choose
from ...analysis.estimate.weighting import weighted_scores
from ...analysis.explain.score_workings import score_workings
from ...analysis.intervals.scores import ScoreEstimator
from ...analysis.matrix.groups import GroupSummary
from ...core.counts import Counts
from ...core.errors import InputError, quote, warn
from ...core.keys import by_value
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Meta, Note
from ...core.ranking import Ranking
from ...core.scores import Scores
from ...metrics.catalogue import Query, find
from ...read.options import as_list
from ...render import records
from ...render.document import Document
from ...render.locale import Locale
from ...render.sections import scores as compose
from ...render.sections.groups import MOST_LINES, with_groups
from ...render.sections.threshold import shortfall
from ...storage.counts import counts_record
from ...storage.header import header
from ..explanation import Explanation
from ..finding import Finding, worded
from ..matrix_methods import MatrixMethods
from ..result import Result
from .threshold import Threshold, read_goal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...analysis.gate.evidence import Evidence


@dataclass(frozen=True, eq=False, repr=False)
class Curves(Result):
    """The exact counts at every threshold. `curves` makes one; they add up like matrices.

    With a score for each class, methods about one curve take that class as `label`. `whole` is the matrix that
    carries the scores, and `level` is that of the intervals. `for_all_rows` weights rows that were labelled
    unevenly, so that the figures hold for the unlabelled rows too.

    Example:
        >>> import fourfold as ff
        >>> scores = ff.curves([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
        >>> scores.metric("roc_auc"), scores.at(0.3).recall
        (0.75, 1.0)
    """

    whole: MatrixMethods
    level: float = 0.95
    for_all_rows: bool = True

    @property
    def counts(self) -> Counts:
        return self.whole.counts

    @property
    def meta(self) -> Meta:
        return self.counts.meta

    @cached_property
    def _weighted(self) -> Counts:
        """The counts that every figure is worked out from."""
        return weighted_scores(self.counts) if self.for_all_rows else self.counts

    @property
    def _sampling(self) -> list[Note]:
        return self._weighted.meta.sampling

    @cached_property
    def _scores(self) -> Scores:
        assert self._weighted.scores is not None
        return self._weighted.scores.ungrouped()

    @cached_property
    def _estimator(self) -> ScoreEstimator:
        return ScoreEstimator(self._scores, self.counts)

    @cached_property
    def _summary(self) -> ScoreSummary:
        return summarise_scores(self._weighted, self.level)

    @property
    def groups(self) -> dict[Any, Curves]:
        """Each group's own curves, by its value (a tuple, for several `by=` columns)."""
        parts = by_value(self._weighted.groups)
        if any(part.scores is None for part in parts.values()):
            raise InputError(Locale()("groups.no_scores"))
        return {name: replace(self, whole=self.whole.with_counts(part)) for name, part in parts.items()}

    @cached_property
    def _by_group(self) -> GroupSummary | None:
        return scores_by_group(self._weighted, self.level)

    def _ranking(self, label: Any) -> tuple[Ranking, Meta]:
        found = self._estimator.column(label, "A curve")
        return self._scores.columns[found], thresholds.two_class_meta(self._weighted, found)

    def query(self, name: str, label: Any, k: int | None) -> Query:
        """The metric of scores that has this name."""
        if (query := find(name, k=k)).metric.needs_scores:
            return query if query.label is not None else find(name, label=label, k=k)
        raise InputError(
            f"{quote(query.name)} depends on the threshold. Use .at(threshold).metric(...) for one, "
            "or .along(...) for all. Of scores themselves there are roc_auc, average_precision, log_loss, brier, "
            "calibration_error and top_K_accuracy."
        )

    @property
    def labels(self) -> list[Label]:
        """The classes, in order."""
        return list(self.counts.labels)

    @property
    def positive(self) -> Label | None:
        """The positive class, if there is one."""
        return self.whole.positive

    @property
    def n(self) -> int | float:
        """The number of rows, or their total weight."""
        return self.counts.n

    @property
    def thresholds(self) -> Array:
        """Every distinct score of the positive class's column, from the highest down."""
        return self._ranking(None)[0].steps.thresholds.copy()

    @property
    def binning_error(self) -> float | None:
        """None where every score was kept; else the most that binning can have moved ROC AUC."""
        return self._summary.binning_error if self._scores.bits else None

    @property
    def findings(self) -> list[Finding]:
        """What deserves a look, most serious first."""
        return worded(self._summary.findings, self.locale())

    def metric(self, name: str, label: Any = None, *, k: int | None = None) -> float:
        """roc_auc, average_precision, log_loss, brier, calibration_error or top_K_accuracy.

        Over several classes roc_auc is Hand and Till's; macro_roc_auc and weighted_roc_auc are one-vs-rest.
        """
        return float(self._estimator.value(self.query(name, label, k)))

    def interval(
        self,
        name: str,
        label: Any = None,
        *,
        level: float | None = None,
        method: str = "auto",
        k: int | None = None,
    ) -> tuple[float, float]:
        """The (low, high) limits of a `metric`. For roc_auc, `method="delong"` gives the symmetric form."""
        estimator = ScoreEstimator(self._scores, self.counts, self.level if level is None else level, method)
        return estimator.strict(self.query(name, label, k))

    def along(self, name: str, label: Any = None) -> Array:
        """Any metric or formula of a matrix, at each of `thresholds`."""
        ranking = self._ranking(label)[0]
        return thresholds.along(find(name), thresholds.margins_at(ranking, *ranking.steps[1:]))

    def curve(self, kind: str = "roc", label: Any = None) -> Curve:
        """The (x, y, thresholds) of "roc", "pr", "det", "gain", "lift" or "reliability"."""
        if kind == "reliability":
            self._estimator.single(find("calibration_error"))
        return curve(self._ranking(label)[0], kind)

    def at(self, threshold: float, label: Any = None) -> MatrixMethods:
        """The matrix when `score >= threshold` is positive. Binned scores use the next bin's edge, and say so."""
        if not isinstance(threshold, int | float | np.number) or threshold != threshold:
            raise InputError(f"A threshold is a number, not {quote(threshold)}.")
        ranking, meta = self._ranking(label)
        if self._scores.bits:
            edges = ranking.steps.thresholds
            threshold = edges[edges >= threshold].min(initial=max(threshold, edges[0]))
        return self.whole.with_counts(thresholds.counts_at(ranking, meta, threshold))

    def best(
        self,
        maximize: str | None = None,
        *,
        minimize: str | None = None,
        require: Any = None,
        costs: Mapping[str, float] | None = None,
        prevalence: Any = None,
        level: float | None = None,
        point: bool = False,
        label: Any = None,
    ) -> Threshold:
        """Choose a threshold: the best by a metric or by `costs={"fp": 1, "fn": 10}`, among those that qualify.

        A threshold qualifies when each of `require` (such as "recall >= 0.95") holds on new data with confidence
        `level`; with `point=True`, when it holds on this data. With no objective, it is the other side of the
        requirement's trade-off, or else F1. `prevalence` is the share of positives in production.
        """
        ranking, meta = self._ranking(label)
        index = self._weighted.positions[self._estimator.column(label, "A curve")]
        if (factors := self._weighted.factors_against_rest(index)) is not None:
            # Bounds come from the rows as they were sampled.
            share = ranking.positive.total / (ranking.positive.total + ranking.negative.total)
            ranking, meta = ranking.scaled(1 / factors), meta._replace(prevalence=None, reweighted_by={})
            prevalence = share if prevalence is None else prevalence
        confidence = None if point else self.level if level is None else level
        goal = read_goal(meta, maximize, minimize, require, costs, prevalence, confidence)
        choice = choose(ranking, meta, goal)
        if not choice.supported:
            warn(shortfall(choice, self.locale("en")))
        return Threshold(choice, self.whole.with_counts(choice.counts), self.level, lang=self.lang)

    def plot(
        self,
        kind: str = "roc",
        ax: Axes | None = None,
        *,
        label: Any = None,
        lang: str | None = None,
        **style: Any,
    ) -> Axes:
        """Draw "roc", "pr", "det", "gain", "lift", "reliability", or a metric along the thresholds."""
        from ...render.charts import score_chart
        from ...render.plots.lines import line_plot

        if kind == "reliability":
            self._estimator.single(find("calibration_error"))
        shown = None if label is None else self._estimator.column(label, "A curve")
        chart = partial(score_chart, curve_set(self._summary, kind, shown))
        return line_plot(chart, self.locale(lang), ax, **style)

    def explain(self, metric: Any = None, *, lang: str | None = None) -> Explanation:
        """What each score metric is, worked from these scores."""
        queries = [self.query(name, None, None) for name in as_list(metric)] if metric is not None else []
        workings = score_workings(self._scores, self.counts, queries)
        return Explanation(
            partial(compose.score_explanation, workings, self.counts), self.meta, lang=lang or self.lang
        )

    def evidence(self, level: float, method: str) -> Evidence:
        """The measurements that `check`, `plan` and `compare` ask for."""
        from ...analysis.gate.measurements import ScoreEvidence

        return ScoreEvidence(self._weighted, level, method)

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The saved form, from which `load` rebuilds the curves."""
        if (counts := self.counts.bounded()) is not self.counts:
            return replace(self, whole=self.whole.with_counts(counts)).to_dict(lang)
        locale, summary = self.locale(lang), self._summary
        figures = {
            "level": self.level,
            "lang": locale.lang,
            "metrics": records.estimate_records(summary.metrics),
            "findings": records.finding_records(summary.findings, locale),
        }
        figures |= records.score_record(summary) | (
            records.groups_record(self._by_group) if self._by_group else {}
        )
        return header("curves") | counts_record(counts, figures)

    def document(self, locale: Locale) -> Document:
        return with_groups(
            compose.curves_document(self._summary, self.counts, locale), self._by_group, locale, MOST_LINES
        )

    def paper(self, locale: Locale) -> Document:
        return self.document(locale)

    def page(self, locale: Locale) -> Document:
        from ...analysis.page.scores import page_scores
        from ...render.html.scores import curves_page

        scores = page_scores(self._summary, self._weighted, with_matrix=False)
        return with_groups(curves_page(scores, locale), self._by_group, locale)

    def __add__(self, other: object) -> Self:
        return replace(self, whole=self.whole + other.whole) if isinstance(other, Curves) else NotImplemented
