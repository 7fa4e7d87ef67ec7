"""A comparison of models: the verdict, then the evidence."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ...analysis.compare.comparison import Difference, MetricComparison
from ..document import Block, Cell, Document, Heading, Row, Table, Text
from ..locale import Locale, capital
from .changes import change_blocks, class_table, shown_rows
from .matrix import (
    count_cell,
    estimate_cell,
    estimate_row,
    p_cell,
    positive_sentence,
    provenance,
    unsettled_note,
)

if TYPE_CHECKING:
    from ...read.second_pass.changes import ChangedRows

_MOST_GROUPS, _MOST_NAMED = 30, 5


def verdict(comparison: MetricComparison, locale: Locale) -> str:
    """The outcome in a sentence. A clear difference is worded from the winner's side."""
    names, metric = [locale("word.quoted", text=name) for name in comparison.models.names], comparison.metric
    if len(comparison.shown) > 2:
        close = [names[at] for at in comparison.close_to_best]
        key = "compare.leader_tied" if close else "compare.leader"
        others = locale.series(close[:_MOST_NAMED], len(close))
        return capital(locale(key, best=names[comparison.order[0]], others=others, metric=metric))
    first, second = comparison.shown
    change, p_value, _, winner = comparison.difference(first, second)
    if math.isnan(change.value) and math.isnan(change.low):
        return locale("compare.undefined", metric=metric)
    facts = {"metric": metric, "p": p_value, "level": comparison.level}
    if winner is None or math.isnan(change.value):
        key = (
            "unsettled"
            if math.isnan(change.value)
            else "no_interval"
            if math.isnan(change.low)
            else "unclear"
        )
        return locale(
            f"compare.{key}",
            first=names[first],
            second=names[second],
            change=locale.number(change.value, sign=True),
            span=locale.span(change.low, change.high, sign=True),
            **facts,
        )
    better, worse = (first, second) if winner == 0 else (second, first)
    low, high = sorted(map(abs, change[1:]))
    key = f"compare.wins_{comparison.better}" if comparison.better else "compare.higher"
    gap = {"gap": abs(float(change.value)), "span": locale.span(low, high)}
    return locale(key, winner=names[better], loser=names[worse], **gap, **facts)


def comparison_document(
    parts: Sequence[MetricComparison],
    samples: ChangedRows | None,
    slices: Sequence[Block],
    locale: Locale,
    brief: bool,
) -> Document:
    """`parts` has the comparison on each metric. With `brief`, long tables are cut, and say so."""
    main, counts = parts[0], parts[0].models.counts
    pairing = f"paired_{main.models.pairing}" if main.models.pairing else "unpaired"
    about = [locale(f"compare.{pairing}", rows=counts.rows), positive_sentence(counts, locale)]
    blocks: list[Block] = [
        Text(verdict(main, locale), "lead"),
        Text(locale.join([*about, *provenance(counts.left_out, counts.notes, locale)])),
    ]
    if len(main.shown) == 2:
        blocks += [_two_models(parts, locale), _methods(parts, locale), *change_blocks(main, locale, brief)]
    else:
        blocks += [_ranking(main, locale), _methods([main], locale), *_every_pair(main, locale)]
        for part in parts[1:]:
            blocks += [Heading(capital(locale.metric(part.metric))), Text(verdict(part, locale))]
            blocks += [_ranking(part, locale), _methods([part], locale)]
        blocks += class_table(main, locale, brief)
    blocks += shown_rows(main, samples, locale, brief) if samples else ()
    return Document(locale("title.comparison"), [*blocks, *_groups(main, locale, brief), *slices])


def _two_models(parts: Sequence[MetricComparison], locale: Locale) -> Table:
    """A line for each metric."""
    shown, names = parts[0].shown, parts[0].models.names
    rows: list[Row] = [
        [
            locale.metric(part.metric),
            *(estimate_cell(part.estimate(model), locale) for model in shown),
            *_difference_cells(part.difference(*shown), locale),
        ]
        for part in parts
    ]
    header = ["", *(names[model] for model in shown), locale("compare.difference"), "p"]
    if len(parts) > 1:
        return Table(header, rows)
    (title, first, second, change, _), *_ = rows
    return Table(
        [locale("compare.model"), str(title)],
        [[header[1], first], [header[2], second]],
        [[header[3], change]],
    )


