"""The saved form of a matrix with its clusters, groups and scores. docs/format.md describes it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core import limits
from ..core.counts import Counts
from ..core.keys import CLUSTER, PRED, TRUTH, Key, KeyColumn, digests_of_groups, in_order, join_columns
from ..core.labels import merge_orders
from ..core.mass import Mass
from ..core.meta import Meta
from ..core.ranking import Side
from ..core.scores import Scores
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
from .scores import (
    PACKED_FROM,
    packed_entries,
    read_scores,
    scores_record,
    unlabelled_record,
    with_unlabelled,
)

_FORMAT_1_ROLES = ("truth", "pred", "cluster", "group", "left_out")


def counts_record(counts: Counts, figures: Record) -> Record:
    """The counts, around the `figures` that were worked out from them. Those of each group join its counts."""
    table = counts.table
    record = {
        "n": counts.n,
        "rows": counts.rows,
        "positive": counts.positive_label,
        "positive_given": counts.positive is not None,
        **meta_record(counts.meta),
        "fixed_mix": counts.fixed_mix,
    }
    scores = counts.scores and counts.scores.ungrouped().bounded()
    packed = scores is not None and scores.size >= PACKED_FROM
    if packed or len(table.keys(*_FORMAT_1_ROLES)) < len(table.columns):
        record["format"] = 2
    whole_table = "format" in record or not _is_told_by_cells(table)
    record |= _cells_record(counts, "format" not in record) | figures
    if groups := table.keys("group"):
        parts = zip(counts.groups.items(), figures["groups"], strict=True)
        record |= {"by": [key.name for key in groups], "bins": [list(key.bins) for key in groups]}
        record["groups"] = [
            shown
            | _cells_record(part, "format" not in record)
            | _scores_record(part.scores and part.scores.bounded(), packed)
            for (_, part), shown in parts
        ]
    if whole_table:
        record["table"] = {
            "keys": key_records(table),
            **mass_record(table.mass),
            "left_out": dict(table.meta.left_out),
        }
    return record | _scores_record(scores, packed) | unlabelled_record(counts.scores)


def _is_told_by_cells(table: CountTable) -> bool:
    """Whether no row is left out, and every label is its class's own."""
    labels = np.fromiter((*table.meta.labels, None), object)
    return not table.keys("left_out") and all(
        (table.columns[key].decode() == labels[table.codes(key)]).all() for key in (TRUTH, PRED)
    )


def _scores_record(scores: Scores | None, packed: bool) -> Record:
    return {"scores": scores_record(scores, packed)} if scores else {}


def _cells_record(counts: Counts, with_clusters: bool) -> Record:
    pred = np.where(counts.pred == counts.k, None, counts.pred).tolist()  # type: ignore[call-overload]
    record: Record = {
        "cells": list(map(list, zip(counts.truth.tolist(), pred, counts.amount.tolist(), strict=True)))
    }
    if counts.mass.squares is not None:
        record["weights"] = {"rows": counts.mass.rows.tolist(), "squares": counts.mass.squares.tolist()}
    if with_clusters and (split := counts.clusters) is not None:
        places = {key.role: split.codes(key).tolist() for key in (CLUSTER, TRUTH, PRED)}
        ids = digests_record(np.asarray(split.columns[CLUSTER].values))
        record["clusters"] = {"ids": ids, **places, **mass_record(split.mass)}
    return record


