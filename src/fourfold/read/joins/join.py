"""Tables side by side: the truth in one, predictions in others, paired by id or by position."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Hashable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from ...core.errors import InputError, quote
from ...core.mass import Array
from ...core.meta import Note
from ..memory.columns import Coded, Column, objects
from ..table import NO_PARTNER, Table, blocks
from . import row_order
from .ids import Id, Ids, id_columns
from .keys import rows_by_code
from .lookup import Lookup, lookup
from .repeats import refuse_repeats

_KEPT_A_ROW, _ALWAYS_KEPT = 16, 1 << 24  # bytes

JoinedColumn = tuple[int, Hashable]
"""The position of a table, and a column of it."""


def join(tables: Sequence[Table], id: Id = None, labels: Collection[Hashable] = ()) -> Joined:
    """The tables as one, paired on the `id` columns or else by position.

    `labels` are the joined columns of truth and answers, which show nothing about the order of the rows.
    """
    refuse_repeats(path for table in tables for path in table.paths)
    return ByPosition(tables, labels) if id is None else ById(tables, id)


def settle(tables: Sequence[Table], id: Id) -> list[Table]:
    """The tables as they are to be joined.

    Where one can be read in several ways (is its first line a name? an empty line a gap?), pairing by position
    takes the ways that give one length.
    """
    if any(table.lazy for table in tables):
        raise InputError("Join lazy frames in their own engine, and pass the result as data=.")
    ways = [table.readings() if id is None else [table] for table in tables]
    if all(len(own) == 1 for own in ways):
        return [own[0] for own in ways]
    sized = [[(way, length(way)) for way in own] for own in ways]
    lengths = sorted(set.intersection(*({rows for _, rows in own} for own in sized)))
    choices = [[next(way for way, n in own if n == rows) for own in sized] for rows in lengths]
    fitting = sorted(choices, key=lambda choice: [own.index(x) for own, x in zip(ways, choice, strict=True)])
    if not fitting:
        raise _unequal(tables, [own[-1][1] for own in sized])
    if all(len({tuple(way.columns) for way in own}) > 1 for own in ways) and any(
        list(choice[0].columns) != list(fitting[0][0].columns) for choice in fitting
    ):
        raise InputError(
            f"It is unclear whether {quote(tables[0].columns[0])}, on the first line of {tables[0].name}, "
            "is a column's name or a label. If a name, give it as truth= and pred=; if a label, add a "
            "first line that says 'label'."
        )
    return fitting[0]


class Joined(Table):
    """Tables side by side, with the rows of the first."""

    def __init__(self, tables: Sequence[Table]) -> None:
        super().__init__()
        self.tables = tables
        self.name = " and ".join(table.name for table in tables)
        self.text = any(table.text for table in tables)
        self.paths = [path for table in tables for path in table.paths]
        self.columns = [(at, name) for at, table in enumerate(tables) for name in table.columns]
        self.hidden = [(at, name) for at, table in enumerate(tables) for name in table.hidden]

    def find(self, name: Any) -> Any:
        """A plain name is the column of the first table that has it."""
        for at, table in enumerate(self.tables):
            if isinstance(name, tuple) and name[0] != at:
                continue
            if (own := table.find(name[1] if isinstance(name, tuple) else name)) is not None:
                return (at, own)
        return None

    def column(self, name: Any, role: str) -> Any:
        if isinstance(name, tuple) and len(name) == 2 and name[0] in range(len(self.tables)):
            return (name[0], self.tables[name[0]].column(name[1], role))
        return super().column(name, role)

    def ignore(self, labels: Collection[Any]) -> None:
        for table in self.tables:
            table.ignore(labels)

    def peek(self, name: Any) -> Sequence[Any]:
        return self.tables[name[0]].peek(name[1])

    def place(self, row: int) -> str:
        return " or ".join(table.place(at) for table, at in self._partners_of(row) if at >= 0)

    def _partners_of(self, row: int) -> list[tuple[Table, int]]:
        return [(table, row) for table in self.tables]

    def _own(self, names: Sequence[JoinedColumn], at: int) -> list[Hashable]:
        """The columns to read of one table: at least one, for its length."""
        return list(dict.fromkeys(name for table, name in names if table == at)) or [
            self.tables[at].columns[0]
        ]

    def _report(self, *notes: Note) -> None:
        """Take over the tables' notes and rows left out, once they have been read, and add `notes`."""
        told = [*(note for table in (self, *self.tables) for note in table.notes), *notes]
        self.notes[:] = {repr(note): note for note in told}.values()
        for reason in {reason for table in self.tables for reason in table.left_out}:
            self.left_out[reason] = sum(table.left_out.get(reason, 0) for table in self.tables)


