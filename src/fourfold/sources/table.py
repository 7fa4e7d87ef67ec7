"""What every source is: named columns, read in batches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..counts import Mass, Note
from ..errors import InputError, listing, quote, suggestion
from .columns import Column, as_column, library
from .numbers import Place, as_mass

BLOCK = 1 << 18


class Batch(NamedTuple):
    """Some rows of the columns asked for. With no `mass`, each entry is one row."""

    columns: Sequence[Column]
    mass: Mass | None
    place: Place


class Table:
    """A source of rows. A subclass gives `columns` and `slices`; an engine overrides `read` to aggregate.

    `text` says that cells are untyped text, so that '1' is the number 1. `notes` and `left_out` are what
    the reader should be told about the source, and are complete once it has been read to the end.
    """

    columns: Sequence[Any] = ()
    text = False

    def __init__(self) -> None:
        self.notes: list[Note] = []
        self.left_out: dict[str, int] = {}

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        """The named columns (a name may repeat), some rows at a time."""
        raise NotImplementedError

    def place(self, row: int) -> str:
        """Words for where a row is, counting from 0 over all that `slices` gave."""
        return f"row {row + 1:,} (index {row})"

    def column(self, name: Any, role: str) -> Any:
        """The column that `name` stands for: itself, or the only one that differs in case and spaces."""
        if not isinstance(name, str | int | np.integer):
            raise InputError(
                f"With data=, {role} names a column, but it is {quote(name)}. Add it to the data."
            )
        found = [column for column in self.columns if column == name]
        folded = str(name).strip().casefold()
        found = found or [column for column in self.columns if str(column).strip().casefold() == folded]
        if len(found) > 1:
            raise InputError(f"More than one column is named {quote(name)}. Rename all but one.")
        if not found:
            raise InputError(
                f"There is no column {quote(name)} for {role}. The columns are {listing(self.columns, 20)}."
                + suggestion(str(name), map(str, self.columns))
            )
        return found[0]

    def read(self, names: Sequence[Any], count: Any = None, weight: Any = None) -> Iterator[Batch]:
        """The named columns with each entry's mass. Entries of no mass are still there."""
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
                    f"{first} and {role} have the same index keys in another order, so it is unclear which rows "
                    f"belong together. To pair them by index, pass {role}.reindex({first}.index); "
                    f"to pair them by position, pass {role}.to_numpy()."
                )
