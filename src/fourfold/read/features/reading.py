"""Two passes over the feature columns: one to find their bins, and one to code the rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.keys import CLUSTER, KeyColumn
from ...core.mass import Array
from ...core.table import CountTable
from ..memory.frames import Frame
from ..opening import Bound
from ..second_pass.rows import ClassifiedBatch, CountedRows
from .coded_rows import Block, CodedRows
from .profile import Feature, Profile
from .usable import Reason, unusable

ROLE = "feature "
"""What the role of each feature column starts with."""


class FeatureRows(NamedTuple):
    """The rows that count, as codes of `features`. Each row is part of one entry of `entries`.

    `entries` is the table by truth, predictions and any cluster. `skipped` has the columns that gave no feature.
    `unlabelled` reads the rows that lack only a truth, which have their `prediction_cells` in place of entries.
    """

    features: Sequence[Feature]
    rows: CodedRows
    entries: CountTable
    skipped: Mapping[Hashable, Reason]
    unlabelled: Callable[[], CodedRows] | None = None


def read_features(source: CountedRows, names: Mapping[str, Hashable] | None) -> FeatureRows:
    """The features of the columns that `names` has by role or, with None, of every column that may be one."""
    skipped: dict[Hashable, Reason] = {}
    strict = names is None
    if names is None:
        bound, names, skipped = _other_columns(source.bound)
        source = source._replace(bound=bound)
    profiles = {role: Profile(name, source.bound.table.text) for role, name in names.items()}
    _fill(source, profiles)
    skipped |= unusable(profiles.values(), source.table.meta, strict)
    profiles = {role: profile for role, profile in profiles.items() if profile.column not in skipped}
    features = {role: profile.features() for role, profile in profiles.items()}
    entries = _entries(source)
    rows = CodedRows(_coded(source, profiles, features, entries) if features else ())
    return FeatureRows(
        [feature for own in features.values() for feature in own],
        rows,
        entries,
        skipped,
        (lambda: CodedRows(_unlabelled(source, profiles, features))) if features else None,
    )


def prediction_cells(answers: Sequence[Array], table: CountTable) -> Array:
    """One number for each combination of the models' answers, which are class indexes of `table`."""
    return np.asarray(np.ravel_multi_index(tuple(answers), [len(table.meta.labels) + 1] * len(answers)))


def own_name(column: Hashable) -> Hashable:
    """A column's name as a rule has it: text or a position, and without its file's place in a join."""
    column = (
        column[1] if isinstance(column, tuple) and len(column) == 2 and type(column[0]) is int else column
    )
    return int(column) if isinstance(column, int | np.integer) else str(column)


def _other_columns(bound: Bound) -> tuple[Bound, dict[str, Hashable], dict[Hashable, Reason]]:
    """The source with every unused column bound as a feature, their names by role, and the unreadable ones."""
    table = bound.table
    table.look_further()
    taken = {
        own_name(name) for role, name in bound.names.items() if role.partition(" ")[0] not in ("by", "show")
    }
    free = {own_name(column): column for column in reversed(table.columns) if own_name(column) not in taken}
    skipped: dict[Hashable, Reason] = {
        name: "unreadable"
        for name, column in free.items()
        if isinstance(table, Frame) and not table.peek(column)
    }
    names = {f"{ROLE}{name}": name for name in reversed(free) if name not in skipped}
    return Bound(table, {**bound.names, **{role: free[name] for role, name in names.items()}}), names, skipped


def _fill(source: CountedRows, profiles: Mapping[str, Profile]) -> None:
    """Add each column to its profile, with a further pass for those that turned out to be of another kind."""
    while profiles:
        for batch in source.batches(list(profiles)):
            rows = batch.counted * (1 if batch.mass is None else batch.mass.rows)
            each = None if (rows == 1).all() else rows
            for profile, column in zip(profiles.values(), batch.columns, strict=True):
                profile.add(column, each)
        profiles = {role: profile for role, profile in profiles.items() if profile.finish()}


def _entries(source: CountedRows) -> CountTable:
    """The counted rows, summed and sorted by cluster, truth and predictions, with class indexes as codes."""
    table = source.table.counted()
    if (ids := table.keys("id")) and len(table.project(table.keys("id", "group"))) > len(table.project(ids)):
        raise InputError(
            "An id is in more than one group, so its features are unclear. Add the by= columns to id=."
        )
    values = (*table.meta.labels, None)
    columns = {key: table.columns[key] for key in table.keys("cluster")}
    columns |= {key: KeyColumn(values, table.codes(key)) for key in source.keys}
    return CountTable(columns, table.mass, table.meta).project(columns)


def _coded(
    source: CountedRows,
    profiles: Mapping[str, Profile],
    features: Mapping[str, Sequence[Feature]],
    entries: CountTable,
) -> Iterator[Block]:
    index, seen = _EntryIndex(entries), 0
    for batch in source.batches(list(profiles), clusters=True):
        keys = batch.classes
        if batch.cluster is not None:
            keys = [np.searchsorted(entries.columns[CLUSTER].values, batch.cluster), *keys]
        block = Block(_codes(batch, profiles, features), index.of(keys), batch.mass)
        block = block if batch.counted.all() else block.take(np.flatnonzero(batch.counted))
        seen += len(block.entry) if block.mass is None else int(block.mass.rows.sum())
        yield block
    if seen != entries.mass.rows.sum():
        raise _changed()


def _unlabelled(
    source: CountedRows, profiles: Mapping[str, Profile], features: Mapping[str, Sequence[Feature]]
) -> Iterator[Block]:
    blank = len(source.table.meta.labels)
    for batch in source.batches(list(profiles)):
        truth, *answers = batch.classes
        answered = np.all([(own >= 0) & (own < blank) for own in answers], axis=0)
        cells = prediction_cells([own * answered for own in answers], source.table)
        block = Block(_codes(batch, profiles, features), cells, batch.mass)
        yield block.take(np.flatnonzero(answered & (truth == blank)))


def _codes(
    batch: ClassifiedBatch, profiles: Mapping[str, Profile], features: Mapping[str, Sequence[Feature]]
) -> Array:
    codes = []
    for (role, profile), column in zip(profiles.items(), batch.columns, strict=True):
        if (values := profile.read(column)) is None:
            raise _changed()
        codes += [feature.encode(values) for feature in features[role]]
    return np.array(codes)


def _changed() -> InputError:
    return InputError(
        "data= gave other rows when it was read again, and the search for slices takes three passes. "
        "Save the rows to a file that nothing is writing to, and pass that."
    )


class _EntryIndex:
    """From the codes of a sorted table's keys to its entries, key by key so that no product overflows."""

    def __init__(self, table: CountTable) -> None:
        self.steps, prefix = [], np.zeros(len(table), np.int64)
        for values, codes, _ in table.columns.values():
            distinct, prefix = np.unique(prefix * len(values) + codes, return_inverse=True)
            self.steps.append((len(values), distinct))

    def of(self, keys: Sequence[Array]) -> Array:
        prefix = np.zeros(len(keys[0]), np.int64)
        for (size, distinct), codes in zip(self.steps, keys, strict=True):
            prefix = distinct[:-1].searchsorted(prefix * size + codes)
        return prefix.astype(np.int32)
