"""What a CSV file and a sheet share: rows of text under a header, among rows that are blank."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from itertools import islice
from typing import Any, NamedTuple

from ...core import limits
from ...core.errors import InputError, listing, quote
from ...core.labels import NO_VALUE
from ..memory.columns import Column, encode
from ..numbers import column_with_decimal, is_number
from ..roles.usual_names import is_usual
from ..table import SAMPLE, Table
from ..totals.suspects import ENOUGH_ROWS, is_caption
from .layout import Layout, Row, find_layout, headless, is_blank, named_row, trimmed
from .options import Settings
from .streams import Source
from .tables import FileTable

_HEADER_ROWS = 3
"""The most rows of words that are expected under the names. Orange's files have two."""

_DOTS = {"..", "...", "…", "⋮"}
# Names of column types. Those in the first list are everyday words, and so can be classes too.
_NOUNS = "text|object|character|category|factor|discrete|continuous|double|number|文字|數值"
_TYPES = "str|string|(var)?char|chr|categorical|fct|nominal|u?int|integer|bigint|float|dbl|numeric|bool(ean)?|字串|整數"
_TYPE = re.compile(rf"<?((?P<noun>{_NOUNS})|{_TYPES})\d*(\(\d+\))?>?", re.IGNORECASE)


class Piece(NamedTuple):
    """Some rows of the columns asked for. `rows` gives them whole, which is needed only to name a line."""

    columns: Sequence[Column]
    rows: Callable[[], Sequence[Row]]


