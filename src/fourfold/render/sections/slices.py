"""The weak slices of one model, or those on which a new model got worse."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...analysis.slices.summary import SliceSummary, WeakSlice
from ...core.counts import Counts
from ...core.labels import Label
from ...core.meta import Note
from ...storage.json_text import Record
from ...storage.slices import search_record, slice_record
from ..document import Block, Cell, Document, Heading, Row, Table, Text, as_cell
from ..locale import Locale, capital
from .matrix import account, count_cell, estimate_cell, outline_blocks, p_cell, positive_sentence, share_cell
from .rules import column_name, rule_text

_MOST_SKIPPED = 12
_FEW_CLUSTERS = 30


def _variant(summary: SliceSummary) -> str:
    return "worse" if summary.models else "slices"


def title(summary: SliceSummary, locale: Locale) -> str:
    return locale(f"{_variant(summary)}.title", **dict(zip(("old", "new"), summary.models, strict=False)))


def slices_document(
    summary: SliceSummary, counts: Counts, locale: Locale, caveats: Sequence[Note], page: bool
) -> Document:
    lead = Text(verdict(summary, locale, caveats), "lead")
    return Document(
        title(summary, locale), [lead, Text(account(counts, locale)), *_blocks(summary, locale, page)]
    )


def section_blocks(summary: SliceSummary, locale: Locale, page: bool, most: int | None = None) -> list[Block]:
    """The slices as part of a report or a comparison."""
    return [
        Heading(title(summary, locale)),
        Text(verdict(summary, locale)),
        *_blocks(summary, locale, page, most),
    ]


def _blocks(summary: SliceSummary, locale: Locale, page: bool, most: int | None = None) -> Iterator[Block]:
    """The `most` worst slices, and how they were found. A `page` also has each one's matrix."""
    shown = summary.slices[:most]
    if shown:
        whole = table(summary, shown, locale)
        yield from [whole] if page and not summary.models else _narrow(whole)
    marked: dict[Label, list[str]] = {}
    for at, weak in enumerate(shown, 1):
        if weak.harder_class is not None:
            marked.setdefault(weak.harder_class, []).append(str(at))
    for label, numbers in marked.items():
        facts = {"numbers": locale.series(numbers), "slices": len(numbers), "label": label}
        yield Text(locale(f"{_variant(summary)}.harder", **facts))
    yield Text(_small_print(summary, locale), "quiet")
    for at, weak in enumerate(shown if page else (), 1):
        yield Heading(f"{at}. {rule_text(weak.conditions, locale)}")
        for model, matrix in zip(summary.models or [""], weak.outlines, strict=True):
            yield from [Text(model)] * bool(model)
            yield from outline_blocks(matrix, locale)
        if (counts := weak.matrices[0]).k == 2 and counts.positive_index is not None:
            yield Text(positive_sentence(counts, locale), "quiet")


def verdict(summary: SliceSummary, locale: Locale, caveats: Sequence[Note] = ()) -> str:
    return locale.join([_outcome(summary, locale), *map(locale.finding, caveats)])


def _outcome(summary: SliceSummary, locale: Locale) -> str:
    variant = _variant(summary)
    if not summary.slices:
        return capital(locale(f"{variant}.none", metric=summary.metric))
    count = locale(f"{variant}.found", slices=len(summary.slices), metric=summary.metric)
    worst = summary.slices[0]
    mix = "" if worst.harder_class is None else locale(f"{variant}.only_mix", label=worst.harder_class)
    return locale.join([count, describe(summary, worst, locale), mix])


def describe(summary: SliceSummary, weak: WeakSlice, locale: Locale) -> str:
    """One slice in a sentence or two."""
    variant, rule = _variant(summary), rule_text(weak.conditions, locale)
    figures = {
        "before": weak.values[0],
        "value": weak.values[-1],
        "rest": locale.number(weak.outside.value, sign=bool(summary.models)),
    }
    size = locale(
        "slices.size" if summary.metric_rows == summary.rows else "slices.size_for_metric",
        rows=weak.metric_rows,
        total=summary.metric_rows,
        size=weak.metric_rows / summary.metric_rows,
        metric=summary.metric,
    )
    return locale(
        f"{variant}.one", rule=rule, metric=summary.metric, size=size, share=weak.error_share, **figures
    )


def record(summary: SliceSummary, locale: Locale, caveats: Sequence[Note] = ()) -> Record:
    """The saved form, with the rules and the verdict in words."""
    slices = [{"rule": rule_text(weak.conditions, locale), **slice_record(weak)} for weak in summary.slices]
    return {"verdict": verdict(summary, locale, caveats), **search_record(summary), "slices": slices}


def table(summary: SliceSummary, shown: Sequence[WeakSlice], locale: Locale) -> Table:
    variant = _variant(summary)
    rows: list[Row] = [
        [
            Cell(
                f"{at}. {rule_text(weak.conditions, locale)}",
                locale("slices.class_mix") if weak.harder_class is not None else "",
                "prose",
            ),
            count_cell(weak.rows),
            share_cell(weak.error_share),
            *(estimate_cell(x, locale, change=bool(summary.models)) for x in (weak.inside, weak.outside)),
            p_cell(weak.p_value),
        ]
        for at, weak in enumerate(shown, 1)
    ]
    header = [locale("slices.slice"), locale("word.rows"), locale(f"{variant}.error_share")]
    return Table(
        [*header, locale(f"{variant}.inside", metric=summary.metric), locale("slices.outside"), "p"], rows
    )


def _narrow(whole: Table) -> Iterator[Table]:
    """The table in two that fit a terminal: the rules with their sizes, then the figures by the slices' numbers."""
    names = [as_cell(row[0]) for row in whole.rows]
    yield Table(
        whole.header[:3],
        [[x._replace(aside=""), *row[1:3]] for x, row in zip(names, whole.rows, strict=True)],
    )
    numbered = [[Cell(f"{at + 1}.", names[at].aside), *row[3:]] for at, row in enumerate(whole.rows)]
    yield Table([whole.header[0], *whole.header[3:]], numbered)


def _small_print(summary: SliceSummary, locale: Locale) -> str:
    parts = [locale("slices.searched", columns=len(summary.searched), depth=summary.depth)]
    parts.append(locale("slices.allowed" if summary.slices else "slices.may_hide", level=summary.level))
    if summary.clusters is not None and summary.clusters < _FEW_CLUSTERS:
        parts.append(locale("slices.few_clusters", clusters=summary.clusters))
    parts += [locale("slices.several")] * (len(summary.slices) > 1)
    for reason in dict.fromkeys(summary.skipped.values()):
        names = [
            locale("word.quoted", text=column_name(x, locale))
            for x, why in summary.skipped.items()
            if why == reason
        ]
        parts.append(
            locale(
                f"skipped.{reason}",
                columns=locale.series(names[:_MOST_SKIPPED], len(names)),
                count=len(names),
            )
        )
    return locale.join(parts)
