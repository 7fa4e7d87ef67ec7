"""A matrix that is already counted, from a paper or another tool, to counts."""

from __future__ import annotations

import re
from typing import Any, Unpack

import numpy as np

from ...core import labels as rules
from ...core.counts import Counts
from ...core.errors import InputError, one_of
from ...core.keys import PRED, TRUTH
from ...core.mass import Array, Mass
from ...core.meta import Meta
from ..files.options import FileOptions
from ..labels.classes import classify, declare
from ..memory.columns import Coded, objects
from ..options import Options
from .axes import matched, shown_order, which_rows
from .containers import as_crosstab
from .crosstab import Crosstab
from .figures import SHARES, adds_up_to_100, as_floats, occupied, with_decimal_mark
from .margins import looks_summed, without_margins

_SAYS_PERCENT = re.compile(r"%|percent|\bnormali[sz]ed|百分比", re.I)


def count_table(table: Any, rows: str | None, options: Options, **file: Unpack[FileOptions]) -> Counts:
    """The counts in a table. `rows` says what its rows are, "truth" or "pred", unless the table does."""
    if rows is not None:
        one_of("rows", rows, ("truth", "pred"))
    found = as_crosstab(table, file)
    if (decimal := file.get("decimal")) is not None:
        one_of("decimal", decimal, (".", ","))
        if found.text and isinstance(found.cells, list):
            found = found._replace(cells=with_decimal_mark(found.cells, decimal))
    return count_crosstab(found, rows, options)


def count_crosstab(found: Crosstab, rows: str | None, options: Options) -> Counts:
    """The counts in a table as it was found, once its axes are matched and its margins removed."""
    if found.stray:
        raise InputError(
            f"{found.stray}, has counts outside the table. If there are several matrices, keep one."
        )
    rows = which_rows(found, rows)
    if found.down is None and found.across is None:
        return to_counts(_label_bare(found, options), rows, options)
    found = matched(found)
    if not hasattr(found.cells, "tocoo"):  # a sparse one came from pairs of labels, and has no margins
        declared = {*map(rules.clean, options.declared), *map(rules.spelling, options.declared)}
        found = without_margins(found, declared)
    return to_counts(found, rows, options)


def to_counts(found: Crosstab, rows: str, options: Options) -> Counts:
    """A table of classes only, under the user's order, names, positive class and ignored classes."""
    *places, counts = occupied(found.cells)
    axes = [found.down or (), found.across or ()]
    if rows == "pred":
        places, axes = places[::-1], axes[::-1]
    classes = shown_order(*axes)
    position = rules.positions(classes)
    truth, pred = (
        np.array([position.get(label, len(classes)) for label in axis], int)[at]
        for axis, at in zip(axes, places, strict=True)
    )
    found = _check_percentages(found, truth, pred, counts)
    if found.nested:
        found = found.noting(f"outer_keys_{rows}")
    labels = {TRUTH: Coded(objects(classes), truth, True), PRED: Coded(objects(classes), pred, True)}
    table = classify(labels, {}, Mass(counts), Meta(notes=found.notes), options, found.text)
    # Where the rows of a table stand gives the order to show, but does not rank the classes.
    return Counts.of(table.with_meta(ordered=found.ordered or options.labels is not None))


def _check_percentages(found: Crosstab, truth: Array, pred: Array, counts: Array) -> Crosstab:
    """Whole percentages look like counts, so only the table's own caption can rule them out."""
    if _SAYS_PERCENT.search(found.caption) and any(
        adds_up_to_100(x, counts) for x in (truth, pred, 0 * truth)
    ):
        raise InputError(f"The table's figures add up to 100, and its heading speaks of shares. {SHARES}")
    if found.text and len(set(truth.tolist())) > 2 and adds_up_to_100(truth, counts):
        return found.noting("maybe_percentages")
    return found


def _label_bare(found: Crosstab, options: Options) -> Crosstab:
    """A table with no labels, under those of `labels=` or else 0, 1, ..."""
    table = as_floats(found.cells)
    if table.ndim != 2 or table.shape[0] != table.shape[1] or table.shape[0] <= found.text:
        raise InputError(
            f"A table with no labels must be square, from 2x2 up, but this has shape {table.shape}. "
            'Write it row by row, such as "50,3;4,43", without totals.'
        )
    k = table.shape[0]
    labels = list(range(k)) if options.labels is None else declare(options.labels, set())
    if (
        isinstance(table, np.ndarray)
        and (options.labels is None or len(labels) == k - 1)
        and looks_summed(table)
    ):
        if options.labels is None:
            raise InputError(
                "The table's last row and column are the sums of the others, so they look like totals. "
                f"Remove them; or if there really are {k} classes, name them with labels=."
            )
        table, k = table[:-1, :-1], k - 1
        found = found.noting("totals_dropped")
    if len(labels) != k:
        raise InputError(f"labels= names {len(labels)} classes, but the table has {k} rows and columns.")
    return found._replace(cells=table, down=labels, across=labels)
