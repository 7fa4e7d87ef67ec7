"""From the boxes of both sides to rows of (true class, detected class)."""

from __future__ import annotations

import numpy as np

from ...core.keys import KeyColumn
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Meta, Note
from ...read.counting import absolute
from ..keys import OUTCOME, SIZE
from ..rows import MatchedRows, classes_of, item_ids, of_partner
from .assignment import OUTCOMES, match_boxes
from .geometry import BoxSet

_SIZE_EDGES = (32**2, 96**2)  # COCO's, in square pixels
_COCO_IMAGE = 640 * 480  # YOLO's areas are shares of the image, and are scaled to this


def box_rows(truth: BoxSet, pred: BoxSet, iou: float, background: Label | None) -> tuple[MatchedRows, Array]:
    """The rows, each with its outcome and the size of its true box; and each row's score, or -inf for none."""
    true, said = truth.boxes, pred.boxes
    assert true.area is not None and true.crowd is not None
    pairs = match_boxes(true, said, iou)
    if background is None:
        background = "no object" if "background" in {*truth.labels, *truth.names.values()} else "background"
    relative = truth.source == "yolo"
    size = np.searchsorted(_SIZE_EDGES, true.area * (_COCO_IMAGE if relative else 1), "right")
    meta = Meta(
        unit="box",
        background=background,
        names={label: name for label, name in truth.names.items() if label != background},
        totals={
            "images": len(truth.images),
            "empty_images": len(truth.images) - int(np.count_nonzero(np.bincount(true.image))),
            "crowds": int(true.crowd.sum()),
            "in_crowds": pairs.in_crowds,
            "below_threshold": pred.below,
            "ignored": truth.ignored + pred.ignored,
        },
        settings={"iou": iou, "relative_sizes": relative},
        notes=(Note("unscored_boxes", {}),) * (said.score is None),
        paths=absolute(*truth.paths, *pred.paths),
    )
    rows = MatchedRows(
        classes_of(truth.labels, true.label, pairs.truth, background),
        classes_of(truth.labels, said.label, pairs.pred, background),
        np.maximum(of_partner(true.image, pairs.truth, 0), of_partner(said.image, pairs.pred, 0)),
        item_ids(
            len(truth.images), true.image, list(true.xywh.T), None if truth.positional else truth.images
        ),
        {
            OUTCOME: KeyColumn(OUTCOMES, pairs.outcome),
            SIZE: KeyColumn(("small", "medium", "large", None), of_partner(size, pairs.truth, 3)),
        },
        meta,
    )
    scores = np.full(len(said), np.inf) if said.score is None else said.score
    return rows, of_partner(scores, pairs.pred, -np.inf).astype(scores.dtype)
