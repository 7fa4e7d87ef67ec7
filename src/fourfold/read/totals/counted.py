"""Totals among rows that have no order or cannot be read again: those of an engine, or of batches.

The proof of `totals.table` needs a table's last rows and a second pass. Here only the counts are left, so a row that
looks like totals is refused, and never dropped.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ...core.errors import InputError, listing, quote
from ...core.mass import Array
from ..memory.columns import Coded
from ..numbers import numbers_or_nan
from .proof import RunningTotals, as_coded_text, texts
from .suspects import ENOUGH_ROWS, MOST_ROWS, Suspect, as_text, figures_in, is_caption, names_a_summary


def refuse_totals(labels: Sequence[Coded], rows: Array, counted: bool, known: Collection[Any]) -> None:
    """Refuse a row that shares no label with any other, and reads as a summary of the others.

    `labels` are the truth and any predictions of entries that stand for `rows` rows each. Under `count=` they are
    `counted`, and one line of the source can be many rows. The user has listed or ignored the `known` labels.
    """
    truth = labels[0]
    alone = (np.bincount(truth.codes)[truth.codes] == 1) & (counted | (rows == 1))
    if not alone.any() or rows[~alone].sum() < ENOUGH_ROWS:
        return
    lone = list(zip(*(texts(column[alone]) for column in labels), strict=True))
    # Where many rows have a class to themselves, one of those can equal a count by chance.
    few = len(lone) <= MOST_ROWS
    suspects = [cells for cells in lone if cells[0] and (_is_captioned(cells) or (few and figures_in(cells)))]
    if not suspects:
        return
    data = [as_coded_text(column[~alone]) for column in labels]
    classes = {cell for column in data for cell in column.values[np.unique(column.codes)]}
    classes = classes.union(map(as_text, known)) - {""}
    for cells in filter(classes.isdisjoint, suspects):
        if _is_captioned(cells) or _adds_up(cells, data, rows[~alone]):
            raise InputError(
                f"One row holds {listing(list(filter(None, cells)))}, which looks like totals or a remark and not "
                f"like data. Filter it out, or pass ignore={quote(cells[0])}. If it is data, list the classes "
                "with labels=."
            )


def _is_captioned(cells: Sequence[str]) -> bool:
    """As 'Total' with no prediction, or 'Accuracy' beside a number."""
    if not any(cells[1:]):
        return names_a_summary(cells[0])
    return any(map(is_caption, cells)) and bool(figures_in(cells))


def _adds_up(cells: Sequence[str], data: Sequence[Coded], rows: Array) -> bool:
    """Whether the row's figures are counts, sums or means of the data, and one of them could not be its next class."""
    numbers = [numbers_or_nan(column) for column in data]
    least = max(ENOUGH_ROWS, *(np.nanmax(column, initial=0) + 2 for column in numbers))
    if not any(x.values[0] >= least or x.values[0] % 1 for x in figures_in(cells).values()):
        return False
    running = RunningTotals(range(len(data)))
    running.add(numbers, data, slice(None), rows)
    return running.proves(Suspect(cells), closing=True)
