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
from ..gate.evidence import Evidence, Measured, measure_labelled
from .estimator import PartialEstimator, for_uneven_labels


class EstimateEvidence(Evidence):
    """Estimates for all the rows. A metric of scores has none, so it settles nothing."""

    counted: Counts

    def __init__(self, estimator: PartialEstimator) -> None:
        self.estimator, counts = estimator, estimator.counts
        unlabelled = {"no_truth": estimator.rows - counts.rows} if estimator.rows > counts.rows else {}
        self.counted = counts.with_meta(left_out={**counts.left_out, **unlabelled})
        self.notes = [Note("judged_for_all_rows", {})]
        if (sample := estimator.sample).unseen.any():
            self.notes = [
                *self.notes,
                Note("unseen", {"cells": int(sample.unseen.sum()), "share": sample.unseen_share}),
            ]

    def measure(self, name: str) -> Measured:
        counts = self.counted
        if name.lower() in ("labelled", "labeled"):
            return measure_labelled(counts.rows, self.estimator.rows + counts.left_out.get("no_partner", 0))
        query = find(name)
        averaged = query.average or query.metric.name == "balanced_accuracy"
        one_class = averaged and np.count_nonzero(counts.class_rows) < 2
        estimate = UNDEFINED if one_class or query.metric.needs_scores else self.estimator.estimate(query)
        return Measured(estimate, counts.rows, query.metric.range, query.metric.better)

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
        return EstimateEvidence(replace(self.estimator, table=table, population=sizes))

    def same_counts(self, other: Evidence) -> bool:
        return isinstance(other, EstimateEvidence) and all(
            getattr(self.estimator, name).identity == getattr(other.estimator, name).identity
            for name in ("counts", "matrix")
        )


def all_rows_evidence(counts: Counts, level: float, method: str) -> Evidence | None:
    """What to judge in place of the matrix, where its rows are clearly not a random sample of all."""
    estimator = for_uneven_labels(counts, level, method)
    return None if estimator is None else EstimateEvidence(estimator)
