"""Finished results, such as reports, as the models of a comparison."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...core.counts import Counts
from ...core.errors import InputError, listing
from ..gate.evidence import Evidence, Measured
from ..intervals.estimator import Estimate
from ..intervals.paired import Change, paired_change
from .by_cluster import joint_rows
from .models import Models, Pair, comparable
from .unpaired import AgainstBaseline, aligned, unpaired_change

Source = Callable[[float, str], Evidence]
"""From a level and a method to a result's evidence."""


class FinishedResults(Models):
    """Results of which only the counts are known. Entities, boxes and masks on one truth are paired by cluster."""

    def __init__(self, names: Sequence[str], sources: Sequence[Source], positive: Any = None) -> None:
        self.names, self._sources = tuple(names), sources
        self.counts, sides = aligned([source(0.95, "auto") for source in sources], positive)
        self._sides, self.default_metric = sides, min((side.default_metrics for side in sides), key=len)[0]
        self._matched = [
            x.counted for x in sides if isinstance(x.counted, Counts) and x.counted.meta.unit != "row"
        ]
        if len(overlaps := {counts.meta.settings.get("iou") for counts in self._matched}) > 1:
            raise InputError(
                f"These boxes were matched at different overlaps ({listing(overlaps)}). Use one iou=."
            )
        clustered = len(self._matched) == len(sides) and all(x.clusters is not None for x in self._matched)
        same_truth = clustered and all(joint_rows(self._matched[0], x) is not None for x in self._matched[1:])
        self.pairing = "clusters" if same_truth else None
        self._measured: dict[tuple[Any, ...], Measured] = {}

    def evidence(self, model: int, level: float, method: str) -> Evidence:
        return self._sources[model](level, method).with_classes_of(self.counts)

    def change(self, pair: Pair, metric: str, level: float, method: str) -> Change:
        query = comparable(metric) if self._sides[0].in_catalogue else None
        if self.pairing and query and not query.metric.needs_scores:
            counts = [self._matched[model] for model in pair]
            rows = joint_rows(*counts)
            assert rows is not None
            return paired_change(rows, counts, query, level, method)._replace(test="clusters")
        return unpaired_change(*(self._estimate(model, metric, level, method) for model in pair), level=level)

    def usual_name(self, metric: str) -> str:
        return super().usual_name(metric) if self._sides[0].in_catalogue else metric

    def _estimate(self, model: int, metric: str, level: float, method: str) -> Estimate:
        key = model, metric, level, method
        if key not in self._measured:
            self._measured[key] = self.evidence(model, level, method).measure(metric)
        return self._measured[key].estimate

    def same_answers(self, pair: Pair) -> bool:
        return self._sides[pair[0]].same_counts(self._sides[pair[1]])

    def against(self, pair: Pair, level: float, method: str) -> Evidence:
        if self.pairing:
            return super().against(pair, level, method)
        before, now = (self.evidence(model, level, method) for model in pair)
        return AgainstBaseline(now, before)
