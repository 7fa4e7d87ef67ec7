"""Files and frames, which can end in rows of totals if they began as a sheet."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...core.errors import InputError, listing
from ...core.labels import from_text
from ..memory.columns import Coded, Column, Opaque, encode, objects
from ..roles.usual_names import LIKELY, is_id, is_role, rank
from ..table import BLOCK, SAMPLE, Table, as_objects, first_values
from .proof import Proof, texts
from .suspects import (
    ENOUGH_ROWS,
    as_text,
    figures_in,
    find_suspects,
    is_caption,
    may_end_in_totals,
    may_hold_totals,
)

_HELD = 4
_SEARCHED_ROWS = 50_000


class TableWithTotals(Table):
    """A subclass gives every row through `cells`, and `slices` leaves out those proved to be totals.

    Only a table with an odd last row, or a short one with an odd label, is read again for the proof.
    """

    def __init__(self) -> None:
        super().__init__()
        self.totals: Sequence[int] = ()  # counted from 0 over all that `cells` gives
        self._given = 0  # how many rows a caller has been given as data
        self._mistyped: list[Any] = []  # columns that are text only because of a caption

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        """The named columns with any totals still in them, some rows at a time."""
        raise NotImplementedError

    def locate(self, row: int) -> str:
        """As `place`, but counting the rows of totals too."""
        return super().place(row)

    def plain_columns(self) -> Sequence[Any]:
        """The columns that hold one value a row."""
        return self.columns

    def place(self, row: int) -> str:
        for total in self.totals:
            row += total <= row
        return self.locate(row)

    def peek(self, name: Any) -> Sequence[Any]:
        return first_values(self.cells([name]))

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        held: deque[Sequence[Column]] = deque()  # the last batches wait until the table's end has been seen
        start = 0
        for columns in self.cells(names):
            held.append(columns)
            while len(held) > _HELD or sum(len(x[0]) for x in held) - len(held[0][0]) >= BLOCK:
                yield from self._without_totals(held[0], start)
                start += len(held.popleft()[0])
        if held and not self.totals:
            self._find_totals(names, held, whole=not start)
        while held:
            columns = [
                _as_numbers(x) if name in self._mistyped else x
                for name, x in zip(names, held[0], strict=True)
            ]
            yield from self._without_totals(columns, start)
            start += len(held.popleft()[0])

    def _without_totals(self, columns: Sequence[Column], start: int) -> Iterator[Sequence[Column]]:
        end, done = start + len(columns[0]), 0
        self._given = max(self._given, end)
        for total in self.totals[bisect_left(self.totals, start) : bisect_left(self.totals, end)]:
            if done < total - start:
                yield [column[done : total - start] for column in columns]
            done = total - start + 1
        if not done:
            yield columns
        elif done < end - start:
            yield [column[done:] for column in columns]

    def _find_totals(self, names: Sequence[Any], last: Sequence[Sequence[Column]], whole: bool) -> None:
        labels = [name for name in dict.fromkeys(names) if not is_id(name)][:2] or list(names[:1])
        batches = [[columns[names.index(name)] for name in labels] for columns in last]
        if any(isinstance(column, Opaque) for column in batches[0]):
            return
        try:
            ending = _ending(batches)
            inner = whole and _has_odd_label(batches)
            if len(ending[0]) < 2 or not (inner or may_end_in_totals(ending)):
                return
        except InputError:  # the columns hold lists, which no spreadsheet adds up
            return
        proof = self._proof(labels, inner)
        totals, doubts = proof.verdict() if proof else ([], [])
        ignored = set(map(as_text, self.ignored))
        doubts = [
            row for row in doubts if proof and proof.suspects[row].cells[proof.labels[0]] not in ignored
        ]
        if proof and doubts:
            raise InputError(
                f"It is unclear whether {self.locate(doubts[0])} is data: it holds "
                f"{listing([cell for cell in proof.suspects[doubts[0]].cells if cell])}, unlike the rows above, "
                "but is not their count or sum. If it is a summary or a remark, delete it; if it is data, "
                "move it up among the other rows."
            )
        if totals and totals[0] < self._given:
            raise InputError(
                f"The figures on {self.locate(totals[0])} add up the rows above them, which became clear only "
                "after that row had been counted. Keep the rows of data, and delete the subtotals and totals."
            )
        if totals:
            self.totals = totals
            self._mistyped = [] if self.text else _text_by_caption(dict(zip(names, last[-1], strict=True)))
            self.left_out["totals"] = self.left_out.get("totals", 0) + len(totals)

    def _proof(self, labels: Sequence[Any], inner: bool) -> Proof | None:
        """The proof, if a last row is a suspect or if subtotals are to be looked for anyway."""
        names = list(dict.fromkeys([*self.plain_columns(), *labels]))
        likely = ([name for name in names if rank(name, role) >= LIKELY] for role in ("truth", "pred"))
        named = [found[0] for found in likely if found]
        # The columns being read may be no labels, as when a join reads its keys.
        if len(named) >= len(labels) and (len(labels) < 2 or not any(map(is_role, labels))):
            labels = named
        places = [names.index(name) for name in labels]
        held: deque[Sequence[Column]] = deque(maxlen=_HELD)
        size = 0
        for columns in self.cells(names):
            held.append(columns)
            size += len(columns[0])
        rows = list(zip(*_ending(held), strict=True))
        suspects = {size - len(rows) + at: x for at, x in find_suspects(rows, places).items()}
        if not suspects and not inner:
            return None
        shown = [x.cells for x in suspects.values()] or rows[-1:]
        summed = sorted({at for cells in shown for at in figures_in(cells)})
        captioned = {at for cells in shown for at, cell in enumerate(cells) if is_caption(cell)}
        proof = Proof(suspects, places, summed, (captioned if suspects else {0}) if size <= BLOCK else set())
        try:
            for columns in self.cells(names):
                proof.add(columns)
        except InputError:  # lists again
            return None
        return proof


def _has_odd_label(batches: Sequence[Sequence[Column]]) -> bool:
    """Whether a table of a sheet's usual size may have subtotals, to judge by its distinct labels."""
    if not ENOUGH_ROWS < sum(len(columns[0]) for columns in batches) <= _SEARCHED_ROWS:
        return False
    found = (encode(column).values for columns in batches for column in columns)
    return any(len(values) <= SAMPLE and may_hold_totals(texts(values)) for values in found)


def _text_by_caption(columns: Mapping[Any, Column]) -> list[Any]:
    """The columns that are text only because of a caption, as when pandas reads 0 and 1 above the word 'Total'."""
    words = {
        name: {cell for cell in as_objects(column[-SAMPLE:]) if isinstance(cell, str)}
        for name, column in columns.items()
        if not isinstance(column, Opaque)
    }
    return [
        name
        for name, own in words.items()
        if any(map(is_caption, own))
        and all(is_caption(cell) or not isinstance(from_text(cell), str) for cell in own)
        and all(own.isdisjoint(theirs) for other, theirs in words.items() if other != name)
    ]


def _as_numbers(column: Column) -> Coded:
    values, codes = (coded := encode(column)).values.tolist(), coded.codes
    return Coded(objects(from_text(x) if isinstance(x, str) else x for x in values), codes)


def _ending(batches: Sequence[Sequence[Column]]) -> list[list[str]]:
    """The last cells of each column, as text."""
    ending: list[list[str]] = [[] for _ in batches[0]]
    for columns in reversed(batches):
        for cells, column in zip(ending, columns, strict=True):
            cells[:0] = texts(column[max(0, len(column) - SAMPLE + len(cells)) :])
    return ending
