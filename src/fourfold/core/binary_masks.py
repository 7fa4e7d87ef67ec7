"""Black and white masks in which one side has 255 for white and the other has 1, across batches."""

from __future__ import annotations

from collections.abc import Sequence

from .keys import PRED, TRUTH
from .meta import Note
from .table import CountTable

WHITE_IS_ONE = Note("white_is_one", {})


def with_one_white(parts: Sequence[CountTable]) -> Sequence[CountTable]:
    """The batches with 255 as class 1, where together they show that. One with a blank side cannot by itself."""
    if not all(x.meta.unit == "pixel" and {*x.meta.labels} <= {0, 1, 255} and not x.left_out for x in parts):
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
    names = {1 if label == 255 else label: name for label, name in meta.names.items()}
    targets = [1 if label == 255 else label for label in meta.labels]
    return part.relabel(targets, names=names, notes=(*meta.notes, WHITE_IS_ONE))
