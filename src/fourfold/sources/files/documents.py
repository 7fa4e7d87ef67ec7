"""JSON: a record a line, an array of records, or one object of columns."""

from __future__ import annotations

import codecs
import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NoReturn

import numpy as np

from ... import limits
from ...errors import InputError, quote
from ..columns import Column, arrow_view
from ..guessing import is_role
from ..table import SAMPLE, Arrays
from .blocks import Block, blocks, in_parallel
from .columnar import FileTable
from .streams import Source, line_ends

_decode = json.JSONDecoder().raw_decode
_GAP = re.compile(r"(?:[\s,\ufeff]+|```\w*|//[^\n]*\n)*")
_BATCH = 1 << 13
_MOST_WHOLE = limits.UNPACKED_BYTES // 8  # Python's objects take many times the room of their JSON


def is_result(start: str) -> bool:
    """Whether a JSON file that starts so is a saved result. A record can have a 'format' key too."""
    try:
        value, end = _decode(start)
    except (ValueError, RecursionError):  # longer than `start`, or damaged
        return re.match(r'\{\s*"format"\s*:\s*\d', start) is not None or '"cells"' in start[:200]
    return "format" in value and not start[end:].strip() and not isinstance(value["format"], str)


def open_json(source: Source) -> FileTable:
    start = next(source.text()).decode(errors="ignore")
    start = start[_skip(start, 0) :]
    if start.startswith("{") and is_result(start):
        raise InputError(
            f"{source.name} is a saved result, which holds counts and no rows. Read it with load()."
        )
    if start.startswith("["):
        return Records(source, in_array=True)
    try:
        first, end = _decode(start)
    except (ValueError, RecursionError):
        several = re.search(r"\}\s*[\r\n]\{", start)
        opens_list = re.search(r'"\s*:\s*[\[{]', start[:1000])
        return Document(source) if opens_list and not several else Records(source)
    if _skip(start, end) == len(start) and any(map(_is_column, first.values())) and not _is_row(first):
        return Document(source)
    return Lines(source) if not line_ends(start[:end]) and start[end : end + 1] in "\r\n" else Records(source)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _is_column(value: Any) -> bool:
    return isinstance(value, list | dict) and bool(value)


def _is_row(record: dict[str, Any]) -> bool:
    return any(is_role(key) and not _is_column(value) for key, value in record.items())


def _invalid(source: Source, line: int, error: Exception) -> InputError:
    return InputError(
        f"{source.name}, line {line:,}, is not valid JSON ({getattr(error, 'msg', str(error)[:80])}). "
        "It may be cut off."
    )


def _flat(record: Any) -> dict[Any, Any]:
    """A record's values by column: 'a.b' for an object inside it, 0, 1, ... for a row that is an array."""
    if not isinstance(record, dict):
        return dict(enumerate(record)) if isinstance(record, list) else {0: record}
    if dict not in map(type, record.values()):
        return record
    inner = {
        f"{key}.{name}": value
        for key, nested in record.items()
        if isinstance(nested, dict)
        for name, value in _flat(nested).items()
    }
    return {**inner, **record}


def _names(records: Iterator[Any] | Sequence[Any]) -> list[Any]:
    found = (key for record in records for key, value in _flat(record).items() if not isinstance(value, dict))
    return list(dict.fromkeys(found))


def _columns(records: Sequence[Any], names: Sequence[Any]) -> list[Column]:
    if any(not isinstance(name, str) or "." in name for name in names) or set(map(type, records)) != {dict}:
        records = [_flat(record) for record in records]
    return [[record.get(name) for record in records] for name in names]


class Records(FileTable):
    """Values one after another, or in one array. As in any text file, 1 and "1" are the same label."""

    text = True

    def __init__(self, source: Source, in_array: bool = False) -> None:
        super().__init__(source)
        self.in_array = in_array
        self.sample = list(islice(self.records(), SAMPLE))
        if not self.sample:
            raise InputError(f"{self.name} is empty: it holds no records.")
        self._named(_names(self.sample))
        self.all_named = len(self.sample) < SAMPLE

    def records(self, told: bool = False) -> Iterator[Any]:
        text, at, line, pending = "", 0, 1, b""
        opened = closed = False
        for data in chain(self.source.text(told), [b""]):
            line += line_ends(text[:at])
            pending += data
            fresh, used = codecs.utf_8_decode(pending, "strict", False)
            text, at, pending = text[at:] + fresh, 0, pending[used:]
            at = _skip(text, at)
            if opened and (cut := text.rfind("},", at) + 1):
                # If this parses, the cut fell between records. One call is far faster than many.
                with contextlib.suppress(ValueError, RecursionError):
                    values, at = json.loads(f"[{text[at:cut]}]"), cut
                    yield from values
            while (at := _skip(text, at)) < len(text):
                if self.in_array and (text[at] == "]" or not opened):
                    # Arrays one after another, as `cat` makes of shards, add up.
                    if text[at] != "[]"[opened]:
                        raise _invalid(
                            self.source, line + line_ends(text[:at]), ValueError("text after the end")
                        )
                    closed, opened, at = opened, not opened, at + 1
                    continue
                try:
                    value, end = _decode(text, at)
                except (ValueError, RecursionError) as error:
                    where = getattr(error, "pos", at)
                    if not data or (len(text) - where > 20 and "Unterminated" not in str(error)):
                        raise _invalid(self.source, line + line_ends(text[:where]), error) from None
                    break
                if data and len(text) - end < 3:  # a number may go on in the next block
                    break
                yield value
                at = end
            if len(text) - at > limits.LINE_BYTES:
                raise self.source.too_long(line + line_ends(text[:at]))
        if self.in_array and not closed:
            raise _invalid(self.source, line + line_ends(text), ValueError("the array is never closed"))

    def look_further(self) -> None:
        if not self.all_named:
            self.all_named = True
            self._named(_names(self.records()))

    def peek(self, name: Any) -> Sequence[Any]:
        return [value for value in _columns(self.sample, [name])[0] if not isinstance(value, list | dict)]

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        # Only the values asked for are kept, since a record can carry a long prompt.
        rows = self.records(told=True)
        if any(not isinstance(name, str) or "." in name for name in names):
            rows = map(_flat, rows)
        rows = (record if type(record) is dict else self._refuse(record) for record in rows)
        picked = (list(map(record.get, names)) for record in rows)
        while batch := list(islice(picked, _BATCH)):
            yield [list(column) for column in zip(*batch, strict=True)]

    def _refuse(self, value: Any) -> NoReturn:
        raise InputError(f"{self.name} holds records, but also {quote(value)}. Make every item a record.")

    def place(self, row: int) -> str:
        return f"record {row + 1:,} of {self.name}"


