"""Which source reads what the user passed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .columns import Column, as_column
from .table import Arrays, Batch, Table, blocks


class Bound(NamedTuple):
    """A table, and the column of it that plays each role."""

    table: Table
    names: Mapping[str, Any]

    def read(self, roles: Sequence[str]) -> Iterator[Batch]:
        """The columns of these roles, with the mass that the `count` and `weight` roles give."""
        return self.table.read(
            [self.names[role] for role in roles], self.names.get("count"), self.names.get("weight")
        )


def bind(roles: Mapping[str, Any], data: Any) -> Bound:
    """Each role's column. Without `data` the values are the columns; with it they are names. None is absent."""
    given = {role: value for role, value in roles.items() if value is not None}
    if data is None:
        return Bound(Arrays(given), {role: role for role in given})
    table = open_table(data)
    return Bound(table, {role: table.column(name, role) for role, name in given.items()})


class Frame(Table):
    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.frame = frame
        self.columns = list(
            frame.keys() if hasattr(frame, "keys") else getattr(frame, "column_names", frame.columns)
        )

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return blocks([as_column(self.frame[name], str(name)) for name in names])


def open_table(data: Any) -> Table:
    return data if isinstance(data, Table) else Frame(data)
