"""The last rows of a table that are unlike those above them, and so are checked for being totals."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from ...core.labels import DASHES
from ..numbers import is_number, parse_number

TOTAL_WORDS = r"totals?|sums?|summe|gesamt|totaal|totale|итого"
CHINESE_TOTAL_WORDS = r"[合總总小][計计]|[總总][和數数]|加總"
METRIC_WORDS = (
    r"mean|average|accuracy|precision|recall|sensitivity|specificity|f1|[pn]pv|kappa"
    r"|平均|[精準准正][確确]率|召回率"
)

_TOTAL = rf"(.{{1,60}}[ _-])?(sub)?totals?|{TOTAL_WORDS}|.{{0,60}}({CHINESE_TOTAL_WORDS})"
_OTHER = rf"overall|all|count|n|avg|(in)?correct|right|wrong|errors?|{METRIC_WORDS}"
_SUFFIX = r"([ _-]\w+)?( ?\(.*\))?[:：]?"
_CAPTION = re.compile(f"(?:(?P<sum>{_TOTAL})|{_OTHER}){_SUFFIX}")
_REMARK = re.compile(
    r"(source|notes?|[資资]料[來来]源|[備备]?[註注]) ?[:：].+|(generated|exported|printed) (by|on|at|from) .+"
)
_ROW_COUNT = re.compile(r"\(?(\d+) ?(rows?|records|items|cases|筆|条)( affected)?\)?")
_RATIO = re.compile(r"(\d{1,15}) ?/ ?([1-9]\d{0,14})")

MOST_ROWS = 12
"""How many of the last rows can be totals."""

ENOUGH_ROWS = 10
"""With fewer rows above it, a new class can equal their count or their sum by chance."""


class Figure(NamedTuple):
    """A number as printed: its possible values, and half a unit of its last decimal."""

    values: tuple[float, ...]
    rounding: float


class Suspect(NamedTuple):
    """A row that may be no data.

    `doubtful` says that it is refused unless it is proved to be totals. `plain` says that its figures are
    like any others of their columns, so that only a sum proves it. `novel` are the columns whose cells
    make it a suspect only as long as no row of data has them too.
    """

    cells: Sequence[str]
    doubtful: bool = False
    plain: bool = False
    novel: Sequence[int] = ()


def as_text(value: Any) -> str:
    """A cell of any source as a CSV file would hold it."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float):
        return "" if value != value else str(value).removesuffix(".0")
    return str(value).strip()


def is_caption(cell: str) -> bool:
    """Whether the cell reads like 'Total', 'cat Total', 'Mean' or '(40 rows)'."""
    return (
        len(cell) < 80
        and not cell.isdecimal()
        and bool(_CAPTION.fullmatch(cell.lower()) or _ROW_COUNT.fullmatch(cell))
    )


def _names_a_sum(cell: str) -> bool:
    return bool((found := _CAPTION.fullmatch(cell.lower())) and found["sum"])


def names_a_summary(cell: str) -> bool:
    """Whether the cell reads like 'Total', '(40 rows)' or 'Source: ...', which even alone is hardly a class."""
    return _names_a_sum(cell) or bool(_ROW_COUNT.fullmatch(cell) or _REMARK.fullmatch(cell.lower()))


def figures_in(cells: Sequence[str]) -> dict[int, Figure]:
    """The row's figures, by column."""
    return {at: figure for at, cell in enumerate(cells) if (figure := _figure(cell))}


def _figure(cell: str) -> Figure | None:
    if counted := _ROW_COUNT.fullmatch(cell):
        cell = counted[1]
    if ratio := _RATIO.fullmatch(cell):
        return Figure((int(ratio[1]) / int(ratio[2]),), 0.0)
    if not is_number(cell) or (value := parse_number(cell)) is None:
        return None
    decimals = re.search(r"[.,](\d*[1-9]\d*)", cell)
    rounding = 0.5 * 10.0 ** -len(decimals[1]) if decimals else 0.5 * cell.endswith("%")
    grouped = parse_number(cell.replace(".", ","), thousands=True) or value
    return Figure((value, grouped), rounding / 100 if cell.endswith("%") else rounding)


