"""A chosen threshold: the rule, what it promises, and the matrix that it gives."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...analysis.curves.threshold_choice import Choice
from ...analysis.curves.threshold_folds import FOLDS
from ...analysis.intervals.estimator import Estimate
from ...analysis.plan.sample_size import row_kind
from ...metrics.catalogue import Query
from ..document import Block, Document, Points, Row, Table, Text
from ..locale import Locale, amount, capital
from .matrix import estimate_cell, matrix_table
from .scores import score_account


def shortfall(choice: Choice, locale: Locale) -> str:
    """Why no threshold qualifies."""
    reasons = [
        locale(
            "threshold.needs" if needed else "threshold.out_of_reach",
            requirement=requirement.text,
            needed=needed,
            counted=counted,
            kind=locale(f"word.{row_kind(requirement.metric) if of_share else 'all_rows'}"),
        )
        for requirement, needed, counted, of_share in choice.needed
    ]
    return locale.join([locale("threshold.unsupported"), *reasons, locale("threshold.nearest")])


def threshold_document(
    choice: Choice,
    threshold: float,
    figures: Sequence[Mapping[Query, Estimate]],
    level: float,
    locale: Locale,
) -> Document:
    goal, counts = choice.goal, choice.counts
    if goal.objective is not None:
        aim = locale("threshold.lowest" if goal.lowest else "threshold.highest", metric=goal.objective)
    else:
        assert goal.costs is not None
        aim = locale("threshold.cheapest", fp=amount(goal.costs[0]), fn=amount(goal.costs[1]))
    blocks: list[Block] = [] if choice.supported else [Text(shortfall(choice, locale), "inconclusive")]
    rule = locale("threshold.rule", label=counts.positive, threshold=repr(threshold))
    blocks.append(Text(locale.join([rule, aim if choice.supported else ""]), "lead"))
    points = [
        locale(
            "threshold.on_this_data"
            if goal.confidence is None
            else "threshold.at_least"
            if requirement.at_least
            else "threshold.at_most",
            requirement=requirement.text,
            value=bound.value,
            bound=requirement.bound(bound),
            level=goal.confidence,
        )
        for requirement, bound in zip(goal.requirements, choice.bounds, strict=True)
    ]
    blocks += [
        *([Points(points)] if points else []),
        score_account(counts, locale),
        matrix_table(counts, locale),
    ]
    rows: list[Row] = [
        [
            locale("threshold.cost") if query == goal.cost else locale.metric(query),
            *(estimate_cell(column[query], locale) for column in figures),
        ]
        for query in figures[0]
    ]
    blocks.append(
        Table(
            ["", locale("threshold.optimistic"), locale("threshold.cross_fitted")][: len(figures) + 1], rows
        )
    )
    small = (
        locale("threshold.cross_fitted_says", folds=FOLDS)
        if choice.cross_fitted
        else locale("threshold.no_folds")
    )
    blocks.append(Text(locale.join([capital(small), locale("report.intervals", level=level)]), "quiet"))
    return Document(locale("title.threshold"), blocks)
