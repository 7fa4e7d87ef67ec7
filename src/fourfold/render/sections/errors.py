"""Where the errors are, and example rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...analysis.matrix.confusions import Confusions
from ...core.counts import Counts
from ..document import Block, Cell, Document, Heading, Points, Row, Table, Text
from ..locale import Locale, amount
from .matrix import account, caveat, count_cell, coverage, number_cell, own_cells, pair_blocks


def errors_document(counts: Counts, found: Confusions, locale: Locale) -> Document:
    locale = locale.for_amounts(counts.weighted)
    about = locale.join([account(counts, locale), caveat(counts, locale)])
    return Document(locale("title.errors"), [Text(about), *error_blocks(counts, found, locale)])


def error_blocks(counts: Counts, found: Confusions, locale: Locale, worst: bool = True) -> Iterator[Block]:
    if found.pairs:
        yield Heading(locale("errors.pairs"))
    yield from pair_blocks(counts, found, locale)
    if worst and found.worst:
        rows: list[Row] = [
            [
                locale.class_name(counts, weak.truth),
                locale.class_name(counts, weak.taken_for),
                count_cell(weak.support),
                count_cell(weak.errors),
                number_cell(weak.recall, locale),
            ]
            for weak in found.worst
        ]
        keys = ("word.class", "errors.taken_for", "word.support", "errors.missed", "metric.recall.title")
        yield Heading(locale("errors.worst"))
        yield Table(
            [locale(key) for key in keys], rows, left=2, cells=own_cells(x.truth for x in found.worst)
        )
        yield coverage("worst", found.worst, found, locale)
    if found.clusters:
        yield Heading(locale("errors.clusters"))
        names = [
            locale.series([locale.class_name(counts, at) for at in cluster.members])
            for cluster in found.clusters
        ]
        yield Points(
            [
                locale("errors.cluster", members=members, errors=amount(cluster.errors), share=cluster.share)
                for members, cluster in zip(names, found.clusters, strict=True)
            ]
        )
        yield coverage("clusters", found.clusters, found, locale)


def row_blocks(
    total: int, rows: Sequence[Mapping[str, Any]], by_confidence: bool, locale: Locale
) -> Iterator[Block]:
    """Example rows, under a line that says which of the `total` they are."""
    if not rows:
        yield Text(locale("errors.no_rows"))
        return
    key = "errors.rows_confident" if by_confidence else "errors.rows_shown"
    yield Text(locale(key, shown=len(rows), rows=total))
    body = [
        [Cell("" if value is None else str(value), tone="prose") for value in row.values()] for row in rows
    ]
    yield Table(list(rows[0]), body, left=len(rows[0]))
