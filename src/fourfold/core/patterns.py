"""Multilabel rows as counts: each distinct pattern of outcomes, with how often it occurs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .errors import InputError
from .keys import CLUSTER, LEFT_OUT, GroupName
from .labels import Label, positions, refuse_mixed
from .mass import Array, Mass
from .meta import Meta, Note
from .spelling import respellings
from .table import CountTable, check_addable, concatenate

OUTCOMES = ("FN", "FP", "TP", "UN")
"""What can happen to a label on a row, besides being rightly absent."""

TRUE, PREDICTED, BLANK = 1, 2, 4
_FLAGS = np.array([TRUE, PREDICTED, TRUE | PREDICTED, BLANK])
_OUTCOME_OF_FLAGS = np.array([0, 0, 1, 2, 3, 0, 1, 2])


@dataclass(frozen=True, eq=False)
class Patterns:
    """Entry `pattern[i]` of `table` has the outcome `mark[i] % 4` for the label `mark[i] // 4`.

    The table has each pattern's mass, cluster and groups. One that has no truth keeps its predictions, as
    false positives. Adding keeps labels as they were spelt; `matched` gives the patterns to work on.
    """

    table: CountTable
    pattern: Array
    mark: Array

    @classmethod
    def of_flags(cls, table: CountTable, entry: Array, label: Array, flags: Array) -> Patterns:
        """From what each side says of a label on an entry (`TRUE`, `PREDICTED`, `BLANK`), in any order."""
        size = max(len(table.meta.labels), 1)
        said = (entry * size + label) * 8 + flags
        said.sort()
        starts = np.flatnonzero(np.diff(said >> 3, prepend=-1))
        combined = np.bitwise_or.reduceat((said & 7).astype(np.uint8), starts) if len(said) else said
        entry, label = np.divmod(said[starts] >> 3, size)
        return cls(table, entry, label * 4 + _OUTCOME_OF_FLAGS[combined])

    @property
    def meta(self) -> Meta:
        return self.table.meta

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.meta.labels

    @property
    def names(self) -> Mapping[Label, str]:
        return self.meta.names

    @property
    def mass(self) -> Mass:
        return self.table.mass

    @property
    def rows(self) -> int:
        return int(self.mass.rows.sum())

    @property
    def cluster(self) -> Array | None:
        """Each pattern's cluster, as a digest."""
        return self.table.columns[CLUSTER].decode() if CLUSTER in self.table.columns else None

    @property
    def size(self) -> int:
        return len(self.table) + len(self.mark)

    def take(self, entries: Array) -> Patterns:
        """Some of the patterns. Marks are sorted by pattern, so each one's are a run."""
        starts, stops = (self.pattern.searchsorted(entries, side) for side in ("left", "right"))
        sizes = stops - starts
        pattern = np.repeat(np.arange(len(entries)), sizes)
        at = np.arange(len(pattern)) + (starts - (sizes.cumsum() - sizes))[pattern]
        return Patterns(self.table.where(entries), pattern, self.mark[at])

    def groups(self) -> dict[GroupName, Patterns]:
        if not (keys := self.table.keys("group")):
            return {}
        rest = replace(self, table=self.table.drop(keys).with_meta(left_out={}, notes=()))
        parts = {name: rest.take(entries) for name, entries in self.table.entries_by(keys).items()}
        return {name: part for name, part in parts.items() if len(part.table.counted())}

    def ungrouped(self) -> Patterns:
        return replace(self, table=self.table.ungrouped())

    def counted(self) -> Patterns:
        """Without the rows that are left out, whose number the meta then has."""
        if LEFT_OUT not in self.table.columns:
            return self
        kept = self.take(np.flatnonzero(self.table.codes(LEFT_OUT) == 0))
        return replace(kept, table=kept.table.drop([LEFT_OUT]).with_meta(left_out=self.table.left_out))

    def matched(self) -> Patterns:
        """With the spellings of each label as one."""
        if not any(isinstance(label, str) for label in self.labels):
            return self
        label, flags, rows = self.mark // 4, _FLAGS[self.mark % 4], self.mass.rows[self.pattern]
        sides = [
            dict(
                zip(self.labels, np.bincount(label, rows * (flags & side > 0), len(self.labels)), strict=True)
            )
            for side in (TRUE, PREDICTED)
        ]
        if not (target := respellings(sides, self.meta.listed, self.meta.match)):
            return self
        labels = tuple(x for x in self.labels if x not in target)
        place = positions(labels)
        own = self.counted()
        touched = np.unique(own.pattern[np.array([x in target for x in self.labels])[own.mark // 4]])
        wrong = np.unique(own.pattern[own.mark % 4 != OUTCOMES.index("TP")])
        exact = 1 - own.mass.amount[wrong].sum() / own.mass.amount.sum()
        note = Note("respelt_tags", {"rows": int(own.mass.rows[touched].sum()), "exact": float(exact)})
        table = self.table.with_meta(labels=labels, notes=(*self.meta.notes, note))
        move = np.array([place[target.get(x, x)] for x in self.labels])
        return Patterns.of_flags(table, self.pattern, move[label], flags)

    def distinct(self) -> Patterns:
        """Equal patterns as one, in an order that does not depend on the rows'. They are told by a 64-bit hash."""
        random = np.random.default_rng(20240229)
        salt = random.integers(2**64, size=4 * len(self.labels), dtype=np.uint64)
        hashes = np.zeros(len(self.table), np.uint64) if (cluster := self.cluster) is None else cluster
        for values, codes, _ in self.table.drop([CLUSTER]).columns.values():
            hashes += random.integers(2**64, size=len(values), dtype=np.uint64)[codes]
        np.add.at(hashes, self.pattern, salt[self.mark])
        found, place = np.unique(hashes, return_inverse=True)
        example = np.empty(len(found), np.int64)
        example[place] = np.arange(len(hashes))
        kept = np.flatnonzero(example[place[self.pattern]] == self.pattern)
        pattern, mark = np.divmod(
            np.sort(place[self.pattern[kept]] * len(salt) + self.mark[kept]), max(len(salt), 1)
        )
        return Patterns(
            replace(self.table.where(example), mass=self.mass.sum_by(place, len(found))), pattern, mark
        )

    @staticmethod
    def check_addable(parts: Sequence[Patterns]) -> None:
        check_addable([part.table for part in parts])
        if len({frozenset(part.labels) for part in parts if part.meta.ordered}) > 1:
            raise InputError(
                "These results have different label columns, and nothing is known of those that one lacks."
            )

    @staticmethod
    def add(parts: Sequence[Patterns]) -> Patterns:
        Patterns.check_addable(parts)
        if len({part.meta.match for part in parts}) > 1:
            parts = [part.matched() for part in parts]
        return Patterns.concatenate(parts).distinct()

    @staticmethod
    def concatenate(parts: Sequence[Patterns], **changes: object) -> Patterns:
        """All the parts' patterns end to end, matched by label. `changes` are to the merged meta."""
        found = {label for part in parts for label in part.labels}
        refuse_mixed({"the labels": found})
        table = concatenate([part.table for part in parts]).with_meta(**changes)
        found.update(table.meta.listed)
        labels = tuple(label for label in table.meta.arranged(found) if label in found)
        place = positions(labels)

        def marks(part: Patterns) -> Array:
            if part.labels == labels:
                return part.mark
            return (np.array([place[x] for x in part.labels], np.int64)[:, None] * 4 + np.arange(4)).ravel()[
                part.mark
            ]

        starts = np.cumsum([0, *(len(part.table) for part in parts)])
        pattern = np.concatenate([part.pattern for part in parts], dtype=np.int64)
        ends = np.cumsum([len(part.pattern) for part in parts])
        for own, start in zip(np.split(pattern, ends[:-1]), starts, strict=False):
            own += start
        return Patterns(
            table.with_meta(labels=labels), pattern, np.concatenate([marks(part) for part in parts])
        )
