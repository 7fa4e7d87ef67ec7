"""Estimating a model's figures for all the rows, when only some have a true label."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

from ...analysis.estimate.estimator import PartialEstimator
from ...analysis.estimate.rows import JUDGE, all_rows
from ...core.errors import InputError
from ...core.keys import PRED, TRUTH, Key
from ...core.table import CountTable
from ...metrics.catalogue import find
from ...read.counting import absolute, count_rows
from ...read.opening import GUESS_IF_PRESENT
from ...read.options import as_list
from ...read.population import class_sizes
from ..inputs.options import ALREADY_COUNTED, Shared, group_columns, or_guess, prepare, refuse_given
from ..matrix_methods import MatrixMethods
from ..result import language
from .result import Estimation


def estimate(
    truth: Any = None,
    pred: Any = None,
    judge: Any = None,
    population: Mapping[Any, float] | str | os.PathLike[str] | None = None,
    *,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    metrics: Any = (),
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
    **options: Unpack[Shared],
) -> Estimation:
    """Any metric for all the rows, with its interval, from true labels on some of them.

    The rows may have been labelled at random, or at rates that depend on the prediction, the judge's label or a
    `by` group. Where the predictions are a judge's verdicts, "prevalence" is the true pass rate.

    Args:
        truth: The true labels, missing (None, NaN or empty) where there is none. Or a matrix or report.
        pred: A prediction for every row. To compare models, pass `judge` to `compare`.
        judge: A cheap label for every row, such as an LLM's. It narrows the intervals, and need not be right.
        population: For a sample, the size of each predicted class in the whole: a mapping, or a file.
        by: Columns on which the chance of being labelled depends. Each group also gets its own figures.
        metrics: Further metrics or formulas to show. The first leads, and the next labels are chosen for it.
        method: "exact" gives wider intervals that seldom cover less than `level`. "wald" gives the textbook's
            multiple of the standard error, to match published tables.
        bins, level: As for `evaluate`.
        lang, **options: As for `confusion_matrix`.

    Returns:
        The estimates beside the uncorrected figures, and where the next labels would help most.

    Example:
        >>> truth = [1] * 45 + [0] * 5 + [1] * 2 + [0] * 48 + [None] * 950
        >>> flagged = [1] * 50 + [0] * 1000
        >>> round(estimate(truth, flagged).metric("recall"), 3)  # the labelled rows alone say 45 / 47
        0.529
    """
    groups = group_columns(by, bins, options)
    if isinstance(truth, MatrixMethods):
        refuse_given(ALREADY_COUNTED, pred=pred, judge=judge, by=by, **options)
        table = all_rows(truth.counts.table)
    else:
        table = _count(truth, pred, judge, groups, bins, options)
    estimator = PartialEstimator(table, level, method)
    if not estimator.counts.rows:
        raise InputError(
            "No row has a true label. Label a random sample of the rows; 50 are enough to start."
        )
    if population is not None:
        estimator = _of_population(estimator, population, options.get("encoding"))
    elif isinstance(truth, MatrixMethods) and estimator.counts.rows == estimator.rows:
        raise InputError(
            "This matrix holds only labelled rows. Pass the size of each predicted class as population=."
        )
    queries = tuple(map(find, () if metrics is None else as_list(metrics)))
    return Estimation(estimator, queries, lang=language(lang)).checked()


def _count(
    truth: Any, pred: Any, judge: Any, groups: Mapping[Key, Any], bins: Any, options: Shared
) -> CountTable:
    if isinstance(pred, Mapping) or len(getattr(pred, "columns", ())) > 1:
        raise InputError("estimate takes one model's predictions. For several, use compare() with judge=.")
    if pred is None and judge is not None:
        pred = None if options.get("data") is None else GUESS_IF_PRESENT
    else:
        pred = or_guess(pred, "pred", options)
    roles = {TRUTH: or_guess(truth, "truth", options), PRED: pred, JUDGE: judge, **groups}
    bound, chosen = prepare(roles, options)
    if "pred" not in bound.names:  # with no model, the judge's labels are the predictions
        bound = bound._replace(names={"pred" if x == "judge" else x: own for x, own in bound.names.items()})
    keys = [key for key in roles if str(key) in bound.names]
    table = count_rows(bound, keys, replace(chosen, expects_truth=False), bins)
    return all_rows(table, chosen.missing)


def _of_population(estimator: PartialEstimator, population: Any, encoding: str | None) -> PartialEstimator:
    table = estimator.table
    if estimator.counts.rows < estimator.rows or table.keys("verdict", "group"):
        raise InputError(
            "population= is for a fully labelled sample, with no judge= or by=. "
            "Leave it out, and the rows themselves are the population."
        )
    table = table.with_meta(paths=table.meta.paths | absolute(population))
    return replace(estimator, table=table, population=class_sizes(population, estimator.counts, encoding))
