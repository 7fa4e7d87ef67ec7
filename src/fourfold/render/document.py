"""What a result says, as blocks of plain text. Each format escapes and lays them out in its own way."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..metrics.formula import Tree


class Heading(NamedTuple):
    text: str


class Text(NamedTuple):
    """`tone` is "lead" for the verdict, "quiet" for small print, or "pass", "fail" or "inconclusive"."""

    text: str
    tone: str = ""


class Points(NamedTuple):
    """A list. With the tone "finding", the first sentence of each item is its headline."""

    items: Sequence[str]
    tone: str = ""


class Cell(NamedTuple):
    """`aside` is an interval or a remark. `numbers` is (value,) or (value, low, high), for sorting and bars."""

    text: str
    aside: str = ""
    tone: str = ""
    numbers: tuple[float, ...] = ()


Row = Sequence[Cell | str]


class Table(NamedTuple):
    """The first `left` columns hold words, and the rest numbers. `over` spans the number columns' headers.

    Where each row is about a cell of the matrix, `cells` has its (truth, pred), so that a page can point to it.
    A row about a class has that class's own cell.
    """

    header: Sequence[str]
    rows: Sequence[Row]
    foot: Sequence[Row] = ()
    left: int = 1
    over: str = ""
    sortable: bool = False
    cells: Sequence[tuple[int, int]] = ()


class Step(NamedTuple):
    """A formula, with its names shown as `words` has them."""

    tree: Tree
    words: Mapping[str, str]


class Working(NamedTuple):
    """name = step = step = result, and what that means."""

    name: str
    steps: Sequence[Step]
    result: str
    says: str = ""


class Line(NamedTuple):
    """`low` and `high` bound a band around the line. `scattered` points are not joined."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    guide: bool = False
    low: Sequence[float] = ()
    high: Sequence[float] = ()
    scattered: bool = False


class Chart(NamedTuple):
    """Lines over two axes. `ticks` are (position, text) for x and for y, and their ends are the limits."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    ticks: tuple[Sequence[tuple[float, str]], Sequence[tuple[float, str]]]
    dots: bool = False
    key: str = ""
    wide: bool = False


class Widget(NamedTuple):
    """A part of a page that only HTML can show: a macro of the page's template, and what it needs."""

    macro: str
    data: Mapping[str, Any]


def charts_widget(*charts: Chart) -> Widget:
    """Charts side by side, as far as the screen allows."""
    return Widget("charts", {"charts": charts})


class ForClasses(NamedTuple):
    """A block that a page shows while one of these classes is positive or, with `others`, while none of them is."""

    block: Block
    classes: tuple[int, ...]
    others: bool = False


Block = Heading | Text | Points | Table | Working | Widget | ForClasses


class Document(NamedTuple):
    title: str
    blocks: Sequence[Block]


def as_cell(cell: Cell | str) -> Cell:
    return cell if isinstance(cell, Cell) else Cell(cell)