class Grid(FileTable):
    """A subclass gives its first `rows` here, and the rows below the header through `pieces`."""

    text = True
    unit = "line"

    def __init__(
        self, source: Source, name: str, rows: Iterable[Row], expected: Collection[str], settings: Settings
    ) -> None:
        super().__init__(source)
        self.name, self.decimal = name, settings.decimal
        self.gaps = False  # whether an empty line of a one-column file is a missing value
        self.short: dict[int, Row] = {}  # rows with too few cells, which only totals may have
        skipped = 0 if isinstance(settings.header, bool) else settings.header or 0
        self.head = _first_filled(islice(rows, skipped, None))
        if not self.head:
            raise InputError(
                f"{name} has no row {skipped:,} for header=." if skipped else f"{name} is empty."
            )
        self._lay(find_layout(self.head, expected, settings.header))

    def _lay(self, layout: Layout) -> None:
        self.layout, self.hidden = layout, layout.hidden
        self.columns = [name for name in layout.places if name not in layout.hidden]
        self.sample = [x for line, x in self.head if line > layout.above and len(x) == layout.width]
        if len(self.sample) > 1 and any(map(is_caption, self.sample[-1])):
            self.sample.pop()  # it may be totals, which would mislead whoever peeks
        # Files joined with `cat` repeat their header. If its names could be classes, it is a row like any.
        names = layout.header.cells if layout.header else []
        self.repeated = names if len(names) > 1 and any(map(is_usual, names)) else None

    def pieces(self, places: Sequence[int]) -> Iterator[Piece]:
        """The rows of data, in the columns at these positions."""
        raise NotImplementedError

    def is_filler(self, cells: Sequence[str]) -> bool:
        """Whether a row is blank or the header again."""
        if self.layout.width == 1 and len(cells) < 2:  # '""' is how a missing value is written there
            return cells[0].startswith("```") if cells else not self.gaps
        if cells and self.repeated and self.repeated[-1] in cells[-1]:
            return [cell.strip().lstrip("\ufeff") for cell in cells] == self.repeated or is_blank(cells)
        return not (cells and cells[0][:1].isalnum()) and is_blank(cells)

    def piece(self, rows: Iterable[Row], places: Sequence[int]) -> Piece:
        """The rows that are no filler. One with the wrong number of cells is refused."""
        width, above = self.layout.width, self.layout.above
        kept = [row for row in rows if row.line > above and not self.is_filler(row.cells)]
        for at, row in enumerate(kept):
            if len(row.cells) != width:
                if len(row.cells) > width or (
                    row.cells and not any(is_caption(x.strip()) for x in row.cells)
                ):
                    raise self._ragged(row)
                self.short.update({row.line: row} if row.cells else {})
                kept[at] = Row(row.line, row.cells + [""] * (width - len(row.cells)))
        return Piece([[cells[at] for _, cells in kept] for at in places], lambda: kept)

    def _ragged(self, row: Row) -> InputError:
        found, width = len(row.cells), self.layout.width
        fix = "It may be cut off." if found < width else "Put quotes around a value with a separator."
        return InputError(
            f"{self.name}, {self.unit} {row.line:,}, is ragged: it has {found:,} "
            f"{'cell' if found == 1 else 'cells'} where the table has {width:,}. {fix}"
        )

    def _place_of(self, name: Any) -> int:
        first, *others = self.layout.places[name]
        if others and self.layout.header:
            raise InputError(
                f"{self.name}, {self.unit} {self.layout.header.line:,}: columns {first + 1} and "
                f"{others[0] + 1} are both named {quote(name)}. Rename one of the duplicates."
            )
        return first

    def plain_columns(self) -> Sequence[Any]:
        return [name for name in self.columns if len(self.layout.places[name]) == 1]

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        for columns in self.batches([self._place_of(name) for name in names]):
            yield [column_with_decimal(x, self.decimal) for x in columns] if self.decimal else columns

    def batches(self, places: Sequence[int]) -> Iterator[Sequence[Column]]:
        return (piece.columns for piece in self.pieces(places) if len(piece.columns[0]))

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        self._refuse_second_header(names)
        self._refuse_shortened()
        yield from super().slices(names)
        if self.short and (unproved := self.short.keys() - set(self._lines(self.totals))):
            raise self._ragged(self.short[min(unproved)])

    def _refuse_second_header(self, names: Sequence[Any]) -> None:
        """Refuse a first row that reads as types or translated names, and whose words are in no other row."""
        if len(self.sample) < 2 or any(map(is_number, first := self.sample[0])):
            return
        used = list(dict.fromkeys(map(self._place_of, names)))
        named = named_row([Row(0, [first[at] for at in used])], ()) is not None
        places = [
            at
            for at in used
            if first[at].lower() not in NO_VALUE
            and first[at] not in self.ignored
            and (named or _is_heading(first[at], [cells[at] for cells in self.sample[1:] if cells[at]]))
        ]
        if len(places) > 1 and all(self.count_of(first[at], at) == 1 for at in places):
            raise InputError(
                f"It is unclear whether {self.locate(0)} is data: it holds {listing([first[at] for at in places])}, "
                "unlike the rows below. If it is part of the header, delete it; if it is data, move it down "
                "among the other rows."
            )

    def _refuse_shortened(self) -> None:
        """Refuse the one row of dots that stands for the rows that a notebook does not show."""
        for line, cells in self.head:
            dots = [at for at, cell in enumerate(cells[: self.layout.width]) if cell in _DOTS]
            if 1 < len(dots) == sum(map(bool, cells)) and self.count_of(cells[dots[-1]], dots[-1]) == 1:
                raise InputError(
                    f"{self.name}, {self.unit} {line:,}, holds only dots, so rows seem to have been left out for "
                    "display. Save the whole table, as with .to_csv()."
                )

    def peek(self, name: Any) -> Sequence[Any]:
        return [cells[self.layout.places[name][0]] for cells in self.sample]

    def readings(self) -> Sequence[Table]:
        found: list[Grid] = [self]
        if self.layout.doubtful and (header := self.layout.header):
            found.append(other := self._twin())
            other._lay(headless(header))
            if any(self.count_of(cell, at) for at, cell in enumerate(header.cells)):
                found = [other]
        if self.layout.width == 1:
            found += [table._twin() for table in found]
            for table in found[: len(found) // 2]:
                table.gaps = True
        return found

    def _twin(self) -> Grid:
        """A copy that keeps its own account of the rows left out."""
        twin = copy(self)
        twin.left_out, twin.short = dict(self.left_out), {}
        return twin

    def count_of(self, value: str, place: int) -> int:
        """How many rows of data have this value in the column at that position."""
        columns = (encode(columns[0]) for columns in self.batches([place]))
        return sum(
            int((x.codes == at).sum())
            for x in columns
            for at, cell in enumerate(x.values)
            if cell.strip() == value
        )

    def locate(self, row: int) -> str:
        return f"{self.unit} {next(self._lines([row])):,} of {self.name}"

    def _lines(self, rows: Sequence[int]) -> Iterator[int]:
        """The line on which each of these rows starts, in order."""
        start = 0
        for piece in self.pieces([0]):
            end = start + len(piece.columns[0])
            if own := [row - start for row in rows if start <= row < end]:
                whole = piece.rows()
                yield from (whole[row].line for row in own)
            start = end


def _is_heading(word: str, below: Sequence[str]) -> bool:
    """Whether the word stands above many numbers, or names a type where the values below do not.

    An everyday word such as 'text' is not taken for a type above only a few other words.
    """
    data = below[_HEADER_ROWS - 1 :]
    many = len(data) >= ENOUGH_ROWS
    values = data if many else below
    numeric, type_name = all(map(is_number, values)), _TYPE.fullmatch(word)
    if not type_name or any(map(_TYPE.fullmatch, values)):
        return numeric and many
    return bool(values) and (many or numeric or not type_name["noun"])


def _first_filled(rows: Iterable[Row]) -> list[Row]:
    head, size = [], 0
    for row in islice((row for row in rows if not is_blank(row.cells)), SAMPLE):
        head.append(row)
        size += len(row.cells) + sum(map(len, row.cells))
        if size > limits.LINE_BYTES // 4 and len(head) > 3:
            break
    return trimmed(head)
