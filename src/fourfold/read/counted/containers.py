"""The many containers of a counted matrix, each as its cells and the labels of its axes."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.errors import InputError, quote
from ..files.formats import kind_of
from ..files.options import FileOptions
from ..files.streams import Source
from ..memory.columns import library, to_ndarray
from ..opening import is_file, open_table
from ..options import as_list
from ..table import Table
from .crosstab import Crosstab
from .figures import as_floats
from .files import MOST_BYTES, from_text, from_workbook, too_large
from .headings import title_role
from .splitting import NUMBERS_ONLY, typed_rows


def as_crosstab(table: Any, file: FileOptions) -> Crosstab:
    """Whatever `ConfusionMatrix` takes as its table."""
    if isinstance(table, str) and table != "-" and not os.path.exists(table):
        text = table.strip()
        if not text or (
            NUMBERS_ONLY.fullmatch(text) and ("\n" not in text or re.search(r"[\[(]|;\s*\n", text))
        ):
            return Crosstab(typed_rows(text), text=True)
        if "\n" in table or ";" in table or "[[" in table:
            return from_text(table if "\n" in table else table.replace(";", "\n"), "The table", file)
    if is_file(table):
        return _from_file(table, file)
    if library(table) == "pandas" and not hasattr(table, "columns") and table.index.nlevels == 2:
        return _from_pairs(dict(table.items()))._replace(titles=tuple(table.index.names))
    if library(table) in ("pandas", "polars", "pyarrow") and hasattr(table, "columns"):
        return _from_frame(table)
    if isinstance(table, Mapping):
        return _from_mapping(table)
    if hasattr(table, "tocoo"):
        return Crosstab(table.tocoo())
    if hasattr(table, "__array__"):
        masked = np.ma.is_masked(table)
        return Crosstab(np.ma.filled(table.astype(float), np.nan) if masked else to_ndarray(table))
    if not isinstance(table, Sequence) or not all(hasattr(row, "__len__") for row in table):
        raise InputError(
            f"A table of counts is a list of rows, such as [[50, 3], [4, 43]], not {quote(table)}. "
            "To count labels, use confusion_matrix(truth, pred)."
        )
    return Crosstab([as_list(row) for row in table])


def _from_file(given: Any, file: FileOptions) -> Crosstab:
    source = Source(given, file.get("encoding"))
    kind = kind_of(source)
    if kind == "workbook":
        return from_workbook(source, file)
    if kind == "npy":
        with source.guard("a table of counts"):
            return as_crosstab(np.load(io.BytesIO(source.whole())), file)
    if kind not in ("text", "json"):
        return _from_columns(open_table(given))
    if len(source.start(MOST_BYTES + 1)) > MOST_BYTES:
        raise too_large(source.name)
    text = source.decoded()
    if kind == "json" and NUMBERS_ONLY.fullmatch(text):
        return Crosstab(typed_rows(text), text=True)
    if kind == "text" or not text.lstrip().startswith("{"):
        return from_text(text, source.name, file)
    with source.guard("a table of counts"):
        return as_crosstab(json.loads(text), file)._replace(text=True)


def _from_columns(table: Table) -> Crosstab:
    """Columns under the labels, after a first one that may hold the labels of the rows."""
    names = [*(table.hidden[:1] if table.paths else ()), *table.columns]
    if names and table.paths and any(isinstance(value, str) for value in table.peek(names[-1])):
        names = [names[-1], *names[:-1]]  # Arrow saves a named index last
    cells = [list(row) for row in zip(*table.lists(names), strict=True)]
    text = any(isinstance(row[0], str | bool) for row in cells)
    if text or len(names) != len(cells) or title_role(names[0]) or names[0] in table.hidden:
        return Crosstab(
            [row[1:] for row in cells], [row[0] for row in cells], names[1:], (names[0], None), True
        )
    return Crosstab(cells, None, names, text=True)


def _from_frame(frame: Any) -> Crosstab:
    if library(frame) != "pandas":
        return _from_columns(open_table(frame))
    down, across = (
        None if type(axis).__name__ == "RangeIndex" and axis.name is None and axis.start == 0 else axis
        for axis in (frame.index, frame.columns)
    )
    if down is None and across is not None and across.nlevels == 1 and len(across):
        if across.inferred_type == "string" or frame.dtypes.iloc[0].kind not in "iuf":
            found = _from_columns(open_table(frame.rename(columns={"Unnamed: 0": ""})))
            return found._replace(titles=(found.titles[0], across.name), tabulated=across.name is not None)
        down = frame.index if set(frame.index) & set(across) else None
    ordered = any(getattr(axis, "ordered", False) for axis in (down, across))
    down, across = (None if axis is None else _innermost(axis) for axis in (down, across))
    titles = _title(frame.index), _title(frame.columns)
    return Crosstab(frame.to_numpy(), down, across, titles, tabulated=None not in titles, ordered=ordered)


def _title(axis: Any) -> Any:
    """The name of the labels, or else the one value of the level above them."""
    outer = set(axis.get_level_values(-2)) if axis.nlevels > 1 else ()
    return next(iter(outer)) if axis.names[-1] is None and len(outer) == 1 else axis.names[-1]


def _innermost(axis: Any) -> list[Any]:
    return [x[-1] if x[-1] != "" else x[0] for x in axis] if axis.nlevels > 1 else list(axis)


def _from_mapping(table: Mapping[Any, Any]) -> Crosstab:
    if table and all(isinstance(key, tuple) and len(key) == 2 for key in table):
        return _from_pairs(table)
    # pandas' "split" and "tight" forms
    if {"index", "columns", "data"} <= table.keys() and isinstance(table["data"], list):
        titles = [table.get(key, [None])[-1] for key in ("index_names", "column_names")]
        return Crosstab(as_floats(table["data"]), table["index"], table["columns"], (titles[0], titles[1]))
    if not table or not all(hasattr(row, "items") for row in table.values()):
        raise InputError(
            "A dict of counts maps each row's label to its cells: {'cat': {'cat': 5, 'dog': 1}, ...}."
        )
    cells = {(down, across): n for down, row in table.items() for across, n in row.items()}
    return _from_pairs(cells, list(table))._replace(nested=True)


def _from_pairs(cells: Mapping[Any, Any], rows: Sequence[Any] = ()) -> Crosstab:
    from scipy.sparse import coo_array

    down = {x: at for at, x in enumerate(dict.fromkeys([*rows, *(pair[0] for pair in cells)]))}
    across = {x: at for at, x in enumerate(dict.fromkeys(pair[1] for pair in cells))}
    places = [down[pair[0]] for pair in cells], [across[pair[1]] for pair in cells]
    table = coo_array((as_floats([list(cells.values())])[0], places), (len(down), len(across)))
    return Crosstab(table if len(down) > 1000 else table.toarray(), list(down), list(across), tabulated=True)
