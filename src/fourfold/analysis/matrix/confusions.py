"""Where the errors are: confused pairs, the worst classes, and clusters of classes confused with each other."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.counts import Counts
from ...core.mass import Array, Mass, collapse
from ...metrics.cells import Cells
from ...stats import binomial

MOST_PRINTED = 12
"""The most classes whose matrix is printed whole."""
MOST_ON_PAPER = 30
_LARGEST_CLUSTER, _MOST_GRADES = 8, 101


class Pair(NamedTuple):
    """One direction of confusion, by class index. `share` is of the true class."""

    truth: int
    pred: int
    amount: float
    share: float
    reverse: float


class Weak(NamedTuple):
    """A class, with the wrong answer that it gets most."""

    truth: int
    support: float
    errors: float
    recall: float
    taken_for: int


class Cluster(NamedTuple):
    """Classes, the errors among them, and the share that those are of the classes' rows."""

    members: list[int]
    errors: float
    share: float


class Confusions(NamedTuple):
    """The largest confusions of each kind, out of `errors` in all."""

    errors: float
    pairs: list[Pair]
    worst: list[Weak]
    clusters: list[Cluster]

    def share_in(self, parts: Iterable[Pair | Weak | Cluster]) -> float:
        """The share of all errors that these pairs, classes or clusters hold."""
        amount = sum(x.amount if isinstance(x, Pair) else x.errors for x in parts)
        return amount / self.errors if self.errors else np.nan


class Outline(NamedTuple):
    """A matrix as text shows it. `largest` is None where it has few enough classes to be shown whole."""

    counts: Counts
    largest: Confusions | None


def outline(counts: Counts, top: int = 10, most: int = MOST_PRINTED) -> Outline:
    """The matrix with, if it has more than `most` classes, its `top` largest wrong cells."""
    return Outline(counts, None if counts.k <= most else largest_pairs(counts, top))


def largest_pairs(counts: Counts, top: int) -> Confusions:
    """The pairs alone, which cost less than the worst classes and the clusters."""
    return _largest_pairs(counts, *_wrong_cells(counts), top)


def confusions(counts: Counts, top: int) -> Confusions:
    """The `top` largest wrong cells, worst classes and clusters."""
    cells, (wrong, share) = Cells.of(counts), _wrong_cells(counts)
    classes, first = np.unique(counts.truth[wrong], return_index=True)
    support, missed = (x[classes].astype(counts.amount.dtype) for x in (cells.support, cells.margins.FN))
    recall = cells.margins.TP[classes] / support
    # Ranked by the most that the recall could be, so that a class of two rows does not lead by bad luck.
    at_best = binomial.wilson(recall, counts.class_rows[classes], 0.8)[1]
    ranked = np.argsort(at_best, kind="stable")
    chosen = ranked[~np.isnan(recall[ranked])][:top]
    columns = (classes, support, missed, recall, counts.pred[wrong[first]])
    worst = [Weak(*row) for row in zip(*(column[chosen].tolist() for column in columns), strict=True)]
    pairs = _largest_pairs(counts, wrong, share, top)
    return pairs._replace(worst=worst, clusters=_clusters(counts, cells)[:top])


def class_shares(counts: Counts) -> Array:
    """Each occupied cell's share of its true class."""
    return counts.amount / np.bincount(counts.truth, counts.amount)[counts.truth]


def _wrong_cells(counts: Counts) -> tuple[Array, Array]:
    """The positions of the wrong cells, largest first, and each one's share of its true class."""
    wrong = np.flatnonzero(counts.truth != counts.pred)
    share = class_shares(counts)[wrong]
    order = np.lexsort([-share, -counts.amount[wrong]])
    return wrong[order], share[order]


