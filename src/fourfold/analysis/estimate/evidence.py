"""What a gate judges where only some rows have a truth: the estimates for all of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...core.counts import Counts
from ...core.keys import GroupName
from ...core.meta import Note
from ...metrics.catalogue import find
from ..gate.evidence import Evidence, Measured
from ..gate.measurements import MatrixEvidence, ScoreEvidence, averages_one_class, under_classes_of
from ..intervals.estimator import UNDEFINED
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
        undefined = query.metric.needs_scores or averages_one_class(query, counts)
        estimate = UNDEFINED if undefined else self.estimator.estimate(query)
        return Measured.of(query, estimate, counts.rows)

    def groups(self) -> Mapping[GroupName, Evidence]:
        scored = self.scored.groups() if self.scored else {}
        return {
            name: EstimateEvidence(part, scored.get(name)) for name, part in self.estimator.groups.items()
        }

    def with_classes_of(self, counts: Counts) -> Evidence:
        table, sizes = self.estimator.table, self.estimator.population
        if sizes is not None and table.meta.labels != counts.labels:
            sizes = np.bincount([*(counts.positions[x] for x in table.meta.labels), counts.k], sizes)
        estimator = replace(self.estimator, table=under_classes_of(counts, table), population=sizes)
        return EstimateEvidence(estimator, self.scored)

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
