"""Mappings from labels: to the names to show, to aliases, or to parent classes."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...core import labels as rules
from ...core.counts import Counts
from ...core.errors import InputError, listing, quote
from ...core.labels import Label, spelling
from ...core.meta import Meta, Note
from ...core.scores import Scores
from ..files.formats import kind_of
from ..files.streams import Source
from ..opening import open_table
from ..options import as_pairs
from ..table import fold

_NUMBERED = re.compile(r"^(\w*\d):? +([^\s,;|][^\t\n]*)$", re.MULTILINE)  # '0 cat', '0: cat', 'n0144 tench'


def read_mapping(path: Any, encoding: str | None) -> dict[Any, Any]:
    """A table of labels and what each maps to; or a JSON object, or numbered lines, of the same."""

    source = Source(path, encoding, peek=True)
    kind = kind_of(source)
    text = source.decoded() if kind in ("json", "text") else ""
    if kind == "json":
        with contextlib.suppress(ValueError, RecursionError):  # JSON Lines, or for its reader to refuse
            found = json.loads(text)
            if isinstance(found, dict):
                return found.get("id2label", found)  # as in a Transformers config.json
            if all(isinstance(name, str) for name in found):
                return dict(enumerate(found))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    pairs = _NUMBERED.findall("\n".join(lines))
    header: list[Any] = []
    if len(pairs) < len(lines) or all(re.search("[,;|]", line) for line in lines):
        table = open_table(path, encoding=encoding)
        key, *others = [*table.hidden, *table.columns] if len(table.columns) < 2 else table.columns
        if not others:
            raise InputError(
                f"{table.name} needs two columns: the label, and what it maps to, as in '0,cat'."
            )
        columns = [key, next((x for x in others if fold(x) == "name"), others[0])]
        pairs = list(zip(*table.lists(columns), strict=True))
        # What looks like a header may be the first pair, unless it is a word above numbers.
        numbered = all(str(x).isdecimal() for x, _ in pairs)
        header = [columns] if isinstance(key, str) and (key.isdecimal() or not numbered) else []
    mapping: dict[Any, Any] = {}
    for key, value in ((rules.clean(key), rules.clean(value)) for key, value in pairs):
        if key is not None and value is not None and mapping.setdefault(key, value) != value:
            raise InputError(
                f"{source.name} maps {quote(key)} to both {quote(mapping[key])} and {quote(value)}. Keep one."
            )
    return dict(header) | mapping


def _read_parents(parents: Any, encoding: str | None) -> dict[Any, Label]:
    if isinstance(parents, str | os.PathLike):
        parents = {key: spelling(value) for key, value in read_mapping(parents, encoding).items()}
    if not hasattr(parents, "items"):
        raise InputError(
            f"merge takes a mapping from class to parent, such as {{'oak': 'tree'}}, not {quote(parents)}."
        )
    return {spelling(child): rules.match(parent, ()) for child, parent in as_pairs(parents)}


def is_merged(meta: Meta, parents: Any, encoding: str | None) -> bool:
    """Whether the result has none of the classes that merging would do away with."""
    given = _read_parents(parents, encoding)
    gone = given.keys() - map(spelling, given.values())
    return gone.isdisjoint(
        spelling(x) for label in meta.labels for x in (label, meta.names.get(label, label))
    )


def merge_classes(counts: Counts, parents: Any, encoding: str | None = None) -> Counts:
    """Each class under its parent, which may be another class or its name. A class with none stays as it is."""
    given = _read_parents(parents, encoding)
    own = [
        given.get(spelling(label), given.get(spelling(counts.names.get(label)))) for label in counts.labels
    ]
    if all(parent is None for parent in own):
        raise InputError(
            f"None of the classes ({listing(counts.labels)}) is in the mapping, which has {listing(given)}."
        )
    kept = {
        label: counts.names[label]
        for label, parent in zip(counts.labels, own, strict=True)
        if label in counts.names
        and (parent is None or (label == counts.meta.background and parent == counts.names[label]))
    }
    named: dict[Label, Label] = {name: label for label, name in kept.items() if name not in counts.positions}
    targets = [
        label if parent is None else named.get(parent, parent)
        for label, parent in zip(counts.labels, own, strict=True)
    ]
    _refuse_joining_background(counts, targets)
    listed = tuple(dict.fromkeys(targets) if counts.ordered else rules.sort(set(targets)))
    scores = counts.scores and _merged_scores(counts.scores, counts, targets)
    decision = counts.meta.decision if scores else None
    # What the merged meta will say by itself must not also become a note.
    merged = counts.meta._replace(notes=(), decision=decision)
    notes = tuple(note for note in counts.notes if note not in (*merged.sampling, *merged.remarks))
    notes += (Note("scores_not_merged", {}),) * bool(counts.scores and not scores)
    return Counts.of(
        counts.table.relabel(targets, listed=listed, names=kept, notes=notes, decision=decision), scores
    )


def _refuse_joining_background(counts: Counts, targets: Sequence[Label]) -> None:
    """A class joins the background only where the mapping says just that, and where the background is counted."""
    if (at := counts.background_index) is None:
        return
    background = counts.labels[at]
    joined = [
        x for x, to in zip(counts.labels, targets, strict=True) if to == targets[at] and x != background
    ]
    if joined and not (counts.counts_negatives and targets[at] == background):
        fix = f"map it to {quote(background)}" if counts.counts_negatives else "count again with ignore="
        raise InputError(
            f"This would make {listing(joined)} part of the background, {quote(background)}, which is in no "
            f"average. To set a class aside, {fix}."
        )


def _merged_scores(scores: Scores, counts: Counts, targets: Sequence[Label]) -> Scores | None:
    """The scores under their classes' new names. A merged class's score is a sum that only the rows could give."""
    parents = [targets[counts.positions[label]] for label in scores.columns]
    if any(targets.count(parent) > 1 for parent in parents):
        return None
    return replace(scores, columns=dict(zip(parents, scores.columns.values(), strict=True)))
