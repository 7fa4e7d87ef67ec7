"""What the last rows of a CSV file or a sheet are: data, totals, or a line that was cut off."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from .layout import is_number

TOTAL = re.compile(
    r"((grand|sub|row|col|column)[ _-]?)?(totals?|sums?|overall|gesamt|summe|totaal|totale|итого)"
    r"|[合總总小][計计]|總和|总和|總數|总数|加總",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    rf"({TOTAL.pattern}|average|avg|mean|accuracy|count|平均|[準准正][確确]率)"
    r"([ _(][\w ()%=]{1,24})? ?[:：]?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-–—]|\d+ ?/ ?\d+|=.*|\d+ (rows|records|items|cases|筆|条)")
MOST_ROWS = 8


def summary_word(cells: Sequence[str]) -> int | None:
    """Where 'Total' or its like is, in a row that holds only figures after it and nothing before."""
    filled = [(at, cell.strip()) for at, cell in enumerate(cells) if cell.strip()]
    if not filled or not _SUMMARY.fullmatch(filled[0][1]):
        return None
    return filled[0][0] if all(is_number(x) or _FIGURE.fullmatch(x) for _, x in filled[1:]) else None


def is_totals(cells: Sequence[str], sample: Sequence[Sequence[str]], occurs: Callable[[str], bool]) -> bool:
    """Whether a last row that has a summary word is unlike the rows of data.

    The word alone decides nothing, since a class or a text can be 'total'. `occurs` says whether a value is
    in any row of data.
    """
    word = summary_word(cells)
    if word is None or not sample:
        return False
    gaps = 0
    for at in range(len(sample[0])):
        cell = cells[at].strip() if at < len(cells) else ""
        column = [row[at] for row in sample if row[at]]
        numeric = bool(column) and all(map(is_number, column))
        if not cell:
            gaps += len(column) == len(sample)
        elif at == word:
            if numeric and not occurs(cell):
                return True
        elif column and _is_foreign(cell, column, numeric) and not occurs(cell):
            return True
    return gaps > 0 and not occurs(cells[word].strip())


def _is_foreign(figure: str, column: Sequence[str], numeric: bool) -> bool:
    """Whether a figure is no value of its column: a number among words, or a sum or mean among classes."""
    if not numeric:
        return not any(map(is_number, column))
    if not all(cell.isdecimal() and len(cell) < 19 for cell in column) or len(set(column)) == len(column):
        return False
    return not figure.isdecimal() or len(figure) > 18 or int(figure) > max(map(int, column))


def is_cut_off(cell: str, column: Sequence[str]) -> bool:
    """Whether a file's unterminated last cell is the start of one of its column's few values."""
    known = set(column)
    if not cell or is_number(cell) or cell in known or len(column) < 5 * len(known):
        return False
    return any(value.startswith(cell) for value in known)
