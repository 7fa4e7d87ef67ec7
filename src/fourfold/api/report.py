"""The report: a matrix with its assessment."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ..analysis.explain.score_workings import score_workings
from ..analysis.intervals.estimator import Estimate
from ..analysis.intervals.matrix import Estimator
from ..analysis.intervals.scores import ScoreEstimator
from ..analysis.matrix.prevalence import reweight
from ..analysis.matrix.summary import Summary, summarise
from ..core.counts import Counts, require_rows
from ..core.errors import InputError, listing
from ..core.keys import by_value
from ..core.meta import Note, same_decision
from ..metrics.catalogue import find
from ..metrics.compute import check_applies, class_index
from ..read.options import as_list
from ..render import records
from ..render.document import Document
from ..render.locale import Locale
from ..render.sections.scores import with_scores
from ..storage.counts import counts_record
from ..storage.header import header
from ..storage.json_text import Record
from .explanation import Explanation
from .figure_tables import FigureTables
from .finding import Finding, worded
from .matched.figures import MatchedFigures
from .matrix_methods import MatrixMethods
from .report_text import paper_report, printed_report, report_verdict
from .result import language
from .sections import SECTIONS
from .sections.base import PlotRequest, Section, Settings, with_sections
from .sections.diagnostic import DiagnosticSection, is_diagnostic, positive_first
from .sections.estimate import EstimateSection
from .sections.groups import GroupsSection
from .sections.scores import ScoresSection, curves_of
from .sections.slices import SlicesSection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..read.second_pass.examples import Samples
    from .curves.result import Curves
    from .slices.result import Slices

Kind = TypeVar("Kind", bound=Section)


@dataclass(frozen=True, eq=False, repr=False)
class Report(MatchedFigures, FigureTables, MatrixMethods):  # type: ignore[misc]
    """A confusion matrix with its intervals and findings, and any groups and scores. `evaluate` makes one.

    It has a `ConfusionMatrix`'s methods, and adds up with its groups and scores. Its `to_pandas` gives the
    table of classes; `.matrix.to_pandas()` gives the counts.

    `whole` is the matrix together with its groups and scores. `samples` and the `attached` sections were made from
    the rows and cannot be made from counts, so they are dropped when the counts change.
    """

    whole: MatrixMethods
    settings: Settings
    samples: Samples | None = None
    attached: tuple[Section, ...] = ()

    def checked(self) -> Self:
        """Return the report, or raise an InputError if it has no rows or cannot give one of its `metrics`."""
        require_rows(self.counts)
        if self.counts.table.keys("period"):
            from ..analysis.estimate.rows import refuse_reweighted

            refuse_reweighted(self.counts, "followed over time. Leave out prevalence= or time=")
        for name in self.settings.metrics:
            if not self._is_scored(name):
                check_applies(query := find(name), self.counts)
                if query.label is not None:
                    class_index(query, self.counts)
        return self

    @property
    def counts(self) -> Counts:
        return self.whole.counts

    @property
    def matrix(self) -> MatrixMethods:
        return self.whole.matrix

    def with_counts(self, counts: Counts) -> Self:
        if counts.scores and counts.positive not in (None, *counts.scores.columns):
            raise InputError(
                f"These scores are for class {listing(counts.scores.columns)}. For another positive class, "
                "use .matrix, or evaluate again with that class's score."
            )
        samples = self.samples if counts.labels == self.counts.labels else None
        return replace(self, whole=self.whole.with_counts(counts), samples=samples, attached=()).checked()

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """The optional parts that this report has."""
        attached = {type(section): section for section in self.attached}
        found = (attached.get(kind) or kind.of(self.counts, self.settings) for kind in SECTIONS)
        return tuple(section for section in found if section is not None)

    def section(self, kind: type[Kind]) -> Kind | None:
        return next((section for section in self.sections if isinstance(section, kind)), None)

    def _needed(self, kind: type[Kind]) -> Kind:
        if (section := self.section(kind)) is None:
            raise InputError(kind.if_absent)
        return section

    @cached_property
    def _matrix_summary(self) -> Summary:
        asked = [find(name) for name in self.settings.metrics if not self._is_scored(name)]
        return summarise(self.counts, asked, self.settings.level, self.settings.method)

    @cached_property
    def _summary(self) -> Summary:
        return with_sections(self._matrix_summary, self.sections)

    def _is_scored(self, name: str, k: int | None = None) -> bool:
        return bool(self.counts.scores and find(name, k=k).metric.needs_scores)

    @property
    def metrics(self) -> dict[str, Estimate]:
        """Each figure of the report as (value, low, high)."""
        return dict(self._summary.metrics)

    @property
    def findings(self) -> list[Finding]:
        """What deserves a look, most serious first. A healthy model has none."""
        return worded(self._summary.findings, self.locale())

    @property
    def verdict(self) -> str:
        """The result in a few plain sentences, starting with any that must be read before the rest."""
        return report_verdict(self._summary, self.sections, self.locale())

    @property
    def groups(self) -> dict[Any, Report]:
        """Each group's own report, by its value (a tuple, for several `by=` columns)."""
        settings = self.settings._replace(metrics=())
        parts = by_value(self.counts.groups)
        return {
            name: Report(self.whole.with_counts(part), settings, lang=self.lang)
            for name, part in parts.items()
        }

    @property
    def gaps(self) -> dict[str, Estimate]:
        """For selection rate, recall, FPR and accuracy: the highest group less the lowest."""
        groups = self.section(GroupsSection)
        return {name: gap.size for name, gap in groups.summary.gaps.items()} if groups else {}

    @property
    def curves(self) -> Curves:
        """The curves of the scores that the report was given."""
        return replace(self._curves, for_all_rows=True)

    @property
    def _curves(self) -> Curves:
        if self.counts.scores is None:
            raise InputError(ScoresSection.if_absent)
        return curves_of(self.whole, self.settings.level, self.lang)

    @property
    def slices(self) -> Slices:
        """The weak slices among the features that the report was given."""
        from .slices.result import Slices

        return Slices(self._needed(SlicesSection).summary, self.whole, lang=self.lang)

    def metric(self, name: str, label: Any = None, **options: Any) -> float:
        """As for a matrix; with scores, also roc_auc and its like."""
        source = self._curves if self._is_scored(name, options.get("k")) else self.whole
        return source.metric(name, label, **options)

    def interval(self, name: str, label: Any = None, **options: Any) -> tuple[float, float]:
        """As for a matrix, at the report's own level and by its own method."""
        options.setdefault("level", self.settings.level)
        scored = self._is_scored(name, options.get("k"))
        if "method" in options or self.settings.method == "auto":
            return (self._curves if scored else self.whole).interval(name, label, **options)
        # The report's own method applies where it fits, and is not refused elsewhere.
        counts, settings = self.counts, (options.pop("level"), self.settings.method)
        estimator = (
            ScoreEstimator(counts.scores.ungrouped(), counts, *settings)
            if scored and counts.scores
            else Estimator(counts, *settings)
        )
        _, low, high = estimator.estimate(find(name, label=label, **options))
        return low, high

    def report(
        self,
        *,
        metrics: Any = None,
        level: float | None = None,
        method: str | None = None,
        prevalence: Any = None,
        lang: str | None = None,
    ) -> Report:
        """The same report with other settings. At another `prevalence`, it keeps its groups and scores."""
        given = zip((metrics, level, method), self.settings, strict=True)
        settings = Settings.checked(*(old if new is None else new for new, old in given))  # type: ignore[arg-type]
        report = self if prevalence is None else self.with_counts(reweight(self.counts, prevalence))
        return replace(report, settings=settings, lang=language(lang or self.lang)).checked()

    def explain(
        self, metric: Any = None, *, label: Any = None, positive: Any = None, lang: str | None = None
    ) -> Explanation:
        """As for a matrix; with scores, their metrics follow."""
        names, counts = [] if metric is None else as_list(metric), self.counts
        scored = [self._curves.query(name, label, None) for name in names if self._is_scored(name)]
        plain = [name for name in names if not self._is_scored(name)]
        if scored and not plain:
            return self._curves.explain([query.name for query in scored], lang=lang)
        first = self.whole.explain(plain or None, label=label, positive=positive, lang=lang or self.lang)
        if counts.scores is None or (names and not scored):
            return first
        workings = score_workings(counts.scores, counts, scored)
        return replace(first, compose=partial(with_scores, first.compose, workings))

    def plot(
        self, ax: Axes | None = None, *, metric: str | None = None, lang: str | None = None, **style: Any
    ) -> Axes:
        """The heatmap. `view="groups"` draws a `metric` by group; there are also "slices", "roc" and "pr"."""
        kind = next((kind for kind in SECTIONS if style.get("view") in kind.views), None)
        if kind is None:
            whole = self.as_shown().whole.presented(style=self.presentation and self.presentation.style)
            return whole.plot(ax, lang=lang or self.lang, **style)
        if metric and metric not in self.settings.metrics:
            return self.report(metrics=[metric]).plot(ax, metric=metric, lang=lang, **style)
        section, view = self._needed(kind), style.pop("view")
        return section.plot(
            PlotRequest(view, metric, ax, style, self.locale(lang), self.whole, self._summary)
        )

    def to_dict(self, lang: str | None = None) -> dict[str, Any]:
        """The saved form, from which `load` rebuilds the report."""
        if (counts := self.counts.bounded()) is not self.counts:
            return replace(self, whole=self.whole.with_counts(counts)).to_dict(lang)
        locale, (asked, level, method) = self.locale(lang), self.settings
        settings: Record = {"level": level, "method": method, "lang": locale.lang, "asked": list(asked)}
        if counts.scores:
            settings["default_threshold"] = bool(counts.meta.decision and counts.meta.decision.default)
        return header("report") | counts_record(counts, settings | self.figures(locale))

    def figures(self, locale: Locale) -> dict[str, Any]:
        record = records.summary_record(self._summary, locale)
        return record | {
            key: value for section in self.sections for key, value in section.figures(locale).items()
        }

    def _table_figures(self, locale: Locale) -> dict[str, Any]:
        groups = self.section(GroupsSection)
        by_group = records.groups_record(groups.summary, infinite=True) if groups else {}
        estimate = self.section(EstimateSection)
        for_all = estimate.figures(locale) if estimate else {}
        return records.summary_record(self._summary, locale, infinite=True) | by_group | for_all

    def _cell_lines(self, locale: Locale) -> list[tuple[Any, Any, Any]]:
        return [(locale.name(truth), locale.name(pred), size) for (truth, pred), size in self.cells.items()]

    def _subject(self, metric: str, locale: Locale) -> str:
        query = self._summary.queries.get(metric)
        return locale.name(self.positive) if query and query.per_class and query.label is None else ""

    def document(self, locale: Locale) -> Document:
        if not self.counts.rows:  # a batch with nothing in it, which still adds up
            return self.whole.document(locale)
        return printed_report(self._summary, self.sections, locale)

    def paper(self, locale: Locale) -> Document:
        return (
            paper_report(self._summary, self.sections, locale) if self.counts.rows else self.document(locale)
        )

    def page(self, locale: Locale) -> Document:
        from .report_page import report_page

        return report_page(self._matrix_summary, self.sections, self.settings, self.samples, locale)

    def options(self) -> dict[str, object]:
        table, (metrics, level, method) = self.counts.table, self.settings
        given = {
            "level": level,
            "method": method,
            "metrics": list(metrics),
            "by": list(table.names("group")),
        }
        return super().options() | {name: value for name, value in given.items() if value}

    def as_shown(self) -> Report:
        """In the diagnostic style, the report with those measures and with the positive one of two classes first."""
        if not self.presentation or self.presentation.style != "diagnostic" or is_diagnostic(self.attached):
            return self
        counts, samples = positive_first(self.counts, self.samples)
        digits = 1 if self.presentation.digits is None else self.presentation.digits
        attached = (*self.attached, DiagnosticSection(counts, self.settings, digits))
        return replace(self, whole=self.whole.with_counts(counts), samples=samples, attached=attached)

    def __add__(self, other: object) -> MatrixMethods:
        """With another report, a report; with a matrix, a matrix."""
        if not isinstance(other, Report):
            return self.matrix + other
        if not same_decision([self.whole.parts[0].meta, other.whole.parts[0].meta]):
            raise InputError(
                "These reports made their predictions at different thresholds, so they do not add up."
            )
        whole, note = self.whole + other.whole, Note("slices_not_added", {})
        searched = any(isinstance(x, SlicesSection) for x in (*self.attached, *other.attached))
        if searched and note not in whole.meta.notes:
            whole = whole.with_counts(whole.counts.with_meta(notes=(*whole.meta.notes, note)))
        return replace(self, whole=whole, samples=None, attached=())

    def __eq__(self, other: object) -> bool:
        """Equal reports also have the same groups and scores."""
        return self.counts.same_as(other.counts) if isinstance(other, Report) else super().__eq__(other)

    __hash__ = MatrixMethods.__hash__
