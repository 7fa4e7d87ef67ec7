"""What a gate judges where only some rows have a truth: the estimates for all of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...core.counts import Counts
from ...core.keys import GroupName
from ...core.meta import Note
from ...metrics.catalogue import find
from ..estimator import UNDEFINED
from ..gate.evidence import Evidence, MatrixEvidence, Measured, ScoreEvidence
from .estimator import PartialEstimator, for_uneven_labels


class EstimateEvidence(Evidence):
    """Estimates for all the rows. Those of scores come from the evidence of the `scored` counts, if there are any."""

    counted: Counts

    def __init__(self, estimator: PartialEstimator, scored: Evidence | None = None) -> None:
        self.scored = scored
        self.estimator, counts = estimator, estimator.counts
        unlabelled = {"no_truth": estimator.rows - counts.rows} if estimator.rows > counts.rows else {}
        self.counted = counts.with_meta(left_out={**counts.left_out, **unlabelled})
        self.notes = [Note("judged_for_all_rows", {})]
        if (sample := estimator.sample).unseen.any():
            self.notes = [
                *self.notes,
                Note("unseen", {"cells": int(sample.unseen.sum()), "share": sample.unseen_share}),
            ]

    def of_metric(self, name: str) -> Measured:
        counts, query = self.counted, find(name)
        if query.metric.needs_scores and self.scored:
            return self.scored.measure(name)
        averaged = query.average or query.metric.name == "balanced_accuracy"
        one_class = averaged and np.count_nonzero(counts.class_rows) < 2
        estimate = UNDEFINED if one_class or query.metric.needs_scores else self.estimator.estimate(query)
        return Measured.of(query, estimate, counts.rows)

    def groups(self) -> Mapping[GroupName, Evidence]:
        return {name: EstimateEvidence(part) for name, part in self.estimator.groups.items()}

    def with_classes_of(self, counts: Counts) -> Evidence:
        table, sizes = self.estimator.table, self.estimator.population
        own = table.meta.labels
        if own != counts.labels:
            table = table.relabel(own, listed=counts.labels, ordered=counts.ordered, decision=None)
            if sizes is not None:
                sizes = np.bincount([*(counts.positions[x] for x in own), counts.k], sizes)
        table = table.with_meta(positive=counts.positive)
        return EstimateEvidence(replace(self.estimator, table=table, population=sizes), self.scored)

    def same_counts(self, other: Evidence) -> bool:
        return isinstance(other, EstimateEvidence) and all(
            getattr(self.estimator, name).identity == getattr(other.estimator, name).identity
            for name in ("counts", "matrix")
        )


def matrix_evidence(counts: Counts, level: float, method: str) -> Evidence:
    """That of the matrix or, where its rows are clearly not a random sample, of the estimates for all the rows."""
    if (estimator := for_uneven_labels(counts, level, method)) is None:
        return MatrixEvidence(counts, level, method)
    return EstimateEvidence(estimator, ScoreEvidence(counts, level, method) if counts.scores else None)
