"""What scores say: their metrics, and what those mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...analysis.curves.summary import ScoreSummary
from ...analysis.explain.score_workings import ScoreWorking
from ...core.counts import Counts
from ...metrics import formula
from ..document import Block, Document, Heading, Row, Step, Table, Text, Working
from ..locale import Locale, amount, number, percent
from .matrix import account, estimate_cell
from .report import estimates_table, finding_blocks, missing_intervals

_MOST_CLASSES = 12


def score_account(counts: Counts, locale: Locale) -> Text:
    """The account of the rows. It leaves out the threshold, on which no metric of scores depends."""
    return Text(account(counts.with_meta(decision=None), locale))


def score_blocks(summary: ScoreSummary, locale: Locale) -> Iterator[Block]:
    """The metrics of the scores and, for a few scored classes, of each."""
    yield from overall_blocks(summary, locale)
    if 0 < len(summary.classes) <= _MOST_CLASSES:
        yield class_table(summary, locale)


def overall_blocks(summary: ScoreSummary, locale: Locale) -> Iterator[Block]:
    many = len(summary.scores.columns) > 2
    yield estimates_table(summary.metrics, locale, {"roc_auc": locale("scores.hand_till")} if many else None)
    if missing := locale.join(missing_intervals(summary.intervals, locale)):
        yield Text(missing, "quiet")
    if not summary.scores.probabilities:
        yield Text(locale("scores.not_probabilities"), "quiet")
    if summary.binning_error is not None:
        yield Text(locale("scores.binned", error=f"{summary.binning_error:.2g}"))


def class_table(summary: ScoreSummary, locale: Locale) -> Table:
    names = list(next(iter(summary.classes.values())))
    rows: list[Row] = [
        [locale.name(label), *(estimate_cell(estimate, locale) for estimate in metrics.values())]
        for label, metrics in summary.classes.items()
    ]
    return Table([locale("word.class"), *map(locale.metric, names)], rows, sortable=True)


def curves_document(summary: ScoreSummary, counts: Counts, locale: Locale) -> Document:
    blocks = [score_account(counts, locale), *score_blocks(summary, locale)]
    blocks.append(Text(locale("report.intervals", level=summary.level), "quiet"))
    return Document(locale("title.scores"), [*blocks, *finding_blocks(summary.findings, locale)])


def score_explanation(workings: Sequence[ScoreWorking], counts: Counts, locale: Locale) -> Document:
    blocks = [score_working(worked, locale) for worked in workings]
    return Document(locale("title.explanation"), [score_account(counts, locale), *blocks])


def with_scores(
    compose: Callable[[Locale], Document], workings: Sequence[ScoreWorking], locale: Locale
) -> Document:
    """Another explanation, followed by that of the scores."""
    first, blocks = compose(locale), [score_working(worked, locale) for worked in workings]
    return first._replace(blocks=[*first.blocks, Heading(locale("title.scores")), *blocks])


def score_working(worked: ScoreWorking, locale: Locale) -> Working:
    metric, base, k, value, total, sizes, over_classes = worked
    base = "hand_till" if over_classes and base == "roc_auc" else base
    total_key = "hand_till_total" if base == "hand_till" else "class_total"
    words = {
        "total": locale(f"scores.{total_key}" if over_classes else f"scored.{base}.total", k=k),
        **{name: locale(f"word.{name}") for name in sizes if len(name) > 1},
    }
    numbers = {
        name: amount(x, False) if x % 1 == 0 else number(x) for name, x in {"total": total, **sizes}.items()
    }
    says = locale(
        "scores.undefined" if np.isnan(value) else f"scored.{base}.says", percent=percent(value), k=k
    )
    tree = formula.parse(f"total / ({' * '.join(sizes)})")
    return Working(locale.metric(metric), [Step(tree, words), Step(tree, numbers)], number(value), says)
