"""The keys of a table of counts: what each stands for, and its values entry by entry."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .mass import Array

CLASS_ROLES = ("truth", "pred", "judge", "rater")
"""The roles whose values are labels. All such keys of a table share its classes."""

Item = TypeVar("Item")
GroupName = tuple[Any, ...]
"""A group's value in each `by=` column, with None for an empty cell."""


class Key(NamedTuple):
    """One thing that rows are counted by.

    `role` is one of `CLASS_ROLES`, "group", "cluster", "left_out", or any other word. `name` tells keys of one
    role apart: a model's name, or a column's. `bins` names in order the ranges that measurements were put into.
    """

    role: str
    name: str = ""
    bins: tuple[str, ...] = ()

    def __str__(self) -> str:
        """The argument that it came from, for messages."""
        option = "by" if self.role == "group" else self.role
        return f"{option} {self.name}" if self.name else option


TRUTH, PRED, CLUSTER, LEFT_OUT = Key("truth"), Key("pred"), Key("cluster"), Key("left_out")
IMAGE_ID = Key("image_id")
"""For pixels, a number that no other image has."""
SCORE = Key("score")
"""The positive class's score, where it is kept beside the other keys."""
REASONS = (None, "no_truth", "ignored", "no_prediction", "no_partner")
"""The values of `LEFT_OUT`. The rows that count have the code 0."""


class KeyColumn(NamedTuple):
    """Entry i has the value `values[codes[i]]`, which is None where it is missing.

    Values are a tuple in the order to show them, or an ascending array where they are many (digests, scores).
    In a key of labels, `classes` has each value's index among the table's labels: their number for None, and -1
    for a label that only left-out rows have. Without `classes`, the codes are those indexes.
    """

    values: tuple[Any, ...] | Array
    codes: Array
    classes: Array | None = None

    @classmethod
    def of(cls, values: Sequence[Any], codes: Array) -> KeyColumn:
        """From values that may repeat."""
        place = {value: at for at, value in enumerate(dict.fromkeys(values))}
        if len(place) < len(values):
            codes = np.array([place[value] for value in values])[codes]
        return cls(tuple(place), codes)

    @classmethod
    def of_numbers(cls, numbers: Array) -> KeyColumn:
        """From a number for each entry."""
        return cls(*np.unique(numbers, return_inverse=True))

    def take(self, index: Array | slice) -> KeyColumn:
        return KeyColumn(self.values, self.codes[index], self.classes)

    def decode(self) -> Array:
        """The value of each entry."""
        values = self.values if isinstance(self.values, np.ndarray) else np.fromiter(self.values, object)
        return values[self.codes]


def join_columns(key: Key, parts: Sequence[KeyColumn]) -> KeyColumn:
    """The parts end to end, matched by value. With no new value, the first one's order is kept."""
    first = parts[0].values
    if isinstance(first, np.ndarray):
        return KeyColumn.of_numbers(np.concatenate([part.decode() for part in parts]))
    if all(part.values == first for part in parts):
        return KeyColumn(first, np.concatenate([part.codes for part in parts]))
    values = list(dict.fromkeys(value for part in parts for value in part.values))
    if len(values) > len(first) and key.role not in CLASS_ROLES:
        values = in_order(values, key.bins)
    place = {value: at for at, value in enumerate(values)}
    codes = [np.array([place[value] for value in part.values], np.int64)[part.codes] for part in parts]
    return KeyColumn(tuple(values), np.concatenate(codes))


def kept_apart(parts: Sequence[KeyColumn]) -> list[KeyColumn]:
    """Columns of digests, in which one that an earlier part has too becomes the next free number.

    The result does not depend on which parts were added first, so the sums for two models still pair up.
    """
    own = [np.unique(part.decode().astype(np.uint64), return_inverse=True) for part in parts]
    ids = np.concatenate([distinct for distinct, _ in own])
    distinct, place = np.unique(ids, return_inverse=True)
    if len(distinct) == len(ids):
        return list(parts)
    starts = np.append(True, np.diff(distinct) != 1)  # numbers in a row were one digest
    digest = distinct[starts][starts.cumsum() - 1][place]
    order = np.argsort(digest, kind="stable")
    ids[order] = digest[order] + (np.arange(len(ids)) - digest[order].searchsorted(digest[order])).astype(
        np.uint64
    )
    pieces = np.split(ids, np.cumsum([len(distinct) for distinct, _ in own])[:-1])
    return [
        KeyColumn.of_numbers(new[codes])
        if isinstance(part.values, np.ndarray)
        else KeyColumn(tuple(new.tolist()), codes)
        for part, new, (_, codes) in zip(parts, pieces, own, strict=True)
    ]


def by_value(groups: Mapping[GroupName, Item]) -> dict[Any, Item]:
    """Groups as users look them up: by a plain value, or by a tuple where there are several columns."""
    return {name if len(name) > 1 else name[0]: item for name, item in groups.items()}


def in_order(values: Iterable[Any], bins: Sequence[str] = ()) -> list[Any]:
    """Ranges as in `bins`; else numbers, then text. None comes last."""
    place = {name: at for at, name in enumerate(bins)}
    return sorted(values, key=lambda x: (2,) if x is None else (isinstance(x, str), place.get(x, x)))


def digests(values: Iterable[Any]) -> Array:
    """A 64-bit digest of each value: the same in every shard, and not the value itself."""
    spelt = (repr(int(value) if isinstance(value, bool) else value).encode() for value in values)
    return np.frombuffer(b"".join(blake2b(text, digest_size=8).digest() for text in spelt), "<u8")


def group_digests(columns: Sequence[tuple[Iterable[Any], Array]]) -> Array:
    """One digest for each entry's values in several columns, each given as (values, codes)."""
    total = np.zeros(len(columns[0][1]), np.uint64)
    for values, codes in columns:
        total = total * np.uint64(0x9E3779B97F4A7C15) + digests(values)[codes]
    return total


def digests_of_groups(groups: Sequence[GroupName]) -> Array:
    return group_digests([(values, np.arange(len(groups))) for values in zip(*groups, strict=True)])
