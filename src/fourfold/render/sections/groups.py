"""Figures by group, and the gaps between groups."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...analysis.matrix.groups import FEW_ROWS, GroupSummary
from ..document import Block, Document, Heading, Points, Row, Table, Text
from ..locale import Locale, amount, capital
from .matrix import count_cell, estimate_cell

MOST_LINES, _WEAKEST = 20, 10


def group_table(
    summary: GroupSummary, locale: Locale, most: int = 0, asked: Sequence[str] = ()
) -> Iterator[Block]:
    """Every group or, where there are more than `most`, the weakest."""
    by = " / ".join(summary.columns)
    yield Heading(locale("title.groups", by=by))
    groups = summary.groups
    if most and len(groups) > most and summary.queries:
        groups = summary.weakest(min(most, _WEAKEST))
    names = [
        name for name in summary.queries if not most or name not in ("f1", "selection_rate") or name in asked
    ]
    rows: list[Row] = [
        [
            locale.group(group.key),
            count_cell(group.rows, aside=locale("groups.too_few") if group.too_few else ""),
            *(estimate_cell(group.metrics[name], locale) for name in names),
        ]
        for group in groups
    ]
    yield Table(
        [by, locale("word.rows"), *(locale.metric(summary.queries[name]) for name in names)],
        rows,
        sortable=True,
    )
    if len(groups) < len(summary.groups):
        yield Text(locale("groups.weakest_only", shown=len(groups), groups=len(summary.groups)), "quiet")


def gap_blocks(summary: GroupSummary, locale: Locale) -> Iterator[Block]:
    gaps = [
        capital(
            locale(
                "groups.gap",
                metric=name,
                size=float(gap.size.value),
                span=locale.span(gap.size.low, gap.size.high),
                lowest=locale.group(gap.lowest),
                highest=locale.group(gap.highest),
            )
        )
        for name, gap in summary.gaps.items()
    ]
    if gaps:
        yield Points(gaps)
    if not summary.findings:
        yield Text(
            locale("groups.no_difference" if gaps else "groups.nothing_to_compare", least=amount(FEW_ROWS))
        )


def with_groups(document: Document, summary: GroupSummary | None, locale: Locale, most: int = 0) -> Document:
    """The document, followed by the table of any groups."""
    return (
        document._replace(blocks=[*document.blocks, *group_table(summary, locale, most)])
        if summary
        else document
    )
