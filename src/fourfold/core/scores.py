"""All the scores of a result: a ranking for each scored class, binned where they are too many to keep."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from . import limits
from .errors import InputError
from .labels import Label
from .mass import Array
from .ranking import Ranking, Side

UNLABELLED_BITS = 10
"""How finely the scores of rows with no truth are binned."""
_BITS = (8, 10, 12, 14, 16, 18, 20, 24, 32)


class Arithmetic(NamedTuple):
    """What binning needs beyond operators, so that one rule serves arrays and an engine's expressions."""

    where: Callable[[Any, Any, Any], Any]
    floor: Callable[[Any], Any]
    power_of_two_above: Callable[[Any], Any]


_NUMPY = Arithmetic(np.where, np.floor, lambda x: np.ldexp(1.0, np.clip(np.frexp(x)[1], -990, 990)))


def bin_edges(values: Any, bits: int, using: Arithmetic = _NUMPY) -> Any:
    """Each float64 moved down to the edge of its bin, keeping `bits` bits of its distance from 0 (or from 1).

    Bins nest as `bits` falls, so the result does not depend on the order in which rows arrive.
    """
    origin = using.where((values > 0.5) & (values < 1), 1.0, 0.0)
    step = using.power_of_two_above(values - origin) / 2.0**bits
    return using.floor((values - origin) / step) * step + origin


def binned(values: Array, bits: int) -> Array:
    """`bin_edges` in the values' own precision."""
    return bin_edges(values.astype(float), bits).astype(values.dtype)


def coarsen(side: Side, bits: int) -> Side:
    return replace(side, values=binned(side.values, bits)).compact()


