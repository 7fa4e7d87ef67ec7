"""The table that every source is reduced to, and that everything else reads: (keys -> mass).

A table keeps labels as they were spelt, and keeps the rows that were left out. Its classes are worked out from
all of its rows, by `with_classes`. So however rows are split, `add_tables` of the parts gives the whole.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import labels as rules
from . import limits
from .errors import InputError, listing
from .keys import (
    CLASS_ROLES,
    CLUSTER,
    IMAGE_ID,
    LEFT_OUT,
    REASONS,
    GroupName,
    Key,
    KeyColumn,
    join_columns,
    kept_apart,
)
from .labels import Label
from .mass import Array, Mass, check_total, collapse
from .meta import Meta, merge_meta, same_decision
from .spelling import respellings


@dataclass(frozen=True, eq=False)
class CountTable:
    """Entries, each with a value for every key and the `mass` of the rows that have those values."""

    columns: Mapping[Key, KeyColumn]
    mass: Mass
    meta: Meta

    def __len__(self) -> int:
        return len(self.mass.rows)

    def keys(self, *roles: str) -> list[Key]:
        return [key for key in self.columns if key.role in roles]

    def names(self, role: str) -> tuple[str, ...]:
        """The names of the keys with this role: the columns of `by=`, or the models."""
        return tuple(key.name for key in self.keys(role))

    def codes(self, key: Key) -> Array:
        """Each entry's code. For a key of labels that is the class's index, and `len(labels)` where it is missing."""
        _, codes, classes = self.columns[key]
        return codes if classes is None else classes[codes]

    def with_meta(self, **changes: Any) -> CountTable:
        return CountTable(self.columns, self.mass, self.meta._replace(**changes))

    def where(self, chosen: Array) -> CountTable:
        """The entries that a mask or an index picks, under the same classes."""
        columns = {key: column.take(chosen) for key, column in self.columns.items()}
        return CountTable(columns, self.mass.take(chosen), self.meta)

    def drop(self, keys: Iterable[Key]) -> CountTable:
        """The same entries without these keys, and not summed again."""
        gone = set(keys)
        return replace(self, columns={key: x for key, x in self.columns.items() if key not in gone})

    def ungrouped(self) -> CountTable:
        return self.drop(self.keys("group"))

    def project(self, keys: Iterable[Key]) -> CountTable:
        """The table by these keys alone, summed over the others and sorted."""
        kept = {key: self.columns[key] for key in keys}
        sizes = [len(column.values) for column in kept.values()]
        codes, mass = collapse([column.codes for column in kept.values()], sizes, self.mass)
        columns = {key: x._replace(codes=own) for (key, x), own in zip(kept.items(), codes, strict=True)}
        return CountTable(columns, mass, self.meta)

    def counted(self) -> CountTable:
        """The entries that are not left out."""
        if LEFT_OUT not in self.columns:
            return self
        return self.where(np.flatnonzero(self.codes(LEFT_OUT) == 0)).drop([LEFT_OUT])

    def left_out_for(self, reason: str) -> CountTable:
        """The entries that are left out for one of `REASONS`."""
        codes = self.codes(LEFT_OUT) if LEFT_OUT in self.columns else np.zeros(len(self))
        return self.where(np.flatnonzero(codes == REASONS.index(reason)))

    @property
    def left_out(self) -> Mapping[str, int]:
        """All the rows that do not count, by reason."""
        if LEFT_OUT not in self.columns:
            return self.meta.left_out
        rows = np.bincount(self.codes(LEFT_OUT), self.mass.rows, len(REASONS)).astype(np.int64).tolist()
        found = dict(self.meta.left_out)
        return found | {why: found.get(why, 0) + n for why, n in zip(REASONS, rows, strict=True) if why and n}

    def entries_by(self, keys: Sequence[Key]) -> dict[GroupName, Array]:
        """The entries of each combination of these keys' values that occurs, in the values' order."""
        columns = [self.columns[key] for key in keys]
        order = np.lexsort([column.codes for column in reversed(columns)])
        codes = np.array([column.codes[order] for column in columns])
        starts = np.flatnonzero(np.diff(codes, prepend=-1).any(0))
        names = zip(*(column.take(order[starts]).decode().tolist() for column in columns), strict=True)
        return dict(zip(names, np.split(order, starts[1:]), strict=False))

    def split(self, role: str = "group") -> dict[GroupName, CountTable]:
        """A table for each group, under the classes of the whole. Empty where no key has this role."""
        if not (keys := self.keys(role)):
            return {}
        rest = self.drop(keys).with_meta(listed=self.lasting_classes(), left_out={}, notes=(), totals={})
        return {name: rest.where(entries) for name, entries in self.entries_by(keys).items()}

    def lasting_classes(self) -> tuple[Label, ...]:
        """The classes to list so that a part, or a saved copy, keeps them all."""
        meta = self.meta
        return meta.listed if meta.ordered or rules.binary_pair(meta.labels) else meta.labels

    def relabel(self, targets: Sequence[Label], **changes: Any) -> CountTable:
        """The same rows with class i renamed to `targets[i]`; classes with one target become one."""
        renamed, meta = [*targets, None], self.meta
        new = dict(zip(meta.labels, targets, strict=True))
        columns = dict(self.columns)
        for key in self.keys(*CLASS_ROLES):
            values, codes, classes = columns[key]
            places = range(len(values)) if classes is None else classes.tolist()
            columns[key] = KeyColumn.of(
                [x if at < 0 else renamed[at] for x, at in zip(values, places, strict=True)], codes
            )
        meta = meta._replace(
            listed=tuple(dict.fromkeys(new.get(label, label) for label in meta.listed)),
            positive=None if meta.positive is None else new[meta.positive],
            background=None if meta.background is None else new[meta.background],
            match="exact",
        )
        return CountTable(columns, self.mass, meta._replace(**changes)).project(columns).with_classes()

    def with_classes(self) -> CountTable:
        """The table with its classes worked out from the rows that count, and from what its meta lists."""
        counted, meta = self.counted(), self.meta
        keys = self.keys(*CLASS_ROLES)
        sides = [_rows_by_label(counted.columns[key], counted.mass) for key in keys]
        named = dict.fromkeys((x for x in (meta.positive, meta.background) if x is not None), 0)
        target: dict[Any, Any] = respellings([*sides, named], meta.listed, meta.match)
        meta = meta._replace(
            positive=target.get(meta.positive, meta.positive),
            background=target.get(meta.background, meta.background),
        )
        present = [[target.get(x, x) for x, rows in side.items() if rows] for side in sides]
        if meta.decision and meta.decision.threshold is not None and meta.positive is not None:
            meta = _positive_against_rest(meta, present[0])
            (negative,) = set(meta.labels) - {meta.positive}
            target = {
                x: meta.positive if target.get(x, x) == meta.positive else negative for s in sides for x in s
            }
        else:
            meta = meta._replace(labels=meta.arranged(label for side in present for label in side))
        place: dict[Any, int] = {**rules.positions(meta.labels), None: len(meta.labels)}
        columns = dict(self.columns)
        for key in keys:
            classes = np.array([place.get(target.get(x, x), -1) for x in columns[key].values], np.int64)
            columns[key] = columns[key]._replace(classes=classes)
        return CountTable(columns, self.mass, meta)

    def __add__(self, other: CountTable) -> CountTable:
        return add_tables([self, other])


def _rows_by_label(column: KeyColumn, mass: Mass) -> dict[Label, float]:
    rows = np.bincount(column.codes, mass.rows, len(column.values)).tolist()
    return {label: size for label, size in zip(column.values, rows, strict=True) if label is not None}


def _positive_against_rest(meta: Meta, true: Sequence[Label]) -> Meta:
    """A threshold tells one class from the rest, so several other classes become one."""
    assert meta.positive is not None
    rest = rules.rest_of(meta.names.get(meta.positive, meta.positive))
    known = meta._replace(listed=tuple(label for label in meta.listed if label != rest)).arranged(true)
    if len(known) == 2 and rest not in known:
        return meta._replace(labels=known)
    return meta._replace(labels=(rest, meta.positive), background=None)


def check_addable(parts: Sequence[CountTable]) -> Meta:
    """The merged meta, or the refusal that adding the parts would give."""
    shapes = {tuple(key for key in part.columns if key != LEFT_OUT) for part in parts if len(part)}
    if len(shapes) > 1:
        one, other, *_ = shapes
        if {key[:2] for key in one} == {key[:2] for key in other} and set(one) != set(other):
            raise InputError(
                "These results put their rows into different bins. Give each the same bins=[edges]."
            )
        if differing := set(one) ^ set(other):
            options = listing(sorted({f"{key}" if key.name else f"{key}=" for key in differing}))
            raise InputError(
                f"Only some of these results were counted with {options}, which adding would lose. "
                "Count all of them alike, or add their .matrix."
            )
    return merge_meta([part.meta for part in parts])


def concatenate(parts: Sequence[CountTable]) -> CountTable:
    """All the parts' entries end to end, not yet summed and with no classes worked out."""
    meta, mass = check_addable(parts), Mass.join([part.mass for part in parts])
    check_total(mass.rows)
    filled = [part for part in parts if len(part)] or parts[:1]
    columns = {}
    for key in dict.fromkeys(key for part in filled for key in part.columns):
        # Only LEFT_OUT can be lacking, from a part in which every row counts.
        own = [part.columns.get(key) or KeyColumn(REASONS, np.zeros(len(part), np.int64)) for part in filled]
        # Sentences and images go by digests of their truth, which two batches can share.
        items = key == IMAGE_ID or (key == CLUSTER and meta.clustered_by)
        columns[key] = join_columns(key, kept_apart(own) if items else own)
    return CountTable(columns, mass, meta)


def add_tables(parts: Sequence[CountTable]) -> CountTable:
    """The table of all the parts' rows together."""
    if len({part.meta.match for part in parts}) > 1 or not same_decision([part.meta for part in parts]):
        parts = [
            part.relabel(part.meta.labels) for part in parts
        ]  # each keeps the classes that its own rules gave
    joined = concatenate(parts)
    return check_groups(joined.project(joined.columns).with_classes())


def check_groups(table: CountTable) -> CountTable:
    """The table, unless it has more groups than the limits allow."""
    if keys := table.keys("group"):
        groups, classes = len(table.project(keys)), len(table.meta.labels)
        if groups > limits.GROUPS:
            raise too_many_groups()
        if groups * classes > limits.GROUPS_TIMES_CLASSES:
            raise InputError(
                f"{groups:,} groups of {classes:,} classes are more than the limit of "
                f"{limits.GROUPS_TIMES_CLASSES:,} in all. Use fewer groups."
            )
    return table


def too_many_groups() -> InputError:
    return InputError(
        f"by= makes more than the limit of {limits.GROUPS:,} groups. For an id such as a patient's, use cluster=; "
        "for dates or times, use time=."
    )
