"""The columns that `id=` names: reading them from several tables, and refusing ids that do not tell rows apart."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ...core.errors import InputError, listing, quote
from ...core.labels import look
from ...core.mass import Array
from ..memory.columns import Column, arrow_numbers
from ..memory.frames import Batches
from ..table import Table
from .keys import Keys, as_keys, as_text, combine, factorize, first_missing

_LEADING_ZEROS = re.compile(r"(?<![0-9.])0+(?=[0-9])")
_MOST_COMPARED = 1000, 50_000  # of the first table's ids with no partner, and of another's

Id = Hashable | Sequence[Hashable]
"""A column's name, several, or None."""


def id_columns(table: Table, id: Id, required: bool = True) -> list[Hashable]:
    """The table's columns for `id`. Bare pairs of id and label, as in a JSON object, have no name for it."""
    names = [] if id is None else list(id) if isinstance(id, list | tuple) else [id]
    if id is not None and not names:
        raise InputError("id= is an empty list. Name the columns that tell rows apart, or leave it out.")
    if len(names) == 1 and list(table.columns) in ([0, 1], ["id", "label"]) and isinstance(names[0], str):
        return [table.columns[0] if (found := table.find(names[0])) is None else found]
    return [table.column(name, "id") for name in names if required or has(table, name)]


def has(table: Table, name: object) -> bool:
    """Whether the table has a column of this name. What is no name at all is left for `Table.column` to refuse."""
    return not isinstance(name, str | int | np.integer | tuple) or table.find(name) is not None


class Ids:
    """Collects the ids of several tables as they are read, and then gives them codes that the tables share."""

    def __init__(
        self, tables: Sequence[Table], names: Sequence[Sequence[Hashable]], gaps: bool = False
    ) -> None:
        """`names` are each table's id columns. An empty id is refused, unless `gaps` are allowed."""
        self.tables, self.names, self.gaps = tables, names, gaps
        self._keys: list[list[Keys]] = [[] for _ in names[0]]
        self._lengths = [0] * len(tables)
        self._any_text = False

    def read(self, at: int, others: Sequence[Hashable] = ()) -> Iterator[Sequence[Column]]:
        """Keep one table's ids while giving its `others` columns. Read each table to its end, in order."""
        table, names = self.tables[at], self.names[at]
        for columns in table.slices([*others, *names]):
            for name, column, kept in zip(names, columns[len(others) :], self._keys, strict=True):
                start = self._lengths[at]
                for chunk in getattr(column, "chunks", [column]):
                    kept.append(as_keys(chunk))
                    self._any_text |= not isinstance(kept[-1], np.ndarray)
                    if not self.gaps and (row := first_missing(kept[-1])) is not None:
                        raise InputError(
                            f"The id column {quote(name)} is empty at {table.place(start + row)}. "
                            "Give every row an id."
                        )
                    start += len(chunk)
            self._lengths[at] += len(columns[0])
            yield columns[: len(others)]

    def codes(self) -> list[Array]:
        """The codes of each table that has been read."""
        return np.split(combine([factorize(keys) for keys in self._keys]), np.cumsum(self._lengths)[:-1])

    def read_codes(self) -> list[Array]:
        """The codes of each table, where no other column is wanted."""
        for at in range(len(self.tables)):
            deque(self.read(at), maxlen=0)
        return self.codes()

    def _spelt(self, at: int, rows: Array) -> Iterator[tuple[str, ...]]:
        """The ids of ascending rows. The table is read again, since only codes are kept."""
        for columns in self.tables[at].slices(self.names[at]):
            own, rows = np.split(rows, [rows.searchsorted(len(columns[0]))])
            if len(own):
                picked = (as_text(as_keys(column)).take(arrow_numbers(own)).to_pylist() for column in columns)
                yield from zip(*picked, strict=True)
            if not len(rows := rows - len(columns[0])):
                return

    def show(self, at: int, row: int) -> str:
        """One row's id, for a message."""
        return _quoted(next(self._spelt(at, np.array([row]))))

    def refuse_respelt(self, at: int, unmatched: Sequence[Array]) -> None:
        """Refuse where the `unmatched` rows of the first table and of another would match but for their spelling."""
        if not self._any_text or not all(map(len, unmatched)):
            return
        ours, theirs = (
            {tuple(_LEADING_ZEROS.sub("", look(x)) for x in id): id for id in self._spelt(table, rows[:most])}
            for table, rows, most in zip((0, at), unmatched, _MOST_COMPARED, strict=True)
        )
        alike = [key for key in ours if key in theirs]
        if len(alike) >= max(3, min(len(ours), len(theirs)) / 10):  # a few can be alike by chance
            raise InputError(
                f"Some ids are spelt in two ways: {self.tables[0].name} has {_quoted(ours[alike[0]])}, and "
                f"{self.tables[at].name} has {_quoted(theirs[alike[0]])}. Spell the ids alike. A spreadsheet keeps "
                "leading zeros only in a column that it opens as text."
            )

    def refuse_duplicate(self, at: int, codes: Array) -> None:
        """Refuse an id that two rows of one table have."""
        if is_unique(codes):
            return
        repeated = codes[(np.bincount(codes) > 1)[codes].argmax()]
        first, second = np.flatnonzero(codes == repeated)[:2].tolist()
        places = [self.tables[at].place(row) for row in (first, second)]
        raise InputError(
            f"The id {self.show(at, first)} is a duplicate: it is at {places[0]} and at {places[1]}. Each id in "
            f"{listing(self.names[at])} may occur once. If it takes more columns to tell rows apart, list them all."
        )


def _quoted(id: tuple[str, ...]) -> str:
    return quote(id[0] if len(id) == 1 else id)


def is_unique(codes: Array) -> bool:
    seen = np.zeros(int(codes.max(initial=0)) + 1, bool)
    seen[codes] = True
    return bool(np.count_nonzero(seen) == len(codes))


def refuse_duplicates(table: Table, id: Id) -> None:
    """With nothing to join, `id=` still says that no row should be there twice."""
    if (names := id_columns(table, id)) and not table.lazy and not isinstance(table, Batches):
        ids = Ids([table], [names])
        ids.refuse_duplicate(0, ids.read_codes()[0])
