"""Several labels a row (indicator columns, sparse matrices, sets, or scores with thresholds) to patterns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing, quote
from ...core.keys import LEFT_OUT, REASONS, Key, KeyColumn
from ...core.labels import Label, spelling
from ...core.mass import Array, Mass
from ...core.meta import Decision, Meta, Note
from ...core.patterns import BLANK, PREDICTED, TRUE, Patterns
from ...core.ranking import both
from ...core.table import CountTable, check_groups
from ...read.counting import key_column, refuse_empty_clusters, source_meta
from ...read.groups import with_bins
from ...read.joins.join import ById
from ...read.key_reader import KeyReader
from ...read.labels.classes import by_name, declare, display_names
from ...read.labels.cleaning import aliased, class_values
from ...read.labels.left_out import NO_PREDICTION, NO_TRUTH, announce
from ...read.labels.refusals import refuse_no_class_in_common
from ...read.memory.columns import Coded, encode, objects
from ...read.options import Options, as_list
from ...read.roles.class_columns import stems
from ...read.scores.columns import DEFAULT_THRESHOLD
from ...read.table import Arrays
from .marks import Marks, read_marks
from .sides import Layout, SparseRows


def _labels(truth: Layout, other: Layout, options: Options) -> tuple[list[Label], list[Label]]:
    """Each side's columns as labels, under whichever of their names or their stems the two sides share."""
    ways = [
        [[rules.match(name, ()) for name in names] for names in (side.names, stems(side.names))]
        for side in (truth, other)
    ]
    if not truth.names or not other.names:
        return ways[0][0], ways[1][0]
    for ours in ways[0]:
        for theirs in (x for own in ways[1] for x in (own, aliased(own, options))):
            known = {rules.look(label): label for label in ours} | {label: label for label in ours}
            matched = [known.get(label, known.get(rules.look(label))) for label in theirs]
            if len(ours) == len(theirs) and set(matched) == set(ours) and len(set(ours)) == len(ours):
                return ours, [label for label in matched if label is not None]
    raise InputError(
        f"Label columns are matched by name, but truth has {listing(truth.names)} and {other.side} has "
        f"{listing(other.names)}. Give both the same columns; for an array with no names, pass labels=."
    )


