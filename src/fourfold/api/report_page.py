"""A report's page: the report under each positive class that the reader can switch to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ..analysis.explain.lesson import real_classes
from ..analysis.matrix.summary import Summary
from ..analysis.page_matrix import page_matrix
from ..core.counts import Counts
from ..render.document import Document
from ..render.html.report import ClassView, report_blocks
from ..render.locale import Locale
from .sections.base import Section

if TYPE_CHECKING:
    from ..read.second_pass.examples import Samples

_MOST_CLASSES, _MOST_GROUPS, _MOST_ENTRIES = 10, 200, 2_000_000


def switchable_classes(counts: Counts) -> list[int]:
    """The other classes for which the whole report is worked out again; none where that would take long.

    The limits are on the groups and the stored entries of all those reports together.
    """
    small = counts.k * len(counts.groups) <= _MOST_GROUPS and counts.k * counts.size <= _MOST_ENTRIES
    if counts.k > _MOST_CLASSES or (counts.k > 2 and not small):
        return []
    return [index for index in real_classes(counts) if index != counts.positive_index]


def report_page(
    counts: Counts,
    reports: Mapping[int | None, tuple[Summary, Sequence[Section]]],
    samples: Samples | None,
    locale: Locale,
) -> Document:
    """`reports` are by the index of their positive class. The page opens with that of `counts`."""
    locale = locale.for_amounts(counts.weighted)
    distinct = {id(section): section for _, sections in reports.values() for section in sections}
    blocks = {key: list(section.page_blocks(locale)) for key, section in distinct.items()}
    views = {
        index: ClassView(
            summary,
            {**summary.metrics, **{name: x for section in sections for name, x in section.metrics.items()}},
            [block for section in sections for block in section.lead(locale)],
            [block for section in sections for block in blocks[id(section)]],
        )
        for index, (summary, sections) in reports.items()
    }
    quotes = any(section.quotes_data for section in distinct.values())
    return Document(
        locale("title.report"), report_blocks(page_matrix(counts), views, samples, quotes, locale)
    )
