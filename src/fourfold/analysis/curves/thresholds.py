"""The matrix at any threshold, and any metric along the thresholds."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.counts import Counts
from ...core.errors import InputError, quote
from ...core.labels import Label, rest_of
from ...core.mass import Array, Mass
from ...core.meta import Decision, Meta, Note
from ...core.ranking import Ranking, in_precision, printed
from ...metrics.catalogue import Query, find
from ...metrics.cells import Cells, Margins
from ...metrics.compute import evaluate, per_class
from ..intervals.estimator import Estimate


def two_class_meta(counts: Counts, label: Label) -> Meta:
    """The meta of the matrix at a threshold on this class's score: that class against the rest."""
    meta = counts.meta._replace(positive=label, decision=None)
    if counts.k == 2:
        return meta
    return meta._replace(
        labels=(rest_of(counts.names.get(label, label)), label), listed=(), ordered=False, background=None
    )


def counts_at(ranking: Ranking, meta: Meta, threshold: float) -> Counts:
    """The two-class matrix when `score >= threshold` is positive, with any weights and clusters."""
    positive = meta.labels.index(meta.positive)
    truth, pred, masses, digests = [], [], [], []
    for side, own in zip(ranking.sides, (1 - positive, positive), strict=True):
        cut = int(side.values.searchsorted(in_precision(threshold, side.values)))
        for part, answer in ((side.take(slice(cut)), 1 - positive), (side.take(slice(cut, None)), positive)):
            mass = part.mass or Mass(np.array([len(part.values)]))
            if "cluster" in part.keys:
                mass = part.masses
                digests.append(part.keys["cluster"])
            masses.append(mass)
            truth.append(np.full(len(mass.rows), own))
            pred.append(np.full(len(mass.rows), answer))
    mass = Mass.join(masses)
    used = mass.rows > 0
    cluster = np.concatenate(digests)[used] if digests else None
    meta = meta._replace(decision=Decision(printed(threshold)))
    return Counts.of_codes(
        np.concatenate(truth)[used], np.concatenate(pred)[used], mass.take(used), meta, cluster
    )


def margins_at(ranking: Ranking, tp: Array, fp: Array) -> Margins:
    """The four cells at each threshold, from its true and false positives."""
    ends = [side.tail(np.array(0)) for side in ranking.sides]
    return Margins(*(x.astype(float) for x in (tp, ends[1] - tp, fp, ends[0] - fp)))


def along(query: Query, margins: Margins) -> Array:
    """Any metric of the positive class or of the whole matrix, for each of the two-class tables."""
    if query.label is not None:
        raise InputError(
            f"Along thresholds a metric is for the scored class, so leave the class out of {quote(query.name)}."
        )
    if (
        query.metric.formula
        and not query.average
        and (query.per_class or query.metric.name in ("accuracy", "mcc", "kappa"))
    ):
        return per_class(query, margins)
    return evaluate(query, Cells.binary(*margins[:4]), 1)


def poor_default(ranking: Ranking, estimate: Estimate) -> Iterator[Note]:
    """A finding where another threshold's F1 is well above `estimate`, which is that at 0.5, and its interval."""
    cuts, tp, fp = ranking.steps
    if not (ranking.negative.total and ranking.positive.total) or np.isnan(estimate.value):
        return
    f1 = along(find("f1"), margins_at(ranking, tp, fp))
    at = int(f1.argmax())
    if f1[at] > max(estimate.value + 0.1, estimate.high, f1[-1] + 0.05):
        yield Note(
            "poor_threshold",
            {"value": estimate.value, "after": float(f1[at]), "threshold": repr(printed(cuts[at]))},
        )
