"""A counted matrix in text or in a workbook."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from ...core.errors import InputError
from ..files.options import FileOptions
from ..files.streams import Source
from .crosstab import Crosstab
from .layout import Line, find_layout, tidy, to_crosstab
from .splitting import splittings

MOST_LINES = 5_000
MOST_BYTES = 32 << 20


def from_text(text: str, name: str, file: FileOptions) -> Crosstab:
    if len(text) > MOST_BYTES or max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise too_large(name)
    return _best(splittings(text, file.get("sep")), name, "line")


def from_workbook(source: Source, file: FileOptions) -> Crosstab:
    """The matrix on the sheet asked for, or else on the first sheet that has one."""
    from ..files.workbooks import Cells, Workbook

    book = Workbook(source)
    refusals, titles = [], book.choices(file.get("sheet"))
    for title in titles:
        try:
            cells = Cells(book, title)
            lines = tidy(islice((row for row in cells if any(row[1])), MOST_LINES + 1))
            if len(lines) > MOST_LINES:
                raise too_large(cells.name)
            found = _best([(lines, False)], cells.name, "row")
            return found.noting("sheet_taken", sheet=title) if len(titles) > 1 else found
        except InputError as error:
            refusals.append(error)
    raise refusals[0] if refusals else InputError(f"{source.name} is empty.")


def _best(ways: Iterable[tuple[list[Line], bool]], name: str, unit: str) -> Crosstab:
    """The matrix under the separator whose axes share the most labels. Spaces lose if they leave a line ragged."""
    layouts = [(find_layout(lines), lines, printed) for lines, printed in ways]
    labelled = [way for way in layouts if way[0].fit[0]]
    unbroken = [way for way in labelled if not (way[2] and way[0].short_line)]
    layout, lines, printed = max(unbroken or labelled or layouts, key=lambda way: way[0].fit)
    if not layout.body:
        raise InputError(
            f"{name} holds no table of counts. For a file with one example a row, leave out rows=."
        )
    return to_crosstab(lines, layout, printed, f"{name}, {unit}")


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} is past the limit for a table of counts ({MOST_LINES:,} lines, {MOST_BYTES >> 20} MiB). "
        "For one example a row, leave out rows=; for one cell a row, use count=."
    )
