"""How a delimited file separates and quotes its cells, and its rows as the csv module reads them."""

from __future__ import annotations

import contextlib
import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ...core import limits
from ..numbers import is_number
from ..roles.usual_names import is_role, is_score
from ..table import SAMPLE
from .layout import Row, is_blank, named_row, trimmed, usual_width
from .options import WHITESPACE
from .printed_frames import is_printed_frame
from .streams import Source, line_ends

ONE_COLUMN = "\x1f"  # a separator that no file uses


class BadQuote(Exception):
    """A quote in the row on `line` is not properly closed. `rest` is that row, if more text could close it."""

    def __init__(self, line: int, rest: str = "") -> None:
        self.line, self.rest = line, rest


class Dialect(NamedTuple):
    """`quoted` is false where a quote is a character like any other, as in many text corpora."""

    separator: str
    quoted: bool = True

    def rows(self, text: str, line: int = 1) -> Iterator[Row]:
        """The rows of text that starts on `line`. An empty line has no cells."""
        if csv.field_size_limit() <= len(text):
            csv.field_size_limit(len(text) + 1)
        lines = io.StringIO(text, newline="")
        # The extra line shows whether the text ends inside quotes, which would swallow it.
        reader = self._reader(chain(lines, ["\n"]))
        last, done, start = line_ends(text) + (not text.endswith(("\n", "\r"))), 0, 0
        for cells in reader if text else ():
            if done == last:
                return
            if reader.line_num > last:
                raise BadQuote(line + done, text[start:])
            end = lines.tell()
            if reader.line_num > done + 1 and not self._spans_lines(text[start:end], len(cells)):
                raise BadQuote(line + done)
            yield Row(line + done, [] if len(cells) < 2 and text[start:end].isspace() else cells)
            done, start = reader.line_num, end

    def _reader(self, lines: Iterator[str], strict: bool = False) -> Any:
        if self.separator == WHITESPACE:
            lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
        return csv.reader(
            lines,
            delimiter=" " if self.separator == WHITESPACE else self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.separator != " ",
            strict=strict,
        )

    def _spans_lines(self, record: str, width: int) -> bool:
        """Whether these lines are one row, as opposed to several that a stray quote has swallowed."""
        lines = io.StringIO(record if self.separator == " " else re.sub('" +', '"', record), newline="")
        try:
            list(self._reader(lines, strict=True))
        except csv.Error:
            return False
        return self.separator not in "\t " or any(
            line.count(self.separator) != width - 1 for line in re.split(r"[\r\n]+", record.strip("\r\n"))
        )

    def is_row(self, line: str, width: int) -> bool:
        """Whether the line is empty, or has so many cells and closes every quote that it opens."""
        try:
            return all(len(cells) in (0, width) for _, cells in self.rows(line))
        except BadQuote:
            return False

    def first_rows(self, text: str) -> list[Row]:
        """The first filled rows of text that may stop anywhere."""
        rows: list[Row] = []
        with contextlib.suppress(BadQuote):
            rows.extend(islice((row for row in self.rows(text[:120_000]) if not is_blank(row.cells)), 80))
        return trimmed(rows)


def find_dialect(source: Source, expected: Collection[str], separator: str | None) -> tuple[Dialect, bool]:
    """The file's dialect, and whether its first line only declares the separator, as Excel's `sep=;` does."""
    start = b""
    for data in source.text():
        start += data
        if line_ends(start) > SAMPLE or len(start) > limits.LINE_BYTES:
            break
    text = start[:120_000].decode(errors="ignore")  # it has been checked, but may end inside a character
    if "\0" in text[:4] or text.count("\0", 0, 200) > 20:
        raise source.undecodable(1)
    if not start.strip(b" \t\r\n,;|"):
        return Dialect(","), False
    declared = re.match(r'"?sep=([\t -!#-/:-@|])"?[,;\t]*(?=[\r\n])', text, re.IGNORECASE)
    lines = [line for line in re.split(r"[\r\n]+", text, maxsplit=SAMPLE)[:-1] if line]
    if separator is None and not declared and _ignores_quotes(lines, "\t") and not text.startswith('"'):
        return Dialect("\t", quoted=False), False
    separator = separator or (declared[1] if declared else _separator(text, expected))
    if separator == ONE_COLUMN and _is_spaced(lines, expected):
        separator = " "
    elif separator == ONE_COLUMN and is_printed_frame(source.name, text.splitlines()[:SAMPLE], expected):
        separator = WHITESPACE
    if separator in (" ", WHITESPACE):  # R quotes its text; in a corpus, a quote is a token
        return Dialect(separator, re.search(r'"[^"\s][^"\r\n]*"', text) is not None), bool(declared)
    return Dialect(separator, separator != "\t" or not _ignores_quotes(lines, "\t")), bool(declared)


def _ignores_quotes(lines: list[str], separator: str) -> bool:
    """Whether every line is a whole row, which would not be so if quotes were read as quoting."""
    widths = {line.count(separator) + 1 for line in lines}
    if len(widths) != 1 or widths == {1} or not any('"' in line for line in lines):
        return False
    try:
        return len({len(cells) for _, cells in Dialect(separator).rows("\n".join(lines))}) > 1
    except BadQuote:
        return True


def _separator(text: str, expected: Collection[str]) -> str:
    """The separator under which the first rows name the columns looked for, or else are most alike."""
    best, chosen = (False, 0.0, False), ONE_COLUMN
    for separator in filter(text.__contains__, "\t;,|"):
        if not (rows := Dialect(separator).first_rows(text)):
            continue
        width, alike = usual_width(rows)
        first = rows[0].cells
        if len(first) == 1 and (is_role(first[0]) or is_score(first[0])) and len(first[0].split()) < 3:
            # Under a lone name, separators belong to the values ('0,75', 'cat|dog'), but for R's row names.
            alike *= text.startswith('"') and text.partition("\n")[2].startswith('"1"')
        share = alike / len(rows) if width > 1 else 0.0
        if share < 0.5:
            share = 0.25 * (len(first) > 1 and len(rows) < 5)
        score = (named_row(rows, expected) is not None, share, separator in "\t;" and share == 1)
        if score > best:
            best, chosen = score, separator
    return chosen


def _is_spaced(lines: list[str], expected: Collection[str]) -> bool:
    """Whether single spaces separate the cells, as in R's write.table, numpy.savetxt and CoNLL files."""
    if not lines or any("  " in line or line != line.strip() for line in lines):
        return False
    rows = [Row(0, line.replace('"', "").split(" ")) for line in lines]
    width, alike = usual_width(rows)
    if named_row(rows[:1], expected) is not None:
        return width >= len(rows[0].cells)
    numbers = all(is_number(cell) for _, cells in rows for cell in cells)
    # A list of labels can have as many words on every line too, but it repeats a few lines.
    tokens = width > 2 and 4 * len(set(lines)) > len(lines) > 3
    by_position = any(name.isdecimal() and int(name) for name in expected)
    return width > 1 and (by_position or (alike == len(rows) > 1 and (numbers or tokens)))
