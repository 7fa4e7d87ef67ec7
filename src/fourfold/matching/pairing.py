"""One-to-one matching between two sets of things, on arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..core.mass import Array

UNMATCHED = -1
_PAIRS_AT_ONCE = 1 << 16


def match_equal(left: Sequence[Array], right: Sequence[Array]) -> Array:
    """For each left row, the index of a right row with the same keys (integers from 0), or UNMATCHED.

    Each right row is used once, so of three equal rows against two, one stays unmatched.
    """
    size = len(left[0])
    key = np.zeros(size + len(right[0]), np.int64)
    for part in map(np.concatenate, zip(left, right, strict=True)):
        base = int(part.max(initial=0)) + 1
        if (int(key.max(initial=0)) + 1) * base >= 2**63:
            key = np.unique(key, return_inverse=True)[1]
        key = key * base + part
    order = np.argsort(key, kind="stable")  # among equal keys, the left rows come first
    opens = np.diff(key[order], prepend=-1) != 0
    run, bounds = np.cumsum(opens) - 1, np.append(np.flatnonzero(opens), len(order))
    lefts = np.flatnonzero(order < size)
    across = lefts + np.bincount(run[lefts], minlength=len(bounds))[run[lefts]]
    found = across < bounds[run[lefts] + 1]
    partner = np.full(size, UNMATCHED)
    partner[order[lefts[found]]] = order[across[found]] - size
    return partner


def match_greedily(left: Array, right: Array, size: int) -> Array:
    """For each of `size` left items, its right partner or UNMATCHED, from candidate pairs listed best first.

    A pair is taken unless one of its two items is in an earlier pair that was taken.
    """
    partner = np.full(size, UNMATCHED)
    # A pair that comes first for both its items is sure to be taken. Nearly all are settled so, without a loop.
    sure = _is_first(left) & _is_first(right)
    partner[left[sure]] = right[sure]
    open_ = (partner[left] == UNMATCHED) & ~np.isin(right, right[sure], kind="table")
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for ours, theirs in zip(left[open_].tolist(), right[open_].tolist(), strict=True):
        if theirs not in taken and ours not in partners:
            partners[ours] = theirs
            taken.add(theirs)
    partner[list(partners)] = list(partners.values())
    return partner


def _is_first(items: Array) -> Array:
    places, first = np.arange(len(items)), np.full(items.max(initial=0) + 1, len(items))
    np.minimum.at(first, items, places)
    return first[items] == places


def unclaimed(partner: Array, size: int) -> Array:
    """The indexes of the `size` right items that are nobody's partner."""
    free = np.ones(size, bool)
    free[partner[partner != UNMATCHED]] = False
    return np.flatnonzero(free)


class Extents(NamedTuple):
    """Things that each lie in a `group`, such as an image, and from `start` to `end` along one axis of it."""

    group: Array
    start: Array
    end: Array


def pairs_that_may_meet(left: Extents, right: Extents) -> Iterator[tuple[Array, Array]]:
    """The (left index, right index) of every pair in one group that overlaps, and of some that do not.

    They come by left index, in blocks that fit the CPU's cache.
    """
    reach = max(float(abs(x).max(initial=1)) for side in (left, right) for x in side[1:])
    # The groups are laid end to end on one line, which a sweep then searches.
    left_starts, left_ends, right_starts, right_ends = (
        side.group + x / reach / 4 for side in (left, right) for x in side[1:]
    )
    order = np.argsort(right_starts, kind="stable")
    last = right_starts[order].searchsorted(left_ends, "right")
    first = np.minimum(np.maximum.accumulate(right_ends[order]).searchsorted(left_starts), last)
    sizes = last - first
    ends = sizes.cumsum()
    cuts = np.searchsorted(ends, np.arange(_PAIRS_AT_ONCE, sizes.sum(), _PAIRS_AT_ONCE))
    for block in np.split(np.arange(len(sizes)), np.unique(cuts)):
        if len(ours := np.repeat(block, sizes[block])):
            done = ends[block[0]] - sizes[block[0]]
            yield (
                ours,
                order[np.arange(done, done + len(ours)) + np.repeat((last - ends)[block], sizes[block])],
            )
