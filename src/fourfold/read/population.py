"""The size of each predicted class in a population that was sampled."""

from __future__ import annotations

import contextlib
import csv
import io
import os
from collections.abc import Hashable, Iterable, Sequence
from math import inf
from typing import Any

import numpy as np

from ..core.counts import Counts
from ..core.errors import InputError, listing, quote
from ..core.mass import Array
from .files.formats import kind_of
from .files.options import FileOptions
from .files.streams import Source
from .labels.mappings import read_mapping
from .numbers import as_numbers
from .opening import open_table
from .table import Table


def class_sizes(population: Any, counts: Counts, encoding: str | None = None) -> Array:
    """The size of each class of `counts`, from a mapping or a file of two columns."""
    if isinstance(population, str | os.PathLike):
        population = _read_sizes(population, counts, encoding)
    if not hasattr(population, "items"):
        raise InputError(
            "population= takes a mapping from each predicted class to its size, such as "
            f"{{'forest': 3_200_000, 'water': 150_000}}, or a file of those two columns, not {quote(population)}."
        )
    given = dict(population.items())
    labels = list(given)
    values = as_numbers(list(given.values()), "population", lambda at: quote(labels[at]))
    sizes = np.zeros(counts.k + 1)
    for label, size in zip(labels, values.tolist(), strict=True):
        if not 0 <= size < inf:
            raise InputError(f"population= gives {quote(label)} a size of {size:g}. A size is 0 or more.")
        sizes[counts.k if label is None else counts.locate(label, "population=")] += size
    if lacking := [[*counts.labels, None][at] for at in np.unique(counts.pred).tolist() if not sizes[at]]:
        raise InputError(
            f"population= has no size for {listing(lacking)}, which the sample has as a prediction. "
            "Give the size of every predicted class."
        )
    return sizes


def _read_sizes(path: str | os.PathLike[str], counts: Counts, encoding: str | None) -> dict[Any, Any]:
    """From a JSON object, or a table with a column of classes and one of numbers, in any order and among others."""
    if kind_of(Source(path, encoding, peek=True)) == "json":
        with contextlib.suppress(InputError):  # records, which are a table
            given = read_mapping(path, encoding)
            if all(_is_class(x, counts) for x in given):
                return given
    table = open_table(path, encoding=encoding)
    columns = _columns(table)
    known = {name: sum(_is_class(x, counts) for x in values) for name, values in columns.items()}
    classes = max(known, key=known.__getitem__)
    numeric = [name for name in table.columns if name != classes and _are_numbers(columns[name])]
    if len(numeric) != 1:
        raise InputError(
            f"population= takes a file with a column of classes and one column of sizes, but {table.name} has "
            f"{listing(table.columns)}. Keep just those two."
        )
    pairs = list(zip(columns[classes], columns[numeric[0]], strict=True))
    if isinstance(classes, str) and _is_class(classes, counts) and _are_numbers(numeric):
        pairs.insert(0, (classes, numeric[0]))  # the file has no header
    return _once_each(pairs, table)


def _columns(table: Table) -> dict[Hashable, list[Any]]:
    names = [*table.hidden, *table.columns]
    return dict(zip(names, table.lists(names), strict=True))


def _is_class(value: Any, counts: Counts) -> bool:
    try:
        counts.locate(value, "population=")
    except InputError:
        return False
    return True


def _are_numbers(values: Sequence[Any]) -> bool:
    """Whether any value starts with a digit. `as_numbers` then reads them all, or names the one that it cannot."""
    return any(str(value).strip().lstrip("-.")[:1].isdigit() for value in values)


def _once_each(pairs: Iterable[tuple[Any, Any]], table: Table) -> dict[Any, Any]:
    filled = [(label, size) for label, size in pairs if label is not None or size is not None]
    if len(sizes := dict(filled)) < len(filled):
        raise InputError(f"{table.name} names a class twice. Give each class one row.")
    return sizes


def split_sizes(path: str, column: str, options: FileOptions) -> tuple[str, dict[Any, Any]]:
    """A file's crosstab as CSV text, and the values of its `column` by class.

    The rows are named by the column that holds the most names of other columns, or else by the first.
    """
    table = open_table(path, expected=[column], **options)
    columns = _columns(table)
    sizes = columns.pop(table.column(column, "population"))
    worded = {str(name) for name in columns if not _are_numbers([name])}
    classes = max(columns, key=lambda name: len(worded.intersection(map(str, columns[name]))))
    columns = {classes: columns.pop(classes), **columns}
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(columns), *zip(*columns.values(), strict=True)])
    return text.getvalue(), _once_each(zip(columns[classes], sizes, strict=True), table)
