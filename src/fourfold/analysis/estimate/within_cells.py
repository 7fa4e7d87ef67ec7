"""Correcting a report's estimate where, within one prediction, the chance of a label depends on the score."""

from __future__ import annotations

import numpy as np

from ...core.counts import Counts
from ...core.keys import PRED, TRUTH
from ...core.mass import Mass
from ...core.table import CountTable
from ...metrics.formula import divide
from ..curves.thresholds import counts_at
from .rows import is_ignored
from .sample import cells_by
from .weighting import weighted_scores

_NEGLIGIBLE = 0.02  # as a share of the labelled rows: about what one bin of scores can hold


def weighted_within_cells(rows: CountTable, counts: Counts) -> CountTable | None:
    """`all_rows` of a report, with the labelled rows weighted by score within each cell of prediction and group.

    A queue may review from another threshold than the one that made the predictions, so the rows of one cell need
    not be labelled at one rate. None where the scores show no uneven labelling, or cannot be weighted.
    """
    threshold = counts.meta.decision and counts.meta.decision.threshold
    if threshold is None or (weighted := weighted_scores(counts)).scores is counts.scores:
        return None
    parts = [(weighted, np.arange(len(rows)))]
    if keys := rows.keys("group"):
        parts = [
            (weighted.groups[x], own) for x, own in rows.entries_by(keys).items() if x in weighted.groups
        ]
    known = rows.codes(TRUTH) < counts.k
    counted = known & ~is_ignored(rows)
    amount, squares = rows.mass.amount.astype(float), rows.mass.second.astype(float)
    for part, entries in parts:
        if part.scores is None:  # the groups were too many to keep their scores apart
            return None
        ((label, ranking),), labelled = part.scores.columns.items(), entries[counted[entries]]
        at_threshold = counts_at(ranking, counts.meta._replace(positive=label), threshold)
        if (
            at_threshold.cells.keys() != part.cells.keys()
        ):  # the threshold was not on this score, or it is binned
            return None
        mass = _in_proportion(rows.where(labelled), at_threshold)
        amount[labelled], squares[labelled] = mass.amount, mass.second
    # The estimate itself allows for a whole cell with no label, but not for a range of scores within one.
    cells = cells_by(rows, "pred", "group")
    hidden = int(
        (weighted.meta.unrepresented or 0) - rows.mass.rows[np.bincount(cells, known)[cells] == 0].sum()
    )
    meta = rows.meta._replace(unrepresented=hidden if hidden > _NEGLIGIBLE * counts.rows else None)
    return CountTable(rows.columns, Mass(rows.mass.rows, amount, squares), meta)


def _in_proportion(rows: CountTable, weighted: Counts) -> Mass:
    """The mass of two-class `rows` with each prediction's total kept, and split between the truths as in `weighted`."""
    cell, pred = 2 * rows.codes(TRUTH) + rows.codes(PRED), rows.codes(PRED)
    wanted = weighted.mass.sum_by(2 * weighted.truth + weighted.pred, 4).take(cell)
    scale = divide(np.bincount(pred, rows.mass.amount, 2), np.bincount(weighted.pred, weighted.amount, 2))[
        pred
    ]
    share = rows.mass.amount / np.bincount(cell, rows.mass.amount)[cell]
    return Mass(rows.mass.rows, share * wanted.amount * scale, share * wanted.second * scale**2)
