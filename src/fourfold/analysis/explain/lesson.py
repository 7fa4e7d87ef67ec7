"""What an explanation of a matrix works out: the usual metrics in order, or those that were asked for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...metrics.catalogue import Query, find
from ...metrics.cells import Cells
from ..matrix.confusions import MOST_PRINTED
from .workings import Derivation, RateTable, derive, rate_table

RATES = ("precision", "recall", "specificity", "f1")
"""The metrics that are worked out for a class."""


class WorkedMetric(NamedTuple):
    """`about` is the index of the positive class, if any. `blank` is the part of its FN that has no prediction."""

    derivation: Derivation
    about: int | None
    blank: float


class AskedMetrics(NamedTuple):
    """`cut` says that some metric was worked out for only the first of many classes."""

    counts: Counts
    metrics: Sequence[WorkedMetric]
    cut: bool


class Lesson(NamedTuple):
    """The `metrics` of the positive class or, with none, of the whole matrix; and the `rates` of these `classes`.

    `matrix` is the one to print: the positive class against the rest, the whole, or None where that is too large.
    """

    counts: Counts
    matrix: Counts | None
    metrics: Sequence[WorkedMetric]
    classes: Sequence[int]
    rates: RateTable


def work_out(counts: Counts, queries: Sequence[Query]) -> Lesson | AskedMetrics:
    """The lesson or, with `queries`, those metrics alone: for each class in turn, if none is positive."""
    cells, positive, classes = Cells.of(counts), counts.positive_index, real_classes(counts)
    if queries:
        in_turn = [query.per_class and query.label is None and positive is None for query in queries]
        worked = []
        for query, each in zip(queries, in_turn, strict=True):
            labels = [counts.labels[at] for at in classes[:MOST_PRINTED]] if each else [query.label]
            worked += [_worked(replace(query, label=label), counts, cells) for label in labels]
        return AskedMetrics(counts, worked, any(in_turn) and len(classes) > MOST_PRINTED)
    classes = sorted(classes, key=lambda at: at != positive)[:MOST_PRINTED]
    rates = rate_table(cells.margins.take(classes), RATES)
    if positive is None:
        metrics = [WorkedMetric(derivation, None, 0) for derivation in overall_derivations(counts)]
        return Lesson(counts, counts if counts.k <= MOST_PRINTED else None, metrics, classes, rates)
    names = [*["accuracy"] * counts.counts_negatives, *rates.values]
    matrix = counts if counts.k == 2 else counts.against_rest(positive, first=True)
    return Lesson(counts, matrix, [_worked(find(name), counts, cells) for name in names], classes, rates)


def real_classes(counts: Counts) -> list[int]:
    """The classes that can be positive: all but a background of which nothing counts the right answers."""
    return [at for at in range(counts.k) if counts.counts_negatives or at != counts.background_index]


def overall_derivations(counts: Counts) -> list[Derivation]:
    """The figures of the whole matrix, in a form that needs no positive class."""
    accuracy = find("accuracy")
    first = (
        [replace(accuracy, metric=replace(accuracy.metric, formula=None))]
        if counts.counts_negatives
        else [find(f"micro_{name}") for name in ("precision", "recall", "f1")]
    )
    cells = Cells.of(counts)
    return [derive(query, counts, cells, None) for query in (*first, find("macro_f1"))]


def _worked(query: Query, counts: Counts, cells: Cells) -> WorkedMetric:
    index = counts.positive_index if query.label is None else counts.locate(query.label)
    derivation = derive(query, counts, cells, index)
    blank = np.float64(0) if derivation.margins is None else cells.columns[-1] - derivation.margins.UN
    return WorkedMetric(derivation, index, float(blank) if blank > 1e-12 * cells.n else 0)
