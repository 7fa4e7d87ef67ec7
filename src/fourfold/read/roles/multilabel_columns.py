"""The columns of multilabel files: one column that lists each row's labels, or a column for each label."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...core.errors import InputError, quote
from ...core.labels import spelling
from ..joins.ids import Id, id_columns
from ..joins.join import join, settle
from ..joins.stack import Stack
from ..options import as_list
from ..table import Table
from .label_columns import guess, not_found, twins
from .truth_file import Evidence, by_path, weigh
from .usual_names import SURE, holds_scores, is_id, is_role, whole_rank

Given = Hashable | Iterable[Hashable] | Mapping[Hashable, Hashable]
"""What the user gave for one side: None, a column, several, or a mapping from label to column."""

Side = dict[Hashable, Hashable]
"""Each label's column. One column that lists the labels is under the key None."""


class Chosen(NamedTuple):
    """The table to read, each side's columns in it, and whether the second side holds scores."""

    table: Table
    truth: Side
    other: Side
    scored: bool


def choose_columns(table: Table, truth: Given, other: Given, taken: Sequence[Hashable], id: Id) -> Chosen:
    """Files that each hold both sides add up. Otherwise two are joined, with any more that hold `taken` columns,
    which play other roles.
    """
    parts = table.parts if isinstance(table, Stack) and not table.whole else [table]
    given = {"truth": _as_side(truth), "pred": _as_side(other)}
    if len(parts) > 1 and not all(_has_both(part, given) for part in parts):
        return _from_two(_sides_first(parts, taken), given, taken, id)
    found = _both(table, given)
    if missing := [role for role, side in found.items() if not side]:
        raise InputError(f"{not_found(table, missing)} For a column for each label, list the columns.")
    return Chosen(table, found["truth"], found["pred"], False)


def _as_side(given: Given) -> Side:
    if given is None or isinstance(given, str | int):
        return {} if given is None else {None: given}
    names = list(given.values()) if isinstance(given, Mapping) else as_list(given)
    if not all(isinstance(name, str | int | tuple) for name in names):
        raise InputError(
            f"With data=, each side names columns, but one is {quote(given)}. Add it to the data."
        )
    return dict(zip(given if isinstance(given, Mapping) else names, names, strict=True))


def _both(table: Table, given: Mapping[str, Side]) -> dict[str, Side]:
    """Each side as given, or else the column with a usual name for it."""
    named = {table.find(name) for side in given.values() for name in side.values()}
    found = {
        role: next(iter(side.values())) if side else guess(table, role, named) for role, side in given.items()
    }
    found |= twins(dict.fromkeys(given, table), found, ()) if None in found.values() else {}
    return {role: side or _as_side(found[role]) for role, side in given.items()}


def _has_both(table: Table, given: Mapping[str, Side]) -> bool:
    truth, pred = ({table.find(name) for name in side.values()} for side in _both(table, given).values())
    return bool(truth and pred) and None not in truth | pred and truth.isdisjoint(pred)


def _sides_first(tables: Sequence[Table], taken: Sequence[Hashable]) -> list[Table]:
    """The two tables of the sides, and then those that are each the only one with a `taken` column."""
    homes = (
        [table for table in tables if table.find(name) is not None] for name in taken if name is not None
    )
    sole = {own[0] for own in homes if len(own) == 1}
    further = [table for table in tables[::-1] if table in sole][: len(tables) - 2]
    if len(tables) - len(further) > 2:
        raise InputError(
            f"These {len(tables)} files do not each hold the truth and the predictions. Pass one file of truth and "
            "one of predictions, with any further file's column as by= or weight=, and run each model by itself."
        )
    return [*(table for table in tables if table not in further), *further]


