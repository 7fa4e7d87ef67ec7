"""Finding a matrix among lines of cells, with titles and remarks around it.

The same classes stand on both axes, so the labels are the line and the column that share the most.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from ...core import labels as rules
from ...core.errors import InputError
from ..numbers import is_number
from .crosstab import Crosstab
from .headings import bare_label, is_metric, title_role

_WHOLE = re.compile(r"\d+(,\d{3})*")
# What a cell has beside its count or label: '84 (91.3%)', '84 (TP)', 'TP = 84', '**cat**'.
_TRIMMING = re.compile(
    r"(?<=\d)\s*\(([\d.,]+ ?%|[TF][PN])\)$|^[TF][PN] ?[=:] ?(?=\d)|^\*\*(?=\w)|(?<=\w)\*\*$"
)
_REMARK = re.compile(r".*[:：]|n|date|exported", re.I)


class Line(NamedTuple):
    """A line's number in its file, and its cells up to the last that is filled."""

    number: int
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Layout(NamedTuple):
    """Where a matrix is. `header` holds the labels of its columns, and `column` those of its rows.

    `fit` ranks the layouts of one text. It starts with the number of labels that the axes share.
    """

    fit: tuple[int, ...]
    body: list[Line]
    header: Line | None = None
    column: int | None = None

    @property
    def width(self) -> int:
        return max((len(line.cells) for line in [*self.body, self.header] if line), default=0)

    @property
    def short_line(self) -> Line | None:
        width = self.width
        return next((line for line in self.body if len(line.cells) < width), None)


def tidy(rows: Iterable[tuple[int, Sequence[str]]]) -> list[Line]:
    """The numbered rows without blank ones, rules of dashes, or marks around a cell."""
    lines = []
    for number, given in rows:
        cells = [x if x.isdecimal() else _TRIMMING.sub("", x.strip()) for x in given]
        while cells and not cells[-1]:
            cells.pop()
        if "".join(cells).strip("-=+:| \x1a"):
            lines.append(Line(number, cells))
    return lines


def find_layout(lines: list[Line]) -> Layout:
    """The matrix whose axes share the most labels, or else a block of numbers. Its body is empty if there is none."""
    layouts: list[Layout] = []
    for at, line in enumerate(lines):
        layouts += _headed_by(line, lines[at + 1 :])
        if _is_counts(line):
            break  # a header stands above all counts
    return max(layouts, key=lambda layout: layout.fit) if layouts else _unmatched(lines)


def _headed_by(header: Line, below: list[Line]) -> Iterator[Layout]:
    """Each layout in which this line and a column below it share labels."""
    if below and not _has_figures(below[0]):
        below = below[1:]  # pandas gives the title of the rows a line of its own
    if not below or not _has_figures(below[0]):
        return
    headers = [header]
    may_hold_title = len(header.cells) == 1 and bare_label(header.cells[0]) != header.cells[0]
    if header.cells[0] and len(header.cells) < len(below[0].cells) and not may_hold_title:
        headers.append(Line(header.number, ["", *header.cells]))  # R and pandas leave out the corner
    for head in headers:
        places = {_key(cell): x for x, cell in enumerate(head.cells) if cell}
        for column, corner in enumerate(head.cells):
            if is_number(corner) or not any(_key(x.at(column)) in places for x in below[:20]):
                continue
            body = list(takewhile(partial(_in_body, column, places), below))
            labels = [line.at(column) for line in body]
            shared = {places[key] for key in map(_key, labels) if key in places} - {column}
            if not any(is_number(line.at(x)) for x in shared for line in body):
                continue
            if all(is_number(head.cells[x]) for x in shared) and not title_role(corner):
                # A count can equal a label by chance, so numbers must stand where labels do.
                ascending = labels == rules.sort(set(labels))
                if column > min(shared) or (len(shared) == 1 and not ascending):
                    continue
            yield Layout((len(shared), head is header, not is_number(labels[0])), body, head, column)


def _unmatched(lines: list[Line]) -> Layout:
    """A run of lines of numbers, with any labels that stand before or above them."""
    numbers = [at for at, line in enumerate(lines) if _is_numbers(line)]
    if not numbers:
        return Layout((0, 0), [])
    start = next((at for at in numbers if _is_counts(lines[at])), numbers[0])
    while start and _is_numbers(lines[start - 1]) and len(lines[start - 1].cells) == len(lines[start].cells):
        start -= 1
    body = list(takewhile(_is_numbers, lines[start:]))
    left = min(next(x for x, cell in enumerate(line.cells) if cell) for line in body)
    header = lines[start - 1] if start and _could_head(lines[start - 1], body[0], left) else None
    # As pandas saves a frame with no index: its first line numbers the columns.
    index_left_out = body[0].cells[left:] == [str(x) for x in range(len(body) - 1)]
    if index_left_out or not body[0].at(left):
        header, body = body[0], body[1:]
    labelled = not is_number(body[-1].at(left)) or (header and not header.at(left))
    return Layout((0, _is_counts(body[-1]), len(body)), body, header, left if labelled else None)


