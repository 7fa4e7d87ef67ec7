"""Tables in memory: frames of any library, dicts of columns, records, arrays, and iterators of those."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any

from ...core.errors import InputError, listing, quote
from ..roles.usual_names import LIKELY, rank
from ..table import INDEX, SAMPLE, Arrays, Table, as_objects, is_saved_index, with_list_cells
from ..totals.suspects import is_caption, names_a_summary
from ..totals.table import TableWithTotals
from .columns import Column, Opaque, as_column, library, to_ndarray

_RECORDS = 1 << 14


class Frame(TableWithTotals):
    """Named columns that are fetched only when asked for."""

    def __init__(self, names: Iterable[Any], fetch: Callable[[Any], Any], index: Sequence[Any] = ()) -> None:
        super().__init__()
        names = list(names)
        self.columns = [name for name in names if not is_saved_index(name)]
        self.hidden = [*filter(is_saved_index, names), *(name for name in index if name not in names)]
        self.fetch = lambda name: with_list_cells(fetch(name))

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        keys = [quote(name, 1000) for name in names]
        return Arrays({key: self.fetch(name) for key, name in zip(keys, names, strict=True)}).slices(keys)

    def plain_columns(self) -> Sequence[Any]:
        """A dict can also hold settings, 2-D arrays and lists of other lengths."""
        lengths = {}
        for name in self.columns:
            with contextlib.suppress(InputError):
                lengths[name] = len(as_column(self.fetch(name), "data"))
        return list(lengths) if len(set(lengths.values())) == 1 else []

    def peek(self, name: Any) -> Sequence[Any]:
        try:
            return super().peek(name)
        except InputError:  # no column at all, such as a 2-D array of probabilities
            return []


class LooseColumns(Arrays, TableWithTotals):
    """Columns passed one by one. Those that were taken from a sheet still end in its row of totals.

    A frame's columns are searched as the frame would be. Lists, arrays and tensors are searched only if they end in
    a word such as 'Total', since the last class of a program's batch can equal a count or a sum by chance.
    """

    def __init__(self, things: Mapping[str, Any]) -> None:
        super().__init__(things)
        self._from_frame = all(library(x) in ("pandas", "polars", "pyarrow") for x in things.values())

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return Arrays.slices(self, names)

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return TableWithTotals.slices(self, names) if self._may_end_in_totals else self.cells(names)

    def has_totals(self) -> bool:
        """Whether `slices` leaves any row out."""
        deque(self.slices(self.columns), maxlen=0)
        return bool(self.totals)

    @cached_property
    def _may_end_in_totals(self) -> bool:
        sides = (x for role, x in self.held.items() if role.startswith(("truth", "pred", "rater")))
        is_odd = _ends_in_a_new_label if self._from_frame else _ends_in_a_summary
        return any(len(x) and not isinstance(x, Opaque) and is_odd(x) for x in sides)


def _ends_in_a_summary(column: Column) -> bool:
    last = as_objects(column[-1:])[0]
    return isinstance(last, str) and names_a_summary(last.strip())


def _ends_in_a_new_label(column: Column) -> bool:
    """Whether the last cell is a caption or unlike those above. A list, as in multilabel rows, is never totals."""
    *above, last = as_objects(column[-SAMPLE:])
    if not _is_single(last):
        return False
    if not isinstance(last, int | float | str) or is_caption(str(last)):
        return True
    return not any(type(cell) is type(last) and cell == last for cell in above)


def as_frame(data: Any) -> Frame | None:
    """`data` as a table, if it is one whole table in memory."""
    home = library(data)
    if home == "pandas" and hasattr(data, "columns"):
        levels = {INDEX if name is None else name: at for at, name in enumerate(data.index.names)}
        return Frame(
            data.columns,
            lambda name: data[name] if name in data.columns else data.index.get_level_values(levels[name]),
            list(levels),
        )
    if home == "polars" and hasattr(data, "get_column"):
        return Frame(data.columns, data.get_column)
    if home == "pyarrow" and hasattr(data, "column_names"):
        return Frame(data.column_names, data.column)
    if isinstance(data, Mapping):
        return Frame(data, data.__getitem__)
    if getattr(getattr(data, "dtype", None), "names", None):
        return Frame(data.dtype.names, data.__getitem__)
    if hasattr(data, "__array__") and getattr(data, "ndim", 0) == 2:
        array = to_ndarray(data)
        return Frame(range(array.shape[1]), lambda at: array[:, at])
    if isinstance(data, list | tuple) and data and _is_record(data[0]):
        return _from_records(data)
    if isinstance(getattr(data, "column_names", None), list) and hasattr(data, "__getitem__"):
        return Frame(data.column_names, data.__getitem__)  # a Hugging Face dataset
    return None


def _is_single(value: Any) -> bool:
    return isinstance(value, str | bytes) or not hasattr(value, "__len__") or getattr(value, "ndim", 1) == 0


def _is_record(item: Any) -> bool:
    """Whether this is one row, as opposed to a batch of rows."""
    return isinstance(item, Mapping | tuple | list) and any(map(_is_single, _cells(item).values()))


def _cells(record: Any) -> Mapping[Any, Any]:
    if isinstance(record, Mapping):
        return record
    if not isinstance(record, tuple | list):
        raise InputError(f"data= holds records, but also {quote(record)}. Make every item a record.")
    names = getattr(record, "_fields", None) or getattr(record, "__fields__", None) or range(len(record))
    return dict(zip(names, record, strict=True))


def _from_records(items: Sequence[Any]) -> Frame:
    records = [item if type(item) is dict else _cells(item) for item in items]
    if not isinstance(items[0], Mapping):
        for at, record in enumerate(records):
            if len(record) != len(records[0]):
                raise InputError(
                    f"Row {at + 1:,} of data= has {len(record)} values, but the first has {len(records[0])}."
                )
    frame = Frame(dict.fromkeys(chain.from_iterable(records)), lambda name: [x.get(name) for x in records])
    frame.paired = list(frame.columns) == [0, 1]
    names = [] if isinstance(items[0], Mapping) else [x for x in records[0].values() if isinstance(x, str)]
    if all(any(rank(name, role) >= LIKELY for name in names) for role in ("truth", "pred")):
        raise InputError(
            f"The first row of data= is a header ({listing(records[0].values())}). Pass the file itself, "
            "or records keyed by name, as csv.DictReader gives."
        )
    return frame


class Batches(Table):
    """Batches that arrive one by one and are not kept. A tuple is (truth, pred, ...), as columns 0, 1, ..."""

    def __init__(self, batches: Iterable[Any]) -> None:
        super().__init__()
        self.batches, self.text = batches, library(batches) in ("csv", "_csv")
        items = iter(batches)
        self.once = items is batches or library(batches) == "pyarrow"
        self.waiting: Iterator[Frame] | None = self._frames(items)
        self.first = next(self.waiting, None)
        if self.first is None:
            raise InputError("data= gave no batches. If it is an iterator, it may have been used up already.")
        self.columns, self.hidden = self.first.columns, self.first.hidden
        self.paired = list(self.columns[:2]) == [0, 1]

    def _frames(self, items: Iterator[Any]) -> Iterator[Frame]:
        for item in items:
            self.records = _is_record(item)
            if self.records:
                yield _from_records([item, *islice(items, _RECORDS)])
            elif isinstance(item, tuple | list) and item and not isinstance(item[0], Mapping):
                yield Frame(_cells(item), _cells(item).__getitem__)
            elif (frame := as_frame(item)) is not None:
                yield frame
            elif not (isinstance(item, tuple | list) and not item):
                raise InputError(
                    f"data= gave {quote(item)}, which is no batch. A batch is a frame, a dict of columns "
                    "or a tuple (truth, pred)."
                )

    def peek(self, name: Any) -> Sequence[Any]:
        return self.first.peek(name) if self.first else []

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        waiting, self.waiting = self.waiting, None
        if waiting is None and self.once:
            raise InputError(
                "data= is an iterator, which can be read only once, and this needs a second pass. "
                "Pass a list of the batches, a frame or a file."
            )
        frames = self._frames(iter(self.batches)) if waiting is None else chain([self.first], waiting)
        for number, frame in enumerate(frames, 1):
            assert frame is not None
            found = [name if self.records else frame.find(name) for name in names]
            if None in found:
                raise InputError(
                    f"Batch {number:,} has no column {quote(names[found.index(None)])}. "
                    f"Its columns are {listing(frame.columns, 20)}."
                )
            yield from frame.cells(found)
