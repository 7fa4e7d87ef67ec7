"""Mappings from labels: to the names to show, or to parent classes."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from typing import Any

from .. import labels as rules
from ..counts import Counts, arrange
from ..errors import InputError, listing, quote
from .binding import spelling


def read_mapping(path: Any, encoding: str | None) -> dict[Any, Any]:
    """A table whose first two columns are a label and what it maps to; or a JSON object of the same."""
    from .columns import encode
    from .opening import open_table, read_bytes

    if os.fspath(path).lower().endswith(".json"):
        try:
            found = json.loads(read_bytes(path))
        except (ValueError, RecursionError) as error:
            raise InputError(f"{quote(os.fspath(path))} is not JSON: {error}") from None
        if isinstance(found, dict):
            return found
        if isinstance(found, list) and all(isinstance(name, str) for name in found):
            return dict(enumerate(found))
    table = open_table(path, encoding=encoding)
    columns = [*table.hidden, *table.columns][:2] if len(table.columns) < 2 else table.columns[:2]
    if len(columns) < 2:
        raise InputError(f"{table.name} needs two columns: the label, and what it maps to.")
    # A header is harmless as one more pair, and a file with none loses nothing.
    pairs = [tuple(columns)] if all(isinstance(name, str) for name in columns) else []
    for batch in table.slices(columns):
        pairs += zip(*(encode(column).decode().tolist() for column in batch), strict=True)
    mapping: dict[Any, Any] = {}
    for key, value in ((rules.clean(key), rules.clean(value)) for key, value in pairs):
        if key is not None and value is not None and mapping.setdefault(key, value) != value:
            raise InputError(
                f"{table.name} maps {quote(key)} to both {quote(mapping[key])} and {quote(value)}. Keep one."
            )
    return mapping


def merge_classes(counts: Counts, parents: Any, encoding: str | None = None) -> Counts:
    """Each class under its parent. A class with none stays as it is."""
    from_file = isinstance(parents, str | os.PathLike)
    if from_file:
        parents = {key: spelling(value) for key, value in read_mapping(parents, encoding).items()}
    if not hasattr(parents, "items"):
        raise InputError(
            f"merge takes a mapping from class to parent, such as {{'oak': 'tree'}}, not {quote(parents)}."
        )
    given = {}
    for key, value in parents.items():
        # {parent: [classes]} says the same the other way round.
        for child, parent in (
            ((x, key) for x in value) if isinstance(value, list | tuple | set) else [(key, value)]
        ):
            given[spelling(child)] = rules.match(parent, ())
    own = [
        given.get(spelling(label), given.get(spelling(counts.names.get(label)))) for label in counts.labels
    ]
    if all(parent is None for parent in own):
        raise InputError(
            f"None of the classes ({listing(counts.labels)}) is in the mapping, which has {listing(given)}."
        )
    targets = [label if parent is None else parent for label, parent in zip(counts.labels, own, strict=True)]
    labels = arrange(targets, list(dict.fromkeys(targets)) if counts.ordered else ())
    place = {label: index for index, label in enumerate(labels)}
    kept = {
        label: counts.names[label]
        for label, parent in zip(counts.labels, own, strict=True)
        if parent is None and label in counts.names
    }
    return replace(counts.regroup(labels, [place[target] for target in targets]), names=kept)
