"""Models compared on all the rows, of which only some have a truth."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...core.counts import Counts, require_rows
from ...core.keys import GroupName
from ...core.meta import Note
from ..compare.models import Models, Pair, comparable
from ..gate.evidence import Evidence
from ..intervals.estimator import CAUTIOUS
from ..intervals.paired import Change
from .estimator import PartialEstimator
from .evidence import EstimateEvidence


class EstimatedModels(Models):
    """The models of the estimator's table. The cells are those of all their answers, the judge and the groups."""

    pairing = "rows"

    def __init__(self, estimator: PartialEstimator) -> None:
        self.estimator, table, counts = estimator, estimator.table, estimator.counts
        self.names, self.group_columns = table.names("pred"), table.names("group")
        note = Note(
            "estimated" if estimator.sample.judged is None else "estimated_with_judge",
            {"rows": estimator.rows},
        )
        meta = counts.meta._replace(notes=(note, *counts.meta.notes))
        self.counts = Counts(counts.truth, counts.pred, counts.mass, meta)

    def _at(self, level: float, method: str) -> PartialEstimator:
        own = self.estimator
        method = "exact" if method == CAUTIOUS else own.method
        return own if (level, method) == (own.level, own.method) else replace(own, level=level, method=method)

    def evidence(self, model: int, level: float, method: str) -> Evidence:
        table = self.estimator.table
        key = table.keys("pred")[model]
        first = replace(table, columns={key: table.columns[key], **table.columns})
        return EstimateEvidence(replace(self._at(level, method), table=first))

    def change(self, pair: Pair, metric: str, level: float, method: str) -> Change:
        require_rows(self.counts)
        return Change(*self._at(level, method).difference(comparable(metric), *pair), "stratified")

    def same_answers(self, pair: Pair) -> bool:
        answers = self.estimator.sample.preds
        return np.array_equal(answers[pair[0]], answers[pair[1]])

    def groups(self) -> Mapping[GroupName, Models]:
        return {name: EstimatedModels(own) for name, own in self.estimator.groups.items() if own.counts.rows}
