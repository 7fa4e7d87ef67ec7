"""An estimate for all the rows: the corrected figures, how they came about, and what to label next."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

from ...analysis.estimate.cell_counts import CellCount
from ...analysis.estimate.estimator import PartialEstimator
from ...analysis.estimate.rows import VERDICT
from ...analysis.estimate.summary import Corrected, EstimateSummary, Term, Worked
from ...analysis.intervals.estimator import Estimate
from ...analysis.matrix.confusions import MOST_PRINTED
from ...core.keys import GroupName
from ...metrics import formula
from ..document import Block, Cell, Document, Heading, Row, Step, Table, Text, Working
from ..locale import Locale, amount, number
from .matrix import (
    count_cell,
    estimate_cell,
    estimate_row,
    matrix_table,
    number_cell,
    positive_sentence,
    provenance,
    unsettled_note,
)

_MOST_CELLS = 16


def estimate_document(summary: EstimateSummary, locale: Locale, full: bool = False) -> Document:
    """With `full`, every cell is listed."""
    estimator = summary.estimator
    blocks: list[Block] = [
        Text(verdict(summary, locale), "lead"),
        Text(_account(estimator, locale)),
        *corrected_blocks(summary.metrics, estimator, locale),
        *_equal_labels(summary, locale),
        *_classes(summary, locale),
        *group_blocks(summary.groups, summary.metrics, estimator, locale),
        Heading(locale("estimate.working")),
        *_cells(summary, locale, len(summary.cells) if full else _MOST_CELLS),
        *(_working(x, summary, locale) for x in summary.workings),
        Text(locale("estimate.assumes" if estimator.population is None else "estimate.assumes_population")),
        *_matrices(summary, locale),
    ]
    return Document(locale("title.estimate"), blocks)


def lead(figure: Corrected, level: float, locale: Locale) -> list[str]:
    """Sentences on one metric: its estimate, then what it would be uncorrected."""
    value, low, high = figure.estimate
    if math.isnan(low):
        key = "lead_undefined" if math.isnan(value) else "lead_alone"
    else:
        key = "lead_unsettled" if math.isnan(value) else "lead"
    parts = [
        locale(f"estimate.{key}", metric=figure.query, value=value, level=level, span=locale.span(low, high))
    ]
    others = {"naive": figure.naive.value, "by_judge": figure.by_judge}
    return parts + [
        locale(f"estimate.lead_{name}", value=x) for name, x in others.items() if not math.isnan(x)
    ]


def verdict(summary: EstimateSummary, locale: Locale) -> str:
    figure = summary.metrics[summary.focus]
    predicted = (
        [] if math.isnan(summary.predicted) else [locale("estimate.lead_predicted", value=summary.predicted)]
    )
    return locale.join([*lead(figure, summary.estimator.level, locale), *predicted])


def _account(estimator: PartialEstimator, locale: Locale) -> str:
    counts = estimator.counts
    if estimator.population is None:
        parts = [
            locale(
                "estimate.rows", rows=estimator.rows, labelled=counts.rows, share=counts.rows / estimator.rows
            )
        ]
    else:
        parts = [locale("estimate.sampled", labelled=counts.rows, size=_size(estimator.population.sum()))]
    return locale.join(
        [*parts, positive_sentence(counts, locale), *provenance(counts.left_out, counts.notes, locale)]
    )


def corrected_blocks(
    metrics: Mapping[str, Corrected], estimator: PartialEstimator, locale: Locale
) -> Iterator[Block]:
    """The corrected figures beside the uncorrected ones, and a note if some cells have no label."""
    judged = estimator.sample.judged is not None
    rows: list[Row] = [
        [
            locale.metric(x.query),
            estimate_cell(x.estimate, locale),
            estimate_cell(x.naive, locale),
            *[number_cell(x.by_judge, locale)] * judged,
        ]
        for x in metrics.values()
    ]
    yield Table(
        ["", *(locale(f"estimate.{x}") for x in ("corrected", "naive", "by_judge")[: 2 + judged])], rows
    )
    unsettled = unsettled_note((x.estimate for x in metrics.values()), locale)
    yield Text(locale.join([locale("report.intervals", level=estimator.level), unsettled]), "quiet")
    if cells := int(estimator.sample.unseen.sum()):
        yield Text(locale("note.unseen", cells=cells, share=estimator.sample.unseen_share))


def _equal_labels(summary: EstimateSummary, locale: Locale) -> Iterator[Block]:
    estimator, labelled = summary.estimator, summary.estimator.counts.rows
    if summary.worth is None or (estimator.population is None and labelled == estimator.rows):
        return
    query, equal = summary.worth
    parts = [locale("estimate.worth", metric=query, labelled=labelled, equal=equal)]
    if estimator.population is None and equal > 1.05 * labelled:
        source = "verdicts" if estimator.sample.judged is None else "judge"
        parts.append(locale(f"estimate.worth_{source}", more=equal - labelled))
    yield Text(locale.join(parts))


def _size(value: float) -> str:
    return amount(round(value) if abs(value) >= 100 else value)


def _total_cell(estimate: Estimate) -> Cell:
    span = "" if math.isnan(estimate.low) else f"{_size(estimate.low)}–{_size(estimate.high)}"
    return Cell(_size(estimate.value), span, numbers=tuple(estimate))


def _classes(summary: EstimateSummary, locale: Locale) -> Iterator[Block]:
    if not summary.classes:
        return
    counts, names = summary.estimator.counts, [x for x in summary.classes[0].metrics if x != "support"]
    rows: list[Row] = [
        [locale.class_name(counts, x.label), *(estimate_cell(x.metrics[name], locale) for name in names)]
        for x in summary.classes
    ]
    yield Table([locale("word.class"), *map(locale.metric, names)], rows, sortable=True)
    if summary.estimator.population is not None:
        rows = [
            [
                locale.class_name(counts, x.label),
                _total_cell(x.metrics["support"]),
                Cell(_size(x.error), numbers=(x.error,)),
            ]
            for x in summary.classes
        ]
        yield Table([locale("word.class"), locale("estimate.total"), locale("estimate.standard_error")], rows)
    if len(summary.classes) < counts.k:
        yield Text(locale("estimate.classes_shown", shown=len(summary.classes), classes=counts.k), "quiet")


def group_blocks(
    groups: Mapping[GroupName, Mapping[str, Estimate]],
    whole: Mapping[str, Corrected],
    estimator: PartialEstimator,
    locale: Locale,
    title: Callable[[str], Block] = Heading,
) -> Iterator[Block]:
    """Each group's estimates of some of the metrics of the `whole`, under a `title`."""
    if not groups:
        return
    parts, by = estimator.groups, _by(estimator)
    names = list(next(iter(groups.values())))
    rows = [
        estimate_row(locale.group(group), parts[group].counts.rows, metrics.values(), locale)
        for group, metrics in groups.items()
    ]
    yield title(locale("estimate.groups", by=by))
    titles = [locale.metric(whole[name].query) for name in names]
    yield Table([by, locale("estimate.labelled"), *titles], rows, sortable=True)
    if len(rows) < len(parts):
        yield Text(locale("estimate.groups_shown", shown=len(rows), groups=len(parts)), "quiet")


