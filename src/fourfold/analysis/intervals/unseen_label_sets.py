"""The multilabel rows that a sample may lack by luck, which every limit of an average allows for."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...core.mass import Array, Mass
from ...core.patterns import OUTCOMES
from ...metrics.cells import row_unit
from ...stats.sample import PseudoRows
from .shares import Tallies

_KINDS = np.array([OUTCOMES.index(name) for name in ("FN", "FP", "TP")])


class UnseenRows(NamedTuple):
    """Pseudo-row `row[i]` has the outcome `mark[i]`, coded as in `Patterns`. Rows ascend."""

    row: Array
    mark: Array
    pseudo: PseudoRows


def unseen_rows(tallies: Tallies, mass: Mass) -> UnseenRows:
    """Rows of misses, rows of false alarms and rows of hits, each kind adding up to one row; and half an empty row.

    Half of each kind is rows of a single label, mostly a rare one, which move a macro average most. The other half is
    one row of the commonest labels, with more of them than the average row names. It is therefore worse, or better,
    than the average row even where every row has several errors.
    """
    margins = tallies.margins
    support = margins.TP + margins.FN
    true = np.flatnonzero(support) if support.any() else np.zeros(1, int)
    named = (support + margins.FP + margins.UN).sum() / mass.amount.sum()
    commonest = np.argsort(-support, kind="stable")[: int(np.ceil(named - 1e-9)) + 1]
    weights = np.array([tallies.unseen_weight(OUTCOMES[kind]) for kind in _KINDS]).T
    weights = np.nan_to_num(weights, nan=row_unit(mass))
    rarity = 1 / np.maximum(support[true], 1e-300)

    kinds, singles = len(_KINDS), len(_KINDS) * len(true)
    row = np.append(np.arange(singles), np.repeat(singles + np.arange(kinds), len(commonest)))
    mark = np.append(4 * true[:, None] + _KINDS, 4 * commonest + _KINDS[:, None])
    shares = np.append(rarity / rarity.sum(), 1) / 2
    weight = np.vstack([weights[true], weights[commonest].mean(0)])
    right = np.tile(OUTCOMES.index("TP") == _KINDS, len(shares))
    pseudo = PseudoRows(
        np.append(shares.repeat(kinds), 0.5), np.append(weight, row_unit(mass)), np.append(right, True)
    )
    return UnseenRows(row, mark, pseudo)
