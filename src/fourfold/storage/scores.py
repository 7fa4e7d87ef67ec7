"""The saved form of scores."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.counts import Counts
from ..core.ranking import Ranking, Side
from ..core.scores import Scores
from .fields import digests_record, mass_record, need, read_digests, read_indexes, read_mass
from .json_text import Record
from .packing import pack, unpack

PACKED_FROM = 500_000
"""The number of entries from which scores are packed, which needs format 2."""

_KEYS = {"cluster": "uint64", "group": "uint64", "class": "int32"}
_HOLDERS = ("groups", "scores", "columns", "negative", "positive", "rank", "squared_error", "confidence")


def _side_record(side: Side, packed: bool) -> Record:
    record = {"dtype": side.values.dtype.name}
    if packed:
        keys = {name: key.astype(_KEYS[name], copy=False) for name, key in side.keys.items()}
        arrays = {"values": side.values, **side.masses._asdict(), **keys}
        return (
            record
            | {"packed": len(side.values)}
            | {name: pack(x) for name, x in arrays.items() if x is not None}
        )
    lists = {
        name: key.tolist() if name == "class" else digests_record(key) for name, key in side.keys.items()
    }
    return record | {"values": side.values.tolist(), **mass_record(side.masses), **lists}


def _side(record: Mapping[str, Any], columns: int) -> Side:
    need(record["dtype"] in ("float16", "float32", "float64"), "the scores' type is not understood")
    if "packed" in record:
        dtypes = {
            "values": record["dtype"],
            "rows": "int64",
            "weight": "float64",
            "squares": "float64",
            **_KEYS,
        }
        record = {
            name: unpack(record[name], x, record["packed"]) for name, x in dtypes.items() if name in record
        }
        values, keys = record["values"], {name: record[name] for name in _KEYS if name in record}
        classes = keys.get("class", np.zeros(0))
        need(((classes >= 0) & (classes < columns)).all(), "an index is out of range")
    else:
        values = np.array(record["values"], record["dtype"])
        keys = {
            name: read_indexes(record[name], columns) if name == "class" else read_digests(record[name])
            for name in _KEYS
            if name in record
        }
    need(values.ndim == 1 and np.isfinite(values).all(), "a score is not a number")
    return Side.of(values, read_mass(record, len(values)), keys).compact()


def packed_entries(record: object) -> int:
    """How many entries the packed scores anywhere in a record say that they have."""
    if isinstance(record, list):
        return sum(map(packed_entries, record))
    if not isinstance(record, dict):
        return 0
    return abs(record.get("packed", 0)) + sum(packed_entries(record.get(name)) for name in _HOLDERS)


def scores_record(scores: Scores, packed: bool) -> Record:
    def ranking(held: Ranking) -> Record:
        return {
            "negative": _side_record(held.negative, packed),
            "positive": _side_record(held.positive, packed),
        }

    record: Record = {
        "columns": [{"label": label, **ranking(held)} for label, held in scores.columns.items()],
        "bits": scores.bits,
        "sums_to_one": scores.sums_to_one,
    }
    if scores.rank and scores.squared_error and scores.confidence:
        record |= {
            "rank": _side_record(scores.rank, packed),
            "squared_error": _side_record(scores.squared_error, packed),
            "confidence": ranking(scores.confidence),
        }
    return record


def unlabelled_record(scores: Scores | None) -> Record:
    """The scores of the rows with no truth, in one place whatever their groups."""
    sides = [_side_record(side, packed=False) for side in scores.unlabelled] if scores else []
    return {"unlabelled_scores": sides} if sides else {}


def with_unlabelled(scores: Scores, record: Mapping[str, Any]) -> Scores:
    sides = tuple(_side(held, 0) for held in record.get("unlabelled_scores", ()))
    need(
        len(sides) in (0, len(scores.columns)) and all(("group" in x.keys) == scores.grouped for x in sides),
        "the scores of the unlabelled rows are incomplete",
    )
    return replace(scores, unlabelled=sides)


def read_scores(record: Mapping[str, Any], counts: Counts, dropped: int) -> Scores:
    size = len(record["columns"])

    def ranking(held: Mapping[str, Any]) -> Ranking:
        return Ranking(_side(held["negative"], size), _side(held["positive"], size))

    columns = {column["label"]: ranking(column) for column in record["columns"]}
    need(columns and set(columns) <= set(counts.labels), "the scores are for other labels")
    scores = Scores(
        columns, sums_to_one=bool(record["sums_to_one"]), bits=record["bits"] and int(record["bits"])
    )
    totals = {_rows(*ranking.sides) for ranking in columns.values()}
    if size > 1:
        rank, error, top = (
            _side(record["rank"], size),
            _side(record["squared_error"], size),
            ranking(record["confidence"]),
        )
        scores = replace(scores, rank=rank, squared_error=error, confidence=top)
        totals |= {_rows(rank), _rows(error), _rows(*top.sides)}
    # Format 1 may hold the scores of rows that were dropped for having no prediction.
    spare = totals.pop() - counts.rows
    need(not totals and 0 <= spare <= dropped, "the scores do not add up to the cells")
    true = counts.class_rows
    need(
        all(0 <= _rows(x.positive) - true[counts.positions[label]] <= spare for label, x in columns.items()),
        "the scores do not add up to the classes",
    )
    return scores


def _rows(*sides: Side) -> int:
    return sum(int(side.masses.rows.sum()) for side in sides)
