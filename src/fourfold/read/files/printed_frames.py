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
    if not any("  " in line or line != line.strip() for line in text):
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
    if usual_width(body)[0] < len(header.cells):
        return False
    for row in body:
        if len(row.cells) != len(body[0].cells) or not _fits(lines[row.line], lines[header.line]):
            raise InputError(
                f"{name} has its columns lined up with spaces, but the words on line {row.line:,} do not pair with "
                f"the names on line {header.line:,}: a name or a value is empty or has a space in it. {_FIX}"
            )
    return True


def _fits(line: str, header: str) -> bool:
    """Whether the line has a word for each name. With one more, the index, each must end where its name does."""
    ours, theirs = ([len(x) - found.end() for found in re.finditer(r"\S+", x)] for x in (line, header))
    return len(ours) == len(theirs) or ours[1:] == theirs
