"""Tables whose columns are lined up with spaces, as pandas and R print a frame."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ...core.errors import InputError
from .layout import Row, is_blank, named_row, usual_width

_FIX = "Save the frame itself, as with .to_csv(), or pass it as data=."
_INDEXED = re.compile(r"(\d+)  +\S")
_SHORTENED = re.compile(r"\.{2,3}( +\.\.\.)+|\[\d+ rows x \d+ columns\]|.* \\|.*\S{40}\.\.\.( .*)?")
_DECORATED = re.compile(r"(Name: .*, )?(Length: \d+, )?dtype: \w+.*|shape: \([\d_, ]+\)|# A tibble: .*")


def is_printed_frame(name: str, text: Sequence[str], expected: Collection[str]) -> bool:
    """Whether runs of spaces separate the cells of these first lines. A print that is not whole is refused."""
    lines = {at: line.strip() for at, line in enumerate(text, 1) if not is_blank([line])}
    if not any("  " in line or line.startswith(" ") for line in text):
        return False
    rows = [Row(at, line.split()) for at, line in lines.items()]
    top = named_row(rows, expected)
    index = [found[1] for found in map(_INDEXED.match, lines.values()) if found]
    indexed = len(set(index)) == len(index) > len(lines) / 2
    for at, line in lines.items():
        if _DECORATED.fullmatch(line) or (_SHORTENED.fullmatch(line) and (indexed or top is not None)):
            raise InputError(
                f"{name} is a frame or Series as it is printed for a screen (see line {at:,}), which can leave out "
                f"rows, columns and the ends of values. {_FIX}"
            )
    if top is None:
        return indexed and len({len(cells) for _, cells in rows[1:]}) == 1
    header, *body = rows[top:]
    if usual_width(body)[0] < len(header.cells) and "  " not in lines[header.line] and not indexed:
        return False
    for row in body:
        if len(row.cells) != len(body[0].cells) or not _lines_up(text[row.line - 1], text[header.line - 1]):
            raise InputError(
                f"{name} has its columns set apart with spaces, but the words on line {row.line:,} do not line up "
                f"with the names on line {header.line:,}, as when a name or a value is empty or has a space in it. "
                f'{_FIX} If each word is one cell, pass sep="whitespace".'
            )
    return True


def _lines_up(line: str, header: str) -> bool:
    """Whether each word starts where its name does or, after any index, ends there.

    Ends are counted from the right, since a pasted header can lose its indent.
    """
    words, names = (list(re.finditer(r"\S+", text)) for text in (line, header))
    ends, name_ends = [len(line) - x.end() for x in words], [len(header) - x.end() for x in names]
    return name_ends in (ends, ends[1:]) or [x.start() for x in words] == [x.start() for x in names]
