"""The parts of a report on masks: IoU and Dice by class, and the worst images."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...analysis.intervals.estimator import Estimate
from ...analysis.matched.overlap import ClassOverlap, Overlap
from ...core.counts import Counts
from ..document import Block, Cell, Heading, Row, Table, Text
from ..locale import Locale
from .matrix import count_cell, estimate_cell, number_cell

_MOST_DRAWN = 40


def overlap_lead(overlap: Overlap, counts: Counts, level: float, locale: Locale) -> Iterator[Block]:
    label = counts.positive_label
    own = overlap.means if label is None else overlap.classes[label]
    facts = {
        "images": overlap.size,
        "label": label,
        "level": level,
        "dice": own["dice"].value,
        **own["iou"]._asdict(),
    }
    if label is None:
        key = "lead_mean_alone" if math.isnan(own["iou"].low) else "lead_mean"
    else:
        key = "lead_absent" if math.isnan(own["iou"].value) else "lead_class"
    yield Text(locale(f"masks.{key}", **facts), "lead")


def overlap_blocks(
    overlap: Overlap, counts: Counts, most: int, locale: Locale, wide: bool
) -> Iterator[Block]:
    """A line for each of at most `most` classes. Only a `wide` table has room for Dice's intervals too."""

    def dice(estimate: Estimate) -> Cell:
        return estimate_cell(estimate, locale) if wide else number_cell(estimate.value, locale)

    def row(name: str, own: ClassOverlap) -> list[Cell | str]:
        pooled = estimate_cell(own["iou"], locale), dice(own["dice"])
        by_image = estimate_cell(own["image_iou"], locale), dice(own["image_dice"])
        return [name, *pooled, count_cell(own["images"]), *by_image]

    shown = overlap.weakest(most)
    header = [
        locale("word.class"),
        "IoU",
        "Dice",
        *(locale(f"masks.{x}") for x in ("images", "image_iou", "image_dice")),
    ]
    rows = [row(locale.name(label), overlap.classes[label]) for label in shown]
    some = locale("report.weakest_only", shown=len(shown), classes=counts.k) if len(shown) < counts.k else ""
    yield Heading(locale("masks.overlap"))
    yield Table(header, rows, [row(locale("masks.mean"), overlap.means)], sortable=True)
    yield Text(locale.join([locale("masks.columns"), some]), "quiet")


def worst_image_blocks(overlap: Overlap, most: int, locale: Locale) -> Iterator[Block]:
    rows: list[Row] = [
        [
            x["image"] if isinstance(x["image"], str) else locale("masks.position", index=str(x["image"])),
            locale.name(x["worst_class"]),
            number_cell(x["iou"], locale),
            number_cell(x["dice"], locale),
        ]
        for x in overlap.images[:most]
        if x["iou"] < 1
    ]
    if rows and overlap.size > 1:
        yield Heading(locale("masks.worst"))
        yield Table([locale("masks.image"), locale("masks.worst_class"), "IoU", "Dice"], rows, left=2)


def iou_rows(overlap: Overlap, locale: Locale) -> list[tuple[str, float, float, float]]:
    return [(locale.name(label), *overlap.classes[label]["iou"]) for label in overlap.weakest(_MOST_DRAWN)]
