"""Which column, of which file, plays each role."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..counts import Note
from .guessing import guess, not_found
from .table import Table


def cast(table: Table, roles: Mapping[str, Any], id: Any) -> tuple[Table, dict[str, Any]]:
    names = {r: guess(table, r) if n is None else table.column(n, r) for r, n in roles.items()}
    if missing := [role for role, name in names.items() if name is None]:
        raise not_found(table, missing)
    table.notes += [
        Note("column_taken", {"role": r, "column": names[r]}) for r, n in roles.items() if n is None
    ]
    return table, names