def _methods(parts: Sequence[MetricComparison], locale: Locale) -> Text:
    """The level, each test that was used, and what the p-values are adjusted for."""
    main, tests = parts[0], dict[str, list[str]]()
    for part in parts:
        for test in dict.fromkeys(part.difference(*pair).test for pair in part.pairs):
            tests.setdefault(test, []).append(locale.metric(part.metric))
    estimates = (part.estimate(model) for part in parts for model in part.shown)
    small = [locale("report.intervals", level=main.level), unsettled_note(estimates, locale)]
    for test, metrics in tests.items():
        says = locale(f"compare.test_{test}")
        own = len(parts) > 1 and len(tests) > 1
        small.append(
            capital(locale("compare.test_of", metrics=locale.series(metrics), says=says)) if own else says
        )
    if design := main.models.allows_for:
        small.append(locale("compare.allows_for", design=locale(f"compare.{'_and_'.join(design)}")))
    if len(main.models.names) > 2:
        small.append(locale("compare.holm" if main.has_every_pair else "compare.bonferroni"))
    return Text(locale.join([*small, locale("compare.each_metric") if len(parts) > 1 else ""]), "quiet")


def _ranking(comparison: MetricComparison, locale: Locale) -> Table:
    best, names = comparison.order[0], comparison.models.names
    rows: list[Row] = [
        [
            str(place + 1),
            names[model],
            estimate_cell(comparison.estimate(model), locale),
            *(("", "") if model == best else _difference_cells(comparison.difference(best, model), locale)),
        ]
        for place, model in enumerate(comparison.order)
    ]
    header = [locale("compare.rank"), locale("compare.model"), locale.metric(comparison.metric)]
    return Table([*header, locale("compare.against_best"), "p"], rows, left=2)


def _every_pair(comparison: MetricComparison, locale: Locale) -> Iterator[Block]:
    if not comparison.has_every_pair:
        yield Text(locale("compare.other_pairs", models=len(comparison.shown)))
        return
    rows: list[Row] = []
    for pair in comparison.pairs:
        moved = comparison.row_changes(*pair)
        names = (comparison.models.names[model] for model in pair)
        counts = map(count_cell, moved[:2] if moved else ())
        rows.append([*names, *_difference_cells(comparison.difference(*pair), locale), *counts])
    header = [*(locale(f"compare.{key}") for key in ("first", "second", "difference")), "p"]
    yield Heading(locale("compare.every_pair"))
    yield Table(
        [*header, locale("compare.fixed"), locale("compare.broken")][: len(rows[0])],
        rows,
        left=2,
        sortable=True,
    )


def _groups(comparison: MetricComparison, locale: Locale, brief: bool) -> Iterator[Block]:
    """Each model's value in each group. Of two models also their difference, from the worst for the second."""
    if not (groups := comparison.groups):
        return
    shown, two = comparison.shown, len(comparison.shown) == 2
    order = comparison.groups_worst_first if two else list(groups)
    rows: list[Row] = [
        [
            *estimate_row(
                locale.group(name), groups[name].models.counts.rows, map(groups[name].estimate, shown), locale
            ),
            *([estimate_cell(groups[name].difference(*shown).change, locale, change=True)] if two else ()),
        ]
        for name in order[: _MOST_GROUPS if brief else None]
    ]
    by = " / ".join(comparison.models.group_columns)
    names = [comparison.models.names[model] for model in shown]
    yield Heading(locale("title.groups", by=by))
    yield Table([by, locale("word.rows"), *names, *[locale("compare.difference")] * two], rows, sortable=True)
    if unsettled := unsettled_note(
        (groups[x].estimate(at) for x in order[: len(rows)] for at in shown), locale
    ):
        yield Text(unsettled, "quiet")
    if len(rows) < len(groups):
        yield Text(locale("compare.groups_cut", shown=len(rows), groups=len(groups)), "quiet")


def _difference_cells(difference: Difference, locale: Locale) -> list[Cell]:
    return [estimate_cell(difference.change, locale, change=True), p_cell(difference.p_value)]
