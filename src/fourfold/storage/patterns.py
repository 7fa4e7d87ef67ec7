"""The saved form of multilabel rows."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.keys import CLUSTER, KeyColumn
from ..core.patterns import Patterns
from ..core.table import CountTable
from .fields import (
    digests_record,
    key_records,
    mass_record,
    need,
    read_digests,
    read_indexes,
    read_keys,
    read_mass,
)
from .header import meta_record, read_meta
from .json_text import Record


def patterns_record(patterns: Patterns) -> Record:
    """Groups and rows that were left out are keys, which need format 2."""
    counted, keyed = patterns.counted(), bool(patterns.table.keys("group", "left_out"))
    kept = patterns if keyed else counted
    held = {"pattern": kept.pattern.tolist(), "mark": kept.mark.tolist(), **mass_record(kept.mass)}
    if kept.cluster is not None:
        held["cluster"] = digests_record(kept.cluster)
    if keyed:
        held |= {"keys": key_records(kept.table.drop([CLUSTER])), "left_out": dict(kept.meta.left_out)}
    meta = meta_record(counted.meta._replace(match="exact", listed=counted.labels))
    totals = {"n": counted.mass.amount.sum().item(), "rows": counted.rows}
    return {**totals, **meta, "patterns": held} | ({"format": 2} if keyed else {})


def read_patterns(record: Mapping[str, Any], paths: frozenset[str]) -> Patterns:
    meta, held = read_meta(record), record["patterns"]
    size = len(held["rows"])
    pattern, mark = read_indexes(held["pattern"], size), read_indexes(held["mark"], 4 * len(meta.labels))
    need(size and len(pattern) == len(mark), "the patterns are incomplete")
    columns = read_keys(held.get("keys", ()), size)
    if "cluster" in held:
        need(len(held["cluster"]) == size, "the clusters are incomplete")
        columns[CLUSTER] = KeyColumn.of_numbers(read_digests(held["cluster"]))
    meta = meta._replace(paths=paths, left_out=held.get("left_out", meta.left_out))
    patterns = Patterns(CountTable(columns, read_mass(held, size), meta), pattern, mark).distinct()
    need(
        np.isclose(patterns.counted().mass.amount.sum(), record["n"], 1e-9, 0),
        "the patterns do not add up to n",
    )
    return patterns
