"""The labelled matrix, and the account of which rows are in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...analysis.confusions import Pair, confusions
from ...counts import Counts
from ..document import Block, Cell, Document, Table, Text
from ..voice import Voice, amount, number, percent

MOST_CLASSES = 12
ROLES = {(True, True): "TP", (True, False): "FN", (False, True): "FP", (False, False): "TN"}


def count_cell(value: float, tone: str = "", aside: str = "") -> Cell:
    return Cell(amount(value), aside, tone, (value,))


def share_cell(value: float) -> Cell:
    return Cell(percent(value), numbers=(value,))


def estimate_cell(estimate: Any, voice: Voice) -> Cell:
    value, low, high = map(float, estimate)
    return Cell(number(value), voice.span(low, high), numbers=(value, low, high))


def role(counts: Counts, truth: int, pred: int) -> str:
    """TP, FN, FP, TN or UN, where there are two classes and one is positive."""
    positive = counts.positive_index
    if counts.k != 2 or positive is None:
        return ""
    if pred == 2 and truth != positive:
        return "UN"
    return ROLES[truth == positive, pred == positive]


def account(counts: Counts, voice: Voice) -> str:
    """How many rows there are, which class is positive, and what was left out."""
    positive = counts.positive_index
    parts = [voice("account.rows", rows=counts.rows, classes=counts.k)]
    if positive is not None:
        parts.append(voice("account.positive", label=counts.labels[positive]))
    elif counts.k == 2:
        parts.append(voice("account.no_positive"))
    if counts.weighted and not counts.fixed_mix:
        parts.append(voice("account.weighted", total=amount(counts.n)))
    if counts.clusters is not None:
        parts.append(voice("account.clusters", clusters=len(counts.clusters.ids)))
    if counts.unanswered:
        parts.append(voice("account.unanswered", rows=counts.unanswered))
    return voice.join([*parts, *provenance(counts, voice)])


def provenance(counts: Any, voice: Voice) -> Iterator[str]:
    """Rows left out, and what the source had to say."""
    yield from (voice(f"left_out.{reason}", rows=rows) for reason, rows in counts.left_out.items())
    taken = [note for note in counts.notes if note.code == "column_taken"]
    if taken:
        columns = [
            voice(f"note.{note.facts['role']}_column", column=str(note.facts["column"])) for note in taken
        ]
        yield voice("note.column_taken", columns=voice.series(columns[:6], len(columns)))
    yield from [voice.note(note) for note in counts.notes if note.code != "column_taken"][:6]


def matrix_table(counts: Counts, voice: Voice, rows: str = "truth") -> Table:
    """The matrix with totals. Long names are numbered, so that the columns stay narrow."""
    table = counts.dense()
    names = [voice.class_name(counts, index) for index in range(table.shape[1])]
    sides = [names[: counts.k], names]
    swapped = rows == "pred"
    if swapped:
        table, sides = table.T, sides[::-1]
    if sum(len(name.encode(errors="replace")) + 2 for name in names) > 62:
        sides = [
            [f"[{at + 1}] {name}" for at, name in enumerate(sides[0])],
            [f"[{at + 1}]" for at in range(counts.k)] + sides[1][counts.k :],
        ]

    def cell(row: int, column: int) -> Cell:
        value = table[row, column].item()
        tone = "right" if row == column else "wrong" if value else "quiet"
        return count_cell(value, tone, role(counts, *((column, row) if swapped else (row, column))))

    body: list[list[Cell | str]] = [
        [name, *(cell(row, column) for column in range(table.shape[1])), count_cell(table[row].sum().item())]
        for row, name in enumerate(sides[0])
    ]
    totals: list[Cell | str] = [
        voice("word.total"),
        *map(count_cell, np.append(table.sum(0), table.sum()).tolist()),
    ]
    down, across = ("word.pred", "word.truth") if swapped else ("word.truth", "word.pred")
    return Table([voice(down), *sides[1], voice("word.total")], body, [totals], over=voice(across))


def pairs_table(counts: Counts, pairs: list[Pair], voice: Voice) -> Table:
    rows: list[list[Cell | str]] = [
        [
            voice.class_name(counts, pair.truth),
            voice.class_name(counts, pair.pred),
            count_cell(pair.amount),
            share_cell(pair.share),
            count_cell(pair.reverse),
        ]
        for pair in pairs
    ]
    keys = ("word.truth", "word.pred", "word.count", "errors.share_of_class", "errors.reverse")
    return Table(
        [voice(key) for key in keys], rows, left=2, cells=[(pair.truth, pair.pred) for pair in pairs]
    )


def matrix_blocks(counts: Counts, voice: Voice, top: int = 10) -> Iterator[Block]:
    """The matrix or, where it would not fit, its largest errors."""
    if counts.k <= MOST_CLASSES:
        yield matrix_table(counts, voice)
        return
    found = confusions(counts, top)
    if not found.pairs:
        yield Text(voice("errors.none"))
        return
    yield pairs_table(counts, found.pairs, voice)
    covered = found.covered(sum(pair.amount for pair in found.pairs))
    yield Text(
        voice("errors.pairs_cover", pairs=len(found.pairs), share=covered, errors=amount(found.errors)),
        "quiet",
    )


def matrix_document(counts: Counts, voice: Voice) -> Document:
    blocks = matrix_blocks(counts, voice) if counts.rows else ()
    return Document(voice("title.matrix"), [Text(account(counts, voice)), *blocks])
