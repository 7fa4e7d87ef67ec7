"""The cells of a block of CSV, with its quotes read as the csv module reads them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

import numpy as np

from ...core.mass import Array
from ..memory.columns import Column, arrow_bytes
from . import bits
from .blocks import LINE_FEED, QUOTE, RETURN, Block
from .cells import Cells, cell_ends
from .dialect import Dialect

_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"(.*)', re.DOTALL)
_SPACE = ord(" ")


class DelimitedCells(Cells):
    """With `quotes`, a cell may be in them. With `strays`, some are characters like any other, as in `5" disk`."""

    def __init__(self, block: Block, ends: Array, breaks: Array, quotes: bool, strays: bool) -> None:
        super().__init__(block, ends, breaks)
        self.quotes, self.strays = quotes, strays

    def columns(self, places: Collection[int], few: Collection[int]) -> dict[int, Column]:
        """The columns by position, without their quotes: as codes where they have `few` values, or else as text."""
        columns = {at: self.coded(at, _unquoted if self.quotes else str) for at in few}
        if others := sorted(at for at in set(places) if columns.get(at) is None):
            text, rows = self._unquoted_text(others), len(self.ends)
            columns |= {at: text[nth * rows : (nth + 1) * rows] for nth, at in enumerate(others)}
        return columns

    def _unquoted_text(self, places: Sequence[int]) -> Column:
        import pyarrow.compute as pc

        text = self.text(places, self.quotes and not self.strays)
        if not self.quotes or not (arrow_bytes(text)[1] == QUOTE).any():
            return text
        return (
            list(map(_unquoted, text.to_pylist())) if self.strays else pc.replace_substring(text, '""', '"')
        )


def _unquoted(cell: str) -> str:
    return found[1].replace('""', '"') + found[2] if (found := _QUOTED.match(cell)) else cell


def delimited_cells(block: Block, dialect: Dialect, width: int) -> DelimitedCells | None:
    """The cells, or None if a row is ragged or the quotes leave any doubt."""
    if len(dialect.separator.encode()) > 1:
        return None
    separators, breaks = block.marks(separator := ord(dialect.separator)), block.breaks
    quoted, strays = dialect.quoted and QUOTE in block, False
    if quoted:
        quotes = block.marks(QUOTE)
        inside = bits.parity(quotes)
        bare = ~(inside | quotes | separators | breaks)
        if strays := bool((bits.after(bare) & quotes).any() or (bits.after(quotes) & bare).any()):
            if (bounds := _opening_and_closing(block, separator)) is None:
                return None
            inside = bits.parity(bounds)
        # Quotes around a line break may have swallowed rows, which the csv module's reader looks into.
        doubtful = strays or (dialect.separator in "\t " and (width == 1 or (separators & inside).any()))
        if doubtful and (breaks & inside).any():
            return None
        separators, breaks = separators & ~inside, breaks & ~inside
    ends = cell_ends(block, separators, breaks, width)
    return None if ends is None else DelimitedCells(block, ends, breaks, quoted, strays)


def _opening_and_closing(block: Block, separator: int) -> Array | None:
    """The bits of the quotes that open or close a cell. None if spaces may stand before one that opens."""
    quotes = bits.positions(block.marks(QUOTE))
    firsts = np.flatnonzero(np.diff(quotes, prepend=-2) > 1)
    runs, edges = quotes[firsts], [separator, LINE_FEED, RETURN]
    spaced = runs[block.letters[runs - 1] == _SPACE]
    if (np.isin(block.letters[spaced - 2], [*edges, _SPACE]) | (spaced == 1)).any():
        return None
    # An even run of quotes changes nothing. An odd one leaves the text outside quotes, unless it starts a cell.
    odd = runs[np.diff(firsts, append=len(quotes)) % 2 == 1]
    starts_cell = np.isin(block.letters[odd - 1], edges) | (odd == 0)
    order = np.arange(len(odd))
    inside = (order - np.maximum.accumulate(np.where(starts_cell, -1, order))) % 2
    return bits.of_positions(odd[np.diff(inside, prepend=0) != 0], block.marks(QUOTE))
