"""How wide a table must be for all its columns.

In less room, on a phone or on paper, `tables.css` lays each row out as a card with a title on every figure.
Widths are in ems of the table's font, and err on the wide side.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from ..document import Cell, Table, as_cell

_LETTER, _SMALL_LETTER, _PADDING, _SORT_ARROW = 0.64, 0.54, 0.8, 1.0
_NAME = 13
"""Names wrap, but keep room for this many letters."""


class Fit(NamedTuple):
    """The width that the table `needs`, that of a column of `words`, and that of its widest `figure`."""

    needs: float
    words: float
    figure: float

    def __str__(self) -> str:
        return "--needs:{:.1f};--words:{:.1f}em;--figure:{:.1f}em".format(*self)


def table_fit(table: Table) -> Fit:
    columns = list(zip(table.header, *table.rows, *table.foot, strict=True))
    words = _name_width(as_cell(cell).text for column in columns[: table.left] for cell in column)
    figures = [_figure_width(map(as_cell, cells)) for _, *cells in columns[table.left :]]
    titles = [_longest_word(title) * _LETTER + _SORT_ARROW + _PADDING for title in table.header[table.left :]]
    return Fit(
        table.left * words + sum(map(max, figures, titles)), words, min(max(figures, default=words), 12)
    )


def text_table_fit(columns: int) -> Fit:
    """For columns of text that a script fills."""
    width = 8 * _LETTER + _PADDING
    return Fit(columns * width, width, width)


def matrix_fit(names: Sequence[str], totals: Sequence[str], total: str, classes: int) -> Fit:
    """Two classes always keep their four cells, in smaller figures if need be."""
    words, last = _name_width(names), len(total) * _LETTER + 0.6
    cell = max(3.6, *map(len, totals)) * _LETTER + 0.3
    return Fit(0 if classes == 2 else words + len(names) * cell + max(last, 3), words, last)


def _name_width(names: Iterable[str]) -> float:
    return min(max(map(cell_len, names), default=0), _NAME) * _LETTER + _PADDING


def _figure_width(cells: Iterable[Cell]) -> float:
    """Remarks wrap between words, and what stands beside a figure moves under it, whole."""
    texts, remarks, intervals = [""], [""], [""]
    for cell in cells:
        texts.append(cell.text)
        (intervals if cell.numbers else remarks).append(cell.aside)
    aside = max(_longest_word(" ".join(remarks)), *map(cell_len, intervals))
    return max(_longest_word(" ".join(texts)) * _LETTER, aside * _SMALL_LETTER) + _PADDING


def _longest_word(text: str) -> int:
    """In letters. Chinese text wraps anywhere, and so does a very long word."""
    return max(
        (min(len(word), 16) if cell_len(word) == len(word) else 6 for word in set(text.split())), default=0
    )
