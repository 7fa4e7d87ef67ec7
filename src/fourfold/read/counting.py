"""Rows, from any source, to a table of counts."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.keys import CLASS_ROLES, CLUSTER, Key, KeyColumn, digests
from ..core.mass import Array, Mass
from ..core.meta import Meta
from ..core.table import CountTable, check_groups
from .bins import Binning, Numbers
from .groups import value_column, with_bins
from .key_reader import KeyReader
from .labels.classes import classify
from .labels.cleaning import clean_values
from .memory.columns import Coded
from .memory.frames import Frame, LooseColumns
from .memory.integer_pairs import count_pairs, occupied
from .opening import Bound
from .options import Options, as_list
from .table import Arrays, Batch
from .tally import Tally, tally
from .totals.counted import refuse_totals
from .totals.grouped import refuse_grouped_rows


def count_rows(
    bound: Bound,
    keys: Sequence[Key],
    options: Options,
    bins: Any = None,
    binnings: Mapping[Key, Binning] | None = None,
) -> CountTable:
    """Count the rows by these keys and by any cluster, in one pass. The truth comes first.

    `bins` is for the keys with the role "group". `binnings` are applied to other keys before counting.
    """
    reader = KeyReader(bound, keys, options, bins, binnings)
    total = _fast_tally(bound, reader.keys) or reader.run(lambda: tally_keys(reader.batches(), reader.keys))
    return summed(as_entries(dict(zip(reader.keys, total.keys, strict=True)), total.mass, reader))


def tally_keys(batches: Iterable[Batch], keys: Sequence[Key]) -> Tally:
    return tally(batches, list(map(str, keys)), [str(key) for key in keys if key.role in CLASS_ROLES])


def as_entries(raw: Mapping[Key, Coded], mass: Mass, reader: KeyReader) -> CountTable:
    """A tally as a table, entry for entry, with its values cleaned and its classes and groups worked out."""
    if mass.weight is not None and len(mass.weight) and not 1e-60 < mass.weight.sum() < 1e60:
        raise InputError(
            "The weights add up to a number too extreme to compute with. Divide them by their mean."
        )
    refuse_grouped_rows(reader.bound, mass.rows)
    labels = {key: column for key, column in raw.items() if key.role in CLASS_ROLES}
    source, options = reader.bound.table, reader.options
    if not source.paths and not isinstance(source, Arrays | Frame):
        known = [*options.declared, *as_list(options.ignore)]
        refuse_totals(list(labels.values())[:2], mass.rows, "count" in reader.bound.names, known)
    others = {reader.binned(key): key_column(key, x, reader) for key, x in raw.items() if key not in labels}
    table = classify(labels, others, mass, source_meta(reader), options, reader.text)
    refuse_empty_clusters(table)
    if not table.keys("group"):
        return table
    return with_bins(table, reader.bins, reader.text, [key for key, column in raw.items() if column.ordered])


def summed(entries: CountTable) -> CountTable:
    """The table with equal entries added up, unless it has too many groups."""
    return check_groups(entries.project(entries.columns))


def key_column(key: Key, raw: Coded, reader: KeyReader) -> KeyColumn:
    """The column of a key that does not hold labels. Clusters are hashed, so that no patient's id is stored."""
    if key == CLUSTER:
        return KeyColumn.of_numbers(cluster_digests(raw, reader.text))
    if isinstance(reader.binnings.get(key), Numbers):
        values = raw.values if raw.values.dtype.kind == "f" else raw.values.astype(float)
        return KeyColumn.of_numbers(np.append(values, values.dtype.type("nan"))[raw.codes])
    return value_column(raw, reader.text)


def cluster_digests(raw: Coded, text: bool) -> Array:
    """A 64-bit hash of each entry's cluster, the same in every batch and shard."""
    return digests(clean_values([raw], text)[0])[raw.codes]


def refuse_empty_clusters(table: CountTable) -> None:
    if CLUSTER in table.columns and digests([None])[0] in table.counted().columns[CLUSTER].decode():
        raise InputError(
            "cluster has empty values. Give every row a cluster; a row on its own can have its own id."
        )


def source_meta(reader: KeyReader) -> Meta:
    """The notes, paths and rows left out of a source that has been read to its end."""
    source = reader.bound.table
    paths = absolute(*source.paths) | reader.options.paths
    return Meta(left_out=dict(source.left_out), notes=tuple(source.notes), paths=paths)


def absolute(*sources: object) -> frozenset[str]:
    """The absolute paths of those sources that are files."""
    return frozenset(
        os.path.abspath(os.path.expanduser(x)) for x in sources if isinstance(x, str | os.PathLike)
    )


def _fast_tally(bound: Bound, keys: Sequence[Key]) -> Tally | None:
    """The tally of just two arrays of small integers or categories, by the fast path; else None."""
    if (
        not isinstance(bound.table, LooseColumns)
        or len(bound.names) != 2
        or [key.role for key in keys] != ["truth", "pred"]
    ):
        return None
    if bound.table.has_totals():
        return None
    columns = [bound.table.held[bound.names[str(key)]] for key in keys]
    table = count_pairs(*(column.codes if isinstance(column, Coded) else column for column in columns))
    if table is None:
        return None
    *cells, rows = occupied(table)
    found = []
    for column, codes in zip(columns, cells, strict=True):
        if isinstance(column, Coded):
            found.append(Coded(column.values, codes, column.ordered))
        else:
            found.append(
                Coded(np.array([False, True]) if column.dtype == bool else np.arange(len(table)), codes)
            )
    return Tally(found, Mass(rows))
