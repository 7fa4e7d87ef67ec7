"""The commonest calls, on columns in memory that no label rule or option affects, without the general path's overhead.

Each function gives the same counts as the general path, or None to leave the input to it.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.counts import Counts
from ...core.mass import Array, Mass, collapse
from ...core.meta import Decision, Meta
from ...core.ranking import Ranking
from ...core.scores import Scores
from ...core.spelling import word_in_full
from ..numbers import as_mass
from ..roles.usual_names import names_predictions
from ..scores.columns import DEFAULT_THRESHOLD
from .columns import Coded, as_column, encode
from .integer_pairs import count_pairs, occupied

_BITS, _BOOLEANS = Meta((0, 1)), Meta((False, True))
_FEW_ROWS, _FEW_LABELS = 1 << 14, 64
_MOST_FIGURES = 4  # two rows of totals


def count_plain(truth: Any, pred: Any, positive: Any = None, weight: Any = None) -> Counts | None:
    """The counts of two columns of small integers, or of two short columns of words or other integers."""
    from_frame = False
    if type(truth) is not np.ndarray or type(pred) is not np.ndarray:
        if not _pair_by_position(truth, pred):
            return None
        from_frame = type(truth).__name__ == type(pred).__name__ == "Series"
        truth, pred = _bare(truth, "truth"), _bare(pred, "pred")
    if weight is None:
        counts = _count_integers(truth, pred) or _count_encoded(truth, pred)
    else:
        counts = _count_weighted(truth, pred, weight)
    if counts is None or _is_all_wrong(counts) or (from_frame and _may_hold_totals(counts)):
        return None
    if positive is None:
        return counts
    known = isinstance(positive, int | str) and positive in counts.labels
    return counts.with_meta(positive=counts.labels[counts.labels.index(positive)]) if known else None


def count_plain_scored(truth: Any, score: Any) -> Counts | None:
    """The counts and scores of an array of 0 and 1, or of booleans, against an array of finite floats."""
    if type(truth) is not np.ndarray or type(score) is not np.ndarray or score.dtype not in ("f4", "f8"):
        return None
    if truth.dtype.kind not in "iub" or truth.ndim != 1 or truth.shape != score.shape or not len(truth):
        return None
    if np.bitwise_or.reduce(truth) != 1:
        return None
    ranking = Ranking.of(score, truth.astype(bool, copy=False))
    sides = [side.values for side in ranking.sides]
    if not all(len(values) and -np.inf < values[0] <= values[-1] < np.inf for values in sides):
        return None
    below = [values.searchsorted(values.dtype.type(DEFAULT_THRESHOLD)) for values in sides]
    table = np.array([[rows, len(values) - rows] for rows, values in zip(below, sides, strict=True)])
    labels = (_BOOLEANS if truth.dtype.kind == "b" else _BITS).labels
    meta = Meta(labels, positive=labels[1], decision=Decision(DEFAULT_THRESHOLD, default=True))
    t, p = table.nonzero()
    return Counts(t, p, Mass(table[t, p]), meta, scores=Scores({labels[1]: ranking}))


def _is_all_wrong(counts: Counts) -> bool:
    """Whether no row is right among four classes or more, as when the sides name their classes differently."""
    truth, pred = counts.truth, counts.pred
    return len(counts.meta.labels) > 3 and truth[0] != pred[0] and not (truth == pred).any()


def _may_hold_totals(counts: Counts) -> bool:
    """Whether the largest label is rare and far above the others, as a count or a sum would be."""
    truth, pred, labels = counts.truth, counts.pred, counts.meta.labels
    if len(labels) < 3 or isinstance(labels[-1], str) or labels[-1] <= len(labels):
        return False
    jumps = any(int(high) > 2 * int(low) for low, high in pairwise(labels[-_MOST_FIGURES - 1 :]))
    return jumps and counts.mass.rows[np.maximum(truth, pred) == len(labels) - 1].sum() <= _MOST_FIGURES


def _pair_by_position(truth: Any, pred: Any) -> bool:
    """Whether both are lists, arrays or Series, and any indexes are equal."""
    if not {type(truth).__name__, type(pred).__name__} <= {"list", "ndarray", "Series"}:
        return False
    return not (hasattr(truth, "iloc") and hasattr(pred, "iloc")) or bool(truth.index.equals(pred.index))


def _bare(column: Any, role: str) -> Any:
    if type(column) is not list and isinstance(getattr(column, "dtype", None), np.dtype):
        return getattr(column, "values", column)
    return as_column(column, role) if len(column) <= _FEW_ROWS or type(column) is list else None


def _count_integers(truth: Any, pred: Any) -> Counts | None:
    table = count_pairs(truth, pred)
    if table is None:
        return None
    if len(table) > 2:
        return _occupied_classes(table, len(truth))
    t, p = table.nonzero()
    return Counts(t, p, Mass(table[t, p]), _BOOLEANS if truth.dtype.kind == pred.dtype.kind == "b" else _BITS)


def _count_weighted(truth: Any, pred: Any, weight: Any) -> Counts | None:
    if (
        type(weight) is not np.ndarray
        or weight.dtype != float
        or weight.shape != getattr(truth, "shape", None)
    ):
        return None
    if not 0 < weight.size <= _FEW_ROWS or not 1e-30 < weight.min() <= weight.max() < 1e30:
        return None
    if (counts := _count_integers(truth, pred)) is None:
        return None
    codes, side = [truth.astype(np.int64), pred.astype(np.int64)], int(counts.labels[-1]) + 1
    return replace(counts, mass=collapse(codes, [side, side], as_mass(None, weight, str))[1])


def _occupied_classes(table: Array, rows: int, values: Array | None = None) -> Counts | None:
    """The counts of a dense table, whose row and column i are for `values[i]`, or else for the label i."""
    used = (np.maximum.reduce(table, 0) | np.maximum.reduce(table, 1)).nonzero()[0]
    if len(used) > 0.95 * rows >= 47:
        return None  # possibly ids, which the general path looks into
    t, p, mass = occupied(table)
    if used[-1] >= len(used):
        t, p = used.searchsorted(t), used.searchsorted(p)
    return Counts(t, p, Mass(mass), Meta(tuple((used if values is None else values[used]).tolist())))


def _count_encoded(truth: Any, pred: Any) -> Counts | None:
    if any(x is None or getattr(x, "ndim", 1) != 1 for x in (truth, pred)):
        return None
    if not 0 < len(truth) == len(pred) <= _FEW_ROWS:
        return None
    sides = encode(truth), encode(pred)
    if any(side.ordered or len(side.values) > _FEW_LABELS for side in sides):
        return None
    found = [*sides[0].values.tolist(), *sides[1].values.tolist()]
    if not _are_plain(found):
        return None
    labels = sorted(set(found))
    place = rules.positions(labels)

    def classes(side: Coded) -> Array:
        return np.array([*map(place.__getitem__, side.values.tolist()), -1]).take(side.codes)

    table = count_pairs(*map(classes, sides))
    counts = None if table is None else _occupied_classes(table, len(truth), np.array(labels, object))
    return counts if counts and counts.k > 1 else None


def _are_plain(values: Collection[Any]) -> bool:
    """Whether all are integers, or clean text that starts with a letter, with no two alike, no header and no NA."""
    if (kinds := set(map(type, values))) != {str}:
        return kinds == {int}
    labels = set(values)
    clean = all(label[:1].isalpha() and rules.clean(label) == label for label in labels)
    return (
        clean
        and not any(map(names_predictions, labels))
        and not rules.maybe_missing(labels)
        and len(set(map(word_in_full, labels))) == len(labels)
    )
