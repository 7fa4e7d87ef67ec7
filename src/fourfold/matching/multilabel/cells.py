"""Cells that hold several values, and whether those are a row's labels or a 0 or 1 for each label."""

from __future__ import annotations

import re
from collections.abc import Collection, Hashable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from ...core import labels as rules
from ...core.errors import InputError, listing, quote
from ...core.labels import spelling
from ...core.mass import Array
from ...core.printed import SEPARATOR, is_printed_record, printed_items
from ...read.memory.columns import Coded, Column, Opaque, encode, is_array
from ...read.options import as_list

BLANK = 2
_FLAGS: dict[Hashable, int] = {0: 0, 1: 1, -1: 0, None: BLANK}

Cell = Collection[Hashable] | None
"""A cell's values, or None where it is empty. Only a list or tuple can be indicators."""

_NUMBERS = re.compile(r"-?\d+(\s+-?\d+)+")


@dataclass(frozen=True)
class ListedRows(Opaque):
    """A Python sequence of cells, kept from being read as a matrix."""

    rows: Sequence[object]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: slice) -> ListedRows:
        return ListedRows(self.rows[index])


def as_flag(value: Hashable) -> int | None:
    """An indicator's value as 0, 1 or `BLANK`; None if it is no indicator's."""
    number = spelling(value)
    with suppress(ValueError):
        number = float(number) if isinstance(number, str) else number
    return _FLAGS.get(number)


def distinct_cells(column: Column) -> tuple[Sequence[object], Array | None]:
    """A column's raw cells. Each distinct text is given once, with the cell that each row has."""
    if getattr(getattr(column, "type", None), "num_fields", 0):  # an Arrow column of lists
        return column.to_pylist(), None
    cells = column.rows if isinstance(column, ListedRows) else column
    if isinstance(cells, list | tuple | np.ndarray):
        if not all(cell is None or isinstance(cell, str) for cell in cells):
            return list(cells), None
        cells = list(cells)
    coded = encode(cells)
    used, codes = np.unique(coded.codes, return_inverse=True)
    return Coded(coded.values, used).decode().tolist(), codes


def parse(cell: object, spaced: bool = False) -> Cell:
    """The values in a cell. With `spaced`, spaces separate labels too."""
    if type(cell) in (set, list, tuple):
        return cell  # type: ignore[return-value]
    if isinstance(cell, str):
        return _parse_text(cell.strip(), spaced)
    if isinstance(cell, Set):
        return set(cell)
    if isinstance(cell, Sequence) or is_array(cell):
        return as_list(cell)
    return None if rules.clean(cell) is None else {cell}


def _parse_text(text: str, spaced: bool) -> Cell:
    if ":" in text and is_printed_record(text):
        raise InputError(
            f"{quote(text)} is a record, and not a row's labels. List only the labels that the row has, or give "
            "each label a column."
        )
    if (items := printed_items(text)) is not None:
        return items
    values = SEPARATOR.split(text)
    if spaced or _NUMBERS.fullmatch(text):
        values = [word for value in values for word in value.split()]
    return values if len(values) > 1 else {text} if text else None


@dataclass
class Survey:
    """A running summary of a column's cells, which tells lists of labels from lists of 0/1 indicators."""

    lengths: set[int] = field(default_factory=set)  # of lists; a set counts as -1
    only_flags: bool = True
    multi_hot: bool = False  # some list has only 0 and 1, one of them twice, so it lists no labels
    numbers: bool = True
    separated: bool = False  # some cell shows how it keeps labels apart
    texts: set[str] = field(default_factory=set)  # the cells, until one does

    def add(self, column: Column) -> None:
        raw, _ = distinct_cells(column)
        cells = [cell for cell in map(parse, raw) if cell is not None]
        self.lengths |= {-1 if isinstance(cell, set) else len(cell) for cell in cells}
        values = encode(list(chain.from_iterable(cells))).values.tolist()
        flags = {value for value in values if as_flag(value) is not None}
        self.only_flags &= len(flags) == len(values)
        self.numbers &= not any(isinstance(spelling(value), str) for value in values)
        self.multi_hot = self.multi_hot or (
            bool(flags)
            and any(flags.issuperset(x) and len(set(map(spelling, x)) - {None}) < len(x) > 1 for x in cells)
        )
        self.separated = self.separated or any(
            SEPARATOR.search(x) or printed_items(x.strip()) is not None
            if isinstance(x, str)
            else isinstance(x, Collection)
            for x in raw
        )
        if not self.separated:
            self.texts.update(
                x.strip() for x in raw if isinstance(x, str) and not _NUMBERS.fullmatch(x.strip())
            )

    @property
    def width(self) -> int:
        """The length that all the lists have, or 0."""
        return max(*self.lengths, 0) if len(self.lengths) == 1 else 0

    @property
    def is_open(self) -> bool:
        """Whether further cells could make indicators of these, or show that they are none."""
        return self.only_flags or (self.width > 0 and self.numbers)

    def indicators(self, role: str, others: Iterable[Survey]) -> int:
        """How many labels the cells have a 0 or 1 for, or 0 where they list labels."""
        if self.multi_hot and len(lengths := self.lengths - {-1}) == 1:
            return max(lengths)  # any other cell is refused where it stands
        if self.multi_hot and (self.only_flags or not self.numbers):
            raise InputError(
                f"{role} holds lists of 0 and 1 of different lengths ({listing(sorted(lengths))}). "
                "Give every row a 0 or 1 for each label; or, if 0 and 1 are the labels, pass sets."
            )
        if self.multi_hot:
            return 0  # label numbers, some of them repeated
        # Beside lists of label numbers, [0, 1] is such a list too.
        numbered = any(
            x.numbers and max(x.lengths, default=-1) >= 0 and not (x.only_flags and x.width) for x in others
        )
        return self.width if self.only_flags and not numbered else 0


def is_spaced(surveys: Collection[Survey], declared: Collection[Hashable] | None) -> bool:
    """Whether spaces separate the labels of a cell, where nothing else does. Doubt is refused."""
    texts = sorted({text for survey in surveys for text in survey.texts} - {""})
    phrases = [text for text in texts if len(text.split()) > 1]
    if any(survey.separated for survey in surveys):
        return False
    if declared is None and _are_bits(texts):
        raise InputError(
            f"It is unclear whether {quote(texts[0])} is one label or a 0 or 1 for each label. Put spaces between "
            "the digits, or list the labels with labels=."
        )
    if not phrases:
        return False
    if declared is not None:
        return not {spelling(label) for label in declared}.intersection(map(spelling, phrases))
    said = [word for text in texts for word in dict.fromkeys(text.split())]
    if len(set(said)) == len(said):
        return False  # no word is ever seen without its neighbours
    raise InputError(
        f"It is unclear whether {quote(phrases[0])} is one label or several with spaces as the separator. Separate "
        f"labels with ';', or list them with labels=. Split at spaces, they are {listing(sorted(set(said)), 30)}."
    )


def _are_bits(texts: Sequence[str]) -> bool:
    """Whether these sorted cells are all like '0101', of one length and with a leading 0 in some."""
    bits = len(set(map(len, texts))) == 1 and not "".join(texts).strip("01")
    return bits and len(texts[0]) > 1 and texts[0].startswith("0")
