"""The output of a group-by, in which each row stands for many, told from rows of single cases."""

from __future__ import annotations

from collections.abc import Hashable

from ...core.errors import InputError, quote
from ...core.mass import Array
from ..numbers import is_number
from ..opening import Bound
from ..roles.usual_names import is_id, word_set, words
from ..table import SAMPLE, Table

_COUNT = word_set("count counts cnt freq frequency n len size total num number 筆 次 數")
_SHARE = word_set("proportion pct percent percentage share")
_BESIDE = word_set(
    "of star rows cases samples records examples obs 1"
)  # 'count_star()', 'n_cases', 'count(1)'


def refuse_grouped_rows(bound: Bound, rows: Array) -> None:
    """Refuse an unused column of counts, where the other columns are categories and no combination repeats.

    `rows` are the sizes of the entries that were counted.
    """
    table, used = bound.table, bound.names.values()
    if table.paired or bound.names.keys() & {"pred", "count", "weight"} != {"pred"} or len(rows) < 2:
        return
    figures = [name for name in table.columns if name not in used and _holds_counts(table, name)]
    keys = [name for name in table.columns if name not in figures]
    if not figures or any(map(is_id, keys)):
        return
    if rows.max() == 1 if len(keys) == 2 else _is_grouped(table, keys, int(rows.sum())):
        option = "weight" if _SHARE.issuperset(words(figures[0])) else "count"
        raise InputError(
            f"No row occurs twice, beside a column {quote(figures[0])}, so these rows look already "
            f"counted. Name that column with {option}=, or drop it if each row is one case."
        )


def _holds_counts(table: Table, name: Hashable) -> bool:
    """Whether it is named as a count or a share, or 0 as pandas names the sizes of groups, and holds numbers."""
    found = set(words(name)) - _BESIDE
    named = (found and found <= _COUNT | _SHARE) or (name == "0" and "1" not in table.columns)
    return bool(named) and all(is_number(str(value)) for value in table.peek(name))


def _is_grouped(table: Table, keys: list[Hashable], rows: int) -> bool:
    """Whether a short table has each combination of the `keys` once, though each key's own values repeat."""
    columns = [table.peek(name) for name in keys] if rows < SAMPLE else [()]
    repeating = all(len(column) == rows and 2 * len(set(column)) <= rows for column in columns)
    return repeating and len(set(zip(*columns, strict=True))) == rows