def _could_head(line: Line, first: Line, left: int) -> bool:
    """Whether the line has a label over each column, and is no title."""
    full = len(line.cells) == len(first.cells) and all(line.cells[left + 1 :])
    alike = len({is_number(cell) for cell in line.cells[left:]}) == 1 or not is_number(first.at(left))
    return (
        full
        and (alike or not line.at(left))
        and not re.search(r"(?i)matrix|矩[陣阵]|[:：]$", " ".join(line.cells))
    )


def to_crosstab(lines: list[Line], layout: Layout, printed: bool, place: str) -> Crosstab:
    """The matrix that a layout describes. `place`, such as 'a.csv, line', starts a line's location in messages."""
    _, body, header, column = layout
    # Only between separators and under a header can a cell be told to be empty.
    if (printed or not header) and (short := layout.short_line):
        raise InputError(
            f"{place} {short.number:,}, is ragged: it has {len(short.cells)} cells, not {layout.width}."
        )
    # Unheaded columns before the labels hold the title of the rows, or row numbers.
    columns = [
        x
        for x in range(layout.width)
        if x != column
        and (
            (header and header.at(x))
            or (x > (-1 if column is None else column) and any(y.at(x) for y in body))
        )
    ]
    first, last = (header or body[0]).number, body[-1].number
    above = [line for line in lines if line.number < first]
    stray = [x.number for x in lines if not first <= x.number <= last and _is_counts(x)]
    if header and column is not None:
        unread = [x for x in lines if x.number > last and x.at(column) in filter(None, header.cells)]
        stray += [x.number for x in unread if _is_counts(x, least=1)]
        # Another column of the header's labels belongs to a second matrix, beside the first.
        words = {cell for cell in header.cells if not is_number(cell)} - {"", *(x.at(column) for x in body)}
        stray += [first for x in columns if len(words.intersection(line.at(x) for line in body)) > 1]
    return Crosstab(
        [[line.at(x) for x in columns] for line in body],
        None if column is None else [line.at(column) for line in body],
        header and [header.at(x) for x in columns],
        _titles(lines, layout, above[-1] if above else Line(0, []), printed),
        text=True,
        caption=" ".join(cell for line in [*above[-3:], *filter(None, [header])] for cell in line.cells),
        stray=f"{place} {stray[0]:,}" if stray else None,
    )


def _titles(lines: list[Line], layout: Layout, above: Line, printed: bool) -> tuple[str | None, str | None]:
    """The titles of the rows and of the columns, by where they stand."""
    _, body, header, column = layout
    if header is None or column is None:
        return None, None
    corner = header.at(column)
    if "\\" in corner:
        return corner.partition("\\")[::2]
    below = [line for line in lines if header.number < line.number < body[0].number]
    beside = _title(cell for line in [*below, header, *body] for cell in line.cells[:column])
    over = _title([" ".join(above.cells)] if printed else above.cells[column + 1 :])
    if below and corner:
        return _title(below[0].cells), corner
    if printed:  # alone, the corner names the rows in R and the columns in pandas
        return (_title(x for line in below for x in line.cells) or corner, over) if over else (None, None)
    before = _title(above.cells[: column + 1])
    down = beside or _title([corner, *(cell for line in below for cell in line.cells)])
    return (down, over or before) if down else (over and before, over)


def _title(cells: Iterable[str]) -> str | None:
    return next(filter(title_role, cells), None)


def _key(cell: str) -> str:
    """What two spellings of a label have in common."""
    return cell if cell.isdecimal() or not cell else rules.look(bare_label(cell))


def _has_figures(line: Line) -> bool:
    return any(map(is_number, line.cells))


def _in_body(column: int, labels: dict[str, int], line: Line) -> bool:
    """Whether the line continues the table. One in doubt does, so that it is refused rather than lost."""
    label, rest = line.at(column), [cell for x, cell in enumerate(line.cells) if cell and x != column]
    if _key(label) in labels:
        return True
    remark = len(rest) == 1 and _REMARK.fullmatch(label)
    return not remark and ":" not in rest and 2 * sum(map(is_number, rest)) >= len(rest) > 0


def _is_numbers(line: Line) -> bool:
    """Whether the line is two numbers or more, after at most a label."""
    filled = [cell for cell in line.cells if cell]
    figures = filled[not is_number(filled[0]) :]
    return len(figures) > 1 and 2 * sum(map(is_number, figures)) > len(figures)


def _is_counts(line: Line, least: int = 2) -> bool:
    """Whether the line is `least` whole numbers or more, after at most a label that is no metric."""
    filled = [cell for cell in line.cells if cell]
    figures = filled[not is_number(filled[0]) :]
    return len(figures) >= least and all(map(_WHOLE.fullmatch, figures)) and not is_metric(filled[0])
