"""Setting models against each other: paired where the rows are known, unpaired for finished results."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite
from numbers import Real
from typing import Any, Unpack

from ...analysis.compare.finished_results import FinishedResults
from ...analysis.compare.models import Models, SameRows, comparable
from ...analysis.compare.row_changes import Scope
from ...analysis.estimate.rows import JUDGE, all_rows, labelled_unevenly
from ...core.errors import InputError, one_of, quote
from ...core.table import CountTable
from ...read.long_table import keeps_order
from ...read.options import as_list
from ...stats.levels import check_level
from ..inputs.extra_columns import ExtraColumns
from ..inputs.options import ALREADY_COUNTED, Shared, group_columns, refuse_given
from ..measurable import Measurable
from ..result import Result
from .reading import ModelColumns, model_names, read_long, read_wide
from .result import Comparison


def compare(
    truth: Any = None,
    *preds: Any,
    score: Any = None,
    threshold: float | None = None,
    model: Any = None,
    models: Sequence[Any] | None = None,
    metric: str | Sequence[str] | None = None,
    metrics: str | Sequence[str] = (),
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    judge: Any = None,
    show: Any = None,
    features: Any = None,
    method: str = "auto",
    level: float = 0.95,
    lang: str = "en",
    **options: Unpack[Shared],
) -> Comparison:
    """Whether one model is really better than another on the same rows, by any metric.

    Args:
        truth: The true labels. Or a result, where two or more results alone are compared, unpaired.
        *preds: Two or more predictions, or one mapping from model name to predictions. With several files as `data`
            and at most one column named, each file is a model.
        score: Each model's scores for the positive class, in place of predictions.
        threshold: Makes predictions of the scores: positive means `score >= threshold`.
        model: For a long table, the column that names each row's model. `id=` names the item, and repeated runs of
            an item are one cluster.
        models: The models' names. For a long table, those to compare, in order.
        metric, metrics: One or more metrics or formulas, of which the first decides the winner. The default is
            "accuracy", or "roc_auc" for scores.
        judge: Where only some rows have a truth, a cheap label on every row, which sharpens the comparison; see
            `estimate`. Without it too, rows that were labelled unevenly are compared as estimates for all of them.
        show: Columns to list for some fixed and broken rows. Without it, no row is kept.
        features: Columns to search for slices on which the second model is worse than the first; see `slices`.
        method: "exact" gives McNemar's exact p-value in place of the mid-p.
        by, bins, level: As for `evaluate`.
        lang, **options: As for `confusion_matrix`.

    Returns:
        The difference with its interval and p-value, and the winner if there is one.

    Example:
        >>> result = compare([1, 1, 0, 0], [1, 0, 0, 1], [1, 1, 0, 1])
        >>> result.difference, result.fixed, result.broken, result.winner
        (0.25, 1, 0, None)
    """
    one_of("method", method, ("auto", "exact"))
    check_level(level)
    names = [name for given in (metric, metrics) if given is not None for name in as_list(given)]
    if isinstance(truth, Result):
        positive = options.pop("positive", None)
        refuse_given(
            ALREADY_COUNTED, score=score, threshold=threshold, model=model, judge=judge, by=by, bins=bins
        )
        refuse_given(ALREADY_COUNTED, show=show, features=features, **options)
        results = _finished([truth, *preds], models, positive)
        return Comparison.of(results, names or [results.default_metric], level, method, lang)
    if score is not None and preds:
        raise InputError("Compare either predictions or score=, not both.")
    if threshold is not None and (
        score is None or not isinstance(threshold, Real) or not isfinite(threshold)
    ):
        raise InputError(f"threshold= is a number that applies to score=, not {quote(threshold)} alone.")
    default = "roc_auc" if score is not None and threshold is None else "accuracy"
    scored = score is not None or any(comparable(name).metric.needs_scores for name in names)
    if scored and any(x is not None for x in (judge, show, features)):
        raise InputError("judge=, show= and features= need each model's predictions, and not scores.")
    extra = ExtraColumns.of(show, features, truth, options)
    answers = preds if score is None else (score,) if model is not None else _score_columns(score)
    groups = group_columns(by, bins, options)
    given = ModelColumns(
        truth, answers, "score" if scored else "pred", models, judge, groups, bins, extra.roles
    )
    source = read_wide(given, options) if model is None else read_long(given, model, options)
    table = source.table.drop(source.table.keys("id"))
    sides = SameRows.of(table.drop([JUDGE]), threshold)
    estimated = JUDGE in table.columns or labelled_unevenly(table)
    compared = _estimated(table, source.options.missing, level, method) if estimated else sides
    result = Comparison.of(compared, names or [default], level, method, lang)
    if model is not None and models is None:
        result = replace(result, in_order=keeps_order(source.bound))
    main = result.parts[0]
    if extra.shown:
        from ...read.second_pass.changes import changed_rows

        moves = partial(Scope.of(comparable(main.metric), sides.counts).moves, k=len(sides.meta.labels))
        rows = changed_rows(source, list(extra.shown), main.pairs, moves)
        result = replace(result, samples=rows)
    if extra.features:
        if len(sides.names) != 2:
            raise InputError("features= needs the predictions of just two models.")
        result = replace(result, worse=extra.features.search(source, comparable(main.metric), level))
    return result


def _estimated(table: CountTable, missing: str, level: float, method: str) -> Models:
    from ...analysis.estimate.compare import EstimatedModels
    from ...analysis.estimate.estimator import PartialEstimator

    return EstimatedModels(PartialEstimator(all_rows(table, missing), level, method))


def _score_columns(score: Any) -> Sequence[Any]:
    """One mapping or frame of all the models' scores, or each model's by itself."""
    if isinstance(score, Mapping | str) or hasattr(score, "columns"):
        return (score,)
    return tuple(score.T if getattr(score, "ndim", 1) == 2 and len(score) > score.shape[1] else score)


def _finished(results: Sequence[Any], models: Sequence[Any] | None, positive: Any) -> FinishedResults:
    if not all(isinstance(result, Measurable) for result in results):
        raise InputError("Results with metrics, such as reports, are compared only with other such results.")
    names = model_names(dict(enumerate(results)), models)
    return FinishedResults(names, [result.evidence for result in results], positive)
