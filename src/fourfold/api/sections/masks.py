"""A report's IoU and Dice, where its rows are the pixels of masks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from ...analysis.intervals.estimator import Estimate
from ...analysis.matched.overlap import ClassOverlap, Overlap, overlap, void_class
from ...core.counts import Counts
from ...core.meta import Note
from ...matching.keys import IMAGE
from ...render.document import Block
from ...render.locale import Locale
from ...render.records import estimate_record
from ...render.sections.masks import iou_rows, overlap_blocks, overlap_lead, worst_image_blocks
from ...storage.json_text import plain
from .base import PlotRequest, Section, Settings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_IMAGES_SAVED = 50


@dataclass(frozen=True)
class MasksSection(Section):
    counts: Counts
    overlap: Overlap
    level: float
    quotes_data = True
    views = ("iou",)
    if_absent = "Only a report that masks() made has this."

    @classmethod
    def of(cls, counts: Counts, settings: Settings) -> Self | None:
        if IMAGE not in counts.table.columns:
            return None
        return cls(counts, overlap(counts, settings.level, settings.method), settings.level)

    @property
    def findings(self) -> Sequence[Note]:
        return list(void_class(self.counts))

    @property
    def metrics(self) -> Mapping[str, Estimate]:
        return {"macro_jaccard": self.overlap.means["iou"]}

    def figures(self, locale: Locale) -> dict[str, Any]:
        classes = [{"label": label, **_record(own)} for label, own in self.overlap.classes.items()]
        return {
            "overlap": {"classes": classes, "mean": _record(self.overlap.means)},
            "worst_images": plain(self.overlap.images[:_IMAGES_SAVED]),
        }

    def lead(self, locale: Locale) -> Iterator[Block]:
        return overlap_lead(self.overlap, self.counts, self.level, locale)

    def blocks(self, locale: Locale, brief: bool) -> Iterator[Block]:
        yield from overlap_blocks(self.overlap, self.counts, 4 if brief else 20, locale, wide=False)
        yield from worst_image_blocks(self.overlap, 3 if brief else 5, locale)

    def page_blocks(self, locale: Locale) -> Iterator[Block]:
        yield from overlap_blocks(self.overlap, self.counts, self.counts.k, locale, wide=True)
        yield from worst_image_blocks(self.overlap, _IMAGES_SAVED, locale)

    def plot(self, request: PlotRequest) -> Axes:
        return request.draw_intervals(
            iou_rows(self.overlap, request.locale), request.locale("masks.by_class")
        )


def _record(own: ClassOverlap) -> dict[str, Any]:
    return {name: estimate_record(x) if isinstance(x, Estimate) else x for name, x in own.items()}
