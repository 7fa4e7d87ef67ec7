"""CSV and its kin. Arrow parses large blocks; the csv module reads small files, and names a faulty line."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from ...core import limits
from ...core.errors import InputError, quote
from ...core.mass import Array
from ..memory.columns import Column, arrow_bytes, arrow_view
from ..numbers import is_number
from .blocks import QUOTE, Block, blocks, in_parallel, joined, record_ends
from .dialect import BadQuote, find_dialect
from .grid import Grid, Piece
from .layout import Row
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
        """Each block's rows, read on demand, with Arrow's table of them if that can be used.

        A row that is still open at the end of a block goes on in the next, so Arrow began that one amiss.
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

        for block, table in parsed:
            yield rows(block), None if open_row else table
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
                cut = record_ends(block.data, quoted=False)[above - 1]
                yield Block(block.data[:cut], block.line, above)
                block = Block(block.data[cut:], first, block.lines - above)
            self.whole = block.data.endswith((b"\n", b"\r", b'"'))
            yield block

    def pieces(self, places: Sequence[int]) -> Iterator[Piece]:
        few = {at: _recurs([cells[at] for cells in self.sample]) for at in places}
        gaps: list[Row] = []  # empty lines are missing values only if a value follows
        for rows, table in self._parts(in_parallel(partial(self._by_arrow, few), self._body())):
            if table is None:
                found = [*gaps, *rows]
                end = next((at for at in range(len(found), 0, -1) if found[at - 1].cells), 0)
                gaps = found[end:] if self.gaps else []
                self.last = found[end - 1] if end else self.last
                yield self.piece(found[:end], places)
            else:
                yield self.piece(gaps, places)
                gaps = []
                yield Piece([table[str(at)] for at in places], partial(self._whole_rows, rows))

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

    def _by_arrow(self, few: dict[int, bool], block: Block) -> Any:
        """The block's columns, as dictionaries where they have `few` values. None leaves it to csv."""
        import pyarrow as pa
        from pyarrow import csv

        (separator, quoted), data = self.dialect, block.data
        if not separator.isascii() or len(separator) > 1 or block.line <= self.layout.above:
            return None
        if not data.endswith((b"\n", b"\r")):
            return None
        words = pa.dictionary(pa.int32(), pa.string())
        try:
            table = csv.read_csv(
                pa.BufferReader(data),
                csv.ReadOptions(
                    use_threads=False,
                    block_size=len(data) + 1,
                    column_names=[str(at) for at in range(self.layout.width)],
                ),
                csv.ParseOptions(
                    delimiter=separator,
                    quote_char=quoted and '"',
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                ),
                csv.ConvertOptions(
                    check_utf8=False,
                    include_columns=[str(at) for at in few],
                    column_types={str(at): words if few[at] else pa.string() for at in few},
                ),
            ).combine_chunks()
        except pa.ArrowInvalid:
            return None
        spans = table.num_rows != block.lines
        if quoted and b'"' in data and not self._reads_alike(data, table, spans):
            return None
        return self._without_filler(table, data, spans)

    def _reads_alike(self, data: bytes, table: Any, spans: bool) -> bool:
        """Whether Arrow took the quotes as csv would: they swallow no line, or each opens or closes a cell."""
        separator = self.dialect.separator.encode()
        padded = any(b' "' in bytes(_strings(x.chunk(0)).buffers()[2]) for x in table.columns)
        if not spans and not padded:  # only the last line can have left a quote open
            start = data.rfind(b"\n", 0, -2) + 1
            start = data.rfind(b"\r", start, -2) + 1 or start
            return self.dialect.is_row(data[start:].decode(), self.layout.width)
        if separator in b"\t " and data.count(separator) > table.num_rows * (self.layout.width - 1):
            return False
        letters = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(letters == QUOTE)
        edge = np.zeros(256, bool)
        edge[list(separator + b'"\r\n')] = True
        # Before the first byte, the index wraps round to the last, which is a line end.
        beside = letters.take(np.concatenate([quotes[::2] - 1, quotes[1::2] + 1]))
        return len(quotes) % 2 == 0 and bool(edge.take(beside).all())

    def _without_filler(self, table: Any, data: bytes, spans: bool) -> Any:
        """The table without blank rows and repeated headers. Its values show which lines to look at."""
        import pyarrow as pa

        names = ["", *self.repeated][-self.layout.width :] if self.repeated else []  # R's row names have none
        odd = np.ones(table.num_rows, bool)
        for at, column in zip(map(int, table.column_names), table.columns, strict=True):
            odd &= _may_be_filler(column.chunk(0), names[at] if at < len(names) else "")
            if not odd.any():
                return table
        if self.gaps:
            return None
        starts = np.append(0, record_ends(data, spans))
        first = np.frombuffer(data, np.uint8)[starts[:-1]]
        rows = np.flatnonzero(
            odd & (first != ord("\n")) & (first != ord("\r"))
        )  # an empty line needs no look
        is_filler = cache(lambda line: self.is_filler(next(self.dialect.rows(line.decode())).cells))
        spans_of = zip(starts[rows].tolist(), starts[rows + 1].tolist(), strict=True)
        odd[rows] = [is_filler(data[start:end]) for start, end in spans_of]
        if not odd.any():
            return table
        kept = pa.py_buffer(np.packbits(~odd, bitorder="little"))  # pa.array would import pandas
        return table.filter(pa.Array.from_buffers(pa.bool_(), len(odd), [None, kept]))


def _recurs(values: Sequence[str]) -> bool:
    """Whether most of the later values are among the earlier ones, as classes are and sorted ids are not."""
    earlier, later = set(values[: len(values) // 2]), values[len(values) // 2 :]
    return 2 * sum(value in earlier for value in later) > len(later)


def _strings(column: Any) -> Any:
    return getattr(column, "dictionary", column)


def _may_be_filler(column: Any, name: str) -> Array | bool:
    """For each Arrow string, whether it is empty, or ends in a space or as the column's name does."""
    strings = _strings(column)
    offsets, letters = arrow_bytes(strings)
    lengths = np.diff(offsets)
    odd = lengths == 0
    if offsets[-1]:
        last = letters[offsets[1:] - 1]
        ending = name.encode()
        odd |= (last <= 32) | ((lengths >= len(ending)) & (last == (ending or b" ")[-1]))
    if strings is column:
        return odd
    suspects = [
        at for at in np.flatnonzero(odd) if strings[at].as_py().strip().lstrip("\ufeff") in ("", name)
    ]
    return np.isin(arrow_view(column.indices), suspects) if suspects else False
