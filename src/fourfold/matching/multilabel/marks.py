"""Multilabel truth or predictions, in any form, as sparse (row, label) pairs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing, quote
from ...core.labels import Label
from ...core.mass import Array
from ...core.ranking import in_precision
from ...read.labels.cleaning import clean_values
from ...read.memory.columns import Coded, Column, encode, objects
from ...read.numbers import Place, as_numbers
from ...read.roles.usual_names import holds_scores
from ...read.scores.columns import DEFAULT_THRESHOLD
from .cells import BLANK, as_flag, distinct_cells, parse
from .sides import Layout, SparseRows


class Marks(NamedTuple):
    """One side of some rows: `row[i]` has the label `labels[label[i]]`. `blank` is the same for empty cells."""

    labels: Sequence[Label]
    row: Array
    label: Array
    blank: tuple[Array, Array] = (np.empty(0, np.int64), np.empty(0, np.int64))
    absent: Array = np.empty(0, np.int64)


def read_marks(
    side: Layout,
    labels: Sequence[Label],
    columns: Sequence[Column],
    cuts: Sequence[float] | None,
    text: bool,
    place: Place,
    gaps: bool = False,
) -> Marks:
    """The marks in one slice of a side's columns. Scores are marked from their thresholds, `cuts`, upwards.

    A null in a `text` source lists no labels, unless a join has left `gaps` where rows have no partner.
    """
    if isinstance(columns[0], SparseRows):
        entries = columns[0].matrix.tocoo()
        names = [rules.match(name, ()) for name in columns[0].names]
        return Marks(names, entries.row.astype(np.int64), entries.col)
    if not side.names:
        return _from_sets(columns[0], side.spaced, text, gaps or not text)
    columns = _spread(columns[0], side, place) if side.listed else columns
    roles = [f"{side.side} {name}" for name in side.names]
    flags = np.array(
        [
            _decide(column, role, cuts[at] if cuts else None, place)
            if side.side == "score"
            else _flags(column, role, place)
            for at, (role, column) in enumerate(zip(roles, columns, strict=True))
        ]
    )
    label, row = np.divmod(np.flatnonzero(flags), flags.shape[1] or 1)
    blank = flags[label, row] == BLANK
    return Marks(labels, row[~blank], label[~blank], (row[blank], label[blank]))


def _spread(column: Column, side: Layout, place: Place) -> list[Column]:
    """Cells that hold a value for each label, as a column for each label."""
    raw, codes = distinct_cells(column)
    width = len(side.names)
    cells = [[None] * width if cell is None else cell for cell in map(parse, raw)]
    for at, cell in enumerate(cells):
        if len(cell) != width or isinstance(cell, set):
            row = at if codes is None else int((codes == at).argmax())
            raise InputError(
                f"{side.side} holds lists of {width} values, one for each label, but {place(row)} has "
                f"{quote(raw[at])}. Give every row as many, or pass each row's labels as a set."
            )
    values = objects(chain.from_iterable(cells)).reshape(len(cells), width).T
    return [own.tolist() if codes is None else Coded(own, codes) for own in values]


def _flags(column: Column, role: str, place: Place) -> Array:
    """Each row's 0, 1 or `BLANK`."""
    if (
        isinstance(column, np.ndarray)
        and column.dtype.kind in "iub"
        and len(column)
        and column.min() >= 0
        and column.max() <= 1
    ):
        return column.astype(np.uint8)
    coded = encode(column)
    values = [*coded.values.tolist(), None]
    flags = np.array([-1 if flag is None else flag for flag in map(as_flag, values)], np.int8)[coded.codes]
    if len(flags) and flags.min() < 0:
        row = int(flags.argmin())
        raise InputError(
            f"{role} must hold 0 or 1, but {place(row)} has {quote(values[coded.codes[row]])}. "
            "Pass scores as score=, and rows that list their labels as sets."
        )
    return flags.view(np.uint8)


def _decide(column: Column, role: str, cut: float | None, place: Place) -> Array:
    scores = as_numbers(column, role, place)
    if not np.isfinite(scores).all():
        raise InputError(
            f"{role} must be finite, but {place(int(np.isfinite(scores).argmin()))} is not. Fix or drop that row."
        )
    if cut is None and len(scores) and (scores.min() < 0 or scores.max() > 1):
        raise InputError(
            f"{role} is not a probability, so 0.5 would be arbitrary. Pass threshold= (0 for logits)."
        )
    return (scores >= in_precision(DEFAULT_THRESHOLD if cut is None else cut, scores)).view(np.uint8)


def _from_sets(column: Column, spaced: bool, text: bool, nulls_are_missing: bool) -> Marks:
    """Cells that list their labels. Empty text lists none."""
    raw, codes = distinct_cells(column)
    sets = [parse(cell, spaced) for cell in raw]
    absent = [
        at
        for at, cell in enumerate(sets)
        if cell is None and nulls_are_missing and not isinstance(raw[at], str)
    ]
    coded = encode(list(chain.from_iterable(filter(None, sets))))
    (values,) = clean_values([coded], text or any(isinstance(cell, str) for cell in raw))
    if (fractions := [x for x in values if isinstance(x, float)]) or holds_scores(values):
        raise InputError(
            f"The label sets hold fractions ({listing((fractions or values[:-1])[:3])}). Pass scores as score=."
        )
    labels = [value for value in dict.fromkeys(values) if value is not None]
    index = rules.positions(labels)
    label = np.array([index.get(value, -1) for value in values])[coded.codes]
    cell = np.repeat(np.arange(len(sets)), [len(cell or ()) for cell in sets])[label >= 0]
    label = label[label >= 0]
    if codes is None:
        return Marks(labels, cell, label, absent=np.array(absent, np.int64))
    # Each distinct text was split once, and its labels are now repeated for the rows that have it.
    sizes = np.bincount(cell, minlength=len(sets))
    row = np.repeat(np.arange(len(codes)), sizes[codes])
    within = np.arange(len(row)) - (sizes[codes].cumsum() - sizes[codes])[row]
    label = label[(sizes.cumsum() - sizes)[codes][row] + within]
    return Marks(labels, row, label, absent=np.flatnonzero(np.isin(codes, absent)))
