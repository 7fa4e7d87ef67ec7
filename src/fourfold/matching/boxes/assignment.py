"""Which detection belongs to which true box: within each class as COCO does, and then across classes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array
from ..pairing import UNMATCHED, Extents, match_greedily, pairs_that_may_meet, unclaimed
from .geometry import Boxes, overlap

OUTCOMES = ("correct", "wrong_class", "loose_box", "duplicate", "background", "missed")
CORRECT, WRONG_CLASS, LOOSE_BOX, DUPLICATE, BACKGROUND, MISSED = range(len(OUTCOMES))
LOOSE_IOU = 0.1
"""A detection that overlaps a true box of its class by less is on the background, as in TIDE."""


class BoxPairs(NamedTuple):
    """One entry a row of the matrix: a true box, a detection (either can be UNMATCHED), and the outcome.

    Crowds, and the `in_crowds` detections that fall inside one of their class, are in no row.
    """

    truth: Array
    pred: Array
    outcome: Array
    in_crowds: int


class _Overlaps(NamedTuple):
    """Pairs of a detection and a true box."""

    pred: Array
    truth: Array
    iou: Array
    same_class: Array
    crowd: Array

    def take(self, chosen: Array) -> _Overlaps:
        index = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return _Overlaps(*(column.take(index) for column in self))


def match_boxes(truth: Boxes, pred: Boxes, iou: float) -> BoxPairs:
    """Each detection, from the highest score down, takes the free true box that it overlaps most.

    It looks within its own class first. Those left over then look among the boxes left over in other classes.
    """
    assert truth.crowd is not None
    needed = min(iou, 1 - 1e-10)  # as pycocotools, so that rounding cannot keep equal boxes apart
    overlaps = _overlaps(truth, pred, needed)
    close = _best_first(overlaps.take(overlaps.iou >= needed), pred.score)

    def matched(usable: Array) -> Array:
        return match_greedily(close.pred[usable], close.truth[usable], len(pred))

    def among(indexes: Array, size: int) -> Array:
        return np.bincount(indexes, minlength=size) > 0

    partner = matched(close.same_class & ~close.crowd)
    right = partner != UNMATCHED
    in_crowd = among(close.pred[close.crowd], len(pred)) & ~right
    free = among(unclaimed(partner, len(truth)), len(truth)) & ~truth.crowd
    across = matched(free[close.truth] & ~(right | in_crowd)[close.pred])
    confused = across != UNMATCHED
    partner[confused] = across[confused]
    free[across[confused]] = False

    # A detection that is still alone though close to a true box came second to another detection.
    duplicate = among(close.pred, len(pred))
    loose, best = overlaps.take(~duplicate[overlaps.pred]), np.zeros(len(pred))
    np.maximum.at(best, loose.pred, loose.iou)
    nearly_found = among(loose.truth[loose.iou == best[loose.pred]], len(truth))
    outcome = np.select(
        [right, confused, duplicate, best > 0],
        [CORRECT, WRONG_CLASS, DUPLICATE, LOOSE_BOX],
        BACKGROUND,
    )
    kept, lost = np.flatnonzero(~in_crowd), np.flatnonzero(free)
    return BoxPairs(
        np.append(partner[kept], lost),
        np.append(kept, np.full(len(lost), UNMATCHED)),
        np.append(outcome[kept], np.where(nearly_found[lost], LOOSE_BOX, MISSED)),
        int(in_crowd.sum()),
    )


def _overlaps(truth: Boxes, pred: Boxes, needed: float) -> _Overlaps:
    """The pairs that can matter: those close enough to match, and loose ones within a class."""
    assert truth.crowd is not None
    true, detected = np.ascontiguousarray(truth.xywh.T), np.ascontiguousarray(pred.xywh.T)
    extents = [Extents(side.image, x[0], x[0] + x[2]) for side, x in ((pred, detected), (truth, true))]
    true_bottom, detected_bottom = true[1] + true[3], detected[1] + detected[3]
    none = np.empty(0, np.int64)
    parts = [_Overlaps(none, none, none.astype(float), none.astype(bool), none.astype(bool))]
    for ours, theirs in pairs_that_may_meet(*extents):
        # Most of these are one above the other, which is cheaper to see than their IoU.
        below = detected[1].take(ours) >= true_bottom.take(theirs)
        meet = np.flatnonzero(~below & (true[1].take(theirs) < detected_bottom.take(ours)))
        ours, theirs = ours.take(meet), theirs.take(meet)
        same, crowd = pred.label.take(ours) == truth.label.take(theirs), truth.crowd.take(theirs)
        iou = overlap(detected.take(ours, 1), true.take(theirs, 1), crowd)
        matters = ((iou >= needed) & (same | ~crowd)) | ((iou >= LOOSE_IOU) & same & ~crowd)
        parts.append(_Overlaps(ours, theirs, iou, same, crowd).take(matters))
    return _Overlaps(*map(np.concatenate, zip(*parts, strict=True)))


def _best_first(pairs: _Overlaps, scores: Array | None) -> _Overlaps:
    """In pycocotools' order: by falling score, then the earlier detection, falling IoU and the later true box."""
    # Pairs come by detection, so a stable sort by score keeps each one's together. Few have more than one.
    order = np.arange(len(pairs.pred))
    shared = np.flatnonzero(np.bincount(pairs.pred)[pairs.pred] > 1)
    several = pairs.take(shared)
    order[shared] = shared[np.lexsort((-several.truth, -several.iou, several.pred))]
    return pairs.take(order if scores is None else order[np.argsort(-scores[pairs.pred], kind="stable")])