def _by(estimator: PartialEstimator) -> str:
    return " / ".join(estimator.table.names("group"))


def _cells(summary: EstimateSummary, locale: Locale, most: int) -> Iterator[Block]:
    estimator, groups = summary.estimator, list(summary.estimator.groups)
    verdicts = estimator.table.columns.get(VERDICT)
    shown = summary.cells.main(most)

    def line(cell: CellCount) -> Row:
        return [
            locale.class_name(estimator.counts, cell.pred),
            *([locale.name(verdicts.values[cell.judge])] if verdicts else []),
            *([locale.group(groups[cell.group])] if groups else []),
            *map(count_cell, (cell.size, cell.labelled, cell.right, cell.weight, cell.wanted)),
        ]

    keys = [
        locale("word.pred"),
        *[locale("estimate.judge")] * bool(verdicts),
        *[_by(estimator)] * bool(groups),
    ]
    size = locale("word.rows" if estimator.population is None else "estimate.size")
    titles = [size, *(locale(f"estimate.{x}") for x in ("labelled", "right", "weight", "wanted"))]
    yield Table([*keys, *titles], list(map(line, shown)), left=len(keys), sortable=True)
    small = [locale("estimate.cells")]
    if len(shown) < len(summary.cells):
        small.append(locale("estimate.cells_shown", shown=len(shown), cells=len(summary.cells)))
    if pooled := estimator.sample.pooled:
        small.append(locale("estimate.pooled", cells=pooled))
    if budget := int(summary.cells.wanted.sum()):
        small.append(locale("estimate.next", budget=budget, metric=summary.metrics[summary.focus].query))
    yield Text(locale.join(small), "quiet")


def _working(worked: Worked, summary: EstimateSummary, locale: Locale) -> Working:
    words: dict[str, str] = {}

    def named(value: float) -> str:
        words[name := f"x{len(words)}"] = amount(value, grouped=False)
        return name

    def added(terms: Sequence[Term]) -> str:
        return " + ".join("{} * ({} / {})".format(*map(named, term)) for term in terms)

    below = named(summary.estimator.sample.sizes.sum()) if worked.below is None else added(worked.below)
    step = Step(formula.parse(f"({added(worked.above)}) / ({below})"), words)
    return Working(
        locale.metric(worked.query), [step], number(summary.metrics[worked.query.name].estimate.value)
    )


def _matrices(summary: EstimateSummary, locale: Locale) -> Iterator[Block]:
    estimator = summary.estimator
    small = estimator.counts.k <= MOST_PRINTED
    if summary.judge_counts is not None:
        yield Heading(locale("estimate.judge_matrix"))
        if small:
            yield matrix_table(summary.judge_counts, locale)._replace(over=locale("estimate.judge"))
        figures = [
            locale("estimate.figure", metric=name, value=x.value, span=locale.span(x.low, x.high))
            for name, x in summary.judge.items()
            if not math.isnan(x.value)
        ]
        yield from [Text(locale("estimate.judge_figures", figures=locale.series(figures)))] * bool(figures)
    elif small:
        yield from (Heading(locale("estimate.labelled_matrix")), matrix_table(estimator.counts, locale))
    if small and not estimator.sample.unseen.any():
        yield from (Heading(locale("estimate.matrix")), matrix_table(estimator.matrix, locale, write=_size))