def read_counts(record: Mapping[str, Any], paths: frozenset[str]) -> Counts:
    """Refuses a result whose parts do not add up."""
    meta = read_meta(record)._replace(paths=paths)
    counts = _read_cells(record, meta)
    need(np.isclose(counts.n, record["n"], 1e-12, 0), "the cells do not add up to n")
    groups = {tuple(x["group"]): _read_cells(x, meta) for x in record["groups"]} if record.get("by") else {}
    if groups:
        counts = _checked(Counts.of(_grouped(groups, record)), counts, "the groups")
    if held := record.get("table"):
        mass = read_mass(held, len(held["rows"]))
        table = CountTable(
            read_keys(held["keys"], len(mass.rows)), mass, meta._replace(left_out=held["left_out"])
        )
        counts = _checked(Counts.of(table.with_classes()), counts, "the table's entries")
        need(
            counts.left_out == meta.left_out and counts.groups.keys() == groups.keys(),
            "the table is incomplete",
        )
    if "scores" not in record:
        return counts
    need(
        packed_entries(record) <= limits.PACKED_SCORES,
        f"it has more than the limit of {limits.PACKED_SCORES:,} packed scores",
    )
    dropped = meta.left_out.get("no_prediction", 0)
    scores = read_scores(record["scores"], counts, dropped)
    if groups and any("scores" in group for group in record["groups"]):
        saved = zip(record["groups"], groups.values(), digests_of_groups(list(groups)), strict=True)
        parts = [_in_group(read_scores(x["scores"], part, dropped), digest) for x, part, digest in saved]
        scores = Scores.join(parts)
    return replace(counts, scores=with_unlabelled(scores, record))


def _checked(summed: Counts, whole: Counts, parts: str) -> Counts:
    places = [(x.labels, x.truth.tolist(), x.pred.tolist(), x.mass.rows.tolist()) for x in (summed, whole)]
    need(
        places[0] == places[1] and np.allclose(summed.amount, whole.amount, 1e-9, 0),
        f"{parts} do not add up to the cells",
    )
    return replace(summed, mass=whole.mass)  # the same to the last digit as what was saved


def _read_cells(record: Mapping[str, Any], meta: Meta) -> Counts:
    k = len(meta.labels)
    truth, pred, amount = zip(*record["cells"], strict=True) if record["cells"] else ((), (), ())
    mass = read_mass(
        {**record["weights"], "weight": amount} if "weights" in record else {"rows": amount}, len(truth)
    )
    answers = np.where([x is None for x in pred], k, read_indexes([x or 0 for x in pred], k))
    used = mass.rows > 0
    counts = Counts.of_codes(read_indexes(truth, k)[used], answers[used], mass.take(used), meta)
    if not (split := record.get("clusters")):
        return counts
    ids = read_digests(split["ids"])[read_indexes(split["cluster"], len(split["ids"]))]
    places = read_indexes(split["truth"], k), read_indexes(split["pred"], k + 1)
    return _checked(Counts.of_codes(*places, read_mass(split, len(ids)), meta, ids), counts, "the clusters")


def _grouped(groups: Mapping[tuple[Any, ...], Counts], record: Mapping[str, Any]) -> CountTable:
    """The groups' tables as one, with a key for each `by` column."""
    need(
        all(len(name) == len(record["by"]) and part.rows for name, part in groups.items()),
        "a group is incomplete",
    )
    tables = [part.table for part in groups.values()]
    columns = {key: join_columns(key, [table.columns[key] for table in tables]) for key in tables[0].columns}
    group = np.repeat(np.arange(len(tables)), list(map(len, tables)))
    for at, (name, bins) in enumerate(zip(record["by"], record["bins"], strict=True)):
        values = [key[at] for key in groups]
        order = _saved_order(list(groups), at, bins)
        codes = np.array(list(map({x: place for place, x in enumerate(order)}.get, values)))
        columns[Key("group", str(name), tuple(bins))] = KeyColumn(order, codes[group])
    return CountTable(columns, Mass.join([table.mass for table in tables]), tables[0].meta)


def _saved_order(names: list[tuple[Any, ...]], at: int, bins: list[str]) -> tuple[Any, ...]:
    """The order of one column's values, which may be the user's own. Groups were saved sorted by each in turn."""
    runs: dict[tuple[Any, ...], dict[Any, None]] = {}
    for name in names:
        runs.setdefault(name[:at], {})[name[at]] = None
    usual = in_order(list(dict.fromkeys(name[at] for name in names)), bins)
    orders = [list(run) for run in runs.values()]
    return (
        tuple(usual) if all(order == in_order(order, bins) for order in orders) else merge_orders(orders)[0]
    )


def _in_group(scores: Scores, digest: np.uint64) -> Scores:
    def keyed(side: Side) -> Side:
        return replace(side, keys={**side.keys, "group": np.full(len(side.values), digest)})

    return scores.map_all(keyed)
