"""CSV and its kin: separated by commas, semicolons, tabs or bars."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from ... import limits
from ...errors import InputError, quote
from ..guessing import is_role, is_score
from ..table import BLOCK, SAMPLE
from .blocks import Block, blocks, in_parallel
from .footer import is_cut_off, summary_word
from .grid import Grid, Piece
from .layout import is_blank, named_row, trimmed, usual_width
from .records import BadQuote, Row, parse
from .streams import Source, line_ends

_ONE_COLUMN = "\x1f"  # a separator that no file uses
_MOST_HELD = 16 << 20


class Lines:
    """The records of a delimited file, before anything is known of its header."""

    def __init__(self, source: Source, expected: Collection[str] = ()) -> None:
        self.source = source
        start = b""
        for data in source.text():
            start += data
            if line_ends(start) > SAMPLE or len(start) > limits.LINE_BYTES:
                break
        text = start.decode(errors="ignore")  # it has been checked, but may end inside a character
        if "\0" in text[:4] or text.count("\0", 0, 200) > 20:
            raise source.undecodable(1)
        if len(start) > limits.LINE_BYTES and not line_ends(start[: limits.LINE_BYTES + 1]):
            raise source.too_long(1)
        if not text.strip(" \t\r\n,;|") and len(start) <= SAMPLE:
            raise InputError(f"{source.name} is empty.")
        declared = re.match(r'"?sep=([\t -/:-@|])"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE)
        self.first = 2 if declared else 1
        self.separator = declared[1] if declared else _separator(text, expected)
        self.quotes = not _is_raw_tsv(text)
        self.separator = self.separator if self.quotes else "\t"

    def blocks(self, told: bool = False) -> Iterator[Block]:
        return blocks(self.source, self.separator if self.quotes else None, told)

    def parse(self, block: Block, start: int = 1) -> Iterator[Row]:
        """The block's rows from line `start` on."""
        start = max(start, self.first)
        try:
            rows = parse(block.data.decode(), self.separator, block.line, self.quotes)
            yield from rows if block.line >= start else (row for row in rows if row.line >= start)
        except BadQuote as error:
            raise InputError(
                f"{self.source.name}, line {error.line:,}, opens a quote that is never properly closed. "
                "The file may be cut off. If the quote is part of the text, double it and quote the cell."
            ) from None

    def __iter__(self) -> Iterator[Row]:
        return (row for block in self.blocks() for row in self.parse(block))


def _filled_head(rows: Iterator[Row], most: int = SAMPLE) -> list[Row]:
    head, size = [], 0
    for row in islice((row for row in rows if not is_blank(row.cells)), most):
        head.append(row)
        size += len(row.cells) + sum(map(len, row.cells))
        if size > limits.LINE_BYTES // 4 and len(head) > 3:
            break
    return head


def _is_raw_tsv(text: str) -> bool:
    """Whether every line is a row of tabs whose quotes cannot be read as quoting, as in many text corpora."""
    if "\t" not in text or '"' not in text or text.startswith('"'):
        return False
    lines = re.split(r"[\r\n]+", text)[:-1]
    if len({line.count("\t") for line in lines}) != 1 or "\t" not in lines[0]:
        return False
    try:
        return len({len(cells) for _, cells in parse("\n".join(lines), "\t")}) > 1
    except BadQuote:
        return True


def _separator(text: str, expected: Collection[str]) -> str:
    """The separator under which the first rows name the columns looked for, or else are most alike."""
    best, chosen = (False, 0.0, 0), _ONE_COLUMN
    for separator in filter(text[:100_000].__contains__, "\t;,|"):
        rows: list[Row] = []
        with contextlib.suppress(BadQuote):  # the text ends anywhere
            rows.extend(islice((x for x in parse(text[:300_000], separator) if not is_blank(x.cells)), 80))
        if not (rows := trimmed(rows)):
            continue
        width, alike = usual_width(rows)
        first = rows[0].cells
        if len(first) == 1 and (is_role(first[0]) or is_score(first[0])) and len(first[0].split()) < 3:
            # Under a lone name, separators belong to the values: '0,75' or 'cat|dog'.
            alike *= text.startswith('"') and text.partition("\n")[2].startswith('"1"')
        share = alike / len(rows) if width > 1 else 0.0
        if share < 0.5:
            share = 0.25 * (len(first) > 1 and len(rows) < 5)
        score = (named_row(rows, expected) is not None, share, (separator in "\t;" and share == 1) or 0)
        if score > best:
            best, chosen = score, separator
    return chosen


