"""A report's groups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from ...analysis.matrix.groups import GroupSummary, summarise_groups
from ...core.counts import Counts
from ...core.labels import Label
from ...core.meta import Note
from ...metrics.catalogue import Query, find
from ...render.document import Block, Text
from ...render.locale import Locale
from ...render.records import groups_record
from ...render.sections.groups import MOST_LINES, gap_blocks, group_table
from .base import PlotRequest, Section, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class GroupsSection(Section):
    """`asked` are the user's own metrics. `lacks_scores` says that the scores were too many to keep by group."""

    summary: GroupSummary
    asked: tuple[str, ...]
    lacks_scores: bool
    positive: Label | None
    views = ("groups",)
    if_absent = "This report has no groups. Make it with by=."

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        return cls._of(counts, settings, None) if counts.groups else None

    def for_positive(self, counts: Counts, settings: Settings) -> Self:
        return self._of(counts, settings, self.summary)

    @classmethod
    def _of(cls, counts: Counts, settings: Settings, other: GroupSummary | None) -> Self:
        """`other` is the summary under another positive class, whose metrics of scores need not be worked out again."""
        queries = list(dict.fromkeys(map(find, ("roc_auc", *settings.metrics))))
        scored = [query for query in queries if query.metric.needs_scores]
        asked = [
            query
            for query in queries
            if query not in scored
            and not (query.per_class and query.label is None and counts.positive_index is None)
        ]
        positive = counts.positive_label
        columns = list(counts.scores.columns) if counts.scores else []
        if len(columns) > 2 and positive in columns:
            scored = list(dict.fromkeys([find("roc_auc", label=positive), *scored]))
        known = [x for x in scored if other and x.name in other.queries and _same_for_any_positive(x, counts)]
        unknown = [query for query in scored if query not in known]
        needed = counts if unknown else replace(counts, scores=None)
        summary = summarise_groups(needed, asked, unknown, settings.level, settings.method)
        if other and known:
            summary = summary.with_metrics_of(other, [query.name for query in scored])
        lacks_scores = bool(counts.scores and not counts.scores.grouped)
        return cls(
            summary.naming_classes(columns, positive), tuple(x.name for x in asked), lacks_scores, positive
        )

    @property
    def findings(self) -> Sequence[Note]:
        return self.summary.findings

    def figures(self, locale: Locale) -> dict[str, Any]:
        return groups_record(self.summary)

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        return self._blocks(locale, 4 if brief else MOST_LINES)

    def paper_blocks(self, locale: Locale) -> Iterator[Block]:
        return self._blocks(locale, 0)

    def page_blocks(self, locale: Locale) -> Iterator[Block]:
        heading, *rest = self._blocks(locale, 0)
        yield heading
        if self.positive is not None:
            yield Text(locale("page.groups_about", label=self.positive), "quiet")
        yield from rest

    def plot(self, request: PlotRequest) -> Axes:
        from ...render.plots.intervals import by_group_plot

        metric = request.metric and find(request.metric).name
        return by_group_plot(
            self.summary, request.summary, metric, request.locale, request.ax, **request.style
        )

    def _blocks(self, locale: Locale, most: int) -> Iterator[Block]:
        yield from group_table(self.summary, locale, most, self.asked)
        if "accuracy" in self.summary.queries:
            yield from gap_blocks(self.summary, locale)
        if self.lacks_scores:
            yield Text(locale("groups.no_scores"), "quiet")


def _same_for_any_positive(query: Query, counts: Counts) -> bool:
    """Only of two columns does the positive class choose one, and two probabilities have the same ROC AUC."""
    assert counts.scores is not None
    return len(counts.scores.columns) != 2 or (query.base == "roc_auc" and counts.scores.probabilities)