class _Column:
    """What a column holds in the rows above those in question."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells, self.filled = cells, set(cells) - {""}

    @cached_property
    def numbers(self) -> list[float]:
        return [figure.values[0] for figure in map(_figure, self.filled) if figure]

    @property
    def is_numeric(self) -> bool:
        return 0 < len(self.numbers) == len(self.filled)

    @cached_property
    def is_whole(self) -> bool:
        return all(number.is_integer() for number in self.numbers)

    def is_outlier(self, value: float) -> bool:
        """Whether the value is too large to be just a further numbered class."""
        size = len(self.cells)
        early = _Column(self.cells[: max(size // 2 + 1, size - MOST_ROWS)])  # later rows may be totals too
        return value > max(2 * max(early.numbers, default=0), max(self.numbers, default=0) + 1)

    def is_other_kind(self, value: float) -> bool:
        """A number among words, or a fraction among whole numbers."""
        return not self.numbers or (self.is_whole and not value.is_integer())


def may_end_in_totals(labels: Sequence[Sequence[str]]) -> bool:
    """Whether the last cells of the label columns could be totals. This cheap test spares most tables the proof."""
    last = [(cells[-1], _Column(cells[:-1])) for cells in labels if cells[-1] not in ("", *DASHES)]
    new = [(cell, column) for cell, column in last if cell not in column.filled or is_caption(cell)]
    if not new:
        return not last
    if any(is_caption(cell) or _REMARK.fullmatch(cell.lower()) for cell, _ in new):
        return True
    values = [(figure.values[0], column) for cell, column in new if (figure := _figure(cell))]
    words = any(column.is_numeric and not _figure(cell) for cell, column in new)
    few = len(labels[0]) < 100
    return any(few or words or x.is_other_kind(value) or value > max(x.numbers) for value, x in values)


def may_hold_totals(labels: Sequence[str]) -> bool:
    """Whether a column's distinct labels include a caption, or a number that stands out from the others."""
    numbers = [int(cell) for cell in labels if cell.isdecimal() and len(cell) < 19]
    return max(numbers, default=0) >= max(ENOUGH_ROWS, 2 * len(numbers)) or any(map(is_caption, labels))


def find_suspects(rows: Sequence[Sequence[str]], labels: Sequence[int]) -> dict[int, Suspect]:
    """The suspects among a table's last `rows`, by their position there. `labels[0]` is the truth."""
    filled = [at for at, cells in enumerate(rows) if any(cells)]
    last = filled[max(len(filled) - MOST_ROWS, (len(filled) + 1) // 2) :]
    found: dict[int, Suspect] = {}
    for at in reversed(last):
        # Other rows with a caption may be totals too, so they do not show what the data is like.
        above = [rows[row] for row in filled if row < at and not any(map(is_caption, rows[row]))]
        suspect = (
            _judge(rows[at], above, labels) if above and not _is_numbered(rows[: at + 1], labels) else None
        )
        if suspect is not None:
            found[at] = suspect
        elif any(rows[at][label] for label in labels):
            break
    return found


def _is_numbered(rows: Sequence[Sequence[str]], labels: Sequence[int]) -> bool:
    """Whether a column numbers the rows, the last one too, which makes that a row of data."""
    columns = (cells for at, cells in enumerate(zip(*rows, strict=True)) if at not in labels)
    whole = (list(map(int, cells)) for cells in columns if all(x.isdecimal() and len(x) < 19 for x in cells))
    return any(numbers == list(range(numbers[0], numbers[0] + len(rows))) for numbers in whole)


def _judge(cells: Sequence[str], above: Sequence[Sequence[str]], labels: Sequence[int]) -> Suspect | None:
    """The row as a suspect, or None if it is like the rows `above`."""
    columns = [_Column(column) for column in zip(*above, strict=True)]
    values = {at: figure.values[0] for at, figure in figures_in(cells).items()}
    captions = [at for at, cell in enumerate(cells) if is_caption(cell)]
    words = [at for at in labels if at not in values and cells[at] not in ("", *DASHES)]
    if any(cells[at] in columns[at].filled for at in words):
        return None
    long = len(above) >= ENOUGH_ROWS
    if not values:
        alone = words == [labels[0]] and sum(map(bool, cells)) == 1
        remark = alone and (
            _REMARK.fullmatch(cells[words[0]].lower())
            or (captions and columns[words[0]].is_numeric)
            or (long and _names_a_sum(cells[words[0]]))
        )
        return Suspect(cells, doubtful=True, novel=words) if remark else None
    classes = [at for at in labels if at in values and columns[at].is_whole]
    new = [at for at in classes if cells[at] not in columns[at].filled]
    if (classes and not new) or (len(words) > 1 and not long):
        return None
    leading = next(at for at, cell in enumerate(cells) if cell)
    other_kind = any(columns[at].is_other_kind(values[at]) for at in new) or bool(
        new and leading not in values and columns[leading].is_numeric
    )
    novel = [*new, *words, *captions]
    if captions:
        foreign = bool(new) or any(
            at in captions or columns[at].is_other_kind(value) or value > 2 * max(columns[at].numbers) + 1
            for at, value in values.items()
        )
        metric = len(words) == 1 and words[0] in captions and not _names_a_sum(cells[words[0]])
        return Suspect(cells, (foreign or metric) and len(words) < 2, not (foreign or metric), novel)
    gap = any(not cell and at not in labels and all(columns[at].cells) for at, cell in enumerate(cells))
    fraction = any(not values[at].is_integer() for at in new)
    beyond = any(columns[at].is_outlier(values[at]) for at in new)
    if (new and gap) or fraction or (long and (other_kind or beyond)):
        return Suspect(cells, long and other_kind and new == classes, False, novel)
    return None
