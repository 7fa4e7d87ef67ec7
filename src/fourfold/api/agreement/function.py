"""Measuring agreement among raters, judges or repeated runs."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from functools import partial
from typing import Any, Unpack

import numpy as np

from ...analysis.agreement.ratings import Ratings
from ...analysis.agreement.summary import Panel
from ...core import limits
from ...core.errors import InputError, listing
from ...core.keys import Key
from ...core.mass import Array
from ...read.opening import Bound, open_table
from ...read.options import Options, as_list
from ...read.ratings import Wide, rater_columns, read_long, read_wide
from ...read.roles.class_columns import named_columns
from ...read.roles.label_columns import only_column
from ...read.table import Table
from ...stats.levels import check_level
from ..inputs.options import Shared, class_options, file_options, open_each, prepare, refuse_given
from ..result import language
from .result import Agreement, ItemSource

_FOR_TRUTH = ("positive", "background", "missing", "weight", "cluster")


def agreement(
    *raters: Any,
    item: Any = None,
    rater: Any = None,
    label: Any = None,
    level: float = 0.95,
    lang: str = "en",
    **options: Unpack[Shared],
) -> Agreement:
    """How well two or more raters, judges or repeated runs agree, when none of them is the truth.

    Args:
        *raters: Each rater's labels, with gaps as None or NaN; or one frame, mapping or 2-D array with a column
            for each rater. With `data`, the names of those columns, which default to all but an id.
        item: The items' ids. It is needed in a long table, which has a row for each rating.
        rater: In a long table, who gave each rating. Leave it out for runs that have no names.
        label: In a long table, the rating.
        level: The confidence level of the intervals, which resample the items.
        lang, **options: As for `confusion_matrix`. `labels` orders a scale, and `ignore` turns a label such as
            "unsure" into a gap. With `id`, each of several files in `data` is a rater.

    Returns:
        The coefficients, where the disagreement comes from, and each item's majority label.

    Example:
        >>> result = agreement(["a", "a", "b", "b"], ["a", "a", "b", "a"], ["a", None, "b", "a"])
        >>> round(result.metric("krippendorff_alpha"), 3), result.majority
        (0.643, ['a', 'a', 'b', 'a'])
    """
    given: Mapping[str, Any] = options
    chosen, data = class_options(options), options.get("data")
    refuse_given("does not apply to agreement among raters", **{name: given.get(name) for name in _FOR_TRUTH})
    if chosen.match == "contains":
        raise InputError('match="contains" does not apply to agreement among raters. Leave it out.')
    item = options.get("id") if item is None else item
    options = {**options, "id": None}
    if not raters and rater is None and item is not None and isinstance(data, list | tuple) and len(data) > 1:
        panel, items = _of_long(_each_file(item, label, options), chosen)
    elif rater is not None or label is not None:
        if raters or item is None or label is None or options.get("count") is not None:
            raise InputError(
                "A table with a row for each rating needs item= and label=, and takes no raters' columns or count=. "
                "With a column for each rater, pass those columns alone."
            )
        panel, items = _of_long([prepare({"item": item, "label": label, "rater": rater}, options)[0]], chosen)
    else:
        panel, items = _of_wide(raters, item, options)
    if not (panel.ratings.sizes > 1).any():
        raise InputError("No item has two ratings, so there is no agreement to measure.")
    if panel.ratings.raters * panel.ratings.k > limits.DENSE_CELLS:
        raise InputError(
            f"{panel.ratings.raters:,} raters of {panel.ratings.k:,} classes are more than the limit of "
            f"{limits.DENSE_CELLS:,} in all. Leave out rater=."
        )
    return Agreement(panel, items, check_level(level), lang=language(lang))


def _each_file(item: Any, label: Any, options: Shared) -> list[Bound]:
    tables = open_each(options, [item, label])
    if len({table.name for table in tables}) < len(tables):
        for number, table in enumerate(tables, 1):
            table.name = f"{table.name} {number}"
    return [
        Bound(
            table,
            {
                "item": table.column(item, "id"),
                "label": _ratings_column(table, item) if label is None else table.column(label, "label"),
            },
        )
        for table in tables
    ]


def _ratings_column(table: Table, item: Any) -> Hashable:
    try:
        return only_column(table, "pred", [table.find(item)], trusted=True)
    except InputError:
        raise InputError(
            f"It is unclear which column of {table.name} holds the ratings. "
            f"Name one of {listing(table.columns, 20)} with label=."
        ) from None


def _of_long(sources: list[Bound], options: Options) -> tuple[Panel, ItemSource]:
    scale, item, raters, rater, label = read_long(sources, options)
    ratings = Ratings.of(
        len(scale.meta.labels), len(raters), item.codes, rater, label, np.ones(len(item.values), int)
    )
    return Panel(ratings, raters, *scale), partial(_as_given, ratings, item.values)


def _as_given(ratings: Ratings, ids: Array) -> tuple[Ratings, Array]:
    return ratings, ids


def _of_wide(raters: tuple[Any, ...], item: Any, options: Shared) -> tuple[Panel, ItemSource]:
    if options.get("data") is None and len(raters) == 1 and hasattr(raters[0], "columns"):
        options, raters = {**options, "data": raters[0]}, ()
    if options.get("data") is None:
        columns = _given_columns(raters)
    else:
        names = [name for given in raters for name in as_list(given)]
        if not names:
            options = {**options, "data": open_table(options["data"], **file_options(options))}
            names = rater_columns(options["data"], [item, options.get("count")])
        if len(columns := {str(name): name for name in names}) < len(names):
            raise InputError(
                "A rater's column is named twice, so it would agree with itself. Name each once."
            )
    if len(columns) < 2:
        raise InputError("Agreement needs two or more raters: pass each one's labels or column.")
    roles = {Key("rater", name): column for name, column in columns.items()}
    bound, chosen = prepare({**roles, "item": item}, options)
    wide = read_wide(bound, list(roles), chosen)
    ratings = Ratings.from_columns(len(wide.scale.meta.labels), wide.columns, wide.times)
    return Panel(ratings, tuple(columns), *wide.scale), partial(_row_by_row, wide)


def _given_columns(raters: tuple[Any, ...]) -> dict[str, Any]:
    if len(raters) == 1 and (columns := named_columns(raters[0])):
        items = len(next(iter(columns.values())))
        if not isinstance(raters[0], Mapping) and len(columns) > items:
            raise InputError(
                f"This table has {items:,} rows and {len(columns):,} columns, so it is unclear which are the raters. "
                "Pass each rater's labels as an argument of its own, as in agreement(*rows)."
            )
        return {str(name + 1 if isinstance(name, int) else name): x for name, x in columns.items()}
    names = [getattr(labels, "name", None) for labels in raters]
    named = all(isinstance(name, str) and name for name in names) and len(set(names)) == len(names)
    return {str(names[at] if named else at + 1): labels for at, labels in enumerate(raters)}


def _row_by_row(wide: Wide) -> tuple[Ratings, Array]:
    """The ratings with an item for each row of the source, and the items' ids or row indexes."""
    columns = [
        np.concatenate([x.values[x.codes] for x in batches]) for batches in zip(*wide.rows, strict=True)
    ]
    ratings = Ratings.from_columns(len(wide.scale.meta.labels), columns, np.ones(len(columns[0]), int))
    return ratings, np.arange(len(columns[0])) if wide.items is None else wide.items.decode()