def thresholds_for(threshold: Any, labels: Sequence[Label]) -> list[float] | None:
    """One threshold for each label. A list follows the order of the score columns."""
    if threshold is None:
        return None
    if hasattr(threshold, "items"):
        given = {spelling(label): value for label, value in threshold.items()}
        if lacking := [label for label in labels if spelling(label) not in given]:
            raise InputError(f"threshold= has none for {listing(lacking)}. Give one for every label.")
        threshold = [given[spelling(label)] for label in labels]
    values = as_list(threshold)
    if len(values) not in (1, len(labels)) or not all(
        isinstance(x, int | float | np.number) and x == x for x in values
    ):
        raise InputError(
            f"threshold= takes one number, or one for each of the {len(labels)} labels, not {quote(threshold)}."
        )
    return [float(str(x)) for x in values] * (len(labels) // len(values))


def count_patterns(reader: KeyReader, truth: Layout, other: Layout, threshold: Any) -> Patterns:
    """The patterns of the rows, by any groups and clusters among the reader's keys."""
    options = reader.options
    if (
        any(x is not None for x in (options.ignore, options.positive, options.background))
        or options.match == "contains"
    ):
        raise InputError(
            'positive=, ignore=, background= and match="contains" have no meaning with several labels a row. '
            "Leave them out."
        )
    labels = _labels(truth, other, options)
    widths = [len(side.names or getattr(side.columns[0], "names", ())) for side in (truth, other)]
    if all(widths) and widths[0] != widths[1]:
        raise InputError(
            f"truth has {widths[0]} columns but {other.side} has {widths[1]}. Give both one for each label."
        )
    if hasattr(threshold, "items"):
        threshold = dict(
            zip(
                by_name(list(threshold.keys()), labels[1], options.names),
                (x for _, x in threshold.items()),
                strict=True,
            )
        )
    cuts = thresholds_for(threshold, labels[1])
    if cuts and other.side != "score":
        raise InputError("threshold= goes with score=, not with pred.")
    parts = reader.run(lambda: _read(reader, (truth, other), labels, cuts))
    if not any(part.table.counted().mass.rows.any() for part in parts):
        raise InputError("There are no rows to evaluate.")
    present = {label for part in parts for label in part.labels}
    listed = labels[0] if options.labels is None else declare(options.labels, present, options.names)
    listed = list(dict.fromkeys(aliased(listed, options, listed)))
    meta = source_meta(reader)
    notes = [*meta.notes, *{note.code: note for part in parts for note in part.meta.notes}.values()]
    decision = None
    if other.side == "score" and len(set(cuts or [DEFAULT_THRESHOLD])) > 1:
        each = ", ".join(f"{label} {cut!r}" for label, cut in zip(labels[1][:12], cuts or (), strict=False))
        notes.append(Note("thresholds", {"thresholds": each}))
    elif other.side == "score":
        decision = Decision(cuts[0] if cuts else DEFAULT_THRESHOLD)
    meta = meta._replace(listed=tuple(listed), ordered=bool(listed), notes=tuple(notes), decision=decision)
    whole = Patterns.concatenate(parts, **meta._replace(match=options.match)._asdict())
    if not whole.labels:
        raise InputError(
            "No row has any label, so there is nothing to evaluate. List the labels with labels=."
        )
    announce(whole.table, options)
    refuse_empty_clusters(whole.table)
    table = check_groups(with_bins(whole.table, reader.bins, reader.text))
    return replace(whole, table=table.with_meta(names=display_names(options, whole.labels)))


def _read(
    reader: KeyReader,
    sides: tuple[Layout, Layout],
    labels: Sequence[Sequence[Label]],
    cuts: list[float] | None,
) -> list[Patterns]:
    truth, other = sides
    start, middle = len(reader.keys), len(reader.keys) + len(truth.roles)
    parts: list[Patterns] = []
    sparse: list[Callable[[], Patterns]] = []
    # An engine cannot count by a column of lists, so it hands those over row by row.
    for columns, mass, place in reader.batches([*truth.roles, *other.roles], truth.listed or other.listed):
        keys = {
            reader.binned(key): key_column(key, encode(x), reader)
            for key, x in zip(reader.keys, columns, strict=False)
        }
        each = mass or Mass(np.ones(len(columns[start]), np.int64))
        if (
            isinstance(columns[start], SparseRows)
            and isinstance(columns[middle], SparseRows)
            and mass is None
            and reader.options.aliases is None
        ):
            sparse.append(partial(_from_sparse, columns[start], columns[middle], keys, each))
            continue
        own = read_marks(truth, labels[0], columns[start:middle], None, reader.text, place)
        gaps = isinstance(table := reader.bound.table, ById) and table.unmatched > 0
        given = read_marks(other, labels[1], columns[middle:], cuts, reader.text, place, gaps)
        own, given = (_aliased(side, reader.options, reader.text) for side in (own, given))
        part = _from_marks(own, given, keys, each, reader.options)
        # Rows that are in memory anyway are merged only when an interval or a file needs that.
        parts.append(part if isinstance(reader.bound.table, Arrays) else part.distinct())
        if len(parts) > 16 and sum(part.size for part in parts[1:]) > parts[0].size:
            parts = [Patterns.concatenate(parts).distinct()]
    half = len(sparse) // 2  # SciPy lets another thread run
    first, second = both(
        lambda jobs: [job() for job in jobs], sparse[:half], sparse[half:], threaded=half > 0
    )
    return [*parts, *first, *second]


def _aliased(side: Marks, options: Options, text: bool) -> Marks:
    if options.aliases is None:
        return side
    if not hasattr(options.aliases, "items"):
        raise InputError("With several labels a row, aliases= takes a mapping or a file, not a function.")
    (labels,) = class_values([Coded(objects(side.labels), side.label)], text, options)
    if None in labels[:-1]:
        raise InputError("With several labels a row, aliases= must give every label a class.")
    return side._replace(labels=labels[:-1])


def _from_sparse(truth: SparseRows, pred: SparseRows, keys: Mapping[Key, KeyColumn], mass: Mass) -> Patterns:
    """Truth plus twice the prediction is 1, 2 or 3 for a miss, a false alarm or a hit: the order of the outcomes."""
    summed = truth.matrix + 2 * pred.matrix
    rows = np.repeat(np.arange(len(truth), dtype=np.int32), np.diff(summed.indptr))
    table = CountTable(keys, mass, Meta(tuple(rules.match(name, ()) for name in truth.names)))
    return Patterns(table, rows, summed.indices * np.int64(4) + (summed.data - 1))


def _from_marks(
    truth: Marks, pred: Marks, keys: Mapping[Key, KeyColumn], mass: Mass, options: Options
) -> Patterns:
    if rules.unlike_kinds(truth.labels, pred.labels):
        raise InputError(
            f"Numbers never equal text: truth has {listing(truth.labels)} and pred has {listing(pred.labels)}. "
            "Use the same labels in both; name an array's columns with labels=."
        )
    sides = {"truth": list(truth.labels), "pred": list(pred.labels)}
    refuse_no_class_in_common(sides, len(mass.rows), options, options.declared)
    unanswered = np.union1d(pred.absent, pred.blank[0])
    if (options.missing == "error" and len(unanswered)) or (options.missing == "wrong" and len(pred.absent)):
        raise InputError(
            f"{len(unanswered):,} of the rows have a missing prediction. Write an empty set where the "
            'answer is "no label", or leave those rows out with missing="drop".'
        )
    why = np.zeros(len(mass.rows), np.uint8)
    why[unanswered] = NO_PREDICTION * (options.missing == "drop")
    why[np.union1d(truth.absent, truth.blank[0])] = NO_TRUTH
    labels = tuple(dict.fromkeys([*truth.labels, *pred.labels]))
    index = rules.positions(labels)
    said: list[list[Array]] = []
    for side, row, label, flag in (
        (truth, truth.row, truth.label, TRUE),
        (pred, pred.row, pred.label, PREDICTED),
        (pred, *pred.blank, BLANK),
    ):
        # The predictions of rows with no truth show how rows were chosen for labelling.
        kept = np.isin(why[row], (0, NO_TRUTH * (flag == PREDICTED))) if why.any() else slice(None)
        places = np.array([index[x] for x in side.labels], np.int64)[label[kept]]
        said.append([row[kept], places, np.full(len(places), flag, np.uint8)])
    notes = (Note("blank_cells", {}),) * (len(pred.blank[0]) > 0 and options.missing == "wrong")
    columns = {**keys, LEFT_OUT: KeyColumn(REASONS, why)} if why.any() else keys
    table = CountTable(columns, mass, Meta(labels, notes=notes))
    patterns = Patterns.of_flags(table, *map(np.concatenate, zip(*said, strict=True)))
    return patterns if mass.rows.all() else patterns.take(np.flatnonzero(mass.rows))
