"""Ratings by item, rater and class, and their counts by item and class."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.mass import Array, collapse
from ...metrics.formula import divide


class Votes(NamedTuple):
    """Item `item[i]` got `ratings[i]` ratings of class `label[i]`. Entries are sorted by item, then class."""

    item: Array
    label: Array
    ratings: Array

    @property
    def sizes(self) -> Array:
        """Each item's number of ratings."""
        return np.bincount(self.item, self.ratings)

    @property
    def agreeing(self) -> Array:
        """Each item's number of ordered pairs of ratings that agree."""
        return np.bincount(self.item, self.ratings * (self.ratings - 1.0))

    def join(self, other: Votes) -> Votes:
        renumbered = other._replace(item=other.item + self.item[-1] + 1)
        return Votes(*map(np.concatenate, zip(self, renumbered, strict=True)))


@dataclass(frozen=True, eq=False)
class Ratings:
    """Rater `rater[i]` gave class `label[i]` to item `item[i]`, which stands for `times[item[i]]` equal items.

    `raters` is 0 where they have no names.
    """

    k: int
    raters: int
    item: Array
    rater: Array
    label: Array
    times: Array

    @classmethod
    def of(cls, k: int, raters: int, item: Array, rater: Array, label: Array, times: Array) -> Ratings:
        """From lines in which a label of `k` is a gap."""
        rated = label < k
        return cls(k, raters, item[rated], rater[rated], label[rated], times)

    @classmethod
    def from_columns(cls, k: int, columns: Sequence[Array], times: Array) -> Ratings:
        """From a column of labels for each rater."""
        item, rater = np.divmod(np.arange(len(times) * len(columns)), len(columns))
        return cls.of(k, len(columns), item, rater, np.column_stack(columns).ravel(), times)

    @cached_property
    def votes(self) -> Votes:
        (item, label), mass = collapse([self.item, self.label], [len(self.times), self.k], None)
        return Votes(item, label, mass.rows)

    @cached_property
    def vote(self) -> Array:
        """Each rating's place among the `votes`."""
        return np.searchsorted(self.votes.item * self.k + self.votes.label, self.item * self.k + self.label)

    @cached_property
    def distinct(self) -> tuple[Votes, Array]:
        """The votes with each different rated item once, and how many items each stands for."""
        votes = self.votes
        salt = np.random.default_rng(0).integers(2**64, size=self.k, dtype=np.uint64)
        starts = np.flatnonzero(np.diff(votes.item, prepend=-1))
        digests = np.add.reduceat(salt[votes.label] * votes.ratings.astype(np.uint64), starts)
        _, first, kind = np.unique(digests, return_index=True, return_inverse=True)
        rated, number = votes.item[starts], np.full(len(self.times), -1)
        number[rated[first]] = np.arange(len(first))
        kept = np.flatnonzero(number[votes.item] >= 0)
        kept = kept[np.argsort(number[votes.item[kept]], kind="stable")]
        times = np.bincount(kind, self.times[rated]).astype(np.int64)
        return Votes(number[votes.item[kept]], votes.label[kept], votes.ratings[kept]), times

    @cached_property
    def sizes(self) -> Array:
        """Each item's number of ratings."""
        return np.bincount(self.item, minlength=len(self.times))

    @cached_property
    def majority(self) -> tuple[Array, Array]:
        """Each item's commonest class, or `k` where there is none; and the share of its ratings that gave it."""
        votes, items = self.votes, len(self.times)
        most, winner = np.zeros(items, np.int64), np.full(items, self.k)
        np.maximum.at(most, votes.item, votes.ratings)
        top = votes.ratings == most[votes.item]
        winner[votes.item[top]] = votes.label[top]
        return np.where(np.bincount(votes.item, top, items) == 1, winner, self.k), divide(most, self.sizes)

    @cached_property
    def _by_rater(self) -> list[Array]:
        """Where each rater's ratings are."""
        order = np.argsort(self.rater.astype(np.min_scalar_type(self.raters)), kind="stable")  # a radix sort
        return np.split(order, np.bincount(self.rater, minlength=self.raters).cumsum()[:-1])

    def column(self, rater: int) -> Array:
        """The class that the rater gave each item, or `k`."""
        labels, own = np.full(len(self.times), self.k), self._by_rater[rater]
        labels[self.item[own]] = self.label[own]
        return labels
