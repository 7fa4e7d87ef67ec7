"""Files that keep their columns' types: Parquet, Arrow and NumPy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...core.errors import InputError
from ..memory.columns import Column
from ..table import BLOCK, SAMPLE, Arrays, blocks
from .progress import tell
from .streams import Source
from .tables import FileTable


class Parquet(FileTable):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.metadata: Any = None
        with self._open() as file:
            self.schema, self.metadata = file.schema_arrow, file.metadata
        self.name_columns(self.schema.names)

    def plain_columns(self) -> Sequence[Any]:
        return [name for name in self.columns if self.columns.count(name) == 1]

    @contextmanager
    def _open(self, **options: Any) -> Iterator[Any]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        source = self.source
        direct = source.path and not (source.packing or source.member)
        with source.guard("Parquet"), pa.OSFile(str(source.path)) if direct else source.seekable() as stream:
            yield pq.ParquetFile(stream, metadata=self.metadata, pre_buffer=False, **options)

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        wanted, done = list(dict.fromkeys(names)), 0
        with self._open(read_dictionary=self._repetitive(wanted), buffer_size=1 << 20) as file:
            for batch in file.iter_batches(BLOCK, columns=wanted, use_threads=False):
                done += batch.num_rows
                self.tell_rows(done, self.metadata.num_rows)
                yield [batch.column(name) for name in names]

    def peek(self, name: Any) -> Sequence[Any]:
        with self._open(buffer_size=1 << 16) as file:
            first = next(file.iter_batches(SAMPLE, columns=[name], use_threads=False), None)
            return [] if first is None or first[name].type.num_fields else first[name].to_pylist()

    def _repetitive(self, names: Sequence[str]) -> list[str]:
        """The text columns stored as few values. For ids, a dictionary would grow with every batch."""
        if not self.metadata.num_row_groups:
            return []
        group = self.metadata.row_group(0)
        return [
            column.path_in_schema
            for column in map(group.column, range(group.num_columns))
            if column.path_in_schema in names
            and column.physical_type == "BYTE_ARRAY"
            and column.total_uncompressed_size < 4 * group.num_rows
        ]


class Arrow(FileTable):
    """Arrow's file format, which is Feather, and its stream format."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        with source.guard("Arrow"), source.seekable() as stream:
            self.schema = self._reader(stream).schema
        self.name_columns(self.schema.names)

    def _reader(self, stream: Any, names: Sequence[Any] = ()) -> Any:
        import pyarrow as pa

        fields = sorted({self.schema.get_field_index(name) for name in names}) or None
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        whole = stream.read(6) == b"ARROW1"
        stream.seek(0)
        return (pa.ipc.open_file if whole else pa.ipc.open_stream)(stream, options=options)

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        with self.source.guard("Arrow"), self.source.seekable() as stream:
            reader = self._reader(stream, names)
            count = getattr(reader, "num_record_batches", None)
            for batch in reader if count is None else map(reader.get_batch, range(count)):
                tell(stream.tell(), self.source.size)
                yield from blocks([batch.column(name) for name in names])


class Npy(FileTable):
    """One array: a column 0, columns 0 to k-1, or the fields of its records."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        formats = np.lib.format
        with source.guard("a NumPy array"), source.seekable() as stream:
            old = formats.read_magic(stream) == (1, 0)
            header = (formats.read_array_header_1_0 if old else formats.read_array_header_2_0)(stream)
            self.start, size = stream.tell(), stream.seek(0, 2)
        shape, self.by_column, self.dtype = header
        if self.dtype.hasobject:
            raise InputError(
                f"{self.name} holds pickled Python objects, which are not safe to load. "
                "Save the array again after .astype(str) or .astype(int)."
            )
        if len(shape) not in (1, 2) or (self.dtype.names and len(shape) > 1) or not all(shape[1:]):
            raise InputError(
                f"{self.name} has shape {shape}, but it takes one row an example. Save its .ravel()."
            )
        self.rows, self.width = (*shape, 1)[:2]
        if self.start + self.rows * self.width * self.dtype.itemsize > size:
            raise InputError(f"{self.name} is cut off: it is too short for its shape {shape}.")
        self.name_columns(self.dtype.names or range(self.width))

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        size = self.dtype.itemsize
        step = max(1, min(BLOCK, (16 << 20) // max(1, size * self.width)))
        with self.source.guard("a NumPy array"), self.source.seekable() as stream:

            def read(first: int, count: int) -> Any:
                stream.seek(self.start + first * size)
                values = np.frombuffer(stream.read(count * size), self.dtype)
                return values.astype(self.dtype.newbyteorder("="), copy=False)

            for start in range(0, self.rows, step):
                rows = min(step, self.rows - start)
                self.tell_rows(start + rows, self.rows)
                if self.by_column and not self.dtype.names:
                    yield [read(at * self.rows + start, rows) for at in names]
                else:
                    block = read(start * self.width, rows * self.width)
                    yield [block[at] if self.dtype.names else block[at :: self.width] for at in names]


class Npz(FileTable):
    """An archive of arrays, each a column under its name."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        with source.guard("NumPy arrays"), source.seekable() as stream:
            self.name_columns(np.load(stream).files)

    def plain_columns(self) -> Sequence[Any]:
        return []  # the other arrays can be of any shape

    def cells(self, names: Sequence[Any]) -> Iterator[Sequence[Column]]:
        with self.source.guard("NumPy arrays"), self.source.seekable() as stream:
            archive = np.load(stream)
            arrays = {name: archive[name] for name in names}
        return Arrays(arrays).slices(names)
