"""A document as terminal text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from . import formulas
from .document import Block, Cell, Document, Heading, Points, Table, Text, Working, as_cell
from .locale import visible
from .wrapping import shorten

_STYLES = {
    "heading": "1",
    "lead": "1",
    "quiet": "2",
    "right": "1;34",
    "wrong": "33",
    "finding": "33",
    "pass": "1;32",
    "fail": "1;31",
    "inconclusive": "1;33",
}
# A line may break after a space or a Chinese character, but not before closing punctuation.
_WORD = re.compile(
    r"[「（]*(?:[\u3400-\u9fff]|[^\s\u3000-\u303f\u3400-\u9fff\uff01-\uff1f]+|\S)[，。、；：？！」）]* *| +"
)
_WIDEST_NAME = 48


def to_text(document: Document, colour: bool = False, width: int = 80) -> str:
    terminal = _Terminal(colour, width)
    lines = [terminal.paint(line, "heading") for line in wrap(document.title, width)]
    before: Block = Heading("")
    for block in document.blocks:
        joined = isinstance(before, Heading) or (isinstance(block, Text) and block.tone == "quiet")
        lines += [*([] if joined and not isinstance(block, Heading) else [""]), *terminal.block(block)]
        before = block
    return "\n".join(lines)


def wrap(text: str, width: int, first: str = "", rest: str = "") -> list[str]:
    lines, line = [], first
    for word in _WORD.findall(visible(text)):
        if cell_len(line + word.rstrip()) > width and line not in (first, rest):
            lines.append(line.rstrip())
            line = rest
        line += word
    return [*lines, line.rstrip()]


class _Terminal:
    def __init__(self, colour: bool, width: int) -> None:
        self.colour, self.width = colour, width

    def paint(self, text: str, tone: str) -> str:
        return (
            f"\x1b[{_STYLES[tone]}m{text}\x1b[0m"
            if self.colour and tone in _STYLES and text.strip()
            else text
        )

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading(text):
                yield from (self.paint(line, "heading") for line in wrap(text, self.width))
            case Text(text, tone):
                yield from (self.paint(line, tone) for line in wrap(text, self.width))
            case Points(items, tone):
                for item in items:
                    first, *rest = wrap(item, self.width, "  ", "  ")
                    yield from [self.paint("!" if tone == "finding" else "-", tone) + first[1:], *rest]
            case Working():
                yield from self.working(block)
            case Table():
                yield from self.table(block)

    def working(self, working: Working) -> Iterator[str]:
        first, *rest = map(visible, formulas.parts(working, formulas.TEXT))
        line = " = ".join([first, *rest])
        # One line reads best, and is worth a little overhang.
        if cell_len(line) <= self.width + 20:
            yield line
        else:
            yield from [first, *(line for part in rest for line in wrap(part, self.width, "  = ", "      "))]
        if working.says:
            yield from (self.paint(line, "quiet") for line in wrap(working.says, self.width, "  ", "  "))

    def table(self, table: Table) -> Iterator[str]:
        body = [[as_cell(cell) for cell in row] for row in (*table.rows, *table.foot)]
        columns = [
            self.column(title, [row[at] for row in body], at < table.left)
            for at, title in enumerate(table.header)
        ]
        if table.over:
            indent = sum(width + 2 for width, _ in columns[: table.left])
            yield " " * indent + self.paint(visible(table.over), "quiet")
        for at, row in enumerate(zip(*(lines for _, lines in columns), strict=True)):
            if at or any(table.header):
                yield "  ".join(row).rstrip()

    def column(self, title: str, cells: Sequence[Cell], left: bool) -> tuple[int, list[str]]:
        """The column's width, and its header and cells padded to that. Asides line up after the values."""
        texts, asides = [visible(cell.text) for cell in cells], [visible(cell.aside) for cell in cells]
        short = [shorten(text, _WIDEST_NAME) for text in texts]
        if len(set(short)) == len(set(texts)) and not any(cell.tone == "prose" for cell in cells):
            texts = short
        title = visible(title)
        aside_width = max((cell_len(aside) + 1 for aside in asides if aside), default=0)
        width = max(cell_len(title), max(map(cell_len, texts), default=0) + aside_width)

        def pad(text: str, size: int, tone: str, left: bool) -> str:
            gap = " " * (size - cell_len(text))
            return self.paint(text, tone) + gap if left else gap + self.paint(text, tone)

        value_width = max(map(cell_len, texts), default=0) if aside_width else width
        lines = [
            pad(text, value_width, cell.tone, left)
            + (" " + pad(aside, width - value_width - 1, "quiet", True) if aside_width else "")
            for text, aside, cell in zip(texts, asides, cells, strict=True)
        ]
        if aside_width and not left:  # the header stands over the values
            title = pad(title, 0 if cells[0].numbers[2:] else value_width, "", False)
        return width, [pad(title, width, "quiet", left or bool(aside_width)), *lines]
