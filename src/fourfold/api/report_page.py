"""A report's page: the report under each positive class that the reader can switch to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..analysis.explain.lesson import real_classes
from ..analysis.matrix.summary import Summary
from ..analysis.page.matrix import page_matrix
from ..analysis.page.other_positive import for_positive
from ..core.counts import Counts
from ..render.document import Document
from ..render.html.report import ClassView, report_blocks
from ..render.locale import Locale
from .sections.base import Section, Settings, lead_blocks, with_sections
from .sections.diagnostic import is_diagnostic

if TYPE_CHECKING:
    from ..read.second_pass.examples import Samples

_MOST_CLASSES, _MOST_GROUPS, _MOST_ENTRIES = 10, 200, 2_000_000


def report_page(
    summary: Summary, sections: Sequence[Section], settings: Settings, samples: Samples | None, locale: Locale
) -> Document:
    """The page opens with the positive class of `summary`, which is that of the matrix alone."""
    counts = summary.counts
    locale = locale.for_amounts(counts.weighted)
    own_blocks = {id(section): list(section.page_blocks(locale)) for section in sections}

    def view(summary: Summary, sections: Sequence[Section]) -> ClassView:
        return ClassView(
            with_sections(summary, sections),
            lead_blocks(sections, locale),
            [block for x in sections for block in own_blocks.get(id(x)) or x.page_blocks(locale)],
        )

    views: dict[int | None, ClassView] = {}
    for index in _switchable_classes(counts):
        other = counts.with_meta(positive=counts.labels[index])
        views[index] = view(for_positive(summary, other), [x.for_positive(other, settings) for x in sections])
    views[counts.positive_index] = view(summary, sections)
    quotes_data = any(section.quotes_data for section in sections)
    blocks = report_blocks(page_matrix(counts), views, samples, quotes_data, is_diagnostic(sections), locale)
    return Document(locale("title.report"), blocks)


def _switchable_classes(counts: Counts) -> list[int]:
    """The other classes that the whole report can be switched to; none where that would take long.

    The limits are on the groups and the stored entries of all those reports together.
    """
    small = counts.k * len(counts.groups) <= _MOST_GROUPS and counts.k * counts.size <= _MOST_ENTRIES
    if counts.k > _MOST_CLASSES or (counts.k > 2 and not small):
        return []
    return [index for index in real_classes(counts) if index != counts.positive_index]
