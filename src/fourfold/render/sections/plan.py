"""A plan for a study: the rows to label, what that rests on, and how it changes with the power or width."""

from __future__ import annotations

from collections.abc import Iterator

from ...analysis.plan.sample_size import SampleSize
from ...analysis.plan.study import Answer, StudyPlan
from ..charts import round_ticks
from ..document import Block, Chart, Document, Line, Points, Row, Table, Text, charts_widget
from ..locale import Locale, amount, capital, signed
from .matrix import count_cell

_MOST_QUESTIONS = 12


def plan_sentence(answer: Answer, study: StudyPlan, locale: Locale) -> str:
    """What one question takes."""
    question, measured = answer.question, answer.question.expectation.measured
    value, baseline = measured.estimate.value, measured.baseline
    metric = locale.metric(question.metric)
    if baseline is None:
        expected = locale("plan.if_value", metric=question.metric, value=f"{value:.4g}".replace("inf", "∞"))
    else:
        values = {"first": f"{baseline:.4g}", "second": f"{baseline + value:.4g}", "change": signed(value)}
        expected = locale("plan.if_change", metric=question.metric, **values)
    return capital(
        locale(
            f"plan.{question.goal}",
            expected=expected,
            size=_size(answer, answer.size, locale),
            count=answer.count(answer.size),
            requirement=question.requirement and question.requirement.text,
            title=metric,
            aim=_aim(answer, question.aim),
            level=study.level,
        )
    )


def _size(answer: Answer, size: SampleSize, locale: Locale) -> str:
    count = answer.count(size)
    own = locale("plan.count", count=count, kind=locale(f"word.{answer.kind}", count=count))
    if answer.kind == "all_rows" or not answer.question.expectation.rows_known:
        return own
    return locale("plan.count_in_rows", own=own, rows=size.rows)


def _aim(answer: Answer, aim: float) -> str:
    return f"{aim * 100:.6g}%" if answer.question.requirement else f"{aim:.4g}"


def plan_document(study: StudyPlan, locale: Locale) -> Document:
    largest = study.largest
    lead = [locale("plan.lead", size=_size(largest, largest.size, locale))]
    if study.rows is None:
        sizes = dict.fromkeys(_size(own, own.size, locale) for own in study.largest_of_each_kind)
        lead = [locale("plan.lead", size=locale.series(list(sizes))), locale("plan.no_prevalence")]
    if study.more_rows is not None:
        lead.append(
            locale(
                "plan.more" if study.more_rows else "plan.enough", rows=study.more_rows, had=study.labelled
            )
        )
    shown = study.largest_first[:_MOST_QUESTIONS]
    points = [plan_sentence(answer, study, locale) for answer in shown]
    points += [locale("plan.cut", more=len(study.answers) - len(shown))] * (len(shown) < len(study.answers))
    blocks: list[Block] = [Text(locale.join(lead), "lead"), Points(points), _others(largest, locale)]
    return Document(
        locale("title.plan"), [*blocks, Text(locale.join(dict.fromkeys(_methods(study, locale))), "quiet")]
    )


def _others(answer: Answer, locale: Locale) -> Table:
    """The sizes at other powers or widths."""
    columns = [
        answer.kind,
        *["all_rows"] * (answer.kind != "all_rows" and answer.question.expectation.rows_known),
    ]
    rows: list[Row] = [
        [_aim(answer, aim), *map(count_cell, [answer.count(size), size.rows][: len(columns)])]
        for aim, size in answer.others
    ]
    return Table([_aim_title(answer, locale), *(locale(f"word.{kind}") for kind in columns)], rows)


def _aim_title(answer: Answer, locale: Locale) -> str:
    return locale("chart.plan_power" if answer.question.requirement else "chart.plan_width")


def _methods(study: StudyPlan, locale: Locale) -> Iterator[str]:
    for answer in study.answers:
        expectation = answer.question.expectation
        yield locale(f"plan.{answer.question.test}")
        yield from (locale(f"plan.{key}", share=expectation.discordant) for key in expectation.assumed)
        if answer.kind != "all_rows" and expectation.rows_known:
            yield locale("plan.on_average")
    if len(study.answers) > 1 and study.largest.question.requirement:
        yield locale("plan.each")


def plan_chart(answer: Answer, locale: Locale) -> Chart:
    """The power, or the width, against the size, with the planned size marked."""
    (x, y), question, count = answer.curve(), answer.question, answer.count(answer.size)
    top = 1.0 if question.requirement else max(y)
    name = question.requirement.text if question.goal == "requirement" and question.requirement else None
    lines = [
        Line(name or locale.metric(question.metric), x, y),
        Line(
            locale("chart.plan_mark", count=count),
            [0, count, count],
            [question.aim, question.aim, 0],
            guide=True,
        ),
    ]
    across = [(place, amount(place)) for place, _ in round_ticks(0, max(x))]
    titles = capital(locale(f"word.{answer.kind}")), capital(_aim_title(answer, locale))
    return Chart(locale("title.plan"), *titles, lines, (across, round_ticks(0, top)))


def plan_page(study: StudyPlan, locale: Locale) -> Document:
    document = plan_document(study, locale)
    chart = charts_widget(plan_chart(study.largest, locale))
    return document._replace(blocks=[*document.blocks, chart])
