"""JSON records: one a line, one after another, or in an array. They are never all in memory at once."""

from __future__ import annotations

import codecs
import contextlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from ...core import limits
from ...core.errors import InputError, quote
from ..memory.columns import Column, arrow_view
from ..numbers import column_with_decimal
from ..table import SAMPLE
from .blocks import Block, blocks, in_parallel, joined
from .streams import Source, line_ends
from .tables import FileTable

decode = json.JSONDecoder().raw_decode
GAP = re.compile(r"(?:[\s,\ufeff]+|```\w*|//[^\n]*\n)*")
"""What can stand between two records."""


def invalid(source: Source, line: int, why: str) -> InputError:
    return InputError(f"{source.name}, line {line:,}, is not valid JSON ({why[:80]}). It may be cut off.")


def values_in(source: Source, chunks: Iterable[bytes], in_array: bool, line: int = 1) -> Iterator[list[Any]]:
    """The JSON values that follow each other in the text, or that fill its arrays: a list for each chunk."""
    text, inside = "", False
    for fresh in chain(codecs.iterdecode(chunks, "utf-8"), [""]):
        text, at, values = text + fresh, 0, []
        if inside and (cut := text.rfind("},") + 1):
            # If this parses, the cut fell between records. One call is far faster than many.
            with contextlib.suppress(ValueError, RecursionError):
                values, at = json.loads(f"[{text[:cut].lstrip(',')}]"), cut
        while (gap := GAP.match(text, at)) and (at := gap.end()) < len(text):
            if in_array and text[at] == "[]"[inside]:
                inside, at = not inside, at + 1
                continue
            try:
                value, end = decode(text, at)
                if in_array != inside:
                    raise json.JSONDecodeError("text after the end", text, at)
            except (ValueError, RecursionError) as error:
                where, why = getattr(error, "pos", at), getattr(error, "msg", str(error))
                if fresh and (len(text) - where < 20 or "Unterminated" in why):
                    break  # the value goes on in the next chunk
                raise invalid(source, line + line_ends(text[:where]), why) from None
            if fresh and len(text) - end < 3:
                break  # and so may a number
            values.append(value)
            at = end
        yield values
        text, line = text[at:], line + line_ends(text[:at])
        if len(text) > limits.LINE_BYTES:
            raise source.too_long(line)
    if inside:
        raise invalid(source, line, "the array is never closed")


def flat(record: Any) -> dict[Any, Any]:
    """A record's values by column: 'a.b' for an object inside it, 0, 1, ... for a row that is an array."""
    if not isinstance(record, dict):
        return dict(enumerate(record)) if isinstance(record, list) else {0: record}
    if dict not in map(type, record.values()):
        return record
    inner = {
        f"{key}.{name}": value
        for key, nested in record.items()
        if isinstance(nested, dict)
        for name, value in flat(nested).items()
    }
    return {**inner, **record}


def names_in(records: Iterable[Any]) -> list[Any]:
    found = (key for record in records for key, value in flat(record).items() if not isinstance(value, dict))
    return list(dict.fromkeys(found))


def columns_of(records: Sequence[Any], names: Sequence[Any]) -> list[Column]:
    if any(not isinstance(name, str) or "." in name for name in names) or set(map(type, records)) != {dict}:
        records = [flat(record) for record in records]
    # With one object for each distinct text, a batch that is kept does not pin its records' memory.
    texts: dict[str, str] = {}
    columns = ([record.get(name) for record in records] for name in names)
    return [[texts.setdefault(x, x) if type(x) is str else x for x in column] for column in columns]


