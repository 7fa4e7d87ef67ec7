"""The true boxes and the detections, from any of their sources, on the same images and classes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os.path import splitext
from typing import Any

import numpy as np

from ...core.errors import InputError, listing, one_of, quote
from ...core.labels import Label, positions, spelling
from ...core.mass import Array
from ...read.files.streams import Source
from ...read.labels.classes import display_names
from ...read.opening import is_file
from ...read.options import Options
from ..folders import as_folder
from ..rows import common_classes
from .coco import read_coco_file, read_coco_objects
from .geometry import BOX_FORMATS, BoxSet
from .tensors import read_dicts
from .yolo import read_yolo

_FILE_FORMATS = {"coco": "xywh", "yolo": "cxcywh"}


def read_boxes(
    truth: Any, pred: Any, floor: float, options: Options, box_format: str | None, encoding: str | None
) -> tuple[BoxSet, BoxSet]:
    """Both sides with the truth's images and one list of classes, and no detection that scores under `floor`."""
    if box_format is not None:
        one_of("box_format", box_format, BOX_FORMATS)
    true = _read(truth, "truth", None, box_format, encoding)
    said = _read(pred, "pred", floor, box_format, encoding)
    _refuse_unfit(true, said, box_format)
    image, ids = _image_places(true, said), _class_ids(true, said)
    said = replace(said, boxes=replace(said.boxes, image=image[said.boxes.image]), images=true.images)
    names = {own: said.names[x] for x, own in zip(said.labels, ids, strict=True) if x in said.names}
    names |= {**true.names, **display_names(options, [*true.labels, *ids])}
    labels, places = common_classes([true.labels, ids], replace(options, names=names))

    names = {label: names[label] for label in labels if label in names} if options.aliases else names

    def relabelled(side: BoxSet, own: Array) -> BoxSet:
        boxes = replace(side.boxes, label=own[side.boxes.label])
        kept = boxes.where(boxes.label >= 0)
        return replace(side, boxes=kept, labels=labels, names=names, ignored=len(boxes) - len(kept))

    return relabelled(true, places[0]), relabelled(said.at_least(floor), places[1])


def _read(given: Any, role: str, floor: float | None, box_format: str | None, encoding: str | None) -> BoxSet:
    if (folder := as_folder(given)) is not None:
        return read_yolo(folder, role == "truth", encoding)
    if is_file(given):
        return read_coco_file(Source(given, encoding), floor)
    if isinstance(getattr(given, "dataset", None), Mapping):  # pycocotools' COCO
        given = given.dataset
    if isinstance(given, Mapping):
        if "annotations" in given:
            return read_coco_objects(given, role, floor)
        return read_dicts([given] if "boxes" in given else given, role, box_format)
    if not isinstance(given, Iterable) or hasattr(given, "shape"):
        raise InputError(
            f"{role} takes a COCO file, a folder of YOLO files, or a list with a dict of 'boxes' and 'labels' "
            f"for each image, not {quote(given)}."
        )
    items = list(given)
    if not items or (isinstance(items[0], Mapping) and "bbox" in items[0]):
        return read_coco_objects(items, role, floor)
    return read_dicts(items, role, box_format)


def _refuse_unfit(true: BoxSet, said: BoxSet, box_format: str | None) -> None:
    if not true.images:
        raise InputError(f"{true.name} holds no images.")
    if true.boxes.score is not None and len(true.boxes) and said.boxes.score is None:
        raise InputError(f"{true.name} has scores and {said.name} has none. Pass the truth first.")
    if (true.source == "yolo") != (said.source == "yolo") and said.images:
        raise InputError(
            f"Only one of {true.name} and {said.name} is a YOLO folder, whose boxes are shares of the image's "
            "sides and whose classes are numbered in their own way. Give both as YOLO folders, or neither."
        )
    if "dicts" not in (true.source, said.source) and box_format not in (None, _FILE_FORMATS[true.source]):
        raise InputError(
            f"box_format= is for lists of dicts. {true.source.upper()}'s own format is "
            f"{_FILE_FORMATS[true.source]}, so convert boxes that are saved as {box_format}."
        )


def _image_places(true: BoxSet, said: BoxSet) -> Array:
    """The position in the truth of each image of the detections."""
    if true.source == said.source == "dicts" and (
        true.positional or said.positional or true.images == said.images
    ):
        if len(true.images) != len(said.images):
            raise InputError(
                f"truth has {len(true.images):,} images but pred has {len(said.images):,}. "
                "Give each image a dict in both, with empty 'boxes' if it has none."
            )
        return np.arange(len(true.images))
    if (true.positional or said.positional) and said.images:
        raise InputError(
            f"The dicts of {'truth' if true.positional else 'pred'} do not say which image each is of. "
            "Add 'image_id' to each, or pass a mapping from the id to the dict."
        )
    by_file, files = positions(_file_stems(true)), _file_stems(said)
    by_file = by_file if len(by_file) == len(true.images) else {}
    if true.source == "yolo":
        wanted, found = said.images, list(map(positions(true.images).get, said.images))
    elif files and by_file:  # two exports of one data set can number it differently
        wanted, found = files, list(map(by_file.get, files))
    else:
        by_id = {spelling(x): at for at, x in enumerate(true.images)}
        if len(by_id) < len(true.images):
            raise InputError(f"Two images of {true.name} have the same id. Give each an id of its own.")
        wanted, found = said.images, [by_id.get(spelling(x), by_file.get(x)) for x in said.images]
    if unknown := [x for x, at in zip(wanted, found, strict=True) if at is None]:
        fix = (
            "an empty .txt file, or its picture in the 'images' folder beside 'labels'"
            if true.source == "yolo"
            else "an entry in the truth too"
        )
        raise InputError(
            f"{said.name} has detections on images that are not in {true.name}: {listing(unknown, 5)}. "
            f"Check that both are of the same data. An image with no objects needs {fix}."
        )
    return np.array(found, np.int64)


def _file_stems(side: BoxSet) -> list[Any]:
    names: list[Any] = [record.get("file_name") for record in side.records]
    return (
        [splitext(name.replace("\\", "/").rpartition("/")[2])[0] for name in names]
        if all(isinstance(x, str) for x in names)
        else []
    )


def _class_ids(true: BoxSet, said: BoxSet) -> list[Label]:
    """The truth's id for each class of the detections: by its name where both sides have names, else by its id."""
    by_name: dict[Label, Label] = {name: label for label, name in true.names.items()}
    by_name = by_name if len(by_name) == len(true.names) else {}
    by_id = {spelling(label): label for label in true.labels}
    used = set(np.flatnonzero(np.bincount(said.boxes.label)).tolist())
    found = []
    for at, label in enumerate(said.labels):
        name = said.names.get(label)
        named = name is not None and bool(by_name)
        own = by_name.get(name or "") if named else by_id.get(spelling(label), by_name.get(label))
        in_use = at in used or not said.declared  # a list of categories can have spare ones
        if own is None and in_use and (true.declared or named):
            shown = listing([f"{x} {true.names.get(x, '')}".strip() for x in true.names or true.labels], 5)
            raise InputError(
                f"{said.name} has detections of class {quote(name or label)}, which is not among the categories of "
                f"{true.name} ({shown}). Detectors often number classes from 0 where the data set does not: "
                "map them to its ids. If the class is real, add it to the categories."
            )
        found.append(label if own is None else own)
    return found
