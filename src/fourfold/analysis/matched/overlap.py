"""IoU and Dice of segmentation masks, pooled over all pixels and image by image."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from ...core.counts import Counts
from ...core.keys import CLUSTER, IMAGE_ID, PRED, TRUTH
from ...core.labels import Label
from ...core.mass import Array
from ...core.meta import Note
from ...matching.keys import IMAGE
from ...metrics.catalogue import find
from ...stats.bounded_mean import bounded_mean
from ..intervals.estimator import Estimate
from ..intervals.matrix import Estimator

_VOID = 255


class ClassOverlap(TypedDict):
    """`iou` and `dice` pool every pixel. The other two are means over the `images` that have or predict the class."""

    images: int
    iou: Estimate
    dice: Estimate
    image_iou: Estimate
    image_dice: Estimate


class ImageOverlap(TypedDict):
    """An image's name or position, its means over the classes that it has or predicts, and its worst class."""

    image: str | int
    iou: float
    dice: float
    worst_class: Label


class Overlap(NamedTuple):
    """`means` are over classes if pooled, and else over the images' own means. Of `size` images, those that have
    or predict a class of interest are in `images`, worst first.
    """

    size: int
    classes: dict[Label, ClassOverlap]
    means: ClassOverlap
    images: list[ImageOverlap]

    def weakest(self, most: int) -> list[Label]:
        """Every class in order or, where there are more than `most`, those with the lowest IoU."""
        if len(self.classes) <= most:
            return list(self.classes)
        iou = {label: own["iou"].value for label, own in self.classes.items()}
        return sorted((label for label in iou if not np.isnan(iou[label])), key=iou.__getitem__)[:most]


class _Cases(NamedTuple):
    """One entry for each class that an image has or predicts. A class absent from both has no IoU there."""

    image: Array
    label: Array
    iou: Array
    dice: Array


def overlap(counts: Counts, level: float, method: str) -> Overlap:
    rows = counts.table.counted()
    _, first, image = np.unique(rows.codes(IMAGE_ID), return_index=True, return_inverse=True)
    cases = _cases(image, rows.codes(TRUTH), rows.codes(PRED), rows.mass.rows, counts.k)
    weight, cluster = (rows.mass.amount / rows.mass.rows)[first], rows.codes(CLUSTER)[first]

    def means(own: _Cases, iou: Estimate, dice: Estimate) -> ClassOverlap:
        by_iou, by_dice = (
            Estimate(*bounded_mean(x, weight[own.image], cluster[own.image], level)) for x in own[2:]
        )
        return ClassOverlap(images=len(own.image), iou=iou, dice=dice, image_iou=by_iou, image_dice=by_dice)

    estimator = Estimator(counts, level, method)
    pooled = [np.array(estimator.by_class(find(name))).T.tolist() for name in ("jaccard", "f1")]
    order = np.argsort(cases.label, kind="stable")
    own_cases = np.split(order, np.searchsorted(cases.label[order], np.arange(1, counts.k)))
    classes = {
        label: means(
            _Cases(*(x[own_cases[at]] for x in cases)), Estimate(*pooled[0][at]), Estimate(*pooled[1][at])
        )
        for at, label in enumerate(counts.labels)
    }
    macro = estimator.estimates([find("macro_jaccard"), find("macro_f1")])
    averaged = cases.label != counts.background_index
    # With one class of interest, the rest is so easy that it would hide an image's misses.
    judged = cases.label == counts.positive_index if counts.positive_index is not None else averaged
    ranked = _by_image(cases, judged)
    names = rows.columns[IMAGE].take(first).decode()
    images = [
        ImageOverlap(
            image=names[ranked.image[at]],
            iou=float(ranked.iou[at]),
            dice=float(ranked.dice[at]),
            worst_class=counts.labels[ranked.label[at]],
        )
        for at in np.argsort(ranked.iou, kind="stable").tolist()
    ]
    return Overlap(len(first), classes, means(_by_image(cases, averaged), *macro), images)


def _cases(image: Array, truth: Array, pred: Array, pixels: Array, k: int) -> _Cases:
    keys, case = np.unique(np.concatenate([image * k + truth, image * k + pred]), return_inverse=True)
    both = np.bincount(case, np.tile(pixels, 2))  # the true area plus the predicted area
    shared = np.bincount(case[: len(pixels)], pixels * (truth == pred), len(keys))
    return _Cases(*np.divmod(keys, k), shared / (both - shared), 2 * shared / both)


def _by_image(cases: _Cases, chosen: Array) -> _Cases:
    """Each image's means over the chosen cases, with the class whose IoU is lowest."""
    order = np.flatnonzero(chosen)[np.lexsort((cases.iou[chosen], cases.image[chosen]))]
    images, first, own, sizes = np.unique(cases.image[order], True, True, True)
    return _Cases(images, cases.label[order[first]], *(np.bincount(own, x[order]) / sizes for x in cases[2:]))


def void_class(counts: Counts) -> Iterator[Note]:
    """A finding where 255 looks like the usual mark of unlabelled pixels, and yet was counted as a class."""
    at = counts.positions.get(_VOID)
    if at is not None and counts.k > 2 and at not in counts.pred and at in counts.truth:
        yield Note("void_class", {"share": float(counts.amount[counts.truth == at].sum() / counts.n)})
