"""Finding the ranges of a score, or the predicted labels, on which the chance of being labelled depends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from ...core.mass import Array
from ...metrics.formula import times_log

MOST_STRATA = 64
_CLEAR = 20.0  # a likelihood ratio statistic that chance gives about once in 1,000 searches
_LIKELY, _ENOUGH_LABELS = 6.0, 10  # once rates are known to differ, these suffice for a further split

Flags = tuple[Array, Array]
"""Entry `flags[0][i]` has the flag `flags[1][i]`, such as a predicted label."""


def find_strata(
    labelled: Array, rows: Array, levels: Sequence[Array], flags: Flags | None = None, most: int = MOST_STRATA
) -> Array:
    """Each entry's stratum: the leaves of a classification tree that predicts which of its `rows` are `labelled`.

    A split is at a value of one of the ordered `levels`, or by having a flag. Where there is no clear split, all the
    entries are in stratum 0.
    """
    ranks = [np.unique(level, return_inverse=True)[1] for level in levels]
    strata, waiting = np.zeros(len(rows), np.int64), [0]
    for new in range(1, most):
        while waiting:
            inside = strata == (parent := waiting.pop(0))
            splits = _splits(labelled * inside, rows * inside, ranks, flags, first=new == 1)
            statistic, chosen = max(splits, key=lambda split: split[0])
            if statistic > 0:
                strata[inside & chosen] = new
                waiting += [parent, new]
                break
    return strata


def best_feature(labelled: Array, rows: Array, most: int) -> tuple[int, Array]:
    """From counts by feature and code: the feature that best tells which rows are labelled, and its codes' strata.

    All the codes are in stratum 0 where no feature clearly does, allowing for the number of features.
    """
    codes = np.arange(rows.shape[1])
    best, least = (
        (0, np.zeros_like(codes)),
        deviance(labelled[0].sum(), rows[0].sum()) - 2 * np.log(len(rows)),
    )
    for feature, counts in enumerate(zip(labelled, rows, strict=True)):
        strata = find_strata(*counts, [codes], (codes, codes), most)
        misfit = deviance(*(np.bincount(strata, x) for x in counts)).sum() + _CLEAR
        if misfit < least:
            best, least = (feature, strata), misfit
    return best


def _splits(
    labelled: Array, rows: Array, ranks: Sequence[Array], flags: Flags | None, first: bool
) -> Iterator[tuple[float, Array]]:
    """The best split of each kind: its statistic, or 0 where that is too weak, and the entries on one side of it."""
    statistics = partial(_statistics, all_labelled=labelled.sum(), all_rows=rows.sum(), first=first)
    for rank in ranks:
        found = statistics(*(np.bincount(rank, x).cumsum() for x in (labelled, rows)))
        yield found.max(), rank <= found.argmax()
    if flags is not None and len(flags[0]):
        entry, flag = flags
        found = statistics(*(np.bincount(flag, x[entry]) for x in (labelled, rows)))
        yield found.max(), np.bincount(entry[flag == found.argmax()], minlength=len(rows)) > 0


def _statistics(labelled: Array, rows: Array, all_labelled: float, all_rows: float, first: bool) -> Array:
    """The G statistic of each part against the rest, or 0 where it does not warrant a split."""
    rest = all_labelled - labelled, all_rows - rows
    statistic = deviance(all_labelled, all_rows) - deviance(labelled, rows) - deviance(*rest)
    ample = (np.minimum(labelled, rest[0]) >= _ENOUGH_LABELS) & (not first)
    return np.where(statistic > np.where(ample, _LIKELY, _CLEAR), statistic, 0.0)


def deviance(labelled: Array | float, rows: Array | float) -> Array:
    """Minus twice the binomial log-likelihood at the observed rate."""
    bits = times_log(rows, rows) - times_log(labelled, labelled) - times_log(rows - labelled, rows - labelled)
    return 2 * np.log(2) * bits
