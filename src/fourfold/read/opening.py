"""Opening whatever the user passed as a `Table`, and binding each role to one of its columns."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import chain, islice
from types import GeneratorType
from typing import Any, NamedTuple, Unpack

from ..core.errors import InputError, quote
from .files.options import FileOptions
from .memory.columns import library
from .memory.frames import Batches, LooseColumns, as_frame
from .table import Batch, Table


class Guess(Enum):
    """In place of a column's name, for the truth or the predictions: find it by its usual names."""

    REQUIRED = auto()
    OPTIONAL = auto()


GUESS = Guess.REQUIRED
GUESS_IF_PRESENT = Guess.OPTIONAL
"""With no such column, the role is absent."""


class Bound(NamedTuple):
    """A table, and the column of it that plays each role."""

    table: Table
    names: Mapping[str, Any]

    def read(self, roles: Sequence[str]) -> Iterator[Batch]:
        """The columns of these roles, with the mass that the `count` and `weight` roles give."""
        return self.table.read(*self._columns(roles))

    def rows(self, roles: Sequence[str]) -> Iterator[Batch]:
        """The same row by row, also from an engine, whose `read` would aggregate."""
        return Table.read(self.table, *self._columns(roles)) if self.table.lazy else self.read(roles)

    def keep_unlabelled(self) -> None:
        """In a join on ids, read the predictions that have no partner too, as rows with no truth.

        They stay left out where their counts, weights or clusters would come from the file of truth.
        """
        from .joins.join import ById

        if isinstance(self.table, ById):
            self.table.outer = all(
                self.names[x][0] for x in ("count", "weight", "cluster") if x in self.names
            )

    def _columns(self, roles: Sequence[str]) -> tuple[list[Any], Any, Any]:
        return [self.names[role] for role in roles], self.names.get("count"), self.names.get("weight")


def bind(roles: Mapping[str, Any], data: Any, *, id: Any = None, **files: Unpack[FileOptions]) -> Bound:
    """Each role's column. The values are the columns or, with `data`, their names or a `Guess`.

    A role that is None is absent. `id` names the column, or lists the columns, that tell rows apart.
    """
    given = {role: value for role, value in roles.items() if value is not None}
    optional = [role for role, value in given.items() if value is GUESS_IF_PRESENT]
    if data is None:
        for role, value in given.items():
            if value is GUESS:
                raise InputError(f"{role} is missing. Pass one label a row, or a frame or file as data=.")
        if id is not None:
            raise InputError("id= names the column on which two files are joined, so it needs data=.")
        columns = {role: value for role, value in given.items() if role not in optional}
        return Bound(LooseColumns(columns), {role: role for role in columns})
    from .roles.assignment import Request, assign

    table = open_table(data, expected=expected_names(*given.values(), id), **files)
    names = {role: None if isinstance(name, Guess) else name for role, name in given.items()}
    return Bound(*assign(table, Request(names, optional, id)))


def expected_names(*options: object) -> list[str]:
    """The names among options that each give a column, a list of columns or neither."""
    listed = (option if isinstance(option, list | tuple) else [option] for option in options)
    return [str(name) for names in listed for name in names if isinstance(name, str | int)]


def open_table(data: Any, *, expected: Sequence[str] = (), **files: Unpack[FileOptions]) -> Table:
    """Whatever `data=` takes, as a table. `expected` column names help to find a file's header and sheet."""
    if isinstance(data, Table):
        return data
    if library(data) == "narwhals":
        data = data.to_native()
    if _is_lazy(data):
        from .engines.engine import Engine

        return Engine(data)
    if is_file(data):
        from .files.formats import open_file

        return open_file(data, files, expected)
    if isinstance(data, GeneratorType | map):  # of batches, or of paths as Path.glob gives them
        first = list(islice(data, 1))
        data = sorted([*first, *data]) if first and isinstance(first[0], os.PathLike) else chain(first, data)
    if isinstance(data, list | tuple) and data and all(map(_is_whole, data)):
        from .joins.repeats import refuse_repeats
        from .joins.stack import Stack, number_frames

        refuse_repeats(filter(is_file, data))
        parts = number_frames([open_table(item, expected=expected, **files) for item in data])
        return parts[0] if len(parts) == 1 else Stack(parts)
    if (frame := as_frame(data)) is not None:
        return frame
    if library(data) == "pyarrow" and hasattr(data, "to_batches"):
        return Batches(data.to_batches())
    if isinstance(data, Iterable) and not isinstance(data, bytes) and not hasattr(data, "dtype"):
        return Batches(data)
    raise InputError(
        f"data= takes a file, a frame, a dict of columns or an iterator of batches, not {quote(data)}."
    )


def is_file(data: Any) -> bool:
    """A path or an open file. pandas' chunked readers also have `read`, but give batches."""
    if isinstance(data, str | os.PathLike):
        return True
    home = library(data)
    return home == "tempfile" or (home != "pandas" and hasattr(type(data), "read") and hasattr(data, "close"))


def _is_whole(item: Any) -> bool:
    return is_file(item) or isinstance(item, Table) or hasattr(type(item), "columns")


def _is_lazy(data: Any) -> bool:
    home = library(data)
    if home == "polars":
        return not hasattr(data, "shape") and hasattr(data, "collect")
    return home in ("dask", "dask_expr", "pyspark", "duckdb", "_duckdb") and hasattr(type(data), "columns")


def is_saved(path: Any) -> bool:
    """Whether a file holds a saved result, as opposed to rows."""
    from .files.formats import holds_result

    return is_file(path) and holds_result(path)


def read_bytes(path: Any) -> bytes:
    """All of a file or of standard input, unpacked, even after `is_saved` has looked into it."""
    from .files.streams import Source

    return Source(path).whole()