class ById(Joined):
    """The ids and the other tables' columns are held in memory. The first table's are only if they are small.

    Rows whose id the first table lacks are left out. In an `outer` join they come last, empty in its columns.
    """

    outer = False
    unmatched = 0
    """Rows of the first table that lack a partner, known from the first slice on."""

    def __init__(self, tables: Sequence[Table], id: Id) -> None:
        super().__init__(tables)
        self.ids = [id_columns(table, id) for table in tables]
        self._partners: list[Array] = []  # for each other table and each row of the first, a row or -1
        self._length = 0  # of the first table

    def slices(self, names: Sequence[JoinedColumn]) -> Iterator[Sequence[Column]]:
        own = [self._own(names, at) for at in range(len(self.tables))]
        ids = Ids(self.tables, self.ids)
        first = _kept_if_small(ids.read(0, own[0]))
        held: dict[JoinedColumn, Lookup] = {}
        for at in range(1, len(self.tables)):
            wanted = [name for name in own[at] if (at, name) in names]
            columns = list(zip(*ids.read(at, wanted), strict=True)) or [()] * len(wanted)
            held |= {(at, name): lookup(columns.pop(0)) for name in wanted}
        spare = self._match(ids)
        lacking = np.logical_or.reduce([rows[: self._length] < 0 for rows in self._partners])
        self.unmatched = int(np.count_nonzero(lacking))
        empty = [Coded(objects([NO_PARTNER]), np.zeros(spare, np.uint8))] * len(own[0])
        start = 0
        for part in chain(
            self.tables[0].slices(own[0]) if first is None else first, blocks(empty) if spare else ()
        ):
            rows = slice(start, start := start + len(part[0]))
            ours = dict(zip(own[0], part, strict=True))
            yield [held[at, x](self._partners[at - 1][rows]) if at else ours[x] for at, x in names]
        self._report(
            Note("joined_by_id", {"id": ", ".join(map(str, self.ids[0]))}),
            *[Note("unmatched_truth", {"rows": self.unmatched})] * bool(self.unmatched),
        )

    def _match(self, ids: Ids) -> int:
        """Find each row's partners. The result is the number of rows that an outer join adds."""
        ours, *others = codes = ids.codes()
        ids.refuse_duplicate(0, ours)
        size = max(int(own.max(initial=0)) for own in codes) + 1
        self._length = len(ours)
        by_code = [rows_by_code(theirs, size) for theirs in others]
        if self.outer:
            spare = np.logical_or.reduce([rows >= 0 for rows in by_code])
            spare[ours] = False
            ours = np.concatenate([ours, np.flatnonzero(spare)]) if spare.any() else ours
        self._partners, left_out = [], 0
        for at, (theirs, rows) in enumerate(zip(others, by_code, strict=True), 1):
            if np.count_nonzero(rows >= 0) < len(theirs):
                ids.refuse_duplicate(at, theirs)
            self._partners.append(rows[ours])
            self._refuse_misspelt(ids, at, len(theirs))
            left_out += len(theirs) - int(np.count_nonzero(self._partners[-1] >= 0))
        if left_out:
            self.left_out["no_partner"] = left_out
        return len(ours) - self._length

    def _refuse_misspelt(self, ids: Ids, at: int, length: int) -> None:
        """Refuse a table of this `length` that shares no id with the first, or spells some in another way."""
        partners = self._partners[at - 1][: self._length]
        lacking = np.flatnonzero(partners < 0)
        if not len(lacking) or not length:
            return
        if len(lacking) == self._length:
            raise InputError(
                f"{self.tables[0].name} and {self.tables[at].name} have no id in common: one starts with "
                f"{ids.show(0, 0)} and the other with {ids.show(at, 0)}. Spell the ids alike."
            )
        unused = np.ones(length + 1, bool)
        unused[partners] = False
        ids.refuse_respelt(at, [lacking, np.flatnonzero(unused[:-1])])

    def _partners_of(self, row: int) -> list[tuple[Table, int]]:
        rows = [row if row < self._length else -1, *(int(rows[row]) for rows in self._partners)]
        return list(zip(self.tables, rows, strict=True))


