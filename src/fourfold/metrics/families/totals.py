"""Plain counts. They describe the rows at hand, so they have no interval."""

from __future__ import annotations

from functools import partial

from ..entry import ANY, NOT_NEGATIVE, Metric

_count = partial(Metric, range=NOT_NEGATIVE, better=None, estimate=False)

ENTRIES = (
    _count("true_positives", "TP", aliases=("tp",), better="higher"),
    _count("false_negatives", "FN", aliases=("fn",), better="lower"),
    _count("false_positives", "FP", aliases=("fp",), better="lower"),
    _count("true_negatives", "TN", aliases=("tn",), better="higher"),
    _count("support", "TP + FN", aliases=("P", "positives", "condition_positive")),
    _count("negatives", "FP + TN + UN", aliases=("condition_negative",)),
    _count("predicted_positives", "TP + FP", aliases=("TOP", "test_outcome_positive")),
    _count("predicted_negatives", "TN + FN", aliases=("TON", "test_outcome_negative")),
    _count("population", "N", "N", aliases=("pop",)),
    _count(
        "error_count",
        "FP + FN + UN",
        "N - correct",
        aliases=("errors", "HD", "Zero-one Loss", "ZeroOneLoss"),
        better="lower",
    ),
    _count("excess_predictions", "FP - FN", aliases=("AM",), range=ANY),
    _count("rows_per_class", overall="N / categories", aliases=("RR", "global_performance_index")),
)
