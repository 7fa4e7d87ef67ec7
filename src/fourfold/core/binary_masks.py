"""Black and white masks in which one side has 255 for white and the other has 1, across batches."""

from __future__ import annotations

from collections.abc import Sequence

from .keys import PRED, TRUTH
from .labels import Label
from .meta import Note
from .table import CountTable

WHITE_IS_ONE = Note("white_is_one", {})


def white_as_one(label: Label) -> Label:
    return 1 if label == 255 else label


def with_one_white(parts: Sequence[CountTable]) -> Sequence[CountTable]:
    """The batches with 255 as class 1, where together they show that. One with a blank side cannot by itself."""
    if any(part.meta.unit != "pixel" for part in parts):
        return parts
    labels = {label for part in parts for label in part.meta.labels}
    if labels - {0} != {1, 255} or any(part.left_out for part in parts):
        return parts
    undecided = [part for part in parts if WHITE_IS_ONE not in part.meta.notes]
    true, said = (
        {label for part in undecided for label in part.columns[key].decode().tolist()} - {0}
        for key in (TRUTH, PRED)
    )
    whites = true | said | ({1} if len(undecided) < len(parts) else set())
    if max(len(true), len(said)) > 1 or whites != {1, 255}:
        return parts
    return [_as_one(part) if 255 in part.meta.labels else part for part in parts]


def _as_one(part: CountTable) -> CountTable:
    meta = part.meta
    names = {white_as_one(label): name for label, name in meta.names.items()}
    return part.relabel([*map(white_as_one, meta.labels)], names=names, notes=(*meta.notes, WHITE_IS_ONE))
