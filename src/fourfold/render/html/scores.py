"""Scores on a page: their metrics, and the curves and threshold slider of the positive class."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...analysis.curves.round_thresholds import FEWEST_ROWS
from ...analysis.curves.summary import AXES
from ...analysis.page.scores import SLIDER_METRICS, ClassCurves, PageScores, Slider
from ...core.labels import Label
from ..charts import score_chart
from ..document import Block, Chart, Document, ForClasses, Heading, Table, Text, Widget, charts_widget
from ..locale import Locale, percent, short_number
from ..sections.matrix import number_cell, own_cells, role_under
from ..sections.report import finding_blocks
from ..sections.scores import class_table, overall_blocks, score_account, score_working
from .charts import frame_of
from .states import States
from .switch import NONE, by_positive_class, switch

_MOST_LISTED = 2000


def curves_page(scores: PageScores, locale: Locale) -> Document:
    summary, counts = scores.summary, scores.counts
    auc = summary.metrics["roc_auc"]
    figure = locale("page.auc", value=auc.value, span=locale.span(auc.low, auc.high), level=summary.level)
    says = locale(
        f"scored.{'hand_till' if summary.hand_till_terms else 'roc_auc'}.says", percent=percent(auc.value)
    )
    blocks: list[Block] = [
        Text(locale.join([figure, says]) if auc.value == auc.value else locale("scores.undefined"), "lead"),
        score_account(counts, locale),
        *finding_blocks(summary.findings, locale),
        Heading(locale("title.scores")),
        *score_sections(scores, locale),
    ]
    if scores.together:
        names = {index: locale.class_name(counts, index) for index in sorted(scores.classes)}
        start = NONE if counts.positive_index is None else counts.positive_index
        blocks.append(switch(locale("page.curves_of"), {NONE: locale("page.no_class"), **names}, start))
    return Document(locale("title.scores"), blocks)


def score_sections(scores: PageScores, locale: Locale) -> Iterator[Block]:
    summary = scores.summary
    label = summary.shown[-1]
    if not summary.classes:
        yield Text(locale("page.scores_about", label=label), "quiet")
    yield from overall_blocks(summary, locale)
    if 0 < len(summary.classes) <= _MOST_LISTED:
        yield _class_table(scores, locale)
    yield from (score_working(worked, locale) for worked in scores.workings)
    yield Heading(locale("page.curves"))
    cases = {index: list(_class_blocks(own, scores, locale)) for index, own in scores.classes.items()}
    if scores.together:
        charts = charts_widget(*(score_chart(found, locale) for found in scores.together))
        cases[NONE] = [Text(locale("page.choose_curve"), "quiet"), charts]
        yield from by_positive_class(
            cases, [Text(locale("page.no_curve", shown=len(scores.classes))), charts]
        )
    else:
        ((index, blocks),) = cases.items()
        yield ForClasses(Text(locale("page.score_stays", label=label), "notice"), (index, NONE), others=True)
        yield from blocks
    yield Text(locale("page.rows_a_step", least=FEWEST_ROWS), "quiet")


def _class_table(scores: PageScores, locale: Locale) -> Table:
    """Each class's figures, with the terms of the Hand-Till sum that is worked out below."""
    labels, table = list(scores.summary.classes), class_table(scores.summary, locale)
    table = table._replace(cells=own_cells(scores.counts.positions[label] for label in labels))
    if not (by_class := scores.summary.hand_till_terms):
        return table
    terms = [by_class.get(label, float("nan")) for label in labels]
    rows = [[*row, number_cell(x, locale)] for row, x in zip(table.rows, terms, strict=True)]
    return table._replace(header=[*table.header, locale("scores.hand_till_term")], rows=rows)


def _class_blocks(own: ClassCurves, scores: PageScores, locale: Locale) -> Iterator[Block]:
    charts = [score_chart(found, locale) for found in own.curves]
    if slider := own.slider:
        binned = scores.summary.binning_error is not None
        says = [
            locale("page.slider_says", label=own.label),
            locale(f"page.slider_{slider.relation}") if slider.relation else "",
            locale("page.binned_counts") if binned else "",
        ]
        yield Text(locale.join(says), "quiet")
        yield _slider(slider, own.label, charts[:2], "≈ " if binned else "", locale)
    yield charts_widget(*(charts[2:] if slider else charts))


def _slider(slider: Slider, label: Label, charts: Sequence[Chart], about: str, locale: Locale) -> Widget:
    """The slider, with the two curves on which its point moves. `about` goes before each count."""
    rates = {name: values.tolist() for name, values in slider.rates.values.items()}
    markers = {
        chart.key: [
            f"translate({x:.1f} {y:.1f})"
            for x, y in frame_of(chart).points(*map(rates.__getitem__, AXES[chart.key]))
        ]
        for chart in charts
    }
    thresholds, positive = list(map(short_number, slider.thresholds)), slider.labels.index(label)
    return Widget(
        "slider",
        {
            "states": States(slider.rates, slider.start, locale, threshold=thresholds, **markers),
            "charts": charts,
            "names": list(map(locale.name, slider.labels)),
            "roles": [[role_under(positive, truth, pred) for pred in (0, 1)] for truth in (0, 1)],
            "metrics": SLIDER_METRICS,
            "about": about,
        },
    )
