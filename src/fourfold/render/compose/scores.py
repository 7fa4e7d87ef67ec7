"""What scores say: their metrics, what those mean, and a chosen threshold."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...analysis.curves import ScoreSummary
from ...analysis.intervals import Estimator
from ...analysis.scoring import ScoreEstimator, default_queries
from ...analysis.tuning import FOLDS, Choice
from ...counts import Counts
from ...metrics import formula
from ...metrics.catalogue import Query, find
from ...metrics.score_names import ScoreQuery
from ...scores import Scores
from ..document import Block, Cell, Document, Heading, Points, Step, Table, Text, Working
from ..voice import Voice, amount, capital, number, percent
from .matrix import account, estimate_cell, matrix_table
from .report import estimates_table, finding_blocks

_MOST_CLASSES = 12


def score_account(counts: Counts, voice: Voice) -> Text:
    """The rows, without the threshold that only a matrix depends on."""
    return Text(
        account(
            replace(counts, notes=tuple(x for x in counts.notes if x.code not in ("threshold", "argmax"))),
            voice,
        )
    )


def score_blocks(summary: ScoreSummary, voice: Voice, most: int = _MOST_CLASSES) -> Iterator[Block]:
    yield Heading(voice("title.scores"))
    many = len(summary.scores.columns) > 2
    yield estimates_table(summary.metrics, voice, {"roc_auc": voice("scores.hand_till")} if many else None)
    if not summary.scores.probabilities:
        yield Text(voice("scores.not_probabilities"), "quiet")
    if summary.binning_error is not None:
        yield Text(voice("scores.binned", error=f"{summary.binning_error:.2g}"))
    if 0 < len(summary.classes) <= most:
        names = list(next(iter(summary.classes.values())))
        rows: list[list[Cell | str]] = [
            [voice.name(label), *(estimate_cell(estimate, voice) for estimate in metrics.values())]
            for label, metrics in summary.classes.items()
        ]
        yield Table([voice("word.class"), *map(voice.metric, names)], rows, sortable=True)


def curves_document(summary: ScoreSummary, counts: Counts, voice: Voice) -> Document:
    blocks = [score_account(counts, voice), *list(score_blocks(summary, voice))[1:]]
    blocks.append(Text(voice("report.intervals", level=summary.level), "quiet"))
    return Document(voice("title.scores"), [*blocks, *finding_blocks(summary.findings, voice)])


def score_explanation(
    scores: Scores, counts: Counts, queries: Sequence[ScoreQuery], voice: Voice
) -> Document:
    blocks = score_workings(scores, counts, queries or default_queries(scores), voice)
    return Document(voice("title.explanation"), [score_account(counts, voice), *blocks])


def with_scores(
    compose: Callable[[Voice], Document],
    scores: Scores,
    counts: Counts,
    queries: Sequence[ScoreQuery],
    voice: Voice,
) -> Document:
    """Another explanation, followed by that of the scores."""
    first = compose(voice)
    workings = score_workings(scores, counts, queries or default_queries(scores), voice)
    return first._replace(blocks=[*first.blocks, Heading(voice("title.scores")), *workings])


def score_workings(
    scores: Scores, counts: Counts, queries: Sequence[ScoreQuery], voice: Voice
) -> Iterator[Working]:
    """Each metric as a total over what it counts (pairs, positives, rows or classes), divided by their number."""
    estimator = ScoreEstimator(scores, counts)
    for query in queries:
        value, ranking = estimator.value(query), estimator.single(query)
        sizes = {"N": float(counts.n)}
        if query.base not in ("log_loss", "brier", "calibration_error", "top_k_accuracy"):
            if ranking is None:
                sizes = {"K": float(sum(bool(r.positive.total) for r in scores.columns.values()))}
                sizes = {"N": float(counts.n)} if query.base == "weighted_roc_auc" else sizes
            elif query.base == "average_precision":
                sizes = {"positives": ranking.positive.total}
            else:
                sizes = {"positives": ranking.positive.total, "negatives": ranking.negative.total}
        over_classes = ranking is None and query.base not in (
            "log_loss",
            "brier",
            "calibration_error",
            "top_k_accuracy",
        )
        tree = formula.parse(f"total / ({' * '.join(sizes)})")
        total = (
            voice("scores.class_total") if over_classes else voice(f"scored.{query.base}.total", k=query.k)
        )
        words = {"total": total, **{name: voice(f"word.{name}") for name in sizes if len(name) > 1}}
        summed = round(value * float(np.prod(list(sizes.values()))), 4)
        numbers = {
            name: amount(x, False) if x % 1 == 0 else number(x)
            for name, x in {"total": summed, **sizes}.items()
        }
        key = "hand_till" if over_classes and query.base == "roc_auc" else query.base
        says = (
            voice("scores.undefined")
            if np.isnan(value)
            else voice(f"scored.{key}.says", percent=percent(value), k=query.k)
        )
        yield Working(voice.metric(query.name), [Step(tree, words), Step(tree, numbers)], number(value), says)


def shown_queries(choice: Choice) -> list[Query]:
    goal = choice.goal
    asked = [
        *(find(requirement.metric) for requirement in goal.requirements),
        *([goal.objective] if goal.objective else []),
    ]
    return list(
        {
            query.name: query for query in (*asked, *map(find, ("precision", "recall", "specificity", "f1")))
        }.values()
    )


def shortfall(choice: Choice, voice: Voice) -> str:
    reasons = [
        voice(
            "threshold.needs" if needed else "threshold.out_of_reach",
            requirement=requirement.text,
            needed=needed,
            counted=counted,
            kind=looked_at(requirement.metric, voice) if of_share else voice("word.all_rows"),
        )
        for requirement, needed, counted, of_share in choice.needed
    ]
    return voice.join([voice("threshold.unsupported"), *reasons, voice("threshold.nearest")])


def looked_at(metric: str, voice: Voice) -> str:
    """The rows that a metric is a share of."""
    name = metric.partition("[")[0]
    query = find(name)
    kind = {
        "recall": "positives",
        "fnr": "positives",
        "specificity": "negatives",
        "fpr": "negatives",
        "precision": "flagged",
        "fdr": "flagged",
    }
    return voice(
        f"word.{kind.get(query.metric.name, 'counted_rows') if not query.average else 'counted_rows'}"
    )


def threshold_document(choice: Choice, voice: Voice) -> Document:
    goal, counts = choice.goal, choice.counts
    if goal.objective is not None:
        aim = voice("threshold.lowest" if goal.lowest else "threshold.highest", metric=goal.objective)
    else:
        assert goal.costs is not None
        aim = voice("threshold.cheapest", fp=amount(goal.costs[0]), fn=amount(goal.costs[1]))
    blocks: list[Block] = [] if choice.supported else [Text(shortfall(choice, voice), "inconclusive")]
    rule = voice("threshold.rule", label=counts.positive, threshold=repr(choice.threshold))
    blocks.append(Text(voice.join([rule, aim if choice.supported else ""]), "lead"))
    points = [
        voice(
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
        score_account(counts, voice),
        matrix_table(counts, voice),
    ]
    queries = shown_queries(choice)
    tables = [counts, *([choice.cross_fitted] if choice.cross_fitted else [])]
    columns = [Estimator(table).estimates(queries) for table in tables]
    rows: list[list[Cell | str]] = [
        [voice.metric(query), *(estimate_cell(column[at], voice) for column in columns)]
        for at, query in enumerate(queries)
    ]
    if goal.costs:
        cost = find(f"({goal.costs[0]!r} * FP + {goal.costs[1]!r} * FN) / N")
        rows.insert(
            0,
            [
                voice("threshold.cost"),
                *(estimate_cell(Estimator(table).estimate(cost), voice) for table in tables),
            ],
        )
    blocks.append(
        Table(["", voice("threshold.optimistic"), voice("threshold.cross_fitted")][: len(tables) + 1], rows)
    )
    small = (
        voice("threshold.cross_fitted_says", folds=FOLDS)
        if choice.cross_fitted
        else voice("threshold.no_folds")
    )
    blocks.append(Text(voice.join([capital(small), voice("report.intervals", level=0.95)]), "quiet"))
    return Document(voice("title.threshold"), blocks)
