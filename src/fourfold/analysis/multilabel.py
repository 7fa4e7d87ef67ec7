"""Everything that a multilabel report says: its figures and its findings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ..core.mass import Array
from ..core.meta import Note
from ..core.patterns import Patterns
from ..metrics.catalogue import find
from ..metrics.cells import Margins
from .intervals.estimator import Estimate
from .intervals.multilabel import MultilabelEstimator, find_multilabel
from .matrix.findings import FEW_ROWS, look_alike_facts, ranked
from .matrix.groups import Group, GroupSummary, side_by_side
from .matrix.summary import lowest_first
from .matrix.views import DenseMatrix

TABLE = ("precision", "recall", "specificity", "f1")
_BY_GROUP = ("exact_match", "hamming_loss", "micro_f1", "macro_f1")
AVERAGES = ("micro", "macro", "weighted", "samples")


class MultilabelSummary(NamedTuple):
    patterns: Patterns
    level: float
    margins: Margins
    metrics: Mapping[str, Estimate]
    labels: Mapping[str, Estimate]
    findings: list[Note]

    @property
    def support(self) -> Array:
        """The rows, or their weight, that truly have each label."""
        return self.margins.TP + self.margins.FN

    def weakest(self, most: int) -> list[int]:
        """Every label in order or, where there are more than `most`, those whose F1 is surest to be low."""
        size = len(self.patterns.labels)
        return list(range(size)) if size <= most else lowest_first(self.labels["f1"])[:most]

    def matrix(self, label: int) -> DenseMatrix:
        """TP and FN over FP and TN, for the label at this position."""
        return DenseMatrix(np.array(self.margins.take(label)[:4], float).reshape(2, 2))


def summarise_multilabel(patterns: Patterns, level: float) -> MultilabelSummary:
    estimator = MultilabelEstimator(patterns, level)
    names = [
        "exact_match",
        "hamming_loss",
        *(f"{x}_{name}" for x in AVERAGES for name in (*TABLE, "jaccard")),
    ]
    metrics = dict(zip(names, estimator.estimates([find_multilabel(name) for name in names]), strict=True))
    labels = {name: estimator.by_label(find(name)) for name in (*TABLE, "npv", "jaccard")}
    findings = ranked([*patterns.meta.sampling, *_findings(patterns, estimator)])
    return MultilabelSummary(patterns, level, estimator.margins, metrics, labels, findings)


def multilabel_by_group(patterns: Patterns, level: float) -> GroupSummary | None:
    """The main metrics in each group, if there are groups."""
    groups = []
    for name, part in patterns.groups().items():
        own = part.counted().distinct()
        estimates = MultilabelEstimator(own, level).estimates([find_multilabel(x) for x in _BY_GROUP])
        groups.append(Group(name, own.rows, dict(zip(_BY_GROUP, estimates, strict=True))))
    return side_by_side(patterns.table.names("group"), groups)


def _findings(patterns: Patterns, estimator: MultilabelEstimator) -> Iterator[Note]:
    rows = estimator.margins_of(patterns.mass.rows)
    true, predicted = rows.TP + rows.FN, rows.TP + rows.FP
    few = (true > 0) & (true < FEW_ROWS)
    for code, chosen, size in (
        ("never_predicted", (true > 0) & (predicted == 0), true.__getitem__),
        ("never_true", (true == 0) & (predicted > 0), predicted.__getitem__),
        ("few_rows", few, lambda at: true[at].min(keepdims=True)),
    ):
        if len(at := np.flatnonzero(chosen)):
            facts = {
                "labels": [patterns.labels[index] for index in at[:20]],
                "classes": len(at),
                "least": FEW_ROWS,
            }
            yield Note(code, {**facts, "rows": int(size(at).sum())})
    if facts := look_alike_facts(patterns.labels):
        yield Note("look_alike_tags", facts)
    # Hits beyond those of the same answers in random order, in standard deviations.
    expected = true * predicted / patterns.rows
    spread = np.sqrt((expected * (1 - true / patterns.rows) * (1 - predicted / patterns.rows)).sum())
    constant = patterns.rows > 1 and np.isin(predicted, (0, patterns.rows)).all()
    tellable = constant or (patterns.rows >= 20 and spread > 0)
    if tellable and rows.TP.sum() - expected.sum() <= 2.6 * spread + 1e-6 and (rows.FN + rows.FP).any():
        yield Note("chance_labels", {"hits": int(rows.TP.sum()), "expected": round(float(expected.sum()))})
