"""Object detection: from true boxes and detections to a report."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, Unpack

from ...core.errors import InputError, quote
from ...core.labels import spelling
from ...core.meta import Note
from ...matching.boxes.rows import box_rows
from ...matching.boxes.scene import read_boxes
from ..inputs.options import Shared
from ..report import Report
from ..sections.base import Settings
from .common import ImageKeys, item_columns, matched_report, matching_options
from .figures import UNSUPPORTED

_USUAL_THRESHOLD = 0.25


def boxes(
    truth: Any,
    pred: Any,
    *,
    iou: float = 0.5,
    threshold: float | Literal["best"] | None = None,
    maximize: str | None = None,
    require: Any = None,
    costs: Mapping[str, float] | None = None,
    point: bool = False,
    box_format: str | None = None,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    metrics: Any = (),
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
    **options: Unpack[Shared],
) -> Report:
    """Precision, recall and F1 of a detector, with its confusion matrix, kinds of error and recall by object size.

    Boxes are matched within each class as pycocotools does, crowds included, and what is left is matched across
    classes. Intervals allow for the boxes of one image going wrong together. For mAP, use pycocotools.

    Args:
        truth, pred: COCO JSON files or their contents; folders of YOLO text files; or, as in torchvision, a list
            with a dict of "boxes", "labels" and, for detections, "scores" for each image.
        iou: The least intersection over union at which a detection finds a true box.
        threshold: The least score at which a detection counts, 0.25 by default. "best" chooses it by F1.
        maximize, require, costs, point: Choose the threshold as `Curves.best` does, over all classes together.
        box_format: For lists of dicts: "xyxy" (torchvision's, and the default), "xywh" or "cxcywh".
        by: Each image's group: a list, a mapping or function of the image's name, or a field of COCO's images.
        bins, metrics, level, method, lang: As for `evaluate`.
        **options: As for `confusion_matrix`. `cluster` and `weight` are given like `by`; or all three name columns
            of `data`, a table whose column `id` names the images. `ignore` leaves out a class on both sides.
            `names` can also be a list, or a YOLO data set's YAML file.

    Returns:
        The report, with `error_kinds`, `recall_by_size` and `threshold`.

    Example:
        >>> truth = [{"boxes": [[0, 0, 10, 10], [20, 20, 40, 40]], "labels": ["cat", "dog"]}]
        >>> found = [{"boxes": [[1, 0, 10, 10], [20, 20, 40, 40]], "labels": ["cat", "cat"], "scores": [0.9, 0.6]}]
        >>> report = boxes(truth, found)
        >>> report.metric("precision", "cat"), report.error_kinds["wrong_class"]
        (0.5, {'fn': 1, 'fp': 1})
    """
    settings, chosen = Settings.checked(metrics, level, method), matching_options(options, "boxes")
    if not isinstance(iou, Real) or not 0 < iou <= 1:
        raise InputError(f"iou= is a number above 0 and up to 1, such as 0.5, not {quote(iou)}.")
    choosing = threshold == "best" or any(x is not None for x in (maximize, require, costs))
    floor = _floor(threshold, choosing)
    true, said = read_boxes(truth, pred, floor, chosen, box_format, options.get("encoding"))
    images = ImageKeys(item_columns(by, bins, options), options, true.images, true.records)
    background = None if chosen.background is None else spelling(chosen.background)
    if said.boxes.score is None and (choosing or (threshold is not None and floor > 0)):
        raise InputError(
            f"The detections in {said.name} have no scores, so no threshold applies. Leave it out, or save the "
            "scores too (in Ultralytics, with save_conf=True)."
        )
    supported, notes = True, list[Note]()
    if choosing:
        from .box_threshold import choose_threshold

        every = box_rows(true, said, iou, background)
        floor, supported, notes = choose_threshold(*every, images, maximize, require, costs, point, level)
    rows, _ = box_rows(true, said.at_least(floor), float(iou), background)
    cut = None if said.boxes.score is None or floor == -math.inf else floor
    meta = rows.meta._replace(
        settings={**rows.meta.settings, "threshold": cut},
        notes=(*rows.meta.notes, *notes),
        totals={**rows.meta.totals, **({} if supported else {UNSUPPORTED: 1})},
    )
    return matched_report(
        replace(rows, meta=meta),
        images.keys,
        replace(chosen, names=true.names, ignore=None, aliases=None, background=None),
        settings,
        text=images.text,
        bins=bins,
        lang=lang,
        paths=images.paths,
    )


def _floor(threshold: Any, choosing: bool) -> float:
    """The lowest score that can count. Detections below it are not read."""
    if choosing and threshold not in (None, "best"):
        raise InputError("maximize=, require= and costs= choose the threshold. Leave out threshold=.")
    if choosing or threshold is None:
        return -math.inf if choosing else _USUAL_THRESHOLD
    if not isinstance(threshold, Real) or not float(threshold) < math.inf:
        raise InputError(f"threshold= is the least score that counts, or 'best', not {quote(threshold)}.")
    return float(threshold)
