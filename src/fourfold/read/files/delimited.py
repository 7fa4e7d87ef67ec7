"""CSV and its kin. Large blocks are cut into cells at once; the csv module reads the rest, and names a faulty line."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ...core import limits
from ...core.errors import InputError, quote
from ...core.mass import Array
from ..memory.columns import Coded, Column, arrow_bytes, encode
from ..numbers import is_number
from .blocks import Block, blocks, in_parallel, joined
from .cells import has_few_values
from .delimited_cells import delimited_cells
from .dialect import BadQuote, find_dialect
from .grid import Grid, Piece
from .layout import Row, is_blank
from .options import Settings
from .streams import Source


class Delimited(Grid):
    """A text file with one row a record, and one character between its cells."""

    def __init__(self, source: Source, expected: Collection[str], settings: Settings) -> None:
        self.source = source
        self.whole = True  # whether the file ends in a line end
        self.last: Row | None = None
        self.dialect, declared = find_dialect(source, expected, settings.sep)
        parts = self._parts((block, None) for block in blocks(source, self.dialect.quoted))
        first = 1 + (declared and (settings.header is None or isinstance(settings.header, bool)))
        rows = (row for part, _ in parts for row in part if row.cells and row.line >= first)
        super().__init__(source, source.name, rows, expected, settings)

    def _parts(self, parsed: Iterable[tuple[Block, Any]]) -> Iterator[tuple[Iterator[Row], Any]]:
        """Each block's rows, read on demand, with any columns cut from it at once if those can be used.

        A row that is still open at the end of a block goes on in the next, so that one was cut amiss.
        """
        open_row: list[BadQuote] = []

        def rows(block: Block) -> Iterator[Row]:
            before = open_row.pop() if open_row else BadQuote(block.line)
            try:
                yield from self.dialect.rows(before.rest + block.data.decode(), before.line)
            except BadQuote as error:
                if not error.rest:
                    raise self._bad_quote(error.line) from None
                if len(error.rest) > limits.LINE_BYTES:
                    raise self.source.too_long(error.line) from None
                open_row.append(error)

        for block, columns in parsed:
            yield rows(block), None if open_row else columns
        if open_row:
            raise self._bad_quote(open_row[0].line)

    def _bad_quote(self, line: int) -> InputError:
        return InputError(
            f"{self.source.name}, line {line:,}, opens a quote that is never properly closed. "
            "The file may be cut off. If the quote is part of the text, double it and quote the cell."
        )

    def _body(self) -> Iterator[Block]:
        """The blocks, with the lines above the data cut off into a small one of their own."""
        first = next((line for line, _ in self.head if line > self.layout.above), 0)
        for block in blocks(self.source, self.dialect.quoted, told=True):
            if 0 < (above := first - block.line) < block.lines:
                head, block = block.split(sum(map(len, block.data.splitlines(keepends=True)[:above])))
                yield head
            self.whole = block.last in b'\n\r"'
            yield block

    def pieces(self, places: Sequence[int]) -> Iterator[Piece]:
        few = {at for at in places if has_few_values([cells[at] for cells in self.sample])}
        gaps: list[Row] = []  # empty lines are missing values only if a value follows
        for rows, columns in self._parts(in_parallel(partial(self._at_once, places, few), self._body())):
            if columns is None:
                found = [*gaps, *rows]
                end = next((at for at in range(len(found), 0, -1) if found[at - 1].cells), 0)
                gaps = found[end:] if self.gaps else []
                self.last = found[end - 1] if end else self.last
                yield self.piece(found[:end], places)
            else:
                yield self.piece(gaps, places)
                gaps = []
                yield Piece(columns, partial(self._whole_rows, rows))

    def _whole_rows(self, rows: Iterable[Row]) -> Sequence[Row]:
        return self.piece(rows, []).rows()

    def batches(self, places: Sequence[int]) -> Iterator[Sequence[Column]]:
        return joined(super().batches(places))

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        yield from super().slices(names)
        if not self.whole:
            self._refuse_cut_off()

    def _refuse_cut_off(self) -> None:
        """Refuse a last line with no line end that stops in the middle of one of its column's few values."""
        known = {cells[-1] for cells in self.sample[:-1]}
        if len(self.sample) <= 5 * len(known) or not self.last or len(self.last.cells) != self.layout.width:
            return
        *others, cell = (cell.strip() for cell in self.last.cells)
        if not cell or is_number(cell) or cell in others or any(cell in row for row in self.sample[:-1]):
            return
        if any(value.startswith(cell) for value in known) and self.count_of(cell, len(others)) == 1:
            raise InputError(
                f"{self.name}, line {self.last.line:,}, looks cut off: it ends in {quote(cell)}, which no "
                "other row has, and has no line end. If the line is whole, add one."
            )

    def _at_once(self, places: Sequence[int], few: Collection[int], block: Block) -> list[Column] | None:
        """The block's columns, coded where they have `few` values. None leaves the block to the csv module."""
        if block.line <= self.layout.above:
            return None
        cells = delimited_cells(block, self.dialect, self.layout.width)
        if cells is None or (self.gaps and len(cells.ends) != block.lines):
            return None
        columns = cells.columns(places, few)
        if len(rows := self._suspects(columns)):
            is_filler = cache(lambda line: self.is_filler(next(self.dialect.rows(line)).cells))
            if len(filler := rows[list(map(is_filler, cells.lines(rows)))]):
                cells.drop(filler)
                columns = cells.columns(places, few)
        return [columns[at] for at in places]

    def _suspects(self, columns: Mapping[int, Column]) -> Array:
        """The rows that may be blank or the header again, to judge by these columns."""
        names = ["", *self.repeated][-self.layout.width :] if self.repeated else []  # R's row names have none
        odd: Array | bool = True
        for at, column in columns.items():
            odd &= _may_be_filler(column, names[at] if at < len(names) else "")
            if not np.any(odd):
                break
        return np.flatnonzero(odd)


def _may_be_filler(column: Column, name: str) -> Array | bool:
    """For each cell, whether it may be blank, a fence or the column's name. Arrow's are judged by their last byte."""
    if isinstance(column, Coded | list):
        coded = encode(column)
        odd = np.array([x.strip().lstrip("\ufeff") == name or is_blank([x]) for x in coded.values])
        return odd.take(coded.codes) if odd.any() else False
    offsets, letters = arrow_bytes(column)
    lengths, ending = np.diff(offsets), name.encode() or b"`"
    last = letters.take(offsets[1:] - 1) if len(letters) else 0
    return (lengths == 0) | (last <= ord(" ")) | ((lengths >= len(ending)) & (last == ending[-1]))
