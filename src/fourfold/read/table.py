"""`Table`, the interface of every source: named columns, read in batches."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..core.errors import InputError, listing, quote, suggestion
from ..core.mass import Mass
from ..core.meta import Note
from .memory.columns import Coded, Column, as_column, encode, library, objects
from .numbers import Place, as_mass

BLOCK = 1 << 18
SAMPLE = 200
INDEX = "index"
"""The name of a saved pandas index or of R's row names, which have none in the file."""
NO_PARTNER = float("nan")
"""What a join gives for the cells of a row that a file lacks. It is empty, and known by its identity."""


class Batch(NamedTuple):
    """Some rows of the columns asked for. With no `mass`, each entry is one row."""

    columns: Sequence[Column]
    mass: Mass | None
    place: Place


class Table:
    """A source of rows. A subclass gives `columns` and `slices`; an engine overrides `read` to aggregate.

    `text` says that cells are untyped text, so that '1' is the number 1. `notes` and `left_out` are what
    the reader should be told about the source, and are complete once it has been read to the end.
    `hidden` columns, such as a saved index, can be asked for by name but are no part of the data.
    A last row whose truth is among the `ignored` labels is never refused as doubtful.
    `lazy` rows are inside an engine, and `paired` ones came as tuples of (truth, pred).
    """

    columns: Sequence[Any] = ()
    hidden: Sequence[Any] = ()
    paths: Sequence[Path] = ()
    ignored: Collection[Any] = ()
    name = "the data"
    text = False
    lazy = False
    paired = False

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.left_out: dict[str, int] = {}

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        """The named columns (a name may repeat), some rows at a time."""
        raise NotImplementedError

    def place(self, row: int) -> str:
        """A row's location for a message, such as 'line 7 of a.csv'. Rows count from 0 over all slices."""
        return f"row {row + 1:,} (index {row})"

    def peek(self, name: Any) -> Sequence[Any]:
        """A column's first few values, where they are cheap to get."""
        return first_values(self.slices([name]))

    def lists(self, names: Sequence[Any]) -> list[list[Any]]:
        """The named columns of a small table, each as a list of all its values."""
        found: list[list[Any]] = [[] for _ in names]
        for columns in self.slices(names):
            for values, column in zip(found, columns, strict=True):
                values += encode(column).decode().tolist()
        return found

    def ignore(self, labels: Collection[Any]) -> None:
        """Set `ignored`, also in any tables that this one is made of."""
        self.ignored = labels

    def look_further(self) -> None:
        """Complete `columns`, in a source where a column can first appear after the first rows."""

    def readings(self) -> Sequence[Table]:
        """Every way to read a source whose rows are open to doubt, the likeliest first."""
        return [self]

    def find(self, name: Any) -> Any:
        """The column that `name` stands for: itself, or the only one that differs in case and spaces."""
        found = self._find(name)
        if found is None:
            self.look_further()
        return self._find(name) if found is None else found

    def _find(self, name: Any) -> Any:
        for among in (self.columns, self.hidden):
            found = [column for column in among if column == name]
            found = found or [column for column in among if fold(column) == fold(name)]
            if len(found) > 1:
                raise InputError(
                    f"More than one column of {self.name} is named {quote(name)}. Rename all but one."
                )
            if found:
                return found[0]
        return None

    def column(self, name: Any, role: str) -> Any:
        """As `find`, but a name that is not there is refused."""
        if not isinstance(name, str | int | np.integer) and not (
            isinstance(name, tuple) and name in [*self.columns, *self.hidden]
        ):
            raise InputError(
                f"With data=, {role} names a column, but it is {quote(name)}. Add it to the data."
            )
        found = self.find(name)
        if found is None:
            raise InputError(
                f"There is no column {quote(name)} for {role} in {self.name}. "
                f"The columns are {listing(self.columns, 20)}."
                + suggestion(str(name), map(str, self.columns))
            )
        return found

    def read(self, names: Sequence[Any], count: Any = None, weight: Any = None) -> Iterator[Batch]:
        """The named columns with each entry's count and weight. Entries of weight 0 are not removed."""
        extra = [name for name in (count, weight) if name is not None]
        start = 0
        for columns in self.slices([*names, *extra]):

            def place(row: int, start: int = start) -> str:
                return self.place(start + row)

            counts = None if count is None else columns[len(names)]
            weights = None if weight is None else columns[-1]
            yield Batch(columns[: len(names)], as_mass(counts, weights, place), place)
            start += len(columns[0])


class Arrays(Table):
    """Columns that the user passed one by one, under the names of their roles."""

    def __init__(self, things: Mapping[str, Any]) -> None:
        super().__init__()
        self.held = {role: as_column(thing, role) for role, thing in things.items()}
        self.columns = list(things)
        first, *others = self.columns
        for role in others:
            ours, theirs = len(self.held[first]), len(self.held[role])
            if ours != theirs:
                raise InputError(
                    f"{first} has {ours:,} rows but {role} has {theirs:,}, so row {min(ours, theirs) + 1:,} "
                    f"(index {min(ours, theirs)}) has no partner. Pass one value a row in each."
                )
        refuse_reordered(things)

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return blocks([self.held[name] for name in names])


def first_values(batches: Iterator[Sequence[Column]]) -> Sequence[Any]:
    """The first few values of the first column, or none if they are lists."""
    first = next(batches, None)
    try:
        return [] if first is None else encode(first[0][:SAMPLE]).decode().tolist()
    except InputError:
        return []


def as_objects(column: Column) -> list[Any]:
    """A column's cells as Python values, with None for a null."""
    if isinstance(column, Coded):
        column = column.decode()
    if isinstance(column, list):
        return column
    cells: list[Any] = column.to_pylist() if hasattr(column, "to_pylist") else column.tolist()
    return cells


def with_list_cells(column: Any) -> Any:
    """A column whose rows are lists keeps each as one cell, as a column of a frame does."""
    first = next((x for x in column if x is not None), None) if isinstance(column, list | tuple) else None
    return objects(column) if isinstance(first, list | tuple) else column


def fold(name: Any) -> str:
    """A column's name with letter case, spacing and Unicode form normalised."""
    return " ".join(unicodedata.normalize("NFC", str(name)).casefold().split())


def is_saved_index(name: Any) -> bool:
    """Whether this is what pandas and Arrow call an index that had no name."""
    return isinstance(name, str) and re.fullmatch(r"Unnamed: 0(\.\d+)*|__index_level_\d+__", name) is not None


def blocks(columns: Sequence[Column]) -> Iterator[Sequence[Column]]:
    """Whole columns in slices, so that working memory does not grow with the rows."""
    if len(columns[0]) <= BLOCK:
        yield columns
        return
    for start in range(0, len(columns[0]), BLOCK):
        yield [column[start : start + BLOCK] for column in columns]


def refuse_reordered(things: Mapping[str, Any]) -> None:
    """Refuse pandas objects that would pair up differently by index than by position."""
    indexed = [(role, x.index) for role, x in things.items() if library(x) == "pandas" and hasattr(x, "iloc")]
    for at, (first, index) in enumerate(indexed):
        for role, other in indexed[at + 1 :]:
            if not index.equals(other) and index.isin(other).all() and other.isin(index).all():
                raise InputError(
                    f"{first} and {role} have the same index keys in another order, so it is unclear "
                    f"which rows belong together. To pair them by index, call .reindex() on one with the other's "
                    "index; to pair them by position, call .to_numpy() on one."
                )
