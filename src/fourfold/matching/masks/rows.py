"""From pairs of masks to each image's pixels by (true class, predicted class)."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from ...core.binary_masks import WHITE_IS_ONE
from ...core.errors import InputError, listing
from ...core.keys import IMAGE_ID, KeyColumn
from ...core.labels import Label
from ...core.mass import Array, Mass, collapse
from ...core.meta import Meta
from ...read.counting import absolute
from ...read.files.progress import listener, tell
from ...read.memory.columns import Coded, encode
from ..keys import IMAGE
from ..rows import MatchedRows, item_ids
from .colours import colour_name
from .images import Mask, read_mask
from .partners import Pair, Pairs
from .pixels import PixelCounts, count_pixels

_COLOUR = 1 << 40  # added to a packed colour, to tell it from a class index
_MOST_THREADS = 8
_MANY_LEVELS = 32
_MOST_CELLS = 100_000


def mask_rows(pairs: Pairs, colours: Mapping[int, Label], ignore: Collection[Any]) -> MatchedRows:
    """Each image's pixel counts by (true class, predicted class). Only a few masks are in memory at once."""
    work = partial(_count_pair, colours=colours)
    done, total = 0, _bytes(pairs.paths)
    images, parts = [], []
    for pair, counts in (
        _in_threads(work, pairs.pairs) if pairs.paths else ((x, work(x)) for x in pairs.pairs)
    ):
        images.append(pair.image)
        parts.append(np.stack(counts))
        if total:
            tell(done := done + _bytes(pair[1:]), total)
    if not parts:
        raise InputError("truth and pred hold no masks.")
    true, said, count = np.concatenate(parts, axis=1)
    item = np.repeat(np.arange(len(parts)), [part.shape[1] for part in parts])
    # Each true class's pixels, summed so that the model has no part in the image's id.
    values, codes = np.unique(true, return_inverse=True)
    (image, own), pixels = collapse([item, codes], [len(parts), len(values)], Mass(count))
    ids = item_ids(len(parts), image, [values[own], pixels.rows], pairs.names)
    true, said, meta = _reconciled(true, said, ignore)
    # Names can repeat between the parts of a job, so an image is also known by its id, cut to fit a JSON number.
    details = {IMAGE: KeyColumn(tuple(images), item), IMAGE_ID: KeyColumn.of((ids >> 12).tolist(), item)}
    meta = meta._replace(unit="pixel", paths=absolute(*pairs.paths))
    truth, pred = _classes(true, colours), _classes(said, colours)
    if len({isinstance(label, str) for side in (truth, pred) for label in side.values}) > 1:
        raise InputError(
            "Some masks hold class indexes and others colours, to which colors= gives names. Map each colour to "
            "its index, and name the indexes with names=."
        )
    return MatchedRows(truth, pred, item, ids, details, meta, count)


def _bytes(masks: Iterable[Any]) -> int:
    """The total size of the mask files, or 0 if no progress bar is shown."""
    if listener.get() is None:
        return 0
    return sum(os.path.getsize(x) for x in masks if isinstance(x, str | os.PathLike) and os.path.isfile(x))


def _in_threads(
    work: Callable[[Pair], PixelCounts], pairs: Iterator[Pair]
) -> Iterator[tuple[Pair, PixelCounts]]:
    """Each pair with its counts, in order. Pillow decodes without the GIL, so threads use every core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, _MOST_THREADS)
    pool = ThreadPoolExecutor(workers, "fourfold")
    waiting: deque[tuple[Pair, Future[PixelCounts]]] = deque()
    try:
        for pair in pairs:
            waiting.append((pair, pool.submit(work, pair)))
            if len(waiting) > 4 * workers:
                pair, job = waiting.popleft()
                yield pair, job.result()
        yield from ((pair, job.result()) for pair, job in waiting)
    finally:
        pool.shutdown(cancel_futures=True)


def _count_pair(pair: Pair, colours: Mapping[int, Label]) -> PixelCounts:
    names = [_name(given, role, pair.image) for given, role in ((pair.truth, "truth"), (pair.pred, "pred"))]
    true, said = (read_mask(given, name, bool(colours)) for given, name in zip(pair[1:], names, strict=True))
    shapes = [tuple(side for side in mask.pixels.shape if side != 1) for mask in (true, said)]
    if shapes[0] != shapes[1]:
        ours, theirs = (" x ".join(map(str, mask.pixels.shape)) for mask in (true, said))
        scores = len(shapes[1]) > len(shapes[0])
        fix = (
            "take the argmax over the classes"
            if scores
            else "resize it to match, with nearest-neighbour sampling"
        )
        raise InputError(
            f"{names[0]} is {ours} pixels, but {names[1]} is {theirs}. For the prediction, {fix}."
        )
    counts = count_pixels(true.pixels, said.pixels)
    if len(counts.count) > _MOST_CELLS:
        raise InputError(
            f"{names[0]} and {names[1]} have {len(counts.count):,} different pairs of values, which is past the "
            f"limit of {_MOST_CELLS:,} for one image. Check that both are masks, and not pictures or scores."
        )
    return PixelCounts(
        _known(counts.truth, true, colours, names[0]),
        _known(counts.pred, said, colours, names[1]),
        counts.count,
    )


def _name(given: Any, role: str, image: str | int) -> str:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    return (
        f"Mask {image!r} of {role}"
        if isinstance(image, str)
        else f"Mask {image + 1:,} (index {image}) of {role}"
    )


def _known(values: Array, mask: Mask, colours: Mapping[int, Label], name: str) -> Array:
    """Class indexes as they are; colours, once checked to have a class, marked as colours."""
    if mask.palette is not None:
        values = mask.palette[values].astype(np.int64)
    elif not mask.coloured:
        return values
    if unknown := sorted(set(values.tolist()) - colours.keys()):
        shown = ", ".join(map(colour_name, unknown[:4])) + f" and {len(unknown) - 4:,} more" * (
            len(unknown) > 4
        )
        raise InputError(
            f"{name} has colours that are not in colors=: {shown}. Add them or, if its edges were smoothed, "
            "export it again with nearest-neighbour sampling."
        )
    return values + _COLOUR


def _classes(values: Array, colours: Mapping[int, Label]) -> Coded:
    distinct, codes = np.unique(values, return_inverse=True)
    return encode([colours.get(x - _COLOUR, x) for x in distinct.tolist()])[codes]


def _reconciled(true: Array, said: Array, ignore: Collection[Any]) -> tuple[Array, Array, Meta]:
    """Black and white masks as two classes, also where one side has 255 for white and the other has 1."""
    levels = {role: set(np.unique(values).tolist()) for role, values in (("truth", true), ("pred", said))}
    for role, other in (("truth", "pred"), ("pred", "truth")):
        if len(levels[role]) > _MANY_LEVELS and levels[other] <= {0, 1, 255} and max(levels[role]) <= 255:
            raise InputError(
                f"{role} has {len(levels[role])} grey levels, but {other} has only {listing(sorted(levels[other]))}. "
                f"They look like scores or smoothed edges, so apply a threshold to {role} first."
            )
    objects = sorted(sorted(found - {0}) for found in levels.values())
    if 255 in ignore:
        return true, said, Meta()
    if objects == [[1], [255]]:
        return np.minimum(true, 1), np.minimum(said, 1), Meta(positive=1, notes=(WHITE_IS_ONE,))
    return (
        true,
        said,
        Meta(positive=255, listed=(0, 255)) if objects in ([[], [255]], [[255], [255]]) else Meta(),
    )
