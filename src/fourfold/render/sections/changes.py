"""What changed from one model to another: the fixed and broken rows, and each class's recall."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...analysis.compare.comparison import MetricComparison
from ...analysis.compare.row_changes import RecallChange
from ..document import Block, Cell, Heading, Row, Table, Text
from ..locale import Locale
from ..wrapping import truncate
from .matrix import count_cell, number_cell, p_cell

if TYPE_CHECKING:
    from ...read.second_pass.changes import ChangedRows

_MOST_CLEAR, _MOST_CLASSES, _MOST_ROWS = 30, 10, 10
_LONGEST_NAME, _LONGEST_VALUE = 16, 60


def change_blocks(comparison: MetricComparison, locale: Locale, brief: bool) -> Iterator[Block]:
    """For two models whose rows are known: the counts that the test used, then the classes, regressions first."""
    if (moved := comparison.row_changes(*comparison.shown)) is None:
        return
    counts, names = comparison.models.counts, [comparison.models.names[model] for model in comparison.shown]
    first, second = (locale("word.quoted", text=name) for name in names)
    label = None if moved.scope.place is None else counts.labels[moved.scope.place]
    facts = {"first": first, "second": second, "fixed": moved.fixed, "broken": moved.broken, "label": label}
    yield Text(locale(f"compare.rows_{moved.scope.rows}", **facts))
    changes = comparison.recall_changes(*comparison.shown)
    clear = [change for change in changes if change.clear]
    worse = sum(change.second < change.first for change in clear)
    moving = [change for change in changes if change.fixed or change.broken]
    shown = moving[: min(max(len(clear), _MOST_CLASSES), _MOST_CLEAR)] if brief else changes
    yield Heading(locale("compare.classes"))
    yield Text(
        locale("compare.clear_classes", worse=worse, better=len(clear) - worse)
        if clear
        else locale("compare.no_class")
    )
    if shown:
        header = [
            locale("word.class"),
            *[locale("compare.change")] * bool(clear),
            *_headings(names, locale),
            locale("compare.fixed"),
            locale("compare.broken"),
            "p (Holm)",
        ]
        rows = [
            _class_row(locale.class_name(counts, change.truth), change, bool(clear), locale)
            for change in shown
        ]
        yield Table(header, rows, left=1 + bool(clear), sortable=True)
    if brief and len(shown) < len(moving):
        yield Text(locale("compare.classes_cut", shown=len(shown), classes=len(moving)), "quiet")


def _headings(names: Sequence[str], locale: Locale) -> Sequence[str]:
    """Two models' names or, where those would make their columns wide, "first" and "second"."""
    return (
        names
        if max(map(len, names)) <= _LONGEST_NAME
        else [locale("compare.first"), locale("compare.second")]
    )


def _class_row(name: str, change: RecallChange, marked: bool, locale: Locale) -> Row:
    return [
        name,
        *[_mark(change, locale)] * marked,
        number_cell(change.first, locale),
        number_cell(change.second, locale),
        *map(count_cell, (change.fixed, change.broken)),
        p_cell(change.p_value),
    ]


def _mark(change: RecallChange, locale: Locale) -> Cell:
    """Whether the class clearly got better or worse; else empty."""
    key, tone = ("compare.gained", "right") if change.second > change.first else ("compare.lost", "wrong")
    return Cell(locale(key), tone=tone) if change.clear else Cell("")


def class_table(comparison: MetricComparison, locale: Locale, brief: bool) -> Iterator[Block]:
    """For several models: each class's recall under each, with clear changes from the first model marked.

    Classes that clearly got worse come first. With `brief`, there are only those.
    """
    first, *others = comparison.shown
    if not comparison.has_every_pair or not comparison.row_changes(first, others[0]):
        return
    columns = [{x.truth: x for x in comparison.recall_changes(first, other)} for other in others]
    classes = dict.fromkeys(
        x.truth for own in columns for x in own.values() if x.clear and x.second < x.first
    )

    shown = list(classes)[:_MOST_CLEAR] if brief else list({**classes, **columns[0]})
    if not shown:
        return

    def cell(change: RecallChange) -> Cell:
        mark = _mark(change, locale)
        return number_cell(change.second, locale)._replace(aside=mark.text, tone=mark.tone)

    rows: list[Row] = [
        [
            locale.class_name(comparison.models.counts, truth),
            count_cell(columns[0][truth].rows),
            number_cell(columns[0][truth].first, locale),
            *(cell(own[truth]) for own in columns),
        ]
        for truth in shown
    ]
    names = [comparison.models.names[model] for model in comparison.shown]
    yield Heading(locale("compare.classes"))
    yield Table([locale("word.class"), locale("word.rows"), *names], rows, sortable=True)
    small = [locale("compare.marked", first=locale("word.quoted", text=names[0]))]
    small += [locale("compare.worse_cut", shown=len(shown), classes=len(classes))] * brief
    yield Text(locale.join(small), "quiet")


def shown_rows(
    comparison: MetricComparison, samples: ChangedRows, locale: Locale, brief: bool
) -> Iterator[Block]:
    """The broken rows and then the fixed ones. With `brief`, a few for each model against the first."""
    pairs = comparison.pairs[: len(comparison.shown) - 1] if brief else comparison.pairs
    for pair in (pair for pair in pairs if pair in samples.fixed):
        moved = comparison.row_changes(*pair)
        names = [comparison.models.names[model] for model in pair]
        first, second = (locale("word.quoted", text=name) for name in names)
        for key, way, total in (
            ("broken", pair[::-1], moved and moved.broken),
            ("fixed", pair, moved and moved.fixed),
        ):
            if not (found := samples.fixed[way][: _MOST_ROWS if brief else None]):
                continue
            rows: list[Row] = [
                [
                    *(_value_cell(value, brief) for value in values),
                    *(locale.name(labels[at]) for at in (0, 1 + pair[0], 1 + pair[1])),
                ]
                for labels, values in found
            ]
            header = [*samples.columns, locale("word.truth"), *_headings(names, locale)]
            yield Heading(locale(f"compare.{key}_rows", first=first, second=second))
            yield Table(header, rows, left=len(header))
            if total and len(rows) < total:
                yield Text(locale("compare.rows_cut", shown=len(rows), rows=total), "quiet")


def _value_cell(value: object, brief: bool) -> Cell:
    text = "" if value is None else str(value)
    return Cell(truncate(text, _LONGEST_VALUE) if brief else text, tone="prose")
