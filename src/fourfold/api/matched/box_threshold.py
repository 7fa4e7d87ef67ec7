"""Choosing a detector's score threshold, by the same procedure as for a classifier's scores."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...analysis.curves.thresholds import counts_at
from ...analysis.gate.requirements import parse
from ...core.errors import InputError, quote
from ...core.mass import Array
from ...core.meta import Meta, Note
from ...core.ranking import Ranking
from ...core.scores import Scores
from ...matching.rows import MatchedRows
from ...metrics.catalogue import find
from ..curves.result import Curves
from ..matrix import ConfusionMatrix
from .common import ImageKeys

_WITHOUT_NEGATIVES = ("precision", "recall", "f1", "fbeta", "jaccard", "fdr", "fnr")


class DetectorThreshold(NamedTuple):
    """`supported` says whether it meets any requirements, and `notes` how it does on images that did not choose it."""

    threshold: float
    supported: bool
    notes: list[Note]


def choose_threshold(
    rows: MatchedRows,
    scores: Array,
    images: ImageKeys,
    maximize: str | None,
    require: str | Iterable[str] | None,
    costs: Mapping[str, float] | None,
    point: bool,
    level: float,
) -> DetectorThreshold:
    """The threshold that `Curves.best` chooses over all classes together. `rows` are of every detection.

    Detections are matched from the highest score down, so raising the threshold changes no match above it. Each
    detection is thus right or wrong once and for all, and a true box that none finds has a score of -inf.
    """
    truth, pred, background = rows.truth.codes, rows.pred.codes, len(rows.truth.values) - 1
    right, wrong = truth == pred, (truth != pred) & (pred != background)
    if not right.any():
        raise InputError("No detection finds a true box at any score, so there is no threshold to choose.")
    positive = np.flatnonzero(truth != background)
    # One negative that no threshold reaches keeps a detector with no false alarm from being a case apart.
    entries = np.concatenate([positive, np.flatnonzero(wrong), positive[:1]])
    values = np.concatenate(
        [np.where(right, scores, -np.inf)[positive], scores[wrong], [-np.inf]], dtype=scores.dtype
    )
    clusters = rows.clusters(images.keys, images.text)[rows.item[entries]]
    ranking = Ranking.of(
        values,
        np.arange(len(values)) < len(positive),
        rows.mass(images.keys).take(entries),
        {"cluster": clusters},
    )
    counts = replace(counts_at(ranking, Meta((0, 1), positive=1), 0.0), scores=Scores({1: ranking}))
    rules = [x.text.replace(x.metric, _pooled(x.metric), 1) for x in parse(require or ())]
    chosen = Curves(ConfusionMatrix(counts), level).best(
        maximize and _pooled(maximize), require=rules, costs=costs, point=point
    )
    notes = [Note("threshold_chosen", {})]
    if (crossed := chosen.cross_fitted) is not None:
        notes = [
            Note("threshold_cross_fitted", {name: crossed.metric(name) for name in _WITHOUT_NEGATIVES[:3]})
        ]
    if rules:
        notes.append(
            Note("threshold_meets" if chosen.supported else "threshold_misses", {"rules": ", ".join(rules)})
        )
    return DetectorThreshold(chosen.threshold, chosen.supported, notes)


def _pooled(name: str) -> str:
    """The metric's name for all classes together. Those that need true negatives or one class are refused."""
    query = find(name)
    if (
        query.metric.name not in _WITHOUT_NEGATIVES
        or query.label is not None
        or query.average not in (None, "micro")
    ):
        raise InputError(
            f"A detector's threshold is chosen by precision, recall or an F-score over all classes, not {quote(name)}. "
            "To choose it for one class, leave out the others with ignore=."
        )
    return replace(query, average=None).name
