"""Splitting a ranking into folds, so that a threshold can be judged on rows that did not choose it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.mass import Array, Mass
from ...core.ranking import Ranking, Side

FOLDS = 5


def folds(ranking: Ranking) -> Iterator[tuple[Ranking, Ranking]]:
    """(training part, held-out part): each class split at random, with whole clusters together."""
    random = np.random.default_rng(20240229)
    sides = [side.compact() for side in ranking.sides]
    by_fold = [_rows_by_fold(side, random) for side in sides]
    if any((rows.sum(0) > 0).sum() < 2 for rows in by_fold):
        return
    for fold in range(FOLDS):
        held = [rows[:, fold] for rows in by_fold]
        train = Ranking(
            *(_part(side, side.masses.rows - rows) for side, rows in zip(sides, held, strict=True))
        )
        yield train, Ranking(*(_part(side, rows) for side, rows in zip(sides, held, strict=True)))


def _rows_by_fold(side: Side, random: np.random.Generator) -> Array:
    rows = side.masses.rows
    if "cluster" not in side.keys and rows.max() > 1:
        return random.multinomial(rows, [1 / FOLDS] * FOLDS)
    fold = side.keys["cluster"] % FOLDS if "cluster" in side.keys else random.permutation(len(rows)) % FOLDS
    return rows[:, None] * (fold[:, None] == np.arange(FOLDS))


def _part(side: Side, rows: Array) -> Side:
    share, mass = rows / side.masses.rows, side.masses
    return replace(side, mass=Mass(rows, *(x if x is None else x * share for x in mass[1:]))).take(
        np.flatnonzero(rows)
    )
