"""The errors of matched entities or boxes by kind, and a detector's recall by object size."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from ...core.counts import Counts
from ...core.keys import PRED, TRUTH
from ...core.meta import Note
from ...matching.keys import OUTCOME, SIZE
from ...metrics.catalogue import find
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator

_ENOUGH_BOXES, _FEW_PLACED = 20, 0.1


class ErrorCounts(TypedDict):
    """The true things that one kind of error leaves unfound (`fn`), and the wrong predictions that it makes (`fp`)."""

    fn: int | float
    fp: int | float


class SizeRecall(TypedDict):
    """The true boxes of one size, and the share of them that were found."""

    support: int | float
    recall: Estimate


def true_and_predicted(counts: Counts) -> tuple[int, int]:
    """How many entities or boxes the truth has, and how many the predictions have."""
    true, predicted = (
        counts.mass.rows[x != counts.background_index].sum() for x in (counts.truth, counts.pred)
    )
    return int(true), int(predicted)


def error_kinds(counts: Counts) -> dict[str, ErrorCounts]:
    """Over all kinds, the counts add up to the false negatives and false positives of all the classes."""
    rows = counts.table.counted()
    kinds, outcome, _ = rows.columns[OUTCOME]
    truth, pred, amount = rows.codes(TRUTH), rows.codes(PRED), rows.mass.amount
    fn, fp = (
        np.bincount(outcome, amount * ((truth != pred) & (side != counts.background_index)), len(kinds))
        .astype(amount.dtype)
        .tolist()
        for side in (truth, pred)
    )
    return {kind: ErrorCounts(fn=fn[at], fp=fp[at]) for at, kind in enumerate(kinds) if kind != "correct"}


def recall_by_size(counts: Counts, level: float, method: str) -> dict[str, SizeRecall]:
    """For each size that occurs. A true box counts as found when a detection of its own class has it."""
    found = {}
    for (size,), table in counts.table.split(SIZE.role).items():
        if size is not None and (part := Counts.of(table)).rows:
            recall = Estimator(part, level, method).estimate(find("micro_recall"))
            found[size] = SizeRecall(support=part.n, recall=recall)
    return found


def misplaced_boxes(counts: Counts) -> Iterator[Note]:
    """A finding where hardly a detection is on a true box of any class, as when coordinates are misread."""
    true, said = (side != counts.background_index for side in (counts.truth, counts.pred))
    objects, detections, placed = (int(counts.mass.rows[x].sum()) for x in (true, said, true & said))
    if min(objects, detections) >= _ENOUGH_BOXES and placed < _FEW_PLACED * min(objects, detections):
        yield Note("misplaced_boxes", {"placed": placed, "detections": detections})
