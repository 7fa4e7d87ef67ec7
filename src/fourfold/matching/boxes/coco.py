"""COCO's JSON: a data set with images, annotations and categories, or a list of detections."""

from __future__ import annotations

import contextlib
import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

import msgspec
import numpy as np

from ...core.errors import InputError, quote
from ...core.labels import clean
from ...core.mass import Array
from ...read.files.streams import Source
from ..json_files import decode_json, json_bytes
from .geometry import Boxes, BoxSet, checked_scores, to_xywh

_EXPECTED = "a COCO data set or list of detections, in which every box has an image_id, category_id and bbox"
_BETWEEN_RECORDS = re.compile(rb'\}\s*,(?=\s*\{\s*")')
_BYTES_AT_ONCE = 1 << 16


class _Detection(msgspec.Struct, gc=False):
    image_id: int | str
    category_id: int | str
    bbox: tuple[float, float, float, float]
    score: float = math.nan


class _Box(_Detection, gc=False):
    iscrowd: int | bool | None = None
    area: float | None = None


class _Category(msgspec.Struct):
    id: int | str
    name: str | int | None = None


class _DataSet(msgspec.Struct):
    annotations: list[_Box]
    images: list[dict[str, Any]] = []
    categories: list[_Category] = []


def read_coco_file(source: Source, floor: float | None) -> BoxSet:
    """The boxes of a file. `floor` is None for the truth, and else the score under which detections are dropped."""
    found = None
    if floor is not None and next(source.text(), b"").lstrip().startswith(b"["):
        # If a cut falls inside a record, or the file is at fault, it is decoded whole, which also says where.
        with contextlib.suppress(msgspec.DecodeError, RecursionError):
            found = _collect(decoded_pieces(source.text(told=True)), _DataSet([]), source.name, floor)
    found = found or _whole(json_bytes(source), source.name, floor)
    return replace(found, paths=[source.path] if source.path else [])


def read_coco_objects(given: Any, name: str, floor: float | None) -> BoxSet:
    """The same for what `json.load` gives, where numbers may also be NumPy's or tensors."""
    try:
        data = msgspec.json.encode(given, enc_hook=lambda x: x.tolist() if hasattr(x, "tolist") else str(x))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} is not {_EXPECTED}: {error}.") from None
    return _whole(data, name, floor)


def _whole(data: bytes, name: str, floor: float | None) -> BoxSet:
    found = decode_json(data, name, _DataSet | list[_Box], _EXPECTED)
    dataset = found if isinstance(found, _DataSet) else _DataSet(found)
    return _collect([dataset.annotations], dataset, name, floor)


def decoded_pieces(blocks: Iterable[bytes]) -> Iterator[list[_Detection]]:
    """A long list, decoded a piece at a time: twice as fast, as the objects never outgrow the CPU's cache."""
    decode = msgspec.json.Decoder(list[_Detection], strict=False).decode
    waiting: list[bytes | memoryview] = []
    for block in blocks:
        start = 0
        while cut := _BETWEEN_RECORDS.search(block, start + _BYTES_AT_ONCE):
            yield decode(b"".join([*waiting, memoryview(block)[start : cut.start()], b"}]"]))
            start, waiting = cut.end(), [b"["]
        waiting.append(block[start:])
    yield decode(b"".join(waiting))


def _collect(
    pieces: Iterable[Sequence[_Detection]], dataset: _DataSet, name: str, floor: float | None
) -> BoxSet:
    listed = [record.get("id") for record in dataset.images]
    listed = [clean(id_) if isinstance(id_, float) else id_ for id_ in listed]
    images = _numbered(listed, name, "image")
    labels = _numbered([category.id for category in dataset.categories], name, "category")
    sizes, *parts = zip(*(_columns(piece, images, labels, floor) for piece in pieces), strict=True)
    for index, known, kind in ((images, listed, "images"), (labels, dataset.categories, "categories")):
        if known and len(index) > len(known):
            raise InputError(
                f"{name} has a box with the id {quote(list(index)[len(known)])}, which is not among its {kind}. "
                "Add it there, or remove the box."
            )
    image, label, score, numbers = map(np.concatenate, parts)
    ids = list(images)

    def place(at: int) -> str:
        return f"Image {quote(ids[image[at]])} in {name}"

    xywh = to_xywh(numbers, "xywh", place)
    boxes = Boxes(image, label, xywh, checked_scores(score, place))
    if floor is None:
        area = np.array([x.area for x in dataset.annotations], float)
        crowd = np.array([x.iscrowd for x in dataset.annotations], bool)
        boxes = replace(boxes, crowd=crowd, area=np.where(np.isnan(area), xywh[:, 2] * xywh[:, 3], area))
    return BoxSet(
        name,
        "coco",
        boxes,
        ids,
        list(labels),
        {category.id: str(category.name) for category in dataset.categories if category.name is not None},
        dataset.images,
        declared=bool(dataset.categories),
        below=sum(sizes) - len(image),
    )


def _numbered(ids: Sequence[Any], name: str, kind: str) -> defaultdict[Any, int]:
    """Each id's position. An id that is looked up for the first time gets the next one."""
    if odd := [x for x in ids if not isinstance(x, int | str)]:
        raise InputError(f"{name} has an {kind} whose id is {quote(odd[0])}. Give each a number or a name.")
    if len(set(ids)) < len(ids):
        raise InputError(
            f"{name} lists the {kind} id {quote(Counter(ids).most_common(1)[0][0])} more than once. "
            "Give each an id of its own."
        )
    return defaultdict(count(len(ids)).__next__, {id_: at for at, id_ in enumerate(ids)})


def _columns(
    boxes: Sequence[_Detection], images: dict[Any, int], labels: dict[Any, int], floor: float | None
) -> tuple[int, Array, Array, Array, Array]:
    """How many boxes there are; and the image, class, score and numbers of those that are kept."""
    # Every id is looked up whatever the score, so that a wrong file is refused at any threshold.
    deque(map(images.__getitem__, {x.image_id: None for x in boxes}), maxlen=0)
    deque(map(labels.__getitem__, {x.category_id: None for x in boxes}), maxlen=0)
    kept = boxes if floor is None else [x for x in boxes if not x.score < floor]
    return (
        len(boxes),
        np.fromiter([images[x.image_id] for x in kept], np.int64, len(kept)),
        np.fromiter([labels[x.category_id] for x in kept], np.int64, len(kept)),
        np.fromiter([x.score for x in kept], float, len(kept)),
        np.fromiter(chain.from_iterable([x.bbox for x in kept]), float, 4 * len(kept)),
    )
