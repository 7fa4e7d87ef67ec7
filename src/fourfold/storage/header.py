"""What every saved result starts with: its format, its kind, and the meta of its table."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from typing import Any

from ..core import labels as rules
from ..core.errors import InputError
from ..core.meta import Decision, Meta, Note
from ..core.spelling import MATCHES
from .fields import need
from .json_text import Record, plain

FORMAT = 2
"""The newest. A result is saved in the oldest format that can hold it."""


def header(kind: str) -> Record:
    return {"format": 1, "kind": kind}


def parse(content: bytes, name: str) -> Record:
    try:
        record = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name} is not a saved result, or is cut off: it is not valid JSON ({error}). If it holds rows, "
            "evaluate them and save the result as .json first."
        ) from None
    if not isinstance(record, dict) or type(record.get("format")) is not int or record["format"] < 1:
        raise InputError(
            f'{name} is not a saved result: it has no "format" number. To read rows, pass it as data=.'
        )
    if record["format"] > FORMAT:
        raise InputError(
            f"{name} is in format {record['format']}, and this Fourfold reads up to format {FORMAT}. "
            "Upgrade Fourfold to open it."
        )
    return record


def meta_record(meta: Meta) -> Record:
    record = {
        "labels": list(meta.labels),
        "ordered": meta.ordered,
        "names": [list(pair) for pair in meta.names.items()],
        "left_out": dict(meta.left_out),
        "notes": [{"code": note.code, "facts": plain(note.facts)} for note in meta.remarks],
    }
    if any(isinstance(label, str) for label in meta.labels) and (meta.match, meta.listed) != (
        "exact",
        meta.labels,
    ):
        record |= {"match": meta.match, "listed": list(meta.listed)}
    if meta.reweighted_by:
        record["reweighted_by"] = [list(pair) for pair in meta.reweighted_by.items()]
    later = {
        name: plain(value)
        for name in _FORMAT_2
        if (value := getattr(meta, name)) != Meta._field_defaults[name]
    }
    return record | ({"format": 2, **later} if later else {})


_FORMAT_2 = ("background", "unit", "totals", "settings", "unrepresented")


def read_meta(record: Mapping[str, Any]) -> Meta:
    labels = tuple(record["labels"])
    need(
        isinstance(record["labels"], list) and all(isinstance(x, int | str) for x in labels),
        "a label is neither text nor whole",
    )
    need(len(set(labels)) == len(labels), "a label is listed twice")
    ordered, left_out = bool(record.get("ordered")), dict(record.get("left_out", {}))
    need(all(type(rows) is int and rows >= 0 for rows in left_out.values()), "left_out is not understood")
    meta = Meta(
        labels,
        positive=record.get("positive") if record.get("positive_given", True) else None,
        listed=tuple(record.get("listed", () if rules.binary_pair(labels) and not ordered else labels)),
        ordered=ordered,
        names={label: str(name) for label, name in record.get("names", ())},
        match=record.get("match", "exact"),
        left_out=left_out,
        reweighted_by={label: float(factor) for label, factor in record.get("reweighted_by", ())},
    )._replace(**{name: record[name] for name in _FORMAT_2 if name in record})
    need({meta.positive, meta.background} <= {*labels, None}, "the positive class is not among the labels")
    need(all(0 < x < math.inf for x in meta.reweighted_by.values()), "reweighted_by is not understood")
    need(meta.match in MATCHES, "match is not understood")
    return _with_remarks(meta, [Note(x["code"], x["facts"]) for x in record.get("notes", ())], record)


def _with_remarks(meta: Meta, notes: list[Note], record: Mapping[str, Any]) -> Meta:
    """The reverse of `Meta.remarks`. A sum of matrices may have several decisions, which stay as notes."""
    decisions = [note for note in notes if note.code in ("threshold", "argmax")]
    if len(decisions) == 1:
        notes.remove(decisions[0])
        cut = decisions[0].facts.get("threshold")
        meta = meta._replace(decision=Decision(cut and float(cut), bool(record.get("default_threshold"))))
    if record.get("fixed_mix"):
        (mix,) = (note for note in notes if note.code == "prevalence")
        notes.remove(mix)
        meta = meta._replace(prevalence=dict(zip(mix.facts["labels"], mix.facts["shares"], strict=True)))
    return meta._replace(notes=tuple(notes))