class Lines(Records):
    """JSON Lines. Arrow parses the blocks whose values have the types that the first records had."""

    def _parse(self, block: Block) -> list[Any]:
        text, at, found = block.data.decode(), 0, []
        while (at := _skip(text, at)) < len(text):
            try:
                value, end = _decode(text, at)
                if not isinstance(value, dict):
                    raise ValueError(f"{quote(value)} is no record")
            except (ValueError, RecursionError) as error:
                raise _invalid(self.source, block.line + line_ends(text[:at]), error) from None
            found.append(value)
            at = end
        return found

    def records(self, told: bool = False) -> Iterator[Any]:
        return chain.from_iterable(map(self._parse, blocks(self.source, None, told)))

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        kinds = {name: _arrow_type([record.get(name) for record in self.sample]) for name in names}
        work = partial(_by_arrow, kinds) if all(kinds.values()) else lambda block: None
        for block, table in in_parallel(work, blocks(self.source, None, told=True)):
            if table is not None:
                yield [table[name] for name in names]
            elif records := self._parse(block):
                yield _columns(records, names)


def _arrow_type(values: Sequence[Any]) -> str | None:
    kinds = {type(value).__name__ for value in values} - {"NoneType"}
    names = {"str": "string", "int": "int64", "bool": "bool", "float": "double", "floatint": "double"}
    return names.get("".join(sorted(kinds)))


def _by_arrow(kinds: dict[str, Any], block: Block) -> Any:
    import pyarrow as pa
    from pyarrow import json as arrow_json

    schema = pa.schema([(name, pa.type_for_alias(kind)) for name, kind in kinds.items()])
    # Arrow would count a line that holds only `null` as a record.
    if re.search(rb"\nnull", block.data) or not block.data.startswith(b"{"):
        return None
    try:
        table = arrow_json.read_json(
            pa.BufferReader(block.data),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            arrow_json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore"),
        )
    except pa.ArrowException:
        return None
    floats = [chunk for name, kind in kinds.items() if kind == "double" for chunk in table[name].chunks]
    return None if any((np.abs(arrow_view(chunk)) >= 2**53).any() for chunk in floats) else table


class Document(FileTable):
    """One object: of columns, of a list of records, or in any of the shapes that pandas writes."""

    text = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        data = bytearray()
        for block in source.text(told=True):
            data += block
            if len(data) > _MOST_WHOLE:
                raise InputError(
                    f"{self.name} is one JSON object, past the limit of {_MOST_WHOLE >> 20} MiB for that. "
                    "Save the rows as JSON Lines or an array of records, which can be of any size."
                )
        text = data.decode()
        try:
            self.held = _as_columns(_decode(text, _skip(text, 0))[0])
        except (ValueError, RecursionError) as error:
            raise _invalid(source, getattr(error, "lineno", 1), error) from None
        if not self.held:
            raise InputError(f"{self.name} holds neither columns nor records.")
        self._named(list(self.held))

    def slices(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        return Arrays({name: self.held[name] for name in names}).slices(names)


def _as_columns(whole: dict[str, Any]) -> dict[Any, Any]:
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    if "columns" in lists and "data" in lists and all(isinstance(row, list) for row in lists["data"]):
        columns = zip(*lists["data"], strict=True)
        return dict(zip(map(str, lists["columns"]), map(list, columns), strict=True))
    tables = [value for value in lists.values() if isinstance(value[0], dict)]
    if len(tables) == 1:
        records = tables[0]
    elif lists or not all(isinstance(value, dict) for value in whole.values()):
        return lists
    elif any(map(is_role, next(iter(whole.values()), ()))):
        records = list(whole.values())
    else:
        keys = dict.fromkeys(chain.from_iterable(whole.values()))
        return {name: [column.get(key) for key in keys] for name, column in whole.items()}
    names = _names(records)
    return dict(zip(names, _columns(records, names), strict=True))
