"""What a gate, a plan or a comparison judges of a panel of raters: its coefficients of agreement."""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...core.labels import Label
from ...core.mass import Mass
from ...core.meta import Meta
from ..gate.evidence import Evidence, Measured
from .summary import Panel


class AgreementEvidence(Evidence):
    """`counted` has one cell: the items that have more than one rating."""

    default_metrics = ("krippendorff_alpha",)
    in_catalogue = False

    def __init__(self, panel: Panel, level: float) -> None:
        self.panel, self.level = panel, level
        items, cell = panel.ratings.times @ (panel.ratings.sizes > 1), np.zeros(1, int)
        meta = Meta(("items",), unit="item", paths=panel.meta.paths)
        self.counted = Counts(cell, cell, Mass(np.array([items])), meta)

    def of_metric(self, name: str) -> Measured:
        name = self.panel.coefficient(name)
        span = 0.0 if name == "agreement" else -1.0, 1.0
        return Measured(self.panel.estimates([name], self.level)[name], self.counted.rows, span, "higher")

    def supports(self) -> dict[Label, float]:
        return {}

    def same_counts(self, other: Evidence) -> bool:
        return isinstance(other, AgreementEvidence) and _votes(self.panel) == _votes(other.panel)


def _votes(panel: Panel) -> list[object]:
    votes, times = panel.ratings.distinct
    return [panel.meta.labels, *(part.tolist() for part in (*votes, times))]