class JsonTable(FileTable):
    """As in any text file, 1 and "1" are the same label. A subclass gives `columns_read`."""

    text = True
    unit = "record"
    decimal: str | None = None

    def columns_read(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        raise NotImplementedError

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        for columns in self.columns_read(names):
            yield [column_with_decimal(x, self.decimal) for x in columns] if self.decimal else columns


class Records(JsonTable):
    """Values one after another, or in an array."""

    def __init__(self, source: Source, in_array: bool = False) -> None:
        super().__init__(source)
        self.in_array = in_array
        self.sample = list(islice(chain.from_iterable(self.batches()), SAMPLE))
        if not self.sample:
            raise InputError(f"{self.name} is empty: it holds no records.")
        self.name_columns(names_in(self.sample))
        self.all_named = len(self.sample) < SAMPLE

    def batches(self, told: bool = False) -> Iterator[list[Any]]:
        return values_in(self.source, self.source.text(told), self.in_array)

    def look_further(self) -> None:
        if not self.all_named:
            self.all_named = True
            self.name_columns(names_in(self._with_every_key()))

    def _with_every_key(self) -> Iterator[Any]:
        """Records that between them have every key of the file."""
        return chain.from_iterable(self.batches())

    def peek(self, name: Any) -> Sequence[Any]:
        return [value for value in columns_of(self.sample, [name])[0] if not isinstance(value, list | dict)]

    def columns_read(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return (self._columns(records, names) for records in self.batches(told=True) if records)

    def _columns(self, records: list[Any], names: Sequence[Any]) -> list[Column]:
        if isinstance(self.sample[0], dict) and set(map(type, records)) != {dict}:
            odd = next(record for record in records if not isinstance(record, dict))
            raise InputError(f"{self.name} holds records, but also {quote(odd)}. Make each a record.")
        return columns_of(records, names)


class Lines(Records):
    """JSON Lines. Arrow parses the blocks whose values have the types that the first records had."""

    def columns_read(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return joined(self._pieces(names))

    def _pieces(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        for block, table in self._tables(names, "ignore", told=True):
            if table is not None:
                yield [table[name] for name in names]
            elif records := self._records(block):
                yield self._columns(records, names)

    def _with_every_key(self) -> Iterator[Any]:
        yield from self.sample
        for block, table in self._tables(names_in(self.sample), "error"):
            if table is None:
                yield from self._records(block)

    def _tables(
        self, names: Sequence[Any], other_keys: str, told: bool = False
    ) -> Iterator[tuple[Block, Any]]:
        """Each block with Arrow's table of these columns, or None. `other_keys` is "ignore" or "error"."""
        records = [record for record in self.sample if isinstance(record, dict)]
        kinds = {name: _arrow_type([record.get(name) for record in records]) for name in names}
        work = partial(_by_arrow, kinds, other_keys) if all(kinds.values()) else lambda block: None
        return in_parallel(work, blocks(self.source, quoted=False, told=told))

    def _records(self, block: Block) -> list[Any]:
        return list(chain(*values_in(self.source, [block.data], False, block.line)))


def _arrow_type(values: Sequence[Any]) -> str | None:
    kinds = {type(value).__name__ for value in values} - {"NoneType"}
    names = {"str": "string", "int": "int64", "bool": "bool", "float": "double", "floatint": "double"}
    return names.get("".join(sorted(kinds)))


def _by_arrow(kinds: dict[str, Any], other_keys: str, block: Block) -> Any:
    import pyarrow as pa
    from pyarrow import json as arrow_json

    if not block.data.startswith(b"{"):
        return None
    schema = pa.schema([(name, pa.type_for_alias(kind)) for name, kind in kinds.items()])
    # For more than this at once, the parser takes fresh memory from the system each time.
    size = max(1 << 19, 64 * len(block.data) // max(block.lines, 1))
    try:
        table = arrow_json.read_json(
            pa.BufferReader(block.data),
            arrow_json.ReadOptions(use_threads=False, block_size=size),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior=other_keys),
        )
    except pa.ArrowException:
        return None
    if all(column.null_count for column in table.columns) and b"\nnull" in block.data:
        return None  # Arrow takes a line that holds only `null` for a record
    floats = [chunk for name, kind in kinds.items() if kind == "double" for chunk in table[name].chunks]
    return None if any((np.abs(arrow_view(chunk)) >= 2**53).any() for chunk in floats) else table
