"""The saved form of the slices that a search found. docs/slices.md describes it."""

from __future__ import annotations

from collections.abc import Mapping
from math import nan
from typing import Any, get_args

from ..analysis.intervals.estimator import Estimate
from ..analysis.slices.summary import SliceSummary, WeakSlice
from ..metrics.catalogue import find
from ..read.features.condition import Condition, Operator
from ..read.features.facets import Facet
from ..read.features.usable import Reason
from .counts import counts_record, read_counts
from .fields import need
from .json_text import Record, plain


def slice_record(weak: WeakSlice) -> Record:
    figures = {
        "rows": weak.rows,
        "metric_rows": weak.metric_rows,
        "value": weak.inside.value,
        "interval": weak.inside[1:],
        "outside": weak.outside._asdict(),
        "values": weak.values,
        "error_share": weak.error_share,
        "p_value": weak.p_value,
        "harder_class": weak.harder_class,
        "conditions": [condition._asdict() for condition in weak.conditions],
    }
    return plain(figures) | {"matrices": [counts_record(counts, {}) for counts in weak.matrices]}


def search_record(summary: SliceSummary) -> Record:
    """All but the slices themselves."""
    skipped = [{"column": column, "reason": reason} for column, reason in summary.skipped.items()]
    fields = summary._asdict() | {"overall": summary.overall._asdict(), "skipped": skipped}
    return plain({name: value for name, value in fields.items() if name != "slices"})


def read_slices(record: Mapping[str, Any]) -> SliceSummary:
    skipped = {item["column"]: item["reason"] for item in record["skipped"]}
    need(set(skipped.values()) <= set(get_args(Reason)), "a reason for skipping a column is not understood")
    return SliceSummary(
        tuple(map(_read_slice, record["slices"])),
        find(record["metric"]).name,
        tuple(map(str, record["models"])),
        _estimate(**record["overall"]),
        int(record["rows"]),
        int(record["metric_rows"]),
        None if record["clusters"] is None else int(record["clusters"]),
        tuple(record["searched"]),
        skipped,
        int(record["depth"]),
        float(record["level"]),
        record.get("unrepresented"),
    )


def _estimate(value: float | None, low: float | None, high: float | None) -> Estimate:
    return Estimate(*(nan if x is None else float(x) for x in (value, low, high)))


def _read_slice(record: Mapping[str, Any]) -> WeakSlice:
    conditions = tuple(Condition(**fields) for fields in record["conditions"])
    known = all(x.facet in get_args(Facet) and x.operator in get_args(Operator) for x in conditions)
    need(conditions and known and record["matrices"], "a slice is not understood")
    return WeakSlice(
        conditions,
        tuple(read_counts(matrix, frozenset()) for matrix in record["matrices"]),
        tuple(map(float, record["values"])),
        _estimate(record["value"], *record["interval"]),
        _estimate(**record["outside"]),
        int(record["metric_rows"]),
        float(record["error_share"]),
        float(record["p_value"]),
        record["harder_class"],
    )
