"""The labelled matrix, and the account of which rows are in it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from ...analysis.matched.error_kinds import true_and_predicted
from ...analysis.matrix.confusions import Cluster, Confusions, Outline, Pair, Weak
from ...analysis.matrix.views import DenseMatrix
from ...core.counts import Counts
from ...core.keys import CLUSTER
from ...core.meta import Note
from ..document import Block, Cell, Document, Row, Table, Text
from ..locale import DASH, Locale, amount, p_value, percent
from .sources import column_sentences

ROLES = {(True, True): "TP", (True, False): "FN", (False, True): "FP", (False, False): "TN"}


def count_cell(value: float, aside: str = "") -> Cell:
    return Cell(amount(value), aside, numbers=(value,))


def share_cell(value: float) -> Cell:
    return Cell(percent(value), numbers=(value,))


def number_cell(value: float, locale: Locale) -> Cell:
    return Cell(locale.number(value), numbers=(value,))


def p_cell(value: float) -> Cell:
    return Cell(p_value(value).removeprefix("= "), numbers=(value,))


def estimate_cell(estimate: Iterable[float], locale: Locale, change: bool = False) -> Cell:
    """A value with its interval. That of a `change` is signed. One that is known exactly, as a count is, has none."""
    value, low, high = map(float, estimate)
    span = "" if low == value == high else locale.span(low, high, change)
    whole = not span and value.is_integer() and abs(value) > 1
    text = "+" * (change and value > 0) + amount(value) if whole else locale.number(value, change)
    return Cell(text, span, "change" * change, (value, low, high))


def unsettled_note(estimates: Iterable[Iterable[float]], locale: Locale) -> str:
    """Why an interval stands beside a dash, if any of these does."""
    unsettled = any(math.isnan(value) and not math.isnan(low) for value, low, _ in estimates)
    return locale("estimate.unsettled") if unsettled else ""


def estimate_row(name: str, size: float | None, estimates: Iterable[Iterable[float]], locale: Locale) -> Row:
    """The line of a class, label or group: its name, its size if it has one, and its figures."""
    return [name, "" if size is None else count_cell(size), *(estimate_cell(x, locale) for x in estimates)]


def own_cells(classes: Iterable[int]) -> list[tuple[int, int]]:
    """`Table.cells` for rows that are each about one class."""
    return [(index, index) for index in classes]


def role(counts: Counts, truth: int, pred: int) -> str:
    """TP, FN, FP, TN or UN, where there are two classes and one is positive."""
    positive = counts.positive_index
    return "" if counts.k != 2 or positive is None else role_under(positive, truth, pred)


def role_under(positive: int, truth: int, pred: int) -> str:
    """The name of a cell of two classes. Column 2 is for missing predictions."""
    return "UN" if pred == 2 and truth != positive else ROLES[truth == positive, pred == positive]


def account(counts: Counts, locale: Locale, with_positive: bool = True) -> str:
    """How many rows there are, which class is positive, and what was left out."""
    if counts.counts_negatives:
        parts = [locale(f"account.{counts.meta.unit}s", rows=counts.rows, classes=counts.k)]
    else:
        true, predicted = true_and_predicted(counts)
        units = locale(f"unit.{counts.meta.unit}")
        parts = [locale("account.found", true=true, predicted=predicted, units=units, classes=counts.k - 1)]
    if with_positive and counts.positive_index is not None:
        parts.append(positive_sentence(counts, locale))
    elif with_positive and counts.k == 2 and counts.background_index is None:
        parts.append(locale("account.no_positive"))
    if counts.weighted and not counts.fixed_mix:
        parts.append(locale("account.weighted", total=amount(counts.n)))
    if counts.clusters is not None:
        parts.append(locale("account.clusters", clusters=len(counts.clusters.columns[CLUSTER].values)))
    if counts.unanswered:
        parts.append(locale("account.unanswered", rows=counts.unanswered))
    return locale.join([*parts, *provenance(counts.left_out, counts.notes, locale)])


def caveat(counts: Counts, locale: Locale) -> str:
    """For an output with only the labelled rows' figures: that they mislead, where they do."""
    if counts.meta.sampling or not {"no_truth", "no_partner"} & counts.left_out.keys():
        return ""
    from ...analysis.estimate.rows import labelled_unevenly

    return locale("account.uneven") if labelled_unevenly(counts.table) else ""


