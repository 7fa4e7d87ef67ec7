"""A report's scores."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...analysis.curves.summary import KINDS, ScoreSummary, summarise_scores
from ...analysis.intervals.estimator import Estimate
from ...core.counts import Counts
from ...core.meta import Note
from ...metrics.catalogue import find
from ...render.document import Block, Heading
from ...render.locale import Locale
from ...render.records import score_record
from ...render.sections.scores import score_blocks
from .base import PlotRequest, Section, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..curves.result import Curves
    from ..matrix_methods import MatrixMethods


@dataclass(frozen=True)
class ScoresSection(Section):
    summary: ScoreSummary
    counts: Counts
    views = KINDS
    if_absent = "This report has no scores. Make it with score=."

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        if counts.scores is None:
            return None
        asked = [query for query in map(find, settings.metrics) if query.metric.needs_scores]
        return cls(
            summarise_scores(counts, settings.level, asked, of_matrix=True, method=settings.method), counts
        )

    def for_positive(self, counts: Counts, settings: Settings) -> Self:
        """Unchanged: a single score is about its own class, and averages over classes depend on none."""
        return self

    @property
    def findings(self) -> Sequence[Note]:
        return self.summary.findings

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        return self.summary.metrics

    def figures(self, locale: Locale) -> dict[str, Any]:
        return score_record(self.summary)

    def blocks(self, locale: Locale, brief: bool) -> Iterable[Block]:
        return [Heading(locale("title.scores")), *score_blocks(self.summary, locale)]

    def page_blocks(self, locale: Locale) -> Iterable[Block]:
        from ...analysis.page.scores import page_scores
        from ...render.html.scores import score_sections

        scores = page_scores(self.summary, self.counts, with_matrix=True)
        return [Heading(locale("title.scores")), *score_sections(scores, locale)]

    def plot(self, request: PlotRequest) -> Axes:
        curves = curves_of(request.whole, self.summary.level, request.locale.lang)
        return curves.plot(request.view, request.ax, **request.style)


def curves_of(whole: MatrixMethods, level: float, lang: str) -> Curves:
    """The curves behind a report's own figures, which are of the labelled rows alone."""
    from ..curves.result import Curves  # slow to import, and most reports need none

    return Curves(whole, level, for_all_rows=False, lang=lang)
