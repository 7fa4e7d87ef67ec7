"""Scores as counts: each side's scores in order, from which every threshold's matrix follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from .keys import KeyColumn
from .mass import Array, Mass, collapse

_THREADED = 1 << 18


@dataclass(frozen=True, eq=False)
class Side:
    """Numbers in ascending order, which may repeat. With no `mass`, each is one row.

    `keys` holds further facts about each entry: its true "class", its "cluster" or its "group".
    """

    values: Array
    mass: Mass | None = None
    keys: Mapping[str, Array] = field(default_factory=dict)

    @classmethod
    def of(cls, values: Array, mass: Mass | None = None, keys: Mapping[str, Array] | None = None) -> Side:
        """Sort the entries. Bare values need no argsort, which costs several times more."""
        if mass is None and not keys:
            return cls(np.sort(values))
        order = ascending_order(values)
        return cls(
            values[order], mass and mass.take(order), {name: key[order] for name, key in (keys or {}).items()}
        )

    @classmethod
    def among(cls, values: Array, chosen: Array, mass: Mass | None, keys: Mapping[str, Array] | None) -> Side:
        """Sort the entries that a mask picks."""
        if mass is None and not keys:
            values = values.compress(chosen)
            values.sort()
            return cls(values)
        at = chosen.nonzero()[0]
        return cls(values, mass, keys or {}).take(at.take(ascending_order(values.take(at))))

    @classmethod
    def join(cls, parts: Sequence[Side]) -> Side:
        parts = [part for part in parts if len(part.values)] or parts[:1]
        mass = (
            None if all(part.mass is None for part in parts) else Mass.join([part.masses for part in parts])
        )
        keys = {
            name: np.concatenate([part.keys[name] for part in parts])
            for name in parts[0].keys
            if all(name in part.keys for part in parts)
        }
        values = [part.values for part in parts]
        if len({part.dtype for part in values}) > 1:  # a float32 0.7 must still reach a threshold of 0.7
            values = [part if part.dtype == np.float64 else part.astype(str).astype(float) for part in values]
        return cls.of(np.concatenate(values), mass, keys)

    @property
    def masses(self) -> Mass:
        return self.mass or Mass(np.ones(len(self.values), np.int64))

    @cached_property
    def total(self) -> float:
        return float(len(self.values) if self.mass is None else self.mass.amount.sum())

    @cached_property
    def _from_top(self) -> Array:
        assert self.mass is not None
        return np.append(self.mass.amount[::-1].cumsum()[::-1], 0)

    def tail(self, start: Array) -> Array:
        """The amount in the entries from position `start` on."""
        return len(self.values) - start if self.mass is None else self._from_top[start]

    def at_least(self, cuts: Array) -> Array:
        """The amount at or above each of the ascending `cuts`."""
        return self.tail(positions(self.values, cuts))

    def weighted_sum(self, values: Array) -> float:
        """The sum over rows of something given for each entry."""
        return float(values.sum(dtype=float) if self.mass is None else (values * self.mass.amount).sum())

    def take(self, index: Any) -> Side:
        keys = {name: key[index] for name, key in self.keys.items()}
        return Side(self.values[index], self.mass and self.mass.take(index), keys)

    def without(self, key: str) -> Side:
        return replace(self, keys={name: values for name, values in self.keys.items() if name != key})

    def compact(self) -> Side:
        """The same rows with one entry for each distinct value and keys, in a fixed order."""
        new = np.ones(len(self.values), bool)
        np.not_equal(self.values[1:], self.values[:-1], out=new[1:])
        if new.all():
            return replace(self, mass=self.masses)
        columns = {name: _key_column(key) for name, key in reversed(list(self.keys.items()))}
        everything = [KeyColumn(self.values[new], new.cumsum() - 1), *columns.values()]
        codes, mass = collapse([x.codes for x in everything], [len(x.values) for x in everything], self.mass)
        values, *keys = (x._replace(codes=own).decode() for x, own in zip(everything, codes, strict=True))
        return Side(values, mass, dict(zip(self.keys, reversed(keys), strict=True)))


def _key_column(key: Array) -> KeyColumn:
    """Positions of classes are their own codes. Digests need a sort."""
    if key.dtype.kind == "i" and key.min() >= 0:
        return KeyColumn(np.arange(int(key.max()) + 1, dtype=key.dtype), key)
    return KeyColumn.of_numbers(key)


def ascending_order(values: Array) -> Array:
    """`argsort`, several times faster: a plain sort of floats whose last bits are replaced by their positions."""
    if len(values) < 2048 or not np.isfinite(values).all():
        return values.argsort()
    last_bits = (1 << len(values).bit_length()) - 1
    tagged = values.astype(np.float64).view(np.int64)
    tagged &= ~last_bits
    tagged |= np.arange(len(values))
    tagged.view(np.float64).sort()
    order = np.bitwise_and(tagged, last_bits, out=tagged)
    nearly = values.take(order)  # only values that differ in those bits alone can be out of order
    return order if (nearly[1:] >= nearly[:-1]).all() else order.take(nearly.argsort(kind="stable"))


def positions(values: Array, cuts: Array, side: Any = "left") -> Array:
    """`searchsorted` for ascending `cuts`, each block of which searches only the stretch that it spans."""
    if len(cuts) <= 1 << 14:
        return values.searchsorted(cuts, side)
    step = 1 << 10
    found = np.empty(len(cuts), np.int64)
    starts = [*values.searchsorted(cuts[::step], side).tolist(), len(values)]
    for block, at in enumerate(range(0, len(cuts), step)):
        low, high = starts[block], starts[block + 1]
        np.add(values[low:high].searchsorted(cuts[at : at + step], side), low, out=found[at : at + step])
    return found


class Steps(NamedTuple):
    """The positives (`tp`) and negatives (`fp`) at or above each distinct score, from the highest down."""

    thresholds: Array
    tp: Array
    fp: Array


@dataclass(frozen=True, eq=False)
class Ranking:
    """One column of scores, split by whether the row is of the class that the column scores."""

    negative: Side
    positive: Side

    @classmethod
    def of(
        cls, scores: Array, positive: Array, mass: Mass | None = None, keys: Mapping[str, Array] | None = None
    ) -> Ranking:
        """From a score and a boolean for each row."""
        side = partial(Side.among, scores, mass=mass, keys=keys)
        return cls(*both(side, ~positive, positive, len(scores) > _THREADED))

    @classmethod
    def join(cls, parts: Sequence[Ranking]) -> Ranking:
        return cls(Side.join([part.negative for part in parts]), Side.join([part.positive for part in parts]))

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.negative, self.positive

    def scaled(self, factors: Array) -> Ranking:
        """With the weights of the negative side multiplied by the first factor, and of the positive by the second."""
        return Ranking(*(replace(x, mass=x.masses.scaled(factors[[at]])) for at, x in enumerate(self.sides)))

    @cached_property
    def span(self) -> tuple[float, float]:
        ends = [float(side.values[end]) for side in self.sides if len(side.values) for end in (0, -1)]
        return min(ends, default=0.0), max(ends, default=0.0)

    @property
    def probabilities(self) -> bool:
        """Whether every score lies in 0 to 1."""
        return self.span[0] >= 0 and self.span[1] <= 1

    @cached_property
    def steps(self) -> Steps:
        merged = np.concatenate([self.negative.values, self.positive.values])
        merged.sort()
        new = np.ones(len(merged), bool)
        np.not_equal(merged[1:], merged[:-1], out=new[1:])
        cuts = merged if new.all() else merged[new]
        fp, tp = both(lambda side: side.at_least(cuts), *self.sides, len(cuts) > _THREADED)
        return Steps(cuts[::-1], tp[::-1], fp[::-1])


def both(function: Any, first: Any, second: Any, threaded: bool) -> tuple[Any, Any]:
    """The function of each argument; side by side for large ones, as NumPy sorts and searches without the GIL."""
    if not threaded:
        return function(first), function(second)
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(function, first)
        ours = function(second)
        return other.result(), ours


def in_precision(threshold: float, scores: Array) -> Any:
    """The threshold as the scores' own type, so that a float32 score of 0.7 reaches a threshold of 0.7."""
    with np.errstate(over="ignore"):
        return scores.dtype.type(threshold)


def printed(threshold: Any) -> float:
    """The shortest decimal that is the same threshold in the scores' precision."""
    return float(str(threshold))
