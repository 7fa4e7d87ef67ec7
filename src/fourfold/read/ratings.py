"""Ratings, from a column for each rater (wide) or a row for each rating (long)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..core import labels as rules
from ..core.errors import InputError, listing, quote
from ..core.keys import Key
from ..core.mass import Array, Mass
from ..core.meta import Meta
from .counting import absolute
from .groups import as_measurements, value_column
from .labels.classes import classify
from .labels.left_out import ignored_labels
from .memory.columns import Coded, encode, objects
from .opening import Bound
from .options import Options
from .roles.label_columns import free_columns
from .table import Batch, Table
from .tally import join, tally


class Scale(NamedTuple):
    """The classes, and their `values` where all of them are numbers."""

    meta: Meta
    values: Array | None


class Wide(NamedTuple):
    """Each distinct combination of ratings, as class codes by rater, and how often it occurs. `k` is no rating.

    `rows` has the source's own rows, batch by batch, as a column of class codes for each rater.
    """

    scale: Scale
    columns: Sequence[Array]
    times: Array
    rows: Sequence[Sequence[Coded]]
    items: Coded | None


class Long(NamedTuple):
    """A line for each rating, gaps included. `item` is in the order of first appearance."""

    scale: Scale
    item: Coded
    raters: tuple[str, ...]
    rater: Array
    label: Array


def rater_columns(table: Table, taken: Sequence[Any]) -> list[Any]:
    """Every column but ids and those `taken`, provided that they all look like ratings on one scale."""
    names = free_columns(table, [table.find(name) for name in taken if name is not None])
    seen = [
        {rules.look(str(x)) for x in map(rules.clean, table.peek(name)) if x is not None} for name in names
    ]
    for at, own in enumerate(seen):
        if 2 * len(own & set().union(*seen[:at], *seen[at + 1 :])) < len(own):
            raise InputError(
                f"Column {quote(names[at])} of {table.name} does not look like the others' ratings. Name the raters' "
                f"columns among {listing(table.columns, 20)}; or, with a row for each rating, item=, rater= and label=."
            )
    return names


def read_wide(bound: Bound, keys: Sequence[Key], options: Options) -> Wide:
    """Count the lines of ratings, and keep a byte or two of each rating for listing the items."""
    roles, kept, ids = list(map(str, keys)), [], []

    def batches() -> Iterator[Batch]:
        for batch in bound.rows([*roles, *["item"] * ("item" in bound.names)]):
            columns = [encode(column) for column in batch.columns]
            kept.append([_compact(column) for column in columns[: len(keys)]])
            ids.extend(columns[len(keys) :])
            yield batch._replace(columns=kept[-1])

    total = tally(batches(), roles, roles)
    scale, classes = _classify(dict(zip(keys, total.keys, strict=True)), total.mass, [bound.table], options)
    k = len(scale.meta.labels)
    lookups = [
        dict(zip(x.values.tolist(), own.tolist(), strict=False))
        for x, own in zip(total.keys, classes, strict=True)
    ]
    rows = [
        [
            Coded(np.array([*(lookup.get(value, k) for value in x.values.tolist()), k]), x.codes)
            for x, lookup in zip(batch, lookups, strict=True)
        ]
        for batch in kept
    ]
    columns = [own[x.codes] for x, own in zip(total.keys, classes, strict=True)]
    return Wide(scale, columns, total.mass.rows, rows, join(ids) if ids else None)


def _compact(column: Coded) -> Coded:
    return replace(column, codes=column.codes.astype(np.min_scalar_type(len(column.values))))


def read_long(sources: Sequence[Bound], options: Options) -> Long:
    """From the roles "item", "label" and any "rater". Of several sources with no "rater", each is one."""
    parts: dict[str, list[Coded]] = {"item": [], "label": [], "rater": []}
    for bound in sources:
        roles = [role for role in parts if role in bound.names]
        for batch in bound.rows(roles):
            for role, column in zip(roles, batch.columns, strict=True):
                parts[role].append(encode(column))
            if "rater" not in roles:
                parts["rater"].append(
                    Coded(objects([bound.table.name]), np.zeros(len(batch.columns[0]), np.uint8))
                )
    if not parts["item"]:
        raise InputError("There are no ratings.")
    item, label, rater = map(join, parts.values())
    tables = [bound.table for bound in sources]
    rows = np.bincount(label.codes, minlength=len(label.values) + 1)
    used = np.flatnonzero(rows)
    scale, (classes,) = _classify(
        {Key("rater"): Coded(label.values, used, label.ordered)}, Mass(rows[used]), tables, options
    )
    codes, text = classes[label.codes], any(table.text for table in tables)
    rated = codes < len(scale.meta.labels)
    item, rater = _named(item, "item", text, rated), _named(rater, "rater", text, rated)
    if len(sources) == 1 and "rater" not in sources[0].names:
        return Long(scale, item, (), rater.codes, codes)
    _refuse_repeats(item[rated], rater[rated])
    return Long(scale, item, tuple(map(str, rater.values.tolist())), rater.codes, codes)


def _named(column: Coded, role: str, text: bool, rated: Array) -> Coded:
    """Items or raters with their names cleaned, numbered in the order in which they first appear."""
    values, codes = column.values, column.codes
    if values.dtype.kind not in "iu":
        names, codes, _ = value_column(column, text)
        values = objects(names[:-1])
    if (nameless := (codes == len(values)) & rated).any():
        raise InputError(
            f"{nameless.sum():,} of the ratings have no {role}. Fill that column in, or drop those rows."
        )
    first = np.full(len(values) + 1, len(codes))
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    order = np.argsort(first[:-1], kind="stable")[: np.count_nonzero(first[:-1] < len(codes))]
    place = np.zeros(len(values) + 1, np.int64)
    place[order] = np.arange(len(order))
    return Coded(values[order], place[codes])


def _refuse_repeats(item: Coded, rater: Coded) -> None:
    pairs = np.sort(item.codes * len(rater.values) + rater.codes)
    if len(repeats := pairs[1:][pairs[1:] == pairs[:-1]]):
        at, by = divmod(int(repeats[0]), len(rater.values))
        raise InputError(
            f"{quote(rater.values.tolist()[by])} rated item {quote(item.values.tolist()[at])} more than once. "
            "Keep one rating; or, for repeated runs, leave out rater= or name the column of runs."
        )


def _classify(
    raw: dict[Key, Coded], mass: Mass, tables: Sequence[Table], options: Options
) -> tuple[Scale, list[Array]]:
    """The classes, and the class of each raw value of each column. Empty and ignored values get `k`."""
    text = any(table.text for table in tables)
    if any(isinstance(x, float) and x % 1 > 0 for column in raw.values() for x in column.values.tolist()):
        # Half points are ratings, not scores.
        raw = {key: replace(x, values=objects(map(_spelt, x.values.tolist()))) for key, x in raw.items()}
        text = True
    about = Meta(
        notes=tuple(note for table in tables for note in table.notes),
        paths=absolute(*(path for table in tables for path in table.paths)) | options.paths,
    )
    table = classify(raw, {}, mass, about, replace(options, ignore=None), text)
    meta, ignored = table.meta, ignored_labels(options, table.meta.labels)
    labels = [label for label in meta.labels if label not in ignored]
    numbers = as_measurements(labels, True)
    if numbers and not meta.ordered:
        labels.sort(key=numbers.__getitem__)
    place = rules.positions(labels)
    moved = np.array([*(place.get(label, len(labels)) for label in meta.labels), len(labels)])
    classes = [np.full(len(column.values) + 1, len(labels)) for column in raw.values()]
    for own, (key, column) in zip(classes, raw.items(), strict=True):
        own[column.codes] = moved[table.codes(key)]
    listed = labels if numbers else [label for label in meta.listed if label in place]
    meta = meta._replace(labels=tuple(labels), listed=tuple(listed), ordered=meta.ordered or bool(numbers))
    return Scale(meta, np.array([numbers[x] for x in labels]) if numbers else None), classes


def _spelt(value: Any) -> Any:
    return value if not isinstance(value, float) else None if value != value else f"{value:.15g}"
