"""A multilabel report and its explanation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...analysis.explain.score_workings import ScoreWorking
from ...analysis.matrix.summary import TABLE
from ...analysis.multilabel import AVERAGES, MultilabelSummary
from ...core.patterns import Patterns
from ...metrics.cells import Margins
from ..document import Block, Document, Row, Table, Text
from ..locale import Locale
from .matrix import count_cell, estimate_row, provenance
from .report import average_rows, class_figures, estimates_table, finding_blocks
from .scores import score_working

_MOST_LABELS = 20


def about(patterns: Patterns, locale: Locale) -> Text:
    """How many rows and labels there are, and what was left out."""
    size = locale("multilabel.rows", rows=patterns.rows, size=len(patterns.labels))
    return Text(locale.join([size, *provenance(patterns.meta.left_out, patterns.meta.remarks, locale)]))


def label_blocks(summary: MultilabelSummary, locale: Locale, most: int) -> Iterator[Block]:
    shown, margins, support = summary.weakest(most), summary.margins, summary.support
    cells = Margins._fields[: 5 if np.any(margins.UN) else 4]
    names = [locale.name(label) for label in summary.patterns.labels]
    four: list[Row] = [
        [names[at], *(count_cell(float(part[at])) for part in margins[: len(cells)])] for at in shown
    ]
    figures = class_figures(summary.labels, TABLE)
    rows = [estimate_row(names[at], float(support[at]), figures[at], locale) for at in shown]
    foot = average_rows(summary.metrics, AVERAGES, locale)
    yield Table([locale("word.label"), *cells], four, sortable=True)
    yield Table(
        [locale("word.label"), locale("word.support"), *map(locale.metric, TABLE)], rows, foot, sortable=True
    )
    if len(shown) < len(names):
        yield Text(locale("multilabel.weakest_only", shown=len(shown), size=len(names)), "quiet")
    yield estimates_table({name: summary.metrics[name] for name in ("exact_match", "hamming_loss")}, locale)
    yield Text(
        locale.join([locale("report.intervals", level=summary.level), locale("multilabel.small_print")]),
        "quiet",
    )


def multilabel_document(summary: MultilabelSummary, locale: Locale, most: int = _MOST_LABELS) -> Document:
    blocks = [
        about(summary.patterns, locale),
        *label_blocks(summary, locale, most),
        *finding_blocks(summary.findings, locale),
    ]
    return Document(locale("title.multilabel"), blocks)


def working_blocks(workings: Sequence[ScoreWorking], locale: Locale) -> list[Block]:
    return [*(score_working(worked, locale) for worked in workings), Text(locale("multilabel.averages"))]


def multilabel_explanation(patterns: Patterns, workings: Sequence[ScoreWorking], locale: Locale) -> Document:
    return Document(locale("title.explanation"), [about(patterns, locale), *working_blocks(workings, locale)])
