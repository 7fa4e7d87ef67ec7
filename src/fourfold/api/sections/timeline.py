"""A report's metric over time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...core.counts import Counts
from ...core.errors import InputError
from ...core.meta import Note
from ...metrics.catalogue import find
from ...render.document import Block, Heading, charts_widget
from ...render.locale import Locale
from .base import Section, Settings

if TYPE_CHECKING:
    from ...analysis.timeline.changes import Trend

_MOST_LINES = 6


@dataclass(frozen=True)
class TimelineSection(Section):
    """The metric is the first of the user's own that can be followed over time, and otherwise accuracy."""

    trend: Trend

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        if not counts.table.keys("period"):
            return None
        from ...analysis.timeline.changes import Trend

        for name in (*settings.metrics, "accuracy"):
            try:
                return cls(Trend(counts, find(name), settings.level, settings.method))
            except InputError:  # a metric of scores, a count, or one for a positive class that there is not
                continue
        return None

    @property
    def findings(self) -> Sequence[Note]:
        return self.trend.findings

    def figures(self, locale: Locale) -> dict[str, Any]:
        from ...render.sections.timeline import timeline_record

        return {"timeline": timeline_record(self.trend, locale)}

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        return self._blocks(locale, 3 if brief else _MOST_LINES, chart=False)

    def page_blocks(self, locale: Locale) -> Iterator[Block]:
        return self._blocks(locale, 0, chart=len(self.trend.table.periods) > 1)

    def _blocks(self, locale: Locale, most: int, chart: bool) -> Iterator[Block]:
        from ...render.sections.timeline import period_blocks, summary_blocks, timeline_chart, timeline_title

        yield Heading(timeline_title(self.trend, locale))
        yield from summary_blocks(self.trend, locale)
        if chart:
            yield charts_widget(timeline_chart(self.trend, locale))
        yield from period_blocks(self.trend, locale, most)