def positive_sentence(counts: Counts, locale: Locale) -> str:
    """Which class is positive; empty where none is."""
    return "" if counts.positive_label is None else locale("account.positive", label=counts.positive_label)


def provenance(left_out: Mapping[str, int], notes: Sequence[Note], locale: Locale) -> Iterator[str]:
    """Sentences on the rows left out, the columns that were read, and any other notes."""
    yield from (locale(f"left_out.{reason}", rows=rows) for reason, rows in left_out.items())
    yield from column_sentences(notes, locale)
    yield from [locale.note(note) for note in notes if note.code != "column_taken"][:6]


def matrix_table(
    counts: Counts, locale: Locale, rows: str = "truth", write: Callable[[float], str] = amount
) -> Table:
    """The matrix with totals, each amount as `write` gives it. Long names are numbered, to keep the columns narrow."""
    matrix = DenseMatrix.of(counts)
    table = matrix.with_totals
    names = [locale.class_name(counts, index) for index in range(matrix.amounts.shape[1])]
    sides = [names[: counts.k], names]
    swapped = rows == "pred"
    if swapped:
        table, sides = table.T, sides[::-1]
    widths = [len(name.encode(errors="replace")) for name in names]
    if sum(widths) + 2 * len(widths) > 62 and max(widths[: counts.k]) > len(f"[{counts.k}]"):
        sides = [
            [f"[{at + 1}] {name}" for at, name in enumerate(sides[0])],
            [f"[{at + 1}]" for at in range(counts.k)] + sides[1][counts.k :],
        ]

    def cell(row: int, column: int) -> Cell:
        value = table[row, column].item()
        if row == len(sides[0]) or column == len(sides[1]):  # a total
            return Cell(write(value), numbers=(value,))
        if row == column == matrix.uncounted:
            return Cell(DASH, tone="quiet")
        tone = "right" if row == column else "wrong" if value else "quiet"
        return Cell(
            write(value), role(counts, *((column, row) if swapped else (row, column))), tone, (value,)
        )

    lines: list[Row] = [
        [name, *(cell(row, column) for column in range(table.shape[1]))]
        for row, name in enumerate([*sides[0], locale("word.total")])
    ]
    down, across = ("word.pred", "word.truth") if swapped else ("word.truth", "word.pred")
    return Table([locale(down), *sides[1], locale("word.total")], lines[:-1], lines[-1:], over=locale(across))


def pairs_table(counts: Counts, pairs: list[Pair], locale: Locale) -> Table:
    rows: list[Row] = [
        [
            locale.class_name(counts, pair.truth),
            locale.class_name(counts, pair.pred),
            count_cell(pair.amount),
            share_cell(pair.share),
            count_cell(pair.reverse),
        ]
        for pair in pairs
    ]
    keys = ("word.truth", "word.pred", "word.count", "errors.share_of_class", "errors.reverse")
    return Table(
        [locale(key) for key in keys], rows, left=2, cells=[(pair.truth, pair.pred) for pair in pairs]
    )


def pair_blocks(
    counts: Counts, found: Confusions, locale: Locale, most: int | None = None
) -> Iterator[Block]:
    """The `most` largest wrong cells, and their share of all errors."""
    if not (pairs := found.pairs[:most]):
        yield Text(locale("errors.none"))
        return
    yield pairs_table(counts, pairs, locale)
    yield coverage("pairs", pairs, found, locale)


def coverage(kind: str, parts: Sequence[Pair | Weak | Cluster], found: Confusions, locale: Locale) -> Text:
    """What share of all errors these "pairs", "worst" classes or "clusters" hold."""
    facts = {kind: len(parts), "share": found.share_in(parts), "errors": amount(found.errors)}
    return Text(locale(f"errors.{kind}_cover", **facts), "quiet")


def outline_blocks(matrix: Outline, locale: Locale, most: int | None = None) -> Iterator[Block]:
    """The matrix or, where it would not fit, its `most` largest errors."""
    if matrix.largest is None:
        yield matrix_table(matrix.counts, locale)
    else:
        yield from pair_blocks(matrix.counts, matrix.largest, locale, most)


def matrix_document(matrix: Outline, locale: Locale) -> Document:
    locale = locale.for_amounts(matrix.counts.weighted)
    blocks = outline_blocks(matrix, locale) if matrix.counts.rows else ()
    about = locale.join([account(matrix.counts, locale), caveat(matrix.counts, locale)])
    return Document(locale("title.matrix"), [Text(about), *blocks])