def _kept_if_small(slices: Iterator[Sequence[Column]]) -> list[Sequence[Column]] | None:
    """All the slices, which saves a second pass; or None if they take much more memory than their ids do."""
    kept, rows, size = [], 0, 0
    for columns in slices:
        rows += len(columns[0])
        size += sum(getattr(column, "nbytes", 64 * len(column)) for column in columns)
        kept.append(columns)
        if size > max(_KEPT_A_ROW * rows, _ALWAYS_KEPT):
            kept.clear()
            deque(slices, maxlen=0)
            return None
    return kept


class ByPosition(Joined):
    """Row for row, with every table streamed."""

    def __init__(self, tables: Sequence[Table], labels: Collection[Hashable]) -> None:
        super().__init__(tables)
        given = set(labels)
        own = [[name for name in table.columns if (at, name) in given] for at, table in enumerate(tables)]
        for at, other in enumerate(tables[1:], 1):
            if shared := row_order.shared_columns(tables[0], other, [own[0], own[at]]):
                both = [name for ours, theirs in shared for name in ((0, ours), (at, theirs))]
                # A table knows its rows of totals by the first columns that are read, so those are labels.
                leading = [(home, name) for home in (0, at) for name in own[home][:2]]
                slices = (columns[len(leading) :] for columns in self._rows([*leading, *both], [0, at]))
                for pair in row_order.differing(shared, slices):
                    row_order.refuse_reordered(tables[0], other, pair, shared)

    def slices(self, names: Sequence[JoinedColumn]) -> Iterator[Sequence[Column]]:
        yield from self._rows(names, range(len(self.tables)))
        self._report(Note("paired_by_position", {}))

    def _rows(self, names: Sequence[JoinedColumn], among: Sequence[int]) -> Iterator[Sequence[Column]]:
        """The named columns, from the tables at the positions `among`, whose slices need not be as long."""
        own = [self._own(names, at) for at in among]
        tables = [self.tables[at] for at in among]
        places = [(among.index(at), own[among.index(at)].index(name)) for at, name in names]
        streams = [(x for x in t.slices(o) if len(x[0])) for t, o in zip(tables, own, strict=True)]
        current: list[Any] = [None] * len(streams)
        done = 0
        while all(current := [x or next(s, None) for x, s in zip(current, streams, strict=True)]):
            rows = min(len(columns[0]) for columns in current)
            yield [current[at][place][:rows] for at, place in places]
            current = [[x[rows:] for x in columns] if len(columns[0]) > rows else None for columns in current]
            done += rows
        if any(current):
            waiting = [len(columns[0]) if columns else 0 for columns in current]
            unread = [sum(len(columns[0]) for columns in stream) for stream in streams]
            raise _unequal(tables, [done + a + b for a, b in zip(waiting, unread, strict=True)])


def length(table: Table) -> int:
    """The number of rows, which takes a pass."""
    return sum(len(column) for (column,) in table.slices(table.columns[:1]))


def _unequal(tables: Sequence[Table], lengths: Sequence[int]) -> InputError:
    found = " but ".join(
        f"{table.name} has {rows:,} rows" for table, rows in zip(tables, lengths, strict=True)
    )
    return InputError(f"{found}, so they cannot be paired by position. Join them on a column with id=.")
