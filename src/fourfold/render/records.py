"""Results as plain data, for JSON and for tables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..analysis.curves.summary import ScoreSummary
from ..analysis.intervals.estimator import Estimate
from ..analysis.matrix.confusions import Confusions
from ..analysis.matrix.groups import GroupSummary
from ..analysis.matrix.summary import Summary
from ..core.counts import Counts
from ..core.meta import Note
from ..storage.json_text import Record, plain
from .locale import Locale


def estimate_record(estimate: Iterable[Any], infinite: bool = False) -> Record:
    """With None for what is undefined and, unless `infinite` keeps it, for infinity, which JSON cannot hold."""
    return {
        key: x if math.isfinite(x := float(value)) or (infinite and math.isinf(x)) else None
        for key, value in zip(Estimate._fields, estimate, strict=True)
    }


def estimate_records(estimates: Mapping[str, Estimate], infinite: bool = False) -> Record:
    return {name: estimate_record(estimate, infinite) for name, estimate in estimates.items()}


def finding_records(findings: Sequence[Note], locale: Locale) -> list[Record]:
    return [
        {"code": note.code, "message": locale.finding(note), "facts": plain(note.facts)} for note in findings
    ]


def class_records(
    labels: Sequence[Any],
    support: Sequence[Any],
    metrics: Mapping[str, Estimate],
    locale: Locale,
    infinite: bool = False,
) -> list[Record]:
    rows = {name: np.array(estimate).T.tolist() for name, estimate in metrics.items()}
    return [
        {
            "label": label,
            "name": locale.name(label),
            "support": size,
            "metrics": {name: estimate_record(rows[name][at], infinite) for name in rows},
        }
        for at, (label, size) in enumerate(zip(labels, support, strict=True))
    ]


def summary_record(summary: Summary, locale: Locale, infinite: bool = False) -> Record:
    return {
        "metrics": estimate_records(summary.metrics, infinite),
        "classes": class_records(
            summary.counts.labels, summary.support.tolist(), summary.classes, locale, infinite
        ),
        "findings": finding_records(summary.findings, locale),
    }


def groups_record(summary: GroupSummary, infinite: bool = False) -> Record:
    """Each group, and the gaps."""
    groups = [
        {
            "group": list(group.key),
            "rows": group.rows,
            "too_few": group.too_few,
            "metrics": estimate_records(group.metrics, infinite),
        }
        for group in summary.groups
    ]
    gaps = {
        name: {**estimate_record(gap.size), "lowest": list(gap.lowest), "highest": list(gap.highest)}
        for name, gap in summary.gaps.items()
    }
    return {"by": list(summary.columns), "groups": groups, "gaps": gaps}


def score_record(summary: ScoreSummary) -> Record:
    classes = [
        {"label": label, "metrics": estimate_records(metrics)} for label, metrics in summary.classes.items()
    ]
    return {"score_classes": classes, "binning_error": summary.binning_error}


def errors_record(counts: Counts, found: Confusions) -> Record:
    labels = [*counts.labels, None]
    return {
        "errors": found.errors,
        "covered": plain(found.share_in(found.pairs)),
        "pairs": [
            {
                "truth": labels[pair.truth],
                "pred": labels[pair.pred],
                "count": pair.amount,
                "share": pair.share,
                "reverse": pair.reverse,
            }
            for pair in found.pairs
        ],
        "worst": [
            {
                "label": labels[weak.truth],
                "support": weak.support,
                "errors": weak.errors,
                "recall": weak.recall,
                "taken_for": labels[weak.taken_for],
            }
            for weak in found.worst
        ],
        "clusters": [
            {
                "labels": [labels[at] for at in cluster.members],
                "errors": cluster.errors,
                "share": cluster.share,
            }
            for cluster in found.clusters
        ],
        "names": [[label, counts.names[label]] for label in counts.labels if label in counts.names],
    }


def columns_of(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Records as columns: a metric's value under its name, and its limits as NAME_low and NAME_high."""
    rows = []
    for record in records:
        row = {key: value for key, value in record.items() if key != "metrics"}
        for name, estimate in record.get("metrics", {}).items():
            row |= {name: estimate["value"], f"{name}_low": estimate["low"], f"{name}_high": estimate["high"]}
        rows.append(row)
    columns = {
        key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)
    }
    for key, values in columns.items():
        # A column has one type, so mixed labels and lists become text.
        kinds = {type(value) for value in values} - {type(None)}
        huge = any(type(x) is int and abs(x) >= 2**63 for x in values)
        if huge or list in kinds or (str in kinds and len(kinds) > 1):
            columns[key] = [
                x if x is None else " / ".join(map(str, x)) if isinstance(x, list) else str(x) for x in values
            ]
    return columns
