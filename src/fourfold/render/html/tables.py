"""The rows of a table as HTML. They are most of a large page, and a template takes several times as long."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from markupsafe import Markup, escape

from ..document import Cell, Row, Table, as_cell
from ..locale import visible


def table_rows(table: Table, rows: Sequence[Row], places: Sequence[tuple[int, int]], live: bool) -> Markup:
    """Each row links to its cell of the matrix, if it is in `places`. `live` rows are for a page with scripts."""
    columns = [_column(table, at, live) for at in range(len(table.header))]
    lines = []
    for at, row in enumerate(rows):
        cells = [
            _cell(as_cell(cell), *column, live, places[at] if places and not position else None)
            for position, (cell, column) in enumerate(zip(row, columns, strict=True))
        ]
        lines.append(f"<tr>{''.join(cells)}</tr>\n")
    return Markup("".join(lines))


@lru_cache(1024)
def _literal(text: str) -> str:
    return str(escape(visible(text)))


def _column(table: Table, at: int, live: bool) -> tuple[str, str, str]:
    """The tag, class and attributes of a column's cells. A row that is laid out as a card shows each `data-title`."""
    title = table.header[at]
    if at == 0 and table.left <= 1 and not table.over:
        title = ""
    elif table.over and 0 < at < len(table.header) - 1:
        title = f"{table.over} {title}"
    attributes = ' scope="row"' * (at == 0) + f' data-title="{_literal(title)}"' * bool(live and title)
    return "td" if at else "th", "words" * (at < table.left), attributes


def _cell(cell: Cell, tag: str, kind: str, attributes: str, live: bool, place: tuple[int, int] | None) -> str:
    content = _literal(cell.text)
    if place:
        content = f'<a href="#matrix" data-locate="{place[0]},{place[1]}">{content}</a>'
    if cell.aside:
        content += f" <small>{_literal(cell.aside)}</small>"
    if kind or cell.tone:
        attributes += f' class="{kind} {_literal(cell.tone)}"'
    if live and cell.numbers and cell.numbers[0] == cell.numbers[0]:
        attributes += f' data-v="{cell.numbers[0]:.7g}"'.replace("inf", "Infinity")
        content += _bar(cell)
    return f"<{tag}{attributes}>{content}</{tag}>"


def _bar(cell: Cell) -> str:
    """Where a share and its interval lie between 0 and 1."""
    if len(cell.numbers) != 3 or cell.tone == "change" or not all(0 <= x <= 1 for x in cell.numbers):
        return ""
    return '<i class="bar" style="--v:{:.3f};--l:{:.3f};--h:{:.3f}"></i>'.format(*cell.numbers)