def _from_two(
    tables: Sequence[Table], given: Mapping[str, Side], taken: Sequence[Hashable], id: Id
) -> Chosen:
    settled = settle(tables, id)
    tables, further = settled[:2], settled[2:]
    free = {table: _free(table, taken, id) for table in tables}
    paths = dict(zip(tables, by_path([table.name for table in tables]), strict=True))

    def evidence(table: Table) -> tuple[bool, Evidence, bool]:
        """As for one label a row, except that a side may be several columns, and flags are labels by any name."""
        truth, answers = given["truth"].get(None), list(given["pred"].values()) or [None]
        flags = [name for name in free[table] if is_role(name) and _holds_flags(table, name)]
        others = set(table.columns).difference(free[table])
        return (
            _has_all(table, given["truth"]),
            weigh(table, paths[table], truth, answers, [*others, *flags]),
            not _holds_scores(table, free[table]),
        )

    first, second = sorted(tables, key=evidence, reverse=True)
    truth = given["truth"] or _unnamed(first, "truth", free[first])
    other = given["pred"] or (given["truth"] if _has_all(second, given["truth"]) else {})
    other = other or _unnamed(second, "pred", free[second])
    ours, theirs = (
        {label: (at, table.column(name, role)) for label, name in side.items()}
        for at, (table, role, side) in enumerate([(first, "truth", truth), (second, "pred", other)])
    )
    # Labels that were not asked for say as little about the order of the rows as those that were.
    labels = [
        (at, x) for at, table in enumerate([first, second]) for x in free[table] if _holds_flags(table, x)
    ]
    joined = join([first, second, *further], id, [*ours.values(), *theirs.values(), *labels])
    return Chosen(joined, dict(ours), dict(theirs), _holds_scores(second, [x for _, x in theirs.values()]))


def _free(table: Table, taken: Sequence[Hashable], id: Id) -> list[Hashable]:
    """The columns that play no other role. One named 'image' or 'key' is a label if it holds flags or scores."""
    gone = {*(table.find(name) for name in taken if name is not None), *id_columns(table, id)}

    def is_label(name: Hashable) -> bool:
        values = table.peek(name)
        return holds_scores(values) or (_holds_flags(table, name) and len(set(values)) < len(values))

    return [name for name in table.columns if name not in gone and (not is_id(name) or is_label(name))]


def _unnamed(table: Table, role: str, free: Sequence[Hashable]) -> Side:
    """One side in a file of its own: a column of lists with a usual name, or else every free column."""
    others = set(table.columns) - set(_lists(table, free))
    for usual in dict.fromkeys([role, "truth"]):
        name = guess(table, usual, others)
        if name is not None and (usual == role or whole_rank(name, usual) < SURE):
            return {None: name}
    if not free or (len(free) == 1 and whole_rank(free[0], "pred" if role == "truth" else "truth") == SURE):
        raise not_found(table, [role])
    if len(free) == 1 and (is_role(free[0]) or (_lists(table, free) and not _holds_scores(table, free))):
        return {None: free[0]}
    return {name: name for name in [x for x in free if not _holds_text(table, x)] or free}


def _lists(table: Table, names: Iterable[Hashable]) -> list[Hashable]:
    """The columns that may list labels. A column of flags named 'real' or 'target' is one label."""
    return [name for name in names if not _holds_flags(table, name)]


def _has_all(table: Table, side: Side) -> bool:
    return all(table.find(name) is not None for name in side.values())


def _holds_flags(table: Table, name: Hashable) -> bool:
    values = set(table.peek(name))
    return bool(values) and all(spelling(value) in (0, 1, -1, None) for value in values)


def _holds_text(table: Table, name: Hashable) -> bool:
    """Whether the column has words only, and more kinds of them than a yes and a no."""
    values = {spelling(value) for value in table.peek(name)} - {None}
    return len(values) > 2 and all(
        isinstance(x, str) and any(map(str.isalpha, x.replace("e-", ""))) for x in values
    )


def _holds_scores(table: Table, names: Iterable[Hashable]) -> bool:
    return any(holds_scores(table.peek(name)) for name in names)
