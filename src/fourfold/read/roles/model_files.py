"""Several models' answers on the same rows: side by side in one table, or each in a file of its own."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from ..joins.ids import Id
from ..joins.join import JoinedColumn, join, length, settle
from ..joins.repeats import refuse_repeats
from ..joins.stack import number_frames
from ..table import Table
from .assignment import Request
from .label_columns import not_found, only_column
from .provenance import short_names
from .truth_file import by_path, weigh


class Lineup(NamedTuple):
    """The joined table, its column of truth, each model's column by name, and the other files' truths."""

    table: Table
    truth: JoinedColumn
    models: dict[str, JoinedColumn]
    other_truths: list[JoinedColumn]


def line_up(tables: Sequence[Table], truth: Hashable, answer: Hashable, id: Id) -> Lineup:
    """One model a file. `truth` and `answer` name columns, or are None to find them by their usual names."""
    refuse_repeats(path for table in tables for path in table.paths)
    tables = settle(number_frames(tables), id)
    request = Request({"truth": truth, "pred": answer}, id=id)
    found = {table: request.found_in(table) for table in tables}
    taken = {table: request.taken_in(table, {}) for table in tables}
    paths = dict(zip(tables, by_path([table.name for table in tables]), strict=True))
    evidence = {x: weigh(x, paths[x], truth, [answer], taken[x]) for x in tables}
    whole = [table for table in tables if request.is_whole(table)]
    lead = max(tables, key=evidence.__getitem__)
    if len(whole) == len(tables) or (lead in whole and not evidence[lead].no_answers):
        # The longest file gives the rows, so that a model gains nothing by skipping some.
        lead = max(whole, key=lambda table: id is not None and not table.lazy and length(table))
        models = list(tables)
    else:
        models = [table for table in tables if table is not lead]

    def column(table: Table, role: str) -> Hashable:
        if role in found[table]:
            return found[table][role].name
        if request.roles[role] is not None:
            return table.column(request.roles[role], role)
        if len(models) < 2:  # a file for each model, and no truth
            raise not_found(table, [role])
        return only_column(table, role, taken[table], paths[table] == (1 if role == "truth" else -1))

    order = [lead, *(table for table in tables if table is not lead)]
    true, answers = (0, column(lead, "truth")), [(order.index(x), column(x, "pred")) for x in models]
    copies = [(at, found[x]["truth"].name) for at, x in enumerate(order) if at and "truth" in found[x]]
    copies = [copy for copy in copies if copy not in answers]
    table = join(order, id, [true, *answers, *copies])
    return Lineup(table, true, dict(zip(_model_names(models), answers, strict=True)), copies)


def _model_names(tables: Sequence[Table]) -> list[str]:
    """The files' names without their suffixes, unless those are needed to tell them apart."""
    names = short_names(tables)
    stems = [name.removesuffix(PurePath(name).suffix) for name in names]
    return stems if len(set(stems)) == len(stems) else names
