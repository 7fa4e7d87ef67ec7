"""The parts of a report on entities or boxes: how they were matched, the kinds of error, and examples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...analysis.matched.error_kinds import ErrorCounts, SizeRecall
from ...core.meta import Meta
from ..document import Block, Cell, Heading, Row, Table, Text
from ..locale import DASH, Locale
from .matrix import count_cell, estimate_row


def _counted(topic: str, names: Sequence[str], totals: Mapping[str, float], locale: Locale) -> list[str]:
    """A sentence for each of these totals that is not 0."""
    return [locale(f"{topic}.{name}", count=int(totals[name])) for name in names if totals.get(name)]


def entity_lead(totals: Mapping[str, float], strict: bool, locale: Locale) -> Iterator[Block]:
    rules = [locale("entities.rule"), locale("entities.strict") if strict else ""]
    left_out = _counted("entities", ["padding", "ignored"], totals, locale)
    yield Text(locale.join([*_counted("entities", ["sentences"], totals, locale), *rules, *left_out]))


def transition_blocks(
    totals: Mapping[str, float], strict: bool, other: Mapping[str, float] | None, locale: Locale
) -> Iterator[Block]:
    if invalid := _counted("entities", ["invalid_truth", "invalid_pred"], totals, locale):
        reading = locale(f"entities.{'if_lenient' if strict else 'if_strict'}", **other) if other else ""
        yield Text(locale.join([*invalid, reading]))


def kind_blocks(unit: str, kinds: Mapping[str, ErrorCounts], locale: Locale) -> Iterator[Block]:
    if not any(own["fn"] or own["fp"] for own in kinds.values()):
        return
    rows: list[Row] = [
        [
            locale(f"kind.{kind}"),
            Cell(locale(f"kind_means.{unit}.{kind}"), tone="prose"),
            count_cell(own["fn"]),
            count_cell(own["fp"]),
        ]
        for kind, own in kinds.items()
    ]
    yield Heading(locale("kinds.title"))
    yield Table([locale("kinds.kind"), locale("kinds.meaning"), "FN", "FP"], rows, left=2)
    yield Text(locale(f"kinds.columns_{unit}"), "quiet")


def example_blocks(examples: Sequence[Mapping[str, Any]], locale: Locale) -> Iterator[Block]:
    rows: list[Row] = [
        [
            locale(f"kind.{x['kind']}"),
            str(x["sentence"] + 1),
            *(Cell(x[side] or DASH, tone="prose") for side in ("true_text", "pred_text")),
        ]
        for x in examples
    ]
    if rows:
        yield Heading(locale("entities.examples"))
        yield Table(
            [locale(x) for x in ("kinds.kind", "entities.sentence", "word.truth", "word.pred")], rows, left=4
        )


def box_lead(meta: Meta, locale: Locale) -> Iterator[Block]:
    iou, threshold = meta.settings["iou"], meta.settings["threshold"]
    parts = [
        *_counted("boxes", ["images", "empty_images"], meta.totals, locale),
        "" if threshold is None else locale("boxes.threshold", threshold=repr(threshold)),
        locale("boxes.rule", iou=repr(iou)),
        *_counted("boxes", ["below_threshold", "crowds", "in_crowds", "ignored"], meta.totals, locale),
    ]
    yield Text(locale.join(parts))


def _size_name(size: str, meta: Meta, locale: Locale) -> str:
    return locale(f"{'relative_size' if meta.settings['relative_sizes'] else 'size'}.{size}")


def size_blocks(sizes: Mapping[str, SizeRecall], meta: Meta, locale: Locale) -> Iterator[Block]:
    rows = [
        estimate_row(_size_name(x, meta, locale), own["support"], [own["recall"]], locale)
        for x, own in sizes.items()
    ]
    if rows:
        yield Heading(locale("boxes.by_size"))
        yield Table([locale("boxes.size"), locale("word.support"), locale.metric("recall")], rows)
    yield Text(locale("boxes.no_map"), "quiet")


def size_rows(
    sizes: Mapping[str, SizeRecall], meta: Meta, locale: Locale
) -> list[tuple[str, float, float, float]]:
    return [(_size_name(size, meta, locale), *own["recall"]) for size, own in sizes.items()]
