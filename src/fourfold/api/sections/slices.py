"""A report's weak slices."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...core.meta import Note
from ...render.document import Block
from ...render.locale import Locale
from .base import PlotRequest, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...analysis.slices.summary import SliceSummary


@dataclass(frozen=True)
class SlicesSection(Section):
    """Every report imports this file, so the search's own files are imported only where they are used."""

    summary: SliceSummary
    views = ("slices",)
    if_absent = "This report has no slices. Make it from the rows, with features=."

    @classmethod
    def restore(cls, record: Mapping[str, Any]) -> Self | None:
        if "slices" not in record:
            return None
        from ...storage.slices import read_slices

        return cls(read_slices(record["slices"]))

    @property
    def findings(self) -> Sequence[Note]:
        """The worst slice that is not merely a harder class."""
        for at, weak in enumerate(self.summary.slices, 1):
            if weak.harder_class is None:
                columns = " / ".join(dict.fromkeys(str(condition.column) for condition in weak.conditions))
                facts = {"number": at, "columns": columns, "rows": weak.rows, "metric": self.summary.metric}
                figures = {"value": weak.inside.value, "rest": weak.outside.value, "share": weak.error_share}
                return [Note("weak_slice", {**facts, **figures, "p": weak.p_value})]
        return []

    def figures(self, locale: Locale) -> dict[str, Any]:
        from ...render.sections.slices import record

        return {"slices": record(self.summary, locale)}

    def blocks(self, locale: Locale, brief: bool) -> list[Block]:
        from ...render.sections.slices import section_blocks

        return section_blocks(self.summary, locale, page=False, most=2 if brief else None)

    def page_blocks(self, locale: Locale) -> list[Block]:
        from ...render.sections.slices import section_blocks

        return section_blocks(self.summary, locale, page=True)

    def plot(self, request: PlotRequest) -> Axes:
        from ...render.plots.slices import slices_plot

        return slices_plot(self.summary, request.locale, request.ax, **request.style)
