"""A report's blocks for a terminal and for paper, put together from its summary and its sections."""

from __future__ import annotations

from collections.abc import Sequence

from ..analysis.matrix.confusions import MOST_ON_PAPER, outline
from ..analysis.matrix.summary import Summary
from ..render.document import Document, Text
from ..render.locale import Locale
from ..render.sections.report import diagnostic_document, is_crowded, report_document, verdict
from .sections.base import Section, lead_blocks
from .sections.diagnostic import is_diagnostic


def report_verdict(summary: Summary, sections: Sequence[Section], locale: Locale) -> str:
    """The sections' own headlines, then the matrix's."""
    first = [x.text for x in lead_blocks(sections, locale) if isinstance(x, Text) and x.tone == "lead"]
    return locale.join([*first, verdict(summary, locale)])


def printed_report(summary: Summary, sections: Sequence[Section], locale: Locale) -> Document:
    """Cut to a terminal's length. The diagnostic style is printed as it is on paper."""
    if is_diagnostic(sections):
        return paper_report(summary, sections, locale)
    brief = is_crowded(summary, len(sections))
    blocks = [block for section in sections for block in section.blocks(locale, brief)]
    return report_document(summary, outline(summary.counts), locale, lead_blocks(sections, locale), blocks)


def paper_report(summary: Summary, sections: Sequence[Section], locale: Locale) -> Document:
    matrix, lead = outline(summary.counts, most=MOST_ON_PAPER), lead_blocks(sections, locale)
    blocks = [block for section in sections for block in section.paper_blocks(locale)]
    if is_diagnostic(sections):
        return diagnostic_document(summary, matrix, locale, lead, blocks)
    return report_document(summary, matrix, locale, lead, blocks, whole=True)
