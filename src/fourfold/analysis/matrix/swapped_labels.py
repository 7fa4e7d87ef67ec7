"""Whether the predictions would fit far better under other names: flipped, off by one, or another coding."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.counts import Counts
from ...metrics.cells import Cells

_LEAST_GAIN = 0.02  # in accuracy


def better_names(counts: Counts, cells: Cells) -> dict[int, int]:
    """Predicted class -> the true class that it seems to stand for. Empty where the names look right."""
    scale = counts.rows / cells.n  # significance is judged in rows, whatever they weigh
    amount, right = counts.amount * scale, cells.margins.TP * scale
    wrong = (counts.truth != counts.pred) & (counts.pred < counts.k)
    largest = right.copy()
    np.fmax.at(largest, counts.truth[wrong], amount[wrong])
    if np.nansum(largest - right) < _LEAST_GAIN * counts.rows:
        return {}
    partner: dict[int, tuple[int, float]] = {}
    taken: set[int] = set()
    order = np.argsort(-amount, kind="stable")[: 4 * counts.k + 16]
    for truth, pred, size in zip(
        *(x[order].tolist() for x in (counts.truth, counts.pred, amount)), strict=True
    ):
        if pred < counts.k and pred not in partner and truth not in taken:
            partner[pred] = truth, size
            taken.add(truth)
    moves = {pred: truth for pred, (truth, _) in partner.items() if pred != truth}
    renamed, gain = {}, 0.0
    for chain in _chains(moves):
        targets = [moves[pred] for pred in chain]
        after, before = sum(partner[pred][1] for pred in chain), right[list({*chain, *targets})].sum()
        rows = cells.support[targets].sum() * scale
        by_chance = cells.support[targets] @ cells.predicted[chain] / cells.n * scale
        # Each pair was picked as the best of its row, which is worth about one row by luck.
        luck = len(chain) + 2.5 * np.sqrt(by_chance * max(1 - by_chance / rows, 0))
        clear = (
            after >= 1.5 * before
            and after - before >= 3 * np.sqrt(after + before)
            and after > by_chance + luck
        )
        if clear and (after > rows / 2 or after > 4 * (by_chance + len(chain))):
            renamed.update({pred: moves[pred] for pred in chain})
            gain += after - before
    return renamed if gain >= _LEAST_GAIN * counts.rows else {}


def _chains(moves: dict[int, int]) -> Iterator[list[int]]:
    """The renamings, split into those that depend on each other: open chains first, then cycles."""
    targets, left = set(moves.values()), dict(moves)
    for start in sorted(moves, key=targets.__contains__):
        chain = []
        while start in left:
            chain.append(start)
            start = left.pop(start)
        if chain:
            yield chain


def accuracy_after(counts: Counts, renamed: dict[int, int]) -> float:
    target = np.arange(counts.k + 1)
    target[list(renamed)] = list(renamed.values())
    return float(counts.amount[counts.truth == target[counts.pred]].sum() / counts.n)