class Delimited(Grid):
    """Arrow parses the blocks that hold nothing but data; any other block is looked at row by row."""

    def __init__(self, source: Source, expected: Collection[str] = ()) -> None:
        self.lines = Lines(source, expected)
        super().__init__(source, source.name, _filled_head(iter(self.lines)), expected)

    def rows(self, holding: str = "") -> Iterator[Sequence[Row]]:
        # A value is a whole cell only where no letter or digit touches it.
        text = re.escape(holding.partition('"')[0].encode())
        found = re.compile(rb"%b(?![\w.])(?<![\w.]%b)" % (text, text)).search
        return (self._parse(x) for x in self.lines.blocks() if not text or found(x.data))

    def _parse(self, *some: Block) -> list[Row]:
        return [row for block in some for row in self.lines.parse(block, self.layout.line)]

    def _body(self) -> Iterator[Block]:
        """The blocks, without the lines above the first row of data."""
        for block in self.lines.blocks(told=True):
            if (above := self.layout.line - block.line) > 0:
                row = next(self.lines.parse(block, self.layout.line), None)
                if row is None:
                    continue
                ends = re.finditer(rb"\r\n?|\n", block.data)
                start = next(islice(ends, row.line - block.line - 1, None)).end() if above else 0
                block = Block(block.data[start:], row.line, block.regular)
            yield block

    def pieces(self, places: Sequence[int]) -> Iterator[Piece]:
        few = {at: 2 * len({cells[at] for cells in self.sample}) < len(self.sample) for at in places}
        held: list[tuple[Block, Any]] = []

        def gathered() -> Iterator[Piece]:
            if held:
                import pyarrow as pa

                table = pa.concat_tables([part for _, part in held])
                again = partial(self._parse, *(block for block, _ in held))
                held.clear()
                yield Piece((), [table[str(at)] for at in places], again)

        for block, table in in_parallel(partial(self._by_arrow, few), self._body()):
            if table is None:
                yield from gathered()
                rows = self._parse(block)
                if rows and not block.data.endswith((b"\n", b"\r", b'"')):
                    self._refuse_cut_off(rows[-1])
                yield Piece(rows)
                continue
            held.append((block, table))
            # Each batch costs something for each of its distinct values, so many classes want long batches.
            brief = all(few.values()) and all(len(x.chunk(0).dictionary) < 500 for x in table.columns)
            rows_held, bytes_held = sum(len(x) for _, x in held), sum(len(x.data) for x, _ in held)
            if brief or rows_held > BLOCK or bytes_held > _MOST_HELD:
                yield from gathered()
        yield from gathered()

    def _by_arrow(self, few: dict[int, bool], block: Block) -> Any:
        """The block's columns, as dictionaries where they have `few` values. None asks for a closer look."""
        import pyarrow as pa
        from pyarrow import csv

        separator, data, alone = self.lines.separator, block.data, self.layout.width == 1
        last = data[-2000:].rstrip().splitlines() or [b""]
        if summary_word(last[-1].decode(errors="ignore").replace('"', "").split(separator)) is not None:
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
                    quote_char=self.lines.quotes and '"',
                    newlines_in_values=True,
                    ignore_empty_lines=not alone,
                ),
                csv.ConvertOptions(
                    check_utf8=False,
                    include_columns=[str(at) for at in few],
                    column_types={str(at): words if few[at] else pa.string() for at in few},
                ),
            )
        except pa.ArrowInvalid:
            return None
        if not table.num_rows or any(column.num_chunks > 1 for column in table.columns):
            return None
        if (
            separator == "\t"
            and b'"' in data
            and data.count(b"\t") > table.num_rows * (self.layout.width - 1)
        ):
            return None
        values = [
            x.chunk(0).dictionary if few[at] else x.chunk(0) for at, x in zip(few, table.columns, strict=True)
        ]
        return None if self._hides_other_rows(data, dict(zip(few, values, strict=True))) else table

    def _hides_other_rows(self, data: bytes, values: dict[int, Any]) -> bool:
        """Whether a block may hold a blank row or the header again. Its values mostly rule that out."""
        separator, width = re.escape(self.lines.separator), self.layout.width
        blank = rf'[\r\n][ \t"{separator}]{"*" if width == 1 else "+"}(?:\r|(?<!\r)\n)'
        if all(map(_may_be_blank, values.values())) and re.search(blank.encode(), b"\n" + data):
            return True
        if self.repeat is None:
            return False
        names = ["", *self.repeat][-width:]  # R's row names have no name
        if not all(
            name.encode() in bytes(values[at].buffers()[2]) for at, name in enumerate(names) if at in values
        ):
            return False
        return (
            re.search(rf'[" ]*{separator}[" ]*'.join(map(re.escape, names[-2:])).encode(), data) is not None
        )

    def _refuse_cut_off(self, row: Row) -> None:
        if len(row.cells) != self.layout.width:
            return
        cell = row.cells[-1].strip()
        others = [cells[-1] for cells in self.sample[:-1]]
        if is_cut_off(cell, others) and not self._occurs(cell, row.line):
            raise InputError(
                f"{self.name}, line {row.line:,}, looks cut off: it ends in {quote(cell)}, which no other "
                "row has, and has no line end. If the line is whole, add one."
            )


def _may_be_blank(strings: Any) -> bool:
    """Whether any of these Arrow strings is empty or ends in a space."""
    _, offsets, letters = strings.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(strings) + 1)
    if (offsets[1:] == offsets[:-1]).any():
        return True
    return bool((np.frombuffer(letters, np.uint8)[offsets[1:] - 1] <= 32).any())