def _largest_pairs(counts: Counts, wrong: Array, share: Array, top: int) -> Confusions:
    truth, pred, amount = (x[wrong[:top]] for x in (counts.truth, counts.pred, counts.amount))
    columns = (truth, pred, amount, share[:top], cell_amounts(counts, pred, truth))
    pairs = [Pair(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    return Confusions(counts.amount[wrong].sum().item(), pairs, [], [])


def cell_amounts(counts: Counts, truth: Array, pred: Array) -> Array:
    """The amounts in any cells, occupied or not."""
    keys, wanted = counts.truth * (counts.k + 1) + counts.pred, truth * (counts.k + 1) + pred
    at = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, counts.amount[at], 0)


def _links(counts: Counts, cells: Cells) -> tuple[Array, Array, Array, Array]:
    """Pairs of classes, strongest first: (one, other, errors between them as a share of their rows, rows).

    The background is left out, since every class is confused with it.
    """
    wrong = (counts.truth != counts.pred) & (counts.pred < counts.k)
    wrong &= (counts.truth != counts.background_index) & (counts.pred != counts.background_index)
    ends = np.sort([counts.truth[wrong], counts.pred[wrong]], axis=0)
    (one, other), mass = collapse(list(ends), [counts.k, counts.k], Mass.take(counts.mass, wrong))
    strength = mass.amount / (cells.support[one] + cells.support[other])
    order = np.argsort(-strength, kind="stable")
    return one[order], other[order], strength[order], mass.rows[order]


def _join(k: int, one: Array, other: Array, largest: int) -> list[list[int]]:
    """Single-linkage clustering of the classes by these pairs, in order, into sets of at most `largest`."""
    home = [[index] for index in range(k)]
    for a, b in zip(one.tolist(), other.tolist(), strict=True):
        big, small = home[a], home[b]
        if big is not small and len(big) + len(small) <= largest:
            if len(big) < len(small):
                big, small = small, big
            big += small
            for member in small:
                home[member] = big
    return list({id(members): members for members in home}.values())


def _clusters(counts: Counts, cells: Cells) -> list[Cluster]:
    one, other, strength, rows = _links(counts, cells)
    evenly = cells.margins.FN.sum() / cells.n / max(counts.k - 1, 1)
    strong = (strength >= max(0.045, min(3 * evenly, 0.15))) & (rows >= 3)
    sets = _join(counts.k, one[strong], other[strong], min(_LARGEST_CLUSTER, counts.k - 1))
    home = np.full(counts.k + 1, -1)
    home[[member for members in sets for member in members]] = np.repeat(
        np.arange(len(sets)), list(map(len, sets))
    )
    inside = (home[counts.truth] == home[counts.pred]) & (counts.truth != counts.pred)
    errors = np.bincount(home[counts.truth[inside]], counts.amount[inside], len(sets)).astype(
        counts.amount.dtype
    )
    found = [
        Cluster(members, errors[at].item(), float(errors[at] / cells.support[members].sum()))
        for at, members in enumerate(sets)
        if len(members) > 1
    ]
    return sorted(found, key=lambda cluster: -cluster.errors)


def has_order(counts: Counts) -> bool:
    """Whether the user gave the classes' order, or they look like grades: few, with most errors near the diagonal."""
    wrong = (counts.truth != counts.pred) & (counts.pred < counts.k)
    near = np.abs(counts.truth - counts.pred) <= counts.k / 5
    graded = counts.k <= _MOST_GRADES and counts.amount[wrong & near].sum() > 0.6 * counts.amount[wrong].sum()
    return counts.ordered or bool(graded)


def cluster_order(counts: Counts) -> list[int]:
    """Every class: in their own order if `has_order`, else with those confused with each other side by side."""
    if has_order(counts):
        return list(range(counts.k))
    cells = Cells.of(counts)
    one, other, _, _ = _links(counts, cells)
    most = 20 * counts.k
    clusters = [cluster.members for cluster in _clusters(counts, cells)]
    # The clusters are joined first, so that each stays in one piece within the larger sets.
    first = [(members[0], member) for members in clusters for member in members[1:]]
    one, other = (
        np.append(np.array([pair[end] for pair in first], int), x[:most])
        for end, x in enumerate((one, other))
    )
    sets = _join(counts.k, one, other, max(_LARGEST_CLUSTER, counts.k // 8))
    missed = cells.margins.FN
    return [member for members in sorted(sets, key=lambda s: -missed[s].sum()) for member in members]


def most_confused(counts: Counts, size: int) -> list[int]:
    """Up to `size` classes that show the most errors among themselves: the largest pairs, then clusters."""
    found = confusions(counts, size)
    by_density = sorted(found.clusters, key=lambda cluster: -cluster.errors / len(cluster.members))
    pairs = [[pair.truth, pair.pred] for pair in found.pairs if pair.pred < counts.k]
    leading = [next((c.members for c in by_density if {*pair} <= {*c.members}), pair) for pair in pairs[:3]]
    sets = [*leading, *(cluster.members for cluster in by_density), *pairs]
    chosen: dict[int, None] = {}
    for members in sets:
        if len({*chosen, *members}) <= size:
            chosen.update(dict.fromkeys(members))
    return list(chosen) or np.argsort(-Cells.of(counts).support, kind="stable")[:size].tolist()
