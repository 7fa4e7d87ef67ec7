"""A report's account of how boxes were matched, and its recall by object size."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...analysis.matched.error_kinds import SizeRecall, misplaced_boxes, recall_by_size
from ...core.counts import Counts
from ...core.meta import Meta, Note
from ...matching.keys import SIZE
from ...render.document import Block
from ...render.locale import Locale
from ...render.records import estimate_record
from ...render.sections.matched import box_lead, size_blocks, size_rows
from .base import PlotRequest, Section, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class BoxesSection(Section):
    meta: Meta
    sizes: Mapping[str, SizeRecall]
    misplaced: Sequence[Note]
    views = ("sizes",)
    if_absent = "Only a report that boxes() made has this."

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        if SIZE not in counts.table.columns:
            return None
        return cls(
            counts.meta,
            recall_by_size(counts, settings.level, settings.method),
            list(misplaced_boxes(counts)),
        )

    @property
    def findings(self) -> Sequence[Note]:
        return self.misplaced

    def figures(self, locale: Locale) -> dict[str, Any]:
        return {
            "recall_by_size": {
                x: {**own, "recall": estimate_record(own["recall"])} for x, own in self.sizes.items()
            }
        }

    def lead(self, locale: Locale) -> Iterator[Block]:
        return box_lead(self.meta, locale)

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        return size_blocks(self.sizes, self.meta, locale)

    def plot(self, request: PlotRequest) -> Axes:
        rows = size_rows(self.sizes, self.meta, request.locale)
        return request.draw_intervals(rows, request.locale("boxes.by_size"))
