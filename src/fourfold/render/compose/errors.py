"""Where the errors are, and example rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...analysis.confusions import Confusions
from ...counts import Counts
from ..document import Block, Cell, Document, Heading, Points, Table, Text
from ..voice import Voice, amount, number
from .matrix import account, count_cell, pairs_table


def errors_document(counts: Counts, found: Confusions, voice: Voice) -> Document:
    return Document(
        voice("title.errors"), [Text(account(counts, voice)), *error_blocks(counts, found, voice)]
    )


def error_blocks(counts: Counts, found: Confusions, voice: Voice, worst: bool = True) -> Iterator[Block]:
    def cover(key: str, amounts: Sequence[float]) -> Text:
        facts = {"share": found.covered(sum(amounts)), "errors": amount(found.errors)}
        return Text(voice(f"errors.{key}_cover", **{key: len(amounts)}, **facts), "quiet")

    if not found.pairs:
        yield Text(voice("errors.none"))
        return
    yield Heading(voice("errors.pairs"))
    yield pairs_table(counts, found.pairs, voice)
    yield cover("pairs", [pair.amount for pair in found.pairs])
    if worst:
        rows: list[list[Cell | str]] = [
            [
                voice.class_name(counts, weak.truth),
                voice.class_name(counts, weak.taken_for),
                count_cell(weak.support),
                count_cell(weak.errors),
                Cell(number(weak.recall), numbers=(weak.recall,)),
            ]
            for weak in found.worst
        ]
        keys = ("word.class", "errors.taken_for", "word.support", "errors.missed", "metric.recall.title")
        yield Heading(voice("errors.worst"))
        yield Table([voice(key) for key in keys], rows, left=2)
        yield cover("worst", [weak.errors for weak in found.worst])
    if found.clusters:
        yield Heading(voice("errors.clusters"))
        names = [
            voice.series([voice.class_name(counts, at) for at in cluster.members])
            for cluster in found.clusters
        ]
        yield Points(
            [
                voice("errors.cluster", members=members, errors=amount(cluster.errors), share=cluster.share)
                for members, cluster in zip(names, found.clusters, strict=True)
            ]
        )
        yield cover("clusters", [cluster.errors for cluster in found.clusters])


def rows_document(
    cell: Sequence[Any], total: int, rows: Sequence[Mapping[str, Any]], voice: Voice
) -> Document:
    blocks: list[Block] = [Text(voice("errors.rows_shown", shown=len(rows), rows=total))]
    if rows:
        body = [
            [Cell("" if value is None else str(value), tone="prose") for value in row.values()]
            for row in rows
        ]
        blocks.append(Table(list(rows[0]), body, left=len(rows[0])))
    return Document(voice("errors.rows", label=cell[0], other=cell[1]), blocks)
