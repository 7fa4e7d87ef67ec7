"""The report: the matrix, each class, the overall figures, groups and findings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...analysis.intervals.estimator import Estimate, Interval
from ...analysis.matrix.confusions import Outline
from ...analysis.matrix.summary import TABLE, Summary
from ...core.mass import Array
from ...core.meta import Note
from ...metrics.catalogue import AVERAGES, Query
from ..document import Block, Cell, Document, Heading, Points, Row, Table, Text
from ..locale import Locale
from .matrix import account, estimate_cell, estimate_row, outline_blocks, own_cells

_MOST_LINES = 20
_WEAKEST = 8
MOST_ON_PAGE = 2000
_AVERAGED = [f"{average}_{name}" for average in AVERAGES for name in TABLE]


def is_crowded(summary: Summary, sections: int) -> bool:
    """Whether the printed report has both many classes and further sections, so that each part must be brief."""
    return summary.counts.k > _MOST_LINES and sections > 0


def report_document(
    summary: Summary,
    matrix: Outline,
    locale: Locale,
    lead: Sequence[Block],
    sections: Sequence[Block],
    whole: bool = False,
) -> Document:
    """The report as text. Of many classes it shows only the weakest, unless `whole` asks for all."""
    counts = summary.counts
    if whole:
        pairs, classes, findings = None, MOST_ON_PAGE, None
    elif is_crowded(summary, len(sections)):
        pairs, classes, findings = 4, 4, 2
    else:
        pairs, classes, findings = 8, _WEAKEST, 6 if counts.k > _MOST_LINES else None
    locale = locale.for_amounts(counts.weighted)
    blocks: list[Block] = [*lead, Text(account(counts, locale)), *outline_blocks(matrix, locale, pairs)]
    blocks += class_blocks(summary, locale, classes)
    blocks += [overall_table(summary, locale), Text(small_print(summary, locale), "quiet"), *sections]
    return Document(locale("title.report"), [*blocks, *finding_blocks(summary.findings, locale, findings)])


def diagnostic_document(
    summary: Summary, matrix: Outline, locale: Locale, lead: Sequence[Block], sections: Sequence[Block]
) -> Document:
    """The measures of a diagnostic test are in the `lead`, and take the place of the usual tables."""
    locale = locale.for_amounts(summary.counts.weighted)
    asked = {name: summary.metrics[name] for name in summary.asked if name in summary.metrics}
    blocks = [Text(account(summary.counts, locale)), *outline_blocks(matrix, locale, 8), *lead]
    blocks += [estimates_table(asked, locale, None, summary.queries)] if asked else []
    return Document(locale("title.report"), [*blocks, *sections, *finding_blocks(summary.findings, locale)])


def verdict(summary: Summary, locale: Locale) -> str:
    """The result in two or three plain sentences."""
    counts, metrics, skill = summary.counts, summary.metrics, summary.skill
    locale = locale.for_amounts(counts.weighted)
    if not counts.counts_negatives:
        rates = {name: metrics[f"micro_{name}"].value for name in ("precision", "recall")}
        f1 = metrics["micro_f1"]
        units = locale(f"unit.{counts.meta.unit}")
        return locale("verdict.found", units=units, level=summary.level, **rates, **f1._asdict())
    accuracy, baseline = metrics["accuracy"], metrics["no_information_rate"].value
    facts = {"rows": counts.rows, "level": summary.level, **accuracy._asdict()}
    parts = [locale("verdict.accuracy", **facts)]
    if summary.true_classes > 1:
        majority = {"baseline": baseline, "label": counts.labels[summary.majority]}
        parts.append(locale(f"verdict.{skill.against_majority}", **majority, **skill._asdict()))
        if skill.beats_guessing and skill.against_majority in ("near", "below"):
            parts.append(locale("verdict.beats_guessing", **skill._asdict()))
    positive, recalls = counts.positive_index, summary.classes["recall"].value
    if positive is not None and not np.isnan(metrics["precision"].value + metrics["recall"].value):
        shares = {name: metrics[name].value for name in ("precision", "recall")}
        parts.append(locale("verdict.positive", label=counts.labels[positive], **shares))
    elif accuracy.value < 1:
        worst = summary.weakest[0]
        parts.append(locale("verdict.weakest", label=counts.labels[worst], recall=float(recalls[worst])))
    return locale.join(parts)


def class_blocks(summary: Summary, locale: Locale, most: int = MOST_ON_PAGE) -> Iterator[Block]:
    counts = summary.counts
    every = [at for at in range(counts.k) if counts.counts_negatives or at != counts.background_index]
    shown = every
    if counts.k > max(_MOST_LINES, most):
        shown = summary.weakest[:most]
        if counts.positive_index is not None and counts.positive_index not in shown:
            shown.insert(0, counts.positive_index)
    asked = [name for name in summary.asked if name in summary.classes and name not in summary.metrics]
    names = list(dict.fromkeys([*TABLE, *asked]))
    figures, support = class_figures(summary.classes, names), summary.support.tolist()
    rows = [estimate_row(locale.class_name(counts, at), support[at], figures[at], locale) for at in shown]
    # Micro averages only repeat accuracy, unless answers are missing or of a class that is never true.
    with_micro = counts.k > 2 or counts.unanswered or counts.background_index is not None
    averages = average_rows(summary.metrics, [x for x in AVERAGES if with_micro or x != "micro"], locale)
    foot = [[*row, *[""] * (len(names) - len(TABLE))] for row in averages]
    header = [
        locale("word.class"),
        locale("word.support"),
        *(locale.metric(summary.queries[name]) for name in names),
    ]
    yield Table(header, rows, foot, sortable=True, cells=own_cells(shown))
    if len(shown) < len(every):
        yield Text(locale("report.weakest_only", shown=most, classes=counts.k), "quiet")


def class_figures(by_class: Mapping[str, Estimate], names: Sequence[str]) -> Array:
    """For each class, the (value, low, high) of each named metric."""
    return np.array([by_class[name] for name in names]).transpose(2, 0, 1)


def average_rows(metrics: Mapping[str, Estimate], averages: Sequence[str], locale: Locale) -> list[Row]:
    """The foot of a table of classes or labels."""
    return [
        estimate_row(locale(f"word.{x}"), None, (metrics[f"{x}_{name}"] for name in TABLE), locale)
        for x in averages
    ]


def overall_table(summary: Summary, locale: Locale) -> Table:
    chosen = {
        name: summary.metrics[name] for name in (*summary.headline, *summary.asked) if name in summary.metrics
    }
    if "accuracy" not in summary.headline:
        return estimates_table(chosen, locale, None, summary.queries)
    baseline = summary.metrics["no_information_rate"].value
    remark = locale("report.baseline", label=summary.counts.labels[summary.majority], value=baseline)
    return estimates_table(chosen, locale, {"accuracy": remark}, summary.queries)


def estimates_table(
    estimates: Mapping[str, Estimate],
    locale: Locale,
    remarks: Mapping[str, str] | None = None,
    queries: Mapping[str, Query] | None = None,
) -> Table:
    rows: list[Row] = [
        [
            locale.metric((queries or {}).get(name, name)),
            estimate_cell(estimate, locale),
            *([Cell("", remarks.get(name, ""))] if remarks else []),
        ]
        for name, estimate in estimates.items()
    ]
    return Table([""] * len(rows[0]), rows)


def small_print(summary: Summary, locale: Locale) -> str:
    counts, true = summary.counts, summary.true_classes
    shown = [name for name in (*summary.headline, *summary.asked, *_AVERAGED) if name in summary.intervals]
    missing = missing_intervals({name: summary.intervals[name] for name in shown}, locale)
    parts = [locale("report.intervals", level=summary.level), *missing]
    if counts.meta.background is not None:
        parts.append(locale("report.background", label=counts.meta.background))
    elif true < counts.k:
        parts.append(locale("report.averaged_over", classes=true, total=counts.k))
    if not counts.counts_negatives:
        return locale.join([*parts, locale("report.no_negatives")])
    reasons = [
        locale(f"report.undefined_{name}")
        for name in TABLE[:2]
        if np.isnan(summary.classes[name].value).any()
    ]
    if np.isnan(summary.metrics["mcc"].value):
        reasons.append(locale("report.undefined_mcc"))
    return locale.join([*parts, *reasons])


def missing_intervals(intervals: Mapping[str, Interval], locale: Locale) -> Iterator[str]:
    """For each reason why a figure that should have an interval has none, a sentence that names those figures."""
    for reason in ("sparse", "one_cluster"):
        if titles := [locale.metric(name) for name, x in intervals.items() if x.reason == reason]:
            yield locale(f"report.no_interval_{reason}", metrics=locale.series(titles[:3], len(titles)))


def finding_blocks(findings: Sequence[Note], locale: Locale, most: int | None = None) -> Iterator[Block]:
    if findings:
        yield Heading(locale("title.findings"))
        yield Points([locale.finding(finding) for finding in findings[:most]], "finding")
        if most and len(findings) > most:
            yield Text(locale("report.more_findings", more=len(findings) - most), "quiet")