@dataclass(frozen=True, eq=False)
class Scores:
    """Everything that score metrics need.

    `columns` ranks each scored class, by its label. With a column for every class, an entry's "class" key
    is the position of its own class's column, and three things are kept of whole rows: the `rank` of the true class
    (1 is first), the `squared_error`, and the highest score as `confidence`, split by whether it was right.
    `bits` is set where scores were binned; see `bin_edges`.
    Of one or two columns, `unlabelled` has the binned scores of the rows with no truth, which show how rows were chosen
    for labelling.
    """

    columns: Mapping[Label, Ranking]
    rank: Side | None = None
    squared_error: Side | None = None
    confidence: Ranking | None = None
    sums_to_one: bool = True
    bits: int | None = None
    unlabelled: tuple[Side, ...] = ()

    @classmethod
    def join(cls, parts: Sequence[Scores]) -> Scores:
        """The scores of all the parts' rows, binned like the coarsest."""
        check_joinable(parts)
        if not all(part.grouped for part in parts):
            parts = [part.ungrouped() for part in parts]
        bits = min((part.bits for part in parts if part.bits), default=None)
        parts = [part if bits in (None, part.bits) else part.binned(bits) for part in parts]

        def joined(kind: Any, name: str) -> Any:
            return getattr(parts[0], name) and kind.join([getattr(part, name) for part in parts])

        columns = {label: Ranking.join([part.columns[label] for part in parts]) for label in parts[0].columns}
        rows = joined(Side, "rank"), joined(Side, "squared_error"), joined(Ranking, "confidence")
        unlabelled = join_unlabelled([part.unlabelled for part in parts])
        return cls(columns, *rows, all(part.sums_to_one for part in parts), bits, unlabelled)

    @property
    def sides(self) -> list[Side]:
        return [side for ranking in self.columns.values() for side in ranking.sides]

    @property
    def size(self) -> int:
        return sum(len(side.values) for side in self.sides)

    @property
    def grouped(self) -> bool:
        return "group" in self.sides[0].keys

    @cached_property
    def distinct(self) -> int:
        return sum(_distinct(side.values) for side in self.sides)

    @cached_property
    def probabilities(self) -> bool:
        return self.sums_to_one and all(ranking.probabilities for ranking in self.columns.values())

    def same_as(self, other: Scores) -> bool:
        """Whether the classes that both have scores for have the same ones, with the same amounts."""
        shared = [label for label in self.columns if label in other.columns]
        ours, theirs = (
            [Side(side.values, side.mass).compact() for label in shared for side in x.columns[label].sides]
            for x in (self, other)
        )
        return bool(shared) and all(
            np.array_equal(a.values, b.values) and np.allclose(a.masses.amount, b.masses.amount, 1e-12, 0)
            for a, b in zip(ours, theirs, strict=True)
        )

    def map(self, change: Callable[[Side], Side]) -> Scores:
        """The same with `change` applied to every side that holds scores."""

        def changed(ranking: Ranking) -> Ranking:
            return Ranking(*map(change, ranking.sides))

        return replace(
            self,
            columns={label: changed(ranking) for label, ranking in self.columns.items()},
            squared_error=self.squared_error and change(self.squared_error),
            confidence=self.confidence and changed(self.confidence),
            unlabelled=tuple(map(change, self.unlabelled)),
        )

    def ungrouped(self) -> Scores:
        return self.map_all(lambda side: side.without("group")) if self.grouped else self

    def regrouped(self, old: Array, new: Array) -> Scores:
        """The same with each group digest in `old` replaced by the one beside it in `new`."""
        if not self.grouped or np.array_equal(old, new):
            return self
        known, first = np.unique(old, return_index=True)
        return self.map_all(
            lambda side: replace(
                side, keys={**side.keys, "group": new[first][known.searchsorted(side.keys["group"])]}
            )
        )

    def by_group(self, digests: Array) -> list[Scores]:
        """The scores of the group with each of these digests."""
        order = np.argsort(digests)
        entries: dict[int, list[Array]] = {}

        def part(side: Side, at: int) -> Side:
            if id(side) not in entries:
                group = order[digests[order].searchsorted(side.keys["group"])].astype(np.uint16)
                ranked = np.argsort(group, kind="stable")
                entries[id(side)] = np.split(ranked, group[ranked].searchsorted(np.arange(1, len(digests))))
            return side.without("group").take(entries[id(side)][at])

        known = (side.take(np.isin(side.keys["group"], digests)) for side in self.unlabelled)
        scores = replace(self, unlabelled=tuple(known))
        return [scores.map_all(partial(part, at=at)) for at in range(len(digests))]

    def map_all(self, change: Callable[[Side], Side]) -> Scores:
        """As `map`, and to the ranks too."""
        return replace(self.map(change), rank=self.rank and change(self.rank))

    def binned(self, bits: int) -> Scores:
        return replace(self.map(partial(coarsen, bits=bits)), bits=bits)

    def bounded(self) -> Scores:
        """Compacted and, where the distinct scores are too many to keep, binned as finely as the limit allows."""
        most = max(limits.BINNED_SCORES, 2000 * len(self.columns))
        choices = [bits for bits in _BITS if bits < (self.bits or 99)]
        if not choices or self.distinct <= (most if self.bits else max(most, limits.EXACT_SCORES)):
            return self.map_all(Side.compact)

        def too_many(bits: int) -> bool:
            edges = (bin_edges(side.values.astype(float), bits) for side in self.sides)
            return any(found > most for found in accumulate(map(_distinct, edges)))

        scores = self.binned(choices[bisect_left(choices, True, 1, key=too_many) - 1])
        return replace(scores, rank=scores.rank and scores.rank.compact())


def join_unlabelled(parts: Sequence[tuple[Side, ...]]) -> tuple[Side, ...]:
    """The `Scores.unlabelled` of all the parts' rows."""
    return tuple(Side.join(sides).compact() for sides in zip(*filter(None, parts), strict=True))


def _distinct(ascending: Array) -> int:
    return int(np.count_nonzero(ascending[1:] != ascending[:-1])) + 1


def check_joinable(parts: Sequence[Scores | None]) -> list[Scores]:
    """The parts that have scores, which must be all of them or none, and for the same classes."""
    scored = [part for part in parts if part is not None]
    if 0 < len(scored) < len(parts):
        raise InputError(
            "Only some of these results have scores, which adding would lose. Add their .matrix."
        )
    if len({tuple(part.columns) for part in scored}) > 1:
        raise InputError(
            "These scores are for other classes, or in another order. Give each the same labels=."
        )
    return scored
