"""Semantic segmentation: from true and predicted masks to a report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Unpack

from ...core.binary_masks import WHITE_IS_ONE, white_as_one
from ...core.labels import spelling
from ...matching.masks.colours import colour_classes, read_colour_file
from ...matching.masks.partners import pair_masks
from ...matching.masks.rows import mask_rows
from ...read.counting import absolute
from ...read.options import as_list
from ..inputs.options import Shared
from ..report import Report
from ..sections.base import Settings
from .common import ImageKeys, item_columns, matched_report, matching_options


def masks(
    truth: Any,
    pred: Any,
    *,
    colors: Any = None,
    by: Any = None,
    bins: int | Sequence[float] | None = None,
    metrics: Any = (),
    level: float = 0.95,
    method: str = "auto",
    lang: str = "en",
    **options: Unpack[Shared],
) -> Report:
    """IoU and Dice of each class of a segmentation, pooled and as a mean over images, with the matrix of pixels.

    Intervals allow for the pixels of one image going wrong together. Only a few masks are in memory at once.

    Args:
        truth, pred: Two folders, paired by file name; or one mask, a stack of shape (images, height, width), a list
            or iterator of masks, or a dict from name to mask. A palette image gives its indexes.
        colors: For colour masks, each colour's class, as in {(128, 64, 128): "road"}; a list of the colours in
            class order; or a file of either.
        by: Each image's group: a list, or a mapping or function of the image's name.
        bins, metrics, level, method, lang: As for `evaluate`.
        **options: As for `confusion_matrix`. `ignore` is the true value of unlabelled pixels, often 255. `cluster`
            and `weight` are given like `by`; or all three name columns of `data`, a table whose column `id` names
            the images. `names` can also be a list.

    Returns:
        The report, with `overlap` and `worst_images`.

    Example:
        >>> report = masks([[0, 1], [1, 255]], [[0, 1], [0, 1]], ignore=255)
        >>> report.metric("iou", 1), report.metric("dice", 1)
        (0.5, 0.6666666666666666)
    """
    settings, chosen = Settings.checked(metrics, level, method), matching_options(options, "masks")
    listed = (
        read_colour_file(colors, options.get("encoding")) if isinstance(colors, str | PathLike) else colors
    )
    colours = {} if listed is None else colour_classes(listed)
    pairs, columns = pair_masks(truth, pred, bool(colours)), item_columns(by, bins, options)
    # Where the images are known already, a slip in by= is refused before the long read.
    images = None if pairs.names is None else ImageKeys(columns, options, pairs.names)
    ignore = {spelling(value) for value in as_list(chosen.ignore)}
    rows = mask_rows(
        pairs, colours, ignore | {label for label, name in chosen.names.items() if name in ignore}
    )
    if WHITE_IS_ONE in rows.meta.notes:
        chosen = replace(chosen, names={white_as_one(x): name for x, name in chosen.names.items()})
    images = images or ImageKeys(columns, options, range(len(rows.item_ids)))
    return matched_report(
        rows,
        images.keys,
        replace(chosen, names=chosen.names or None),
        settings,
        text=images.text,
        bins=bins,
        lang=lang,
        paths=images.paths | absolute(colors),
    )
